//! Stones, chains, captures and the simple ko.

mod liberties;
mod ring;

use std::fmt;

pub(crate) use self::liberties::Liberties;
pub(crate) use self::ring::{EMPTY, RIM, Ring};
use crate::point::{CELLS, MAX_SIDE};
use crate::{Colour, Move, Point, PointMap};

#[derive(Clone)]
pub struct Board {
    width: u8,
    height: u8,
    pub(crate) cells: PointMap<u8>,
    pub(crate) rings: PointMap<Ring>,
    /// The stone that stands for each stone's chain; `Point::NONE` where there is no stone.
    pub(crate) heads: PointMap<Point>,
    /// A chain's stones form a circle.
    next: PointMap<Point>,
    /// These two are kept for heads only.
    pub(crate) liberties: PointMap<Liberties>,
    pub(crate) sizes: PointMap<u16>,
    /// The empty points in no order, and the place of each among them.
    pub(crate) empties: [Point; CELLS],
    pub(crate) empty_count: usize,
    places: PointMap<u16>,
    /// How many more stones Black has.
    pub(crate) stone_lead: i32,
    /// Where the side to move may not take back at once.
    pub(crate) ko: Point,
    pub(crate) turn: Colour,
    /// The last move; `Point::NONE` for a pass or none.
    pub(crate) last: Point,
    /// A point of the last move's capture, and how many stones that took.
    pub(crate) last_capture: (Point, u16),
}

impl Board {
    /// An empty board with Black to move, unless a side is not from 1 to 19.
    pub fn new(width: u8, height: u8) -> Option<Self> {
        [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)).then(|| {
            let none = PointMap::filled(Point::NONE);
            let mut board = Self {
                width,
                height,
                cells: PointMap::filled(RIM),
                rings: PointMap::filled(Ring(u16::MAX)),
                heads: none,
                next: none,
                liberties: PointMap::filled(Liberties::default()),
                sizes: PointMap::filled(0),
                empties: [Point::NONE; CELLS],
                empty_count: 0,
                places: PointMap::filled(0),
                stone_lead: 0,
                ko: Point::NONE,
                turn: Colour::Black,
                last: Point::NONE,
                last_capture: (Point::NONE, 0),
            };
            for point in board.points() {
                board.flip(point, RIM);
                board.add_empty(point);
            }
            board
        })
    }

    pub fn width(&self) -> u8 {
        self.width
    }

    pub fn height(&self) -> u8 {
        self.height
    }

    pub fn turn(&self) -> Colour {
        self.turn
    }

    /// All points, from the top left, row by row.
    pub fn points(&self) -> impl Iterator<Item = Point> + Clone + use<> {
        let width = self.width;
        (0..self.height)
            .rev()
            .flat_map(move |row| (0..width).filter_map(move |column| Point::new(column, row)))
    }

    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.cells[point] != RIM
    }

    #[inline]
    pub fn is_empty(&self, point: Point) -> bool {
        self.cells[point] == EMPTY
    }

    #[inline]
    pub fn stone(&self, point: Point) -> Option<Colour> {
        Colour::BOTH.into_iter().find(|&colour| colour as u8 == self.cells[point])
    }

    /// The stones that are joined to `stone`, starting with it.
    #[inline]
    pub fn chain(&self, stone: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(stone), move |&at| {
            Some(self.next[at]).filter(|&next| next != stone)
        })
    }

    /// Of the chain of `stone`.
    #[inline]
    pub(crate) fn liberties_of(&self, stone: Point) -> Liberties {
        self.liberties[self.heads[stone]]
    }

    /// Whether a stone of `colour` on an empty point would have a liberty once it has captured.
    #[inline]
    pub(crate) fn would_breathe(&self, point: Point, colour: Colour) -> bool {
        !self.rings[point].sides(EMPTY).is_empty()
            || point.neighbours().iter().fold(false, |breathes, &beside| {
                let (cell, last) = (self.cells[beside], self.liberties_of(beside).at_most_one());
                breathes | (cell == colour as u8) & !last | (cell == !colour as u8) & last
            })
    }

    /// For the side to move, and by the simple ko alone.
    #[inline]
    pub fn is_legal(&self, point: Point) -> bool {
        self.is_empty(point) && point != self.ko && self.would_breathe(point, self.turn)
    }

    /// Gives `colour` the move. Whoever moves twice ends a ko.
    pub fn set_turn(&mut self, colour: Colour) {
        if colour != self.turn {
            (self.turn, self.ko) = (colour, Point::NONE);
        }
    }

    /// Plays a legal move for the side to move, and returns how many stones it takes.
    #[inline]
    pub fn play(&mut self, m: Move) -> u16 {
        let (point, colour) = (Point(m.code()), self.turn);
        (self.ko, self.last, self.turn) = (Point::NONE, point, !colour);
        self.last_capture.1 = 0;
        if m == Move::Pass {
            return 0;
        }
        let ring = self.rings[point];
        self.put(point, colour);
        for side in ring.sides(!colour as u8) {
            let beside = point.neighbours()[side];
            if self.liberties_of(beside).count() == 0 && !self.is_empty(beside) {
                self.last_capture = (beside, self.last_capture.1 + self.remove_chain(beside));
            }
        }
        let was_enclosed = ring.sides(EMPTY).is_empty() & ring.sides(colour as u8).is_empty();
        if was_enclosed & (self.last_capture.1 == 1) {
            self.ko = self.last_capture.0;
        }
        self.last_capture.1
    }

    /// Takes off the chain that the last move left without a liberty, if it did, and returns how
    /// many stones that had. Playouts never make such a move, and so need not ask.
    #[inline]
    pub(crate) fn remove_suicide(&mut self) -> u16 {
        if self.last == Point::NONE || self.liberties_of(self.last).count() > 0 {
            return 0;
        }
        let stone = std::mem::replace(&mut self.last, Point::NONE);
        self.remove_chain(stone)
    }

    /// Puts a stone on an empty point, and takes none off.
    #[inline]
    pub fn put(&mut self, point: Point, colour: Colour) {
        self.empty_count -= 1;
        self.move_empty(self.empty_count, usize::from(self.places[point]));
        let mut own = Liberties::default();
        for beside in point.neighbours() {
            own += Liberties::of(beside, self.is_empty(beside).into());
            self.liberties[self.heads[beside]] -= Liberties::of(point, 1);
        }
        self.flip(point, colour as u8);
        self.stone_lead += colour.sign();
        (self.heads[point], self.next[point]) = (point, point);
        (self.liberties[point], self.sizes[point]) = (own, 1);
        for side in self.rings[point].sides(colour as u8) {
            self.join(self.heads[point.neighbours()[side]], self.heads[point]);
        }
    }

    #[inline]
    fn join(&mut self, one: Point, other: Point) {
        if one == other {
            return;
        }
        let (large, small) =
            if self.sizes[one] >= self.sizes[other] { (one, other) } else { (other, one) };
        let mut stone = small;
        loop {
            self.heads[stone] = large;
            stone = self.next[stone];
            if stone == small {
                break;
            }
        }
        (self.next[large], self.next[small]) = (self.next[small], self.next[large]);
        let gained = self.liberties[small];
        self.liberties[large] += gained;
        self.sizes[large] += self.sizes[small];
    }

    /// Takes the chain of `first` off the board, and returns how many stones it had.
    pub fn remove_chain(&mut self, first: Point) -> u16 {
        let (size, cell, mut stone) = (self.sizes[self.heads[first]], self.cells[first], first);
        self.stone_lead -= i32::from(size) * self.stone(first).map_or(0, Colour::sign);
        for _ in 0..size {
            self.flip(stone, cell);
            self.heads[stone] = Point::NONE;
            self.add_empty(stone);
            for beside in stone.neighbours() {
                self.liberties[self.heads[beside]] += Liberties::of(stone, 1);
            }
            stone = self.next[stone];
        }
        size
    }

    /// Fills an empty point with `cell`, or empties one that holds it.
    #[inline]
    fn flip(&mut self, point: Point, cell: u8) {
        self.cells[point] ^= cell;
        let (neighbours, diagonals) = (point.neighbours(), point.diagonals());
        for side in 0..4 {
            let from_there = 2 * ((side + 2) % 4);
            self.rings[neighbours[side]].0 ^= u16::from(cell) << from_there;
            self.rings[diagonals[side]].0 ^= u16::from(cell) << (8 + from_there);
        }
    }

    #[inline]
    fn add_empty(&mut self, point: Point) {
        self.empties[self.empty_count % CELLS] = point;
        self.places[point] = self.empty_count as u16;
        self.empty_count += 1;
    }

    #[inline]
    fn move_empty(&mut self, from: usize, to: usize) {
        let point = self.empties[from % CELLS];
        (self.empties[to % CELLS], self.places[point]) = (point, to as u16);
    }

    #[inline]
    pub(crate) fn swap_empties(&mut self, one: usize, other: usize) {
        let point = self.empties[other % CELLS];
        self.move_empty(one, other);
        (self.empties[one % CELLS], self.places[point]) = (point, one as u16);
    }
}

/// A line for each row from the top, with `X` for Black, `O` for White and `.` for an empty point.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.points().try_for_each(|point| {
            let end = if point.column() + 1 == self.width { "\n" } else { "" };
            write!(f, "{}{end}", [".", "X", "O"][usize::from(self.cells[point])])
        })
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}{:?} to move", self.turn)
    }
}
