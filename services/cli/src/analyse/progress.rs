//! Shows how far a run has come: a bar on a terminal, a line now and then elsewhere.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use plygrid_batch::Evaluated;
use plygrid_output::Totals;
use tokio::sync::watch;

use crate::terminal;

const REDRAW_EVERY: Duration = Duration::from_millis(200);
const LOG_EVERY: Duration = Duration::from_secs(10);
const STEPS: u64 = 1000;

/// What is known about where the run will end.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub bytes: Option<u64>,
    pub games: Option<u64>,
    /// Those that an earlier run has finished.
    pub games_before: u64,
}

impl Extent {
    /// The share that was done when this run began, and the share that is done now.
    fn shares(self, reached: Evaluated) -> Option<(f64, f64)> {
        let shares = |(from, to): (f64, f64), all: Option<u64>| {
            let all = all?.max(1) as f64;
            Some((from / all, (to / all).min(1.0)))
        };
        let first = if self.games_before == 0 { 0 } else { reached.offsets.0 };
        let bytes = (first as f64, reached.offsets.1 as f64);
        let games = (self.games_before as f64, self.games_before as f64 + reached.games);
        let known = [shares(bytes, self.bytes), shares(games, self.games)].into_iter().flatten();
        known.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// The furthest that the written games and the evaluated positions have been.
fn furthest(before: Evaluated, totals: &Totals, evaluated: Evaluated) -> Evaluated {
    let first = if totals.games() > 0 { totals.offsets.0 } else { evaluated.offsets.0 };
    Evaluated {
        positions: before.positions.max(totals.cost.positions).max(evaluated.positions),
        games: before.games.max(totals.games() as f64).max(evaluated.games),
        offsets: (first, before.offsets.1.max(totals.offsets.1).max(evaluated.offsets.1)),
    }
}

/// Runs until it is dropped, which clears the bar.
pub async fn show(
    totals: watch::Receiver<Totals>,
    evaluated: watch::Receiver<Evaluated>,
    extent: Extent,
) -> Infallible {
    let mut reached = Evaluated::default();
    let started = Instant::now();
    let bar = terminal::is_live().then(|| bar(extent));
    loop {
        tokio::time::sleep(if bar.is_some() { REDRAW_EVERY } else { LOG_EVERY }).await;
        let totals = *totals.borrow();
        reached = furthest(reached, &totals, *evaluated.borrow());
        let share = extent.shares(reached).map(|(_, now)| now);
        let status = status(&totals, reached, extent, started.elapsed());
        match (&bar, share) {
            (Some(bar), _) => {
                bar.set_position((share.unwrap_or(0.0) * STEPS as f64) as u64);
                bar.set_message(status);
            }
            (None, Some(share)) => terminal::say(format_args!("{:.0}%: {status}", 100.0 * share)),
            (None, None) => terminal::say(status),
        }
    }
}

fn bar(extent: Extent) -> ProgressBar {
    let open_ended = extent.bytes.is_none() && extent.games.is_none();
    let template =
        if open_ended { "{wide_msg}" } else { "{bar:12.cyan/blue} {percent:>2}% {wide_msg}" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    terminal::show(ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear))
}

fn status(totals: &Totals, reached: Evaluated, extent: Extent, elapsed: Duration) -> String {
    let cost = totals.cost;
    let mut status = format!(
        "{} games, {} positions/s, {}% cached",
        HumanCount(extent.games_before + totals.games()),
        HumanCount((reached.positions as f64 / elapsed.as_secs_f64()) as u64),
        100 * cost.cache_hits / cost.positions.max(1),
    );
    let left = extent
        .shares(reached)
        .map(|(from, now)| elapsed.as_secs_f64() * (1.0 - now) / (now - from));
    if let Some(left) = left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
        status += &format!(", {} left", HumanDuration(left));
    }
    status
}

#[cfg(test)]
mod tests {
    use plygrid_api::Cost;

    use super::*;

    #[test]
    fn time_left_follows_whichever_end_is_nearer() {
        let cost = Cost { positions: 12_000, cache_hits: 1_500, ..Cost::default() };
        let totals = Totals { analysed: 100, offsets: (10, 1_000), cost, ..Totals::default() };
        let extent = Extent { bytes: Some(1_000_000), games: Some(1400), games_before: 1000 };
        assert_eq!(
            status(
                &totals,
                furthest(Evaluated::default(), &totals, Evaluated::default()),
                extent,
                Duration::from_secs(10)
            ),
            "1,100 games, 1,200 positions/s, 12% cached, 30 seconds left"
        );
    }

    #[test]
    fn positions_count_before_their_game_ends() {
        let extent = Extent { bytes: Some(1000), games: None, games_before: 0 };
        let (totals, none) = (Totals::default(), Evaluated::default());
        let reached =
            furthest(none, &totals, Evaluated { positions: 20, games: 0.25, offsets: (0, 250) });
        assert_eq!(furthest(reached, &totals, none), reached);
        assert_eq!(
            status(&totals, reached, extent, Duration::from_secs(10)),
            "0 games, 2 positions/s, 0% cached, 30 seconds left"
        );
    }

    #[test]
    fn no_time_is_promised_before_the_first_position() {
        let extent = Extent { bytes: Some(9), games: None, games_before: 0 };
        let status =
            status(&Totals::default(), Evaluated::default(), extent, Duration::from_secs(1));
        assert_eq!(status, "0 games, 0 positions/s, 0% cached");
    }
}
