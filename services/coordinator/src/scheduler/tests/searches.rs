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
    for (slots, run_seconds) in [(2, 1), (2, 10), (3, 2), (6, 3), (8, 1)] {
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
fn on_one_slot_a_search_gets_ever_longer_turns_and_batches_still_their_quarter() {
    let mut sim = Sim::new();
    let worker = sim.join("a", 1);
    let search = sim.search(16);
    sim.batch("a", 5000);
    let (start, mut runs, mut turn, mut longest) = (sim.now, 0, 0, 0);
    // The account is even only when a turn of the search begins.
    while longest < 1000 || turn != 1 {
        sim.tick();
        turn = if sim.held[&search] == 1 { turn + 1 } else { 0 };
        longest = turn.max(longest);
        if turn == 0 && sim.now - sim.running[&(worker, 0)].1 >= Duration::from_secs(1) {
            sim.finish((worker, 0));
            runs += 1;
        }
    }
    let share = f64::from(runs) / (sim.now - start).as_secs_f64();
    assert!((0.22..0.28).contains(&share), "{share}");
}

#[test]
fn small_requests_are_served_at_once_and_cost_a_long_search_or_task_nothing() {
    for (slots, is_batch) in [(1, false), (1, true), (4, false), (4, true)] {
        let mut sim = Sim::new();
        sim.join_with("a", slots, true);
        if is_batch {
            _ = sim.batch("a", 9)
        } else {
            _ = sim.search(16)
        }
        sim.wait(2);
        let before = sim.running.clone();
        for _ in 0..100 {
            let small = sim.search(16);
            assert_eq!(sim.held[&small], 1);
            (0..2).for_each(|_| sim.tick());
            sim.cancel(small);
            (0..3).for_each(|_| sim.tick());
        }
        assert_eq!(sim.running, before);
    }
}

#[test]
fn a_batch_task_loses_more_than_a_second_only_once() {
    let mut sim = Sim::new();
    let worker = sim.join("a", 1);
    let (_, tickets) = sim.batch("a", 9);
    sim.wait(2);
    let first = sim.search(1);
    assert_eq!(sim.held[&first], 1);
    sim.cancel(first);
    let second = sim.search(1);
    sim.wait(5);
    assert_eq!(sim.held[&second], 0);
    assert_eq!(sim.finish((worker, 0)), tickets[0]);
}

#[test]
fn two_small_requests_at_once_share_the_spare_slot_and_leave_an_old_task_alone() {
    let mut sim = Sim::new();
    sim.join_with("a", 1, true);
    sim.batch("a", 9);
    sim.wait(60);
    let before = sim.running.clone();
    let [first, second] = [(); 2].map(|()| sim.search(16));
    sim.tick();
    sim.cancel(first);
    assert_eq!(sim.held[&second], 1);
    sim.cancel(second);
    assert_eq!(sim.running, before);
}

#[test]
fn beside_a_batch_and_small_requests_a_search_of_some_seconds_runs_through() {
    let mut sim = Sim::new();
    sim.join_with("a", 1, true);
    sim.batch("a", 9);
    let small = sim.search(1);
    sim.cancel(small);
    let (long, mut small) = (sim.search(1), None);
    for tick in 0..90 {
        sim.tick();
        assert_eq!(sim.held[&long], 1, "tick {tick}");
        if let Some(answered) = small.take_if(|small| sim.held[small] > 0) {
            sim.cancel(answered);
        }
        if tick % 5 == 0 && small.is_none() {
            small = Some(sim.search(1));
        }
    }
}

#[test]
fn any_mix_of_long_work_gets_to_its_end_beside_a_stream_of_small_requests() {
    const NEEDED: usize = 200;
    for (slots, searches, tickets) in [(1, 2, 0), (1, 3, 2), (2, 5, 4), (1, 1, 3)] {
        let mut sim = Sim::new();
        sim.join_with("a", slots, true);
        let mut tickets = sim.batch("a", tickets).1;
        let mut long: Vec<_> = (0..searches).map(|_| (sim.search(1), 0)).collect();
        let mut small = None;
        for tick in 0.. {
            assert!(tick < 40 * NEEDED, "{long:?} and {tickets:?} are unfinished on {slots}");
            sim.tick();
            if let Some(answered) = small.take_if(|small| sim.held[small] > 0) {
                sim.cancel(answered);
            }
            if tick % 5 == 0 && small.is_none() {
                small = Some(sim.search(1));
            }
            for (search, ran) in &mut long {
                *ran = if sim.held[search] > 0 { *ran + 1 } else { 0 };
            }
            long.extract_if(.., |(_, ran)| *ran == NEEDED).for_each(|(done, _)| sim.cancel(done));
            for slot in sim.on_batches() {
                if sim.now - sim.running[&slot].1 >= Duration::from_millis(100) * NEEDED as u32 {
                    let done = sim.finish(slot);
                    tickets.retain(|&ticket| ticket != done);
                }
            }
            if long.is_empty() && tickets.is_empty() {
                break;
            }
        }
    }
}

#[test]
fn a_search_that_outlasts_its_first_turn_gets_its_share() {
    let mut sim = Sim::new();
    sim.join_with("a", 8, true);
    let old = sim.search(16);
    sim.wait(60);
    let new = sim.search(16);
    assert_eq!((sim.held[&old], sim.held[&new]), (8, 1));
    let (&spare, &task) = sim.running.last_key_value().unwrap();
    sim.wait(1);
    assert_eq!((sim.held[&old], sim.held[&new]), (4, 4));
    assert_eq!(sim.running[&spare], task);
    let small = sim.search(16);
    assert_eq!([old, new, small].map(|search| sim.held[&search]).iter().sum::<usize>(), 9);
}

#[test]
fn batches_of_several_engines_share_one_quarter() {
    let mut sim = Sim::new();
    sim.join("a b c d", 4);
    ["a", "b", "c", "d"].into_iter().for_each(|engine| _ = sim.batch(engine, 9));
    let search = sim.search(16);
    sim.wait(5);
    assert_eq!(sim.held[&search], 3);
}

#[test]
fn a_newcomer_does_not_wait_for_a_run_that_repays_the_batches() {
    let mut sim = Sim::new();
    sim.join_with("a", 1, true);
    sim.batch("a", 9);
    sim.search(1);
    sim.wait(13);
    assert_eq!(sim.on_batches().len(), 1);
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

#[test]
fn only_a_long_search_asks_an_autoscaler_for_all_that_it_could_use() {
    let mut sim = Sim::new();
    sim.join("a", 2);
    sim.search(256);
    let waiting = |sim: &Sim| {
        sim.state.census(sim.now).loads.values().map(|load| load.waiting).sum::<usize>()
    };
    assert_eq!(waiting(&sim), 14);
    sim.wait(30);
    assert_eq!(waiting(&sim), 254);
}
