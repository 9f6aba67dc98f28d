//! What goes with every call: a token, and the caller's place in its trace.

use std::fmt;
use std::str::FromStr;

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::{Request, Status};

use crate::Trace;

const SCHEME: &str = "Bearer ";

/// A secret that gives access to a coordinator. It never prints itself.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(AsciiMetadataValue);

#[derive(Debug, thiserror::Error)]
#[error("a token is one or more ASCII letters, digits or marks, without spaces")]
pub struct InvalidToken;

impl Token {
    pub fn secret(&self) -> &[u8] {
        &self.0.as_bytes()[SCHEME.len()..]
    }
}

/// White space around it, such as the line end of a file, is no part of it.
impl FromStr for Token {
    type Err = InvalidToken;

    fn from_str(text: &str) -> Result<Self, InvalidToken> {
        let secret = text.trim();
        if secret.is_empty() || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(InvalidToken);
        }
        let mut header: AsciiMetadataValue =
            format!("{SCHEME}{secret}").parse().map_err(|_| InvalidToken)?;
        header.set_sensitive(true);
        Ok(Self(header))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

/// Adds the headers to each call of a [`crate::Connection`].
#[derive(Clone, Debug)]
pub struct Credentials(pub(crate) Option<Token>);

impl Interceptor for Credentials {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(Token(header)) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        if let Ok(trace) = AsciiMetadataValue::try_from(Trace::current().as_str())
            && !trace.is_empty()
        {
            request.metadata_mut().insert(Trace::HEADER, trace);
        }
        Ok(request)
    }
}
