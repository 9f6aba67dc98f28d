//! Tells which good moves were hard to find.

use plygrid_model::Score;
use shakmaty::{Chess, Move, Position};

use super::drop_in_chances;
use super::judge::Case;
use crate::tactics::{is_exposed, is_obvious, is_sacrifice};

/// A move that leaves its player worse off than this has saved nothing.
const PLAYABLE: Score = Score::Cp(-100);
/// A sacrifice must at least draw.
const SOUND: Score = Score::Cp(-30);
/// With another move as good as this, the game was won already.
const WON: Score = Score::Cp(400);
/// By so many points of win percentage, a mere guess at another move's score may be too high.
const GUESSWORK: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Praise {
    /// The only good move, and not an obvious one.
    Only,
    /// A sound sacrifice.
    Brilliant,
}

impl Praise {
    pub fn name(self) -> &'static str {
        match self {
            Self::Only => "only",
            Self::Brilliant => "brilliant",
        }
    }

    /// By how many points of win percentage every other move must be worse: it would be a mistake
    /// beside an only move, and an inaccuracy beside a sacrifice.
    fn margin(self) -> f64 {
        match self {
            Self::Only => 10.0,
            Self::Brilliant => 5.0,
        }
    }

    /// Whether a move with this merit earns it, given its score and that of the best other move.
    fn is_earned(self, played: Score, rival: Score) -> bool {
        rival < WON && drop_in_chances(played, rival) >= self.margin()
    }

    /// The same for a mere guess at the other move's score, which a proper search may lower.
    pub(crate) fn is_in_reach(self, played: Score, guess: Score) -> bool {
        drop_in_chances(guess, WON) < GUESSWORK
            && drop_in_chances(played, guess) >= self.margin() - GUESSWORK
    }
}

/// The praise that a move with this `score` would earn if all others were bad enough. `previous` is
/// the opponent's move before it.
pub(crate) fn merit(
    position: &Chess,
    previous: Option<Move>,
    played: Move,
    score: Score,
) -> Option<Praise> {
    if score < PLAYABLE || score == Score::Mate(1) || position.is_check() {
        return None;
    }
    // A piece that is lost anyway is no sacrifice.
    let is_desperate =
        played.is_capture() && played.from().is_some_and(|from| is_exposed(position.board(), from));
    if score >= SOUND && !is_desperate && is_sacrifice(position, played) {
        return Some(Praise::Brilliant);
    }
    (!is_obvious(position, previous, played)).then_some(Praise::Only)
}

pub(super) fn award(case: &Case) -> Option<Praise> {
    let rival = case.assessments[0].rival.filter(|_| case.is_first_choice())?;
    let score = case.assessments[1].score.before_move();
    // If the searches before and after the move are this far apart, neither is sure of it.
    (drop_in_chances(case.assessments[0].score, score) < Praise::Brilliant.margin())
        .then_some(())?;
    // Working out the merit costs far more than these comparisons.
    Praise::Brilliant.is_earned(score, rival).then_some(())?;
    merit(case.position, case.previous, case.played, score).filter(|it| it.is_earned(score, rival))
}
