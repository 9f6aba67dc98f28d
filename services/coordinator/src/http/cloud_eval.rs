//! `/api/cloud-eval`: the cache, asked and answering as Lichess's API does.

use std::num::NonZero;

use axum::extract::State;
use plygrid_api::convert::InvalidField;
use plygrid_cache::Key;
use plygrid_chess::{Root, parse_any_fen, parse_fen, to_fen};
use plygrid_model::{Evaluation, Line, Skill, WhiteScore};
use plygrid_views::lichess;
use serde::{Deserialize, Serialize};
use shakmaty::{CastlingMode, Position};
use tonic::Status;

use super::extract::Parameters;
use super::{Reply, reply};
use crate::{Coordinator, engines};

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
    // Lichess's own links write a FEN's spaces as underscores.
    let fen = question.fen.replace('_', " ");
    let position = match question.variant {
        Some(Variant::Chess960) => parse_fen(&fen, CastlingMode::Chess960),
        Some(Variant::Standard | Variant::FromPosition) | None => parse_any_fen(&fen),
    };
    let root = Root::new(position.map_err(|cause| InvalidField::new("fen", cause))?);
    let wanted = question.multi_pv.map_or(1, NonZero::get) as usize;
    let lines = wanted.min(root.position().legal_moves().len());

    let mut engines = engines::known(&coordinator);
    let name = question.engine.filter(|name| name != "auto");
    engines.retain(|engine| {
        Skill::ChessSearch.is_held_by(&engine.name)
            && name.as_ref().is_none_or(|name| engine.name.eq_ignore_ascii_case(name))
    });
    let keys =
        engines.iter().map(|engine| Key::chess(&engine.id, &root.cache_key(engine.tablebases)));
    let held = coordinator.cache.lookup(&keys.collect::<Vec<_>>()).await;
    let mut best = held.iter().filter_map(|entries| Some(&entries.best(lines)?.evaluation));
    let found = best.find(|evaluation| root.admits(evaluation));
    if coordinator.cache.is_up().is_some() {
        coordinator.metrics.looked_up(found.is_some().into(), found.is_none().into());
    }
    let found = found.ok_or_else(|| {
        Status::not_found(match coordinator.cache.is_up() {
            None => "the cache is off",
            Some(false) => "the cache cannot be reached",
            _ if engines.is_empty() => {
                "no worker has offered such an engine since the coordinator started"
            }
            _ => "the cache has no evaluation of this position with that many lines",
        })
    })?;
    Ok(reply::json(&answer(&root, found, lines)))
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
