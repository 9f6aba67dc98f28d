//! Standard error: messages, logs and live displays, kept from overwriting each other.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::{env, fmt};

use indicatif::{MultiProgress, ProgressBar};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use crate::exit::usage;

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

struct AboveDisplays;

impl Write for AboveDisplays {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        DISPLAYS.suspend(|| io::stderr().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub enum LogStyle {
    /// Warnings only, as `warning: ...`.
    Command,
    /// Everything of note, with the time.
    Service,
}

/// `PLYGRID_LOG` overrides what is logged, in the syntax of `RUST_LOG`.
pub fn start_logging(style: LogStyle) -> anyhow::Result<()> {
    let default = match style {
        LogStyle::Command => "warn",
        LogStyle::Service => "warn,plygrid=info",
    };
    let filter = EnvFilter::try_new(env::var("PLYGRID_LOG").as_deref().unwrap_or(default));
    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter.map_err(|error| usage(format_args!("PLYGRID_LOG: {error}")))?)
        .with_writer(|| AboveDisplays)
        .with_target(false)
        .log_internal_errors(false)
        .with_ansi(io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none());
    match style {
        LogStyle::Command => logger.event_format(Plain).init(),
        LogStyle::Service => logger.init(),
    }
    Ok(())
}

struct Plain;

impl<S, N> FormatEvent<S, N> for Plain
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => writer.write_str("error: ")?,
            Level::WARN => writer.write_str("warning: ")?,
            _ => {}
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
