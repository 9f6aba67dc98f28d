//! Chooses between a move, a pass and resigning.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use plygrid_api::PositionQuery;
use plygrid_go::score::{LifeAndDeath, Plan};
use plygrid_go::{Colour, Move, Position, Setup};
use plygrid_model::{Candidate, Limit};
use tokio::time::timeout;

use super::engines::Engines;
use crate::terminal;

const DEFAULT_MOVETIME: Duration = Duration::from_secs(2);
/// While moves are left, a pass must gain so many points to be chosen, or a quarter of that and
/// win this much more often.
const PASS_POINTS: f64 = 2.0;
const PASS_ADVANTAGE: f64 = 0.1;
/// Fewer playouts are no ground for resigning.
const PLAYOUTS_TO_RESIGN: u64 = 100;

pub struct Player {
    pub engines: Engines,
    pub limit: Limit,
    pub resign_below: f64,
    pub capture_dead: bool,
}

impl Player {
    /// A legal move, or `None` to resign. `budget` is what the clock allows.
    pub async fn choose(
        &mut self,
        position: &Position,
        budget: Option<Duration>,
        is_cleanup: bool,
    ) -> Result<Option<Move>> {
        let start = Instant::now();
        let default = (self.limit.is_none() && budget.is_none()).then_some(DEFAULT_MOVETIME);
        let time = [self.limit.movetime, budget, default].into_iter().flatten().min();
        let playouts = survey_playouts(position, time);
        let Plan { moves, may_pass, is_settled } =
            Plan::new(position, is_cleanup || self.capture_dead, playouts);
        if moves.is_empty() {
            return Ok(Some(Move::Pass));
        }
        let left =
            |time: Duration| time.saturating_sub(start.elapsed()).max(Duration::from_millis(1));
        let mut query =
            self.engines.query(position, Limit { movetime: time.map(left), ..self.limit });
        query.only =
            moves.into_iter().chain(may_pass.then_some(Move::Pass)).map(Move::text).collect();
        let found = self.search(query, budget.map(left)).await?;

        let best = found.first().context("the search found no move")?;
        let playouts: u64 = found.iter().map(|candidate| candidate.tally.playouts).sum();
        // The side that gives a handicap starts out lost, and a finished game is counted.
        let is_late = 3 * position.moves().len() >= position.board().points().count();
        let may_resign = is_late && !is_settled && !is_cleanup && playouts >= PLAYOUTS_TO_RESIGN;
        if may_resign
            && best.tally.value() < self.resign_below
            && best.tally.mean_lead() <= -hope(position)
        {
            return Ok(None);
        }
        // A network judges a pass as if the game went on, and so misses that it leaves borders open.
        let stone = found.iter().find(|candidate| candidate.pv[0] != Move::Pass.text());
        let stone = stone.filter(|stone| {
            let is_decisive = best.tally.value() > stone.tally.value() + PASS_ADVANTAGE;
            best.tally.mean_lead() - stone.tally.mean_lead()
                <= if is_decisive { PASS_POINTS / 4.0 } else { PASS_POINTS }
        });
        Ok(Some(position.parse_move(stone.unwrap_or(best).pv[0].as_str())?))
    }

    /// On the clock, a cluster that fails or is late must not lose the game.
    async fn search(
        &mut self,
        mut query: PositionQuery,
        budget: Option<Duration>,
    ) -> Result<Vec<Candidate>> {
        let mut found = Vec::new();
        let Some(budget) = budget.filter(|_| self.engines.cluster.is_some()) else {
            self.engines.search(&query, |candidates| found = candidates).await?;
            return Ok(found);
        };
        let part = |share: f64| budget.mul_f64(share).max(Duration::from_millis(1));
        query.limit.movetime = query.limit.movetime.map(|time| time.min(part(0.75)));
        let searching = self.engines.search(&query, |candidates| found = candidates);
        let ended = timeout(part(0.85), searching).await;
        if let Err(error) = ended.unwrap_or_else(|_| Err(anyhow!("no answer in time")))
            && found.is_empty()
        {
            terminal::say(format_args!("The cluster failed ({error:#}); searching here"));
            query.limit.movetime = query.limit.movetime.map(|time| time.min(part(0.15)));
            self.engines.search_here(&query, |candidates| found = candidates).await?;
        }
        Ok(found)
    }
}

/// The points that the side to move may yet win back from a player who needed a handicap. A win rate
/// assumes equal players. A stone is worth about 13 points on 19x19, and a game lasts until about
/// three quarters of the board have been played on.
fn hope(position: &Position) -> f64 {
    let Setup { size, handicap, .. } = *position.setup();
    let left = 1.0 - position.moves().len() as f64 / (0.75 * f64::from(size * size));
    let stones = if position.turn() == Colour::White { handicap } else { 0 };
    0.7 * f64::from(size * stones) * left.max(0.0)
}

/// A pass is answered by a full study of life and death, unless that would take much of the time.
fn survey_playouts(position: &Position, time: Option<Duration>) -> u32 {
    let wanted =
        if position.passes() > 0 { LifeAndDeath::PLAYOUTS } else { LifeAndDeath::PLAYOUTS / 5 };
    // A playout takes about a microsecond for each point, and fights add several times as many.
    let each = 8 * position.board().points().count() as u128;
    let affordable = time.map_or(u128::MAX, |time| time.as_micros() / each);
    affordable.clamp(32, wanted.into()) as u32
}
