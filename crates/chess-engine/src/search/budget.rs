//! Counts nodes and decides when a search must stop.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use plygrid_model::{Limit, Nodes};

/// Nodes between looks at the clock and the stop flag: a fraction of a millisecond.
const INTERVAL: u64 = 512;

/// The limits that all threads of a search share.
pub struct SharedLimits<'a> {
    max_nodes: u64,
    deadline: Option<Instant>,
    stop: &'a AtomicBool,
    closed: AtomicBool,
    /// Nodes that threads have searched, or been allowed to.
    granted: AtomicU64,
    /// Nodes that threads had searched when they last looked.
    counted: AtomicU64,
}

impl<'a> SharedLimits<'a> {
    pub fn new(limit: Limit, stop: &'a AtomicBool) -> Self {
        Self {
            max_nodes: limit.nodes.map_or(u64::MAX, |nodes| nodes.0),
            deadline: limit.movetime.and_then(|time| Instant::now().checked_add(time)),
            stop,
            closed: AtomicBool::new(false),
            granted: AtomicU64::new(0),
            counted: AtomicU64::new(0),
        }
    }

    /// Exact once every [`Budget`] has been dropped.
    pub fn nodes(&self) -> Nodes {
        Nodes(self.counted.load(Relaxed))
    }

    fn have_ended(&self) -> bool {
        self.closed.load(Relaxed)
            || self.stop.load(Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// One thread's draw on the [`SharedLimits`]. Nodes are granted before they are searched, so that threads
/// together never pass the limit.
pub struct Budget<'a> {
    limits: &'a SharedLimits<'a>,
    /// Whether the whole search ends with this thread's.
    leads: bool,
    grant: u64,
    /// Nodes since the last grant.
    used: u64,
    next_look: u64,
    /// The nodes of all threads at which this one stops for a while.
    pause: Option<Nodes>,
    spent: bool,
}

impl<'a> Budget<'a> {
    /// Nothing ends the leader's search until [`Self::enforce`] is first called.
    pub fn leader(limits: &'a SharedLimits<'a>) -> Self {
        Self {
            limits,
            leads: true,
            grant: 0,
            used: 0,
            next_look: u64::MAX,
            pause: None,
            spent: false,
        }
    }

    pub fn follower(&self) -> Self {
        Self { leads: false, grant: 0, used: 0, next_look: 0, ..*self }
    }

    pub fn nodes(&self) -> Nodes {
        self.limits.nodes() + Nodes(self.used)
    }

    /// Once this is true, the values that the search returns mean nothing.
    pub fn is_spent(&self) -> bool {
        self.spent
    }

    /// Pays for one move or null move, if the limits allow it.
    pub fn take_node(&mut self) -> bool {
        if self.used >= self.next_look {
            self.enforce();
        }
        self.used += u64::from(!self.spent);
        !self.spent
    }

    /// Counts as spent from `nodes` on, and lifts any earlier pause.
    pub fn pause_at(&mut self, nodes: Option<Nodes>) {
        (self.pause, self.spent) = (nodes, false);
        self.enforce();
    }

    /// Settles the last grant, and asks for another.
    #[cold]
    pub fn enforce(&mut self) {
        let is_paused = self.pause.is_some_and(|pause| self.nodes() >= pause);
        let (limits, held, used) = (self.limits, self.grant, std::mem::take(&mut self.used));
        let wanted = if self.spent || is_paused || limits.have_ended() { 0 } else { INTERVAL };
        limits.counted.fetch_add(used, Relaxed);
        limits.granted.update(Relaxed, Relaxed, |granted| {
            let settled = granted - held + used;
            self.grant = wanted.min(limits.max_nodes.saturating_sub(settled));
            settled + self.grant
        });
        (self.next_look, self.spent) = (self.grant, self.grant == 0);
    }
}

impl Drop for Budget<'_> {
    fn drop(&mut self) {
        self.limits.counted.fetch_add(self.used, Relaxed);
        self.limits.closed.fetch_or(self.leads, Relaxed);
    }
}
