//! Shares work among threads.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;

/// Does `work` on each of `shares`, each on a thread of its own.
pub fn side_by_side<S: Send, T: Send>(
    shares: impl IntoIterator<Item = S>,
    work: impl Fn(S) -> T + Sync,
) -> Vec<T> {
    let (mut shares, work) = (shares.into_iter(), &work);
    let ours = shares.next();
    thread::scope(|scope| {
        let others = Vec::from_iter(shares.map(|share| scope.spawn(move || work(share))));
        let theirs = others.into_iter().map(|other| other.join().expect("it has panicked"));
        ours.map(work).into_iter().chain(theirs).collect()
    })
}

/// Does `work` for each index below `count`, with a `tool` for each core, and keeps the order. A core
/// stops at its first failure.
pub fn on_all_cores<Tool, T: Send>(
    count: usize,
    tool: impl Fn() -> Tool + Sync,
    work: impl Fn(&mut Tool, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let share = |_| {
        let (mut tool, indices) =
            (tool(), std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)));
        let indices = indices.take_while(|&index| index < count);
        indices.map(|index| Ok((index, work(&mut tool, index)?))).collect::<Result<Vec<_>>>()
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let shares = side_by_side(0..cores, share).into_iter().collect::<Result<Vec<_>>>()?;
    Ok(BTreeMap::from_iter(shares.into_iter().flatten()).into_values().collect())
}
