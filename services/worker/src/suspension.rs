//! Notices that a timed search did not get its time, because this process or its engine stood still.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use plygrid_drivers::EngineError;
use plygrid_model::Evaluation;

const HEARTBEAT: Duration = Duration::from_millis(50);
/// A busy machine holds any process up for this long now and then.
const HICCUP: Duration = Duration::from_millis(250);
/// No position slows an engine down so many times.
const CRAWL: f64 = 20.0;

/// Runs a search that is given `movetime`, and says whether it was suspended. `speed` is the
/// engine's usual nodes a second.
pub(crate) fn watch(
    movetime: Option<Duration>,
    speed: Option<u64>,
    search: impl FnOnce() -> Result<Evaluation, EngineError>,
) -> Result<(Evaluation, bool), EngineError> {
    let Some(movetime) = movetime else { return Ok((search()?, false)) };
    let started = Instant::now();
    let (found, longest_pause) = with_heartbeat(started, search);
    let (found, took) = (found?, started.elapsed());
    let usual_nodes = speed.unwrap_or(0) as f64 * took.as_secs_f64();
    let was_suspended = longest_pause > HICCUP.max(movetime / 10)
        || took > movetime + HICCUP.max(movetime / 2)
        || (took > HICCUP && (found.nodes.0 as f64) < usual_nodes / CRAWL);
    Ok((found, was_suspended))
}

/// Does `work`, and returns the longest time for which this process did not run meanwhile.
fn with_heartbeat<T>(started: Instant, work: impl FnOnce() -> T) -> (T, Duration) {
    let (working, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let heart = scope.spawn(move || {
            let (mut last, mut longest) = (started, Duration::ZERO);
            loop {
                let goes_on = ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout);
                let now = Instant::now();
                (last, longest) = (now, longest.max(now - last));
                if !goes_on {
                    return longest;
                }
            }
        });
        let result = work();
        drop(working);
        (result, heart.join().unwrap_or_default())
    })
}
