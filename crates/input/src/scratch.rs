//! Room for what grows with the input.

use std::io;

use rusqlite::Connection;

/// A database with one table, such as `seen(key, value, PRIMARY KEY(key))`. Past 64 MiB it goes on
/// in a temporary file, which is gone when the connection is.
pub fn scratch_table(table: &str) -> io::Result<Connection> {
    let database = Connection::open("").map_err(io::Error::other)?;
    let settings =
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536";
    let setup = format!("{settings}; CREATE TABLE {table} WITHOUT ROWID; BEGIN");
    database.execute_batch(&setup).map_err(io::Error::other)?;
    Ok(database)
}
