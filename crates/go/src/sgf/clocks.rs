//! The time that each move took, as far as the clocks tell it.

use super::Game;
use super::stretch::Stretch;

/// Servers round their clocks, so a move can seem to take this much less than none.
const ROUNDING: f64 = 1.0;

/// In overtime a clock starts again, and so tells nothing.
pub(super) fn add_seconds(game: &Game, main_line: &mut [Stretch]) {
    let Some(increment) = increment(&game.tag("OT").unwrap_or_default()) else { return };
    let main_time = game.tag("TM").and_then(|time| time.parse::<f64>().ok());
    let mut clocks = [main_time.filter(|&time| time > 0.0 && time.is_finite()); 2];
    for Stretch { play, notes, is_in_overtime, .. } in main_line {
        let Some((colour, _)) = *play else { continue };
        let now = notes.clock.filter(|_| !*is_in_overtime);
        let before = std::mem::replace(&mut clocks[usize::from(colour.sign() < 0)], now);
        let spent = before.zip(now).map(|(before, now)| before + increment - now);
        let spent = spent.filter(|&spent| spent >= -ROUNDING);
        notes.seconds = spent.map(|spent| (spent.max(0.0) * 1000.0).round() / 1000.0);
    }
}

/// What a move adds to the clock by `overtime`, such as `10 fischer`. `None` if that is unclear.
fn increment(overtime: &str) -> Option<f64> {
    let overtime = overtime.to_lowercase();
    if !["fischer", "increment", "bonus"].iter().any(|word| overtime.contains(word)) {
        return Some(0.0);
    }
    let numbers = overtime.split(|c: char| !c.is_ascii_digit() && c != '.');
    match numbers.filter_map(|number| number.parse().ok()).collect::<Vec<_>>()[..] {
        [seconds] => Some(seconds),
        _ => None,
    }
}
