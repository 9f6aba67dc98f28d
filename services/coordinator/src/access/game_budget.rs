//! Shares one bound on the games in memory among all batches of an engine.
//!
//! A game can take minutes, so a new batch does not wait for those of others to end. It starts its
//! share at once, for which the bound may be exceeded by half, and the others start no more games
//! until the total is back within it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use plygrid_model::EngineId;
use tokio::sync::Notify;

use crate::scheduler::Owner;

/// Whoever restores the order holds finished games behind a slow one, and so needs room for several
/// times the games that are under way.
pub(crate) const WINDOW_FACTOR: usize = 4;
/// So many finished games are no burden, however small the fleet is.
const HELD_FREELY: usize = 4096;

/// A cheap, cloneable handle on the games of all engines.
#[derive(Clone, Debug, Default)]
pub(crate) struct GameBudget(Arc<Mutex<HashMap<EngineId, Arc<Mutex<Ledger>>>>>);

impl GameBudget {
    /// For one request or job. All parts of a job share it, and so count as one batch.
    pub fn open(&self, engine: &EngineId, owner: &Owner) -> GameAccount {
        let mut ledgers = lock(&self.0);
        ledgers.retain(|_, ledger| Arc::strong_count(ledger) > 1);
        let ledger = Arc::clone(ledgers.entry(engine.clone()).or_default());
        GameAccount { ledger, batch: (owner.clone(), fastrand::u64(..)), freed: Arc::default() }
    }

    pub fn under_way(&self, engine: &EngineId) -> usize {
        lock(&self.0).get(engine).map_or(0, |ledger| lock(ledger).under_way.total)
    }
}

/// One batch's games. Each `bound` is how many games this coordinator may have under way.
#[derive(Clone, Debug)]
pub(crate) struct GameAccount {
    ledger: Arc<Mutex<Ledger>>,
    batch: BatchKey,
    freed: Arc<Notify>,
}

impl GameAccount {
    pub fn may_start(&self, bound: usize) -> bool {
        lock(&self.ledger).may_start(&self.batch, bound)
    }

    /// Waits until one of the batch's games is gone. For a job, that may be another part's.
    pub async fn freed(&self) {
        self.freed.notified().await;
    }

    /// How many games the batch may have, finished ones too, if all together hold too many.
    pub fn narrowed_window(&self, bound: usize) -> Option<usize> {
        let ledger = lock(&self.ledger);
        let share = || ledger.under_way.shares(&self.batch, bound).1;
        (ledger.held.total > most_held(bound)).then(|| WINDOW_FACTOR * share())
    }

    /// Whether all together hold too many finished games, and this batch more than its share.
    pub fn holds_too_many(&self, bound: usize) -> bool {
        let (held, most) = (&lock(&self.ledger).held, most_held(bound));
        held.total > most && held.of(&self.batch).1 > held.shares(&self.batch, most).1
    }

    pub fn start(&self) -> CountedGame {
        lock(&self.ledger).under_way.add(&self.batch);
        CountedGame { account: self.clone(), is_finished: false }
    }
}

/// A game that counts as under way, and then as held until it is dropped.
#[derive(Debug)]
pub(crate) struct CountedGame {
    account: GameAccount,
    is_finished: bool,
}

impl CountedGame {
    pub fn finished(self) -> Self {
        lock(&self.account.ledger).held.add(&self.account.batch);
        Self { account: self.account.clone(), is_finished: true }
    }
}

impl Drop for CountedGame {
    fn drop(&mut self) {
        let Ledger { under_way, held } = &mut *lock(&self.account.ledger);
        if self.is_finished { held } else { under_way }.remove(&self.account.batch);
        self.account.freed.notify_one();
    }
}

type BatchKey = (Owner, u64);

#[derive(Debug, Default)]
struct Ledger {
    under_way: Tally,
    /// Finished games that wait for an earlier one, or for their client.
    held: Tally,
}

impl Ledger {
    fn may_start(&self, batch: &BatchKey, bound: usize) -> bool {
        let (of_owner, of_batch) = self.under_way.of(batch);
        let (owners_share, batchs_share) = self.under_way.shares(batch, bound);
        // One token's batches must leave room for the next token.
        let extra = match (of_owner < owners_share, of_batch < batchs_share) {
            (true, _) => bound / 2,
            (false, true) => bound / 4,
            (false, false) => 0,
        };
        self.under_way.total < bound + extra
    }
}

/// Games by token and batch. Only those that have any are listed.
#[derive(Debug, Default)]
struct Tally {
    total: usize,
    owners: HashMap<Owner, OwnerTally>,
}

#[derive(Debug, Default)]
struct OwnerTally {
    total: usize,
    batches: HashMap<u64, usize>,
}

impl Tally {
    fn add(&mut self, (owner, id): &BatchKey) {
        let owner = self.owners.entry(owner.clone()).or_default();
        *owner.batches.entry(*id).or_default() += 1;
        owner.total += 1;
        self.total += 1;
    }

    fn remove(&mut self, (name, id): &BatchKey) {
        let Some(owner) = self.owners.get_mut(name) else { return };
        if *owner.batches.entry(*id).and_modify(|games| *games -= 1).or_default() == 0 {
            owner.batches.remove(id);
        }
        owner.total -= 1;
        self.total -= 1;
        if owner.total == 0 {
            self.owners.remove(name);
        }
    }

    /// The games of the batch's token, and its own.
    fn of(&self, (owner, id): &BatchKey) -> (usize, usize) {
        let Some(owner) = self.owners.get(owner) else { return (0, 0) };
        (owner.total, owner.batches.get(id).copied().unwrap_or(0))
    }

    /// Their even shares of `games`. Both count among those that share, even if they have none yet.
    fn shares(&self, batch: &BatchKey, games: usize) -> (usize, usize) {
        let (of_owner, of_batch) = self.of(batch);
        let batches = self.owners.get(&batch.0).map_or(0, |owner| owner.batches.len());
        let owners_share = (games / (self.owners.len() + usize::from(of_owner == 0))).max(1);
        (owners_share, (owners_share / (batches + usize::from(of_batch == 0))).max(1))
    }
}

fn most_held(bound: usize) -> usize {
    HELD_FREELY.max(WINDOW_FACTOR * bound)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use futures_util::FutureExt;

    use super::*;
    use crate::scheduler::tests::engine;

    const BOUND: usize = 2000;

    fn accounts(owners: &[&str]) -> Vec<GameAccount> {
        let (budget, engine) = (GameBudget::default(), engine("stockfish").id);
        owners.iter().map(|&owner| budget.open(&engine, &owner.into())).collect()
    }

    /// Batches come one after another and take all that they may, and games end oldest first.
    /// Returns each batch's games at the end, and the most that were ever under way.
    fn simulate(owners: &[&str]) -> (Vec<usize>, usize) {
        let (accounts, mut games, mut peak) = (accounts(owners), VecDeque::new(), 0);
        let mut counts = vec![0; accounts.len()];
        for step in 0..accounts.len() + 10 * BOUND {
            let mut batch = step;
            if step >= accounts.len() {
                (batch, _) = games.pop_front().unwrap();
                counts[batch] -= 1;
            }
            while counts[batch] == 0 || accounts[batch].may_start(BOUND) {
                games.push_back((batch, accounts[batch].start()));
                counts[batch] += 1;
            }
            peak = peak.max(games.len());
        }
        (counts, peak)
    }

    #[test]
    fn a_token_that_comes_late_finds_room_beside_anothers_batches() {
        let (accounts, mut games) = (accounts(&["a", "a", "a", "b"]), Vec::new());
        let taken = accounts.iter().map(|account| {
            let before = games.len();
            while account.may_start(BOUND) {
                games.push(account.start());
            }
            games.len() - before
        });
        assert_eq!(Vec::from_iter(taken), [BOUND, BOUND / 4, 0, BOUND / 4]);
    }

    #[test]
    fn a_lone_batch_has_the_whole_bound_and_many_share_it_evenly() {
        assert_eq!(simulate(&["a"]), (vec![BOUND], BOUND));
        assert_eq!(simulate(&["a"; 250]), (vec![8; 250], 2500 + 248));
    }

    #[test]
    fn a_token_gains_nothing_by_many_batches() {
        let (counts, _) = simulate(&[&["a"; 100][..], &["b"]].concat());
        assert_eq!(counts, [&[10; 100][..], &[1000]].concat());
    }

    #[test]
    fn what_one_batch_leaves_is_for_the_others() {
        let accounts = accounts(&["a", "b"]);
        let mut games = vec![accounts[0].start()];
        while accounts[1].may_start(BOUND) {
            games.push(accounts[1].start());
        }
        assert!(games.len() == BOUND && accounts[0].may_start(BOUND));
    }

    #[test]
    fn a_game_that_ends_wakes_another_part_of_its_job() {
        let account = accounts(&["a"]).remove(0);
        let (other_part, game) = (account.clone(), account.start());
        assert!(other_part.freed().now_or_never().is_none());
        drop(game);
        assert!(other_part.freed().now_or_never().is_some());
    }

    #[test]
    fn too_many_finished_games_narrow_the_windows_and_show_who_holds_them() {
        let accounts = accounts(&["a"; 3]);
        let hold = |batch: usize, count| {
            Vec::from_iter((0..count).map(|_| accounts[batch].start().finished()))
        };
        let _held = (hold(0, 7000), hold(1, 1000));
        assert_eq!(accounts[2].narrowed_window(BOUND), None);
        assert!(accounts[2].may_start(BOUND) && !accounts[0].holds_too_many(BOUND));
        let _more = (hold(1, 1), accounts[1].start());
        assert_eq!(accounts[2].narrowed_window(BOUND), Some(4000));
        assert!(accounts[0].holds_too_many(BOUND) && !accounts[1].holds_too_many(BOUND));
    }
}
