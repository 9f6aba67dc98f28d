//! What there is to know about the cluster: for people, for Prometheus and for autoscalers.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use plygrid_api::v1;
use plygrid_api::v1::cluster_service_server::ClusterService;
use plygrid_model::{GameKind, Skill};
use serde_json::{Value, json};
use tonic::Status;

use super::extract::Name;
use super::{Reply, reply};
use crate::Coordinator;
use crate::access::Caller;
use crate::survey::{Cluster, Survey};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const GAMES: [(GameKind, Skill); 3] = [
    (GameKind::Chess, Skill::ChessSearch),
    (GameKind::Go, Skill::GoSearch),
    (GameKind::TicTacToe, Skill::Builtin),
];

pub(super) async fn info(State(coordinator): State<Coordinator>, caller: Caller) -> Reply {
    let engines = coordinator.engines.on_offer().into_iter().map(|(name, title)| {
        let games = GAMES.iter().filter(|(_, skill)| skill.is_held_by(&name));
        json!({ "name": name, "title": title, "games": Value::from_iter(games.map(|(game, _)| game.name())) })
    });
    let caps = caller.caps;
    Ok(reply::json(&json!({
        "version": env!("CARGO_PKG_VERSION"),
        "scope": caller.scope.name(),
        "caps": { "nodes": caps.nodes, "depth": caps.depth, "movetime": caps.movetime_ms, "playouts": caps.playouts },
        "jobs": coordinator.jobs.is_some(),
        "engines": Value::from_iter(engines),
    })))
}

pub(super) async fn status(State(coordinator): State<Coordinator>, caller: Caller) -> Reply {
    let status = Cluster(coordinator).get_status(caller.request(v1::GetStatusRequest {})).await?;
    Ok(reply::json(&plygrid_views::cluster::status(status.get_ref())))
}

pub(super) async fn metrics(State(coordinator): State<Coordinator>) -> Reply {
    let survey = Survey::take(&coordinator).await?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], coordinator.metrics.render(&survey))
        .into_response())
}

pub(super) async fn demand(State(coordinator): State<Coordinator>, Name(name): Name) -> Reply {
    let pool = Survey::take(&coordinator).await?.pools.into_iter().find(|pool| pool.name == name);
    let pool = pool.ok_or_else(|| {
        Status::not_found("there is no such pool; `plygrid serve --pool` names them")
    })?;
    Ok(reply::json(
        &json!({ "pool": pool.name, "slots": pool.slots, "demand_slots": pool.demand_slots }),
    ))
}
