//! King and pawn against king, solved exactly. Many fortresses hold only because this is drawn.

use std::sync::LazyLock;

use shakmaty::attacks::{king_attacks, pawn_attacks};
use shakmaty::{Bitboard, Color, Rank, Square};

/// For one square of a white pawn, and each of its king: the squares on which Black's king loses.
#[derive(Clone, PartialEq)]
struct Losses {
    white_to_move: [Bitboard; 64],
    black_to_move: [Bitboard; 64],
}

impl Losses {
    const NONE: Self =
        Self { white_to_move: [Bitboard::EMPTY; 64], black_to_move: [Bitboard::EMPTY; 64] };
}

/// By the pawn's square.
static LOSSES: LazyLock<Vec<Losses>> = LazyLock::new(|| {
    let mut all = vec![Losses::NONE; 64];
    for pawn in (!Bitboard::BACKRANKS).into_iter().rev() {
        all[pawn as usize] = solve(pawn, &all);
    }
    all
});

/// Whether the side with the `pawn` and the first of the `kings` wins.
pub fn wins(side: Color, turn: Color, pawn: Square, kings: [Square; 2]) -> bool {
    let as_white = |square: Square| side.fold_wb(square, square.flip_vertical());
    let ([ours, theirs], losses) = (kings.map(as_white), &LOSSES[as_white(pawn) as usize]);
    let losses = if turn == side { &losses.white_to_move } else { &losses.black_to_move };
    losses[ours as usize].contains(theirs)
}

/// `ahead` has the solutions for the squares that the pawn can reach.
fn solve(pawn: Square, ahead: &[Losses]) -> Losses {
    let mut losses = Losses::NONE;
    loop {
        let before = losses.clone();
        for king in !Bitboard::from(pawn) {
            let free = !king_attacks(king).with(king);
            let steps = king_attacks(king).into_iter().map(|to| losses.black_to_move[to as usize]);
            let lost = steps.fold(after_pushes(pawn, king, ahead), |all, more| all | more);
            let lost = lost & free.without(pawn);
            let is_lost = |&square: &Square| {
                let moves = king_attacks(square) & free & !pawn_attacks(Color::White, pawn);
                moves.any() && moves.is_subset(lost)
            };
            losses.white_to_move[king as usize] = lost;
            losses.black_to_move[king as usize] =
                free.without(pawn).into_iter().filter(is_lost).collect();
        }
        if losses == before {
            return losses;
        }
    }
}

/// Where Black's king loses to a move of the pawn.
fn after_pushes(pawn: Square, king: Square, ahead: &[Losses]) -> Bitboard {
    let step = |from: Square| from.offset(8).filter(|&to| to != king);
    let after = |to: Square| ahead[to as usize].black_to_move[king as usize];
    let Some(to) = step(pawn) else { return Bitboard::EMPTY };
    match (pawn.rank(), step(to)) {
        (Rank::Seventh, _) if king.distance(to) == 1 => !Bitboard::from(to),
        (Rank::Seventh, _) => !king_attacks(to).with(to),
        (Rank::Second, Some(far)) => after(to) | after(far).without(to),
        _ => after(to),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn as_many_positions_are_won_as_the_endgame_tables_count() {
        let (mut white_to_move, mut black_to_move) = (0, 0);
        for (pawn, losses) in Square::ALL.into_iter().zip(&*LOSSES) {
            let legal = |lost: &Bitboard| (*lost & !pawn_attacks(Color::White, pawn)).count();
            white_to_move += losses.white_to_move.iter().map(legal).sum::<usize>();
            black_to_move += losses.black_to_move.iter().map(|lost| lost.count()).sum::<usize>();
        }
        assert_eq!((white_to_move, black_to_move), (124_960, 97_604));
    }

    #[test]
    fn the_opposition_decides_for_either_colour() {
        use Square::*;
        for (side, pawn, kings) in [(Color::White, E3, [E4, E6]), (Color::Black, E6, [E5, E3])] {
            assert!(wins(side, !side, pawn, kings) && !wins(side, side, pawn, kings));
        }
    }
}
