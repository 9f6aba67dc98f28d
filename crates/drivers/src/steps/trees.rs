//! The two kinds of search tree behind one interface: that of playouts, and that of the network.

use std::sync::atomic::{AtomicBool, Ordering};

use plygrid_model::{Growth, Statistics};
use plygrid_search::Game;

use crate::EngineError;

pub(super) trait GrowingTree: Send {
    /// Takes in what `growth` says of the other trees.
    fn begin_step(&mut self, growth: &Growth);
    fn visit(&mut self);
    /// What this tree alone has found, with so many `branches` for the others.
    fn report(&self, branches: usize) -> Statistics;
}

pub(super) fn grow(
    tree: &mut dyn GrowingTree,
    growth: &Growth,
    stop: &AtomicBool,
) -> Result<Statistics, EngineError> {
    tree.begin_step(growth);
    for _ in 0..growth.playouts {
        if stop.load(Ordering::Relaxed) {
            return Err(EngineError::Stopped);
        }
        tree.visit();
    }
    Ok(tree.report(growth.branches))
}

impl<G: Game + Send> GrowingTree for plygrid_search::Tree<G> {
    fn begin_step(&mut self, growth: &Growth) {
        growth.heard.iter().for_each(|branch| self.hear(branch));
    }

    fn visit(&mut self) {
        self.play_out();
    }

    fn report(&self, branches: usize) -> Statistics {
        Statistics { branches: self.branches(branches), ..Statistics::new(self.candidates()) }
    }
}

impl GrowingTree for plygrid_go_engine::Tree {
    fn begin_step(&mut self, growth: &Growth) {
        self.join(growth.place, growth.playouts, &growth.heard);
    }

    fn visit(&mut self) {
        self.visit();
    }

    fn report(&self, branches: usize) -> Statistics {
        let (candidates, ownership) = (self.candidates(), self.ownership());
        Statistics { candidates, branches: self.branches(branches), ownership }
    }
}
