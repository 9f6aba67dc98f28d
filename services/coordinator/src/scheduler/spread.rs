//! Which workers a coordinator sends away so that its peers get their share, with no I/O and no clock.
//!
//! A retired worker dials its address again, and nobody here can say where that leads. So workers
//! are retired in rounds, and rounds that do not help become rarer and then stop.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use plygrid_model::EngineId;

/// Time for retired workers to arrive elsewhere, and for the peers to say so.
const PAUSE: Duration = Duration::from_secs(2);
/// Rounds in a row that may narrow nothing. Each doubles the pause.
const MOST_VAIN_ROUNDS: u32 = 8;

/// The slots of each peer that stays, by its id.
pub(crate) type PeerSlots = BTreeMap<u64, usize>;

/// One of our workers.
#[derive(Clone, Debug)]
pub(super) struct Member<'a, Id> {
    pub id: Id,
    pub slots: usize,
    pub busy_slots: usize,
    pub engines: Vec<&'a EngineId>,
    pub can_move: bool,
}

#[derive(Debug, Default)]
pub(super) struct Spread {
    peers: Vec<u64>,
    /// The cluster's slots when their number last changed much.
    total: usize,
    /// Since when the peers and that number have been the same, and no worker has been retiring.
    quiet_since: Option<Instant>,
    rounds: Option<Rounds>,
}

/// The rounds so far, in a cluster of about one size.
#[derive(Clone, Copy, Debug)]
struct Rounds {
    total: usize,
    /// The least by which we have been ahead of the peer with the fewest slots.
    least_lead: usize,
    in_vain: u32,
}

impl Spread {
    /// A round lasts until its last worker has gone, and the pause begins only then.
    pub fn wait(&mut self, now: Instant) {
        self.quiet_since = Some(now);
    }

    /// The workers to retire now.
    pub fn decide<Id: Copy>(
        &mut self,
        ours: &[Member<'_, Id>],
        peers: &PeerSlots,
        now: Instant,
    ) -> Vec<Id> {
        if !self.peers.iter().eq(peers.keys()) {
            *self = Self { peers: peers.keys().copied().collect(), ..Self::default() };
        }
        let slots = ours.iter().map(|worker| worker.slots).sum();
        let total = slots + peers.values().sum::<usize>();
        // A peer's workers that are on their way must not pass for a fleet that has shrunk.
        if !is_about(self.total, total) {
            self.total = total;
            self.wait(now);
        }
        let quiet = now - *self.quiet_since.get_or_insert(now);
        let Some(Balance { lead, surplus }) = Balance::of(slots, total, peers) else {
            return Vec::new();
        };
        // A fleet that has grown or shrunk has other workers, which may well move.
        let earlier = self.rounds.filter(|rounds| is_about(rounds.total, total));
        let rounds = match earlier {
            Some(rounds) if lead >= rounds.least_lead => {
                Rounds { in_vain: rounds.in_vain + 1, ..rounds }
            }
            _ => Rounds { total, least_lead: lead, in_vain: 0 },
        };
        if rounds.in_vain >= MOST_VAIN_ROUNDS
            || quiet < PAUSE * 2_u32.pow(rounds.in_vain.saturating_sub(1))
        {
            return Vec::new();
        }
        let chosen = choose(ours, surplus);
        if !chosen.is_empty() {
            self.rounds = Some(rounds);
            self.wait(now);
        }
        chosen
    }
}

fn is_about(earlier: usize, total: usize) -> bool {
    earlier.abs_diff(total) <= total / 10
}

/// In slots.
struct Balance {
    /// Over the peer that has the fewest.
    lead: usize,
    /// Over an even share.
    surplus: usize,
}

impl Balance {
    /// `None` unless we have clearly more than some peer. Among many coordinators, a new one
    /// changes each one's share only a little, so the surplus alone would not tell.
    fn of(slots: usize, total: usize, peers: &PeerSlots) -> Option<Self> {
        let share = total.div_ceil(peers.len() + 1);
        let lead = slots.checked_sub(*peers.values().min()?)?;
        (lead > share / 10).then_some(Self { lead, surplus: slots.checked_sub(share)? })
    }
}

/// The least busy workers that fit into `surplus`. Each engine keeps a worker, so that no request
/// has to wait for one that is on its way.
fn choose<Id: Copy>(ours: &[Member<'_, Id>], mut surplus: usize) -> Vec<Id> {
    let mut staying = HashMap::<&EngineId, usize>::new();
    for engine in ours.iter().flat_map(|worker| &worker.engines) {
        *staying.entry(engine).or_default() += 1;
    }
    let mut movable = Vec::from_iter(ours.iter().filter(|worker| worker.can_move));
    movable.sort_by_key(|worker| worker.busy_slots);
    let mut chosen = Vec::new();
    for worker in movable {
        if worker.slots <= surplus && worker.engines.iter().all(|engine| staying[engine] > 1) {
            surplus -= worker.slots;
            for engine in &worker.engines {
                staying.entry(engine).and_modify(|count| *count -= 1);
            }
            chosen.push(worker.id);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workers(slots: &[usize]) -> Vec<Member<'static, usize>> {
        let member =
            |(id, &slots)| Member { id, slots, busy_slots: 0, engines: Vec::new(), can_move: true };
        slots.iter().enumerate().map(member).collect()
    }

    fn first_round(ours: &[Member<'_, usize>], peers: &[usize]) -> Vec<usize> {
        let peers = (0..).zip(peers.iter().copied()).collect();
        let (mut spread, now) = (Spread::default(), Instant::now());
        assert!(spread.decide(ours, &peers, now).is_empty());
        spread.decide(ours, &peers, now + PAUSE)
    }

    /// Lets a day pass for coordinators with so many workers of 8 slots, and counts the moves.
    fn simulate(counts: &mut [usize], mut dial: impl FnMut(usize) -> usize) -> usize {
        let mut spreads = Vec::from_iter(counts.iter().map(|_| Spread::default()));
        let (start, mut moves) = (Instant::now(), 0);
        for second in (0..900).chain((900..86_400).step_by(600)) {
            let seen = counts.to_vec();
            for (index, spread) in spreads.iter_mut().enumerate() {
                let mut peers: PeerSlots = (0..).zip(seen.iter().map(|count| 8 * count)).collect();
                peers.remove(&(index as u64));
                let now = start + Duration::from_secs(second);
                for _ in spread.decide(&workers(&vec![8; seen[index]]), &peers, now) {
                    assert!(second < 900, "workers still move after {second} s");
                    counts[index] -= 1;
                    counts[dial(index)] += 1;
                    moves += 1;
                }
            }
        }
        moves
    }

    #[test]
    fn the_least_busy_workers_beyond_our_share_are_retired() {
        let mut ours = workers(&[4, 4, 4, 4]);
        ours[0].busy_slots = 1;
        assert_eq!(first_round(&ours, &[0]), [1, 2]);
        assert_eq!(first_round(&ours, &[8]), [1]);
        assert_eq!(first_round(&workers(&[1; 21]), &[[21; 19].as_slice(), &[0]].concat()), [0]);
    }

    #[test]
    fn nobody_moves_where_that_would_not_clearly_help() {
        for (ours, peers) in [
            (&[4, 4][..], &[][..]),
            (&[64], &[0]),
            (&[4, 4, 4], &[8]),
            (&[1; 104], &[96]),
            (&[4, 4], &[0, 40]),
        ] {
            assert_eq!(first_round(&workers(ours), peers), [0; 0], "{ours:?} and {peers:?}");
        }
    }

    #[test]
    fn our_own_worker_and_an_engines_last_stay() {
        let (rare, mut ours) = (EngineId::new("rare"), workers(&[1; 4]));
        ours[0].can_move = false;
        ours[1].engines = vec![&rare];
        ours[2].engines = vec![&rare];
        assert_eq!(first_round(&ours, &[0, 0, 0]), [1, 3]);
    }

    #[test]
    fn workers_that_dial_at_random_end_up_evenly_spread() {
        for seed in 0..10 {
            let (mut counts, mut random) = ([120, 120, 120, 0], fastrand::Rng::with_seed(seed));
            simulate(&mut counts, |_| random.usize(..4));
            assert!(counts.iter().all(|count| (81..=99).contains(count)), "{counts:?}");
        }
    }

    #[test]
    fn workers_that_cannot_reach_the_new_coordinator_are_left_alone_in_the_end() {
        assert_eq!(simulate(&mut [2, 0], |from| from), MOST_VAIN_ROUNDS as usize);
        let mut counts = [6, 6, 0];
        simulate(&mut counts, |from| 1 - from);
        assert_eq!(counts[2], 0);
    }

    #[test]
    fn a_peers_workers_that_are_on_their_way_do_not_start_the_rounds_again() {
        let (mut spread, ours, start) = (Spread::default(), workers(&[1; 6]), Instant::now());
        let rounds = (0..3600).filter(|second| {
            let peers = PeerSlots::from([(0, 0), (1, if second % 200 == 199 { 4 } else { 6 })]);
            !spread.decide(&ours, &peers, start + Duration::from_secs(*second)).is_empty()
        });
        assert_eq!(rounds.count(), MOST_VAIN_ROUNDS as usize);
    }
}
