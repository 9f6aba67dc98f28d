//! Decisions about how to split work, with no I/O.
