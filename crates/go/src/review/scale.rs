//! How bad a loss is: the scale of verdicts, and that of accuracy.
//!
//! Both are in points of win percentage. A network's lead is sound enough for points on the board to
//! count too, so that a game which is already decided still shows its mistakes. That of playouts
//! is not.

use plygrid_model::{Basis, Ownership, Verdict};

/// The win percentage that one point on the board stands for: a blunder loses 20%, or 12 points.
const PERCENT_FOR_A_POINT: f64 = 20.0 / 12.0;
/// See [`points_noise`].
const POINTS_NOISE: f64 = 0.1;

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

/// How far a network's count of the points that a move loses is commonly off. It shrinks with the
/// part of the board that is still open, so that in the last moves a single point can be a blunder.
pub(super) fn points_noise(ownership: &Ownership) -> f64 {
    POINTS_NOISE * ownership.shares().map(|share| 1.0 - share * share).sum::<f64>().sqrt()
}

/// A `loss` of win percentage and one of points, as one figure on the scale of the first.
pub fn severity(basis: Basis, loss: f64, lead_loss: f64) -> f64 {
    match basis {
        Basis::Playouts => loss,
        Basis::Network => loss.max(PERCENT_FOR_A_POINT * lead_loss),
    }
}

/// The verdict for what is left of the two losses without their noise, and whether the whole would
/// give a harsher one.
pub(super) fn verdict(
    basis: Basis,
    [loss, lead_loss]: [f64; 2],
    [noise, points_noise]: [f64; 2],
) -> (Option<Verdict>, bool) {
    let of = |severity| match severity {
        20.0.. => Some(Verdict::Blunder),
        10.0.. => Some(Verdict::Mistake),
        5.0.. => Some(Verdict::Inaccuracy),
        _ => None,
    };
    // A network's win rate follows its lead, so the share of the points that is noise is noise there too.
    let share = match basis {
        Basis::Playouts => 1.0,
        Basis::Network => (lead_loss - points_noise).max(0.0) / lead_loss.max(f64::MIN_POSITIVE),
    };
    let sure = of(share * severity(basis, loss - noise, lead_loss));
    (sure, sure != of(severity(basis, loss, lead_loss)))
}

/// Whether a move that loses so much beside the best one solves an exercise as well as that does.
pub fn is_equally_good(basis: Basis, [loss, lead_loss]: [f64; 2]) -> bool {
    severity(basis, loss, lead_loss) < 2.0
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
            [2.0, 4.5, 7.5, 14.0].map(|points| verdict(Basis::Network, [0.0, points], [1.0; 2]).0);
        let expected = [Verdict::Inaccuracy, Verdict::Mistake, Verdict::Blunder].map(Some);
        assert_eq!((by_points[0], &by_points[1..]), (None, &expected[..]));
        assert!((accuracy(Basis::Network, 0.0, 9.0) - 50.0).abs() < 1e-9);
        assert_eq!(verdict(Basis::Playouts, [0.0, 30.0], [1.0; 2]), (None, false));
        assert_eq!(accuracy(Basis::Playouts, 0.0, 30.0), 100.0);
    }

    #[test]
    fn one_point_that_throws_the_game_is_a_blunder_at_its_end_and_noise_on_an_open_board() {
        let judged = |owned: f64| {
            let noise = points_noise(&Ownership::new([owned; 361]));
            verdict(Basis::Network, [60.0, 1.0], [2.0, noise])
        };
        assert_eq!([judged(1.0), judged(0.2)], [(Some(Verdict::Blunder), false), (None, true)]);
    }
}
