//! A position as the searches see it.

use std::ops::RangeInclusive;

use plygrid_model::{Code, MoveText};
use plygrid_search::{Game, Prior, Rng};

use crate::point::CELLS;
use crate::{Board, Move, Point, PointMap, Policy};

/// A code that no move has.
const UNCOUNTED: Code = 1;
/// How many of the last moves a network is told.
pub(crate) const RECENT: usize = 4;
/// A point is beyond doubt once a network gives so much of it to one side.
const SURE: f32 = 0.9;

/// Games are played to the very end and counted by area, whatever the rules. A count by territory
/// is that by area, less a point for each stone that was played before both sides passed.
#[derive(Debug)]
pub struct State {
    pub(crate) board: Board,
    pub(crate) policy: Policy,
    /// The half points that Black's area has to make up.
    pub(crate) komi: i32,
    pub(crate) passes: u8,
    pub(crate) by_territory: bool,
    /// The last moves, the latest first; `Point::NONE` for a pass or none.
    pub(crate) recent: [Point; RECENT],
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self { board: self.board.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        self.board.clone_from(&other.board);
        (self.policy, self.komi, self.passes) = (other.policy, other.komi, other.passes);
        (self.by_territory, self.recent) = (other.by_territory, other.recent);
    }
}

impl State {
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Whether any number is the code of a legal move.
    pub fn allows(&self, code: Code) -> bool {
        let is_legal = |point| usize::from(code) < CELLS && self.board.is_legal(point);
        !self.is_over() && Move::from_code(code).point().is_none_or(is_legal)
    }

    /// The leads that are still possible for the side to move, given how surely it owns each point,
    /// row by row from the top: the count, give or take the points that are in doubt.
    pub fn possible_leads(&self, ownership: &[f32]) -> RangeInclusive<f32> {
        let open: f32 = ownership.iter().map(|share| (1.0 - share.abs() / SURE).max(0.0)).sum();
        // A point that changes hands counts twice, and a last stone may cost a point of territory.
        let doubt = if self.is_over() { 0.0 } else { 2.0 * open + 1.0 };
        let count = self.count(ownership);
        count - doubt..=count + doubt
    }

    /// A stone is dead if its point is rather the other side's. An empty point is neutral if it is
    /// in doubt, or beside a living stone of the other side.
    fn count(&self, ownership: &[f32]) -> f32 {
        let (board, turn) = (&self.board, self.board.turn());
        let mut shares = PointMap::filled(0.0);
        board.points().zip(ownership).for_each(|(point, &share)| shares[point] = share);
        let owner = |point: Point| if shares[point] > 0.0 { turn } else { !turn };
        let is_neutral = |&point: &Point| {
            let other = !owner(point);
            let is_held = |&at: &Point| board.stone(at) == Some(other) && owner(at) == other;
            board.is_empty(point)
                && (shares[point].abs() < 0.5 || point.neighbours().iter().any(is_held))
        };
        let owned = board.points().filter(|point| !is_neutral(point));
        let area: i32 = owned.map(|point| owner(point).sign()).sum();
        (turn.sign() * (2 * area - self.komi)) as f32 / 2.0
    }

    /// Whether both sides have passed.
    pub fn is_over(&self) -> bool {
        self.passes >= 2
    }
}

impl Game for State {
    const CODES: usize = CELLS;
    /// RAVE and the priors already spread the playouts enough.
    const EXPLORATION: f32 = 0.0;
    const RAVE_EQUIVALENCE: f32 = 3000.0;

    /// After two passes there is no choice left, and a playout says which stones were dead.
    fn moves(&self, moves: &mut Vec<Prior>) {
        if !self.is_over() {
            self.board.priors(moves, self.by_territory && self.passes > 0);
        }
    }

    fn play(&mut self, code: Code) {
        let m = Move::from_code(code);
        self.passes = if m == Move::Pass { self.passes.saturating_add(1) } else { 0 };
        if self.by_territory && m != Move::Pass {
            self.komi += 2 * self.board.turn().sign();
        }
        self.board.play(m);
        self.board.remove_suicide();
        self.recent.rotate_right(1);
        self.recent[0] = Point(code);
    }

    fn play_out(&mut self, rng: &mut Rng, played: &mut Vec<Code>) -> i32 {
        let side = self.board.turn();
        // Until somebody passes, the side to move has half a stone more to play, on average.
        let komi = self.komi + side.sign() * i32::from(self.by_territory && self.passes == 0);
        // Every playout ends in passes, which say nothing for passing now.
        self.board.play_out(self.policy, rng, |m| {
            played.push(if m == Move::Pass { UNCOUNTED } else { m.code() })
        });
        side.sign() * (2 * self.board.area_lead() - komi)
    }

    fn text(&self, code: Code) -> MoveText {
        Move::from_code(code).text()
    }
}
