//! What there is to know about the cluster: for people, for Prometheus and for autoscalers.

use std::num::NonZero;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use plygrid_model::GameKind;
use plygrid_views::cluster::Status;
use plygrid_views::schema::one_of;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::Object;

use super::extract::Name;
use super::{Reply, reply};
use crate::access::{Caller, Scope};
use crate::error::Error;
use crate::monitoring;
use crate::services::Services;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Serialize, ToSchema)]
struct Info<'a> {
    /// The token's name, or `null` on a coordinator without tokens.
    caller: Option<&'a str>,
    caps: Caps,
    /// Those on offer, in the order in which `auto` prefers them.
    engines: Vec<OfferedEngine>,
    /// Whether the coordinator runs jobs.
    jobs: bool,
    /// The token's cap on its rate, so that a client's polling can keep below it.
    requests_per_minute: Option<u32>,
    #[schema(schema_with = scopes)]
    scope: &'static str,
    version: &'static str,
}

/// With any of these, a request needs one bound that is within its cap.
#[derive(Serialize, ToSchema)]
struct Caps {
    depth: Option<u32>,
    movetime: Option<u64>,
    nodes: Option<u64>,
    playouts: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct OfferedEngine {
    games: Vec<GameKind>,
    name: String,
    title: String,
}

fn scopes() -> Object {
    one_of(Scope::ALL.into_iter().filter(|&scope| scope != Scope::Worker).map(Scope::name))
}

/// What the coordinator offers to this token
#[utoipa::path(get, path = "/api/info", responses(
    (status = 200, description = "The engines, and the token's scope and caps.", body = Info),
))]
pub(super) async fn info(State(services): State<Services>, caller: Caller) -> Reply {
    let engines = services.context.engines.options().into_iter().map(|engine| {
        let games =
            GameKind::ALL.into_iter().filter(|game| engine.capabilities.has(game.capability()));
        OfferedEngine { games: games.collect(), name: engine.name, title: engine.title }
    });
    let caps = Caps {
        depth: caller.caps.depth.map(NonZero::get),
        movetime: caller.caps.movetime_ms.map(NonZero::get),
        nodes: caller.caps.nodes.map(NonZero::get),
        playouts: caller.caps.playouts.map(NonZero::get),
    };
    Ok(reply::json(&Info {
        caller: Some(&*caller.name).filter(|name| !name.is_empty()),
        caps,
        engines: engines.collect(),
        jobs: services.jobs.is_some(),
        requests_per_minute: caller.caps.requests_per_minute.map(NonZero::get),
        scope: caller.scope.name(),
        version: env!("CARGO_PKG_VERSION"),
    }))
}

/// Workers, load, cache hits and unfinished jobs
#[utoipa::path(get, path = "/api/status", responses(
    (status = 200, description = "The cluster at this moment.", body = Status),
))]
pub(super) async fn status(State(services): State<Services>, caller: Caller) -> Reply {
    Ok(reply::json(&Status::from(&monitoring::status(&services, &caller).await?)))
}

pub(super) async fn readiness(State(services): State<Services>) -> Reply {
    if services.context.leaving.has_begun() {
        return Err(Error::shutting_down());
    }
    Ok("ok\n".into_response())
}

pub(super) async fn metrics(State(services): State<Services>) -> Reply {
    let text = monitoring::metrics(&services).await?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text).into_response())
}

#[derive(Serialize, ToSchema)]
struct Demand {
    demand_slots: u64,
    pool: String,
    slots: u64,
}

/// The figure that an autoscaler follows
#[utoipa::path(get, path = "/api/demand/{pool}",
    params(("pool" = String, Path, example = "main")),
    responses((status = 200, description = "The pool's slots, and those that work could use.", body = Demand)),
)]
pub(super) async fn demand(State(services): State<Services>, Name(name): Name) -> Reply {
    let pool = monitoring::pool(&services, &name).await?;
    Ok(reply::json(&Demand { demand_slots: pool.demand_slots, pool: pool.name, slots: pool.slots }))
}
