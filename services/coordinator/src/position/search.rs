//! The life of one deep search: leases in, updates out, and the result into the cache.

use std::convert::Infallible;
use std::time::Duration;

use futures_util::future::OptionFuture;
use plygrid_model::{EngineInfo, Evaluation, Skill};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tonic::Status;

use super::conduct::Conductor;
use super::searches::Entry;
use super::snapshot::Snapshot;
use super::stream::News;
use super::subject::{Subject, Terms};
use crate::scheduler::{Origin, slots_for};
use crate::server::shutting_down;
use crate::{Coordinator, engines};

/// Between two updates of the same depth.
pub(super) const UPDATE_GAP: Duration = Duration::from_millis(100);
/// How often a running search stores what it has reached, which is all that a crash can lose.
const STORE_GAP: Duration = Duration::from_secs(2);
/// How long after its time a search waits for slots that are late.
const OVERTIME: Duration = Duration::from_millis(100);
/// How long a search waits for a worker after the last one has left, unless a pool may bring one.
const DESERTED: Duration = Duration::from_secs(10);

pub(super) async fn run(
    coordinator: &Coordinator,
    subject: &Subject,
    origin: Origin,
    entry: Entry<Terms, Snapshot>,
) {
    let slots = slots_for(&coordinator.scheduler.offers().borrow(), &subject.engine.id);
    let mut conductor = Conductor::new(subject, slots);
    let (reached, to_store) = watch::channel(None);
    let store = |found| subject.store(&coordinator.cache, found, false);
    let result = tokio::select! {
        result = search(coordinator, subject, origin, &mut conductor, &entry.publish, reached) => result,
        never = keep_storing(to_store, store) => match never {},
        status = deserted(coordinator, &subject.engine) => Err(status),
        () = entry.abandoned() => Err(Status::cancelled("nobody listens")),
        () = coordinator.shutdown.cancelled() => Err(shutting_down()),
    };
    // Storing comes first, so that whoever has seen the final update finds it in the cache.
    if let Some(found) = conductor.split.answer() {
        coordinator.metrics.searched(found.nodes);
        let found = Evaluation { nodes: conductor.split.nodes_each(), ..found };
        let short_of_time = conductor.was_stalled && subject.terms.limit.movetime.is_some();
        let whole = result.is_ok() && !short_of_time;
        subject.store(&coordinator.cache, found, whole).await;
    }
    let slots = conductor.most_slots;
    let snapshot = |evaluation| Snapshot { evaluation, is_final: true, cached: false, slots };
    entry.publish.send_replace(Some(result.map(snapshot)));
}

async fn search(
    coordinator: &Coordinator,
    subject: &Subject,
    origin: Origin,
    conductor: &mut Conductor<'_>,
    publish: &watch::Sender<News<Snapshot>>,
    reached: watch::Sender<Option<Evaluation>>,
) -> Result<Evaluation, Status> {
    let limit = subject.terms.limit;
    let scheduler = &coordinator.scheduler;
    let mut claim = scheduler.open_search(origin).await?;
    let mut publisher = Publisher { publish, last: None, due: None };
    // The clock starts with the first slot: time spent waiting for one is not search time.
    let mut started: Option<Instant> = None;
    loop {
        if let Some(plan) = conductor.plan(started.map_or(Duration::ZERO, |at| at.elapsed())) {
            claim.follow(plan).await?;
        }
        let answer = conductor.split.answer();
        let out_of_time = started.zip(limit.movetime).map(|(at, time)| at + time + OVERTIME);
        let out_of_time = out_of_time.filter(|_| answer.is_some());
        if let Some(evaluation) = answer {
            // Slots end on time unless they, or this process, stood still.
            let is_late = out_of_time.is_some_and(|at| at <= Instant::now());
            conductor.was_stalled |= is_late;
            if conductor.split.is_done() || is_late {
                return Ok(evaluation);
            }
            reached.send_replace(Some(Evaluation {
                nodes: conductor.split.nodes_each(),
                ..evaluation.clone()
            }));
            publisher.offer(evaluation, conductor.slots());
        }
        if let Some(message) = conductor.failure() {
            return Err(Status::aborted(message));
        }
        let wake = out_of_time.into_iter().chain(publisher.due).min();
        tokio::select! {
            events = claim.events() => {
                started.get_or_insert_with(Instant::now);
                events?.into_iter().for_each(|(lease, event)| conductor.hear(lease, event));
            }
            () = sleep_until(wake.unwrap_or_else(Instant::now)), if wake.is_some() => {}
        }
    }
}

/// Stores the newest of what a search has `reached` now and then, beside the search so that a slow
/// cache does not hold it up.
pub(super) async fn keep_storing<T: Clone, F: Future<Output = ()>>(
    mut reached: watch::Receiver<Option<T>>,
    store: impl Fn(T) -> F,
) -> Infallible {
    loop {
        sleep(STORE_GAP).await;
        if reached.has_changed().unwrap_or(false) {
            let newest = reached.borrow_and_update().clone();
            OptionFuture::from(newest.map(&store)).await;
        }
    }
}

pub(super) async fn deserted(coordinator: &Coordinator, engine: &EngineInfo) -> Status {
    let (mut offers, id) = (coordinator.scheduler.offers(), &engine.id);
    loop {
        if offers.wait_for(|offers| slots_for(offers, id) == 0).await.is_err() {
            return shutting_down();
        }
        let since = Instant::now();
        while timeout(DESERTED, offers.wait_for(|offers| slots_for(offers, id) > 0)).await.is_err()
        {
            let found = engines::find(coordinator, Skill::Builtin, &engine.name, Some(id));
            if since.elapsed() >= engines::POOL_START
                || !found.is_err_and(|absence| absence.is_expected)
            {
                return Status::failed_precondition(format!("no worker offers {id} any more"));
            }
        }
    }
}

/// Publishes a greater depth at once, and other changes at a pace that people can read.
struct Publisher<'a> {
    publish: &'a watch::Sender<News<Snapshot>>,
    last: Option<(Instant, Evaluation, usize)>,
    /// When a change that has been held back may go out.
    due: Option<Instant>,
}

impl Publisher<'_> {
    fn offer(&mut self, evaluation: Evaluation, slots: usize) {
        self.due = None;
        if let Some((at, last, last_slots)) = &self.last {
            if evaluation.depth < last.depth || (evaluation == *last && slots == *last_slots) {
                return;
            }
            if evaluation.depth == last.depth && at.elapsed() < UPDATE_GAP {
                self.due = Some(*at + UPDATE_GAP);
                return;
            }
        }
        self.last = Some((Instant::now(), evaluation.clone(), slots));
        let snapshot = Snapshot { evaluation, is_final: false, cached: false, slots };
        self.publish.send_replace(Some(Ok(snapshot)));
    }
}
