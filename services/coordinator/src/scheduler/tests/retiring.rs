//! Workers that are sent away to another coordinator.

use super::*;
use crate::scheduler::Offer;

impl Sim {
    fn retire(&mut self, worker: WorkerId, seconds: u64) {
        self.state.fleet.retire(worker, self.now + Duration::from_secs(seconds));
    }
}

#[test]
fn a_retiring_worker_finishes_its_tasks_gets_no_others_and_then_goes() {
    let mut sim = Sim::new();
    let (going, staying) = (sim.join("a", 2), sim.join("a", 1));
    sim.batch("a", 9);
    sim.retire(going, 30);
    sim.finish((going, 0));
    sim.wait(1);
    assert_eq!(sim.busy(), [(going, 1), (staying, 0)]);
    sim.finish((going, 1));
    assert_eq!(sim.retired, []);
    sim.tick();
    assert_eq!((sim.busy(), &sim.retired), (vec![(staying, 0)], &vec![going]));
    assert_eq!(sim.state.fleet.counts.lost, 0);
}

#[test]
fn what_a_retiring_worker_has_not_finished_in_time_runs_elsewhere() {
    let mut sim = Sim::new();
    let going = sim.join("a", 2);
    let (_, tickets) = sim.batch("a", 1);
    let search = sim.search(1);
    sim.retire(going, 3);
    sim.wait(2);
    assert_eq!((sim.busy().len(), sim.retired.len()), (2, 0));
    sim.wait(1);
    assert_eq!((sim.held[&search], &sim.retired), (0, &vec![going]));
    sim.join("a", 2);
    assert_eq!((sim.held[&search], sim.finish(sim.on_batches()[0])), (1, tickets[0]));
}

#[test]
fn a_search_loses_its_lease_on_a_retiring_worker_between_two_tasks() {
    let mut sim = Sim::new();
    let going = sim.join("a", 1);
    let search = sim.search(1);
    sim.retire(going, 30);
    let (task, ..) = sim.running.remove(&(going, 0)).unwrap();
    sim.state.report(going, task, Ok(DONE), sim.now);
    let State { fleet, leases, .. } = &mut sim.state;
    let (_, lease, _) = leases.take_events()[0];
    let run = vec![(lease, Work::Run(Default::default()))];
    leases.follow(fleet, search, Plan { run, wanted: 1, ..Plan::default() }, sim.now);
    sim.tick();
    assert_eq!((sim.held[&search], &sim.retired), (0, &vec![going]));
}

#[test]
fn the_engine_of_a_retired_worker_stays_on_offer_while_it_moves() {
    let mut sim = Sim::new();
    let going = sim.join("a", 1);
    sim.retire(going, 30);
    sim.wait(1);
    assert_eq!(sim.retired, [going]);
    assert_eq!(sim.state.fleet.offers(), [Offer { engine: engine("a"), slots: 0 }]);
    sim.wait(5);
    assert_eq!(sim.state.fleet.offers(), []);
}
