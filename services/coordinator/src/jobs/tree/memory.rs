//! The trees of jobs that a coordinator has in memory.

use std::convert::Infallible;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use plygrid_tree::{DamagedLog, Exploration};
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;

use super::{log, seed};
use crate::access::Room;
use crate::error::{ErrorKind, Result};
use crate::jobs::{Job, deep};

/// A tree that nobody grows stays in memory for so long after it was last read.
const IDLE: Duration = Duration::from_secs(60);
const LOOK_EVERY: Duration = Duration::from_secs(5);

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
    Arc::new(job.context().limits.trees.room())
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
