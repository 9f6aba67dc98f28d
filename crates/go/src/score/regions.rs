//! Connected parts of a board.

use crate::{Board, Colour, Point, PointMap};

impl Board {
    /// The connected sets of the points that are `inside`, from the top left.
    pub(crate) fn regions(&self, inside: impl Fn(Point) -> bool) -> Vec<Vec<Point>> {
        let (mut seen, mut regions) = (PointMap::filled(false), Vec::new());
        let mut is_new = |point: Point| {
            self.contains(point) && inside(point) && !std::mem::replace(&mut seen[point], true)
        };
        for first in self.points() {
            let mut region = Vec::from_iter(is_new(first).then_some(first));
            let mut index = 0;
            while let Some(&point) = region.get(index) {
                region.extend(point.neighbours().into_iter().filter(|&beside| is_new(beside)));
                index += 1;
            }
            regions.extend((index > 0).then_some(region));
        }
        regions
    }

    /// Black's chains and then White's.
    pub(crate) fn chains(&self) -> impl Iterator<Item = (Colour, Vec<Point>)> {
        Colour::BOTH.into_iter().flat_map(move |colour| {
            let chains = self.regions(|point| self.stone(point) == Some(colour));
            chains.into_iter().map(move |stones| (colour, stones))
        })
    }

    pub(crate) fn touches(&self, point: Point, colour: Colour) -> bool {
        !self.rings[point].sides(colour as u8).is_empty()
    }

    /// The board with the chains of `stones` taken off.
    pub fn without(&self, stones: &[Point]) -> Self {
        let mut board = self.clone();
        for &stone in stones {
            if board.stone(stone).is_some() {
                board.remove_chain(stone);
            }
        }
        board
    }
}

/// The neighbours of `points`, each once. They include the rim and some of `points` themselves.
pub(super) fn around(points: &[Point]) -> Vec<Point> {
    let mut all: Vec<_> = points.iter().flat_map(|point| point.neighbours()).collect();
    all.sort_unstable();
    all.dedup();
    all
}
