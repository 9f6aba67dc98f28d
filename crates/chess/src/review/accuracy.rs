//! Sums up one player's moves as accuracy, average centipawn loss and counts of errors.

use plygrid_model::{Score, Side};

use super::verdict::chances;
use super::{Choices, MoveReview, PlayerReview, to_one_decimal};
use crate::{Mainline, Ply, side_to_move};

fn win_percent(score: Score) -> f64 {
    50.0 + 50.0 * chances(score.clamped())
}

/// By how many points of win percentage `after` is worse than `before`; negative if it is better.
pub(super) fn drop_in_chances(before: Score, after: Score) -> f64 {
    win_percent(before) - win_percent(after)
}

/// The points of win percentage that a move gives away.
pub fn loss(before: Score, after: Score) -> f64 {
    drop_in_chances(before, after).max(0.0)
}

pub(super) fn cp_loss(before: Score, after: Score) -> u32 {
    (before.clamped() - after.clamped()).max(0).unsigned_abs()
}

/// From 0 to 100, for a move that gives away so many points of win percentage.
pub fn move_accuracy(loss: f64) -> f64 {
    let fitted = 103.166_810_071_164_9 * (-0.043_544_153_867_539_51 * loss).exp();
    (fitted - 3.166_924_740_191_411 + 1.0).clamp(0.0, 100.0)
}

/// How much the move from `wins[index]` counts: more where the game swings.
fn weight(wins: &[f64], index: usize) -> f64 {
    let size = ((wins.len() - 1) / 10).clamp(2, 8);
    let window = &wins[(index + 2).saturating_sub(size)..][..size];
    let mean = window.iter().sum::<f64>() / size as f64;
    let variance = window.iter().map(|win| (win - mean).powi(2)).sum::<f64>() / size as f64;
    variance.sqrt().clamp(0.5, 12.0)
}

pub(super) fn player(
    game: &Mainline,
    moves: &[MoveReview],
    excused: &[bool],
    side: Side,
    choices: Choices,
) -> PlayerReview {
    let start = moves.first().map(|first| first.before);
    let evals = start.into_iter().chain(moves.iter().map_while(|m| m.eval));
    let scores: Vec<_> = evals.map(|eval| eval.seen_by(side)).collect();
    let wins: Vec<_> = scores.iter().map(|&score| win_percent(score)).collect();

    let mut player = PlayerReview { choices, ..PlayerReview::default() };
    let (mut count, mut lost_cp) = (0.0, 0.0);
    let (mut weighted, mut weights, mut reciprocals) = (0.0, 0.0, 0.0);
    let first = usize::from(side_to_move(game.start()) != side);
    for (index, pair) in scores.windows(2).enumerate().skip(first).step_by(2) {
        if game.plies()[index] == Ply::Pass {
            continue;
        }
        let (before, after) = (pair[0], if excused[index] { pair[0] } else { pair[1] });
        let (accuracy, weight) = (move_accuracy(loss(before, after)), weight(&wins, index));
        count += 1.0;
        lost_cp += f64::from(cp_loss(before, after));
        weighted += accuracy * weight;
        weights += weight;
        reciprocals += accuracy.max(1.0).recip();
        player.count(moves[index].verdict);
    }
    if count > 0.0 {
        player.accuracy = Some(to_one_decimal((weighted / weights + count / reciprocals) / 2.0));
        player.acpl = Some((lost_cp / count).round() as u32);
    }
    player
}
