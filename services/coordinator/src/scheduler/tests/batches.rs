//! Batches among themselves.

use super::{DONE, Failure, Pace, Sim};

#[test]
fn work_waits_for_a_worker_with_its_engine() {
    let mut sim = Sim::new();
    sim.batch("a", 2);
    sim.join("b", 2);
    assert_eq!(sim.busy(), []);
    let worker = sim.join("a", 2);
    assert_eq!(sim.busy(), [(worker, 0), (worker, 1)]);
}

#[test]
fn a_lost_workers_task_goes_first_to_another_and_its_late_answer_is_dropped() {
    let mut sim = Sim::new();
    let (_, tickets) = sim.batch("a", 3);
    for _ in 0..5 {
        let lost = sim.join("a", 1);
        let task = sim.running[&(lost, 0)].0;
        sim.leave(lost);
        assert_eq!(sim.state.report(lost, task, Ok(DONE), sim.now), None);
    }
    let worker = sim.join("a", 1);
    assert_eq!([(); 3].map(|()| sim.finish((worker, 0))).as_slice(), tickets);
}

#[test]
fn a_worker_cannot_answer_anothers_task() {
    let mut sim = Sim::new();
    let (owner, other) = (sim.join("a", 1), sim.join("b", 1));
    sim.batch("a", 1);
    let task = sim.running[&(owner, 0)].0;
    assert_eq!(sim.state.report(other, task, Ok(DONE), sim.now), None);
}

#[test]
fn requests_take_turns() {
    let mut sim = Sim::new();
    let worker = sim.join("a", 1);
    let ((_, first), (_, second)) = (sim.batch("a", 9), sim.batch("a", 9));
    let order = [(); 4].map(|()| sim.finish((worker, 0)));
    assert_eq!(order, [first[0], second[0], first[1], second[1]]);
}

#[test]
fn a_ticket_fails_after_three_failures_on_different_slots() {
    let mut sim = Sim::new();
    let (one, two) = (sim.join("a", 2), sim.join("a", 1));
    let (_, tickets) = sim.batch("a", 1);
    assert_eq!(sim.fail((one, 0)), None);
    assert_eq!(sim.fail((two, 0)), None);
    let cause = "the engine failed 3 times: it crashed".to_owned();
    assert_eq!(sim.fail((one, 1)), Some((tickets[0], Err(Failure::Task(cause)))));
    assert_eq!(sim.busy(), []);
}

#[test]
fn an_engine_that_is_down_costs_no_ticket_until_it_has_been_for_long_on_every_worker() {
    let down = || Err(Failure::Engine("it does not start".to_owned()));
    let mut sim = Sim::new();
    let worker = sim.join("a", 1);
    let (_, tickets) = sim.batch("a", 2);
    for _ in 0..9 {
        assert_eq!(sim.report((worker, 0), down()), None);
        sim.wait(1);
    }
    assert_eq!(sim.finish((worker, 0)), tickets[0]);

    // An outage that comes after the engine has worked is a new one.
    assert_eq!(sim.report((worker, 0), down()), None);
    sim.wait(60);
    for _ in 0..10 {
        assert_eq!(sim.report((worker, 0), down()), None);
        sim.wait(1);
    }
    sim.leave(worker);
    let other = sim.join("a", 1);
    assert_eq!(sim.report((other, 0), down()), None);
    assert_eq!(sim.report((other, 0), down()), Some((tickets[1], down())));
}

#[test]
fn the_only_slot_retries_its_own_failures() {
    let mut sim = Sim::new();
    let worker = sim.join("a", 1);
    let (_, tickets) = sim.batch("a", 1);
    sim.fail((worker, 0));
    assert_eq!(sim.finish((worker, 0)), tickets[0]);
}

#[test]
fn a_worker_that_fails_everything_is_set_aside_and_costs_no_ticket() {
    let mut sim = Sim::new();
    let (broken, sound) = (sim.join("a", 1), sim.join("a", 1));
    sim.batch("a", 50);
    let mut failures = 0;
    while sim.busy().contains(&(broken, 0)) {
        assert_eq!(sim.fail((broken, 0)), None);
        failures += 1;
    }
    assert_eq!(failures, 8);
    (0..20).for_each(|_| _ = sim.finish((sound, 0)));
    assert_eq!(sim.busy(), [(sound, 0)]);
    sim.wait(61);
    assert_eq!(sim.busy(), [(broken, 0), (sound, 0)]);
}

#[test]
fn an_overdue_task_is_raced_and_the_loser_is_stopped() {
    let mut sim = Sim::new();
    let (slow, fast) = (sim.join("a", 1), sim.join("a", 1));
    let (_, tickets) = sim.batch("a", 2);
    sim.wait(1);
    sim.finish((fast, 0));
    sim.wait(2);
    assert_eq!(sim.busy(), [(slow, 0)]);
    sim.wait(2);
    assert_eq!(sim.finish((fast, 0)), tickets[0]);
    assert_eq!(sim.busy(), []);
}

#[test]
fn a_late_task_of_work_in_rounds_goes_before_those_that_wait() {
    for pace in [Pace::Steady, Pace::Rounds] {
        let mut sim = Sim::new();
        let worker = sim.join("a", 8);
        let (_, tickets) = sim.batch_at(pace, "a", 30);
        for _ in 0..2 {
            sim.wait(1);
            (1..8).for_each(|slot| _ = sim.finish((worker, slot)));
        }
        sim.wait(1);
        let next = Vec::from_iter([1, 1, 2, 3, 4, 5, 6, 7].map(|slot| sim.finish((worker, slot))));
        assert_eq!(next.contains(&tickets[0]), pace == Pace::Rounds);
    }
}

#[test]
fn closing_a_request_frees_its_slots() {
    let mut sim = Sim::new();
    sim.join("a", 2);
    let (request, tickets) = sim.batch("a", 5);
    assert_eq!(Vec::from_iter(sim.state.batches.close(&mut sim.state.fleet, request)), tickets);
    sim.obey();
    assert_eq!(sim.busy(), []);
    assert_eq!(sim.submit(request), None);
}

#[test]
fn a_ticket_that_nobody_waits_for_is_dropped() {
    let mut sim = Sim::new();
    let worker = sim.join("a", 1);
    let (_, tickets) = sim.batch("a", 3);
    tickets[..2].iter().for_each(|&ticket| sim.state.batches.retire(&mut sim.state.fleet, ticket));
    sim.obey();
    assert_eq!(sim.finish((worker, 0)), tickets[2]);
}

#[test]
fn every_ticket_is_settled_exactly_once_whatever_happens_to_the_fleet() {
    for seed in 0..50 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut sim = Sim::new();
        let mut open: Vec<_> = (0..3).flat_map(|_| sim.batch("a", 30).1).collect();
        while !open.is_empty() {
            match (rng.u8(..20), rng.choice(sim.busy())) {
                (0, _) | (_, None) => _ = sim.join("a", rng.u32(1..4)),
                (1, Some(slot)) => sim.leave(slot.0),
                (2, _) => sim.wait(2),
                (roll, Some(slot)) => {
                    let outcome =
                        if roll < 8 { Err(Failure::Task(String::new())) } else { Ok(DONE) };
                    if let Some((ticket, _)) = sim.report(slot, outcome) {
                        let at = open.iter().position(|&other| other == ticket);
                        open.remove(at.expect("a ticket is settled once"));
                    }
                }
            }
        }
        assert_eq!(sim.busy(), [], "seed {seed}");
    }
}
