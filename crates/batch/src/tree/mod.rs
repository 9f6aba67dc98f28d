//! Grows a tree on the client, which has a coordinator do the searches and keeps all else itself.

mod checkpoint;

use std::time::{Duration, Instant};

use backon::Retryable;
use futures_util::FutureExt;
use plygrid_api::{BACKOFF, BatchSettings, Client, ClientError, Searches};
use plygrid_model::EngineId;
use plygrid_tree::{Aim, Exploration, Goal, Options, Seed, Summary};
use tokio::task::block_in_place;
use tokio::time::timeout;
use tonic::Code;

pub use self::checkpoint::TreeCheckpoint;
use crate::BatchError;

/// How long a coordinator, and a worker with the tree's engine, may take to come back.
const PATIENCE: Duration = Duration::from_secs(600);
const REPORT_EVERY: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub struct TreeRequest {
    pub seed: Seed,
    pub aim: Aim,
    pub options: Options,
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    pub use_cache: bool,
}

/// A tree that is growing.
#[derive(Debug)]
pub struct TreeRun<'a> {
    pub tree: Exploration,
    goal: Goal,
    client: Client,
    settings: BatchSettings,
    searches: Searches,
    checkpoint: Option<&'a mut TreeCheckpoint>,
    /// Up to when the tree's time has been counted.
    counted: Instant,
}

impl<'a> TreeRun<'a> {
    /// Has the coordinator choose the engine, and opens the tree.
    pub async fn begin(
        client: &Client,
        TreeRequest { seed, aim, options, engine, use_cache }: TreeRequest,
        mut checkpoint: Option<&'a mut TreeCheckpoint>,
    ) -> Result<Self, BatchError> {
        let mut settings = BatchSettings::for_searches(&engine, seed.limit(&options), use_cache);
        let searches = client.run_searches(&settings).await?;
        let chosen = seed.settings(&options, &searches.fleet)?;
        settings.identity = Some(EngineId::new(chosen.identity.as_str()));
        let tree = block_in_place(|| match &mut checkpoint {
            Some(checkpoint) => checkpoint.resume(seed, aim, chosen, options.width.is_none()),
            None => Ok(Exploration::start(seed, aim, chosen)),
        })?;
        let (goal, client) = (Goal::from(&options), client.clone());
        Ok(Self { tree, goal, client, settings, searches, checkpoint, counted: Instant::now() })
    }

    /// Grows the tree to its goal, and gives `report` a summary and the number of slots now and then.
    /// The tree is whole, and in its checkpoint, whenever this is cancelled.
    pub async fn grow(&mut self, mut report: impl FnMut(Summary, u32)) -> Result<(), BatchError> {
        loop {
            match self.converse(&mut report).await {
                Err(BatchError::Client(lost @ ClientError::Connection { .. })) => {
                    tracing::warn!("{lost}; trying for {} minutes", PATIENCE.as_secs() / 60);
                    report(self.tree.summary(), 0);
                    self.searches = self.reconnect().await?;
                    self.tree.recall_searches();
                }
                ended => return ended,
            }
        }
    }

    async fn converse(&mut self, report: &mut impl FnMut(Summary, u32)) -> Result<(), BatchError> {
        let mut reported = None::<Instant>;
        loop {
            let new = self.advance()?;
            if self.tree.is_done(self.goal) {
                return Ok(());
            }
            for search in &new {
                self.searches.ask(search).await;
            }
            if reported.is_none_or(|reported| reported.elapsed() >= REPORT_EVERY) {
                report(self.tree.summary(), self.searches.slots);
                reported = Some(Instant::now());
            }
            self.take_answers().await?;
        }
    }

    fn advance(&mut self) -> Result<Vec<plygrid_tree::Search>, BatchError> {
        let new = self.tree.advance(self.goal).map_err(|it| BatchError::Stale(it.to_string()))?;
        if self.tree.has_news() {
            let piece = self.tree.take_log();
            self.checkpoint.iter_mut().try_for_each(|checkpoint| checkpoint.append(&piece))?;
        }
        Ok(new)
    }

    /// Waits a moment for an answer, and takes all that have come.
    async fn take_answers(&mut self) -> Result<(), BatchError> {
        // Time without a worker is not the tree's.
        let has_slots = self.searches.slots > 0;
        let mut next = timeout(REPORT_EVERY, self.searches.next()).await.ok();
        let passed = std::mem::replace(&mut self.counted, Instant::now()).elapsed();
        self.tree.pass(passed * u32::from(has_slots));
        while let Some(answer) = next {
            if let Some((number, found)) = answer? {
                self.tree.record(number, &found)?;
            }
            next = self.searches.next().now_or_never();
        }
        Ok(())
    }

    async fn reconnect(&mut self) -> Result<Searches, ClientError> {
        let lost_at = Instant::now();
        let may_pass = |error: &ClientError| {
            use Code::{FailedPrecondition, ResourceExhausted};
            let is_passing = matches!(
                error,
                ClientError::Connection { .. }
                    | ClientError::Refused { code: FailedPrecondition | ResourceExhausted, .. }
            );
            is_passing && lost_at.elapsed() < PATIENCE
        };
        let searches =
            (|| self.client.run_searches(&self.settings)).retry(BACKOFF).when(may_pass).await;
        self.counted = Instant::now();
        searches
    }
}
