//! Why a request failed, in terms that each adapter maps to its own codes.

use std::fmt::{self, Display};

use plygrid_api::convert::{Field, InvalidField};
use plygrid_tree::InvalidSetting;
use tokio::task::JoinError;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    /// The request is at fault.
    Invalid,
    Unauthenticated,
    /// It is beyond the token's scope or caps, or comes from another site.
    Forbidden,
    NotFound,
    /// There is no such call or method.
    Unsupported,
    TimedOut,
    /// The cluster or the job is in no state for it.
    Precondition,
    AlreadyExists,
    TooLarge,
    /// A limit is reached for now.
    Exhausted,
    /// Another coordinator may do better.
    Unavailable,
    /// Engines kept failing.
    Aborted,
    /// Nobody waits for the answer any more.
    Cancelled,
    DataLoss,
    Internal,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) struct Error {
    pub kind: ErrorKind,
    /// The part of the request that is at fault.
    pub field: Option<Field>,
    pub cause: String,
    /// By when a limit will have lifted, if that is known.
    pub retry_seconds: Option<u64>,
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, field: None, cause: cause.to_string(), retry_seconds: None }
    }

    pub fn invalid(field: &str, cause: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, cause).in_field(field)
    }

    pub fn internal(cause: impl Display) -> Self {
        Self::new(ErrorKind::Internal, cause)
    }

    pub fn shutting_down() -> Self {
        Self::new(ErrorKind::Unavailable, "the coordinator is shutting down")
    }

    /// The same fault, seen from the message that holds the request as `parent`.
    pub fn within(self, parent: &str) -> Self {
        let name = self.field.as_ref().map(|field| format!("{parent}.{}", field.name()));
        self.in_field(name.as_deref().unwrap_or(parent))
    }

    pub fn in_field(self, name: &str) -> Self {
        Self { field: Some(Field::new(name)), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.field {
            Some(field) => write!(f, "{field}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl From<InvalidField> for Error {
    fn from(InvalidField { field, cause }: InvalidField) -> Self {
        Self { kind: ErrorKind::Invalid, field: Some(field), cause, retry_seconds: None }
    }
}

impl From<InvalidSetting> for Error {
    fn from(InvalidSetting { name, cause }: InvalidSetting) -> Self {
        Self::invalid(name, cause)
    }
}

impl From<JoinError> for Error {
    fn from(panic: JoinError) -> Self {
        Self::internal(panic)
    }
}
