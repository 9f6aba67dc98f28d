//! Tells the verdicts that a deeper search may well overturn.
//!
//! The margins are set so that under a third of verdicts are in doubt, and under a tenth of the
//! others vanish in a deeper analysis.

use shakmaty::Position;

use super::judge::Case;
use super::{MoveReview, drop_in_chances};
use crate::tactics::is_sacrifice;

/// A verdict begins at a loss of 5 points of win percentage, and is safe from this many on.
const SAFE: f64 = 5.6;
/// The same with few men, or in a game that one side is winning, where scores are less steady.
const SAFE_IF_UNSTEADY: f64 = 6.6;
const FEW_MEN: usize = 7;
const WINNING: i32 = 300;
/// From this loss on, a move without a verdict may yet get one.
const NEAR: f64 = 4.0;
/// A game that soon stands this much better than the engine's best line promised had a plan in it
/// that the engine did not see.
const SURPRISE: f64 = 12.0;

/// `review` has the verdict and its reason.
pub(super) fn is_uncertain(case: &Case, review: &MoveReview) -> bool {
    let Some(reason) = &review.reason else { return review.loss >= NEAR };
    let (before, after) = case.scores();
    let (from, to) = (&case.assessments[0], &case.assessments[1]);
    // Where a position was searched twice, the search that is kinder to the move counts.
    let least_loss =
        drop_in_chances(from.opinions[0], -to.opinions[0]).min(drop_in_chances(before, after));
    let is_unsteady =
        case.position.board().occupied().count() <= FEW_MEN || before.clamped().abs() >= WINNING;
    let is_borne_out = to.aftermath.is_some_and(|aftermath| {
        let gain = drop_in_chances(-aftermath.worst, before);
        (gain >= SURPRISE && reason.text.is_none())
            || (gain >= 0.0
                && aftermath.follows_the_line
                && is_sacrifice(case.position, case.played))
    });
    is_borne_out || least_loss < if is_unsteady { SAFE_IF_UNSTEADY } else { SAFE }
}
