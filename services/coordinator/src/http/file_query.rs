//! What to do with an uploaded file of games, as a URL's query says it.

use std::num::NonZero;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use plygrid_api::{BatchOptions, GameReview};
use plygrid_input::{Bounds, Selection};
use plygrid_model::GameKind;
use plygrid_records::ExistingEvals;
use plygrid_views::schema::{described, one_of};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;
use utoipa::openapi::Object;
use utoipa::openapi::path::{Parameter, ParameterIn};

use super::extract::Parameters;
use crate::batch::unpacking::{Inspected, inspect};
use crate::batch::{BatchSpec, FilterOptions};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};

const LONGEST_NAME: usize = 255;
/// The parameters that only some of the routes for files take.
const OF_SOME_ROUTES: [&str; 4] = ["key", "format", "table", "progress"];

/// The parameters of a route that takes a file: the route's own, and those that all share.
pub(super) struct FileQuery<R> {
    pub route: R,
    input: InputOptions,
    filter: FilterOptions,
    batch: BatchOptions,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
struct InputOptions {
    /// The file's name, for messages.
    #[param(min_length = 1, max_length = 255, default = "upload")]
    name: Option<String>,
    #[param(schema_with = game_names)]
    game: Option<String>,
    #[param(inline, default = "replace")]
    existing_evals: Option<ExistingEvals>,
    /// Stop after this many games.
    #[param(value_type = Option<u64>, minimum = 1, maximum = 18446744073709551615_u64)]
    games: Option<NonZero<u64>>,
    /// Of text that is not Unicode, such as windows-1251. By default a guess.
    encoding: Option<String>,
}

fn game_names() -> Object {
    let names = one_of(GameReview::KINDS.map(GameKind::name));
    described("By default, what the file looks like.", names)
}

fn game_named(name: &str) -> Result<GameKind> {
    GameReview::KINDS.into_iter().find(|game| game.name() == name).ok_or_else(|| {
        let expected = GameReview::KINDS.map(|game| format!("`{}`", game.name())).join(" or ");
        Error::invalid("game", format_args!("unknown value `{name}`, expected {expected}"))
    })
}

impl<R: IntoParams> IntoParams for FileQuery<R> {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let query = || Some(ParameterIn::Query);
        [
            R::into_params(query),
            InputOptions::into_params(query),
            FilterOptions::into_params(query),
            BatchOptions::into_params(query),
        ]
        .concat()
    }
}

impl<S: Sync, R: DeserializeOwned + IntoParams + Send> FromRequestParts<S> for FileQuery<R> {
    type Rejection = Error;

    /// serde cannot flatten structs in a query, so each reads all of it and passes over the rest.
    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let known = Vec::from_iter(Self::into_params(|| None).into_iter().map(|known| known.name));
        let given: Vec<(String, String)> = Parameters::of(parts)?;
        if let Some((name, _)) = given.iter().find(|(name, _)| !known.contains(name)) {
            let cause = if OF_SOME_ROUTES.contains(&name.as_str()) {
                "this route has no such parameter".to_owned()
            } else {
                format!("unknown field `{name}`, expected one of `{}`", known.join("`, `"))
            };
            return Err(Error::invalid(name, cause));
        }
        Ok(Self {
            route: Parameters::of(parts)?,
            input: Parameters::of(parts)?,
            filter: Parameters::with_lists(parts)?,
            batch: Parameters::of(parts)?,
        })
    }
}

impl<R> FileQuery<R> {
    /// What the query asks for a file that starts with `head`, and what that start shows.
    pub async fn resolve(
        &self,
        context: &Context,
        head: Vec<u8>,
        bounds: Bounds,
    ) -> Result<(BatchSpec, Inspected)> {
        let InputOptions { name, game, existing_evals, games, encoding } = &self.input;
        let game = game.as_deref().map(game_named).transpose()?;
        let name = name.clone().unwrap_or_else(|| "upload".to_owned());
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            let cause = format_args!("expected 1 to {LONGEST_NAME} printable characters");
            return Err(Error::invalid("name", cause));
        }
        if head.trim_ascii().is_empty() {
            return Err(Error::invalid("body", "the file is empty"));
        }
        let head = inspect(context, &name, head, bounds).await?;
        let head =
            head.map_err(|excess| Error::new(ErrorKind::TooLarge, excess).in_field("body"))?;
        let settings = self.batch.clone().resolve(game.or(head.game).unwrap_or_default())?;
        let encoding = encoding.as_deref().filter(|name| !name.is_empty()).map(str::parse);
        let selection = Selection {
            encoding: encoding.transpose().map_err(|cause| Error::invalid("encoding", cause))?,
            max_games: games.map(NonZero::get),
            filter: self.filter.resolve()?,
            ..Selection::default()
        };
        let existing_evals = existing_evals.unwrap_or_default();
        Ok((BatchSpec { name, settings, selection, existing_evals }, head))
    }
}
