//! Tells a slow search from one that has hung, overrun its limit or run wild.

use std::time::Duration;

use plygrid_model::Limit;

use super::info::Progress;
use crate::{Fault, Timeouts};

/// What an honest engine may add to a limit, since it looks at its limits only now and then.
const SPARE_NODES: u64 = 100_000;
const SPARE_DEPTH: u32 = 4;
const SPARE_TIME: Duration = Duration::from_millis(50);
/// How many times longer than all before it the next step of a search may take.
const STEP_GROWTH: u32 = 50;
/// Ethereal loses a `stop` that closely follows `go`, so it is repeated at doubling intervals.
const FIRST_REPEAT: Duration = Duration::from_millis(5);

/// Watches one search. Its times count from the search's start.
pub struct Watchdog {
    limit: Limit,
    timeouts: Timeouts,
    progress: Progress,
    progressed: Duration,
    heard: Duration,
    pinged: bool,
    stopping: Option<Stopping>,
}

struct Stopping {
    since: Duration,
    repeat_after: Duration,
}

impl Watchdog {
    pub fn new(limit: Limit, timeouts: Timeouts) -> Self {
        let (progress, start) = (Progress::default(), Duration::ZERO);
        Self {
            limit,
            timeouts,
            progress,
            progressed: start,
            heard: start,
            pinged: false,
            stopping: None,
        }
    }

    /// Notes that the engine has written a line, and how far its search has come.
    pub fn hear(&mut self, now: Duration, progress: Progress) {
        (self.heard, self.pinged) = (now, false);
        if progress != self.progress {
            (self.progress, self.progressed) = (progress, now);
        }
    }

    pub fn has_sent_stop(&self) -> bool {
        self.stopping.is_some()
    }

    /// The command that the engine needs now, if any. `halt` asks for the search to end.
    pub fn check(&mut self, now: Duration, halt: bool) -> Result<Option<&'static str>, Fault> {
        let waited = self.timeouts.reply;
        if let Some(stopping) = &mut self.stopping {
            if now - stopping.since > waited {
                return Err(Fault::Unanswered { command: "stop", waited });
            }
            let repeat = now - stopping.since >= stopping.repeat_after;
            stopping.repeat_after *= if repeat { 2 } else { 1 };
            return Ok(repeat.then_some("stop\n"));
        }
        let overran = self.overran_count();
        if overran {
            tracing::warn!(limit = %self.limit, "stopping an engine that overran its limit");
        }
        if halt || overran || self.limit.movetime.is_some_and(|time| now > time + SPARE_TIME) {
            self.stopping = Some(Stopping { since: now, repeat_after: FIRST_REPEAT });
            return Ok(Some("stop\n"));
        }
        let (silent, stalled) = (now - self.heard, now - self.progressed);
        let ping_after = waited / 4;
        if silent > ping_after + waited {
            return Err(Fault::Unanswered { command: "isready", waited });
        }
        let may_stall = self.timeouts.stall + self.progressed * STEP_GROWTH;
        if self.limit.movetime.is_none() && stalled > may_stall {
            return Err(Fault::Stalled(stalled));
        }
        let ping = silent > ping_after && !self.pinged;
        self.pinged |= ping;
        Ok(ping.then_some("isready\n"))
    }

    fn overran_count(&self) -> bool {
        let Progress { depth, nodes, .. } = self.progress;
        self.limit.nodes.is_some_and(|limit| nodes.saturating_sub(SPARE_NODES) / 2 > limit.0)
            || self.limit.depth.is_some_and(|limit| depth.saturating_sub(SPARE_DEPTH) > limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_search_may_be_quiet_for_hours_while_it_answers_isready() {
        let mut watchdog = Watchdog::new(Limit::depth(60), Timeouts::default());
        let progress = Progress { depth: 45, ..Progress::default() };
        watchdog.hear(Duration::from_secs(3600), progress);
        let mut pings = 0;
        for now in (3600..36_000).map(Duration::from_secs) {
            if let Some(command) = watchdog.check(now, false).unwrap() {
                assert_eq!(command, "isready\n");
                watchdog.hear(now, progress);
                pings += 1;
            }
        }
        assert_eq!(pings, 32_399 / 16);
    }
}
