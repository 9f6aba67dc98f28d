//! Who may do what.
//!
//! The [`keyring`] turns a token into a [`Caller`], [`routes`] says what each call needs, and the
//! [`gate`] puts both in front of every service. It also keeps the pages of other [`sites`] out.

mod caller;
mod gate;
mod keyring;
mod limits;
mod routes;
mod silence;
mod sites;
mod tokens_file;

pub(crate) use self::caller::Caller;
pub(crate) use self::gate::Gate;
pub use self::keyring::Access;
pub(crate) use self::limits::{BatchPlace, Limits};
pub(crate) use self::routes::ANALYSE_POSITION;
pub use self::sites::{HostName, Site, Sites};
