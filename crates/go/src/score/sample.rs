//! Playouts that tell whose each point is.

use plygrid_search::Rng;

use super::Owners;
use crate::{Board, Colour, Point, PointMap, Policy};

const AGREED: f64 = 0.8;

/// Means over the playouts.
pub(super) struct Sample {
    pub ownership: Owners,
    /// How often a point ended under a stone with a liberty that neither side would fill.
    pub seki: PointMap<f64>,
}

/// The usual playouts may give up a small group in seki as if it were a killing shape, so where
/// careful ones agree on a seki, theirs is the last word.
pub(super) fn sample(board: &Board, playouts: u32, seed: u64) -> Sample {
    let mut usual =
        mean(board, playouts, seed, |end, rng| end.play_out(Policy::Shapes, rng, |_| {}));
    let careful = mean(board, playouts / 5, seed, |end, rng| end.play_out_carefully(rng, |_| {}));
    let is_seki = |&point: &Point| {
        board.stone(point).is_some_and(|colour| {
            let kept = f64::from(colour.sign()) * careful.ownership[point];
            careful.seki[point].min(kept) > AGREED
        })
    };
    for stone in board.points().filter(is_seki) {
        let liberties = stone.neighbours().into_iter().filter(|&at| board.is_empty(at));
        for point in liberties.chain([stone]) {
            usual.ownership[point] = careful.ownership[point];
            usual.seki[point] = careful.seki[point];
        }
    }
    usual
}

/// The sides take turns to begin, since a stone's status does not depend on who passed first.
fn mean(board: &Board, playouts: u32, seed: u64, play_out: fn(&mut Board, &mut Rng)) -> Sample {
    let points: Vec<_> = board.points().collect();
    let (mut owned, mut in_seki) = (PointMap::filled(0_i64), PointMap::filled(0_u32));
    for number in 0..playouts {
        let mut end = board.afresh(Colour::BOTH[number as usize % 2]);
        play_out(&mut end, &mut Rng::from_words([seed, number.into()]));
        end.settle_bent_four();
        let mut shares_liberty = PointMap::filled(false);
        for &point in &end.empties[..end.empty_count] {
            if end.owner(point).is_none() {
                point.neighbours().iter().for_each(|&at| shares_liberty[end.heads[at]] = true);
            }
        }
        for &point in &points {
            owned[point] += i64::from(end.owner(point).map_or(0, Colour::sign));
            in_seki[point] += u32::from(!end.is_empty(point) && shares_liberty[end.heads[point]]);
        }
    }
    let mut sample = Sample { ownership: Owners::filled(0.0), seki: PointMap::filled(0.0) };
    for point in points {
        sample.ownership[point] = owned[point] as f64 / f64::from(playouts.max(1));
        sample.seki[point] = f64::from(in_seki[point]) / f64::from(playouts.max(1));
    }
    sample
}

impl Board {
    /// The same stones, with `first` to move and no ko or last move to answer.
    pub(super) fn afresh(&self, first: Colour) -> Self {
        let mut board = self.clone();
        (board.turn, board.ko, board.last) = (first, Point::NONE, Point::NONE);
        board
    }

    /// At the end of a playout, gives a corner with a bent four to the attacker.
    pub(super) fn settle_bent_four(&mut self) {
        if let Some(victim) = self.bent_four_victim() {
            self.remove_chain(victim);
            self.play_out(Policy::Shapes, &mut Rng::from_words([]), |_| {});
        }
    }

    /// A chain whose only eye holds three stones that can become a bent four in the corner. That
    /// looks like a seki, but the attacker may start the ko after removing every threat.
    fn bent_four_victim(&self) -> Option<Point> {
        let (right, top) = (self.width() - 1, self.height() - 1);
        [(0, 0), (right, 0), (0, top), (right, top)].into_iter().find_map(|(column, row)| {
            let corner = Point::new(column, row)?;
            let colour = self.stone(corner).filter(|_| self.sizes[self.heads[corner]] == 3)?;
            let along = |across: u8, up: u8| Point::new(column.abs_diff(across), row.abs_diff(up));
            let mut liberties = self.two_liberties(corner)?;
            liberties.sort_unstable();
            let victim = along(1, 1).filter(|&point| self.stone(point) == Some(!colour))?;
            let mut theirs = self.two_liberties(victim)?;
            theirs.sort_unstable();
            let shapes = [(2, 2), (1, 3), (3, 1)].map(|(x, y)| [along(x, 0), along(0, y)]);
            let fits =
                |ends: &[Option<Point>; 2]| liberties.iter().all(|&at| ends.contains(&Some(at)));
            (liberties == theirs && shapes.iter().any(fits)).then_some(victim)
        })
    }
}
