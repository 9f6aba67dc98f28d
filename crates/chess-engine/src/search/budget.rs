//! Counts nodes and decides when a search must stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use plygrid_model::{Limit, Nodes};

/// Nodes between looks at the clock and the stop flag: a fraction of a millisecond.
const INTERVAL: u64 = 512;

pub struct Budget<'a> {
    nodes: u64,
    max_nodes: u64,
    deadline: Option<Instant>,
    stop: &'a AtomicBool,
    next_look: u64,
    spent: bool,
}

impl<'a> Budget<'a> {
    /// Nothing ends the search until [`Self::enforce`] is first called.
    pub fn new(limit: Limit, stop: &'a AtomicBool) -> Self {
        Self {
            nodes: 0,
            max_nodes: limit.nodes.map_or(u64::MAX, |nodes| nodes.0),
            deadline: limit.movetime.and_then(|time| Instant::now().checked_add(time)),
            stop,
            next_look: u64::MAX,
            spent: false,
        }
    }

    pub fn nodes(&self) -> Nodes {
        Nodes(self.nodes)
    }

    /// Once this is true, the values that the search returns mean nothing.
    pub fn is_spent(&self) -> bool {
        self.spent
    }

    /// Pays for one move or null move, if the limits allow it.
    pub fn take_node(&mut self) -> bool {
        if self.nodes >= self.next_look {
            self.enforce();
        }
        self.nodes += u64::from(!self.spent);
        !self.spent
    }

    #[cold]
    pub fn enforce(&mut self) {
        self.spent |= self.nodes >= self.max_nodes
            || self.stop.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        self.next_look = self.max_nodes.min(self.nodes + INTERVAL);
    }
}
