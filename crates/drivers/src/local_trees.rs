//! The built-in tree search on several slots of this process, with no coordinator.

use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

use plygrid_games::Position;
use plygrid_model::{Basis, Found, MoveText, Policy, SearchStep, Statistics, Work};
use plygrid_plan::{Merging, Planner, Sampling, SlotKey, Trees};

use crate::{Driver, EngineError, Installed, Settings, builtin};

#[derive(Debug, thiserror::Error)]
pub enum RoundError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error("the search crashed")]
    Crashed,
    #[error("the search gave a wrong answer")]
    Wrong,
}

/// Slots that each grow a tree on a thread.
#[expect(missing_debug_implementations, reason = "a driver has none")]
pub struct LocalTrees {
    drivers: Vec<Box<dyn Driver>>,
    basis: Basis,
}

/// One search. Its slots work in rounds, so that no result depends on which of them is quicker.
#[expect(missing_debug_implementations, reason = "a driver has none")]
pub struct Rounds<'a> {
    drivers: &'a mut [Box<dyn Driver>],
    position: Position,
    trees: Trees,
}

impl LocalTrees {
    pub fn new(slots: usize, basis: Basis, settings: &Settings) -> Result<Self, EngineError> {
        let engine = Installed::find(builtin::NAME, settings)?;
        Ok(Self { drivers: (0..slots).map(|_| engine.driver()).collect(), basis })
    }

    /// Starts to spend `playouts` on the best of the moves in `only`, or of all if that is empty.
    pub fn search(
        &mut self,
        position: Position,
        only: Vec<MoveText>,
        seed: u64,
        playouts: u64,
    ) -> Rounds<'_> {
        let sampling = Sampling {
            position: (&position).into(),
            seed,
            policy: Policy::Guided,
            total: playouts,
        };
        let trees = Trees::new(sampling, only, Merging::Trees(self.basis));
        let slots = self.drivers.len().min(trees.wanted());
        Rounds { drivers: &mut self.drivers[..slots], position, trees }
    }
}

impl Rounds<'_> {
    /// Gives each slot a step, and returns all that is then known, best move first. The planner
    /// sizes the next steps by what it is told that one of so many playouts `took`.
    pub fn play(&mut self, took: impl Fn(u64) -> Duration) -> Result<Statistics, RoundError> {
        let Self { drivers, position, trees } = self;
        let slots = drivers.len();
        let keys = (0..slots as u64).map(SlotKey);
        let next_step = |slot| match trees.next_task(slot, slots, Duration::ZERO)? {
            Work::Step(_, step) => Some(step),
            _ => None,
        };
        let steps: Vec<_> = keys.clone().map_while(next_step).collect();
        let (position, stop) = (&*position, &AtomicBool::new(false));
        let answers: Vec<_> = thread::scope(|scope| {
            let threads: Vec<_> = (steps.iter().zip(drivers.iter_mut()))
                .map(|(step, driver)| scope.spawn(move || driver.step(position, step, stop)))
                .collect();
            threads.into_iter().map(|thread| thread.join()).collect()
        });
        for ((slot, step), answer) in keys.zip(&steps).zip(answers) {
            let found = answer.map_err(|_| RoundError::Crashed)??;
            let SearchStep::Grow(growth) = step else { unreachable!("a tree only grows") };
            if !trees.finish(slot, found, took(growth.playouts)) {
                return Err(RoundError::Wrong);
            }
        }
        match trees.answer() {
            Some(Found::Statistics(found)) => Ok(found),
            _ => Err(RoundError::Wrong),
        }
    }

    /// Whether all playouts are spent.
    pub fn is_done(&self) -> bool {
        self.trees.is_done()
    }
}
