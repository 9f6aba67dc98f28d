//! Goes through the records in a Redis server and removes some, in steps that stall nobody.

use std::collections::HashSet;
use std::mem;
use std::sync::LazyLock;

use redis::Script;

use super::{RedisStore, name};
use crate::key::Address;
use crate::store::{Bytes, Error};

/// About how many keys one command looks at.
const STEP: usize = 512;

/// `SCAN` repeats a key only if the server's table has shrunk, and then one of the latest.
const REMEMBERED: usize = 1 << 16;

static REMOVE: LazyLock<Script> =
    LazyLock::new(|| Script::new(concat!(include_str!("books.lua"), include_str!("remove.lua"))));

/// How far a walk over the records has got.
#[derive(Debug, Default)]
pub(crate) struct Scan {
    cursor: u64,
    is_over: bool,
    latest: HashSet<Address>,
    before: HashSet<Address>,
}

impl Scan {
    fn is_new(&mut self, address: Address) -> bool {
        if self.latest.len() == REMEMBERED {
            self.before = mem::take(&mut self.latest);
        }
        !self.before.contains(&address) && self.latest.insert(address)
    }
}

impl RedisStore {
    /// The estimate that the bound applies to.
    pub async fn bytes(&self) -> Result<u64, Error> {
        let mut command = redis::cmd("HGET");
        command.arg((self.ledger(), "held"));
        let held: Option<f64> = command.query_async(&mut self.connection.clone()).await?;
        Ok(held.unwrap_or(0.0) as u64)
    }

    /// The next few records. The keys are walked and not the books, which the server may have lost.
    pub async fn next(&self, scan: &mut Scan) -> Result<Option<Vec<(Address, Bytes)>>, Error> {
        while !scan.is_over {
            let mut command = redis::cmd("SCAN");
            command.arg((scan.cursor, "MATCH", names_after(&self.prefix), "COUNT", STEP));
            let keys: Vec<String>;
            (scan.cursor, keys) = command.query_async(&mut self.connection.clone()).await?;
            scan.is_over = scan.cursor == 0;
            let found = keys.iter().filter_map(|key| address(key.strip_prefix(&self.prefix)?));
            let addresses: Vec<_> = found.filter(|&address| scan.is_new(address)).collect();
            if !addresses.is_empty() {
                let records = self.read(&addresses).await?;
                let found = addresses.into_iter().zip(records);
                return Ok(Some(found.filter(|(_, record)| !record.is_empty()).collect()));
            }
        }
        Ok(None)
    }

    pub async fn remove(&self, addresses: &[Address]) -> Result<(), Error> {
        self.strike(addresses.iter().copied().map(name).collect(), true).await
    }

    /// Takes the records that have expired, or that the server has evicted, off the books.
    pub async fn tidy(&self) -> Result<(), Error> {
        // Given no names, the script only drops books that are garbled.
        self.strike(Vec::new(), false).await?;
        let mut cursor = 0_u64;
        loop {
            let mut command = redis::cmd("HSCAN");
            command.arg((self.ledger(), cursor, "MATCH", names_after(""), "COUNT", STEP));
            let fields: Vec<(String, String)>;
            (cursor, fields) = command.query_async(&mut self.connection.clone()).await?;
            self.strike(fields.into_iter().map(|(name, _)| name).collect(), false).await?;
            if cursor == 0 {
                return Ok(());
            }
        }
    }

    async fn strike(&self, names: Vec<String>, delete: bool) -> Result<(), Error> {
        let mut call = self.prepare(&REMOVE);
        Ok(call.arg(delete).arg(names).invoke_async(&mut self.connection.clone()).await?)
    }

    fn ledger(&self) -> String {
        format!("{}ledger", self.prefix)
    }
}

/// The pattern that matches `prefix` and a record's name, and nothing else.
fn names_after(prefix: &str) -> String {
    format!("{prefix}{}", "[0-9a-f]".repeat(16))
}

fn address(name: &str) -> Option<Address> {
    u64::from_str_radix(name, 16).ok().map(|number| Address(number.cast_signed()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_knows_its_latest_keys_and_no_more() {
        let (mut scan, count) = (Scan::default(), 3 * REMEMBERED as i64 + 1);
        assert!((0..count).all(|number| scan.is_new(Address(number))));
        assert!(scan.latest.len() + scan.before.len() <= 2 * REMEMBERED);
        assert!(!(count - REMEMBERED as i64..count).any(|number| scan.is_new(Address(number))));
    }
}
