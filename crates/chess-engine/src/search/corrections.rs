//! Where the evaluation has erred in other parts of the tree, on any thread.

use std::sync::atomic::AtomicI16;
use std::sync::atomic::Ordering::Relaxed;

use shakmaty::{Bitboard, Color, Role};

use super::Tuning;
use super::history::{Landing, nudge};
use crate::board::Board;
use crate::table::prefetch;
use crate::value::Value;

/// By how much searches have differed from the evaluation, in positions with the same pawns, with
/// one side's pieces on the same squares, or after the same two moves.
pub struct Corrections(Box<[[AtomicI16; 2]]>);

impl Corrections {
    const BITS: u32 = 14;
    const MAX: i32 = 1024;

    pub fn new() -> Self {
        Self((0..4 << Self::BITS).map(|_| Default::default()).collect())
    }

    pub fn clear(&mut self) {
        self.0.as_flattened_mut().fill_with(AtomicI16::default);
    }

    #[inline(always)]
    fn indices(board: &Board, [last, before]: [Landing; 2]) -> [usize; 4] {
        let mix = |squares: Bitboard| squares.0.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (pawns, [white, black]) =
            (board.all(Role::Pawn), Color::ALL.map(|side| board.side(side)));
        let keys = [
            mix(pawns & white) ^ mix((pawns & black).flip_vertical()).rotate_left(7),
            mix(white & !pawns),
            mix((black & !pawns).flip_vertical()),
            mix(Bitboard((last.index() << 10 | before.index()) as u64)),
        ];
        std::array::from_fn(|table| {
            table << Self::BITS | (keys[table] >> (64 - Self::BITS)) as usize
        })
    }

    /// Starts to load the memory that [`Self::of`] will read.
    #[inline(always)]
    pub fn prefetch(&self, board: &Board, after: [Landing; 2]) {
        for index in Self::indices(board, after) {
            prefetch(&self.0[index]);
        }
    }

    /// What a search is likely to add to the evaluation.
    #[inline(always)]
    pub fn of(&self, board: &Board, after: [Landing; 2], tuning: &Tuning) -> Value {
        let [pawns, white, black, moves] = Self::indices(board, after)
            .map(|index| i32::from(self.0[index][board.turn() as usize].load(Relaxed)));
        (tuning.correction_by_pawns * pawns
            + tuning.correction_by_pieces * (white + black)
            + tuning.correction_by_moves * moves)
            / 1024
    }

    /// `error` is what a search to `depth` found, less the corrected evaluation.
    #[inline(always)]
    pub fn learn(&self, board: &Board, after: [Landing; 2], error: Value, depth: i32) {
        let bonus = (error * depth / 4).clamp(-Self::MAX / 4, Self::MAX / 4);
        for index in Self::indices(board, after) {
            // If two threads learn at once, one lesson is lost, which does no harm.
            let entry = &self.0[index][board.turn() as usize];
            let mut correction = entry.load(Relaxed);
            nudge(&mut correction, bonus, Self::MAX);
            entry.store(correction, Relaxed);
        }
    }
}
