//! The trees that a coordinator has in memory, and the room that they share.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use plygrid_tree::{DamagedLog, Exploration};
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;

use super::{log, seed};
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::{Job, deep};

/// What a position takes, with its share of the tables, just after those have doubled.
const POSITION_BYTES: u64 = 350;
/// A tree that nobody grows stays in memory for so long after it was last read.
const IDLE: Duration = Duration::from_secs(60);
const LOOK_EVERY: Duration = Duration::from_secs(5);

/// A cheap, cloneable handle on the bytes that trees may still take.
#[derive(Clone, Debug)]
pub(in crate::jobs) struct TreeMemory {
    free: Arc<AtomicU64>,
    all_mb: u64,
}

impl TreeMemory {
    pub fn new(all_mb: u64) -> Self {
        Self { free: Arc::new(AtomicU64::new(all_mb.saturating_mul(1 << 20))), all_mb }
    }
}

/// One tree's share, which it gives back when it is dropped.
#[derive(Debug)]
pub(super) struct Room {
    memory: TreeMemory,
    bytes: AtomicU64,
}

impl Room {
    pub fn resize(&self, bytes: u64) -> Result<()> {
        let held = self.bytes.load(Ordering::Relaxed);
        let take = |free: u64| (free + held).checked_sub(bytes);
        if self.memory.free.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_err() {
            let all = self.memory.all_mb;
            let cause =
                format!("the coordinator's trees need more than its --tree-memory, {all} MB");
            return Err(Error::new(ErrorKind::Exhausted, cause));
        }
        self.bytes.store(bytes, Ordering::Relaxed);
        Ok(())
    }

    pub fn fit(&self, positions: u32) -> Result<()> {
        self.resize(u64::from(positions) * POSITION_BYTES)
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.memory.free.fetch_add(*self.bytes.get_mut(), Ordering::Relaxed);
    }
}

#[derive(Debug)]
pub(in crate::jobs) struct HeldTree {
    pub(super) tree: Exploration,
    pub(super) room: Arc<Room>,
    /// How many pieces of the log it has.
    pub(super) pieces: u64,
    /// While it is ahead of the log, whoever is to save it. Without them it is of no use.
    pub(super) grower: Option<Weak<()>>,
    used: Instant,
}

impl HeldTree {
    pub(super) fn new(tree: Exploration, room: Arc<Room>, pieces: u64) -> Self {
        Self { tree, room, pieces, grower: None, used: Instant::now() }
    }

    pub(super) fn saved(self) -> Self {
        Self { grower: None, used: Instant::now(), ..self }
    }

    fn is_orphan(&self) -> bool {
        self.grower.as_ref().is_some_and(|grower| grower.strong_count() == 0)
    }
}

/// The job's tree with all that the storage has of it, or `None` if it has not begun.
pub(super) struct Locked(pub OwnedMutexGuard<Option<HeldTree>>);

impl Locked {
    /// Runs `work` off the runtime's threads, as it may take seconds.
    pub async fn with<T: Send + 'static>(
        mut self,
        work: impl FnOnce(&mut Exploration) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        Ok(spawn_blocking(move || self.0.as_mut().map(|held| work(&mut held.tree))).await?)
    }
}

pub(super) fn new_room(job: &Job) -> Arc<Room> {
    Arc::new(Room { memory: job.jobs.tree_memory.clone(), bytes: AtomicU64::new(0) })
}

pub(super) async fn lock(job: &Job) -> Result<Locked> {
    let mut place = Arc::clone(&job.tree).lock_owned().await;
    let mut held = place.take().filter(|held| !held.is_orphan());
    if held.as_ref().is_none_or(|held| held.grower.is_none()) {
        held = catch_up(job, held).await?;
    }
    *place = held.map(|held| HeldTree { used: Instant::now(), ..held });
    Ok(Locked(place))
}

async fn catch_up(job: &Job, mut held: Option<HeldTree>) -> Result<Option<HeldTree>> {
    let unreadable = |cause: DamagedLog| {
        job.refusal(ErrorKind::DataLoss, format_args!("cannot be read: {cause}"))
    };
    loop {
        let first = held.as_ref().map_or(0, |held| held.pieces);
        let mut pieces = log::read(&job.files, first).await?;
        if pieces.is_empty() {
            return Ok(held);
        }
        let mut read = match held {
            Some(held) => held,
            None => {
                // A tree that will not fit is not read at all.
                let room = new_room(job);
                room.fit(deep::headway(job).await?.tree.map_or(0, |tree| tree.positions))?;
                let opened = Exploration::open(seed::load(job, &room).await?, &pieces.remove(0));
                HeldTree::new(opened.map_err(unreadable)?, room, 1)
            }
        };
        read.pieces += pieces.len() as u64;
        let replay = move || pieces.iter().try_for_each(|it| read.tree.replay(it)).map(|()| read);
        let read = spawn_blocking(replay).await?.map_err(unreadable)?;
        read.room.fit(read.tree.size())?;
        held = Some(read);
    }
}

/// Frees the memory of the job's tree whenever nobody needs it.
pub(in crate::jobs) async fn forget_when_idle(job: &Job) -> Infallible {
    if job.tree_query().is_err() {
        return std::future::pending().await;
    }
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let is_idle = |held: &HeldTree| held.grower.is_none() && held.used.elapsed() >= IDLE;
        job.tree.lock().await.take_if(|held| held.is_orphan() || is_idle(held));
    }
}
