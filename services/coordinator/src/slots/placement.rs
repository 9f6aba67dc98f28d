//! Decides which coordinator's slots a request is to use, with no I/O.

/// A coordinator, as a request sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Candidate {
    /// Those that the request may use there.
    pub slots: usize,
    /// The tasks or the leases that count against them.
    pub load: usize,
}

/// The candidate with the least load for each of its slots. Among equals the first wins, which is
/// the coordinator's own scheduler. `None` if none has a slot.
pub(super) fn least_loaded(candidates: impl IntoIterator<Item = Candidate>) -> Option<usize> {
    let able = candidates.into_iter().enumerate().filter(|(_, candidate)| candidate.slots > 0);
    let least = able.min_by(|(_, a), (_, b)| (a.load * b.slots).cmp(&(b.load * a.slots)));
    least.map(|(index, _)| index)
}

/// Enough games that no slot waits even if each has one run left to do. More would only look
/// positions up before earlier games have cached them. All batches of an engine share so many.
pub(crate) fn games_in_flight(slots: usize) -> usize {
    2 * slots + 4
}

/// How many of those games one coordinator may have, given the `games` of each of its peers.
///
/// It takes what they leave. It is always owed enough for its own slots, and an even share among
/// those that have games, for which the others make room as theirs end.
pub(super) fn share_of_games(own_slots: usize, all_slots: usize, games: &[usize]) -> usize {
    let sharing = 1 + games.iter().filter(|&&games| games > 0).count();
    let left = games_in_flight(all_slots).saturating_sub(games.iter().sum());
    left.max(games_in_flight(own_slots.max(all_slots / sharing)))
}

/// How many of a batch's tasks are to leave each candidate, whose workers have so many `slots`.
///
/// All leave one that has none. Otherwise only those leave that wait, and only while another
/// candidate has idle slots, so that a busy cluster moves nothing.
pub(super) fn surplus(candidates: &[Candidate], slots: &[usize]) -> Vec<usize> {
    let has_idle_slots = candidates.iter().any(|it| it.load < it.slots);
    let (load, usable) =
        candidates.iter().fold((0, 0), |sum, it| (sum.0 + it.load, sum.1 + it.slots));
    let surplus = |(candidate, &slots): (&Candidate, &usize)| match slots {
        _ if usable == 0 => 0,
        0 => candidate.load,
        _ if has_idle_slots => {
            candidate.load.saturating_sub(slots.max((load * candidate.slots).div_ceil(usable)))
        }
        _ => 0,
    };
    candidates.iter().zip(slots).map(surplus).collect()
}

/// How many slots a search that wants `wanted` is to ask of each candidate. It keeps those that it
/// has `held` there, and the candidates' load is that of other searches.
///
/// To borrow costs two coordinators time, so the first candidate is asked until half of its slots
/// are searching. It is also asked for what none has the slots for, which there counts as demand.
pub(super) fn divide(wanted: usize, candidates: &[Candidate], held: &[usize]) -> Vec<usize> {
    let &[home, _, ..] = candidates else { return vec![wanted] };
    let mut shares = held.to_vec();
    let mut left = wanted.saturating_sub(held.iter().sum());
    let at_home = left.min(home.slots.div_ceil(2).saturating_sub(home.load + shares[0]));
    shares[0] += at_home;
    left -= at_home;
    while left > 0 {
        let with_room =
            candidates.iter().zip(&shares).map(|(&Candidate { slots, load }, &share)| Candidate {
                slots: if share < slots { slots } else { 0 },
                load: load + share,
            });
        let Some(index) = least_loaded(with_room) else { break };
        shares[index] += 1;
        left -= 1;
    }
    shares[0] += left;
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidates<const N: usize>(each: [(usize, usize); N]) -> [Candidate; N] {
        each.map(|(slots, load)| Candidate { slots, load })
    }

    #[test]
    fn tasks_are_placed_in_proportion_to_the_slots() {
        let mut all = candidates([(1, 0), (0, 0), (3, 0)]);
        for _ in 0..40 {
            all[least_loaded(all).unwrap()].load += 1;
        }
        assert_eq!(all.map(|candidate| candidate.load), [10, 0, 30]);
        assert_eq!(least_loaded(candidates([(0, 0), (0, 0)])), None);
    }

    #[test]
    fn waiting_tasks_move_to_idle_slots_and_none_move_in_a_busy_cluster() {
        assert_eq!(surplus(&candidates([(4, 1000), (396, 0)]), &[4, 396]), [990, 0]);
        assert_eq!(surplus(&candidates([(4, 4), (396, 0)]), &[4, 396]), [0, 0]);
        assert_eq!(surplus(&candidates([(4, 1000), (8, 8)]), &[4, 8]), [0, 0]);
        // A peer that has work of its own keeps what it is running of a job's.
        assert_eq!(surplus(&candidates([(4, 0), (0, 20)]), &[4, 8]), [0, 12]);
    }

    #[test]
    fn tasks_leave_a_coordinator_without_slots_if_another_has_any() {
        assert_eq!(surplus(&candidates([(0, 5), (1, 50)]), &[0, 1]), [5, 0]);
        assert_eq!(surplus(&candidates([(0, 5), (0, 3)]), &[0, 0]), [0, 0]);
    }

    #[test]
    fn coordinators_share_the_games_that_the_whole_fleet_needs() {
        let share = |own_slots, games: [usize; 3]| share_of_games(own_slots, 4000, &games);
        assert_eq!(share(1000, [0, 0, 0]), 8004);
        assert_eq!(share(1000, [4, 0, 0]), 8000);
        assert_eq!(share(1000, [2004; 3]), 2004);
        assert_eq!(share(0, [8004, 0, 0]), 4004);
        assert_eq!(share(3000, [2004; 3]), 6004);
    }

    #[test]
    fn a_small_search_stays_at_home_unless_many_are_searching_there() {
        assert_eq!(divide(1, &candidates([(100, 49), (100, 0)]), &[0, 0]), [1, 0]);
        assert_eq!(divide(1, &candidates([(2, 0), (8, 0)]), &[0, 0]), [1, 0]);
        assert_eq!(divide(1, &candidates([(2, 1), (8, 0)]), &[0, 0]), [0, 1]);
        assert_eq!(divide(1, &candidates([(0, 0), (8, 99)]), &[0, 0]), [0, 1]);
    }

    #[test]
    fn a_wide_search_asks_for_every_slot_and_for_the_rest_at_home() {
        assert_eq!(divide(10, &candidates([(2, 50), (8, 0)]), &[0, 0]), [2, 8]);
        assert_eq!(divide(64, &candidates([(0, 0), (8, 0), (4, 0)]), &[0, 0, 0]), [52, 8, 4]);
    }

    #[test]
    fn a_search_keeps_the_slots_that_it_has() {
        assert_eq!(divide(4, &candidates([(8, 0), (8, 0)]), &[0, 3]), [1, 3]);
        assert_eq!(divide(1, &candidates([(8, 0), (8, 0)]), &[0, 3]), [0, 3]);
    }
}
