//! The position cache, in Redis or in a SQLite file.
