//! Plays a game to its end at random, never filling an eye.

use plygrid_search::Rng;

use crate::board::EMPTY;
use crate::point::CELLS;
use crate::shapes::{GOOD, Shapes};
use crate::tactics::{Answers, note};
use crate::{Board, Colour, Move, Point};

/// How a playout chooses its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// Any legal move that fills no eye of its own.
    Uniform,
    /// Ataris are answered and 3x3 shapes followed, and a seki is left alone.
    Shapes,
}

/// One time in this many, a rule is skipped, so that no playout is blind to anything.
const SKIP_ONE_IN: usize = 10;
/// A larger chain in atari leaves room for two eyes when it is taken.
const LARGEST_SACRIFICE: u16 = 5;

impl Board {
    /// Plays until both sides pass, and tells `played` of every move.
    #[inline]
    pub fn play_out(&mut self, policy: Policy, rng: &mut Rng, played: impl FnMut(Move)) {
        match policy {
            Policy::Uniform => self.play_by(|board| board.any_move(rng, Self::is_sensible), played),
            Policy::Shapes => {
                let shapes = &*GOOD;
                self.play_by(|board| board.shapely_move(shapes, rng), played);
            }
        }
    }

    #[inline]
    fn play_by(
        &mut self,
        mut choose: impl FnMut(&mut Self) -> Option<Point>,
        mut played: impl FnMut(Move),
    ) {
        let mut passes = 0;
        // Only a long cycle of kos lasts longer.
        for _ in 0..3 * usize::from(self.width()) * usize::from(self.height()) {
            let m = choose(self).map_or(Move::Pass, Move::Play);
            // Whoever passes for a ko may take it next time.
            passes = if m == Move::Pass && self.ko == Point::NONE { passes + 1 } else { 0 };
            self.play(m);
            played(m);
            if passes == 2 {
                return;
            }
        }
    }

    /// Whether a move on an empty point is legal and fills no eye.
    #[inline]
    pub(crate) fn is_sensible(&self, point: Point) -> bool {
        let ring = self.rings[point];
        !ring.sides(EMPTY).is_empty()
            || (!ring.is_eye(self.turn) && point != self.ko && self.would_breathe(point, self.turn))
    }

    /// One of the points that are `wanted`, each as likely as any other.
    #[inline]
    fn any_move(&mut self, rng: &mut Rng, wanted: impl Fn(&Self, Point) -> bool) -> Option<Point> {
        for untried in (1..=self.empty_count).rev() {
            let place = rng.below(untried);
            let point = self.empties[place % CELLS];
            if wanted(self, point) {
                return Some(point);
            }
            self.swap_empties(place, untried - 1);
        }
        None
    }

    fn shapely_move(&mut self, shapes: &Shapes, rng: &mut Rng) -> Option<Point> {
        let (last, mut answers) = (self.last, Answers::new());
        if last != Point::NONE {
            if rng.below(SKIP_ONE_IN) > 0 {
                self.answer_ataris(last, &mut answers);
                if answers.is_empty() && (3..=6).contains(&self.last_capture.1) {
                    answers.extend(self.vital_point(self.last_capture.0));
                }
                if answers.is_empty() {
                    self.fight_for_liberties(last, &mut answers);
                }
            }
            if answers.is_empty() {
                self.follow_shapes(last, shapes, &mut answers);
            }
        }
        rng.choose(&answers).or_else(|| {
            self.any_move(rng, |board, point| {
                board.is_sensible(point) && !board.is_pointless_sacrifice(point)
            })
        })
    }

    /// Takes the last stone if it is in atari, and saves what it has put in atari.
    #[inline]
    fn answer_ataris(&self, last: Point, answers: &mut Answers) {
        if let Some(capture) = self.liberties_of(last).only().filter(|&point| point != self.ko) {
            note(answers, capture);
        }
        for side in self.rings[last].sides(self.turn as u8) {
            let stone = last.neighbours()[side];
            if let Some(way_out) = self.liberties_of(stone).only() {
                self.counter_captures(stone, answers);
                if self.is_safe(way_out) {
                    note(answers, way_out);
                }
            }
        }
    }

    /// Plays on a liberty by which a chain that has two, at or beside the last stone, gains more.
    #[inline]
    fn fight_for_liberties(&self, last: Point, answers: &mut Answers) {
        let own = self.rings[last]
            .sides(self.turn as u8)
            .map(|side| (last.neighbours()[side], self.turn));
        for (stone, colour) in own.chain([(last, !self.turn)]) {
            for point in self.two_liberties(stone).into_iter().flatten() {
                if self.would_gain(point, stone, colour) && self.is_safe(point) {
                    note(answers, point);
                }
            }
        }
    }

    /// Whether the chain of `stone` would get two new liberties by extending to `point`.
    #[inline]
    fn would_gain(&self, point: Point, stone: Point, colour: Colour) -> bool {
        let head = self.heads[stone];
        let gain = |beside: Point| match self.cells[beside] {
            EMPTY => u32::from(beside.neighbours().iter().all(|&far| self.heads[far] != head)),
            cell if cell == colour as u8 && self.heads[beside] != head => {
                self.liberties_of(beside).count().saturating_sub(1).min(2)
            }
            _ => 0,
        };
        point.neighbours().into_iter().map(gain).sum::<u32>() >= 2
    }

    #[inline]
    fn follow_shapes(&self, last: Point, shapes: &Shapes, answers: &mut Answers) {
        let around = [last.neighbours(), last.diagonals()];
        let around = around.as_flattened();
        let fits =
            |point: Point| u8::from(self.is_empty(point) & shapes.contains(self.rings[point]));
        let mut fitting = around.iter().rev().fold(0, |bits, &point| bits << 1 | fits(point));
        while fitting != 0 {
            let point = around[fitting.trailing_zeros() as usize];
            if self.is_safe(point) {
                note(answers, point);
            }
            fitting &= fitting - 1;
        }
    }

    /// Whether a move puts several stones in atari that do not leave a dead shape inside an
    /// enemy's eye. Declining those is what keeps a seki.
    #[inline]
    pub(crate) fn is_pointless_sacrifice(&self, point: Point) -> bool {
        match self.stones_offered(point, self.turn) {
            0 | 1 => false,
            2..=LARGEST_SACRIFICE => !self.leaves_dead_shape(point),
            _ => true,
        }
    }

    fn leaves_dead_shape(&self, point: Point) -> bool {
        let mut stones = Answers::new();
        stones.push(point);
        for side in self.rings[point].sides(self.turn as u8).map(|side| point.neighbours()[side]) {
            if !stones.contains(&side) {
                stones.extend(self.chain(side));
            }
        }
        // Stones that could still be joined to their friends are not inside an eye.
        let way_out = self.prospect(point, self.turn).liberties.only();
        if way_out.is_some_and(|other| {
            self.stones_offered(other, self.turn) == 0
                && stones.iter().any(|&stone| stone != point && stone.neighbours().contains(&other))
        }) {
            return false;
        }
        let links = |stone: &Point| {
            stone.neighbours().iter().filter(|beside| stones.contains(beside)).count()
        };
        let (most, all) =
            (stones.iter().map(links).max().unwrap_or(0), stones.iter().map(links).sum::<usize>());
        matches!(
            (stones.len(), most, all),
            (..=3, ..) | (4, 3, _) | (4, _, 8) | (5, 3, 10) | (5, 4, _)
        )
    }

    /// Whose a point is at the end of a playout: a stone's, or its only neighbours'.
    #[inline]
    pub fn owner(&self, point: Point) -> Option<Colour> {
        let touches = |colour: Colour| !self.rings[point].sides(colour as u8).is_empty();
        self.stone(point).or_else(|| {
            Colour::BOTH.into_iter().find(|&colour| touches(colour) && !touches(!colour))
        })
    }

    /// Black's lead in points that have an [`Self::owner`].
    #[inline]
    pub fn area_lead(&self) -> i32 {
        let eyes = self.empties[..self.empty_count].iter().filter_map(|&point| self.owner(point));
        self.stone_lead + eyes.map(Colour::sign).sum::<i32>()
    }
}
