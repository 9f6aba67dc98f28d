//! `/api/render`: games that a client has kept from `/api/review`, written in any format.

use std::collections::HashSet;

use axum::extract::State;
use axum::response::IntoResponse;
use plygrid_api::GameReview;
use plygrid_model::{GameKind, Reused};
use plygrid_records::{CarriedGame, Format, Provenance};
use plygrid_views::schema::one_of;
use serde::Deserialize;
use utoipa::openapi::Object;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::{Parameters, object};
use super::file_query::game_named;
use super::output::{Games, Output, Shape, format_names, table_names};
use super::reply::REJECTED;
use super::upload::Upload;
use crate::batch::unpacking::while_wanted;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};

/// About 6,000 reviewed games of chess.
const MOST_BODY_BYTES: usize = 64 << 20;
const MOST_UNPACKED_BYTES: u64 = 512 << 20;
/// Of the engine and the effort, which every game repeats.
const LONGEST_CREDIT: usize = 1000;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct RenderOptions {
    #[param(schema_with = format_names)]
    format: Option<String>,
    #[param(schema_with = table_names)]
    table: Option<String>,
    /// Write the puzzles, of games that were reviewed with `puzzles=true`.
    #[param(default = false)]
    puzzles: bool,
}

/// Games as `/api/review?stored=true` has given them.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct StoredGames {
    #[schema(schema_with = reviewed_games)]
    game: String,
    /// As any of their reviews has it, or empty if all have `null`.
    #[schema(max_length = 1000)]
    engine: String,
    /// The same.
    #[schema(max_length = 1000)]
    effort: String,
    /// The `stored` of each.
    #[schema(value_type = Vec<String>, min_items = 1)]
    games: Vec<CarriedGame>,
}

fn reviewed_games() -> Object {
    one_of(GameReview::KINDS.map(GameKind::name))
}

/// Write games that were kept from `/api/review`, with no search
///
/// The body may have 64 MiB.
#[utoipa::path(post, path = "/api/render", operation_id = "renderGames", params(RenderOptions),
    request_body = StoredGames, responses(Games))]
pub(super) async fn render(
    State(context): State<Context>,
    Parameters(options): Parameters<RenderOptions>,
    upload: Upload,
) -> Reply {
    let body = upload.whole(MOST_BODY_BYTES, "; send fewer games at a time").await?;
    let place = context.limits.begin_render()?;
    let turn = context.limits.uploads.reading.take().await;
    let body = body.load().await?;
    let checking = while_wanted(move |is_wanted| {
        let _turn = turn;
        object::<StoredGames>(&body)?.check(&options, is_wanted)
    });
    let Checked { shape, provenance, games, rejected } = checking.await??;
    let kind = provenance.game;
    let write = move |output: Output| async move {
        let _place = place;
        output.put(games.into_iter().map(move |game| game.restore(kind))).await?.finish().await
    };
    Ok(([(REJECTED, rejected)], shape.respond(&context, provenance, write)?).into_response())
}

struct Checked {
    shape: Shape,
    provenance: Provenance,
    games: Vec<CarriedGame>,
    rejected: u64,
}

impl StoredGames {
    /// Tries every game, since a reply that has begun can no longer be a refusal.
    fn check(self, options: &RenderOptions, is_wanted: &dyn Fn() -> bool) -> Result<Checked> {
        let RenderOptions { format, table, puzzles } = options;
        let provenance = self.provenance(*puzzles)?;
        let shape = Shape::named(format.as_deref(), table.as_deref(), provenance.game, *puzzles)?;
        let games = self.games;
        if games.is_empty() {
            return Err(Error::invalid("games", "there are none"));
        }
        if games.iter().map(CarriedGame::unpacked_size).sum::<u64>() > MOST_UNPACKED_BYTES {
            let cause = format!("they unpack to over {} MiB", MOST_UNPACKED_BYTES >> 20);
            return Err(Error::new(ErrorKind::TooLarge, cause).in_field("games"));
        }
        let mut rejected = 0;
        let mut indexes = HashSet::new();
        for (at, game) in games.iter().enumerate().take_while(|_| is_wanted()) {
            let refusal = |cause: String| Error::invalid(&format!("games[{at}]"), cause);
            let restored = game.restore(provenance.game);
            let (record, outcome) = restored.map_err(|cause| refusal(cause.to_string()))?;
            let index = record.mark.index;
            if shape.format() == Format::Html && !indexes.insert(index) {
                return Err(refusal(format!("a report cannot hold two games of index {index}")));
            }
            rejected += u64::from(record.error(&outcome).is_some());
        }
        Ok(Checked { shape, provenance, games, rejected })
    }

    fn provenance(&self, puzzles: bool) -> Result<Provenance> {
        let game = game_named(&self.game)?;
        if puzzles && game != GameKind::Chess {
            return Err(Error::invalid("puzzles", "they are for chess"));
        }
        for (field, text) in [("engine", &self.engine), ("effort", &self.effort)] {
            if text.chars().count() > LONGEST_CREDIT {
                let cause = format_args!("it has over {LONGEST_CREDIT} characters");
                return Err(Error::invalid(field, cause));
            }
        }
        let effort = Reused::effort_in(&self.effort).to_owned();
        Ok(Provenance { game, engine: self.engine.clone(), effort, puzzles })
    }
}
