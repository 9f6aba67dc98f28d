//! Keeps a tree's searches under way on the fleet, and brings their answers back to it.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};
use futures_util::stream::{FuturesUnordered, StreamExt};
use plygrid_model::Evaluation;
use plygrid_tree::{Exploration, Goal, ROUNDS_UNDER_WAY, Search};
use tokio::time::{Instant, timeout};

use super::Analyser;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::scheduler::slots_for;

/// A tree grows only while it has room for so many more positions, among them all that are under
/// way, so that the last of it can still be opened and read.
pub(crate) fn headroom(width: u32) -> u32 {
    500 + ROUNDS_UNDER_WAY as u32 * width
}

pub(crate) struct TreeSearches<'a> {
    context: &'a Context,
    analyser: &'a Analyser,
    most_slots: usize,
    waiting: VecDeque<Search>,
    running: FuturesUnordered<BoxFuture<'a, Result<(u64, Evaluation)>>>,
    last_look: Instant,
}

/// What has happened since a tree last advanced.
#[derive(Default)]
pub(crate) struct Answers {
    passed: Duration,
    found: Vec<(u64, Evaluation)>,
}

impl<'a> TreeSearches<'a> {
    pub fn new(context: &'a Context, analyser: &'a Analyser, most_slots: u32) -> Self {
        let (waiting, running) = Default::default();
        let (most_slots, last_look) = (most_slots as usize, Instant::now());
        Self { context, analyser, most_slots, waiting, running, last_look }
    }

    /// Takes on `new` searches, and waits for an answer. A tree that runs for a time must see it
    /// end however long its searches take, so the wait ends with its `patience`.
    pub async fn run(&mut self, new: Vec<Search>, patience: Duration) -> Result<Answers> {
        let Self { context, analyser, most_slots, waiting, running, last_look } = self;
        waiting.extend(new);
        let free = most_slots.saturating_sub(running.len()).min(waiting.len());
        running.extend(waiting.drain(..free).map(|search| analyser.search(search).boxed()));
        let mut found = Vec::new();
        let mut next = timeout(patience, running.next()).await.ok().flatten();
        while let Some(answer) = next {
            found.push(answer?);
            next = running.next().now_or_never().flatten();
        }
        // Time without a worker is not the tree's.
        let has_slots = slots_for(&context.slots.offers().borrow(), &analyser.engine.id) > 0;
        let passed = std::mem::replace(last_look, Instant::now()).elapsed() * u32::from(has_slots);
        Ok(Answers { passed, found })
    }
}

impl Answers {
    /// Grows the tree by them, and returns its new searches, or `None` if it has reached its goal.
    /// In a large tree that is no work for the runtime's threads.
    pub fn advance(self, tree: &mut Exploration, goal: Goal) -> Result<Option<Vec<Search>>> {
        tree.pass(self.passed);
        for (number, found) in &self.found {
            tree.record(*number, found).map_err(Error::internal)?;
        }
        let new = tree.advance(goal).map_err(Error::internal)?;
        Ok((!tree.is_done(goal)).then_some(new))
    }
}
