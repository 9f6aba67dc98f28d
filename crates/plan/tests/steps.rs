//! The planners of playouts and trees, on simulated slots that come and go.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::collections::BTreeMap;
use std::time::Duration;

use plygrid_model::{
    Basis, Branch, Candidate, EncodedPosition, Found, GameKind, MoveText, Ownership, Place, Policy,
    SearchStep, Statistics, Sums, Tally, Work,
};
use plygrid_plan::{Flat, Merging, Planner, Sampling, SlotKey, Trees};

/// The move `mN` wins N in 10.
fn moves() -> Vec<MoveText> {
    [1, 2, 3, 4, 5, 6].map(|tenths| format!("m{tenths}").parse().unwrap()).into()
}

fn play(step: &SearchStep) -> Found {
    let SearchStep::Playouts { batches, .. } = step else { panic!("{step:?}") };
    let candidates = batches.iter().map(|(m, numbers)| {
        let (tenths, mut tally) = (u64::from(m.as_bytes()[1] - b'0'), Tally::default());
        numbers.clone().for_each(|number| {
            tally +=
                Tally::of(if fastrand::Rng::with_seed(number * 10 + tenths).u64(..10) < tenths {
                    1
                } else {
                    -1
                })
        });
        Candidate { pv: vec![*m], tally }
    });
    Found::Statistics(Statistics::new(candidates.collect()))
}

fn sampling(total: u64) -> Sampling {
    let position = EncodedPosition { game: GameKind::Go, text: String::new() };
    Sampling { position, seed: 0, policy: Policy::Guided, total }
}

fn flat(lines: usize, total: u64) -> Flat {
    Flat::new(sampling(total), moves(), lines)
}

fn next_step(planner: &mut impl Planner, slot: SlotKey, slots: usize) -> Option<SearchStep> {
    let work = planner.next_task(slot, slots, Duration::ZERO)?;
    let Work::Step(_, step) = work else { panic!("{work:?}") };
    Some(step)
}

fn statistics(found: Found) -> Statistics {
    let Found::Statistics(statistics) = found else { panic!("{found:?}") };
    statistics
}

/// Slots answer in any order and at any pace, and one step in five is lost.
fn finish(flat: &mut Flat, seed: u64) -> Statistics {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (slots, mut running) = (rng.u64(1..20), BTreeMap::new());
    while !flat.is_done() {
        let slot = SlotKey(rng.u64(..slots));
        match running.remove(&slot) {
            None => running.extend(next_step(flat, slot, slots as usize).map(|step| (slot, step))),
            Some(_) if rng.u8(..5) == 0 => flat.lose(slot),
            Some(step) => {
                assert!(flat.finish(slot, play(&step), Duration::from_millis(rng.u64(..300))))
            }
        }
    }
    statistics(flat.answer().unwrap())
}

#[test]
fn any_fleet_comes_to_the_same_counts() {
    for total in [1, 5, 97, 5000] {
        let first = finish(&mut flat(1, total), 0);
        assert_eq!(first.playouts(), total);
        (1..20).for_each(|seed| assert_eq!(finish(&mut flat(1, total), seed), first));
    }
}

#[test]
fn a_result_that_is_continued_equals_a_fresh_one() {
    let (mut short, mut long) = (flat(1, 1000), flat(1, 5000));
    finish(&mut short, 0);
    let kept = short
        .worth_keeping()
        .into_iter()
        .map(statistics)
        .find(|kept| long.stops().contains(&kept.playouts()))
        .unwrap();
    assert!(kept.playouts() >= 800);
    long.resume(&kept);
    assert_eq!(finish(&mut long, 1), finish(&mut flat(1, 5000), 2));
}

#[test]
fn playouts_go_to_the_contenders_unless_all_moves_are_wanted() {
    let counts = |lines| {
        finish(&mut flat(lines, 6000), 0)
            .candidates
            .iter()
            .map(|found| found.tally.playouts)
            .collect::<Vec<_>>()
    };
    let racing = counts(1);
    assert!(racing[0] > 2000 && racing[5] < 200, "{racing:?}");
    assert!(counts(6).iter().all(|count| count.abs_diff(1000) < 20));
}

#[test]
fn an_answer_that_is_short_or_repeated_is_refused() {
    let mut flat = flat(1, 100);
    let answer = play(&next_step(&mut flat, SlotKey(0), 1).unwrap());
    assert!(!flat.finish(SlotKey(0), Found::Statistics(Statistics::default()), Duration::ZERO));
    assert!(flat.finish(SlotKey(0), answer.clone(), Duration::ZERO));
    assert!(!flat.finish(SlotKey(0), answer, Duration::ZERO));
}

#[test]
fn a_tree_hears_the_sum_of_the_others_and_a_lost_tree_still_counts() {
    let mut trees = Trees::new(sampling(10_000), Vec::new(), Merging::Trees(Basis::Playouts));
    let report = |trees: &mut Trees, slot, visits: i64| {
        let Some(SearchStep::Grow(growth)) = next_step(trees, SlotKey(slot), 3) else {
            panic!("no growth")
        };
        let candidates = vec![Candidate {
            pv: vec![moves()[0]],
            tally: Tally { playouts: visits as u64, ..Tally::default() },
        }];
        let branches = vec![Branch { path: Vec::new(), moves: vec![(7, Sums([visits, 0, 0, 0]))] }];
        assert!(trees.finish(
            SlotKey(slot),
            Found::Statistics(Statistics { branches, ..Statistics::new(candidates) }),
            Duration::ZERO
        ));
        (growth.fresh.is_some(), growth.heard.first().map(|root| root.moves[0].1.visits()))
    };
    assert_eq!(
        [(0, 10), (1, 200), (0, 30)].map(|(slot, visits)| report(&mut trees, slot, visits)),
        [(true, None), (true, Some(10)), (false, Some(200))]
    );
    trees.lose(SlotKey(1));
    assert_eq!(report(&mut trees, 2, 1), (true, Some(230)));
    assert_eq!(statistics(trees.worth_keeping().remove(0)).playouts(), 231);
}

#[test]
fn trees_have_places_of_their_own_and_their_ownership_counts_by_their_playouts() {
    let mut trees = Trees::new(sampling(10_000), Vec::new(), Merging::Trees(Basis::Network));
    let places = [9, 4].map(|slot| match next_step(&mut trees, SlotKey(slot), 2) {
        Some(SearchStep::Grow(growth)) => growth.place,
        other => panic!("{other:?}"),
    });
    assert_eq!(places, [0, 1].map(|index| Place { index, of: 2 }));
    for (slot, playouts, owner) in [(4, 3, 1.0), (9, 1, -1.0)] {
        let tally = Tally { playouts, ..Tally::default() };
        let found = Statistics::new(vec![Candidate { pv: vec![moves()[0]], tally }]);
        let found = Found::Statistics(Statistics { ownership: Ownership::new([owner]), ..found });
        assert!(trees.finish(SlotKey(slot), found, Duration::ZERO));
    }
    assert_eq!(statistics(trees.answer().unwrap()).ownership, Ownership::new([0.5]));
}
