//! Further threads search the same root. They help by what they leave in the hash table and the
//! corrections, and vote at the end.

use std::thread::{Builder, Scope, ScopedJoinHandle};

use plygrid_model::Evaluation;

use super::root::{Conclusion, Root};
use super::{Memory, Searcher};

/// What the thread with the lowest score has to say for its move, in centipawns.
const LEAST_SAY: i32 = 8;

impl<'a> Searcher<'a, '_> {
    /// Starts a thread for each of `memories`. They end when this searcher is dropped, each with
    /// its opinion if it has finished an iteration.
    pub fn start_followers<'scope>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        root: &Root,
        memories: &'scope mut [Memory],
        max_depth: u32,
    ) -> Vec<ScopedJoinHandle<'scope, Option<Evaluation>>>
    where
        'a: 'scope,
    {
        let start = |memory| {
            let (shared, root) = (self.shared, root.clone());
            let (budget, path) = (self.budget.follower(), self.path.clone());
            let follow =
                move || Searcher::new(shared, memory, budget, path).follow(root, max_depth);
            Builder::new().name("search".to_owned()).spawn_scoped(scope, follow).ok()
        };
        // If the system has no more threads to give, the search is only slower.
        memories.iter_mut().map_while(start).collect()
    }

    fn follow(mut self, mut root: Root, max_depth: u32) -> Option<Evaluation> {
        let finishes = |&depth: &u32| {
            self.iterate(&mut root, depth);
            !self.budget.is_spent()
        };
        let depth = (2..=max_depth).take_while(finishes).last()?;
        Some(self.evaluation(&root, depth))
    }
}

/// The opinion whose move has the most support, by depth and by score. The `leader`'s stands if it
/// has several lines, or a proven result that may have been checked. Otherwise a proven win needs no
/// support.
///
/// Only followers that have searched as deeply take part. If the leader knows something of the next
/// iteration, they must have finished that.
pub fn vote(leader: Conclusion, followers: &[Evaluation]) -> Evaluation {
    let Conclusion { evaluation: leader, is_ahead } = leader;
    if leader.lines.len() > 1 || leader.best().score.is_proven() {
        return leader;
    }
    let wins = followers.iter().filter(|it| it.best().score.is_proven_win());
    if let Some(fastest) = wins.max_by_key(|it| it.best().score) {
        return fastest.clone();
    }
    let least_depth = leader.depth + u32::from(is_ahead);
    let voters = || followers.iter().filter(|it| it.depth >= least_depth).chain([&leader]);
    let score = |opinion: &Evaluation| opinion.best().score.clamped();
    let lowest = voters().map(score).min().unwrap_or_default();
    let support = |opinion: &Evaluation| -> i64 {
        let alike = voters().filter(|it| it.best().root_move() == opinion.best().root_move());
        alike.map(|it| i64::from(score(it) - lowest + LEAST_SAY) * i64::from(it.depth)).sum()
    };
    voters().max_by_key(|it| (support(it), it.depth)).unwrap_or(&leader).clone()
}

#[cfg(test)]
mod tests {
    use plygrid_model::Score::{self, Cp, Mate, Mated};
    use plygrid_model::{Line, Nodes};

    use super::*;

    fn opinion(m: &str, score: Score, depth: u32) -> Evaluation {
        let lines = vec![Line::new(score, vec![m.parse().unwrap()])];
        Evaluation { depth, nodes: Nodes(1), lines }
    }

    fn outcome(leader: &Evaluation, is_ahead: bool, followers: &[Evaluation]) -> Evaluation {
        vote(Conclusion { evaluation: leader.clone(), is_ahead }, followers)
    }

    #[test]
    fn a_better_move_or_more_threads_outvote_the_leader_but_no_shallower_one() {
        let leader = opinion("e2e4", Cp(20), 10);
        let other = |score, depth| opinion("d2d4", score, depth);
        for (followers, winner) in [
            (vec![], &leader),
            (vec![other(Cp(20), 10)], &leader),
            (vec![other(Cp(10), 11)], &leader),
            (vec![other(Cp(90), 9)], &leader),
            (vec![other(Cp(40), 10)], &other(Cp(40), 10)),
            (vec![other(Mate(7), 10)], &other(Mate(7), 10)),
            (vec![other(Mated(7), 11)], &leader),
            (vec![other(Cp(18), 11), other(Cp(18), 10)], &other(Cp(18), 11)),
        ] {
            assert_eq!(&outcome(&leader, false, &followers), winner, "{followers:?}");
        }
    }

    #[test]
    fn the_fastest_mate_outvotes_any_lead_at_any_depth() {
        let leader = opinion("e2e4", Cp(1200), 10);
        let followers = [leader.clone(), opinion("d2d4", Mate(7), 9), opinion("c2c4", Mate(8), 11)];
        assert_eq!(outcome(&leader, true, &followers), followers[1]);
    }

    #[test]
    fn a_move_that_the_leader_has_just_refuted_does_not_come_back() {
        let leader = opinion("d2d4", Cp(-80), 12);
        assert_eq!(outcome(&leader, true, &[opinion("e2e4", Cp(40), 12)]), leader);
    }

    #[test]
    fn the_leaders_mate_is_not_put_to_the_vote() {
        let leader = opinion("e2e4", Mated(3), 8);
        assert_eq!(outcome(&leader, false, &[opinion("d2d4", Cp(-900), 9)]), leader);
    }
}
