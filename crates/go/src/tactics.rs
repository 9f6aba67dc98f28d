//! Quick local reading: ataris, chains with two liberties, ladders and dead shapes.

use arrayvec::ArrayVec;

use crate::board::{EMPTY, Liberties};
use crate::{Board, Colour, Move, Point};

/// Moves that answer something. Beyond its capacity, more would not change a random choice much.
pub(crate) type Answers = ArrayVec<Point, 16>;

#[inline]
pub(crate) fn note(answers: &mut Answers, point: Point) {
    let _ = answers.try_push(point);
}

/// The chain that a stone would be part of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prospect {
    /// Without those that it would gain by capturing.
    pub liberties: Liberties,
    pub stones: u16,
    pub captures: u16,
}

impl Board {
    #[inline]
    pub(crate) fn prospect(&self, point: Point, colour: Colour) -> Prospect {
        let mut prospect = Prospect { liberties: Liberties::default(), stones: 1, captures: 0 };
        let heads = point.neighbours().map(|beside| self.heads[beside]);
        for (side, beside) in point.neighbours().into_iter().enumerate() {
            let (cell, head) = (self.cells[beside], heads[side]);
            let is_new = !heads[..side].contains(&head);
            prospect.liberties += Liberties::of(beside, (cell == EMPTY).into());
            if cell == colour as u8 {
                prospect.liberties -= Liberties::of(point, 1);
                if is_new {
                    prospect.liberties += self.liberties[head];
                    prospect.stones += self.sizes[head];
                }
            } else if cell == !colour as u8 && is_new && self.liberties[head].at_most_one() {
                prospect.captures += self.sizes[head];
            }
        }
        prospect
    }

    /// How many stones of `colour` a move would leave in atari without capturing; 0 if none.
    #[inline]
    pub(crate) fn stones_offered(&self, point: Point, colour: Colour) -> u16 {
        if self.rings[point].sides(EMPTY).has_two() {
            return 0;
        }
        let Prospect { liberties, stones, captures } = self.prospect(point, colour);
        if captures == 0 && liberties.at_most_one() { stones } else { 0 }
    }

    /// Whether the side to move can play on an empty point and stay out of atari.
    #[inline]
    pub(crate) fn is_safe(&self, point: Point) -> bool {
        point != self.ko && self.stones_offered(point, self.turn) == 0
    }

    /// The liberties of the chain of `stone`, if it has exactly two.
    #[inline]
    pub(crate) fn two_liberties(&self, stone: Point) -> Option<[Point; 2]> {
        let (head, mut rest) = (self.heads[stone], self.liberties_of(stone));
        if rest.count() > 6 {
            return None;
        }
        let first = self
            .chain(stone)
            .find_map(|at| Some(at.neighbours()[self.rings[at].sides(EMPTY).next()?]))?;
        let touching = first.neighbours().map(|beside| u32::from(self.heads[beside] == head));
        rest -= Liberties::of(first, touching.iter().sum());
        Some([first, rest.only()?])
    }

    /// Notes the captures that would give liberties to the chain of `stone`, which is to move.
    pub(crate) fn counter_captures(&self, stone: Point, answers: &mut Answers) {
        for at in self.chain(stone) {
            for side in self.rings[at].sides(!self.turn as u8) {
                if let Some(point) = self
                    .liberties_of(at.neighbours()[side])
                    .only()
                    .filter(|&point| point != self.ko)
                {
                    note(answers, point);
                }
            }
        }
    }

    /// Whether the chain of `stone`, which is in atari and to move, dies although it runs.
    pub(crate) fn is_laddered(&self, stone: Point, budget: &mut u32) -> bool {
        let (mut captures, Some(way_out)) = (Answers::new(), self.liberties_of(stone).only())
        else {
            return false;
        };
        let Prospect { liberties, .. } = self.prospect(way_out, self.turn);
        self.counter_captures(stone, &mut captures);
        if !captures.is_empty() || *budget == 0 || liberties.count() > 6 {
            return false;
        }
        if liberties.at_most_one() {
            return true;
        }
        *budget -= 1;
        let mut after = self.clone();
        after.play(Move::Play(way_out));
        after.ladder_start(stone, budget).is_some()
    }

    /// The atari with which the side to move catches the chain of `stone` in a ladder.
    pub(crate) fn ladder_start(&self, stone: Point, budget: &mut u32) -> Option<Point> {
        let [one, other] = self.two_liberties(stone)?;
        let mut works = |&(atari, way_out): &(Point, Point)| {
            let room = self.rings[way_out].sides(EMPTY).count()
                - usize::from(way_out.neighbours().contains(&atari));
            room < 3 && self.is_safe(atari) && {
                let mut after = self.clone();
                after.play(Move::Play(atari));
                after.is_laddered(stone, budget)
            }
        };
        [(one, other), (other, one)].iter().find(|pair| works(pair)).map(|pair| pair.0)
    }

    /// The point that decides whether the small space around `inside` is one eye or two.
    pub(crate) fn vital_point(&self, inside: Point) -> Option<Point> {
        let mut space = ArrayVec::<Point, 6>::new();
        space.push(inside);
        let mut index = 0;
        while let Some(&at) = space.get(index) {
            for beside in self.rings[at].sides(EMPTY).map(|side| at.neighbours()[side]) {
                if !space.contains(&beside) {
                    space.try_push(beside).ok()?;
                }
            }
            index += 1;
        }
        let links = |point: &Point| self.rings[*point].sides(EMPTY).count();
        let (centre, all_links) = (
            *space.iter().max_by_key(|point| links(point))?,
            space.iter().map(links).sum::<usize>(),
        );
        // A line of three, a pyramid, a bulky five, a cross, and a flower of six.
        matches!(
            (space.len(), links(&centre), all_links),
            (3, 2, _) | (4, 3, _) | (5, 3, 10) | (5, 4, _) | (6, 4, 12)
        )
        .then_some(centre)
    }
}
