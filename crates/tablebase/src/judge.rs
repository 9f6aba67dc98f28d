//! What a move achieves in a game, of whose clock and history the tables know nothing.

use std::collections::HashSet;

use plygrid_chess::{Ply, Root, move_text};
use plygrid_model::{MoveText, Score};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{EnPassantMode, Move, Position};

use crate::Tables;

/// The fifty-move rule, in plies.
const CLOCK_LIMIT: u32 = 100;
/// How far a win is played out where the tables alone cannot vouch for it.
const LOOKAHEAD_PLIES: u32 = 3;
const LINE_PLIES: usize = 5;

/// How a game ends with best play, for one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Loss,
    Draw,
    Win,
}

impl Outcome {
    /// What the sign of `score` promises.
    pub fn of(score: Score) -> Self {
        match score {
            Score::DRAW => Self::Draw,
            _ if score > Score::DRAW => Self::Win,
            _ => Self::Loss,
        }
    }
}

/// What a move achieves for its mover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Verdict {
    pub outcome: Outcome,
    /// `None` if the clock is running and no DTZ table says whether a win comes in time.
    pub score: Option<Score>,
}

impl From<Score> for Verdict {
    fn from(score: Score) -> Self {
        Self { outcome: Outcome::of(score), score: Some(score) }
    }
}

impl Tables {
    /// The verdict on the legal move `m`.
    pub fn judge(&self, root: &Root, m: Move) -> Option<Verdict> {
        let next = after(root, m);
        let (verdict, on_the_limit) = self.look_up(&next)?;
        let in_doubt = on_the_limit || has_repeated(&next);
        let holds = match verdict.outcome {
            _ if !in_doubt => true,
            Outcome::Win => self.loses(&next, LOOKAHEAD_PLIES),
            Outcome::Loss => self.wins(&next, LOOKAHEAD_PLIES + 1),
            Outcome::Draw => true,
        };
        Some(if holds { verdict } else { Score::DRAW.into() })
    }

    /// `m`, and a few plies of best play after it.
    pub fn line(&self, root: &Root, m: Move) -> Vec<MoveText> {
        let (mut root, mut line) = (after(root, m), vec![move_text(m)]);
        while line.len() < LINE_PLIES && root.result_by_rule().is_none() {
            // Among equals a capture reads best.
            let rank = |m: Move| Some((self.look_up(&after(&root, m))?.0, m.is_capture()));
            let ranked = root.position().legal_moves().into_iter().map(|m| Some((rank(m)?, m)));
            let ranked: Option<Vec<_>> = ranked.collect();
            let best = ranked.into_iter().flatten().max_by_key(|&(rank, _)| rank);
            let Some((_, m)) = best else { break };
            line.push(move_text(m));
            root.play(Ply::Move(m));
        }
        line
    }

    /// The verdict on the move that led to `next`, and whether it uses up the clock to the last
    /// ply, where a rounded distance could hide one too many.
    fn look_up(&self, next: &Root) -> Option<(Verdict, bool)> {
        if let Some(score) = next.result_by_rule() {
            return Some((score.before_move().into(), false));
        }
        let (position, clock) = (next.position(), next.position().halfmoves());
        let (outcome, sign): (_, fn(Score) -> Score) = match self.after_zeroing(position)? {
            Outcome::Draw => return Some((Score::DRAW.into(), false)),
            Outcome::Loss => (Outcome::Win, |win| win),
            Outcome::Win => (Outcome::Loss, |win| -win),
        };
        let decided = |plies| Verdict::from(sign(Score::tablebase_win(plies)));
        let distance = if clock == 0 { Some(0) } else { self.distance(position) };
        Some(match distance {
            Some(plies) if clock + plies > CLOCK_LIMIT => (Score::DRAW.into(), false),
            Some(plies) => (decided(plies + 1), clock + plies == CLOCK_LIMIT),
            // The root's clock is at zero, which is what the WDL tables assume.
            None if clock == 1 => (decided(CLOCK_LIMIT), false),
            None => (Verdict { outcome, score: None }, false),
        })
    }

    /// Whether the side to move, lost by the tables, reaches no draw by rule within `plies`.
    fn loses(&self, root: &Root, plies: u32) -> bool {
        let fails = |&m: &Move| m.is_zeroing() || self.wins(&after(root, m), plies - 1);
        root.result_by_rule().map_or_else(
            || plies == 0 || root.position().legal_moves().iter().all(fails),
            Score::is_mate,
        )
    }

    /// Whether the side to move, winning by the tables, can avoid a draw by rule for `plies`.
    fn wins(&self, root: &Root, plies: u32) -> bool {
        let works = |&m: &Move| {
            let next = after(root, m);
            self.look_up(&next).is_none_or(|(verdict, _)| verdict.outcome == Outcome::Win)
                && (m.is_zeroing() || self.loses(&next, plies - 1))
        };
        root.result_by_rule().is_none()
            && (plies == 0 || root.position().legal_moves().iter().any(works))
    }
}

fn after(root: &Root, m: Move) -> Root {
    let mut next = root.clone();
    next.play(Ply::Move(m));
    next
}

/// Whether a position has occurred twice, so that reaching it again would draw.
fn has_repeated(root: &Root) -> bool {
    let mut position = root.anchor().clone();
    let mut seen = HashSet::<Zobrist64>::from([position.zobrist_hash(EnPassantMode::Legal)]);
    root.moves().iter().any(|&m| {
        position.play_unchecked(m);
        !seen.insert(position.zobrist_hash(EnPassantMode::Legal))
    })
}
