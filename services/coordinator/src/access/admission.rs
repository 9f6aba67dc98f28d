//! Admits or refuses a call by its token and the limits.

use tokio_util::sync::CancellationToken;

use super::caller::{Caller, Scope};
use super::keyring::{Access, Key};
use super::kind::CallKind;
use super::limits::{CallPermit, Limits};
use super::usage::TokenPermit;
use crate::error::{Error, ErrorKind, Result};

/// What an admitted call holds until it ends.
#[derive(Debug)]
pub(crate) struct Admission {
    pub caller: Caller,
    /// Cancelled when the call's token is taken away. `None` if it has no token.
    pub revoked: Option<CancellationToken>,
    _permit: CallPermit,
    _of_token: Option<TokenPermit>,
}

impl Admission {
    /// `secret` is the token that came with the call.
    pub async fn request(
        access: &Access,
        limits: &Limits,
        kind: CallKind,
        secret: Option<&str>,
    ) -> Result<Self> {
        if access.is_open() || !kind.needs_token() {
            let caller = Caller::uncapped("", Scope::All);
            return Ok(Self {
                caller,
                revoked: None,
                _permit: limits.enter(kind)?,
                _of_token: None,
            });
        }
        let Key { caller, usage, revoked } = authorise(access, kind, secret)?;
        let _of_token = Some(usage.enter(&caller, limits.redis.as_ref()).await?);
        Ok(Self { caller, revoked: Some(revoked), _permit: limits.enter(kind)?, _of_token })
    }
}

fn authorise(access: &Access, kind: CallKind, secret: Option<&str>) -> Result<Key> {
    let Some(secret) = secret else {
        let flag = if kind.is_allowed_for(Scope::Worker) { "--worker-token" } else { "--token" };
        let cause = format!(
            "this coordinator needs a token: give {flag}, or the header \
             `authorization: Bearer TOKEN`"
        );
        return Err(Error::new(ErrorKind::Unauthenticated, cause));
    };
    let key = access.key(secret.as_bytes()).ok_or_else(|| {
        Error::new(ErrorKind::Unauthenticated, "the coordinator does not know this token")
    })?;
    if kind.is_allowed_for(key.caller.scope) {
        return Ok(key);
    }
    let allowed = Scope::ALL.into_iter().filter(|&scope| kind.is_allowed_for(scope));
    let cause = format!(
        "this token has the scope {}, and the call needs {}",
        key.caller.scope.name(),
        Vec::from_iter(allowed.map(Scope::name)).join(" or ")
    );
    Err(Error::new(ErrorKind::Forbidden, cause))
}

/// Ends a call whose token has been taken away.
pub(crate) fn revoked() -> Error {
    Error::new(ErrorKind::Unauthenticated, "the token has been revoked")
}
