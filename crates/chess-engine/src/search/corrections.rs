//! Where the evaluation has erred in other parts of a thread's tree.

use shakmaty::{Bitboard, Color, Role};

use super::history::nudge;
use crate::board::Board;
use crate::table::prefetch;
use crate::value::Value;

/// By how much searches have differed from the evaluation, in positions with the same pawns, or
/// with one side's pieces on the same squares.
pub struct Corrections(Box<[[i16; 2]]>);

impl Corrections {
    const BITS: u32 = 14;
    const MAX: i32 = 1024;

    pub fn new() -> Self {
        Self(vec![[0; 2]; 3 << Self::BITS].into())
    }

    pub fn clear(&mut self) {
        self.0.as_flattened_mut().fill(0);
    }

    #[inline(always)]
    fn indices(board: &Board) -> [usize; 3] {
        let mix = |squares: Bitboard| squares.0.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (pawns, [white, black]) =
            (board.all(Role::Pawn), Color::ALL.map(|side| board.side(side)));
        let keys = [
            mix(pawns & white) ^ mix((pawns & black).flip_vertical()).rotate_left(7),
            mix(white & !pawns),
            mix((black & !pawns).flip_vertical()),
        ];
        std::array::from_fn(|table| {
            table << Self::BITS | (keys[table] >> (64 - Self::BITS)) as usize
        })
    }

    /// Starts to load the memory that [`Self::apply`] will read.
    #[inline(always)]
    pub fn prefetch(&self, board: &Board) {
        for index in Self::indices(board) {
            prefetch(&self.0[index]);
        }
    }

    /// `eval` as the search is likely to find it.
    #[inline(always)]
    pub fn apply(&self, board: &Board, eval: Value) -> Value {
        let [pawns, white, black] =
            Self::indices(board).map(|index| i32::from(self.0[index][board.turn() as usize]));
        eval + (2 * pawns + white + black) / 56
    }

    /// `error` is what a search to `depth` found, less the corrected evaluation.
    #[inline(always)]
    pub fn learn(&mut self, board: &Board, error: Value, depth: i32) {
        let bonus = (error * depth / 4).clamp(-Self::MAX / 4, Self::MAX / 4);
        for index in Self::indices(board) {
            nudge(&mut self.0[index][board.turn() as usize], bonus, Self::MAX);
        }
    }
}
