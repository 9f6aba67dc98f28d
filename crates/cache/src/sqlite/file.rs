//! Recognises, creates and repairs a cache file, and keeps SQLite away from any other file.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use crate::FORMAT;
use crate::store::{Error, PATIENCE};

const APPLICATION_ID: u32 = u32::from_be_bytes(*b"PLYG");
pub(super) const PAGE_BYTES: i64 = 4096;

/// A record's `serial` is the bytes written up to it, and those up to `settled_to` are settled.
const SCHEMA: &str = "
    CREATE TABLE records (
        serial INTEGER PRIMARY KEY,
        address INTEGER NOT NULL UNIQUE,
        settled INTEGER NOT NULL DEFAULT 0,
        worth REAL NOT NULL,
        record BLOB NOT NULL
    );
    CREATE INDEX eviction_order ON records (worth) WHERE settled;
    CREATE TABLE totals (written INTEGER NOT NULL, settled_to INTEGER NOT NULL, work REAL NOT NULL);
    INSERT INTO totals VALUES (0, 0, 0);";

pub(super) fn open(path: &Path) -> Result<Connection, Error> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut connection = connect(path)?;
    initialise(&mut connection)?;
    Ok(connection)
}

/// Opens a cache that is there already, if need be only for reading.
pub(super) fn open_existing(path: &Path) -> Result<Connection, Error> {
    if !check_header(path, File::options().read(true))? {
        return Err(Error::Absent);
    }
    // A connection that asked only to read would leave the log's files behind.
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(PATIENCE)?;
    check_format(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)?;
    Ok(connection)
}

pub(super) fn is_damage(error: &Error) -> bool {
    matches!(error, Error::Sqlite(error) if matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
    ))
}

/// Starts a damaged cache afresh, in place, since another run may have it open. Returns what to
/// tell the user.
pub(super) fn empty_if_damaged(path: &Path, error: Error) -> Error {
    if is_damage(&error) && empty(path).is_ok() { Error::Emptied } else { error }
}

fn empty(path: &Path) -> Result<(), Error> {
    let mut connection = connect(path)?;
    // Trying to read the schema makes the reset go through the log that other runs read.
    let _ = connection.prepare("SELECT 1 FROM sqlite_schema");
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    connection.execute_batch("VACUUM")?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
    initialise(&mut connection)
}

fn connect(path: &Path) -> Result<Connection, Error> {
    check_header(path, File::options().read(true).write(true))?;
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    Ok(connection)
}

/// Accepts a missing file, an empty one or a cache, and says whether it is a cache. SQLite is not
/// asked, because merely opening another program's database can make it write there.
fn check_header(path: &Path, access: &OpenOptions) -> Result<bool, Error> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        Err(error) => return Err(error.into()),
        Ok(metadata) if !metadata.is_file() => return Err(Error::ForeignFile),
        Ok(_) => {}
    }
    let mut header = Vec::new();
    access.open(path)?.take(100).read_to_end(&mut header)?;
    let field = |at: usize| Some(u32::from_be_bytes(*header.get(at..)?.first_chunk()?));
    match (field(68), field(60)) {
        _ if header.is_empty() => Ok(false),
        (Some(APPLICATION_ID), Some(format)) if header.starts_with(b"SQLite format 3\0") => {
            check_format(format).map(|()| true)
        }
        _ => Err(Error::ForeignFile),
    }
}

fn check_format(format: u32) -> Result<(), Error> {
    if format == u32::from(FORMAT) { Ok(()) } else { Err(Error::OtherFormat(format)) }
}

/// Creates the tables before the log is switched on, so that the file's first bytes name it.
fn initialise(connection: &mut Connection) -> Result<(), Error> {
    connection.pragma_update(None, "page_size", PAGE_BYTES)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    match transaction.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => {
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
            transaction.execute_batch(SCHEMA)?;
        }
        format => check_format(format)?,
    }
    transaction.commit()?;

    // These changes fail at once, without waiting, while another run is making them too.
    let deadline = Instant::now() + PATIENCE;
    while let Err(error) = configure(connection) {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || Instant::now() > deadline {
            return Err(error.into());
        }
        sleep(Duration::from_millis(5));
    }
    Ok(())
}

fn configure(connection: &Connection) -> rusqlite::Result<()> {
    // Only a file that is built with this setting can give pages back when the bound is lowered.
    if connection.pragma_query_value(None, "auto_vacuum", |row| row.get(0)) == Ok(0) {
        connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")?;
    }
    // A commit then survives the process without a sync. A power cut may lose the last few.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
}
