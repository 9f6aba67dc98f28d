//! The life of one search, whatever its planner: slots in, updates out, and results into the cache.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use plygrid_model::{Capability, EngineInfo, Found};
use plygrid_plan::{Planner, TaskLength};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::request::Request;
use super::shared::SharedSearch;
use super::slots::LeasedSlots;
use super::snapshot::Snapshot;
use crate::context::Context;
use crate::engines::POOL_START;
use crate::error::{Error, ErrorKind, Result};
use crate::scheduler::{Origin, slots_for};

/// Between two updates of the same depth.
const UPDATE_GAP: Duration = Duration::from_millis(100);
/// How often a running search stores what it has reached, which is all that a crash can lose.
const STORE_GAP: Duration = Duration::from_secs(2);
/// How long after its time a search waits for long tasks that are late.
const OVERTIME: Duration = Duration::from_millis(100);
/// How long a search waits for a worker after the last one has left, unless a pool may bring one.
const WORKER_PATIENCE: Duration = Duration::from_secs(10);

/// Searches until that ends for any reason, and then publishes exactly one last word.
pub(super) async fn run(
    context: Context,
    request: Arc<Request>,
    planner: Box<dyn Planner>,
    origin: Origin,
    shared: SharedSearch,
) {
    let mut slots = LeasedSlots::new(&request, planner);
    let (reached, to_store) = watch::channel(None);
    let publish = |planner: &dyn Planner, snapshot| {
        reached.send_replace(planner.worth_keeping().pop());
        shared.publish(Ok(snapshot));
    };
    let result = tokio::select! {
        result = search(&context, &request, origin, &mut slots, publish) => result,
        never = keep_storing(&context, &request, to_store) => match never {},
        error = engine_gone(&context, &request.engine) => Err(error),
        () = shared.abandoned() => Err(Error::new(ErrorKind::Cancelled, "nobody listens")),
        () = context.shutdown.cancelled() => Err(Error::shutting_down()),
    };
    context.metrics.searched(slots.planner.spent());
    // Storing comes first, so that whoever has seen the final update finds it in the cache.
    let was_short_of_time = slots.was_stalled && request.query.limit.movetime.is_some();
    for found in slots.planner.worth_keeping() {
        request.store(&context.cache, found, result.is_ok() && !was_short_of_time).await;
    }
    let last = |found| Snapshot { found, is_final: true, cached: false, slots: slots.most };
    shared.publish(result.map(last));
}

/// Feeds the planner until it is done or the time is up, and returns its last answer.
async fn search(
    context: &Context,
    request: &Request,
    origin: Origin,
    slots: &mut LeasedSlots<'_>,
    publish: impl Fn(&dyn Planner, Snapshot),
) -> Result<Found> {
    let mut claim = context.slots.open_search(origin).await?;
    let mut pacer = UpdateThrottle::default();
    let time = request.query.limit.movetime.map(|time| match slots.planner.task_length() {
        TaskLength::Short => time,
        TaskLength::Long => time + OVERTIME,
    });
    loop {
        let end = slots.started.zip(time).map(|(started, time)| started + time);
        if end.is_some_and(|end| end <= Instant::now())
            && let Some(found) = slots.planner.answer()
        {
            // Long tasks end on time unless they, or this process, stood still. Timed steps always
            // end here, but their statistics are cached by their count, whatever this says.
            slots.was_stalled = true;
            return Ok(found);
        }
        if let Some(plan) = slots.plan(Instant::now()) {
            claim.follow(plan).await?;
        }
        if slots.planner.is_done()
            && let Some(found) = slots.planner.answer()
        {
            return Ok(found);
        }
        if let Some(snapshot) = pacer.next_update(&*slots.planner, slots.count()) {
            publish(&*slots.planner, snapshot);
        }
        if let Some(cause) = slots.failure() {
            return Err(Error::new(ErrorKind::Aborted, cause));
        }
        // A search without an answer goes on past its time, until it has one.
        let wake = end.filter(|_| pacer.last.is_some()).into_iter().chain(pacer.due).min();
        tokio::select! {
            events = claim.events() => for (lease, event) in events? {
                slots.record(lease, event, Instant::now());
            },
            () = sleep_until(wake.unwrap_or_else(Instant::now)), if wake.is_some() => {}
        }
    }
}

/// Stores the newest of what a search has `reached` now and then, beside the search so that a slow
/// cache does not hold it up.
async fn keep_storing(
    context: &Context,
    request: &Request,
    mut reached: watch::Receiver<Option<Found>>,
) -> Infallible {
    loop {
        sleep(STORE_GAP).await;
        let is_new = reached.has_changed().unwrap_or(false);
        let newest = is_new.then(|| reached.borrow_and_update().clone()).flatten();
        if let Some(found) = newest {
            request.store(&context.cache, found, false).await;
        }
    }
}

/// Waits until no worker has offered `engine` for too long.
async fn engine_gone(context: &Context, engine: &EngineInfo) -> Error {
    let mut offers = context.slots.offers();
    let id = &engine.id;
    while offers.wait_for(|offers| slots_for(offers, id) == 0).await.is_ok() {
        let since = Instant::now();
        while timeout(WORKER_PATIENCE, offers.wait_for(|offers| slots_for(offers, id) > 0))
            .await
            .is_err()
        {
            let found = context.engines.find(Capability::Builtin, &engine.name, Some(id));
            let is_expected = found.is_err_and(|missing| missing.is_expected);
            if !is_expected || since.elapsed() >= POOL_START {
                return Error::new(
                    ErrorKind::Precondition,
                    format!("no worker offers {id} any more"),
                );
            }
        }
    }
    Error::shutting_down()
}

/// Lets a greater depth out at once, and other changes at a pace that people can read.
#[derive(Default)]
struct UpdateThrottle {
    /// The last update, its depth and its time.
    last: Option<(Snapshot, u32, Instant)>,
    /// When a change that has been held back may go out.
    due: Option<Instant>,
}

impl UpdateThrottle {
    fn next_update(&mut self, planner: &dyn Planner, slots: usize) -> Option<Snapshot> {
        let now = Instant::now();
        let same_depth = self.last.as_ref().filter(|(_, depth, _)| planner.depth() == *depth);
        self.due = same_depth.map(|(.., at)| *at + UPDATE_GAP).filter(|&due| now < due);
        // Merging many trees is costly, so the planner is asked only when its answer can go out.
        if self.due.is_some() {
            return None;
        }
        let update = Snapshot { found: planner.answer()?, is_final: false, cached: false, slots };
        if self.last.as_ref().is_some_and(|(last, ..)| *last == update) {
            return None;
        }
        self.last = Some((update.clone(), planner.depth(), now));
        Some(update)
    }
}
