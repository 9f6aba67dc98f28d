//! Has a position searched in the time that there is, and answers with a move or resigns.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use plygrid_api::PositionQuery;
use plygrid_go::{Move, Position};
use plygrid_model::{Candidate, Limit};
use plygrid_player::GoTurn;
use tokio::time::timeout;

use super::engines::Engines;
use crate::terminal;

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
        let default =
            (self.limit.is_none() && budget.is_none()).then_some(GoTurn::DEFAULT_MOVETIME);
        let time = [self.limit.movetime, budget, default].into_iter().flatten().min();
        let turn = GoTurn::new(position, is_cleanup || self.capture_dead, time);
        if turn.stones().is_empty() {
            return Ok(Some(Move::Pass));
        }
        let left =
            |time: Duration| time.saturating_sub(start.elapsed()).max(Duration::from_millis(1));
        let mut query =
            self.engines.query(position, Limit { movetime: time.map(left), ..self.limit });
        query.only = turn.candidates();
        let found = self.search(query, budget.map(left)).await?;
        if !is_cleanup && turn.resigns(&found, self.resign_below) {
            return Ok(None);
        }
        let best = GoTurn::best(&found).context("the search found no move")?;
        Ok(Some(position.parse_move(best.as_str())?))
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
