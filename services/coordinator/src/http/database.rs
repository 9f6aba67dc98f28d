//! `/api/openings` and `/api/report`: what a file of chess games shows without an engine.

use std::num::NonZero;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use plygrid_chess::{Mainline, MainlineError, read_position};
use plygrid_database::DatabaseError;
use plygrid_database::openings::{self, OpeningTree, Scope};
use plygrid_database::report::{self, Page, Report, ReportView};
use plygrid_input::{Input, Selection};
use plygrid_model::Side;
use plygrid_records::Format;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::file_query::DatabaseQuery;
use super::reading::inspect_body;
use super::reply::{self, REJECTED};
use super::upload::{FileBody, Upload};
use crate::batch::unpacking::BATCH_INPUT;
use crate::batch::{DatabaseTurn, MAX_DATABASE_BYTES};
use crate::context::Context;
use crate::error::{Error, Result};

#[derive(Debug, Deserialize, IntoParams)]
pub(super) struct OpeningsOptions {
    /// Begin at this position, or play `moves` from it.
    fen: Option<String>,
    /// Begin after these moves: `e4 c5`, or `e2e4,c7c5`.
    moves: Option<String>,
    /// The plies of the tree below that position.
    #[param(default = 16, minimum = 1, maximum = 60)]
    depth: Option<u64>,
    /// Below the first position, leave out moves with fewer games.
    #[param(value_type = Option<u64>, format = "uint64", default = 2)]
    #[param(minimum = 1, maximum = 18446744073709551615_u64)]
    min_games: Option<NonZero<u64>>,
}

impl OpeningsOptions {
    fn scope(self, player: Option<Side>) -> Result<Scope> {
        let Self { fen, moves, depth, min_games } = self;
        let start = read_position(&fen.unwrap_or_default(), false);
        let start = start.map_err(|cause| Error::invalid("fen", cause))?;
        let line = Mainline::new(start).followed_by(&moves.unwrap_or_default());
        let line = line.map_err(|error| match error {
            MainlineError::Move { cause, .. } => Error::invalid("moves", cause),
            MainlineError::TooLong => Error::invalid("moves", "the line is too long"),
        })?;
        let depth = usize::try_from(depth.unwrap_or(Scope::USUAL_DEPTH)).ok();
        let depth =
            depth.filter(|depth| (1..=Scope::MAX_DEPTH).contains(depth)).ok_or_else(|| {
                Error::invalid("depth", format_args!("it is from 1 to {}", Scope::MAX_DEPTH))
            })?;
        let min_games = min_games.map_or(Scope::USUAL_MIN_GAMES, NonZero::get);
        Ok(Scope { line, depth, min_games, player })
    }
}

/// The tree of what was played in a file of up to 64 MiB
#[utoipa::path(post, path = "/api/openings", operation_id = "openings",
    params(DatabaseQuery<OpeningsOptions>),
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses((status = 200, description = "The most played moves come first.", body = OpeningTree)))]
pub(super) async fn openings(
    State(context): State<Context>,
    DatabaseQuery { route, reading }: DatabaseQuery<OpeningsOptions>,
    upload: Upload,
) -> Reply {
    let (name, selection) = (reading.name()?, reading.selection()?);
    let filter = &selection.filter;
    if !filter.players.is_empty() && filter.colour.is_none() {
        return Err(Error::invalid("colour", "a player has one tree as White and one as Black"));
    }
    let scope = route.scope(filter.colour)?;
    ask(&context, name, selection, upload, move |input, is_wanted| {
        let (tree, counted) = openings::tree(input, &scope, is_wanted)?;
        Ok(([(REJECTED, counted.rejected)], reply::json(&tree)).into_response())
    })
    .await
}

#[derive(Debug, Deserialize, IntoParams)]
pub(super) struct ReportOptions {
    /// `view` is the JSON with a list of the games.
    #[param(inline, default = "json")]
    format: Option<ReportFormat>,
}

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ReportFormat {
    Json,
    Html,
    View,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum ReportJson {
    Plain(Report),
    View(ReportView),
}

/// A report on the `player` of a file of analysed games, of up to 64 MiB
#[utoipa::path(post, path = "/api/report", operation_id = "report",
    params(DatabaseQuery<ReportOptions>),
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses((status = 200, description = "What `plygrid report` writes, or a view of it.",
        content((inline(ReportJson) = "application/json"), (String = "text/html")))))]
pub(super) async fn report(
    State(context): State<Context>,
    DatabaseQuery { route, reading }: DatabaseQuery<ReportOptions>,
    upload: Upload,
) -> Reply {
    let (name, selection) = (reading.name()?, reading.selection()?);
    let players = &selection.filter.players;
    if players.is_empty() || players.iter().any(|name| name.trim().is_empty()) {
        return Err(Error::invalid("player", "a report needs the name of a player"));
    }
    let format = route.format.unwrap_or(ReportFormat::Json);
    ask(&context, name, selection, upload, move |input, is_wanted| {
        let mut page = match format {
            ReportFormat::Json => None,
            ReportFormat::Html => Some(Page::default()),
            ReportFormat::View => Some(Page::for_view()),
        };
        let (report, counted) = report::report(input, page.as_mut(), is_wanted)?;
        let response = match (page, format) {
            (None, _) => reply::json(&ReportJson::Plain(report)),
            (Some(page), ReportFormat::View) => {
                reply::json(&ReportJson::View(page.into_view(report)))
            }
            (Some(page), _) => {
                let mut html = Vec::new();
                page.write(&report, &mut html)?;
                let media_type = Format::Html.media_type();
                ([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "no-store")], html)
                    .into_response()
            }
        };
        Ok(([(REJECTED, counted.rejected)], response).into_response())
    })
    .await
}

/// Receives the file, and has `answer` read it. Its reply can be large, so it encodes that too.
async fn ask(
    context: &Context,
    name: &str,
    selection: Selection,
    upload: Upload,
    answer: impl FnOnce(&Input, &dyn Fn() -> bool) -> Result<Response, DatabaseError> + Send + 'static,
) -> Reply {
    let body = upload.whole(MAX_DATABASE_BYTES, "; the command takes a file of any size").await?;
    let turn = DatabaseTurn::take(context).await?;
    let file = inspect_body(context, name, body.load().await?, BATCH_INPUT).await?;
    let (response, turn) = turn.ask(name, file, selection, answer).await?;
    reply::holding(turn, response).await
}
