//! Playouts that answer every threat and keep false eyes open. They misjudge other groups than a
//! search's playouts do, and so are a second opinion on life and death.

use plygrid_search::Rng;

use crate::board::EMPTY;
use crate::shapes::GOOD;
use crate::tactics::{Answers, note};
use crate::{Board, Move, Point};

impl Board {
    pub(super) fn play_out_carefully(&mut self, rng: &mut Rng, mut played: impl FnMut(Move)) {
        let mut passes = 0;
        // Only a long cycle of kos lasts longer.
        for _ in 0..3 * usize::from(self.width()) * usize::from(self.height()) {
            let m = self.reply(rng).or_else(|| self.fresh_move(rng)).map_or(Move::Pass, Move::Play);
            passes = if m == Move::Pass && self.ko == Point::NONE { passes + 1 } else { 0 };
            self.play(m);
            played(m);
            if passes == 2 {
                return;
            }
        }
    }

    /// An answer to the last move, of the most urgent kind that there is.
    fn reply(&self, rng: &mut Rng) -> Option<Point> {
        let kinds: [fn(&Self, &mut Answers); 4] = [
            Self::atari_replies,
            Self::dead_shape_replies,
            Self::liberty_replies,
            Self::shape_replies,
        ];
        kinds.iter().filter(|_| self.last != Point::NONE).find_map(|kind| {
            let mut answers = Answers::new();
            kind(self, &mut answers);
            rng.choose(&answers)
        })
    }

    fn own_beside(&self, point: Point) -> impl Iterator<Item = Point> {
        self.rings[point].sides(self.turn as u8).map(move |side| point.neighbours()[side])
    }

    fn is_sound(&self, point: Point) -> bool {
        self.is_empty(point)
            && self.is_sensible(point)
            && self.is_safe(point)
            && !self.is_hasty_connection(point)
    }

    fn atari_replies(&self, answers: &mut Answers) {
        for stone in self.own_beside(self.last) {
            if let Some(way_out) = self.liberties_of(stone).only() {
                self.counter_captures(stone, answers);
                if self.is_safe(way_out) {
                    note(answers, way_out);
                }
            }
        }
        if let Some(capture) = self.liberties_of(self.last).only().filter(|&at| at != self.ko) {
            note(answers, capture);
        }
    }

    fn dead_shape_replies(&self, answers: &mut Answers) {
        if (3..=6).contains(&self.last_capture.1) {
            answers.extend(self.vital_point(self.last_capture.0));
        }
    }

    /// Takes or gains liberties where a chain at the last move has only two.
    fn liberty_replies(&self, answers: &mut Answers) {
        for (stone, colour) in
            self.own_beside(self.last).map(|at| (at, self.turn)).chain([(self.last, !self.turn)])
        {
            for point in self.two_liberties(stone).into_iter().flatten() {
                let gains = self.prospect(point, colour).liberties.count()
                    > self.liberties_of(stone).count();
                if gains && self.is_sound(point) {
                    note(answers, point);
                }
            }
        }
    }

    fn shape_replies(&self, answers: &mut Answers) {
        for &point in [self.last.neighbours(), self.last.diagonals()].as_flattened() {
            if GOOD.contains(self.rings[point]) && self.is_sound(point) {
                note(answers, point);
            }
        }
    }

    fn fresh_move(&mut self, rng: &mut Rng) -> Option<Point> {
        for untried in (1..=self.empty_count).rev() {
            let place = rng.below(untried);
            let point = self.empties[place];
            if self.is_sensible(point)
                && !self.is_pointless_sacrifice(point)
                && !self.gives_up_eye(point)
                && !self.is_hasty_connection(point)
            {
                return Some(point);
            }
            self.swap_empties(place, untried - 1);
        }
        None
    }

    /// Whether a move leaves a chain nothing but its own eye, which no killing shape needs.
    fn gives_up_eye(&self, point: Point) -> bool {
        let is_enclosed = |last: Point| {
            let mut sides = last.neighbours().into_iter().filter(|&at| self.contains(at));
            sides.all(|at| at == point || self.stone(at) == Some(self.turn))
        };
        self.stones_offered(point, self.turn) > 1
            && self.prospect(point, self.turn).liberties.only().is_some_and(is_enclosed)
    }

    /// Whether a move fills a false eye before it must, and leaves its chain short of liberties.
    /// Such an eye may yet become real.
    fn is_hasty_connection(&self, point: Point) -> bool {
        self.rings[point].sides(EMPTY).is_empty()
            && !self.touches(point, !self.turn)
            && self.own_beside(point).all(|stone| !self.liberties_of(stone).at_most_one())
            && self.prospect(point, self.turn).liberties.count() <= 6
    }
}
