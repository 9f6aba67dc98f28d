//! Tells which good moves were hard to find.

use plygrid_model::Score;
use shakmaty::{Chess, Move, Position};

use super::drop_in_chances;
use super::judge::Case;
use crate::mainline::after_pass;
use crate::tactics::{best_capture, is_exposed, is_sacrifice, is_simple_gain};

/// A move that leaves its player worse off than this has saved nothing.
const PLAYABLE: Score = Score::Cp(-100);
/// With another move as good as this, the game was won already.
const WON: Score = Score::Cp(400);
/// A threat to win so many pawns' worth is plain to see.
const PLAIN_THREAT: i32 = 2;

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
        guess.lead_over(WON) < 30 && f64::from(played.lead_over(guess)) >= 7.0 * self.margin()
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
    if is_sacrifice(position, played) {
        return Some(Praise::Brilliant);
    }
    let is_recapture = previous.is_some_and(|m| m.is_capture() && m.to() == played.to());
    let flees = played.from().is_some_and(|from| is_exposed(position.board(), from));
    let meets_a_threat = || after_pass(position).is_some_and(|p| best_capture(&p) >= PLAIN_THREAT);
    let is_obvious = is_recapture || flees || is_simple_gain(position, played) || meets_a_threat();
    (!is_obvious).then_some(Praise::Only)
}

pub(super) fn award(case: &Case) -> Option<Praise> {
    let rival = case.assessments[0].rival.filter(|_| case.is_first_choice())?;
    let score = case.assessments[1].score.before_move();
    // Working out the merit costs far more than these comparisons.
    Praise::Brilliant.is_earned(score, rival).then_some(())?;
    merit(case.position, case.previous, case.played, score).filter(|it| it.is_earned(score, rival))
}
