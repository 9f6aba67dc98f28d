//! Names the error that a drop in evaluation amounts to.

use plygrid_model::Score::{self, Cp, Mate, Mated};
use shakmaty::{Chess, Color, Position};

use super::Verdict;

/// Winning chances, from -1 to 1.
pub(crate) fn chances(cp: i32) -> f64 {
    2.0 / (1.0 + (-0.003_682_08 * f64::from(cp)).exp()) - 1.0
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

/// An equally good move loses less than this in winning chances: two points of win percentage.
const NEGLIGIBLE: f64 = 0.04;

/// Whether a move with the score `tried` solves an exercise as well as the `best` one does.
pub fn is_equally_good(best: Score, tried: Score) -> bool {
    match (best.estimate(), tried.estimate()) {
        (Some(best), Some(tried)) => chances(best) - chances(tried) < NEGLIGIBLE,
        // A slower mate is still a mate, but no estimate makes up for one.
        _ => tried >= best || tried.is_proven_win(),
    }
}

/// An advantage that wins, whether or not the search has found the mate yet.
const WON: i32 = 400;
/// The same against a bare king, where engines give as little as this for bishop and knight.
const WON_AGAINST_BARE_KING: i32 = 100;
/// Any search sees a mate this short, so the move itself has allowed it or thrown it away.
const SHORT_MATE: u16 = 2;
/// An advantage beside which even that makes no difference.
const OVERWHELMING: i32 = 1000;

/// Whether the same side wins `before` and `after` a move from `position`, both from the mover's
/// view, and the two differ only in how much the search has seen of that win.
pub(super) fn stays_decided(position: &Chess, before: Score, after: Score) -> bool {
    let is_lost_by = |loser: Color, scores: [Score; 2]| {
        let is_bare = position.board().by_color(loser).count() == 1;
        let both_reach = |cp| scores.iter().all(|&score| score >= Cp(cp));
        match (is_bare, scores.into_iter().any(Score::is_proven)) {
            (true, true) => both_reach(WON_AGAINST_BARE_KING),
            (false, true) if scores.iter().any(|&score| score >= Mate(SHORT_MATE)) => {
                both_reach(OVERWHELMING)
            }
            (true, false) | (false, true) => both_reach(WON),
            (false, false) => false,
        }
    };
    is_lost_by(!position.turn(), [before, after]) || is_lost_by(position.turn(), [-before, -after])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_equally_good_move_loses_under_two_points_and_keeps_a_proven_win() {
        let won = Score::tablebase_win(20);
        let equal = [(Cp(30), Cp(10)), (Cp(30), Cp(90)), (Mate(2), Mate(6)), (Mate(9), won)];
        for (best, tried) in equal {
            assert!(is_equally_good(best, tried), "{best:?} {tried:?}");
        }
        let worse = [
            (Cp(30), Cp(5)),
            (Mate(7), Cp(3000)),
            (won, Cp(3000)),
            (Cp(-3000), Mated(9)),
            (Mated(9), Mated(1)),
        ];
        for (best, tried) in worse {
            assert!(!is_equally_good(best, tried), "{best:?} {tried:?}");
        }
    }
}
