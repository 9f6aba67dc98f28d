//! Leases a job's parts one after another, analyses them and stores the results.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use plygrid_api::v1::JobState;
use plygrid_api::{Backoff, BatchSettings, v1};
use plygrid_batch::part::{PartReader, PartWriter, Stored, render};
use plygrid_batch::{Credit, Fate, Record, Totals};
use plygrid_jobs::Lease;
use plygrid_model::EngineId;
use prost::Message;
use tokio::time::{sleep, timeout};

use super::Trouble;
use super::files::{self, numbered};
use super::job::{Hand, Job};
use crate::batch::{Analyser, GameError, HOPELESS, games_in_flight};
use crate::engines;
use crate::scheduler::slots_for;

pub(super) async fn run(job: &Job, lane: usize) -> Result<(), Trouble> {
    let (hand, holder) = (Hand::Lane(lane), format!("{:016x}-{lane}", job.jobs.instance));
    let (lapse, mut changed, mut idle) =
        (job.jobs.settings.lease, job.changed.subscribe(), Backoff::default());
    loop {
        let mut lease = job.queue.claim(&holder, lapse).await?;
        if lease.is_none() {
            if reconcile(job).await? {
                return job.end(JobState::Done, "").await;
            }
            lease = job.queue.claim(&holder, lapse).await?;
        }
        let Some(lease) = lease else {
            job.memory().troubles.remove(&hand);
            let _ = timeout(idle.next_pause(), changed.changed()).await;
            continue;
        };
        idle = Backoff::default();
        let finished = tokio::select! {
            finished = finish_part(job, hand, lease.part) => finished.map(|()| true),
            () = hold(job, &lease, lapse) => Ok(false),
        };
        job.memory().under_way.remove(&hand);
        if finished? {
            job.count(lease.part).await?;
            job.queue.release(&lease).await?;
        }
    }
}

/// Makes the queue agree with the storage, whatever Redis has lost. Says whether all is done.
async fn reconcile(job: &Job) -> Result<bool, Trouble> {
    let size = job.files.read::<v1::JobSize>(files::SIZE).await?;
    let (input, done) =
        (job.files.numbers(files::INPUT).await?, job.files.numbers(files::DONE).await?);
    if size.is_some_and(|size| done.len() as u64 == size.parts) {
        return Ok(true);
    }
    for &part in done.difference(&job.queue.counted().await?) {
        job.count(part).await?;
    }
    job.queue.add(&Vec::from_iter(input.difference(&done).copied())).await?;
    Ok(false)
}

/// Renews a lease until it turns out to be somebody else's. Without Redis the work goes on: the
/// storage takes only the first result anyway.
async fn hold(job: &Job, lease: &Lease, lapse: Duration) {
    loop {
        sleep(lapse / 3).await;
        if job.queue.renew(lease).await.is_ok_and(|ours| !ours) {
            return;
        }
    }
}

/// Every step can have been taken before, by a coordinator that died or by one that still lives.
async fn finish_part(job: &Job, hand: Hand, part: u64) -> Result<(), Trouble> {
    let engine = pinned_engine(job).await?;
    let (name, mut cost) = (numbered(files::RESULTS, part), plygrid_api::Cost::default());
    if job.files.storage.size(&name).await?.is_none() {
        let (result, totals) = analyse(job, hand, part, &engine).await?;
        job.files.create(&name, result).await?;
        cost = totals.cost;
    }
    let result = job.files.storage.read(&name).await?.ok_or_else(|| job.files.gone(&name))?;
    let (format, credit) = (job.spec.format, Credit::new(&engine, &job.spec.settings));
    let rendered = tokio::task::spawn_blocking(move || render(&result, format, credit)).await;
    let (tables, totals) =
        rendered.map_err(Trouble::other)?.map_err(|cause| job.files.damaged(&name, cause))?;
    for (table, bytes) in tables {
        job.files
            .create(&format!("{}/{}", files::OUTPUT, format.part_path(table, part)), bytes)
            .await?;
    }
    let (games, rejected) = (totals.analysed + totals.kept, totals.rejected);
    let totals = v1::BatchTotals { games, rejected, cost: Some(cost.into()) };
    job.files.create(&numbered(files::DONE, part), totals.encode_to_vec()).await.map(drop)
}

async fn pinned_engine(job: &Job) -> Result<v1::Engine, Trouble> {
    if job.files.storage.size(files::ENGINE).await?.is_none() {
        let BatchSettings { engine, identity, .. } = &job.spec.settings;
        let chosen = engines::choose(&job.coordinator.scheduler, engine, identity.as_ref()).await;
        let chosen = chosen.map_err(|status| Trouble::other(status.message()))?;
        job.files.create(files::ENGINE, v1::Engine::from(&chosen).encode_to_vec()).await?;
    }
    job.files.expect(files::ENGINE).await
}

async fn analyse(
    job: &Job,
    hand: Hand,
    part: u64,
    engine: &v1::Engine,
) -> Result<(Vec<u8>, Totals), Trouble> {
    let mut settings = job.spec.settings.clone();
    settings.identity = Some(EngineId::new(engine.identity.as_str()));
    let analyser = Analyser::open(&job.coordinator, &settings).await;
    let analyser = analyser.map_err(|status| Trouble::other(status.message()))?;
    let name = numbered(files::INPUT, part);
    let input = job.files.storage.read(&name).await?.ok_or_else(|| job.files.gone(&name))?;
    let slots = slots_for(&job.coordinator.scheduler.offers().borrow(), &analyser.engine.id);
    let games = PartReader::new(input.as_slice()).map(|stored| async {
        let stored = stored.and_then(|stored| Ok((stored.is_waiting(), stored.restore()?)));
        let (waiting, (record, fate)) = stored.map_err(|cause| job.files.damaged(&name, cause))?;
        settle(&analyser, waiting, record, fate).await
    });
    let mut games = stream::iter(games).buffered(games_in_flight(slots));

    let (mut result, mut totals, mut failures) =
        (PartWriter::default(), Totals::default(), Vec::new());
    while let Some(game) = games.next().await {
        let (record, fate, engine_failed) = game?;
        match &fate {
            Fate::Rejected { message, .. } if engine_failed => failures.push(message.clone()),
            Fate::Analysed { .. } => {
                failures.clear();
                job.memory().troubles.remove(&hand);
            }
            _ => {}
        }
        // An engine that fails on everything will be mended, and the games should wait for that.
        if failures.len() == HOPELESS {
            return Err(Trouble::other(format!("{HOPELESS} games in a row: {}", failures[0])));
        }
        totals.count(&record, &fate);
        job.memory().under_way.insert(hand, totals.games());
        result.push(Stored::new(&record, fate)).map_err(Trouble::other)?;
    }
    if totals.analysed == 0 && failures.len() > 1 {
        return Err(Trouble::other(format!("every game of a part: {}", failures[0])));
    }
    Ok((result.finish().map_err(Trouble::other)?, totals))
}

/// A game's fate, and whether it is the engine's fault.
async fn settle(
    analyser: &Analyser,
    waiting: bool,
    record: Record,
    fate: Fate,
) -> Result<(Record, Fate, bool), Trouble> {
    let game = match fate {
        Fate::Kept(game) if waiting => game,
        settled => return Ok((record, settled, false)),
    };
    let line = record.line;
    Ok(match analyser.review(&game.mainline()).await {
        Ok((review, cost)) => (record, Fate::Analysed { game, review, cost }, false),
        Err(GameError::Unsupported(message)) => (record, Fate::Rejected { line, message }, false),
        Err(GameError::Engine(message)) => (record, Fate::Rejected { line, message }, true),
        Err(GameError::Stopped) => return Err(Trouble::other("the coordinator is shutting down")),
    })
}
