//! Conversions for what passes between coordinator and workers.

use plygrid_model::{
    Capabilities, ChessPosition, EngineId, EngineInfo, Evaluation, Finding, Line, Nodes,
    Preference, Run, RunKind, Search, Share, Wdl, Work,
};

use super::{InvalidField, line, move_texts, score, spaced, step, try_each};
use crate::v1;

impl From<&EngineInfo> for v1::Engine {
    fn from(info: &EngineInfo) -> Self {
        Self { name: info.name.clone(), title: info.title.clone(), identity: info.id.to_string() }
    }
}

impl From<&EngineInfo> for v1::OfferedEngine {
    fn from(info: &EngineInfo) -> Self {
        let &EngineInfo { chess960, searchmoves, multipv, .. } = info;
        let capabilities = Some(info.capabilities.into());
        Self { engine: Some(info.into()), capabilities, chess960, searchmoves, multipv }
    }
}

impl TryFrom<v1::OfferedEngine> for EngineInfo {
    type Error = InvalidField;

    fn try_from(offered: v1::OfferedEngine) -> Result<Self, InvalidField> {
        let v1::OfferedEngine { engine, capabilities, chess960, searchmoves, multipv } = offered;
        let v1::Engine { name, title, identity } = engine.unwrap_or_default();
        if name.is_empty() || identity.is_empty() {
            return Err(InvalidField::new("engines", "an engine needs a name and an identity"));
        }
        let id = EngineId::new(identity);
        let capabilities =
            capabilities.map_or_else(|| Capabilities::expected_of(&name), Into::into);
        Ok(Self { name, title, id, capabilities, chess960, searchmoves, multipv })
    }
}

impl From<Capabilities> for v1::Capabilities {
    fn from(capabilities: Capabilities) -> Self {
        let Capabilities { chess_search, go_search, playouts, shares_trees, forecasts, preference } =
            capabilities;
        let preference = match preference {
            Preference::First => -1,
            Preference::Ordinary => 0,
            Preference::Last => 1,
        };
        Self { chess_search, go_search, playouts, shares_trees, forecasts, preference }
    }
}

impl From<v1::Capabilities> for Capabilities {
    fn from(message: v1::Capabilities) -> Self {
        let v1::Capabilities {
            chess_search,
            go_search,
            playouts,
            shares_trees,
            forecasts,
            preference,
        } = message;
        let preference = match preference {
            ..0 => Preference::First,
            0 => Preference::Ordinary,
            1.. => Preference::Last,
        };
        Self { chess_search, go_search, playouts, shares_trees, forecasts, preference }
    }
}

impl From<&Evaluation> for v1::Evaluation {
    fn from(evaluation: &Evaluation) -> Self {
        let line = |l: &Line| v1::EngineLine {
            score: Some(l.score.into()),
            pv: spaced(&l.pv),
            wdl: l.wdl.map_or_else(Vec::new, |wdl| wdl.thousandths().into()),
        };
        let lines = evaluation.lines.iter().map(line).collect();
        Self { depth: evaluation.depth, nodes: evaluation.nodes.0, lines }
    }
}

impl TryFrom<v1::Evaluation> for Evaluation {
    type Error = InvalidField;

    fn try_from(evaluation: v1::Evaluation) -> Result<Self, InvalidField> {
        let lines = try_each(evaluation.lines)?;
        if lines.is_empty() {
            return Err(InvalidField::missing("lines"));
        }
        Ok(Self { depth: evaluation.depth, nodes: Nodes(evaluation.nodes), lines })
    }
}

impl TryFrom<v1::EngineLine> for Line {
    type Error = InvalidField;

    fn try_from(sent: v1::EngineLine) -> Result<Self, InvalidField> {
        let wdl = sent.wdl.try_into().ok().and_then(Wdl::new);
        Ok(Self { pv: line("lines.pv", &sent.pv)?, score: score("lines.score", sent.score)?, wdl })
    }
}

impl From<&Finding> for v1::Finding {
    fn from(found: &Finding) -> Self {
        Self {
            evaluation: Some((&found.evaluation).into()),
            earlier: found.earlier.map(Into::into),
            rival: found.rival.map(Into::into),
            spent: found.spent.0,
        }
    }
}

impl TryFrom<v1::Finding> for Finding {
    type Error = InvalidField;

    fn try_from(found: v1::Finding) -> Result<Self, InvalidField> {
        let optional =
            |field, eval: Option<_>| eval.map(|eval| score(field, Some(eval))).transpose();
        Ok(Self {
            evaluation: found.evaluation.unwrap_or_default().try_into()?,
            earlier: optional("earlier", found.earlier)?,
            rival: optional("rival", found.rival)?,
            spent: Nodes(found.spent),
        })
    }
}

impl From<&Run> for v1::Run {
    fn from(run: &Run) -> Self {
        Self {
            searches: run.searches.iter().map(Into::into).collect(),
            lines: u32::try_from(run.lines).unwrap_or(u32::MAX),
            mean: Some(run.mean.into()),
            whole_lines: run.kind != RunKind::Bare,
            reserve: if let RunKind::Adaptive { reserve } = run.kind {
                Some(reserve.0)
            } else {
                None
            },
        }
    }
}

impl TryFrom<v1::Run> for Run {
    type Error = InvalidField;

    fn try_from(run: v1::Run) -> Result<Self, InvalidField> {
        let kind = match run.reserve {
            Some(reserve) => RunKind::Adaptive { reserve: Nodes(reserve) },
            None if run.whole_lines => RunKind::Plain,
            None => RunKind::Bare,
        };
        let mean = run.mean.unwrap_or_default().try_into()?;
        Ok(Self { searches: try_each(run.searches)?, lines: run.lines as usize, mean, kind })
    }
}

impl From<&Search> for v1::Search {
    fn from(search: &Search) -> Self {
        Self {
            fen: search.position.fen.clone(),
            moves: spaced(&search.position.moves),
            limit: Some(search.limit.into()),
            played: spaced(search.played.as_slice()),
            only: spaced(&search.only),
        }
    }
}

impl TryFrom<v1::Search> for Search {
    type Error = InvalidField;

    fn try_from(search: v1::Search) -> Result<Self, InvalidField> {
        let moves = move_texts("moves", search.moves.split_ascii_whitespace())?;
        Ok(Self {
            position: ChessPosition { fen: search.fen, moves },
            limit: search.limit.unwrap_or_default().try_into()?,
            played: move_texts("played", search.played.split_ascii_whitespace())?.pop(),
            only: move_texts("only", search.only.split_ascii_whitespace())?,
        })
    }
}

impl From<&Work> for v1::assignment::Work {
    fn from(work: &Work) -> Self {
        match work {
            Work::Run(run) => Self::Run(run.into()),
            Work::Step(position, step) => Self::Probe(step::encode(position, step)),
            Work::Share(position, share) => Self::Share(v1::Share {
                search: Some((&Search::new(position.clone(), share.limit)).into()),
                only: spaced(&share.only),
                lines: u32::try_from(share.lines).unwrap_or(u32::MAX),
                fresh: share.fresh,
            }),
        }
    }
}

impl TryFrom<v1::assignment::Work> for Work {
    type Error = InvalidField;

    fn try_from(work: v1::assignment::Work) -> Result<Self, InvalidField> {
        match work {
            v1::assignment::Work::Probe(sent) => {
                step::decode(sent).map(|(position, step)| Self::Step(position, step))
            }
            v1::assignment::Work::Run(run) => run.try_into().map(Self::Run),
            v1::assignment::Work::Share(v1::Share { search, only, lines, fresh }) => {
                let Search { position, limit, .. } = search.unwrap_or_default().try_into()?;
                let only = move_texts("only", only.split_ascii_whitespace())?;
                Ok(Self::Share(position, Share { only, lines: lines as usize, limit, fresh }))
            }
        }
    }
}
