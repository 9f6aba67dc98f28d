//! Shares work among threads.

use std::thread;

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
