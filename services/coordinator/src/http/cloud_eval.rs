//! `/api/cloud-eval`: the cache, asked and answering as Lichess's API does.

use std::num::NonZero;

use axum::extract::State;
use plygrid_api::convert::InvalidField;
use plygrid_chess::{Root, read_position, to_fen};
use plygrid_model::{EngineId, Evaluation, Line, Skill, WhiteScore};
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

    let engines = engines(&coordinator, question.engine.filter(|name| name != "auto")).await;
    let asked: Vec<_> = engines.iter().map(|engine| (engine, &root)).collect();
    let held = stored::look_up(&coordinator.cache, &asked).await;
    // Like Lichess, it gives fewer lines rather than none.
    let choices =
        (1..=lines).rev().flat_map(|lines| held.iter().filter_map(move |held| held.best(lines)));
    let found = choices.map(|entry| &entry.evaluation).find(|evaluation| root.admits(evaluation));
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
    Ok(reply::json(&answer(&root, found, lines)))
}

/// The engines to look under, best first: those that workers have offered, and any others that the
/// cache has. What an engine on offer has replaced does not answer for it.
async fn engines(coordinator: &Coordinator, name: Option<String>) -> Vec<EngineId> {
    let mut known = engines::known(coordinator);
    known.retain(|engine| Skill::ChessSearch.is_held_by(&engine.name));
    let cached = coordinator.cached_engines.get(&coordinator.cache).await;
    let is_replaced = |id: &EngineId| known.iter().any(|engine| id.is_called(&engine.title));
    let others: Vec<_> = cached.into_iter().filter(|id| !is_replaced(id)).collect();
    let is_named = |is: &dyn Fn(&str) -> bool| name.as_deref().is_none_or(is);
    known.retain(|engine| is_named(&|name| engine.name.eq_ignore_ascii_case(name)));
    let others = others.into_iter().filter(|id| is_named(&|name| id.is_called(name)));
    let mut all: Vec<_> = known.into_iter().map(|engine| engine.id).chain(others).collect();
    all.sort_by_key(|id| (!id.is_called("stockfish"), id.is_called("builtin")));
    all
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
