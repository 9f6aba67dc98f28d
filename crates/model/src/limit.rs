//! How much searching is asked for.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};
use std::time::Duration;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{EngineId, GameKind};

/// A count of searched positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nodes(pub u64);

impl Add for Nodes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Nodes {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Nodes {
    fn sum<I: Iterator<Item = Self>>(iter: I) -> Self {
        iter.fold(Self(0), Add::add)
    }
}

impl fmt::Display for Nodes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// When a search stops: at the first bound that it reaches, or, with none, when it is told to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Limit {
    pub nodes: Option<Nodes>,
    pub depth: Option<u32>,
    pub movetime: Option<Duration>,
    /// For Monte Carlo methods, over all slots.
    pub playouts: Option<u64>,
}

impl Limit {
    pub const NONE: Self = Self { nodes: None, depth: None, movetime: None, playouts: None };
    /// The budget for each position of a game when the user names none.
    pub const BATCH_DEFAULT: Self = Self::nodes(100_000);
    /// The same for an engine whose nodes take hundreds of times as long.
    pub const SLOW_BATCH_DEFAULT: Self = Self::nodes(400);
    /// The same for each position of a game of Go.
    pub const GO_BATCH_DEFAULT: Self = Self::playouts(90);
    /// The budget for a single position when the user names none.
    pub const POSITION_DEFAULT: Self = Self::movetime(Duration::from_secs(5));

    pub const MAX_NODES: u64 = 1_000_000_000_000;
    /// A tree counts half points in 31 bits.
    pub const MAX_PLAYOUTS: u64 = 1_000_000_000;
    pub const MAX_DEPTH: u32 = 100;
    pub const MAX_MOVETIME_MS: u64 = 7 * 24 * 60 * 60 * 1000;

    pub const fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(Nodes(nodes)), ..Self::NONE }
    }

    pub const fn depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::NONE }
    }

    pub const fn movetime(movetime: Duration) -> Self {
        Self { movetime: Some(movetime), ..Self::NONE }
    }

    pub const fn playouts(playouts: u64) -> Self {
        Self { playouts: Some(playouts), ..Self::NONE }
    }

    /// The budget for each of many positions when the user names none. It follows from the identity
    /// and not from a measured speed, so that no output depends on the machine.
    pub fn batch_default_for(engine: &EngineId) -> Self {
        if engine.has_slow_nodes() { Self::SLOW_BATCH_DEFAULT } else { Self::BATCH_DEFAULT }
    }

    /// A limit for about this fraction of the work. A ply costs about half as much again.
    pub fn divided(self, divisor: u32) -> Self {
        Self {
            nodes: self.nodes.map(|nodes| Nodes((nodes.0 / u64::from(divisor)).max(1))),
            depth: self.depth.map(|depth| depth.saturating_sub(divisor.ilog2() * 3 / 2).max(1)),
            movetime: self.movetime.map(|time| (time / divisor).max(Duration::from_millis(1))),
            ..self
        }
    }

    /// A limit for about so many times the work, as far as limits go.
    pub fn times(self, factor: u32) -> Self {
        let nodes =
            |nodes: Nodes| Nodes(nodes.0.saturating_mul(factor.into()).min(Self::MAX_NODES));
        let longest = Duration::from_millis(Self::MAX_MOVETIME_MS);
        Self {
            nodes: self.nodes.map(nodes),
            depth: self.depth.map(|depth| (depth + factor.ilog2() * 3 / 2).min(Self::MAX_DEPTH)),
            movetime: self.movetime.map(|time| (time * factor).min(longest)),
            ..self
        }
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }
}

/// `2000 nodes`, `depth 12 or 500 ms`.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = [
            self.nodes.map(|nodes| format!("{nodes} nodes")),
            self.depth.map(|depth| format!("depth {depth}")),
            self.playouts.map(|playouts| format!("{playouts} playouts")),
            self.movetime.map(|time| format!("{} ms", time.as_millis())),
        ];
        let bounds: Vec<_> = bounds.into_iter().flatten().collect();
        if bounds.is_empty() { f.write_str("no limit") } else { f.write_str(&bounds.join(" or ")) }
    }
}

/// How a batch spreads its limit over the positions of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// The limit is a mean, and a position may get less or more.
    Adaptive,
    /// Every position gets the limit.
    Even,
}

/// What a batch takes from the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reuse {
    /// Only what the very same task found, so that the cache changes no result.
    #[default]
    Exact,
    /// Any search of a position that is at least as good.
    Deeper,
}

/// What [`Reuse::Deeper`] took from the cache for one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reused {
    pub positions: u64,
    /// Of the largest of those searches, in nodes or in Go in playouts.
    pub most: u64,
}

impl Reused {
    pub fn add(&mut self, size: u64) {
        (self.positions, self.most) = (self.positions + 1, self.most.max(size));
    }

    /// `effort`, followed by what was taken if anything was.
    pub fn describe(self, effort: &str, game: GameKind) -> String {
        let Self { positions, most } = self;
        let unit = if game.takes_playouts() { "playouts" } else { "nodes" };
        match positions {
            0 => effort.to_owned(),
            1 => format!("{effort} (1 position, of {most} {unit})"),
            _ => format!("{effort} ({positions} positions, of up to {most} {unit})"),
        }
    }

    /// The effort again, from what [`Self::describe`] has made of it.
    pub fn effort_in(described: &str) -> &str {
        match described.rsplit_once(" (") {
            Some((effort, taken)) if taken.contains(" position") => effort,
            _ => described,
        }
    }
}

impl Effort {
    /// `2000 nodes, adaptive`, as outputs name it.
    pub fn describe(self, limit: Limit) -> String {
        format!("{limit}, {}", if self == Self::Even { "even" } else { "adaptive" })
    }
}
