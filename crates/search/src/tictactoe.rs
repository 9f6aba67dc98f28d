//! Tic-tac-toe, whose whole tree can be counted, and so checks the searches exactly.

use std::fmt;
use std::str::FromStr;

use plygrid_model::{Code, MoveText};

use crate::{Game, Prior, Rng};

/// Cell 0 is at the top left.
const CELLS: [&str; 9] = ["a1", "b1", "c1", "a2", "b2", "c2", "a3", "b3", "c3"];
const ROWS: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum InvalidGrid {
    #[error("expected nine of x, o and ., top row first")]
    Form,
    #[error("x moves first, so {x} of x and {o} of o cannot be")]
    Turns { x: u32, o: u32 },
    #[error("play has gone on after three in a row")]
    AfterTheEnd,
    #[error("{0:?} is not a cell from a1 to c3")]
    Cell(String),
    #[error("{0} is taken")]
    Taken(&'static str),
    #[error("{0} comes after the end of the game")]
    Over(&'static str),
}

/// A position that can come about in play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grid {
    /// The cells of the side to move, and of the other.
    ours: u16,
    theirs: u16,
}

fn has_row(cells: u16) -> bool {
    ROWS.iter().any(|&row| row & !cells == 0)
}

impl Grid {
    pub fn is_x_to_move(self) -> bool {
        self.ours.count_ones() == self.theirs.count_ones()
    }

    /// Whether the side that has just moved has three in a row.
    pub fn is_lost(self) -> bool {
        has_row(self.theirs)
    }

    pub fn is_over(self) -> bool {
        self.open_cells().next().is_none()
    }

    /// The move that `text` names, if it is legal.
    pub fn parse_move(self, text: &str) -> Result<Code, InvalidGrid> {
        let cell = CELLS.iter().position(|name| name.eq_ignore_ascii_case(text));
        let cell = cell.ok_or_else(|| InvalidGrid::Cell(text.chars().take(40).collect()))?;
        match self.open_cells().find(|&open| usize::from(open) == cell) {
            Some(code) => Ok(code),
            None if self.is_over() => Err(InvalidGrid::Over(CELLS[cell])),
            None => Err(InvalidGrid::Taken(CELLS[cell])),
        }
    }

    fn open_cells(self) -> impl Iterator<Item = Code> + Clone {
        let closed = if self.is_lost() { !0 } else { self.ours | self.theirs };
        (0..9).filter(move |cell| closed >> cell & 1 == 0)
    }
}

impl Game for Grid {
    const CODES: usize = 9;
    const EXPLORATION: f32 = 0.7;
    const RAVE_EQUIVALENCE: f32 = 1.0;

    fn moves(&self, moves: &mut Vec<Prior>) {
        moves.extend(self.open_cells().map(Prior::even));
    }

    fn play(&mut self, code: Code) {
        *self = Self { ours: self.theirs, theirs: self.ours | 1 << code };
    }

    fn play_out(&mut self, rng: &mut Rng, played: &mut Vec<Code>) -> i32 {
        let mut sign = 1;
        while let Some(cell) = self.open_cells().nth(rng.below(self.open_cells().count())) {
            self.play(cell);
            played.push(cell);
            sign = -sign;
        }
        -sign * i32::from(self.is_lost())
    }

    fn text(&self, code: Code) -> MoveText {
        CELLS[usize::from(code)].parse().expect("a cell's name is move text")
    }
}

/// Slashes and spaces between the rows are allowed.
impl FromStr for Grid {
    type Err = InvalidGrid;

    fn from_str(text: &str) -> Result<Self, InvalidGrid> {
        let marks: Vec<_> =
            text.to_lowercase().chars().filter(|&c| c != '/' && !c.is_whitespace()).collect();
        if marks.len() != 9 || !marks.iter().all(|&mark| "xo.".contains(mark)) {
            return Err(InvalidGrid::Form);
        }
        let [x, o] = ['x', 'o'].map(|side| {
            marks.iter().rev().fold(0, |cells: u16, &mark| cells << 1 | u16::from(mark == side))
        });
        let grid = match x.count_ones().checked_sub(o.count_ones()) {
            Some(0) => Self { ours: x, theirs: o },
            Some(1) => Self { ours: o, theirs: x },
            _ => return Err(InvalidGrid::Turns { x: x.count_ones(), o: o.count_ones() }),
        };
        if has_row(grid.ours) { Err(InvalidGrid::AfterTheEnd) } else { Ok(grid) }
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ours, theirs) = if self.is_x_to_move() { ("x", "o") } else { ("o", "x") };
        (0..9).try_for_each(|cell| match (self.ours >> cell & 1, self.theirs >> cell & 1) {
            (1, _) => f.write_str(ours),
            (_, 1) => f.write_str(theirs),
            _ => f.write_str("."),
        })
    }
}
