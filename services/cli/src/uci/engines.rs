//! The two things that can search: the built-in engine in this process, and a cluster.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use plygrid_api::PositionQuery;
use plygrid_chess::{Root, move_text, resolve, side_to_move};
use plygrid_drivers::{Driver, Installed, Query, Settings};
use plygrid_model::{Evaluation, Limit};
use plygrid_player::Pace;
use shakmaty::Chess;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::cluster::Cluster;

/// Clones share one engine and its hash table.
#[derive(Clone)]
pub struct Builtin(Arc<Mutex<Box<dyn Driver>>>);

impl Builtin {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let mut driver = Installed::find("builtin", settings)?.driver();
        // The first search allocates the hash table, which must not happen on the clock.
        let start = Root::new(Chess::default());
        driver.search(
            &Query::best(&start, Limit::depth(1)),
            &AtomicBool::new(false),
            &mut |_| {},
        )?;
        driver.clear()?;
        Ok(Self(Arc::new(Mutex::new(driver))))
    }

    pub fn clear(&self) -> anyhow::Result<()> {
        Ok(self.0.lock().unwrap_or_else(PoisonError::into_inner).clear()?)
    }

    /// Reports each depth and then the result, of which there is one however early `halt` comes.
    pub async fn search(
        &self,
        query: PositionQuery,
        root: Root,
        threads: usize,
        mut pace: Option<Pace>,
        halt: &CancellationToken,
        mut report: impl FnMut(Evaluation),
    ) -> anyhow::Result<()> {
        let (driver, stop) = (Arc::clone(&self.0), Arc::new(AtomicBool::new(false)));
        let (sender, mut reports) = mpsc::channel(Limit::MAX_DEPTH as usize);
        let (stopped, started) = (Arc::clone(&stop), Instant::now());
        let searching = tokio::task::spawn_blocking(move || {
            let only: Vec<_> =
                query.only.iter().flat_map(|&m| resolve(root.position(), m)).collect();
            let query =
                Query { root: &root, limit: query.limit, lines: query.lines, only: &only, threads };
            let mut driver = driver.lock().unwrap_or_else(PoisonError::into_inner);
            driver.search(&query, &stopped, &mut |found| {
                if pace.as_mut().is_some_and(|pace| pace.is_enough(found, started.elapsed())) {
                    stopped.store(true, Ordering::Relaxed);
                }
                _ = sender.blocking_send(found.clone());
            })
        });
        loop {
            tokio::select! {
                found = reports.recv() => match found {
                    Some(found) => report(found),
                    None => break,
                },
                () = halt.cancelled(), if !stop.load(Ordering::Relaxed) => {
                    stop.store(true, Ordering::Relaxed);
                }
            }
        }
        report(searching.await??);
        Ok(())
    }
}

/// Reports each update until the final one. It is an error if the first takes longer than
/// `patience`. Dropping the future cancels the search.
pub async fn ask_cluster(
    cluster: &Cluster,
    query: &PositionQuery,
    root: &Root,
    patience: Option<Duration>,
    mut report: impl FnMut(Evaluation),
) -> anyhow::Result<()> {
    let first = timeout(patience.unwrap_or(Duration::MAX), async {
        let mut updates = cluster.ask(query).await?;
        anyhow::Ok((updates.next().await?, updates))
    });
    let (mut next, mut updates) = first.await.map_err(|_| anyhow!("no answer in time"))??;
    let is_allowed = |m| query.only.is_empty() || query.only.contains(&move_text(m));
    while let Some(update) = next {
        let lines = update.lines_seen_by(side_to_move(root.position()));
        let found = Evaluation { depth: update.depth, nodes: update.nodes, lines };
        let mut moves = found.lines.iter().map(|line| resolve(root.position(), line.root_move()));
        ensure!(
            root.admits(&found) && moves.all(|m| m.is_ok_and(is_allowed)),
            "it answered with the wrong moves"
        );
        report(found);
        next = if update.is_final { None } else { updates.next().await? };
    }
    Ok(())
}
