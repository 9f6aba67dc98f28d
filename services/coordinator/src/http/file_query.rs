//! What to do with an uploaded file of games, as a URL's query says it.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use plygrid_api::{BatchOptions, GameReview};
use plygrid_input::Bounds;
use plygrid_model::GameKind;
use plygrid_records::ExistingEvals;
use plygrid_views::schema::{described, one_of};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;
use utoipa::openapi::Object;
use utoipa::openapi::path::{Parameter, ParameterIn};

use super::extract::Parameters;
use super::reading::{Reading, inspect_body};
use crate::batch::BatchSpec;
use crate::batch::unpacking::Inspected;
use crate::context::Context;
use crate::error::{Error, Result};

/// The parameters that only some of the routes for files take.
const OF_SOME_ROUTES: [&str; 5] = ["key", "format", "table", "progress", "stored"];

/// The parameters of a route that takes a file: the route's own, and those that all share.
pub(super) struct FileQuery<R> {
    pub route: R,
    reading: Reading,
    input: InputOptions,
    batch: BatchOptions,
}

/// The same for a route that analyses nothing.
pub(super) struct DatabaseQuery<R> {
    pub route: R,
    pub reading: Reading,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
struct InputOptions {
    #[param(schema_with = game_names)]
    game: Option<String>,
    #[param(inline, default = "replace")]
    existing_evals: Option<ExistingEvals>,
}

fn game_names() -> Object {
    let names = one_of(GameReview::KINDS.map(GameKind::name));
    described("By default, what the file looks like.", names)
}

pub(super) fn game_named(name: &str) -> Result<GameKind> {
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
            Reading::parameters(),
            BatchOptions::into_params(query),
        ]
        .concat()
    }
}

impl<R: IntoParams> IntoParams for DatabaseQuery<R> {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        [R::into_params(|| Some(ParameterIn::Query)), Reading::parameters()].concat()
    }
}

impl<S: Sync, R: DeserializeOwned + IntoParams + Send> FromRequestParts<S> for FileQuery<R> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        refuse_unknown::<Self>(parts)?;
        Ok(Self {
            route: Parameters::of(parts)?,
            input: Parameters::of(parts)?,
            reading: Reading::of(parts)?,
            batch: Parameters::of(parts)?,
        })
    }
}

impl<S: Sync, R: DeserializeOwned + IntoParams + Send> FromRequestParts<S> for DatabaseQuery<R> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        refuse_unknown::<Self>(parts)?;
        Ok(Self { route: Parameters::of(parts)?, reading: Reading::of(parts)? })
    }
}

/// serde cannot flatten structs in a query, so each reads all of it and passes over the rest.
fn refuse_unknown<Q: IntoParams>(parts: &Parts) -> Result<()> {
    let known = Vec::from_iter(Q::into_params(|| None).into_iter().map(|known| known.name));
    let given: Vec<(String, String)> = Parameters::of(parts)?;
    if let Some((name, _)) = given.iter().find(|(name, _)| !known.contains(name)) {
        let cause = if OF_SOME_ROUTES.contains(&name.as_str()) {
            "this route has no such parameter".to_owned()
        } else {
            format!("unknown field `{name}`, expected one of `{}`", known.join("`, `"))
        };
        return Err(Error::invalid(name, cause));
    }
    Ok(())
}

impl<R> FileQuery<R> {
    /// What the query asks for a file that starts with `head`, and what that start shows.
    pub async fn resolve(
        &self,
        context: &Context,
        head: Vec<u8>,
        bounds: Bounds,
    ) -> Result<(BatchSpec, Inspected)> {
        let InputOptions { game, existing_evals } = &self.input;
        let game = game.as_deref().map(game_named).transpose()?;
        let name = self.reading.name()?.to_owned();
        let head = inspect_body(context, &name, head, bounds).await?;
        let settings = self.batch.clone().resolve(game.or(head.game).unwrap_or_default())?;
        let selection = self.reading.selection()?;
        let existing_evals = existing_evals.unwrap_or_default();
        Ok((BatchSpec { name, settings, selection, existing_evals }, head))
    }
}
