//! One turn in Go: which moves to search, and then whether to play one, to pass or to resign.

use std::time::Duration;

use plygrid_go::score::{LifeAndDeath, Plan};
use plygrid_go::{Colour, Move, Position, Setup};
use plygrid_model::{Candidate, MoveText};

/// While moves are left, a pass must gain so many points to be chosen, or a quarter of that and
/// win this much more often.
const PASS_POINTS: f64 = 2.0;
const PASS_ADVANTAGE: f64 = 0.1;
/// Fewer playouts are no ground for resigning.
pub(crate) const PLAYOUTS_TO_RESIGN: u64 = 100;

/// What is known of a position before its search.
#[derive(Debug)]
pub struct GoTurn {
    plan: Plan,
    is_late: bool,
    hope: f64,
}

impl GoTurn {
    /// The time for a move when nobody has named one.
    pub const DEFAULT_MOVETIME: Duration = Duration::from_secs(2);
    /// The usual chance of winning, in percent, below which a player resigns.
    pub const RESIGN_PERCENT: u8 = 5;

    /// Studies life and death by playouts, in a small part of the move's `time`. With
    /// `capture_dead` there is no pass while the other side has dead stones on the board.
    pub fn new(position: &Position, capture_dead: bool, time: Option<Duration>) -> Self {
        Self {
            plan: Plan::new(position, capture_dead, survey_playouts(position, time)),
            is_late: 3 * position.moves().len() >= position.board().points().count(),
            hope: hope(position),
        }
    }

    /// The moves that set a stone and are worth playing. Without any, the player passes.
    pub fn stones(&self) -> &[Move] {
        &self.plan.moves
    }

    /// The moves to search.
    pub fn candidates(&self) -> Vec<MoveText> {
        let pass = self.plan.may_pass.then_some(Move::Pass);
        self.stones().iter().copied().chain(pass).map(Move::text).collect()
    }

    /// Whether to give up, if the search has `found` these, best first.
    pub fn resigns(&self, found: &[Candidate], below: f64) -> bool {
        let playouts: u64 = found.iter().map(|candidate| candidate.tally.playouts).sum();
        // The side that gives a handicap starts out lost, and a finished game is counted.
        let may_resign = self.is_late && !self.plan.is_settled && playouts >= PLAYOUTS_TO_RESIGN;
        let is_lost =
            |best: &Candidate| best.tally.value() < below && best.tally.mean_lead() <= -self.hope;
        may_resign && found.first().is_some_and(is_lost)
    }

    /// The move to play of those `found`, which may be the pass.
    pub fn best(found: &[Candidate]) -> Option<MoveText> {
        let best = found.first()?;
        // A network judges a pass as if the game went on, and so misses that it leaves borders open.
        let stone = found.iter().find(|candidate| candidate.pv[0] != Move::Pass.text());
        let stone = stone.filter(|stone| {
            let is_decisive = best.tally.value() > stone.tally.value() + PASS_ADVANTAGE;
            best.tally.mean_lead() - stone.tally.mean_lead()
                <= if is_decisive { PASS_POINTS / 4.0 } else { PASS_POINTS }
        });
        Some(stone.unwrap_or(best).pv[0])
    }
}

/// The points that the side to move may yet win back from a player who needed a handicap. A win rate
/// assumes equal players. A stone is worth about 13 points on 19x19, and a game lasts until about
/// three quarters of the board have been played on.
fn hope(position: &Position) -> f64 {
    let Setup { size, handicap, .. } = *position.setup();
    let left = 1.0 - position.moves().len() as f64 / (0.75 * f64::from(size * size));
    let stones = if position.turn() == Colour::White { handicap } else { 0 };
    0.7 * f64::from(size * stones) * left.max(0.0)
}

/// A pass is answered by a full study of life and death, unless that would take much of the time.
fn survey_playouts(position: &Position, time: Option<Duration>) -> u32 {
    let wanted =
        if position.passes() > 0 { LifeAndDeath::PLAYOUTS } else { LifeAndDeath::PLAYOUTS / 5 };
    // A playout takes about a microsecond for each point, and fights add several times as many.
    let each = 8 * position.board().points().count() as u128;
    let affordable = time.map_or(u128::MAX, |time| time.as_micros() / each);
    affordable.clamp(32, wanted.into()) as u32
}
