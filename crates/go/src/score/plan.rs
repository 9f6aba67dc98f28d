//! Which moves are still worth playing, and so when to pass.

use super::regions::around;
use super::{LifeAndDeath, Status, margin};
use crate::{Move, Point, Position, Rules};

/// The ownership from which territory needs no defence and offers no hope.
const FIRM: f64 = 0.8;

/// What the side to move should choose from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// Without any, it passes.
    pub moves: Vec<Move>,
    pub may_pass: bool,
    /// Whether the game could be counted as it stands.
    pub is_settled: bool,
}

impl Plan {
    /// With `capture_dead`, there is no pass while the other side has dead stones on the board.
    pub fn new(position: &Position, capture_dead: bool, playouts: u32) -> Self {
        let (board, turn, rules) = (position.board(), position.turn(), position.setup().rules);
        let mut moves = position.candidates();
        moves.retain(|&m| m != Move::Pass);
        let (was_passed_to, area) = (position.passes() > 0, board.points().count());
        if !was_passed_to && 4 * board.empty_count > 3 * area {
            return Self { moves, may_pass: false, is_settled: false };
        }
        let life =
            if was_passed_to { LifeAndDeath::new } else { LifeAndDeath::quick }(board, playouts, 0);
        let (is_settled, sign) = (life.is_settled(), f64::from(turn.sign()));
        let mut prey = life.stones(Status::Dead);
        prey.retain(|&stone| capture_dead && board.stone(stone) != Some(turn));
        let is_won = sign * margin(position, &life.territory(rules)) > 0.0;
        if was_passed_to && is_settled && is_won && prey.is_empty() {
            return Self { moves: Vec::new(), may_pass: true, is_settled };
        }

        let territory = life.territory(Rules::Chinese);
        let is_firm = |point: Point, side: f64| {
            let mut near = point.neighbours().into_iter().chain([point]);
            territory[point] == side
                && near.all(|at| !board.contains(at) || side * life.ownership()[at] >= FIRM)
        };
        let is_wasted = |point: Point| {
            (is_settled || rules == Rules::Japanese) && is_firm(point, sign)
                || is_settled && is_firm(point, -sign)
        };
        let mut attacks = around(&prey);
        attacks.retain(|&point| moves.contains(&Move::Play(point)) && board.is_safe(point));
        // A capture that needs a sacrifice or an approach move is left to the search.
        if prey.is_empty() || !attacks.is_empty() {
            moves.retain(
                |m| matches!(*m, Move::Play(at) if attacks.contains(&at) || !is_wasted(at)),
            );
        }
        Self { moves, may_pass: prey.is_empty(), is_settled }
    }
}
