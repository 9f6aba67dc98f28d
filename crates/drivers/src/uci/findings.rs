//! Decides which of a search's `info` lines to believe, and turns them into legal lines.

use std::cmp::Reverse;
use std::rc::Rc;

use plygrid_chess::{move_text, resolve};
use plygrid_model::{Evaluation, Line, Nodes, Score};
use shakmaty::{Chess, Move, MoveList, Position};

use super::info::{Bound, DECISIVE, Scored};

pub struct Findings<'a> {
    position: &'a Chess,
    /// The last word on each rank.
    latest: Vec<Option<Rc<Scored>>>,
    /// The last iteration with an exact score and a move of its own for every rank.
    whole: Vec<Rc<Scored>>,
    unreported: bool,
}

impl<'a> Findings<'a> {
    pub fn new(position: &'a Chess, lines: usize) -> Self {
        Self { position, latest: vec![None; lines], whole: Vec::new(), unreported: false }
    }

    pub fn record(&mut self, scored: Scored) {
        let (rank, depth) = (scored.rank, scored.depth);
        let Some(slot) = self.latest.get_mut(rank - 1) else { return };
        *slot = Some(Rc::new(scored));
        if rank < self.latest.len() {
            return;
        }
        let mut moves = MoveList::new();
        for scored in self.latest.iter().flatten() {
            let usable = scored.bound == Bound::Exact && scored.depth == depth;
            let m = scored.pv().next().filter(|_| usable).and_then(|m| legal(self.position, m));
            moves.extend(m.filter(|m| !moves.contains(m)));
        }
        if moves.len() == self.latest.len() {
            self.whole.clear();
            self.whole.extend(self.latest.iter().flatten().cloned());
            self.unreported = true;
        }
    }

    /// The last whole iteration, unless it has been returned before.
    pub fn news(&mut self, nodes: Nodes) -> Option<Evaluation> {
        std::mem::take(&mut self.unreported).then(|| self.whole_iteration(nodes))?
    }

    /// The last line of the first rank, as the engine wrote it.
    pub fn last_word(&self) -> Option<&Scored> {
        self.latest.first()?.as_deref()
    }

    /// The result of a search that ended with `best`, if it gave a score.
    pub fn conclude(&self, best: Move, nodes: Nodes) -> Option<Evaluation> {
        let [Some(last)] = &self.latest[..] else { return self.whole_iteration(nodes) };
        let is_about_best = |scored: &&Rc<Scored>| {
            scored.pv().next().and_then(|m| legal(self.position, m)) == Some(best)
        };
        let exact = self.whole.first().filter(is_about_best);
        // A bound holds most of the work of a node-limited search, so it beats the last exact line.
        let (depth, line) = match Some(last).filter(is_about_best).or(exact) {
            Some(scored) => {
                let score = believe(scored.score, scored.bound, exact.map(|exact| exact.score));
                let mut line = Line { score, ..self.line(scored) };
                // A bound's line is cut short. Where the last whole one agrees, it has the rest.
                let whole = exact.filter(|_| scored.bound != Bound::Exact).map(|e| self.line(e).pv);
                if let Some(whole) = whole.filter(|whole| whole.starts_with(&line.pv)) {
                    line.pv = whole;
                }
                (scored.depth, line)
            }
            // The engine gave no line for its move, so it found it no worse than the last scored.
            None => {
                let bound = if last.pv().next().is_none() { last.bound } else { Bound::Lower };
                let score = believe(last.score, bound, None);
                (last.depth, Line { score, pv: vec![move_text(best)], wdl: last.wdl })
            }
        };
        Some(Evaluation { depth, nodes, lines: vec![line] })
    }

    fn whole_iteration(&self, nodes: Nodes) -> Option<Evaluation> {
        let depth = self.whole.first()?.depth;
        let mut lines: Vec<_> = self.whole.iter().map(|scored| self.line(scored)).collect();
        lines.sort_by_key(|line| Reverse(line.score));
        Some(Evaluation { depth, nodes, lines })
    }

    /// `scored` up to its first illegal move.
    fn line(&self, scored: &Scored) -> Line {
        let mut position = self.position.clone();
        let play = |text| {
            let m = legal(&position, text)?;
            position.play_unchecked(m);
            Some(move_text(m))
        };
        Line { score: scored.score, pv: scored.pv().map_while(play).collect(), wdl: scored.wdl }
    }
}

/// The legal move that an engine's `text` names, with castling written either way.
pub fn legal(position: &Chess, text: &str) -> Option<Move> {
    resolve(position, text.parse().ok()?).ok()
}

/// The score to report for a move whose last exact score was `exact`: never a bound's mate distance.
fn believe(score: Score, bound: Bound, exact: Option<Score>) -> Score {
    match (score, bound, exact) {
        (Score::Cp(_), _, _) | (_, Bound::Exact, _) => score,
        // These two bounds prove the mate, which is news unless it was already known.
        (Score::Mate(_), Bound::Lower, Some(Score::Cp(_) | Score::Mated(_))) => DECISIVE,
        (Score::Mated(_), Bound::Upper, Some(Score::Cp(_) | Score::Mate(_))) => -DECISIVE,
        (_, _, Some(exact)) => exact,
        (Score::Mate(_), _, None) => DECISIVE,
        (Score::Mated(_), _, None) => -DECISIVE,
    }
}
