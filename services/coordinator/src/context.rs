//! What every request works with, and how a stream of results is handed to an adapter.

use plygrid_cache::Cache;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::access::Limits;
use crate::engines::Engines;
use crate::error::{Error, ErrorKind, Result};
use crate::leaving::Leaving;
use crate::metrics::Metrics;
use crate::peers::Peers;
use crate::pools::Pools;
use crate::scheduler::Scheduler;
use crate::slots::Slots;

/// Cheap, cloneable handles on the parts that all requests share.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    /// Of this coordinator's own workers. Requests use `slots`.
    pub scheduler: Scheduler,
    pub slots: Slots,
    pub peers: Peers,
    pub cache: Cache,
    pub engines: Engines,
    pub pools: Pools,
    pub limits: Limits,
    pub metrics: Metrics,
    pub leaving: Leaving,
    pub shutdown: CancellationToken,
}

impl Context {
    pub fn start(cache: Cache, shutdown: CancellationToken) -> Self {
        let scheduler = Scheduler::start();
        let pools = Pools::default();
        let peers = Peers::default();
        let slots = Slots::start(scheduler.clone(), &peers, pools.clone());
        let engines = Engines::new(slots.offers(), pools.clone(), cache.clone(), shutdown.clone());
        Self {
            engines,
            scheduler,
            slots,
            peers,
            cache,
            pools,
            limits: Limits::default(),
            metrics: Metrics::default(),
            leaving: Leaving::default(),
            shutdown,
        }
    }

    /// Runs `produce` in a task until it ends, its reader leaves or the coordinator shuts down.
    /// A stream that does not end well has an error as its last item.
    pub fn stream<T, F>(
        &self,
        capacity: usize,
        produce: impl FnOnce(Sink<T>) -> F,
    ) -> ReceiverStream<Result<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (sender, receiver) = mpsc::channel(capacity);
        let producing = produce(Sink(sender.clone()));
        let shutdown = self.shutdown.clone();
        let task = async move {
            let result = tokio::select! {
                result = producing => result,
                () = sender.closed() => Ok(()),
                () = shutdown.cancelled() => Err(Error::shutting_down()),
            };
            if let Err(error) = result {
                // If the reader has gone there is nobody left to tell.
                let _ = sender.send(Err(error)).await;
            }
        };
        tokio::spawn(task.in_current_span());
        ReceiverStream::new(receiver)
    }
}

/// The writing end of [`Context::stream`], which waits while the reader is behind.
#[derive(Debug)]
pub(crate) struct Sink<T>(mpsc::Sender<Result<T>>);

impl<T> Sink<T> {
    pub async fn send(&self, item: T) -> Result<()> {
        self.0.send(Ok(item)).await.map_err(|_| Error::new(ErrorKind::Cancelled, "the client left"))
    }
}
