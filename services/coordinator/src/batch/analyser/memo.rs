//! Remembers what whole tasks found.
//!
//! A task's result depends on nothing but the engine and what it is told, and that is the key. A
//! batch that plans from its games alone therefore gets the same answers with any cache or none.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::try_join_all;
use plygrid_cache::{Cache, Key};
use plygrid_model::{EngineId, Finding, GameKind, Statistics};

use super::GameError;

/// Raise it when workers come to another result for the same task and engine.
const REVISION: u32 = 2;

/// The result of one kind of task, and its place in the cache.
pub(super) trait Answer: Sized {
    async fn look_up(cache: &Cache, keys: &[Key]) -> Vec<Option<Self>>;
    /// Returns what the key holds in its place, if it does.
    async fn store(&self, cache: &Cache, key: &Key) -> Option<Self>;
}

impl Answer for Vec<Finding> {
    async fn look_up(cache: &Cache, keys: &[Key]) -> Vec<Option<Self>> {
        cache.lookup_runs(keys).await
    }

    async fn store(&self, cache: &Cache, key: &Key) -> Option<Self> {
        cache.store_run(key, self).await
    }
}

impl Answer for Statistics {
    async fn look_up(cache: &Cache, keys: &[Key]) -> Vec<Option<Self>> {
        cache.lookup_statistics(keys).await
    }

    async fn store(&self, cache: &Cache, key: &Key) -> Option<Self> {
        cache.store_statistics(key, self).await
    }
}

/// A piece of a game's analysis that one slot does.
pub(super) trait Task {
    type Answer: Answer;

    /// All that the engine is told.
    fn describe(&self) -> String;
    /// Whether `answer` could be this task's.
    fn admits(&self, answer: &Self::Answer) -> bool;
    /// Has the fleet find an answer that the task admits.
    async fn search(&self) -> Result<Self::Answer, GameError>;
    /// Hears that the cache has answered.
    fn skip(&self);
}

pub(super) struct Answered<A> {
    pub answer: A,
    pub is_cached: bool,
}

type Locks = HashMap<Key, Arc<tokio::sync::Mutex<()>>>;

#[derive(Debug)]
pub(super) struct Memo {
    cache: Cache,
    game: GameKind,
    engine: EngineId,
    /// One for each task under way, so that games with the same opening search it once.
    locks: Mutex<Locks>,
}

impl Memo {
    pub fn new(cache: Cache, game: GameKind, engine: EngineId) -> Self {
        Self { cache, game, engine, locks: Mutex::default() }
    }

    /// Looks `tasks` up in one round trip, and searches the others side by side.
    pub async fn answer<T: Task>(
        &self,
        tasks: &[T],
    ) -> Result<Vec<Answered<T::Answer>>, GameError> {
        if self.cache.is_up().is_none() {
            let answers = try_join_all(tasks.iter().map(T::search)).await?;
            return Ok(answers.into_iter().map(Answered::searched).collect());
        }
        let key = |task: &T| {
            Key::task(self.game, &self.engine, &format!("{REVISION} {}", task.describe()))
        };
        let keys: Vec<_> = tasks.iter().map(key).collect();
        let held = T::Answer::look_up(&self.cache, &keys).await;
        let mut answers = Vec::with_capacity(tasks.len());
        for ((task, key), held) in tasks.iter().zip(keys).zip(held) {
            answers.push(self.answer_one(task, key, held));
        }
        try_join_all(answers).await
    }

    async fn answer_one<T: Task>(
        &self,
        task: &T,
        key: Key,
        held: Option<T::Answer>,
    ) -> Result<Answered<T::Answer>, GameError> {
        let cached = |held: Option<T::Answer>| {
            let answer = held.filter(|held| task.admits(held)).inspect(|_| task.skip())?;
            Some(Answered { answer, is_cached: true })
        };
        if let Some(answered) = cached(held) {
            return Ok(answered);
        }
        let waiter = Waiter::join(self, key);
        let _turn = match waiter.lock.try_lock() {
            Ok(turn) => turn,
            Err(_) => {
                let turn = waiter.lock.lock().await;
                let held = T::Answer::look_up(&self.cache, std::slice::from_ref(&waiter.key)).await;
                if let Some(answered) = cached(held.into_iter().next().flatten()) {
                    return Ok(answered);
                }
                turn
            }
        };
        // Timed searches differ. Taking the word of whoever stored first, as the next run over
        // these games will, keeps that run's output equal to this one's.
        let own = task.search().await?;
        let first = own.store(&self.cache, &waiter.key).await.filter(|first| task.admits(first));
        Ok(Answered::searched(first.unwrap_or(own)))
    }

    fn locks(&self) -> MutexGuard<'_, Locks> {
        self.locks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<A> Answered<A> {
    fn searched(answer: A) -> Self {
        Self { answer, is_cached: false }
    }
}

/// One of those who want one task. The last to leave takes its lock away.
struct Waiter<'a> {
    memo: &'a Memo,
    key: Key,
    lock: Arc<tokio::sync::Mutex<()>>,
}

impl<'a> Waiter<'a> {
    fn join(memo: &'a Memo, key: Key) -> Self {
        let lock = Arc::clone(memo.locks().entry(key.clone()).or_default());
        Self { memo, key, lock }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let mut locks = self.memo.locks();
        drop(std::mem::take(&mut self.lock));
        if locks.get(&self.key).is_some_and(|lock| Arc::strong_count(lock) == 1) {
            locks.remove(&self.key);
        }
    }
}
