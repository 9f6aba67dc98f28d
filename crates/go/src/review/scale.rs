//! How bad a loss is: the scale of verdicts, and that of accuracy.
//!
//! Both are in points of win percentage. A network's lead is sound enough for points on the board to
//! count too, so that a game which is already decided still shows its mistakes. That of playouts
//! is not.

use plygrid_model::{Basis, Verdict};

/// The win percentage that one point on the board stands for: a blunder loses 20%, or 12 points.
const PERCENT_FOR_A_POINT: f64 = 20.0 / 12.0;
/// The most win percentage that one lost point can account for. A network whose win rate swings by
/// more than its lead explains is only unsure who wins.
const MOST_FOR_A_POINT: f64 = 10.0;
/// How far a network's count of the points that a move loses is commonly off.
const POINTS_NOISE: f64 = 1.0;

/// How far a win rate over so many visits is commonly off.
pub(super) fn noise(basis: Basis, win: f64, visits: u64) -> f64 {
    // A tree of playouts flatters the side to move, so that even its best move seems to lose
    // about two standard errors. A network's values vary far less than wins and losses do.
    let standard_errors = if basis == Basis::Playouts { 3.5 } else { 0.5 };
    // One more win and one more loss keep a handful of visits from looking sure.
    let count = visits as f64 + 2.0;
    let win = (win * visits as f64 + 1.0) / count;
    standard_errors * (win * (1.0 - win) / count).sqrt()
}

/// A `loss` of win percentage and one of points, as one figure on the scale of the first.
pub fn severity(basis: Basis, loss: f64, lead_loss: f64) -> f64 {
    match basis {
        Basis::Playouts => loss,
        Basis::Network => {
            loss.min(MOST_FOR_A_POINT * lead_loss).max(PERCENT_FOR_A_POINT * lead_loss)
        }
    }
}

/// The verdict for what is left of the losses without the `noise`, and whether the whole would
/// give a harsher one.
pub(super) fn verdict(
    basis: Basis,
    loss: f64,
    lead_loss: f64,
    noise: f64,
) -> (Option<Verdict>, bool) {
    let of = |severity| match severity {
        20.0.. => Some(Verdict::Blunder),
        10.0.. => Some(Verdict::Mistake),
        5.0.. => Some(Verdict::Inaccuracy),
        _ => None,
    };
    let sure = of(severity(basis, loss - noise, lead_loss - POINTS_NOISE));
    (sure, sure != of(severity(basis, loss, lead_loss)))
}

/// In percent. It halves with every 15 points of win percentage, much as in chess.
pub(super) fn accuracy(basis: Basis, loss: f64, lead_loss: f64) -> f64 {
    100.0 * (-severity(basis, loss, lead_loss) / 15.0).exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_decided_game_a_network_judges_by_points_and_playouts_do_not() {
        let by_points =
            [2.0, 4.5, 7.5, 14.0].map(|points| verdict(Basis::Network, 0.0, points, 1.0).0);
        let expected = [Verdict::Inaccuracy, Verdict::Mistake, Verdict::Blunder].map(Some);
        assert_eq!((by_points[0], &by_points[1..]), (None, &expected[..]));
        assert!((accuracy(Basis::Network, 0.0, 9.0) - 50.0).abs() < 1e-9);
        assert_eq!(verdict(Basis::Playouts, 0.0, 30.0, 1.0), (None, false));
        assert_eq!(accuracy(Basis::Playouts, 0.0, 30.0), 100.0);
    }

    #[test]
    fn in_a_close_game_a_few_points_are_a_blunder_but_a_swing_without_points_is_nothing() {
        assert_eq!(verdict(Basis::Network, 45.0, 3.5, 2.0), (Some(Verdict::Blunder), false));
        assert_eq!(verdict(Basis::Network, 30.0, 0.3, 2.0), (None, false));
    }
}
