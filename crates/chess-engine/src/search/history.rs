//! Which moves have done well in other parts of a thread's tree. Threads that shared this would be
//! slower, and repeat more of each other's work.

use shakmaty::{Color, Role};

use crate::board::{Board, Move, Threats};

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

    pub fn index(self) -> usize {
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
    pub threats: Threats,
}

impl Setting {
    /// Whether `m` flees from a threat, and whether it runs into one, as a number below four.
    #[inline(always)]
    fn danger(self, m: Move) -> usize {
        2 * usize::from(self.threats.squares.contains(m.from()))
            + usize::from(self.threats.squares.contains(m.to()))
    }
}

/// Old results fade as new ones come, which also keeps an entry within `most`.
#[inline(always)]
pub fn nudge(entry: &mut i16, bonus: i32, most: i32) {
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

    #[inline(always)]
    pub fn of(&self, board: &Board, m: Move, setting: Setting) -> i32 {
        if board.is_quiet(m) {
            self.of_quiet(board, m, setting)
        } else {
            self.of_noisy(board, m, setting)
        }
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

/// A promotion without one takes the king's place.
#[inline(always)]
fn victim(board: &Board, m: Move) -> usize {
    board.victim(m).unwrap_or(Role::King) as usize - 1
}
