//! Who may do what, and how much of it.
//!
//! The [`keyring`] turns a token into a [`Caller`], a [`CallKind`] says which scopes may make a
//! call, the [`limits`] bound how many calls are open, and [`usage`] does so for each token.
//! [`admission`] applies them all.

mod admission;
mod caller;
mod cluster_usage;
mod game_budget;
mod keyring;
mod kind;
mod limits;
mod tokens_file;
mod tree_memory;
mod turns;
mod usage;

pub(crate) use self::admission::{Admission, revoked};
pub(crate) use self::caller::{Caller, Scope};
pub(crate) use self::game_budget::{CountedGame, GameAccount, GameBudget, WINDOW_FACTOR};
pub use self::keyring::Access;
pub(crate) use self::kind::CallKind;
pub(crate) use self::limits::{Limits, SMALL_REQUEST_BYTES};
pub use self::tree_memory::TREE_MEMORY_MB;
pub(crate) use self::tree_memory::{Room, TreeMemory};
pub(crate) use self::turns::{Turn, Turns, UploadLimits};
