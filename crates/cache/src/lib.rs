//! The position cache, in Redis or in a SQLite file.
//!
//! A [`Cache`] maps a [`Key`] to the [`Entries`] that engines found for it. It never fails: while
//! its store is out of order, look-ups miss.
//!
//! What answers what is decided in `entries`, and what stays in a full cache in `retention`;
//! neither does any I/O. A `store` only reads bytes and swaps them atomically, and `link` keeps
//! one connected.

mod cache;
mod entries;
mod key;
mod link;
mod location;
mod record;
mod redis;
mod retention;
mod sqlite;
mod statistics;
mod store;

pub use cache::Cache;
pub use entries::{Entries, Entry, Need};
pub use key::Key;
pub use location::{InvalidLocation, Location, RedisUrl};

/// Names the layout of keys, records and both stores. A change to any of them raises it.
const FORMAT: u8 = 1;
