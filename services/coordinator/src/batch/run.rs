//! The batch loop: keeps as many games under way as the fleet can use, and hands back outcomes.
//!
//! A gRPC stream, an HTTP upload and a job's part differ only in where their games come from and
//! in what they do with each [`Event`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::stream::{BoxStream, Fuse, Stream, StreamExt};
use plygrid_api::{Answer, Position};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Interval, MissedTickBehavior, sleep};

use super::analyser::{Analyser, GameError};
use crate::access::{CountedGame, WINDOW_FACTOR};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::scheduler::{Offer, slots_for};
use crate::slots::games_in_flight;

const PROGRESS_EVERY: Duration = Duration::from_millis(500);
/// How long a client may leave its games unread before it can be found to hold too many.
const STALL: Duration = Duration::from_secs(10);
/// After this many games in a row, the fault is the engine's and not the games'.
const MAX_FAILED_GAMES: usize = 10;

/// How many games may be outstanding while their order is restored.
pub(crate) fn window(slots: usize) -> usize {
    WINDOW_FACTOR * games_in_flight(slots)
}

/// A game to analyse, with all else that its caller needs to make an outcome of the answer.
pub(crate) trait Submission: Send + 'static {
    type Outcome: Send + 'static;

    /// Its start and its moves.
    fn played(&self) -> Cow<'_, Position>;

    /// Runs in the game's own task, and so may take its time.
    fn outcome(self, answer: Answer, analyser: &Analyser) -> Self::Outcome;
}

/// One game of a batch's input.
pub(crate) enum InputGame<S: Submission> {
    Pending(S),
    /// It needs no engine, as when it cannot be read.
    Done(S::Outcome),
}

/// The order in which outcomes are handed back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputOrder {
    AsFinished,
    /// Within the window, slots may go idle behind a slow game. Without it they never do, but the
    /// whole input may come to wait in memory, unless all batches together hold too many games.
    AsSubmitted {
        within_window: bool,
    },
}

#[derive(Debug, PartialEq)]
pub(crate) enum Event<T> {
    /// Games are numbered from 0 as they are submitted.
    Finished { index: u64, outcome: T },
    /// More positions have been evaluated; this many in all.
    Progress { positions: u64 },
    /// The last worker with the engine has left, or one has come back.
    Notice(String),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BatchError {
    #[error("{MAX_FAILED_GAMES} games in a row: {0}")]
    KeepsFailing(String),
    #[error(transparent)]
    Other(#[from] Error),
}

impl From<BatchError> for Error {
    fn from(error: BatchError) -> Self {
        match error {
            BatchError::Other(error) => error,
            failing => Self::new(ErrorKind::Aborted, format_args!("giving up after {failing}")),
        }
    }
}

/// How many games a batch has taken in and finished, whether or not they have been handed back.
#[derive(Debug, Default)]
pub(crate) struct GameCounts {
    submitted: AtomicU64,
    finished: AtomicU64,
}

impl GameCounts {
    pub fn submitted(&self) -> u64 {
        self.submitted.load(Relaxed)
    }

    pub fn finished(&self) -> u64 {
        self.finished.load(Relaxed)
    }
}

/// What a finished game shows about the engine.
enum EngineResult {
    Worked,
    Failed(String),
    Untried,
}

struct Finished<T> {
    index: u64,
    outcome: T,
    engine: EngineResult,
    _counted: CountedGame,
}

/// A running batch. Dropping it cancels its games.
pub(crate) struct Batch<S: Submission> {
    analyser: Arc<Analyser>,
    input: Fuse<BoxStream<'static, Result<InputGame<S>>>>,
    order: OutputOrder,
    offers: watch::Receiver<Vec<Offer>>,
    slots: usize,
    under_way: JoinSet<Result<Finished<S::Outcome>>>,
    /// Finished games that have not been handed back, by index.
    held: BTreeMap<u64, Finished<S::Outcome>>,
    counts: Arc<GameCounts>,
    handed_back: u64,
    has_analysed: bool,
    failures: Vec<String>,
    ticks: Interval,
    reported_positions: u64,
}

impl<S: Submission> Batch<S> {
    pub fn new(
        context: &Context,
        analyser: Arc<Analyser>,
        input: impl Stream<Item = Result<InputGame<S>>> + Send + 'static,
        order: OutputOrder,
    ) -> Self {
        let mut offers = context.slots.offers();
        let slots = slots_for(&offers.borrow_and_update(), &analyser.engine.id);
        let mut ticks = tokio::time::interval(PROGRESS_EVERY);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            analyser,
            input: input.boxed().fuse(),
            order,
            offers,
            slots,
            under_way: JoinSet::new(),
            held: BTreeMap::new(),
            counts: Arc::default(),
            handed_back: 0,
            has_analysed: false,
            failures: Vec::new(),
            ticks,
            reported_positions: 0,
        }
    }

    /// The next event, or `None` once every game has been handed back. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Event<S::Outcome>>, BatchError> {
        loop {
            if let Some(game) = self.take_due() {
                return self.hand_back(game).map(Some);
            }
            if self.input.is_done() && self.under_way.is_empty() {
                return Ok(None);
            }
            let has_room = self.has_room();
            let mut event = None;
            tokio::select! {
                entry = self.input.next(), if has_room => {
                    if let Some(entry) = entry {
                        self.admit(entry?);
                    }
                }
                Some(joined) = self.under_way.join_next() => {
                    let game = joined.map_err(Error::from)??;
                    self.held.insert(game.index, game);
                }
                () = self.analyser.games.freed(), if !has_room && !self.input.is_done() => {}
                Ok(()) = self.offers.changed() => event = self.follow_fleet(),
                _ = self.ticks.tick(), if !self.under_way.is_empty() => event = self.progress(),
            }
            if event.is_some() {
                return Ok(event);
            }
        }
    }

    /// Waits for `sending` to the client. Its finished games stay in memory meanwhile, so the batch
    /// ends if that takes long and the memory is needed.
    pub fn deliver<T, F: Future<Output = Result<T>>>(
        &self,
        sending: F,
    ) -> impl Future<Output = Result<T>> + use<S, T, F> {
        let (analyser, bound) = (Arc::clone(&self.analyser), self.analyser.most_games(self.slots));
        let crowding = async move {
            sleep(STALL).await;
            while !analyser.games.holds_too_many(bound) {
                sleep(PROGRESS_EVERY).await;
            }
            let cause = "the client has stopped reading, and its games' memory is needed";
            Error::new(ErrorKind::Unavailable, cause)
        };
        async move {
            tokio::select! {
                biased;
                sent = sending => sent,
                error = crowding => Err(error),
            }
        }
    }

    /// How many games must be outstanding to keep the fleet busy while their order is restored.
    pub fn window(&self) -> usize {
        window(self.slots)
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    pub fn counts(&self) -> &Arc<GameCounts> {
        &self.counts
    }

    /// Whether an analysed game has been handed back.
    pub fn has_analysed(&self) -> bool {
        self.has_analysed
    }

    /// Why the engine failed on each game that has been handed back since the last analysed one.
    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    /// Fails if the engine has failed on every game that it was given.
    pub fn check_any_analysed(&self) -> Result<()> {
        let Some(cause) = self.failures.last().filter(|_| !self.has_analysed) else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Aborted, format_args!("no game could be analysed: {cause}")))
    }

    /// Every batch may have one game, whose end or the next tick makes it look again.
    fn has_room(&self) -> bool {
        let (games, bound) = (&self.analyser.games, self.analyser.most_games(self.slots));
        let has_window = self.order != OutputOrder::AsSubmitted { within_window: false };
        let window = games.narrowed_window(bound).or(has_window.then(|| self.window()));
        let may_start = || self.under_way.len() < bound && games.may_start(bound);
        !self.input.is_done()
            && (self.under_way.is_empty() || may_start())
            && window.is_none_or(|window| self.under_way.len() + self.held.len() < window)
    }

    fn admit(&mut self, entry: InputGame<S>) {
        let counted = self.analyser.games.start();
        let index = self.counts.submitted.fetch_add(1, Relaxed);
        match entry {
            InputGame::Done(outcome) => {
                self.counts.finished.fetch_add(1, Relaxed);
                let (engine, _counted) = (EngineResult::Untried, counted.finished());
                self.held.insert(index, Finished { index, outcome, engine, _counted });
            }
            InputGame::Pending(submission) => {
                let analyser = Arc::clone(&self.analyser);
                let counts = Arc::clone(&self.counts);
                self.under_way.spawn(async move {
                    let played = submission.played();
                    let (answer, engine) = analyse(&analyser, &played).await?;
                    counts.finished.fetch_add(1, Relaxed);
                    let outcome = submission.outcome(answer, &analyser);
                    Ok(Finished { index, outcome, engine, _counted: counted.finished() })
                });
            }
        }
    }

    fn take_due(&mut self) -> Option<Finished<S::Outcome>> {
        let first = self.held.first_entry()?;
        let is_due = self.order == OutputOrder::AsFinished || *first.key() == self.handed_back;
        is_due.then(|| first.remove())
    }

    fn hand_back(&mut self, game: Finished<S::Outcome>) -> Result<Event<S::Outcome>, BatchError> {
        match game.engine {
            EngineResult::Worked => {
                self.has_analysed = true;
                self.failures.clear();
            }
            EngineResult::Failed(cause) if self.failures.len() + 1 == MAX_FAILED_GAMES => {
                return Err(BatchError::KeepsFailing(cause));
            }
            EngineResult::Failed(cause) => self.failures.push(cause),
            EngineResult::Untried => {}
        }
        self.handed_back += 1;
        Ok(Event::Finished { index: game.index, outcome: game.outcome })
    }

    fn follow_fleet(&mut self) -> Option<Event<S::Outcome>> {
        let engine = &self.analyser.engine.id;
        let slots = slots_for(&self.offers.borrow_and_update(), engine);
        Some(Event::Notice(match (std::mem::replace(&mut self.slots, slots), slots) {
            (1.., 0) => format!("no worker offers {engine} any more; waiting for one"),
            (0, 1..) => format!("a worker offers {engine} again"),
            _ => return None,
        }))
    }

    fn progress(&mut self) -> Option<Event<S::Outcome>> {
        let positions = self.analyser.progress.positions();
        let before = std::mem::replace(&mut self.reported_positions, positions);
        (positions != before).then_some(Event::Progress { positions })
    }
}

async fn analyse(analyser: &Analyser, game: &Position) -> Result<(Answer, EngineResult)> {
    Ok(match analyser.review(game).await {
        Ok((review, cost)) => (Answer::Analysed(review, cost), EngineResult::Worked),
        Err(GameError::Unsupported(cause)) => (Answer::Rejected(cause), EngineResult::Untried),
        Err(GameError::Engine(cause)) => {
            (Answer::Rejected(cause.clone()), EngineResult::Failed(cause))
        }
        Err(GameError::Halt(error)) => return Err(error),
    })
}

#[cfg(test)]
mod tests;
