//! Answers for a root within the tables. They give each move its result; the engine adds the
//! distance of a mate, and chooses among moves that they call equal.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;

use plygrid_chess::{Ply, move_text};
use plygrid_model::{Evaluation, Line, MoveText, Score};
use plygrid_tablebase::{Outcome, Tables, Verdict};
use shakmaty::{Move, Position};

use crate::{Driver, EngineError, Query};

struct Candidate {
    m: Move,
    verdict: Verdict,
    /// Takes many probes, and most candidates are never shown.
    pv: OnceCell<Vec<MoveText>>,
}

pub struct Endgame<'a> {
    tables: &'a Tables,
    query: Query<'a>,
    /// The moves whose outcome is good enough for a place among the lines.
    candidates: Vec<Candidate>,
}

impl<'a> Endgame<'a> {
    /// `None` unless the tables know every move of `query.only`, which lists all candidates.
    pub fn new(tables: &'a Tables, query: Query<'a>) -> Option<Self> {
        let pieces = query.root.position().board().occupied().count();
        (pieces <= tables.max_pieces()).then_some(())?;
        let judge =
            |&m| Some(Candidate { m, verdict: tables.judge(query.root, m)?, pv: OnceCell::new() });
        let mut candidates = query.only.iter().map(judge).collect::<Option<Vec<_>>>()?;
        candidates.sort_by_key(|candidate| Reverse(candidate.verdict));
        let least = candidates[query.lines - 1].verdict.outcome;
        candidates.retain(|candidate| candidate.verdict.outcome >= least);
        Some(Self { tables, query, candidates })
    }

    pub fn search(
        &self,
        engine: &mut dyn Driver,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Result<Evaluation, EngineError> {
        let only: Vec<_> = self.candidates.iter().map(|candidate| candidate.m).collect();
        let query = Query { only: &only, ..self.query };
        let found = engine.search(&query, stop, &mut |found| report(&self.correct(found)))?;
        Ok(self.correct(&found))
    }

    fn correct(&self, found: &Evaluation) -> Evaluation {
        // If the engine's last line is mated, so is every move that it left out, and no later.
        let rest_is_mated = found.lines.last().is_some_and(|l| matches!(l.score, Score::Mated(_)));
        let mut ranked = Vec::new();
        for candidate in &self.candidates {
            let rank = found.lines.iter().position(|l| l.root_move() == move_text(candidate.m));
            let said = rank.map(|rank| &found.lines[rank]);
            if said.is_some() || !rest_is_mated || candidate.verdict.outcome > Outcome::Loss {
                let score = believe(candidate.verdict, said.map(|line| line.score));
                ranked.extend(score.map(|score| (score, rank, candidate, said)));
            }
        }
        ranked.sort_by_key(|&(score, rank, ..)| (Reverse(score), rank.unwrap_or(usize::MAX)));
        let line = |(score, _, candidate, said)| Line::new(score, self.pv(candidate, score, said));
        Evaluation {
            lines: ranked.into_iter().take(self.query.lines).map(line).collect(),
            ..*found
        }
    }

    fn pv(&self, candidate: &Candidate, score: Score, said: Option<&Line>) -> Vec<MoveText> {
        let mut after = self.query.root.clone();
        after.play(Ply::Move(candidate.m));
        match said.filter(|_| candidate.verdict.score != Some(score)) {
            Some(said) if after.result_by_rule().is_none() => said.pv.clone(),
            _ => {
                candidate.pv.get_or_init(|| self.tables.line(self.query.root, candidate.m)).clone()
            }
        }
    }
}

/// The score of a move of which the tables say `verdict`, and the engine perhaps `said`.
fn believe(verdict: Verdict, said: Option<Score>) -> Option<Score> {
    let agreed = said.filter(|&said| Outcome::of(said) == verdict.outcome);
    match verdict.score {
        Some(mate) if mate.is_mate() => Some(mate),
        Some(exact) => agreed.filter(|said| said.is_mate()).or(Some(exact)),
        None => agreed.or(said.map(|_| Score::DRAW)),
    }
}
