//! Corrects a position's score by what the searches of its neighbours found.
//!
//! The next position's search looks one ply further down the line that was played, so where the
//! move played was the engine's own choice, or turned out about as good or better, it is a second
//! opinion on this one. After the engine's own choice, so is the search of the position before.

use plygrid_model::Score;

/// In percent, how far a score moves towards a neighbour's.
const AFTER_THE_BEST_MOVE: i32 = 40;
const AFTER_A_BETTER_MOVE: i32 = 70;
const AFTER_A_BEST_MOVE_THAT_WAS_BETTER_YET: i32 = 50;
const AFTER_A_SMALL_LOSS: i32 = 10;
const AS_FORESEEN: i32 = 60;
const SMALL_LOSS: i32 = 90;
/// The most that hindsight moves a score towards one that is not in centipawns.
const DECIDED: i32 = 1000;

/// `own` is the engine's score for a position that its first choice led to, and `foreseen` its
/// score for that choice, for the same side.
pub fn foresight(own: Score, foreseen: Score) -> Score {
    match (own.estimate(), foreseen.estimate()) {
        (Some(own), Some(foreseen)) => towards(own, foreseen, AS_FORESEEN),
        _ => own,
    }
}

/// `own` is the engine's score for a position, and `played` that of the move played from it, for the
/// same side and with its own hindsight.
pub fn hindsight(own: Score, played: Score, was_first_choice: bool) -> Score {
    // A proof is not an opinion: the position is worth at least what the move played is.
    if played > own && played.is_proven() && !own.is_tablebase() {
        return played;
    }
    let Some(cp) = own.estimate() else { return own };
    let played = played.estimate().unwrap_or(cp.min(-DECIDED));
    let weight = match (played > cp, was_first_choice) {
        (true, true) => AFTER_A_BEST_MOVE_THAT_WAS_BETTER_YET,
        (true, false) => AFTER_A_BETTER_MOVE,
        (false, true) => AFTER_THE_BEST_MOVE,
        (false, false) if cp.saturating_sub(played) < SMALL_LOSS => AFTER_A_SMALL_LOSS,
        (false, false) => 0,
    };
    towards(cp, played, weight)
}

fn towards(own: i32, other: i32, percent: i32) -> Score {
    Score::Cp(own.saturating_add(other.saturating_sub(own).saturating_mul(percent) / 100))
}

#[cfg(test)]
mod tests {
    use Score::{Cp, Mate, Mated};

    use super::*;

    #[test]
    fn a_score_follows_the_engines_own_move_and_a_better_one_but_not_a_mistake() {
        assert!((Cp(1)..Cp(100)).contains(&hindsight(Cp(100), Cp(0), true)));
        assert!((Cp(101)..=Cp(200)).contains(&hindsight(Cp(100), Cp(200), false)));
        assert_eq!(hindsight(Cp(100), Cp(-300), false), Cp(100));
    }

    #[test]
    fn proofs_are_taken_whole_and_never_diluted() {
        assert_eq!([foresight(Mate(2), Cp(0)), foresight(Cp(5), Mate(2))], [Mate(2), Cp(5)]);
        assert_eq!(hindsight(Cp(0), Mate(4), false), Mate(4));
        assert_eq!(hindsight(Mate(3), Cp(500), true), Mate(3));
        assert_eq!(hindsight(Mated(3), Mated(5), true), Mated(5));
        assert_eq!(hindsight(Mated(3), Cp(-900), true), Mated(3));
        assert!(matches!(hindsight(Cp(0), Mated(2), true), Cp(-1000..0)));
    }
}
