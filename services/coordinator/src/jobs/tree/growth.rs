//! Grows a job's tree: its searches go to the fleet, and its log to the storage.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use plygrid_api::{BatchSettings, BatchTotals, Cost, JobStatus, TreeQuery};
use plygrid_model::{EngineId, Evaluation};
use plygrid_tree::{Exploration, Fleet, Goal, ROUNDS_UNDER_WAY, Summary};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::memory::{self, HeldTree};
use super::{log, seed};
use crate::batch::Analyser;
use crate::error::{Error, Result};
use crate::jobs::deep::{self, SAVE_EVERY};
use crate::jobs::{Job, runner};
use crate::scheduler::{Pace, slots_for};

/// A tree grows only while it has room for so many more positions, among them all that are under
/// way, so that the last of it can still be opened and read.
fn headroom(width: u32) -> u32 {
    500 + ROUNDS_UNDER_WAY as u32 * width
}

pub(in crate::jobs) async fn grow(
    job: &Arc<Job>,
    query: &TreeQuery,
    most_slots: Option<NonZero<u32>>,
) -> Result<()> {
    seed::gather(job, query).await?;
    check_room(job).await?;
    // For as long as this lives, the copy in memory is the tree.
    let grower = Arc::new(());
    let most_slots = most_slots.map_or(u32::MAX, NonZero::get);
    let analyser = open(job, query, most_slots, &grower).await?;
    let stopped = CancellationToken::new();
    let searching = async {
        let _stopping = stopped.drop_guard_ref();
        Ok(search(job, &analyser, Goal::from(&query.options), most_slots as usize).await)
    };
    // What was found before a failure is saved too.
    let (searched, ()) = tokio::try_join!(searching, keep_saving(job, &stopped))?;
    // Where two trees have run out of room, one can go on once the other has gone.
    let mut place = job.tree.lock().await;
    *place = place.take().filter(|_| searched.is_ok()).map(HeldTree::saved);
    searched
}

/// Fails, before any of the tree is read, unless it could grow for a while.
async fn check_room(job: &Job) -> Result<()> {
    let Summary { positions, width, .. } = deep::headway(job).await?.tree.unwrap_or_default();
    let unread = if job.tree.lock().await.is_some() { 0 } else { positions };
    memory::new_room(job).fit(unread + 2 * headroom(width))
}

/// Takes the tree over, or starts it.
async fn open(
    job: &Arc<Job>,
    query: &TreeQuery,
    most_slots: u32,
    grower: &Arc<()>,
) -> Result<Analyser> {
    let analyser = async |limit, identity: &str| {
        let identity = (!identity.is_empty()).then(|| EngineId::new(identity));
        let engine = runner::pinned_engine(job, identity.as_ref()).await?;
        let mut settings = BatchSettings::for_searches(&engine.name, limit, query.use_cache);
        settings.identity = Some(engine.id);
        let pace = Pace::of_tree(most_slots);
        Analyser::open(job.context(), &job.spec.owner, &settings, pace, None).await
    };
    let take_over = |held: &mut HeldTree| {
        held.room.fit(held.tree.size() + headroom(held.tree.settings().width))?;
        held.tree.recall_searches();
        held.grower = Some(Arc::downgrade(grower));
        Ok::<_, Error>(())
    };
    let begun = memory::lock(job).await?.0.as_ref().map(|held| held.tree.settings().clone());
    if let Some(settings) = begun {
        // The engine comes first, so that a tree which waits for one is not read again and again.
        let analyser = analyser(settings.limit(), &settings.identity).await?;
        memory::lock(job).await?.0.as_mut().map(take_over).ok_or_else(gone)??;
        return Ok(analyser);
    }

    let (options, room) = (&query.options, memory::new_room(job));
    let seed = seed::load(job, &room).await?;
    let aim = seed.tree().aim(options)?;
    let analyser = analyser(seed.limit(options), &seed.earlier().identity).await?;
    let fleet = Fleet {
        title: analyser.engine.title.clone(),
        identity: analyser.engine.id.clone(),
        slots: job.context().engines.expected_slots(&analyser.engine).min(most_slots),
    };
    let settings = seed.settings(options, &fleet)?;
    let mut held = HeldTree::new(Exploration::start(seed, aim, settings), room, 0);
    take_over(&mut held)?;
    *job.tree.lock().await = Some(held);
    Ok(analyser)
}

async fn with_held<T: Send + 'static>(
    job: &Job,
    work: impl FnOnce(&mut HeldTree) -> T + Send + 'static,
) -> Result<T> {
    let mut place = Arc::clone(&job.tree).lock_owned().await;
    let done = spawn_blocking(move || place.as_mut().map(work)).await?;
    done.ok_or_else(gone)
}

fn gone() -> Error {
    Error::internal("the tree has left the memory")
}

async fn search(job: &Job, analyser: &Analyser, goal: Goal, most_slots: usize) -> Result<()> {
    let (mut waiting, mut running) = (VecDeque::new(), FuturesUnordered::new());
    let (mut answers, mut last_look) = (Vec::<(u64, Evaluation)>::new(), Instant::now());
    let offers = job.context().scheduler.offers();
    loop {
        // Time without a worker is not the tree's.
        let passed = std::mem::replace(&mut last_look, Instant::now()).elapsed();
        let passed = passed * u32::from(slots_for(&offers.borrow(), &analyser.engine.id) > 0);
        let found = std::mem::take(&mut answers);
        let advance = move |HeldTree { tree, room, .. }: &mut HeldTree| {
            tree.pass(passed);
            for (number, found) in &found {
                tree.record(*number, found).map_err(Error::internal)?;
            }
            let new = tree.advance(goal).map_err(Error::internal)?;
            room.fit(tree.size() + headroom(tree.settings().width))?;
            Ok::<_, Error>((!tree.is_done(goal)).then_some(new))
        };
        let Some(new) = with_held(job, advance).await?? else { return Ok(()) };
        waiting.extend(new);
        let free = most_slots.saturating_sub(running.len()).min(waiting.len());
        running.extend(waiting.drain(..free).map(|search| analyser.search(search)));
        // A tree that runs for a time must see it end, however long its searches take.
        let mut next = timeout(SAVE_EVERY, running.next()).await.ok().flatten();
        while let Some(answer) = next {
            answers.push(answer?);
            next = running.next().now_or_never().flatten();
        }
    }
}

/// Saves beside the searches, so that a slow storage does not hold them up, and once after them.
async fn keep_saving(job: &Job, stopped: &CancellationToken) -> Result<()> {
    loop {
        let is_last = timeout(SAVE_EVERY, stopped.cancelled()).await.is_ok();
        let take = move |held: &mut HeldTree| {
            (is_last || held.tree.has_news()).then(|| {
                held.pieces += 1;
                (held.pieces - 1, held.tree.take_log(), held.tree.summary())
            })
        };
        if let Some((number, piece, summary)) = with_held(job, take).await? {
            log::append(&job.files, number, &piece).await?;
            deep::publish(job, headway(summary)).await?;
        }
        if is_last {
            return Ok(());
        }
    }
}

fn headway(summary: Summary) -> JobStatus {
    let cost = Cost { positions: summary.positions.into(), nodes: summary.nodes, cache_hits: 0 };
    let totals = BatchTotals { cost, ..BatchTotals::default() };
    JobStatus { totals, elapsed: summary.elapsed, tree: Some(summary), ..JobStatus::default() }
}
