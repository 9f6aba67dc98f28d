//! Counts a batch's positions as they are evaluated, before their games end.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use plygrid_model::Work;

/// A whole game, in the units in which shares of games are added up.
const WHOLE: u64 = 1 << 32;

#[derive(Debug, Default)]
struct Totals {
    positions: AtomicU64,
    shares: AtomicU64,
}

/// How far one batch has come.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress(Arc<Totals>);

impl Progress {
    /// The positions evaluated so far, in all games.
    pub fn positions(&self) -> u64 {
        self.0.positions.load(Relaxed)
    }

    /// What is done of the games under way, in games: two that are half done count as one.
    pub fn unfinished_games(&self) -> f64 {
        self.0.shares.load(Relaxed) as f64 / WHOLE as f64
    }

    /// Counts a game of so many positions as under way until the meter is dropped.
    pub fn begin(&self, positions: usize) -> Meter {
        let share = WHOLE / positions.max(1) as u64;
        Meter(Arc::new(Game { totals: Arc::clone(&self.0), share, done: AtomicU64::new(0) }))
    }
}

/// Counts the positions of one game.
#[derive(Clone, Debug)]
pub(crate) struct Meter(Arc<Game>);

impl Meter {
    pub fn advance(&self, positions: u64) {
        let Game { totals, share, done } = &*self.0;
        done.fetch_add(positions, Relaxed);
        totals.positions.fetch_add(positions, Relaxed);
        totals.shares.fetch_add(positions * share, Relaxed);
    }
}

/// Counts the searches of one piece of work. A second attempt does not count them again.
#[derive(Clone, Debug)]
pub(crate) struct TaskMeter(Arc<Task>);

#[derive(Debug)]
struct Task {
    game: Option<Meter>,
    searches: u64,
    searched: AtomicU64,
}

impl TaskMeter {
    pub fn new(game: Option<Meter>, work: &Work) -> Self {
        let searches = if let Work::Run(run) = work { run.searches.len() as u64 } else { 1 };
        Self(Arc::new(Task { game, searches, searched: AtomicU64::new(0) }))
    }

    /// Takes note that so many have ended.
    pub fn reach(&self, searched: u64) {
        let searched = searched.min(self.0.searches);
        let new = searched.saturating_sub(self.0.searched.fetch_max(searched, Relaxed));
        self.0.game.iter().for_each(|meter| meter.advance(new));
    }

    pub fn searched(&self) -> u64 {
        self.0.searched.load(Relaxed)
    }
}

#[derive(Debug)]
struct Game {
    totals: Arc<Totals>,
    /// Of each position.
    share: u64,
    done: AtomicU64,
}

impl Drop for Game {
    fn drop(&mut self) {
        self.totals.shares.fetch_sub(*self.done.get_mut() * self.share, Relaxed);
    }
}
