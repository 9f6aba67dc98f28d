//! Collects what the cache logs. Each test has a thread, and a runtime on it, to itself.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::Once;

thread_local!(static LOG: RefCell<String> = RefCell::default());

struct ThreadLog;

impl Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.with_borrow_mut(|log| log.push_str(&String::from_utf8_lossy(bytes)));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| tracing_subscriber::fmt().with_ansi(false).with_writer(|| ThreadLog).init());
}

/// Asserts that one line was logged since the last look, and returns it.
#[track_caller]
pub fn expect_one(level: &str, text: &str) -> String {
    let log = LOG.take();
    assert!(log.lines().count() == 1 && log.contains(level) && log.contains(text), "{log:?}");
    log
}

#[track_caller]
pub fn expect_nothing() {
    assert_eq!(LOG.take(), "");
}
