//! Lengthens the lines that a verdict will show, until they make their point.

use plygrid_model::{Line, MoveText, RunKind, Score};
use shakmaty::Position;

use super::{Question, SUSPECT, Study};
use crate::review::LINE_PLIES;
use crate::tactics::best_capture;
use crate::{Ply, Root};

/// A line is short with fewer plies than this.
const ENOUGH: usize = 6;
/// The hash has most of what follows, so each piece gets only this fraction of the mean.
const PIECE: u32 = 64;
/// The same for another try, where a piece has lost sight of the line's point.
const LONGER_PIECE: u32 = 4;
/// In tenths of a point of win percentage, how far a piece's score may be from the line's.
const DISAGREEMENT: i32 = 200;
const MOST_PIECES: usize = 12;

impl<E> Study<'_, E> {
    pub(super) fn complete_lines(&mut self) -> Result<(), E> {
        for index in 0..self.positions.len() {
            if self.positions[index].score().is_mate() || self.may_be_shown(index) {
                self.complete(index)?;
            }
        }
        Ok(())
    }

    /// A verdict shows the line before its move, and as the refutation the one after it.
    fn may_be_shown(&self, index: usize) -> bool {
        // The run cannot judge the moves at its ends. Even effort adds no search on a mere chance.
        let if_unknown = self.run.kind != RunKind::Plain && self.positions.len() > 1;
        let is_suspect = |index: Option<usize>| {
            index.and_then(|index| self.loss(index)).map_or(if_unknown, |loss| loss >= SUSPECT)
        };
        (self.positions[index].played.is_some() && is_suspect(Some(index)))
            || is_suspect(self.previous(index))
    }

    fn complete(&mut self, index: usize) -> Result<(), E> {
        let mut line = self.positions[index].finding.evaluation.best().clone();
        let mut end = self.positions[index].root.clone();
        play(&mut end, &line.pv);
        let (mut fraction, mut pieces) = (PIECE, 0);
        while pieces < MOST_PIECES && !is_whole(&line, &end) {
            pieces += 1;
            let limit = self.run.mean.divided(fraction);
            let found = self.search(index, Question { root: &end, limit, lines: 1, only: &[] })?;
            let Line { score, pv, .. } = found.best();
            let score = if line.pv.len().is_multiple_of(2) { *score } else { -*score };
            if agrees(line.score, score) {
                play(&mut end, pv);
                line.pv.extend(pv);
            } else if std::mem::replace(&mut fraction, LONGER_PIECE) == LONGER_PIECE {
                break;
            }
        }
        self.positions[index].finding.evaluation.lines[0] = line;
        Ok(())
    }
}

fn play(root: &mut Root, line: &[MoveText]) {
    root.legal_prefix(line).into_iter().for_each(|m| root.play(Ply::Move(m)));
}

/// Whether a piece with the score `next` keeps the promise of a line with `score`.
fn agrees(score: Score, next: Score) -> bool {
    (next.is_mate() || !score.is_mate()) && score.lead_over(next).abs() <= DISAGREEMENT
}

/// Whether `line`, which leads to `end`, ends the game, or is long enough and stops in no exchange.
fn is_whole(line: &Line, end: &Root) -> bool {
    let is_calm = || !end.position().is_check() && best_capture(end.position()) == 0;
    let plies = line.pv.len();
    (!line.score.is_mate() && (plies >= LINE_PLIES || (plies >= ENOUGH && is_calm())))
        || end.result_by_rule().is_some()
}
