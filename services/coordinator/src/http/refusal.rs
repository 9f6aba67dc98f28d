//! A gRPC status as HTTP says it.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use plygrid_api::RETRY_AFTER;
use plygrid_api::convert::InvalidField;
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::reply;

/// The first entry for a status is its code in the metrics.
const CODES: &[(Code, StatusCode)] = &[
    (Code::InvalidArgument, StatusCode::BAD_REQUEST),
    (Code::Unauthenticated, StatusCode::UNAUTHORIZED),
    (Code::PermissionDenied, StatusCode::FORBIDDEN),
    (Code::NotFound, StatusCode::NOT_FOUND),
    (Code::Unimplemented, StatusCode::METHOD_NOT_ALLOWED),
    (Code::DeadlineExceeded, StatusCode::REQUEST_TIMEOUT),
    (Code::FailedPrecondition, StatusCode::CONFLICT),
    (Code::AlreadyExists, StatusCode::CONFLICT),
    (Code::OutOfRange, StatusCode::PAYLOAD_TOO_LARGE),
    (Code::ResourceExhausted, StatusCode::TOO_MANY_REQUESTS),
    (Code::Unavailable, StatusCode::SERVICE_UNAVAILABLE),
];

/// For a limit that lifts when some work ends, which nobody can foresee.
const SECONDS_TO_WAIT: u32 = 10;

/// The messages that a field lies within in gRPC, outermost first. HTTP's requests are flat.
const PARENTS: [&str; 7] =
    ["spec.", "settings.", "selection.", "limit.", "chess.", "go.", "tictactoe."];

#[derive(Debug)]
pub(crate) struct Refusal(pub Status);

impl Refusal {
    pub(super) fn json(&self) -> Value {
        let message = self.0.message();
        if self.0.code() != Code::InvalidArgument {
            return json!({ "error": message });
        }
        let flat =
            PARENTS.iter().fold(message, |rest, parent| rest.strip_prefix(parent).unwrap_or(rest));
        match flat.strip_prefix("movetime_ms") {
            Some(cause) if flat != message => json!({ "error": format!("movetime{cause}") }),
            _ => json!({ "error": flat }),
        }
    }
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl From<InvalidField> for Refusal {
    fn from(error: InvalidField) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let known = CODES.iter().find(|entry| entry.0 == self.0.code());
        let status = known.map_or(StatusCode::INTERNAL_SERVER_ERROR, |entry| entry.1);
        let advice = match self.0.code() {
            Code::Unauthenticated => {
                Some([(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))])
            }
            Code::ResourceExhausted => {
                let wait = self.0.metadata().as_ref().get(RETRY_AFTER).cloned();
                Some([(header::RETRY_AFTER, wait.unwrap_or(SECONDS_TO_WAIT.into()))])
            }
            _ => None,
        };
        (status, advice, reply::json(&self.json())).into_response()
    }
}

pub(crate) fn code(status: StatusCode) -> Code {
    let otherwise = if status.as_u16() < 400 { Code::Ok } else { Code::Internal };
    CODES.iter().find(|entry| entry.1 == status).map_or(otherwise, |entry| entry.0)
}
