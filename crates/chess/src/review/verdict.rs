//! Names the error that a drop in evaluation amounts to.

use plygrid_model::Score::{self, Cp, Mate, Mated};

use super::Verdict;

/// Winning chances, from -1 to 1.
pub(super) fn chances(cp: i32) -> f64 {
    2.0 / (1.0 + (-0.003_682_08 * f64::from(cp)).exp()) - 1.0
}

/// How far a drop in chances commonly moves when the searches differ a little.
const NOISE: f64 = 0.03;

/// Whether the drop from `before` to `after` lies within the noise of a verdict's threshold.
pub(super) fn is_close_call(before: Score, after: Score) -> bool {
    let (Cp(before), Cp(after)) = (before, after) else { return false };
    let drop = chances(before) - chances(after);
    for_drop(drop - NOISE) != for_drop(drop + NOISE)
}

fn for_drop(drop: f64) -> Option<Verdict> {
    match drop {
        0.3.. => Some(Verdict::Blunder),
        0.2.. => Some(Verdict::Mistake),
        0.1.. => Some(Verdict::Inaccuracy),
        _ => None,
    }
}

/// The verdict on a move that turns `before` into `after`, both from the mover's view.
pub(crate) fn verdict_between(before: Score, after: Score) -> Option<Verdict> {
    // Allowing or missing a mate matters less, the more the game is decided anyway.
    let by_margin = |margin| match margin {
        1000.. => Verdict::Inaccuracy,
        701.. => Verdict::Mistake,
        _ => Verdict::Blunder,
    };
    match (before, after) {
        (Cp(before), Cp(after)) => for_drop(chances(before) - chances(after)),
        (Cp(before), Mated(_)) => Some(by_margin(before.saturating_neg())),
        (Mate(_), Cp(after)) => Some(by_margin(after)),
        (Mate(_), Mated(_)) => Some(Verdict::Blunder),
        (Mated(_), _) | (_, Mate(_)) => None,
    }
}
