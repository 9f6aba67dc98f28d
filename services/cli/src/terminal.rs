//! Standard error: messages, logs and live displays, kept from overwriting each other.

use std::fmt;
use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{HumanCount, MultiProgress, ProgressBar};

static DISPLAYS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Whether live displays can be seen.
pub fn is_live() -> bool {
    !DISPLAYS.is_hidden()
}

/// Shows `bar` below all messages.
pub fn show(bar: ProgressBar) -> ProgressBar {
    DISPLAYS.add(bar)
}

pub fn say(message: impl fmt::Display) {
    // With standard error gone there is nowhere to complain.
    let _ = AboveDisplays.write_all(format!("{message}\n").as_bytes());
}

/// `1 position` or `1,204 positions`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

/// Standard error.
pub struct AboveDisplays;

impl Write for AboveDisplays {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        DISPLAYS.suspend(|| io::stderr().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
