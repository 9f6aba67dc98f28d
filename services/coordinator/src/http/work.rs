//! What to do with an uploaded file of games, as a URL's query says it.

use std::num::NonZero;

use plygrid_api::convert::InvalidField;
use plygrid_api::v1;
use plygrid_input::Bounds;
use plygrid_model::GameKind;
use plygrid_records::ReaderVersion;
use serde::Deserialize;
use tonic::Status;

use crate::jobs::unpacking::{Inspected, inspect};

const LONGEST_NAME: usize = 255;

/// The parameters of every route that takes a file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Work {
    pub key: Option<String>,
    pub format: Option<String>,
    pub table: Option<String>,
    pub progress: Option<bool>,
    name: Option<String>,
    game: Option<Game>,
    engine: String,
    nodes: Option<u64>,
    depth: Option<u32>,
    movetime: Option<u32>,
    playouts: Option<u64>,
    effort: Effort,
    reuse: Reuse,
    existing_evals: ExistingEvals,
    cache: Option<bool>,
    games: Option<NonZero<u64>>,
    encoding: String,
    komi: Option<f64>,
    rules: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Game {
    Chess,
    Go,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Effort {
    #[default]
    Adaptive,
    Even,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ExistingEvals {
    #[default]
    Replace,
    Keep,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reuse {
    #[default]
    Exact,
    Deeper,
}

impl Work {
    /// The same work as a job would be given it, but for the format. `head` starts the file.
    pub async fn spec(
        &self,
        head: Vec<u8>,
        bounds: Bounds,
    ) -> Result<(v1::JobSpec, Inspected), Status> {
        let name = self.name.clone().unwrap_or_else(|| "upload".to_owned());
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            let cause = format_args!("expected 1 to {LONGEST_NAME} printable characters");
            return Err(InvalidField::new("name", cause).into());
        }
        if head.trim_ascii().is_empty() {
            return Err(InvalidField::new("body", "it is empty; send a file of games").into());
        }
        let head = inspect(&name, head, bounds).await?;
        let head = head.map_err(|excess| Status::out_of_range(format!("body: {excess}")))?;
        let game = match self.game {
            Some(Game::Chess) => GameKind::Chess,
            Some(Game::Go) => GameKind::Go,
            None => head.game.unwrap_or_default(),
        };
        let &Self { nodes, depth, movetime: movetime_ms, playouts, .. } = self;
        let spec = v1::JobSpec {
            name,
            settings: Some(v1::BatchSettings {
                game: game.name().to_owned(),
                engine: self.engine.clone(),
                limit: Some(v1::Limit { nodes, depth, movetime_ms, playouts }),
                no_cache: self.cache == Some(false),
                even_effort: self.effort == Effort::Even,
                reuse_deeper: self.reuse == Reuse::Deeper,
                komi: self.komi,
                rules: self.rules.clone(),
                ..Default::default()
            }),
            selection: Some(v1::Selection {
                encoding: self.encoding.clone(),
                max_games: self.games.map(NonZero::get),
                ..Default::default()
            }),
            keep_existing_evals: self.existing_evals == ExistingEvals::Keep,
            reader_version: ReaderVersion::default().number(),
            ..Default::default()
        };
        Ok((spec, head))
    }
}

/// Refuses a parameter that another route takes.
pub(super) fn refuse<T>(name: &str, value: Option<T>) -> Result<(), InvalidField> {
    value.map_or(Ok(()), |_| Err(InvalidField::new(name, "this route has no such parameter")))
}
