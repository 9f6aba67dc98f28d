//! Deep searches among themselves and against batches.

use std::time::Duration;

use super::Sim;

#[test]
fn a_search_takes_slots_from_a_batch_at_once_and_the_batch_loses_no_ticket() {
    let mut sim = Sim::new();
    let worker = sim.join("a", 2);
    let (_, tickets) = sim.batch("a", 3);
    let search = sim.search(16);
    assert_eq!((sim.held[&search], sim.on_batches().len()), (2, 0));
    sim.cancel(search);
    let mut done = [(worker, 0), (worker, 1), (worker, 0)].map(|slot| sim.finish(slot));
    done.sort();
    assert_eq!(done.as_slice(), tickets);
}

#[test]
fn slots_that_a_search_cannot_use_stay_with_others() {
    let mut sim = Sim::new();
    sim.join("a", 100);
    sim.batch("a", 1000);
    let search = sim.search(8);
    assert_eq!((sim.held[&search], sim.on_batches().len()), (8, 92));
}

#[test]
fn searches_share_evenly_and_use_workers_that_join() {
    let mut sim = Sim::new();
    let first = sim.join("a", 6);
    let searches = [16, 16, 1].map(|wanted| sim.search(wanted));
    let held = |sim: &Sim| {
        let mut held = searches.map(|search| sim.held[&search]);
        held.sort_unstable();
        held
    };
    assert_eq!(held(&sim), [1, 2, 3]);
    sim.join("a", 5);
    assert_eq!(held(&sim), [1, 5, 5]);
    sim.leave(first);
    assert_eq!(held(&sim), [1, 2, 2]);
}

#[test]
fn an_endless_search_starves_nobody_and_is_not_starved() {
    let mut sim = Sim::new();
    sim.join("a", 1);
    let searches = [(); 3].map(|()| sim.search(4));
    let mut ticks = [0; 3];
    for _ in 0..3000 {
        sim.tick();
        (0..3).for_each(|index| ticks[index] += sim.held[&searches[index]]);
    }
    assert!(ticks.iter().all(|ticks| (600..=1400).contains(ticks)), "{ticks:?}");
}

#[test]
fn a_long_search_gets_a_turn_long_enough_to_finish() {
    let mut sim = Sim::new();
    sim.join("a", 1);
    let (long, _endless) = (sim.search(1), sim.search(1));
    let (mut turn, mut longest) = (0, 0);
    for _ in 0..3000 {
        sim.tick();
        turn = if sim.held[&long] == 1 { turn + 1 } else { 0 };
        longest = turn.max(longest);
    }
    assert!(longest >= 600, "its longest turn was {longest} ticks");
}

#[test]
fn waiting_batches_keep_a_quarter_of_any_fleets_time_in_whole_runs() {
    const SECONDS: usize = 600;
    for (slots, run_seconds) in [(1, 1), (2, 1), (2, 10), (3, 2), (6, 3), (8, 1)] {
        let mut sim = Sim::new();
        sim.join("a", slots);
        sim.search(16);
        sim.batch("a", 5000);
        let mut useful = 0;
        for _ in 0..10 * SECONDS {
            sim.tick();
            for slot in sim.on_batches() {
                if sim.now - sim.running[&slot].1 >= Duration::from_secs(run_seconds) {
                    sim.finish(slot);
                    useful += run_seconds;
                }
            }
        }
        let share = useful as f64 / (SECONDS as f64 * f64::from(slots));
        assert!((0.22..0.28).contains(&share), "{share} of {slots} slots");
    }
}

#[test]
fn a_newcomer_waits_a_second_at_most_however_old_the_holder_is() {
    let mut sim = Sim::new();
    sim.join("a", 1);
    sim.search(1);
    sim.wait(3600);
    for _ in 0..8 {
        let newcomer = sim.search(1);
        assert_eq!(sim.held[&newcomer], 1);
        sim.cancel(newcomer);
        sim.wait(1);
    }
}

#[test]
fn batches_of_several_engines_share_one_quarter() {
    let mut sim = Sim::new();
    sim.join("a b c d", 4);
    ["a", "b", "c", "d"].into_iter().for_each(|engine| _ = sim.batch(engine, 9));
    sim.wait(5);
    let search = sim.search(16);
    assert_eq!(sim.held[&search], 3);
}

#[test]
fn a_newcomer_does_not_wait_for_a_run_that_repays_the_batches() {
    let mut sim = Sim::new();
    sim.join("a", 1);
    sim.batch("a", 9);
    let first = sim.search(1);
    sim.wait(5);
    assert_eq!(sim.held[&first], 0);
    let newcomer = sim.search(1);
    assert_eq!(sim.held[&newcomer], 1);
}

#[test]
fn a_slot_whose_engine_failed_is_not_lent_to_that_search_again() {
    let mut sim = Sim::new();
    let (broken, sound) = (sim.join("a", 1), sim.join("a", 1));
    let search = sim.search(1);
    sim.fail((broken, 0));
    let plan = super::Plan { wanted: 2, ..Default::default() };
    sim.state.leases.follow(&mut sim.state.fleet, search, plan, sim.now);
    sim.obey();
    assert_eq!(sim.busy(), [(sound, 0)]);
}
