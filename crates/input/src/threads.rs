//! Spreads work on games over threads, and keeps their order.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{iter, mem, thread};

use crate::blocks::BLOCK_BYTES;

/// Items go to a thread together, until they are this many or have a block's worth of text.
const BATCH_ITEMS: usize = 512;
/// For each thread, so many batches may be under way.
const BATCHES_AHEAD: usize = 4;

/// Takes items until it has had enough.
pub(crate) type Take<'a, I> = &'a mut dyn FnMut(I) -> ControlFlow<()>;

/// One game or more.
pub(crate) trait Item: Send {
    fn text(&self) -> &str;
}

type Batch<I, T> = (Vec<I>, Sender<Vec<T>>);

/// Has `feed` give its items to `work`, and hands the results to `take` in the same order. Without
/// `threads`, each item is handed on at once.
pub(crate) fn in_order<I: Item, T: Send, R>(
    threads: usize,
    feed: impl FnOnce(Take<'_, I>) -> R,
    work: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> ControlFlow<()>,
) -> R {
    if threads == 0 {
        return feed(&mut |item| take(work(item)));
    }
    let (batches, waiting) = mpsc::channel::<Batch<I, T>>();
    let waiting = Mutex::new(waiting);
    let next = || waiting.lock().ok()?.recv().ok();
    let run =
        |(items, results): Batch<I, T>| _ = results.send(items.into_iter().map(&work).collect());
    // This thread would only wait, and waking it costs as much as a batch.
    let help = || waiting.try_lock().ok().and_then(|it| it.try_recv().ok()).map(run).is_some();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| iter::from_fn(next).for_each(run));
        }
        let (items, under_way) = Default::default();
        let mut queue =
            Queue { batches, items, bytes: 0, under_way, help: &help, take, is_over: false };
        let fed = feed(&mut |item| queue.push(item, BATCHES_AHEAD * threads));
        _ = queue.send(0);
        fed
    })
}

struct Queue<'a, I, T, F> {
    batches: Sender<Batch<I, T>>,
    /// The next batch, and the length of its text.
    items: Vec<I>,
    bytes: usize,
    under_way: VecDeque<Receiver<Vec<T>>>,
    /// Works on a batch that no thread has taken yet, and says whether there was one.
    help: &'a dyn Fn() -> bool,
    take: F,
    is_over: bool,
}

impl<I: Item, T, F: FnMut(T) -> ControlFlow<()>> Queue<'_, I, T, F> {
    fn push(&mut self, item: I, most: usize) -> ControlFlow<()> {
        self.bytes += item.text().len();
        self.items.push(item);
        let is_full = self.items.len() >= BATCH_ITEMS || self.bytes >= BLOCK_BYTES;
        if is_full { self.send(most) } else { Continue(()) }
    }

    /// `None` if its thread has panicked, which the scope passes on.
    fn await_batch(&self, results: &Receiver<Vec<T>>) -> Option<Vec<T>> {
        loop {
            match results.try_recv() {
                Ok(done) => return Some(done),
                Err(_) if (self.help)() => {}
                Err(_) => return results.recv().ok(),
            }
        }
    }

    /// Sends the next batch, and hands on results until only the `most` batches are under way.
    fn send(&mut self, most: usize) -> ControlFlow<()> {
        let (sender, results) = mpsc::channel();
        self.bytes = 0;
        _ = self.batches.send((mem::take(&mut self.items), sender));
        self.under_way.push_back(results);
        while !self.is_over && self.under_way.len() > most {
            let results = self.under_way.pop_front().and_then(|results| self.await_batch(&results));
            self.is_over =
                results.is_none_or(|it| it.into_iter().try_for_each(&mut self.take).is_break());
        }
        if self.is_over { Break(()) } else { Continue(()) }
    }
}
