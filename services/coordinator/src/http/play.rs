//! `/api/move`: the engine as an opponent.

use axum::extract::State;
use plygrid_api::{PositionOptions, PositionQuery};
use plygrid_player::{Opponent, SkillLevel, Style};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::Json;
use super::{Reply, reply};
use crate::access::Caller;
use crate::error::{Error, Result};
use crate::position::MoveQuery;
use crate::services::Services;

/// A game so far, and who is to move in it.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = MoveQuery, examples(json!({"position": {"moves": ["e4"]}, "level": 5})))]
pub(super) struct MoveFields {
    /// The fields of a chess or Go position, with `game` and `engine`, and none about the search.
    position: PositionOptions,
    /// By default 20, which is full strength. In chess it is UCI's Skill Level.
    #[schema(minimum = 0, maximum = 20)]
    level: Option<u32>,
    /// By default best. Go has no longest.
    #[schema(inline)]
    style: Option<Style>,
    /// Decides all that is left to chance. By default any.
    #[schema(format = "uint64", maximum = 18446744073709551615u64)]
    seed: Option<u64>,
}

#[derive(Debug, Serialize, ToSchema)]
struct Choice {
    /// In UCI; or in Go a point, `pass` or `resign`.
    r#move: String,
}

/// Have the engine choose a move, at a level and in a style
#[utoipa::path(post, path = "/api/move", operation_id = "chooseMove", request_body = MoveFields,
    responses((status = 200, description = "What the side to move does.", body = Choice)))]
pub(super) async fn choose(
    State(Services { context, positions, .. }): State<Services>,
    caller: Caller,
    Json(fields): Json<MoveFields>,
) -> Reply {
    let chosen = positions.play(&context, &caller, &fields.resolve()?).await?;
    let r#move = chosen.map_or("resign".to_owned(), |m| m.to_string());
    Ok(reply::json(&Choice { r#move }))
}

impl MoveFields {
    fn resolve(self) -> Result<MoveQuery> {
        let Self { position, level, style, seed } = self;
        let full = SkillLevel::FULL.level();
        let level = match level.map_or(Ok(full), u8::try_from) {
            Ok(level) if level <= full => SkillLevel::new(level),
            _ => return Err(Error::invalid("level", format_args!("it is from 0 to {full}"))),
        };
        if let Some(field) = search_field(&position) {
            let cause = "the level and the style decide the search; leave it out";
            return Err(Error::invalid(field, cause).within("position"));
        }
        let query = position.try_into().map_err(|error| Error::from(error).within("position"));
        let PositionQuery { position, engine, .. } = query?;
        let opponent = Opponent { level, style: style.unwrap_or_default() };
        Ok(MoveQuery {
            position,
            engine,
            opponent,
            seed: seed.unwrap_or_else(|| fastrand::u64(..)),
        })
    }
}

/// The first field that is given and says how to search.
fn search_field(options: &PositionOptions) -> Option<&'static str> {
    let fields = [
        ("method", options.method.is_some()),
        ("multipv", options.multipv > 0),
        ("only", !options.only.is_empty()),
        ("nodes", options.nodes.is_some()),
        ("depth", options.depth.is_some()),
        ("movetime", options.movetime.is_some()),
        ("playouts", options.playouts.is_some()),
        ("infinite", options.infinite),
        ("width", options.width.is_some()),
        ("cache", options.cache.is_some()),
        ("seed", options.seed > 0),
        ("uniform", options.uniform),
        ("no_pruning", options.no_pruning),
    ];
    fields.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
}
