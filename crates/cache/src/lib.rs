//! The position cache, in Redis or in a SQLite file.
//!
//! A [`Cache`] maps a position's [`Key`] to the [`Entries`] that engines found for it, and a task's
//! to its result. It never fails: while its store is out of order, look-ups miss.
//!
//! What answers what is decided in `entries`, and what stays in a full cache in `retention`;
//! neither does any I/O. A `store` only reads bytes and swaps them atomically, and `link` keeps
//! one connected.
//!
//! An [`Admin`] goes through a whole cache for an operator, and unlike a [`Cache`] fails aloud.

mod admin;
mod cache;
mod entries;
mod key;
mod link;
mod listed;
mod location;
mod record;
mod redis;
mod retention;
mod runs;
mod sqlite;
mod statistics;
mod store;

pub use self::redis::RedisUrl;
pub use admin::{Admin, AdminError, Walk};
pub use cache::Cache;
pub use entries::{Entries, Entry, Need};
pub use key::Key;
pub use listed::{Content, ListedRecord};
pub use location::{InvalidLocation, Location};

/// Names the layout of keys, records and both stores. A new kind of key does not raise it.
const FORMAT: u8 = 1;
