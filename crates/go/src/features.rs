//! What a network is told of a position: the stones, and what a small one could not work out.

use crate::point::CELLS;
use crate::score::{flood, pass_alive};
use crate::state::RECENT;
use crate::{Board, Colour, Point, PointMap, State};

/// A ladder across the largest board has fewer steps.
const LADDER_STEPS: u32 = 80;

// The first bit of each flag. Those of `PER_SIDE` come twice: for the side to move, and the other.
const EMPTY: u32 = 0;
/// The side to move may not play here.
const ILLEGAL: u32 = 1;
const KO: u32 = 2;
const RECENT_MOVE: u32 = 3;
const NEAR_LAST_MOVE: u32 = RECENT_MOVE + RECENT as u32;
/// The first five lines from the nearest edge, and the first four from the edge across it.
const LINE: u32 = NEAR_LAST_MOVE + 2;
const CROSS_LINE: u32 = LINE + 5;
const PER_SIDE: u32 = CROSS_LINE + 4;

/// A stone whose chain has 1, 2, 3, 4, up to 6, or more liberties.
const LIBERTIES: u32 = 0;
const LONG_CHAIN: u32 = 6;
const LADDERED: u32 = 7;
/// A stone here would have no liberty, 1, 2, 3, or more.
const LIBERTIES_AFTER: u32 = 8;
const CAPTURES: u32 = 13;
const CAPTURES_MANY: u32 = 14;
const STARTS_LADDER: u32 = 15;
const RUNS_IN_VAIN: u32 = 16;
const EYE: u32 = 17;
const PASS_ALIVE: u32 = 18;
const FLOODED: u32 = 19;
const SIDE_FLAGS: u32 = 20;

/// How many flags a point has.
pub const FLAGS: usize = (PER_SIDE + 2 * SIDE_FLAGS) as usize;
/// How many numbers describe the game as a whole.
pub const GLOBALS: usize = 8;

/// All of it is from the view of the side to move.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    pub size: usize,
    /// Row by row from the top.
    pub points: Vec<PointFeatures>,
    pub globals: [f32; GLOBALS],
    /// The area that the side to move must be ahead by for a draw.
    pub komi: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub struct PointFeatures {
    pub flags: u64,
    /// Names the point's chain, or the point alone if it is empty. It is below [`Self::NAMES`].
    pub chain: u16,
    /// Likewise its zone: the connected points that the flood estimate gives to one side.
    pub zone: u16,
}

impl PointFeatures {
    pub const NAMES: usize = CELLS;

    pub fn is_legal(self) -> bool {
        self.flags & (1 << ILLEGAL) == 0
    }
}

impl State {
    pub fn features(&self) -> Features {
        let board = &self.board;
        let mut flags = Flags { board, points: PointMap::filled(0) };
        flags.places(self.recent);
        flags.liberties();
        flags.ladders();
        let zones = flags.owners();
        let of_point = |point: Point| PointFeatures {
            flags: flags.points[point],
            chain: if board.is_empty(point) { point.0 } else { board.heads[point].0 },
            zone: zones[point].0,
        };
        let (size, komi) = (usize::from(board.width()), board.turn().sign() * self.komi);
        // A count by area has the parity of the board, so every other step of komi changes nothing.
        let parity =
            [0.0, 1.0, 0.0, -1.0][(komi + 2 * (size * size) as i32).rem_euclid(4) as usize];
        let komi = komi as f32 / 2.0;
        let globals = [
            1.0,
            (komi / 15.0).clamp(-3.0, 3.0),
            self.by_territory.into(),
            if self.by_territory { 0.0 } else { parity },
            (self.passes > 0).into(),
            (size as f32 - 13.0) / 6.0,
            2.0 - 3.0 * board.empty_count as f32 / (size * size) as f32,
            (board.ko != Point::NONE).into(),
        ];
        Features { size, points: board.points().map(of_point).collect(), globals, komi }
    }
}

/// Some points.
#[derive(Clone, Copy, Default)]
struct PointSet([u64; CELLS / 64]);

impl PointSet {
    fn insert(&mut self, point: Point) {
        self.0[usize::from(point.0) % CELLS / 64] |= 1 << (point.0 % 64);
    }

    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word |= other);
    }

    fn len(&self) -> u32 {
        self.0.iter().filter(|&&word| word != 0).map(|word| word.count_ones()).sum()
    }
}

struct Flags<'a> {
    board: &'a Board,
    points: PointMap<u64>,
}

impl Flags<'_> {
    fn set(&mut self, point: Point, flag: u32, holds: bool) {
        self.points[point] |= u64::from(holds) << flag;
    }

    fn set_for(&mut self, colour: Colour, point: Point, flag: u32, holds: bool) {
        let side = if colour == self.board.turn() { 0 } else { SIDE_FLAGS };
        self.set(point, PER_SIDE + side + flag, holds);
    }

    /// Where each point lies, on the board and from the last moves.
    fn places(&mut self, recent: [Point; RECENT]) {
        let (board, last) = (self.board, recent[0]);
        for point in board.points() {
            self.set(point, EMPTY, board.is_empty(point));
            self.set(point, ILLEGAL, !board.is_legal(point));
            let [one, other] =
                [point.column(), point.row()].map(|at| u32::from(at.min(board.width() - 1 - at)));
            self.set(point, LINE + one.min(other), one.min(other) < 5);
            self.set(point, CROSS_LINE + one.max(other), one.max(other) < 4);
            if last != Point::NONE {
                let away =
                    point.column().abs_diff(last.column()) + point.row().abs_diff(last.row());
                self.set(point, NEAR_LAST_MOVE, away <= 2);
                self.set(point, NEAR_LAST_MOVE + 1, away <= 5);
            }
        }
        self.set(board.ko, KO, true);
        (RECENT_MOVE..).zip(recent).for_each(|(flag, point)| self.set(point, flag, true));
    }

    /// Those of each chain, and those that a stone of either side would have on each empty point.
    fn liberties(&mut self) {
        let board = self.board;
        let mut of_chain = PointMap::filled(PointSet::default());
        for point in board.points().filter(|&point| board.is_empty(point)) {
            point
                .neighbours()
                .iter()
                .for_each(|&beside| of_chain[board.heads[beside]].insert(point));
        }
        for point in board.points() {
            if let Some(colour) = board.stone(point) {
                let head = board.heads[point];
                let class = [0, 0, 1, 2, 3, 4, 4, 5][of_chain[head].len().min(7) as usize];
                self.set_for(colour, point, LIBERTIES + class, true);
                self.set_for(colour, point, LONG_CHAIN, board.sizes[head] >= 4);
                continue;
            }
            for colour in Colour::BOTH {
                let (mut after, mut captures) = (PointSet::default(), 0);
                after.insert(point);
                for beside in point.neighbours() {
                    let head = board.heads[beside];
                    match board.stone(beside) {
                        None if board.contains(beside) => after.insert(beside),
                        Some(stone) if stone == colour => after.add(&of_chain[head]),
                        Some(_) if board.liberties[head].at_most_one() => {
                            after.insert(beside);
                            captures += board.sizes[head];
                        }
                        _ => {}
                    }
                }
                self.set_for(colour, point, LIBERTIES_AFTER + (after.len() - 1).min(4), true);
                self.set_for(colour, point, CAPTURES, captures > 0);
                self.set_for(colour, point, CAPTURES_MANY, captures > 2);
                self.set_for(colour, point, EYE, board.rings[point].is_eye(colour));
            }
        }
    }

    /// A chain in atari is read with its own move, and one with two liberties with its attacker's.
    fn ladders(&mut self) {
        let board = self.board;
        let mut turned = board.clone();
        turned.set_turn(!board.turn());
        let moving = |colour| if colour == board.turn() { board } else { &turned };
        for head in board.points().filter(|&point| board.heads[point] == point) {
            let (Some(colour), mut steps) = (board.stone(head), LADDER_STEPS) else { continue };
            if let Some(way_out) = board.liberties[head].only() {
                if !moving(colour).is_laddered(head, &mut steps) {
                    continue;
                }
                self.set_for(colour, way_out, RUNS_IN_VAIN, true);
            } else if let Some(atari) = moving(!colour).ladder_start(head, &mut steps) {
                self.set_for(!colour, atari, STARTS_LADDER, true);
            } else {
                continue;
            }
            board.chain(head).for_each(|stone| self.set_for(colour, stone, LADDERED, true));
        }
    }

    /// Whose each point is beyond doubt, and by the flood estimate. Returns the points' zones.
    fn owners(&mut self) -> PointMap<Point> {
        let board = self.board;
        let (settled, flooded) = (pass_alive(board), flood(board));
        let mut zones = PointMap::filled(Point::NONE);
        for point in board.points() {
            zones[point] = point;
            settled[point]
                .into_iter()
                .for_each(|owner| self.set_for(owner, point, PASS_ALIVE, true));
        }
        for colour in Colour::BOTH {
            for zone in board.regions(|point| flooded[point] == f64::from(colour.sign())) {
                for &point in &zone {
                    zones[point] = zone[0];
                    self.set_for(colour, point, FLOODED, true);
                }
            }
        }
        zones
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Move, Policy, Position, Rules, Setup};

    /// Whether `name` has this flag for the side to move, and for the other.
    fn flagged(steps: &[&str], name: &str, flag: u32) -> [bool; 2] {
        let mut position = Position::new(Setup::new(9, Rules::Chinese)).unwrap();
        position.replay_steps(steps).unwrap();
        let point = Move::from_name(name).and_then(Move::point).unwrap();
        let index = position.board().points().position(|at| at == point).unwrap();
        let flags = position.state(Policy::Shapes).features().points[index].flags;
        [0, SIDE_FLAGS].map(|side| flags & (1 << (PER_SIDE + side + flag)) != 0)
    }

    #[test]
    fn a_ladder_is_flagged_unless_a_stone_breaks_it() {
        let ladder = ["B C4", "B D3", "B E3", "B D5", "W D4"];
        assert_eq!(flagged(&ladder, "D4", LADDERED), [false, true]);
        assert_eq!(flagged(&ladder, "E4", RUNS_IN_VAIN), [false, true]);
        let broken = [&ladder[..], &["W H7", "W G7"]].concat();
        assert_eq!(flagged(&broken, "D4", LADDERED), [false, false]);
    }

    #[test]
    fn liberties_are_counted_once_now_and_after_a_move() {
        let corner = ["B A2", "B B2", "B B1", "W C1"];
        assert_eq!(flagged(&corner, "B2", LIBERTIES + 3), [true, false]);
        assert_eq!(flagged(&corner, "A1", LIBERTIES_AFTER + 3), [true, false]);
        assert_eq!(flagged(&corner, "A1", LIBERTIES_AFTER), [false, true]);
        assert_eq!(flagged(&corner, "A1", EYE), [true, false]);
    }
}
