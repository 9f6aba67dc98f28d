//! Conversions between protobuf messages and domain types. Those from the wire validate.

mod analysis;
mod cluster;
mod games;
mod job;
mod step;
mod tree;
mod update;
mod worker;

use std::fmt::{self, Display};

use plygrid_model::{MoveText, Ownership, Score};

pub(crate) use self::games::{method, position};
use crate::v1;
use crate::v1::eval::Value;

/// A field of a request, which displays as its path: `settings.limit.nodes`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The messages that hold it, innermost first.
    parents: Vec<String>,
    name: String,
}

impl Field {
    pub fn new(name: impl Into<String>) -> Self {
        Self { parents: Vec::new(), name: name.into() }
    }

    /// Its name without the messages that hold it.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parents.iter().rev().try_for_each(|parent| write!(f, "{parent}."))?;
        f.write_str(&self.name)
    }
}

/// A message that cannot be accepted, and the field at fault.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{field}: {cause}")]
pub struct InvalidField {
    pub field: Field,
    pub cause: String,
}

impl InvalidField {
    pub fn new(field: impl Into<String>, cause: impl Display) -> Self {
        Self { field: Field::new(field), cause: cause.to_string() }
    }

    pub fn missing(field: &str) -> Self {
        Self::new(field, "it is missing")
    }

    /// The same fault, seen from the message that holds this one as `parent`.
    pub fn within(mut self, parent: &str) -> Self {
        self.field.parents.push(parent.to_owned());
        self
    }
}

impl From<InvalidField> for tonic::Status {
    fn from(error: InvalidField) -> Self {
        Self::invalid_argument(error.to_string())
    }
}

impl From<Score> for v1::Eval {
    fn from(score: Score) -> Self {
        let value = match score {
            Score::Cp(cp) => Value::Cp(cp),
            Score::Mate(moves) => Value::Mate(i32::from(moves)),
            Score::Mated(moves) => Value::Mate(-i32::from(moves)),
        };
        Self { value: Some(value) }
    }
}

pub(crate) fn score(field: &str, eval: Option<v1::Eval>) -> Result<Score, InvalidField> {
    match eval.and_then(|eval| eval.value).ok_or_else(|| InvalidField::missing(field))? {
        Value::Cp(cp) => Ok(Score::Cp(cp)),
        Value::Mate(signed) => Score::mate_in(signed)
            .ok_or_else(|| InvalidField::new(field, format_args!("{signed} is no mate distance"))),
    }
}

pub(crate) fn try_each<M: TryInto<T>, T>(messages: Vec<M>) -> Result<Vec<T>, M::Error> {
    messages.into_iter().map(TryInto::try_into).collect()
}

pub(crate) fn move_texts(
    field: &str,
    moves: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Vec<MoveText>, InvalidField> {
    /// Most lines fit, and a list that grows is copied.
    const USUAL_LINE: usize = 16;
    let mut texts = Vec::new();
    for text in moves {
        if texts.is_empty() {
            texts.reserve(USUAL_LINE);
        }
        texts.push(text.as_ref().parse().map_err(|cause| InvalidField::new(field, cause))?);
    }
    Ok(texts)
}

pub(crate) fn strings(moves: &[MoveText]) -> Vec<String> {
    moves.iter().map(|text| text.as_str().to_owned()).collect()
}

/// One string instead of one for each move: tasks and their results are most of all traffic.
fn spaced(moves: &[MoveText]) -> String {
    let mut text = Vec::with_capacity(6 * moves.len());
    for m in moves {
        text.extend_from_slice(m.as_bytes());
        text.push(b' ');
    }
    text.pop();
    String::from_utf8(text).expect("move text is ASCII")
}

/// Reads what [`spaced`] wrote of a line, which has at least one move.
fn line(field: &str, text: &str) -> Result<Vec<MoveText>, InvalidField> {
    let pv = move_texts(field, text.split_ascii_whitespace())?;
    if pv.is_empty() { Err(InvalidField::missing(field)) } else { Ok(pv) }
}

pub(crate) fn ownership(field: &str, bytes: &[u8]) -> Result<Ownership, InvalidField> {
    Ownership::from_bytes(bytes).ok_or_else(|| InvalidField::new(field, "a byte is above 40"))
}

#[cfg(test)]
mod tests;
