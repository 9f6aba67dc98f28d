//! What is believed of a move before any playout, in playouts won and lost.

use plygrid_search::Prior;

use crate::board::EMPTY;
use crate::shapes::GOOD;
use crate::tactics::Answers;
use crate::{Board, Move, Point, PointMap};

/// Won and lost, for every move.
const EVEN: u8 = 5;
const CAPTURE_OR_RESCUE: [u8; 2] = [15, 30];
const LADDER_CAPTURE: u8 = 15;
const SHAPE: u8 = 10;
/// By the steps from the last move, where a whole chain is one step.
const NEARNESS: [u8; 3] = [24, 22, 8];
const OPEN_SPACE: u8 = 10;
const SELF_ATARI: u8 = 20;
const LADDER_ESCAPE: u8 = 40;
/// A ladder across the largest board takes about this many steps.
const LADDER_STEPS: u32 = 40;

#[derive(Clone, Copy, Default)]
struct Belief {
    wins: u8,
    losses: u8,
}

impl Board {
    /// `may_be_over` makes the pass a likely move.
    pub(crate) fn priors(&self, moves: &mut Vec<Prior>, may_be_over: bool) {
        let mut beliefs = PointMap::filled(Belief::default());
        self.believe_in_fights(&mut beliefs);
        self.believe_in_nearness(&mut beliefs);
        let shapes = &*GOOD;
        for &point in &self.empties[..self.empty_count] {
            let Belief { mut wins, mut losses } = beliefs[point];
            if !self.is_sensible(point) {
                continue;
            }
            wins += SHAPE * u8::from(shapes.contains(self.rings[point]));
            losses += SELF_ATARI * u8::from(self.stones_offered(point, self.turn) > 0);
            match self.line(point) {
                0 | 1 if self.is_open(point) => losses += OPEN_SPACE,
                2 | 3 if self.is_open(point) => wins += OPEN_SPACE,
                _ => {}
            }
            moves.push(Prior {
                code: point.0,
                visits: 2 * EVEN + wins + losses,
                wins: EVEN + wins,
            });
        }
        moves.push(Prior {
            code: Move::Pass.code(),
            visits: 2 * EVEN,
            wins: 2 * EVEN * u8::from(may_be_over),
        });
    }

    fn believe_in_fights(&self, beliefs: &mut PointMap<Belief>) {
        for stone in self.points().filter(|&point| self.heads[point] == point) {
            let (is_own, mut answers) = (self.cells[stone] == self.turn as u8, Answers::new());
            let mut worth = CAPTURE_OR_RESCUE[usize::from(self.sizes[stone] > 1)];
            match (self.liberties[stone].only(), is_own) {
                (Some(capture), false) => answers.push(capture),
                (Some(way_out), true) => {
                    if self.is_laddered(stone, &mut { LADDER_STEPS }) {
                        beliefs[way_out].losses = LADDER_ESCAPE;
                    } else if self.is_safe(way_out) {
                        answers.push(way_out);
                    }
                    self.counter_captures(stone, &mut answers);
                }
                (None, false) => {
                    answers.extend(self.ladder_start(stone, &mut { LADDER_STEPS }));
                    worth = LADDER_CAPTURE;
                }
                (None, true) => {}
            }
            for point in answers {
                beliefs[point].wins = beliefs[point].wins.max(worth);
            }
        }
    }

    fn believe_in_nearness(&self, beliefs: &mut PointMap<Belief>) {
        if self.last == Point::NONE {
            return;
        }
        let mut seen = PointMap::filled(false);
        let mut frontier: Vec<_> = self.chain(self.last).collect();
        frontier.iter().for_each(|&stone| seen[stone] = true);
        for worth in NEARNESS {
            for beside in std::mem::take(&mut frontier).into_iter().flat_map(Point::neighbours) {
                if std::mem::replace(&mut seen[beside], true) || !self.contains(beside) {
                    continue;
                }
                if self.is_empty(beside) {
                    beliefs[beside].wins += worth;
                    frontier.push(beside);
                } else {
                    frontier.extend(self.chain(beside).inspect(|&stone| seen[stone] = true));
                }
            }
        }
    }

    /// 0 on the edge.
    fn line(&self, point: Point) -> u8 {
        let (column, row) = (point.column(), point.row());
        column.min(row).min(self.width() - 1 - column).min(self.height() - 1 - row)
    }

    /// Whether no stone is in the 5x5 square around a point.
    fn is_open(&self, point: Point) -> bool {
        let has_stone = |at: Point| {
            let ring = self.rings[at].0;
            // A stone's two bits differ, and those of the rim and of an empty point do not.
            (ring ^ ring >> 1) & 0x5555 != 0
        };
        !has_stone(point)
            && point.diagonals().iter().all(|&at| self.cells[at] != EMPTY || !has_stone(at))
    }
}
