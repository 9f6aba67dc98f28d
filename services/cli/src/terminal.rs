//! Standard error: messages, logs and live displays, kept from overwriting each other.

use std::fmt;
use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{HumanCount, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

static DISPLAYS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Whether live displays can be seen.
pub fn is_live() -> bool {
    !DISPLAYS.is_hidden()
}

/// Shows `bar` below all messages.
pub fn show(bar: ProgressBar) -> ProgressBar {
    DISPLAYS.add(bar)
}

/// Some lines below all messages, which change, and go when this is dropped.
#[derive(Debug)]
pub struct LiveText(ProgressBar);

impl LiveText {
    /// `None` where it could not be seen.
    pub fn new() -> Option<Self> {
        is_live().then(|| {
            let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
            let bar = ProgressBar::new_spinner().with_style(style);
            Self(show(bar.with_finish(ProgressFinish::AndClear)))
        })
    }

    pub fn set(&self, text: &str) {
        self.0.set_message(fit_to_screen(text));
        self.0.force_draw();
    }
}

/// A live display can be redrawn only if it neither wraps nor scrolls.
fn fit_to_screen(text: &str) -> String {
    let (rows, columns) = console::Term::stderr().size();
    let lines = text.lines().take(usize::from(rows).saturating_sub(3));
    let lines: Vec<_> =
        lines.map(|line| console::truncate_str(line, columns.into(), "…")).collect();
    // The terminal's echo of Ctrl-C pushes the display down, and its first line is never erased.
    format!(" \n{}", lines.join("\n"))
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
