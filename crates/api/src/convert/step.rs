//! Conversions for steps and their answers, between coordinator and workers.

use plygrid_model::{
    Basis, Branch, Candidate, Code, EncodedPosition, Found, GameKind, Growth, Place, Policy,
    SearchStep, Solution, Statistics, Sums,
};

use super::update::value;
use super::{InvalidField, line, move_texts, ownership, spaced, try_each};
use crate::v1;
use crate::v1::probe::Kind;

pub(super) fn encode(position: &EncodedPosition, step: &SearchStep) -> v1::Probe {
    let kind = match *step {
        SearchStep::Playouts { seed, ref batches, .. } => {
            let batches = batches.iter().map(|(m, numbers)| v1::PlayoutBatch {
                r#move: m.to_string(),
                start: numbers.start,
                end: numbers.end,
            });
            Kind::Playouts(v1::Playouts { seed, batches: batches.collect() })
        }
        SearchStep::Grow(ref growth) => Kind::Growth(v1::Growth {
            fresh: growth.fresh,
            playouts: growth.playouts,
            only: spaced(&growth.only),
            heard: growth.heard.iter().map(Into::into).collect(),
            branches: growth.branches as u32,
            network: growth.basis == Basis::Network,
            place: growth.place.index,
            others: growth.place.of - 1,
        }),
        SearchStep::Solve { first, depth, pruning } => {
            Kind::Solve(v1::Solve { r#move: first.to_string(), depth, pruning })
        }
    };
    v1::Probe {
        game: position.game.name().to_owned(),
        position: position.text.clone(),
        uniform: step.policy() == Policy::Uniform,
        kind: Some(kind),
    }
}

pub(super) fn decode(sent: v1::Probe) -> Result<(EncodedPosition, SearchStep), InvalidField> {
    let game = GameKind::from_name(&sent.game);
    let game = game.ok_or_else(|| InvalidField::new("game", "it is unknown"))?;
    let policy = Policy::new(sent.uniform);
    let one_move = |text: &str| line("pv", text).map(|line| line[0]);
    let step = match sent.kind.ok_or_else(|| InvalidField::missing("kind"))? {
        Kind::Playouts(v1::Playouts { seed, batches }) => {
            let batches = batches
                .iter()
                .map(|batch| one_move(&batch.r#move).map(|m| (m, batch.start..batch.end)));
            SearchStep::Playouts { seed, policy, batches: batches.collect::<Result<_, _>>()? }
        }
        Kind::Growth(growth) => SearchStep::Grow(Growth {
            fresh: growth.fresh,
            policy,
            playouts: growth.playouts,
            only: move_texts("only", growth.only.split_ascii_whitespace())?,
            heard: try_each(growth.heard)?,
            branches: growth.branches as usize,
            basis: if growth.network { Basis::Network } else { Basis::Playouts },
            place: Place { index: growth.place, of: growth.others.saturating_add(1) },
        }),
        Kind::Solve(v1::Solve { r#move, depth, pruning }) => {
            SearchStep::Solve { first: one_move(&r#move)?, depth, pruning }
        }
    };
    Ok((EncodedPosition { game, text: sent.position }, step))
}

impl From<&Branch> for v1::Branch {
    fn from(Branch { path, moves }: &Branch) -> Self {
        let numbers = |&(code, Sums(sums)): &(Code, Sums)| [code.into()].into_iter().chain(sums);
        Self {
            path: path.iter().map(|&code| code.into()).collect(),
            sums: moves.iter().flat_map(numbers).collect(),
        }
    }
}

impl TryFrom<v1::Branch> for Branch {
    type Error = InvalidField;

    fn try_from(branch: v1::Branch) -> Result<Self, InvalidField> {
        let entry = |numbers: &[i64]| {
            let (&code, sums) = numbers.split_first()?;
            Some((Code::try_from(code).ok()?, Sums::bounded(sums.try_into().ok()?)))
        };
        let path = branch.path.iter().map(|&code| Code::try_from(code).ok()).collect::<Option<_>>();
        let parts = path.zip(branch.sums.chunks(5).map(entry).collect::<Option<_>>());
        parts
            .map(|(path, moves)| Self { path, moves })
            .ok_or_else(|| InvalidField::new("branches", "a number is missing or too large"))
    }
}

impl TryFrom<v1::Candidate> for Candidate {
    type Error = InvalidField;

    fn try_from(candidate: v1::Candidate) -> Result<Self, InvalidField> {
        Ok(Self {
            pv: line("pv", &candidate.pv)?,
            tally: candidate.tally.unwrap_or_default().try_into()?,
        })
    }
}

impl TryFrom<v1::Solution> for Solution {
    type Error = InvalidField;

    fn try_from(solution: v1::Solution) -> Result<Self, InvalidField> {
        Ok(Self {
            value: value(solution.outcome())?,
            pv: line("pv", &solution.pv)?,
            nodes: solution.nodes,
            games: solution.games,
        })
    }
}

/// Leaves the task's number for the caller to fill in.
impl From<&Found> for v1::TaskResult {
    fn from(found: &Found) -> Self {
        let candidate = |Candidate { pv, tally }: &Candidate| v1::Candidate {
            pv: spaced(pv),
            tally: Some((*tally).into()),
        };
        let solution = |&Solution { value, ref pv, nodes, games }: &Solution| v1::Solution {
            outcome: v1::Outcome::from(value).into(),
            pv: spaced(pv),
            nodes,
            games,
        };
        match found {
            Found::Findings(all) => {
                Self { findings: all.iter().map(Into::into).collect(), ..Self::default() }
            }
            Found::Evaluations(all) => {
                Self { evaluations: all.iter().map(Into::into).collect(), ..Self::default() }
            }
            Found::Solutions(all) => {
                Self { solutions: all.iter().map(solution).collect(), ..Self::default() }
            }
            Found::Statistics(Statistics { candidates, branches, ownership }) => {
                let statistics = Some(v1::Statistics {
                    candidates: candidates.iter().map(candidate).collect(),
                    branches: branches.iter().map(Into::into).collect(),
                    ownership: ownership.to_bytes(),
                });
                Self { statistics, ..Self::default() }
            }
        }
    }
}

impl TryFrom<v1::TaskResult> for Found {
    type Error = InvalidField;

    fn try_from(result: v1::TaskResult) -> Result<Self, InvalidField> {
        Ok(match result.statistics {
            Some(found) => Self::Statistics(Statistics {
                candidates: try_each(found.candidates)?,
                branches: try_each(found.branches)?,
                ownership: ownership("ownership", &found.ownership)?,
            }),
            None if !result.findings.is_empty() => Self::Findings(try_each(result.findings)?),
            None if result.solutions.is_empty() => Self::Evaluations(try_each(result.evaluations)?),
            None => Self::Solutions(try_each(result.solutions)?),
        })
    }
}
