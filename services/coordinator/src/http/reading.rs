//! How to read an uploaded file and which of its games to take, as every route for files is told.

use std::num::NonZero;

use axum::http::request::Parts;
use plygrid_input::{Bounds, Selection};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterIn};

use super::extract::Parameters;
use crate::batch::FilterOptions;
use crate::batch::unpacking::{Inspected, inspect};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};

const LONGEST_NAME: usize = 255;

pub(super) struct Reading {
    file: FileOptions,
    filter: FilterOptions,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
struct FileOptions {
    /// The file's name, for messages.
    #[param(min_length = 1, max_length = 255, default = "upload")]
    name: Option<String>,
    /// Stop after this many games.
    #[param(value_type = Option<u64>, minimum = 1, maximum = 18446744073709551615_u64)]
    games: Option<NonZero<u64>>,
    /// Of text that is not Unicode, such as windows-1251. By default a guess.
    encoding: Option<String>,
}

impl Reading {
    pub fn parameters() -> Vec<Parameter> {
        let query = || Some(ParameterIn::Query);
        [FileOptions::into_params(query), FilterOptions::into_params(query)].concat()
    }

    pub fn of(parts: &Parts) -> Result<Self> {
        Ok(Self { file: Parameters::of(parts)?, filter: Parameters::with_lists(parts)? })
    }

    pub fn name(&self) -> Result<&str> {
        let name = self.file.name.as_deref().unwrap_or("upload");
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            let cause = format_args!("expected 1 to {LONGEST_NAME} printable characters");
            return Err(Error::invalid("name", cause));
        }
        Ok(name)
    }

    pub fn selection(&self) -> Result<Selection> {
        let FileOptions { games, encoding, .. } = &self.file;
        let encoding = encoding.as_deref().filter(|name| !name.is_empty()).map(str::parse);
        Ok(Selection {
            encoding: encoding.transpose().map_err(|cause| Error::invalid("encoding", cause))?,
            max_games: games.map(NonZero::get),
            filter: self.filter.resolve()?,
            ..Selection::default()
        })
    }
}

/// Looks into a body that starts with `head`, and refuses one that is empty or beyond `bounds`.
pub(super) async fn inspect_body(
    context: &Context,
    name: &str,
    head: Vec<u8>,
    bounds: Bounds,
) -> Result<Inspected> {
    if head.trim_ascii().is_empty() {
        return Err(Error::invalid("body", "the file is empty"));
    }
    let inspected = inspect(context, name, head, bounds).await?;
    inspected.map_err(|excess| Error::new(ErrorKind::TooLarge, excess).in_field("body"))
}
