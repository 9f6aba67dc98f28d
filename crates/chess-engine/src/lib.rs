//! The built-in alpha-beta chess engine.
