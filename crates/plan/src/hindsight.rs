//! Corrects a position's score by what the search of the next position found.
//!
//! That search looks one ply further down the line that was played, so where the move played was
//! the engine's own choice, or turned out better, it is a second and better opinion on this one.

use plygrid_model::Score;

/// In percent, how far a score moves towards the next position's.
const AFTER_THE_BEST_MOVE: i32 = 40;
const AFTER_A_BETTER_MOVE: i32 = 60;
/// The most that hindsight moves a score towards one that is not in centipawns.
const DECIDED: i32 = 1000;

/// `own` is the engine's score for a position, and `played` that of the move played from it, for the
/// same side and with its own hindsight.
pub fn hindsight(own: Score, played: Score, was_first_choice: bool) -> Score {
    let weight = match (played > own, was_first_choice) {
        _ if own.is_tablebase() => return own,
        // A proof is not an opinion: the position is worth at least what the move played is.
        (true, _) if played.is_mate() || played.is_tablebase() => return played,
        (true, _) => AFTER_A_BETTER_MOVE,
        (false, true) => AFTER_THE_BEST_MOVE,
        (false, false) => return own,
    };
    let Score::Cp(own) = own else { return own };
    let played = match played {
        Score::Cp(cp) if !played.is_tablebase() => cp,
        _ => own.min(-DECIDED),
    };
    Score::Cp(own.saturating_add(played.saturating_sub(own).saturating_mul(weight) / 100))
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
        assert_eq!(hindsight(Cp(0), Mate(4), false), Mate(4));
        assert_eq!(hindsight(Mate(3), Cp(500), true), Mate(3));
        assert_eq!(hindsight(Mated(3), Mated(5), true), Mated(5));
        assert_eq!(hindsight(Mated(3), Cp(-900), true), Mated(3));
        assert!(matches!(hindsight(Cp(0), Mated(2), true), Cp(-1000..0)));
    }
}
