//! Reads the parts of a request, and refuses it with the field at fault.

use std::collections::BTreeMap;
use std::error::Error as _;

use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::request::Parts;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::upload::Upload;
use crate::access::{Caller, SMALL_REQUEST_BYTES};
use crate::error::{Error, ErrorKind};
use crate::services::Services;

/// serde names Rust's types, which mean nothing to a caller.
fn plainly(error: impl ToString) -> String {
    const WORDS: [(&str, &str); 10] = [
        ("expected a nonzero u32", "expected a whole number from 1"),
        ("expected a nonzero u64", "expected a whole number from 1"),
        ("expected u32", "expected a whole number from 0 to 4294967295"),
        ("expected u64", "expected a whole number from 0"),
        ("expected f64", "expected a number"),
        ("expected a sequence", "expected an array"),
        ("invalid digit found in string", "expected a whole number"),
        ("cannot parse integer from empty string", "expected a whole number"),
        ("number too large to fit in target type", "the number is too large"),
        ("unknown variant", "unknown value"),
    ];
    WORDS.iter().fold(error.to_string(), |text, (ours, theirs)| text.replace(ours, theirs))
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        parts.extensions.get().cloned().ok_or_else(|| Error::internal("the call bypassed the gate"))
    }
}

/// The variable part of a route's path.
pub(super) struct Name(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Name {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Error> {
        let path = Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|cause| Error::invalid("path", cause))?.0))
    }
}

pub(super) struct Parameters<T>(pub T);

impl<T: DeserializeOwned> Parameters<T> {
    pub fn of(parts: &Parts) -> Result<T, Error> {
        let Query(parameters) = Query::try_from_uri(&parts.uri).map_err(|rejection| {
            Error::new(ErrorKind::Invalid, plainly(rejection.source().unwrap_or(&rejection)))
        })?;
        Ok(parameters)
    }

    /// The same, where a parameter that is repeated makes a list.
    pub fn with_lists(parts: &Parts) -> Result<T, Error> {
        let query = parts.uri.query().unwrap_or_default().as_bytes();
        serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(query))
            .map_err(|cause| Error::new(ErrorKind::Invalid, plainly(cause)))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Parameters<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        Self::of(parts).map(Self)
    }
}

/// A JSON object, whatever the request calls it: `curl -d` calls it a form.
pub(super) struct Json<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Services> for Json<T> {
    type Rejection = Error;

    async fn from_request(request: Request, services: &Services) -> Result<Self, Error> {
        if request.uri().query().is_some_and(|query| !query.is_empty()) {
            return Err(Error::invalid("query", "this route takes its fields as JSON in the body"));
        }
        let body = Upload::new(request, services).whole(SMALL_REQUEST_BYTES, "").await?;
        object(&body.load().await?).map(Self)
    }
}

/// Reads a body that is a JSON object.
pub(super) fn object<T: DeserializeOwned>(body: &[u8]) -> Result<T, Error> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    if !body.trim_ascii_start().starts_with(b"{") {
        return Err(Error::invalid("body", r#"expected a JSON object, such as {"moves": []}"#));
    }
    let mut reader = serde_json::Deserializer::from_slice(body);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let is_of_a_field = error.inner().is_data() && error.path().iter().next().is_some();
        let field = if is_of_a_field { error.path().to_string() } else { "body".to_owned() };
        Error::invalid(&field, plainly(error.inner()))
    })?;
    reader.end().map_err(|cause| Error::invalid("body", cause))?;
    // serde would take it for a missing field in some places and not in others.
    let fields: BTreeMap<String, Option<IgnoredAny>> =
        serde_json::from_slice(body).unwrap_or_default();
    match fields.into_iter().find(|(_, value)| value.is_none()) {
        Some((field, _)) => Err(Error::invalid(&field, "it is null; leave it out")),
        None => Ok(value),
    }
}
