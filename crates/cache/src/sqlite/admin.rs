//! Goes through the records of a cache file and removes some, in steps that stall nobody.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::{database, file};
use crate::key::Address;
use crate::store::{Bytes, Error};

/// The records, or the pages, of one transaction.
const STEP: i64 = 2048;

/// Writers wait while the log is cut, so that is given up soon if somebody is reading.
const LOG_PATIENCE: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub(crate) struct FileAdmin {
    path: PathBuf,
    connection: Arc<Mutex<Connection>>,
}

impl FileAdmin {
    /// Reads all of the file, since a walk would miss some kinds of damage.
    pub async fn open(path: &Path) -> Result<Self, Error> {
        // A bare name could be one of SQLite's own, such as `:memory:`.
        let path = std::path::absolute(path)?;
        blocking(move || {
            let connection = file::open_existing(&path)?;
            let verdict: String =
                connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            if verdict != "ok" {
                return Err(Error::Damaged(verdict.lines().last().unwrap_or_default().to_owned()));
            }
            connection.pragma_update(None, "synchronous", "NORMAL")?;
            Ok(Self { path: path.canonicalize()?, connection: Arc::new(Mutex::new(connection)) })
        })
        .await
    }

    /// The file and its write-ahead log.
    pub fn bytes(&self) -> Result<u64, Error> {
        let mut log = self.path.clone().into_os_string();
        log.push("-wal");
        Ok(fs::metadata(&self.path)?.len() + fs::metadata(log).map_or(0, |log| log.len()))
    }

    /// The next few records from the address `from` on, which moves past them. Unlike its serial,
    /// a record's address stays when it is rewritten, so none is met twice or missed.
    pub async fn next(
        &self,
        from: &mut Option<i64>,
    ) -> Result<Option<Vec<(Address, Bytes)>>, Error> {
        let Some(first) = *from else { return Ok(None) };
        let read = move |connection: &mut Connection| {
            let mut select = connection.prepare_cached(
                "SELECT address, record FROM records WHERE address >= ? ORDER BY address LIMIT ?",
            )?;
            let rows = select.query_map((first, STEP), |row| {
                Ok((Address(row.get(0)?), row.get_ref(1)?.as_bytes().unwrap_or_default().to_vec()))
            })?;
            Ok(rows.collect::<Result<Vec<_>, _>>()?)
        };
        let records = self.with(read).await?;
        let Some(&(Address(last), _)) = records.last() else { return Ok(None) };
        if last < first {
            return Err(Error::Damaged("its index is out of order".to_owned()));
        }
        *from = last.checked_add(1);
        Ok(Some(records))
    }

    pub async fn read(&self, addresses: Vec<Address>) -> Result<Vec<Bytes>, Error> {
        self.with(move |connection| Ok(database::read(connection, &addresses)?)).await
    }

    /// The totals count what was ever written, and so stay as they are.
    pub async fn remove(&self, addresses: Vec<Address>) -> Result<(), Error> {
        self.with(move |connection| {
            write(connection, |transaction| {
                let mut delete =
                    transaction.prepare_cached("DELETE FROM records WHERE address = ?")?;
                addresses.iter().try_for_each(|address| delete.execute([address.0]).map(drop))
            })
        })
        .await
    }

    /// Gives the free pages back to the file system.
    pub async fn tidy(&self) -> Result<(), Error> {
        self.with(|connection| {
            let free: i64 =
                connection.pragma_query_value(None, "freelist_count", |row| row.get(0))?;
            for _ in 0..=free / STEP {
                // The pragma gives one page back for each row that is read from it.
                write(connection, |tx| tx.pragma(None, "incremental_vacuum", STEP, |_| Ok(())))?;
            }
            connection.busy_timeout(LOG_PATIENCE)?;
            Ok(connection.pragma(None, "wal_checkpoint", "TRUNCATE", |_| Ok(()))?)
        })
        .await
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let connection = Arc::clone(&self.connection);
        blocking(move || work(&mut connection.lock().unwrap_or_else(PoisonError::into_inner))).await
    }
}

/// SQLite's lock has no queue, so a pause after each write gives the other runs their turn.
fn write(
    connection: &mut Connection,
    change: impl FnOnce(&Transaction) -> rusqlite::Result<()>,
) -> Result<(), Error> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let start = Instant::now();
    change(&transaction)?;
    transaction.commit()?;
    sleep(start.elapsed() / 2);
    Ok(())
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    match tokio::task::spawn_blocking(work).await.map_err(std::io::Error::from)? {
        Err(error) if file::is_damage(&error) => Err(Error::Damaged(error.to_string())),
        result => result,
    }
}
