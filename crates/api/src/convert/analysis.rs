//! Conversions for limits and costs.

use std::time::Duration;

use plygrid_model::{Limit, Nodes};

use super::InvalidField;
use crate::{Cost, v1};

impl From<Limit> for v1::Limit {
    fn from(limit: Limit) -> Self {
        let millis = |time: Duration| u32::try_from(time.as_millis()).unwrap_or(u32::MAX).max(1);
        Self {
            nodes: limit.nodes.map(|nodes| nodes.0),
            depth: limit.depth,
            movetime_ms: limit.movetime.map(millis),
            playouts: limit.playouts,
        }
    }
}

impl TryFrom<v1::Limit> for Limit {
    type Error = InvalidField;

    fn try_from(limit: v1::Limit) -> Result<Self, InvalidField> {
        let v1::Limit { nodes, depth, movetime_ms: movetime, playouts } = limit;
        let limit = crate::LimitFields { nodes, depth, movetime, playouts };
        limit.check_with_time_as("movetime_ms").map_err(|error| error.within("limit"))
    }
}

impl From<Cost> for v1::Cost {
    fn from(cost: Cost) -> Self {
        Self { positions: cost.positions, cache_hits: cost.cache_hits, nodes: cost.nodes.0 }
    }
}

impl From<v1::Cost> for Cost {
    fn from(cost: v1::Cost) -> Self {
        Self { positions: cost.positions, cache_hits: cost.cache_hits, nodes: Nodes(cost.nodes) }
    }
}
