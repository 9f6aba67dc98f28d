//! Labels positions, and one a random move away from each, by the teacher's network alone.

use fastrand::Rng;
use plygrid_chess_engine::has_winning_capture;
use shakmaty::{Chess, Position};

use super::play::Seeds;
use super::sample::{MOST_CENTIPAWNS, Sample};
use super::teacher::{Lesson, Teacher};

/// How many of the teacher's units make a pawn of the search's, whose margins assume that size.
const PAWN: i32 = 340;
/// Games that are decided by so many centipawns teach less, so half of them are left out.
const DECIDED: i32 = 400;

/// The labels of the first `size` positions of a part.
pub fn label(teacher: &Teacher, seeds: &Seeds, part: u64, size: usize) -> Vec<Sample> {
    let (mut lesson, mut rng, mut samples) = (Lesson::new(teacher), Rng::with_seed(!part), vec![]);
    for position in seeds.part(part).take(size) {
        let neighbour = rng.choice(position.legal_moves()).map(|m| {
            let mut next = position.clone();
            next.play_unchecked(m);
            next
        });
        for quiet in neighbour.into_iter().chain([position]).filter(is_quiet) {
            let centipawns = lesson.value(&quiet) * 100 / PAWN;
            let centipawns = centipawns.clamp(-MOST_CENTIPAWNS, MOST_CENTIPAWNS);
            if centipawns.abs() < DECIDED || rng.bool() {
                samples.push(Sample::new(&quiet, centipawns as i16));
            }
        }
    }
    samples
}

/// A network is of no use where a check or a capture is due.
pub fn is_quiet(position: &Chess) -> bool {
    !position.is_check() && !has_winning_capture(position) && !position.is_game_over()
}
