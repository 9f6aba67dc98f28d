//! One interface to the built-in engine and to UCI engines.
