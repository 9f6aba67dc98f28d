//! Divides a game into opening, middlegame and endgame, as Lichess does.

use shakmaty::{Bitboard, Board, Chess, Position, Rank};

use crate::Mainline;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Opening,
    Middlegame,
    Endgame,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Opening, Self::Middlegame, Self::Endgame];

    pub fn name(self) -> &'static str {
        match self {
            Self::Opening => "opening",
            Self::Middlegame => "middlegame",
            Self::Endgame => "endgame",
        }
    }

    /// The phase of a position by itself.
    pub(crate) fn of(position: &Chess) -> Self {
        Self::of_positions(&Mainline::new(position.clone()))[0]
    }

    /// The phase of the start and of the position after each ply. A game never goes back a phase.
    pub fn of_positions(game: &Mainline) -> Vec<Self> {
        let advance = |phase: &mut Self, position: Chess| {
            if Self::is_endgame(position.board()) {
                *phase = Self::Endgame;
            } else if *phase == Self::Opening && is_past_the_opening(position.board()) {
                *phase = Self::Middlegame;
            }
            Some(*phase)
        };
        game.positions().scan(Self::Opening, advance).collect()
    }

    /// How many of the game's positions belong to the opening.
    pub(crate) fn end_of_opening(game: &Mainline) -> usize {
        game.positions().take_while(|position| !is_past_the_opening(position.board())).count()
    }

    pub(crate) fn is_endgame(board: &Board) -> bool {
        pieces(board) <= 6
    }
}

fn pieces(board: &Board) -> usize {
    (board.occupied() & !board.kings() & !board.pawns()).count()
}

fn is_past_the_opening(board: &Board) -> bool {
    let at_home = |men: Bitboard, rank| (men & Bitboard::from_rank(rank)).count();
    pieces(board) <= 10
        || at_home(board.white(), Rank::First) < 4
        || at_home(board.black(), Rank::Eighth) < 4
        || mixedness(board) > 150
}

/// How far the armies have advanced and mingled, summed over every block of two by two squares.
fn mixedness(board: &Board) -> u32 {
    let block = |file: u32, y: u32| {
        let squares = Bitboard(0x0303 << (file + 8 * (y - 1)));
        match ((board.white() & squares).count(), (board.black() & squares).count()) {
            (0, 1) => 1 + y,
            (0, 2) if y < 6 => 8 - y,
            (0, 3 | 4) if y < 7 => 10 - y,
            (1, 0) => 9 - y,
            (1, 1) => 5 + y.abs_diff(4),
            (1, 2) => 11 - y,
            (1, 3) => 12 - y,
            (2, 0) if y > 2 => y,
            (2, 1) => 3 + y,
            (2, 2) => 7,
            (3 | 4, 0) if y > 1 => 2 + y,
            (3, 1) => 4 + y,
            _ => 0,
        }
    };
    (1..=7).flat_map(|y| (0..7).map(move |file| block(file, y))).sum()
}
