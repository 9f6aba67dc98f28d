//! Grows a job's tree: its searches go to the fleet, and its log to the storage.

use std::num::NonZero;
use std::sync::Arc;

use plygrid_api::{BatchSettings, BatchTotals, Cost, JobStatus, TreeQuery};
use plygrid_model::EngineId;
use plygrid_tree::{Exploration, Goal, Summary};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::memory::{self, HeldTree};
use super::{log, seed};
use crate::batch::{Analyser, Answers, TreeSearches, headroom};
use crate::error::{Error, Result};
use crate::jobs::deep::{self, SAVE_EVERY};
use crate::jobs::{Job, runner};
use crate::scheduler::Pace;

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
        Ok(tokio::select! {
            searched = search(job, &analyser, Goal::from(&query.options), most_slots) => searched,
            () = job.context().leaving.begun() => Err(Error::shutting_down()),
        })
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
    let settings = seed.settings(options, &analyser.fleet(job.context(), most_slots))?;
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

async fn search(job: &Job, analyser: &Analyser, goal: Goal, most_slots: u32) -> Result<()> {
    let mut searches = TreeSearches::new(job.context(), analyser, most_slots);
    let mut answers = Answers::default();
    loop {
        let advance = move |HeldTree { tree, room, .. }: &mut HeldTree| {
            let new = answers.advance(tree, goal)?;
            room.fit(tree.size() + headroom(tree.settings().width)).map(|()| new)
        };
        let Some(new) = with_held(job, advance).await?? else { return Ok(()) };
        answers = searches.run(new, SAVE_EVERY).await?;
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
