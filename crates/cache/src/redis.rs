//! The store in a Redis server: a string for each record, and a script that writes and evicts.

mod admin;
mod connect;
mod url;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use redis::aio::MultiplexedConnection;
use redis::{InfoDict, Script, ScriptInvocation};

pub(crate) use self::admin::Scan;
pub use self::url::RedisUrl;
use crate::FORMAT;
use crate::key::Address;
use crate::retention::{Retention, TIDY_STEP};
use crate::store::{Bytes, Error, Swap, Swapped};

const TTL_SECONDS: u32 = 365 * 24 * 60 * 60;

/// What Redis spends on a record's key, its TTL and its places in the ledger and a sorted set.
const OVERHEAD_BYTES: usize = 420;

static SWAP: LazyLock<Script> = LazyLock::new(|| {
    Script::new(concat!(include_str!("redis/books.lua"), include_str!("redis/swap.lua")))
});

#[derive(Debug)]
pub(crate) struct RedisStore {
    connection: MultiplexedConnection,
    prefix: String,
    max_bytes: AtomicU64,
    /// Whether the server has said how much memory it has.
    is_room_known: bool,
}

impl RedisStore {
    pub async fn connect(url: &RedisUrl, max_bytes: u64) -> Result<Self, Error> {
        let mut connection = url.connect().await?;
        let info: Option<InfoDict> = match redis::cmd("INFO").query_async(&mut connection).await {
            // Managed servers often forbid or hide the commands that Redis calls dangerous.
            Err(refusal) if matches!(refusal.code(), Some("NOPERM" | "ERR")) => None,
            answer => Some(answer?),
        };
        info.as_ref().map(check_version).transpose()?;
        Ok(Self {
            connection,
            prefix: format!("plygrid:cache:{FORMAT}:"),
            max_bytes: max_bytes.min(info.as_ref().map_or(u64::MAX, room)).into(),
            is_room_known: info.is_some(),
        })
    }

    pub async fn read(&self, addresses: &[Address]) -> Result<Vec<Bytes>, Error> {
        let mut command = redis::cmd("MGET");
        for &address in addresses {
            command.arg(format!("{}{}", self.prefix, name(address)));
        }
        let records: Vec<Option<Bytes>> = command.query_async(&mut self.connection.clone()).await?;
        Ok(records.into_iter().map(Option::unwrap_or_default).collect())
    }

    pub async fn swap(&self, swaps: &[Swap]) -> Result<Swapped, Error> {
        match self.try_swap(swaps).await {
            // Only by running full does such a server show its size. Jobs need room in it too.
            Err(Error::Redis(full)) if full.code() == Some("OOM") && !self.is_room_known => {
                let held = self.bytes().await?;
                if held > 0 {
                    self.max_bytes.fetch_min(held / 2, Ordering::Relaxed);
                }
                self.try_swap(&[]).await?;
                self.try_swap(swaps).await
            }
            swapped => swapped,
        }
    }

    async fn try_swap(&self, swaps: &[Swap]) -> Result<Swapped, Error> {
        let retention = Retention::new(self.max_bytes.load(Ordering::Relaxed));
        let mut call = self.prepare(&SWAP);
        call.arg((TTL_SECONDS, retention.bytes, retention.recent_bytes(), TIDY_STEP));
        for Swap { address, expected, record, nodes } in swaps {
            // The allocator rounds a size up by as much as a quarter.
            let size = record.len() + record.len() / 4 + OVERHEAD_BYTES;
            call.arg((name(*address), expected, record, size, nodes.0, retention.lead(*nodes)));
        }
        let (conflicts, tidy) = call.invoke_async(&mut self.connection.clone()).await?;
        Ok(Swapped { conflicts, tidy })
    }

    /// A call of `script` with what `books.lua` takes.
    fn prepare<'a>(&self, script: &'a Script) -> ScriptInvocation<'a> {
        let mut call = script.prepare_invoke();
        for index in ["ledger", "recent", "settled"] {
            call.key(format!("{}{index}", self.prefix));
        }
        call.arg(&self.prefix);
        call
    }
}

fn name(address: Address) -> String {
    format!("{:016x}", address.0)
}

/// Valkey reports the version of Redis that it is compatible with.
fn check_version(info: &InfoDict) -> Result<(), Error> {
    let version: String = info.get("redis_version").unwrap_or_default();
    match version.split('.').next().map(str::parse::<u32>) {
        Some(Ok(..7)) => Err(Error::OldServer(version)),
        _ => Ok(()),
    }
}

/// Half of the server's memory, so that it has room for other data and never has to evict by its
/// own rule, which knows nothing of depth.
fn room(info: &InfoDict) -> u64 {
    match info.get::<u64>("maxmemory") {
        None | Some(0) => u64::MAX,
        Some(max) => max.saturating_sub(info.get("used_memory_startup").unwrap_or(0)) / 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_older_than_redis_7_is_refused() {
        let check = |version| check_version(&InfoDict::new(&format!("redis_version:{version}")));
        let refusal = check("6.2.14").unwrap_err().to_string();
        assert_eq!(refusal, "it is Redis 6.2.14, and Redis 7 or Valkey is needed");
        assert!(check("7.0.15").is_ok() && check("10.0.0").is_ok());
    }
}
