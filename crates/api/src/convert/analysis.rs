//! Conversions for what clients ask.

use std::time::Duration;

use plygrid_chess::Mainline;
use plygrid_go::sgf::Overrides;
use plygrid_go::{Komi, Rules};
use plygrid_model::{Effort, EngineId, GameKind, Limit, Nodes, Reuse};

use super::InvalidField;
use crate::{BatchSettings, Cost, v1};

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

impl From<&BatchSettings> for v1::BatchSettings {
    fn from(settings: &BatchSettings) -> Self {
        Self {
            // Chess goes unnamed, so that the specs of stored jobs stay equal to new ones.
            game: if settings.game == GameKind::Go { "go".to_owned() } else { String::new() },
            engine: settings.engine.clone(),
            limit: (!settings.is_default_limit).then(|| settings.limit.into()),
            even_effort: settings.effort == Effort::Even,
            no_cache: !settings.use_cache,
            reuse_deeper: settings.reuse == Reuse::Deeper,
            komi: settings.overrides.komi.map(Komi::points),
            rules: settings.overrides.rules.map(Rules::name).unwrap_or_default().to_owned(),
            first_ply: settings.plies.start.min(Mainline::MAX_PLIES) as u32 + 1,
            last_ply: settings.plies.end.min(Mainline::MAX_PLIES) as u32,
            engine_identity: settings
                .identity
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default(),
        }
    }
}

impl TryFrom<v1::BatchSettings> for BatchSettings {
    type Error = InvalidField;

    fn try_from(settings: v1::BatchSettings) -> Result<Self, InvalidField> {
        let default = match settings.game.as_str() {
            "" | "chess" => Self::default(),
            "go" => Self::of(GameKind::Go),
            _ => return Err(InvalidField::new("settings.game", "expected chess or go")),
        };
        let limit = Limit::try_from(settings.limit.unwrap_or_default());
        let limit = limit.map_err(|error| error.within("settings"))?;
        let is_go = default.game == GameKind::Go;
        if is_go && !(Limit { playouts: None, ..limit }).is_none() {
            return Err(InvalidField::new("settings.limit", "Go is limited by playouts alone"));
        }
        if !is_go && limit.playouts.is_some() {
            return Err(InvalidField::new("settings.limit.playouts", "they are for games of Go"));
        }
        let end =
            if settings.last_ply == 0 { default.plies.end } else { settings.last_ply as usize };
        let plies = settings.first_ply.saturating_sub(1) as usize..end;
        if plies.is_empty() {
            return Err(InvalidField::new("settings.first_ply", "it comes after last_ply"));
        }
        let komi = settings.komi.map(Komi::from_points).transpose();
        let rules = Some(&settings.rules).filter(|name| !name.is_empty()).map(|name| name.parse());
        let overrides = Overrides {
            komi: komi.map_err(|cause| InvalidField::new("settings.komi", cause))?,
            rules: rules.transpose().map_err(|cause| InvalidField::new("settings.rules", cause))?,
        };
        if !is_go && overrides != Overrides::default() {
            let field = if overrides.komi.is_some() { "settings.komi" } else { "settings.rules" };
            return Err(InvalidField::new(field, "it is for games of Go"));
        }
        Ok(Self {
            game: default.game,
            overrides,
            engine: if settings.engine.is_empty() { default.engine } else { settings.engine },
            limit: if limit.is_none() { default.limit } else { limit },
            is_default_limit: limit.is_none(),
            effort: if settings.even_effort { Effort::Even } else { default.effort },
            use_cache: !settings.no_cache,
            reuse: if settings.reuse_deeper { Reuse::Deeper } else { Reuse::Exact },
            plies,
            identity: Some(settings.engine_identity).filter(|id| !id.is_empty()).map(EngineId::new),
        })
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
