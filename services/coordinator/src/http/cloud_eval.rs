//! `/api/cloud-eval`: the cache, asked and answering as Lichess's API does.

use std::num::NonZero;

use axum::extract::State;
use plygrid_api::convert::InvalidField;
use plygrid_chess::{Root, read_position, to_fen};
use plygrid_model::{EngineId, EngineInfo, Evaluation, Line, Skill, WhiteScore};
use plygrid_views::lichess;
use serde::{Deserialize, Serialize};
use shakmaty::Position;
use tonic::Status;

use super::extract::Parameters;
use super::{Reply, reply};
use crate::{Coordinator, engines, stored};

/// Tools written for Lichess may send further parameters, which it ignores too.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Question {
    fen: String,
    multi_pv: Option<NonZero<u32>>,
    variant: Option<Variant>,
    engine: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Variant {
    Standard,
    Chess960,
    FromPosition,
}

#[derive(Serialize)]
struct Answer {
    fen: String,
    knodes: u64,
    depth: u32,
    pvs: Vec<Variation>,
}

#[derive(Serialize)]
struct Variation {
    moves: String,
    #[serde(flatten)]
    eval: WhiteScore,
}

pub(super) async fn look_up(
    State(coordinator): State<Coordinator>,
    Parameters(question): Parameters<Question>,
) -> Reply {
    if question.fen.trim().is_empty() {
        return Err(InvalidField::missing("fen").into());
    }
    let position =
        read_position(&question.fen, matches!(question.variant, Some(Variant::Chess960)));
    let root = Root::new(position.map_err(|cause| InvalidField::new("fen", cause))?);
    let wanted = question.multi_pv.map_or(1, NonZero::get) as usize;
    let lines = wanted.min(root.position().legal_moves().len());

    let name = question.engine.as_deref().filter(|&name| name != "auto");
    let (mut engines, known) = (offered(&coordinator, name), engines::known(&coordinator));
    let mut found = best(&coordinator, &engines, &root, lines).await;
    if found.is_none() {
        let mut others = Vec::from_iter(coordinator.engines.in_cache().await);
        // What an engine on offer has replaced does not answer for it.
        others.retain(|id| {
            name.is_none_or(|name| id.is_called(name))
                && !known.iter().any(|engine| id.is_called(&engine.title))
        });
        // Default settings make the shortest identity.
        others.sort_by_key(|id| {
            (
                !id.is_called("stockfish"),
                id.is_called("builtin"),
                id.without_fingerprint().as_str().len(),
            )
        });
        found = best(&coordinator, &others, &root, lines).await;
        engines.extend(others);
    }
    if coordinator.cache.is_up().is_some() {
        coordinator.metrics.looked_up(found.is_some().into(), found.is_none().into());
    }
    let found = found.ok_or_else(|| {
        Status::not_found(match coordinator.cache.is_up() {
            None => "the cache is off",
            Some(false) => "the cache cannot be reached",
            _ if engines.is_empty() => {
                "no worker has offered such an engine, and the cache has none"
            }
            _ => "the cache has no evaluation of this position",
        })
    })?;
    Ok(reply::json(&answer(&root, &found, lines)))
}

/// The chess engines of that name that workers have offered, best first.
fn offered(coordinator: &Coordinator, name: Option<&str>) -> Vec<EngineId> {
    let is_meant = |engine: &EngineInfo| {
        Skill::ChessSearch.is_held_by(&engine.name)
            && name.is_none_or(|name| engine.name.eq_ignore_ascii_case(name))
    };
    engines::known(coordinator).into_iter().filter(is_meant).map(|engine| engine.id).collect()
}

/// The word of the first of `engines` that has one. Like Lichess, it gives fewer lines rather
/// than none.
async fn best(
    coordinator: &Coordinator,
    engines: &[EngineId],
    root: &Root,
    lines: usize,
) -> Option<Evaluation> {
    let asked: Vec<_> = engines.iter().map(|engine| (engine, root)).collect();
    let held = stored::look_up(&coordinator.cache, &asked).await;
    let choices =
        held.iter().flat_map(|held| (1..=lines).rev().filter_map(|lines| held.best(lines)));
    choices.map(|entry| &entry.evaluation).find(|evaluation| root.admits(evaluation)).cloned()
}

fn answer(root: &Root, evaluation: &Evaluation, lines: usize) -> Answer {
    let variation = |line: &Line| {
        let (eval, moves) = lichess::line(root, line);
        Variation { moves, eval }
    };
    Answer {
        fen: to_fen(root.position()),
        knodes: lichess::knodes(evaluation.nodes),
        depth: evaluation.depth,
        pvs: evaluation.lines.iter().take(lines).map(variation).collect(),
    }
}
