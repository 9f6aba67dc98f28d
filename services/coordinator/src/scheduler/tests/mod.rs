//! The scheduler's decisions, on a simulated clock and fleet.

mod batches;
mod owners;
mod retiring;
mod searches;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use plygrid_model::{
    Capabilities, ChessPosition, EngineId, EngineInfo, Limit, Share, TaskId, Work,
};

use super::batches::{BatchId, TicketId};
use super::fleet::WorkerId;
use super::leases::SearchId;
use super::state::State;
use super::{Failure, LeaseEvent, Order, Origin, Outcome, Pace, Plan, TaskMeter, WorkerSpec};

pub(crate) fn engine(name: &str) -> EngineInfo {
    EngineInfo {
        name: name.to_owned(),
        title: name.to_owned(),
        id: EngineId::new(name),
        capabilities: Capabilities::expected_of(name),
        chess960: true,
        searchmoves: true,
        multipv: true,
    }
}

const DONE: plygrid_model::Found = plygrid_model::Found::Evaluations(Vec::new());

type Slot = (WorkerId, u32);

/// The state, a clock, what obedient workers would be running, and searches that use every lease.
struct Sim {
    state: State,
    now: Instant,
    /// Each slot's task, when it began, and whether it is a batch's.
    running: BTreeMap<Slot, (TaskId, Instant, bool)>,
    wanted: HashMap<SearchId, usize>,
    held: HashMap<SearchId, usize>,
    retired: Vec<WorkerId>,
    /// Whose the next requests are.
    owner: &'static str,
}

impl Sim {
    fn new() -> Self {
        let (state, running, wanted, held, retired) = Default::default();
        Self { state, now: Instant::now(), running, wanted, held, retired, owner: "" }
    }

    fn join(&mut self, name: &str, slots: u32) -> WorkerId {
        self.join_with(name, slots, false)
    }

    fn join_with(&mut self, name: &str, slots: u32, has_spare: bool) -> WorkerId {
        let engines = name.split(' ').map(engine).collect();
        let spec = WorkerSpec {
            name: "w".to_owned(),
            pool: String::new(),
            slots,
            has_spare,
            engines,
            can_move: true,
        };
        let id = self.state.fleet.join(spec);
        self.obey();
        id
    }

    fn leave(&mut self, worker: WorkerId) {
        self.running.retain(|slot, _| slot.0 != worker);
        self.state.leave(worker, self.now);
        self.obey();
    }

    fn batch(&mut self, engine: &str, tickets: usize) -> (BatchId, Vec<TicketId>) {
        self.batch_at(Pace::Steady, engine, tickets)
    }

    fn batch_at(&mut self, pace: Pace, engine: &str, tickets: usize) -> (BatchId, Vec<TicketId>) {
        let State { fleet, batches, .. } = &mut self.state;
        let id = batches.open(fleet, Origin::new(&EngineId::new(engine), &self.owner.into()), pace);
        let tickets = (0..tickets).map(|_| self.submit(id).unwrap()).collect();
        self.obey();
        (id, tickets)
    }

    fn submit(&mut self, batch: BatchId) -> Option<TicketId> {
        let work = Work::Run(Default::default());
        let meter = TaskMeter::new(None, &work);
        self.state.batches.submit(&mut self.state.fleet, batch, work.into(), meter)
    }

    fn search(&mut self, wanted: usize) -> SearchId {
        let State { fleet, leases, .. } = &mut self.state;
        let id = leases.open(fleet, Origin::new(&EngineId::new("a"), &self.owner.into()), self.now);
        leases.follow(fleet, id, Plan { wanted, ..Plan::default() }, self.now);
        self.wanted.insert(id, wanted);
        self.held.insert(id, 0);
        self.obey();
        id
    }

    fn cancel(&mut self, search: SearchId) {
        self.state.leases.close(&mut self.state.fleet, search, self.now);
        self.obey();
    }

    fn obey(&mut self) {
        self.state.allot(self.now);
        let State { fleet, leases, .. } = &mut self.state;
        for (search, lease, event) in leases.take_events() {
            let held = self.held.get_mut(&search).unwrap();
            if event == LeaseEvent::Granted {
                *held += 1;
                let position = ChessPosition { fen: String::new(), moves: Vec::new() };
                let share = Share { only: Vec::new(), lines: 1, limit: Limit::NONE, fresh: true };
                let run = vec![(lease, Work::Share(position, share))];
                let plan = Plan { run, wanted: self.wanted[&search], ..Plan::default() };
                leases.follow(fleet, search, plan, self.now);
            } else {
                *held -= 1;
            }
        }
        for (worker, order) in fleet.take_orders() {
            match order {
                Order::Assign { task, slot, work, .. } => {
                    let is_batch = matches!(*work, Work::Run(_));
                    self.running.insert((worker, slot), (task, self.now, is_batch))
                }
                Order::Cancel { slot } => self.running.remove(&(worker, slot)),
                Order::Retire => {
                    self.retired.push(worker);
                    self.running.retain(|slot, _| slot.0 != worker);
                    None
                }
            };
        }
    }

    fn report(&mut self, slot: Slot, outcome: Outcome) -> Option<(TicketId, Outcome)> {
        let (task, ..) = self.running.remove(&slot).expect("the slot is busy");
        let settled = self.state.report(slot.0, task, outcome, self.now);
        self.obey();
        settled
    }

    fn finish(&mut self, slot: Slot) -> TicketId {
        self.report(slot, Ok(DONE)).expect("a success settles its ticket").0
    }

    fn fail(&mut self, slot: Slot) -> Option<(TicketId, Outcome)> {
        self.report(slot, Err(Failure::Task("it crashed".to_owned())))
    }

    /// Lets a tenth of a second pass.
    fn tick(&mut self) {
        self.now += Duration::from_millis(100);
        self.state.tick(self.now);
        self.obey();
    }

    fn wait(&mut self, seconds: u64) {
        (0..seconds * 10).for_each(|_| self.tick());
    }

    fn busy(&self) -> Vec<Slot> {
        self.running.keys().copied().collect()
    }

    fn on_batches(&self) -> Vec<Slot> {
        self.running.iter().filter(|(_, task)| task.2).map(|(&slot, _)| slot).collect()
    }
}
