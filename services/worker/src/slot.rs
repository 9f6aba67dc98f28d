//! A thread that runs one task at a time, off the async runtime.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use plygrid_drivers::Installed;

use crate::engines::Engines;
use crate::task::Task;

/// Searches recurse deeply, and some platforms give a thread only half a megabyte.
const STACK_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub(crate) struct Slot {
    mailbox: Arc<Mailbox>,
    thread: JoinHandle<()>,
}

/// Holds the newest task only: an order replaces whatever came before it.
#[derive(Debug, Default)]
struct Mailbox {
    contents: Mutex<Contents>,
    changed: Condvar,
    /// Tells the running search to stop. Written only while `contents` is locked.
    stop: AtomicBool,
}

#[derive(Debug, Default)]
struct Contents {
    next: Option<Task>,
    closed: bool,
}

impl Slot {
    pub fn spawn(index: u32, installed: Vec<Installed>, threads: usize) -> io::Result<Self> {
        let mailbox = Arc::new(Mailbox::default());
        let theirs = Arc::clone(&mailbox);
        let builder = thread::Builder::new().name(format!("slot-{index}")).stack_size(STACK_BYTES);
        let thread = builder.spawn(move || {
            let mut engines = Engines::new(installed, threads);
            while let Some(task) = theirs.take() {
                task.run(&mut engines, &theirs.stop);
            }
        })?;
        Ok(Self { mailbox, thread })
    }

    /// Stops the current task and lets `task`, if any, be the next.
    pub fn assign(&self, task: Option<Task>) {
        self.mailbox.interrupt(|contents| contents.next = task);
    }

    pub fn cancel(&self) {
        self.assign(None);
    }

    /// Stops the current task and lets the thread end.
    pub fn close(&self) {
        self.mailbox.interrupt(|contents| *contents = Contents { next: None, closed: true });
    }

    pub fn join(self) {
        // Tasks catch their panics, and the hook has printed any other.
        let _ = self.thread.join();
    }
}

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn interrupt(&self, change: impl FnOnce(&mut Contents)) {
        let mut contents = self.lock();
        change(&mut contents);
        self.stop.store(true, Ordering::Relaxed);
        self.changed.notify_one();
    }

    /// Waits for the next task, or returns `None` once closed.
    fn take(&self) -> Option<Task> {
        let idle = |contents: &mut Contents| contents.next.is_none() && !contents.closed;
        let waited = self.changed.wait_while(self.lock(), idle);
        let mut contents = waited.unwrap_or_else(PoisonError::into_inner);
        self.stop.store(false, Ordering::Relaxed);
        contents.next.take()
    }
}
