//! Gets a run's games to their destination: at once to a stream, and to disk by way of a checkpoint.

use std::io::Write;

use anyhow::anyhow;
use indicatif::HumanCount;
use plygrid_batch::{BatchError, BatchRequest, Checkpoint, Pipeline};
use plygrid_input::Source;
use plygrid_output::{Counting, Players, RenderOptions, Sink, Totals};
use plygrid_records::Provenance;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::progress::{self, Extent};
use crate::backend::{Backend, accepted};
use crate::output::{Destination, NoGames, Target, to_stream};
use crate::terminal;

pub struct Delivery {
    route: Route,
    options: RenderOptions,
}

enum Route {
    Stream(Box<dyn Write + Send>),
    Disk { target: Target, checkpoint: Checkpoint, afresh: bool },
}

impl Delivery {
    pub fn prepare(
        destination: Destination,
        options: RenderOptions,
        afresh: bool,
    ) -> anyhow::Result<Self> {
        let route = match destination {
            Destination::Stream(stream) => Route::Stream(stream.writer()),
            Destination::Target(target) => {
                Route::Disk { checkpoint: Checkpoint::open(target.path())?, target, afresh }
            }
        };
        Ok(Self { route, options })
    }

    /// The figures of the whole output, with the cost of this run alone; `None` if interrupted.
    pub async fn run(
        self,
        backend: &Backend,
        request: BatchRequest,
        interrupted: &CancellationToken,
    ) -> anyhow::Result<Option<(Totals, Players)>> {
        let resumable = matches!(self.route, Route::Disk { .. });
        let (publish, mut progress) = watch::channel(Totals::default());
        let result = interrupted.run_until_cancelled(self.analyse(backend, request, publish)).await;
        // The writer lets go of the checkpoint, and tidies up an empty one, before it falls silent.
        while resumable && progress.changed().await.is_ok() {}
        if result.is_none() {
            terminal::say("Interrupted");
        }
        if resumable && !matches!(result, Some(Ok(_))) && progress.borrow().analysed > 0 {
            terminal::say("The finished games are safe: the same command goes on from there");
        }
        result.transpose().map_err(|error| match error.downcast_ref() {
            Some(BatchError::Stale(_)) => anyhow!("{error}; --restart starts afresh"),
            _ => error,
        })
    }

    async fn analyse(
        self,
        backend: &Backend,
        mut request: BatchRequest,
        publish: watch::Sender<Totals>,
    ) -> anyhow::Result<(Totals, Players)> {
        let bytes = request.input.sources.iter().map(Source::size).sum();
        let mut extent =
            Extent { bytes, games: request.input.selection.most_games(), games_before: 0 };
        if let Route::Disk { checkpoint, afresh: false, .. } = &self.route {
            request.settings = checkpoint.adapt(request.settings);
        }
        let mut pipeline = accepted(Pipeline::start(&backend.client, request)).await?;
        let provenance = pipeline.provenance();
        let Provenance { engine, effort, .. } = &provenance;
        terminal::say(format_args!("Analysing with {engine} {}: {effort}", backend.place));
        match self.route {
            Route::Stream(stream) => {
                let sink = to_stream(stream, self.options, provenance)?;
                let (Counting { sink, players, .. }, totals) =
                    feed(pipeline, sink, publish, extent).await?;
                sink.finish()?;
                Ok((totals, players))
            }
            Route::Disk { target, mut checkpoint, afresh } => {
                extent.games_before = pipeline.resume(&mut checkpoint, afresh)?;
                if extent.games_before > 0 {
                    let games = HumanCount(extent.games_before);
                    terminal::say(format_args!("Resuming from the checkpoint, after game {games}"));
                }
                let (checkpoint, fed) = feed(pipeline, checkpoint, publish, extent).await?;
                let render = move || render(checkpoint, &target, self.options, provenance);
                let (totals, players) = tokio::task::spawn_blocking(render).await??;
                Ok((Totals { cost: fed.cost, ..totals }, players))
            }
        }
    }
}

async fn feed<S: Sink<Error: Into<BatchError>>>(
    pipeline: Pipeline,
    sink: S,
    publish: watch::Sender<Totals>,
    extent: Extent,
) -> Result<(S, Totals), BatchError> {
    let shown = progress::show(publish.subscribe(), pipeline.evaluated(), extent);
    tokio::select! {
        result = pipeline.feed(sink, publish) => result,
        never = shown => match never {},
    }
}

fn render(
    mut checkpoint: Checkpoint,
    target: &Target,
    options: RenderOptions,
    provenance: Provenance,
) -> anyhow::Result<(Totals, Players)> {
    let published = target.publish(&checkpoint.staging_folder(), options, provenance, |put| {
        Ok(checkpoint.replay(put)?)
    });
    if published.as_ref().err().is_none_or(anyhow::Error::is::<NoGames>) {
        checkpoint.discard()?;
    }
    published
}
