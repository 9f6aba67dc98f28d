//! Reads, swaps and evicts the records of an open cache file.

use rusqlite::{Connection, OptionalExtension, Result, Statement, TransactionBehavior};

use super::file::PAGE_BYTES;
use crate::key::Address;
use crate::retention::{Retention, TIDY_STEP};
use crate::store::{Bytes, Swap, Swapped};

/// What SQLite spends on a record's row and its places in two indexes.
const OVERHEAD_BYTES: i64 = 64;

/// The most that the write-ahead log takes of the bound.
const MAX_LOG_BYTES: u64 = 32 << 20;

/// Records evicted between two looks at the file's size.
const EVICT_AT_ONCE: u32 = 16;

const SELECT: &str = "SELECT record FROM records WHERE address = ?";

pub(super) struct Database {
    connection: Connection,
    retention: Retention,
}

impl Database {
    pub fn new(connection: Connection, max_bytes: u64) -> Result<Self> {
        let log_bytes = (max_bytes / 4).min(MAX_LOG_BYTES);
        // The other half is for the transaction that crosses the mark.
        let checkpoint_pages = (log_bytes.cast_signed() / 2 / PAGE_BYTES).max(1);
        connection.pragma_update(None, "wal_autocheckpoint", checkpoint_pages)?;
        connection.pragma_update(None, "journal_size_limit", log_bytes * 3 / 4)?;
        Ok(Self { connection, retention: Retention::new(max_bytes - log_bytes) })
    }

    pub fn read(&mut self, addresses: &[Address]) -> Result<Vec<Bytes>> {
        read(&mut self.connection, addresses)
    }

    pub fn swap(&mut self, swaps: &[Swap]) -> Result<Swapped> {
        let retention = self.retention;
        let tx = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (mut written, settled_to, mut work): (i64, i64, f64) = tx
            .prepare_cached("SELECT written, settled_to, work FROM totals")?
            .query_row([], |row| row.try_into())?;

        let mut conflicts = Vec::with_capacity(swaps.len());
        let mut select = tx.prepare_cached(SELECT)?;
        let mut replace = tx.prepare_cached(
            "REPLACE INTO records (serial, address, worth, record) VALUES (?, ?, ?, ?)",
        )?;
        for Swap { address, expected, record, nodes } in swaps {
            let found = find(&mut select, *address)?;
            if found == *expected {
                written = written.saturating_add(record.len() as i64 + OVERHEAD_BYTES);
                work += nodes.0 as f64;
                replace.execute((written, address.0, work + retention.lead(*nodes), record))?;
            }
            conflicts.push((found != *expected).then_some(found));
        }
        drop((select, replace));

        let due = written.saturating_sub(retention.recent_bytes());
        let settled_to = settle(&tx, settled_to, due)?;
        let tidy = settled_to >= due && evict(&tx, retention.bytes / PAGE_BYTES)?;
        tx.prepare_cached("UPDATE totals SET written = ?, settled_to = ?, work = ?")?
            .execute((written, settled_to, work))?;
        tx.commit()?;
        Ok(Swapped { conflicts, tidy })
    }
}

pub(super) fn read(connection: &mut Connection, addresses: &[Address]) -> Result<Vec<Bytes>> {
    let transaction = connection.transaction()?;
    let mut select = transaction.prepare_cached(SELECT)?;
    addresses.iter().map(|&address| find(&mut select, address)).collect()
}

fn find(select: &mut Statement, address: Address) -> Result<Bytes> {
    let bytes = |row: &rusqlite::Row| Ok(row.get_ref(0)?.as_bytes().unwrap_or_default().to_vec());
    Ok(select.query_row([address.0], bytes).optional()?.unwrap_or_default())
}

/// Settles a step's worth of the records after `from` and up to `due`, and returns how far it got.
fn settle(connection: &Connection, from: i64, due: i64) -> Result<i64> {
    let step_end: Option<i64> = connection
        .prepare_cached(
            "SELECT serial FROM records WHERE serial > ? AND serial <= ?
             ORDER BY serial LIMIT 1 OFFSET ?",
        )?
        .query_row((from, due, TIDY_STEP), |row| row.get(0))
        .optional()?;
    let to = step_end.unwrap_or(due).max(from);
    connection
        .prepare_cached("UPDATE records SET settled = 1 WHERE serial > ? AND serial <= ?")?
        .execute((from, to))?;
    Ok(to)
}

/// Evicts up to a step's worth of records, and says whether the file then fits in `max_pages`.
fn evict(connection: &Connection, max_pages: i64) -> Result<bool> {
    let count = |sql| connection.prepare_cached(sql)?.query_row([], |row| row.get::<_, i64>(0));
    let pages = count("PRAGMA page_count")?;
    if pages <= max_pages {
        return Ok(true);
    }
    let delete = |order: &str| {
        let sql = format!(
            "DELETE FROM records WHERE serial IN
             (SELECT serial FROM records {order} LIMIT {EVICT_AT_ONCE})"
        );
        connection.prepare_cached(&sql)?.execute([])
    };
    // A few spare pages let the next writes in without growing and cutting the file each time.
    let excess = pages - max_pages;
    let wanted = excess + (max_pages / 64).min(32);
    let mut fits = false;
    for _ in 0..TIDY_STEP / EVICT_AT_ONCE {
        fits = count("PRAGMA freelist_count")? >= wanted
            || (delete("WHERE settled ORDER BY worth")? == 0 && delete("ORDER BY serial")? == 0);
        if fits {
            break;
        }
    }
    // The pragma gives one page back for each row that is read from it.
    connection.pragma(None, "incremental_vacuum", excess, |_| Ok(()))?;
    Ok(fits)
}
