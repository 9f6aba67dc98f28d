//! The core's errors as HTTP says them.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::reply;
use crate::error::{Error, ErrorKind};

/// Any other kind is a 500. The first kind with a status stands for it in the metrics.
const STATUSES: &[(ErrorKind, StatusCode)] = &[
    (ErrorKind::Invalid, StatusCode::BAD_REQUEST),
    (ErrorKind::Unauthenticated, StatusCode::UNAUTHORIZED),
    (ErrorKind::Forbidden, StatusCode::FORBIDDEN),
    (ErrorKind::NotFound, StatusCode::NOT_FOUND),
    (ErrorKind::Unsupported, StatusCode::METHOD_NOT_ALLOWED),
    (ErrorKind::TimedOut, StatusCode::REQUEST_TIMEOUT),
    (ErrorKind::Precondition, StatusCode::CONFLICT),
    (ErrorKind::AlreadyExists, StatusCode::CONFLICT),
    (ErrorKind::TooLarge, StatusCode::PAYLOAD_TOO_LARGE),
    (ErrorKind::Exhausted, StatusCode::TOO_MANY_REQUESTS),
    (ErrorKind::Unavailable, StatusCode::SERVICE_UNAVAILABLE),
];

/// For a limit that lifts when some work ends, which nobody can foresee.
const SECONDS_TO_WAIT: u64 = 10;

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Error)]
pub(super) struct ErrorBody {
    /// The field at fault, if there is one, and the cause.
    error: String,
}

impl From<Error> for ErrorBody {
    fn from(error: Error) -> Self {
        // HTTP's requests are flat, so a field has no path.
        match error.field {
            Some(field) => Self { error: format!("{}: {}", field.name(), error.cause) },
            None => Self { error: error.cause },
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let known = STATUSES.iter().find(|entry| entry.0 == self.kind);
        let status = known.map_or(StatusCode::INTERNAL_SERVER_ERROR, |entry| entry.1);
        let advice = match self.kind {
            ErrorKind::Unauthenticated => {
                Some([(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))])
            }
            ErrorKind::Exhausted => {
                let seconds = self.retry_seconds.unwrap_or(SECONDS_TO_WAIT);
                Some([(header::RETRY_AFTER, seconds.into())])
            }
            _ => None,
        };
        (status, advice, reply::json(&ErrorBody::from(self))).into_response()
    }
}

/// The kind of error that a reply's status stands for, if any.
pub(super) fn error_kind(status: StatusCode) -> Option<ErrorKind> {
    let known = STATUSES.iter().find(|entry| entry.1 == status);
    (status.as_u16() >= 400).then(|| known.map_or(ErrorKind::Internal, |entry| entry.0))
}
