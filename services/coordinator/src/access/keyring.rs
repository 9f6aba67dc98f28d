//! The tokens that a coordinator accepts.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use plygrid_api::Token;
use ring::digest::{SHA256, digest};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::caller::{Caller, Scope};
use super::tokens_file;
use super::usage::Usage;
use crate::reload::{self, SettingError};

/// By the digest of the secret, so that the time of a look-up says nothing about any secret.
type Keyring = HashMap<Vec<u8>, Key>;

#[derive(Clone, Debug)]
pub(super) struct Key {
    pub caller: Caller,
    pub usage: Arc<Usage>,
    /// Cancelled when the token is taken away, which ends its streams.
    pub revoked: CancellationToken,
}

/// Who may call. By default, anybody.
#[derive(Clone, Debug, Default)]
pub struct Access(Option<watch::Receiver<Keyring>>);

impl Access {
    /// With any of these, every call but a health check needs a token. The `file` is followed.
    pub fn by_tokens(
        client: Option<Token>,
        worker: Option<Token>,
        file: Option<PathBuf>,
    ) -> Result<Self, SettingError> {
        let client = client.map(|token| (token, Caller::uncapped("default", Scope::All)));
        let worker = worker.map(|token| (token, Caller::uncapped("workers", Scope::Worker)));
        let fixed: Vec<_> = client.into_iter().chain(worker).collect();
        let Some(path) = file else {
            let keyring = (!fixed.is_empty()).then(|| keyring(fixed, None)).transpose()?;
            return Ok(Self(keyring.map(|keyring| watch::channel(keyring).1)));
        };
        let followed = reload::follow(vec![path.clone()], move |contents, before| {
            let invalid = |cause| SettingError::Invalid(format!("{}: {cause}", path.display()));
            let text = str::from_utf8(&contents[0]).ok().filter(|text| !text.contains('\0'));
            let text = text.ok_or_else(|| invalid("expected text in UTF-8"))?;
            // A shell empties a file long before the program that fills it has run.
            if text.is_empty() && before.is_some() {
                return Err(invalid("it is empty; to revoke every token, leave a comment in it"));
            }
            let entries = tokens_file::parse(text);
            let entries = entries.map_err(|(line, cause)| {
                SettingError::Invalid(format!("{}:{line}: {cause}", path.display()))
            })?;
            keyring([fixed.clone(), entries].concat(), before)
        });
        followed.map(Some).map(Self).map_err(|error| match error {
            // What names no file may be a token in the wrong flag.
            SettingError::Read { cause, .. } => {
                SettingError::Invalid(format!("cannot read the file of --tokens: {cause}"))
            }
            invalid => invalid,
        })
    }

    pub fn is_open(&self) -> bool {
        self.0.is_none()
    }

    pub fn admits_workers(&self) -> bool {
        self.0.as_ref().is_none_or(|keyring| {
            keyring.borrow().values().any(|key| key.caller.scope == Scope::Worker)
        })
    }

    pub fn admits_clients(&self) -> bool {
        self.0.as_ref().is_none_or(|keyring| {
            keyring.borrow().values().any(|key| key.caller.scope != Scope::Worker)
        })
    }

    pub(super) fn key(&self, secret: &[u8]) -> Option<Key> {
        self.0.as_ref()?.borrow().get(digest(&SHA256, secret).as_ref()).cloned()
    }
}

/// A token that keeps its name and scope keeps its streams and its usage. Others are revoked.
fn keyring(
    entries: Vec<(Token, Caller)>,
    before: Option<&Keyring>,
) -> Result<Keyring, SettingError> {
    let is_same = |old: &Caller, new: &Caller| (&old.name, old.scope) == (&new.name, new.scope);
    let mut keyring = Keyring::new();
    for (token, caller) in entries {
        let digest = digest(&SHA256, token.secret()).as_ref().to_vec();
        let name = caller.name.clone();
        let key = match before.and_then(|before| before.get(&digest)) {
            Some(old) if is_same(&old.caller, &caller) => Key { caller, ..old.clone() },
            _ => Key { caller, usage: Arc::default(), revoked: CancellationToken::new() },
        };
        if let Some(other) = keyring.insert(digest, key) {
            return Err(SettingError::Invalid(format!(
                "the tokens {} and {name} have the same secret; each needs its own",
                other.caller.name
            )));
        }
    }
    for (digest, old) in before.into_iter().flatten() {
        if !keyring.get(digest).is_some_and(|new| is_same(&old.caller, &new.caller)) {
            tracing::info!("the token {} is revoked", old.caller.name);
            old.revoked.cancel();
        }
    }
    Ok(keyring)
}
