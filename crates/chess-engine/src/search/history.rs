//! What a thread has learnt in other parts of the tree: which moves do well, and where the
//! evaluation errs.

use shakmaty::{Bitboard, Color, Role};

use crate::board::{Board, Move};
use crate::value::Value;

/// A piece of one colour, and the square that it goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Landing(u16);

const LANDINGS: usize = 12 * 64;

impl Landing {
    /// For a null move, or none at all.
    pub const NONE: Self = Self(LANDINGS as u16);

    #[inline(always)]
    pub fn of(board: &Board, m: Move) -> Self {
        Self((6 * board.turn() as u16 + board.mover(m) as u16 - 1) * 64 + m.to() as u16)
    }

    fn index(self) -> usize {
        self.0.into()
    }
}

impl Default for Landing {
    fn default() -> Self {
        Self::NONE
    }
}

/// The circumstances under which a move's record is kept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting {
    /// The two moves before it, the last first.
    pub after: [Landing; 2],
    /// The squares that the opponent attacks.
    pub threats: Bitboard,
}

impl Setting {
    /// Whether `m` flees from a threat, and whether it runs into one, as a number below four.
    #[inline(always)]
    fn danger(self, m: Move) -> usize {
        2 * usize::from(self.threats.contains(m.from()))
            + usize::from(self.threats.contains(m.to()))
    }
}

/// Old results fade as new ones come, which also keeps an entry within `most`.
#[inline(always)]
fn nudge(entry: &mut i16, bonus: i32, most: i32) {
    let old = i32::from(*entry);
    *entry = (old + bonus - old * bonus.abs() / most) as i16;
}

/// How well each move has done.
pub struct History {
    /// By side, squares and danger.
    quiet: Box<[[[i16; 4]; 4096]; 2]>,
    /// By one of the two moves before, and the quiet move.
    continuations: Box<[[i16; LANDINGS]]>,
    /// By the move, its victim, and whether that is defended.
    noisy: Box<[[[i16; 2]; 6]]>,
}

impl History {
    pub const MAX: i32 = 8192;

    pub fn new() -> Self {
        Self {
            quiet: Box::new([[[0; _]; _]; _]),
            continuations: vec![[0; _]; LANDINGS + 1].into(),
            noisy: vec![[[0; _]; _]; LANDINGS].into(),
        }
    }

    pub fn clear(&mut self) {
        self.quiet.as_flattened_mut().as_flattened_mut().fill(0);
        self.continuations.as_flattened_mut().fill(0);
        self.noisy.as_flattened_mut().as_flattened_mut().fill(0);
    }

    /// Up to three times [`Self::MAX`].
    #[inline(always)]
    pub fn of_quiet(&self, board: &Board, m: Move, setting: Setting) -> i32 {
        let landing = Landing::of(board, m).index();
        let [last, before] =
            setting.after.map(|earlier| i32::from(self.continuations[earlier.index()][landing]));
        i32::from(self.quiet[board.turn() as usize][m.squares()][setting.danger(m)]) + last + before
    }

    #[inline(always)]
    pub fn of_noisy(&self, board: &Board, m: Move, setting: Setting) -> i32 {
        self.noisy[Landing::of(board, m).index()][victim(board, m)][setting.danger(m) % 2].into()
    }

    #[inline(always)]
    pub fn reward(&mut self, board: &Board, m: Move, setting: Setting, bonus: i32) {
        let landing = Landing::of(board, m);
        if board.is_quiet(m) {
            self.reward_quiet(board.turn(), m, setting, bonus);
            self.reward_sequel(landing, setting, bonus);
        } else {
            let record = &mut self.noisy[landing.index()][victim(board, m)];
            nudge(&mut record[setting.danger(m) % 2], bonus, Self::MAX);
        }
    }

    /// For a quiet move, whatever came before it.
    #[inline(always)]
    pub fn reward_quiet(&mut self, side: Color, m: Move, setting: Setting, bonus: i32) {
        nudge(&mut self.quiet[side as usize][m.squares()][setting.danger(m)], bonus, Self::MAX);
    }

    /// For a quiet move as the sequel to those before it.
    #[inline(always)]
    pub fn reward_sequel(&mut self, landing: Landing, setting: Setting, bonus: i32) {
        for earlier in setting.after.into_iter().filter(|&earlier| earlier != Landing::NONE) {
            nudge(&mut self.continuations[earlier.index()][landing.index()], bonus, Self::MAX);
        }
    }
}

/// What a success or failure at `depth` counts for.
pub fn bonus(depth: i32) -> i32 {
    (150 * depth - 70).min(1300)
}

/// A promotion without one takes the king's place.
#[inline(always)]
fn victim(board: &Board, m: Move) -> usize {
    board.victim(m).unwrap_or(Role::King) as usize - 1
}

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

    /// `eval` as the search is likely to find it, and less as the fifty-move rule nears.
    #[inline(always)]
    pub fn apply(&self, board: &Board, eval: Value) -> Value {
        let [pawns, white, black] =
            Self::indices(board).map(|index| i32::from(self.0[index][board.turn() as usize]));
        eval * (200 - i32::from(board.halfmoves().min(100))) / 200
            + (2 * pawns + white + black) / 56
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
