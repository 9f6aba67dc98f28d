//! The holder of a token, and what they may ask for.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use plygrid_api::PositionQuery;
use plygrid_model::{GameKind, Limit, Nodes};

use crate::error::{Error, ErrorKind, Result};
use crate::scheduler::Owner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Positions,
    /// Positions, batches and the token's own jobs.
    Jobs,
    /// All that a client can do.
    All,
    /// Metrics, demand and status.
    Metrics,
    Worker,
}

impl Scope {
    pub const ALL: [Self; 5] =
        [Self::Positions, Self::Jobs, Self::All, Self::Metrics, Self::Worker];

    pub fn name(self) -> &'static str {
        match self {
            Self::Positions => "positions",
            Self::Jobs => "jobs",
            Self::All => "all",
            Self::Metrics => "metrics",
            Self::Worker => "worker",
        }
    }
}

/// `None` is no cap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Caps {
    pub nodes: Option<NonZero<u64>>,
    pub depth: Option<NonZero<u32>>,
    pub movetime_ms: Option<NonZero<u64>>,
    pub playouts: Option<NonZero<u64>>,
    pub width: Option<NonZero<u32>>,
    pub jobs: Option<NonZero<u32>>,
    pub stored_mb: Option<NonZero<u64>>,
    pub requests_per_minute: Option<NonZero<u32>>,
    pub concurrent_requests: Option<NonZero<u32>>,
}

impl Caps {
    fn effort(&self) -> Limit {
        Limit {
            playouts: self.playouts.map(NonZero::get),
            nodes: self.nodes.map(|nodes| Nodes(nodes.get())),
            depth: self.depth.map(NonZero::get),
            movetime: self.movetime_ms.map(|ms| Duration::from_millis(ms.get())),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Caller {
    pub name: Owner,
    pub scope: Scope,
    pub caps: Caps,
}

impl Caller {
    pub fn uncapped(name: &str, scope: Scope) -> Self {
        Self { name: Arc::from(name), scope, caps: Caps::default() }
    }

    /// Whether this caller may see everybody's jobs and the files in the storage.
    pub fn sees_all(&self) -> bool {
        self.scope == Scope::All
    }

    pub fn sees_job_of(&self, owner: &str) -> bool {
        self.sees_all() || *self.name == *owner
    }

    /// A search ends at its first bound, so one bound within a cap is enough.
    pub fn check_effort(&self, asked: Limit) -> Result<()> {
        let cap = self.caps.effort();
        fn within<T: Ord>(asked: Option<T>, cap: Option<T>) -> bool {
            asked.zip(cap).is_some_and(|(asked, cap)| asked <= cap)
        }
        if cap.is_none()
            || within(asked.nodes, cap.nodes)
            || within(asked.playouts, cap.playouts)
            || within(asked.depth, cap.depth)
            || within(asked.movetime, cap.movetime)
        {
            return Ok(());
        }
        let cause = format!("the token {} may ask for up to {cap}, and this is {asked}", self.name);
        Err(Error::new(ErrorKind::Forbidden, cause).in_field("limit"))
    }

    /// A limit of the coordinator's own choice for a search in `game`, cut down to the caps.
    pub fn within_caps(&self, wanted: Limit, game: GameKind) -> Limit {
        if self.check_effort(wanted).is_ok() {
            return wanted;
        }
        fn least<T: Ord>(wanted: Option<T>, cap: Option<T>) -> Option<T> {
            wanted.into_iter().chain(cap).min()
        }
        let cap = self.caps.effort();
        let wanted = Limit { movetime: least(wanted.movetime, cap.movetime), ..wanted };
        if game == GameKind::Chess {
            let (nodes, depth) = (least(wanted.nodes, cap.nodes), least(wanted.depth, cap.depth));
            Limit { nodes, depth, ..wanted }
        } else {
            Limit { playouts: least(wanted.playouts, cap.playouts), ..wanted }
        }
    }

    /// The query within the caller's cap on slots, unless it is beyond that on effort.
    pub fn admit(&self, mut query: PositionQuery) -> Result<PositionQuery> {
        // The whole tree of tic-tac-toe takes less than any cap allows.
        if !query.is_minimax() {
            self.check_effort(query.limit)?;
        }
        query.width = query.width.into_iter().chain(self.caps.width).min();
        Ok(query)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_needs_one_bound_within_a_cap() {
        let caps = Caps { nodes: NonZero::new(1000), depth: NonZero::new(5), ..Caps::default() };
        let caller = Caller { caps, ..Caller::uncapped("a", Scope::All) };
        for allowed in [Limit::nodes(1000), Limit { depth: Some(5), ..Limit::nodes(9999) }] {
            assert!(caller.check_effort(allowed).is_ok());
        }
        for refused in [Limit::nodes(1001), Limit::NONE, Limit::POSITION_DEFAULT] {
            assert!(caller.check_effort(refused).is_err(), "{refused}");
        }
    }
}
