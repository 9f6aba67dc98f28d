//! The flood estimate: the stones' colours spread until the board is full.

use super::Owners;
use crate::{Board, Point, PointMap};

/// In each round, every point beside a coloured one takes the colour that most of those have. A tie
/// is worth half to each side, and has no say in later rounds.
pub fn flood(board: &Board) -> Owners {
    let mut colours = PointMap::filled(None);
    board.points().for_each(|point| colours[point] = board.stone(point).map(|stone| stone.sign()));
    loop {
        let before = colours;
        for point in board.points().filter(|&point| before[point].is_none()) {
            let votes = point.neighbours().into_iter().filter_map(|beside: Point| before[beside]);
            colours[point] = votes.reduce(|sum, vote| sum + vote).map(i32::signum);
        }
        if colours == before {
            let mut owners = Owners::filled(0.0);
            board.points().for_each(|point| owners[point] = colours[point].unwrap_or(0).into());
            return owners;
        }
    }
}
