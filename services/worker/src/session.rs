//! Keeps a worker connected to its coordinator and passes orders to the slots.

use std::io;
use std::time::{Duration, Instant};

use backon::BackoffBuilder;
use plygrid_api::v1::work_request::Event;
use plygrid_api::v1::work_response::Order;
use plygrid_api::v1::worker_service_client::WorkerServiceClient;
use plygrid_api::{Address, BACKOFF, MAX_MESSAGE_BYTES, WORKER_PROTOCOL, root_cause, v1};
use plygrid_drivers::Installed;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status, Streaming};

use crate::health;
use crate::slot::Slot;
use crate::task::Task;

/// For so long after it was retired, a worker's address may still lead to a coordinator that is
/// stopping. That is no cause for a warning.
const MOVING_TIME: Duration = Duration::from_secs(10);
/// A peer that ends every stream sooner than this is dialled with pauses all the same.
const SHORTEST_STAY: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("cannot start a slot's thread")]
    Thread(#[from] io::Error),
    #[error("{address} turned this worker away: {reason}")]
    TurnedAway { address: String, reason: String },
}

/// How a machine's cores are divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    pub slots: u32,
    /// For each slot, in a deep search. Batches use one, so that their results can be repeated.
    pub threads: u32,
    /// Whether there is memory for one more slot, on which a search starts when the others are busy.
    pub spare: bool,
}

/// A set of slots, each of which can run any of the engines.
#[derive(Debug)]
pub struct Worker {
    hello: v1::Hello,
    slots: Vec<Slot>,
    connected: watch::Sender<bool>,
}

impl Worker {
    pub fn new(
        name: String,
        engines: &[Installed],
        capacity: Capacity,
    ) -> Result<Self, WorkerError> {
        let Capacity { slots, threads, spare } = capacity;
        let hello = v1::Hello {
            protocol: WORKER_PROTOCOL,
            name,
            slots,
            engines: engines.iter().map(|engine| engine.info().into()).collect(),
            pool: String::new(),
            spare_slot: spare,
        };
        let slots = (0..slots + u32::from(spare))
            .map(|index| Slot::spawn(index, engines.to_vec(), threads as usize));
        Ok(Self {
            hello,
            slots: slots.collect::<Result<_, _>>()?,
            connected: watch::Sender::new(false),
        })
    }

    /// Names the group of like workers that is scaled as one.
    pub fn in_pool(mut self, pool: String) -> Self {
        self.hello.pool = pool;
        self
    }

    /// Answers gRPC health checks on `listener`: the service `""` for as long as the worker lives,
    /// and `ready` while it has a coordinator.
    pub fn health(
        &self,
        listener: TcpListener,
    ) -> impl Future<Output = Result<(), tonic::transport::Error>> + use<> {
        health::serve(listener, self.connected.subscribe())
    }

    /// Works for the coordinator at `address`, through any number of lost connections, until
    /// `shutdown`. Then it stops its engines; the coordinator gives their tasks to others.
    pub async fn run(
        self,
        address: Address,
        shutdown: CancellationToken,
    ) -> Result<(), WorkerError> {
        let result = tokio::select! {
            biased;
            () = shutdown.cancelled() => Ok(()),
            error = self.stay_connected(&address, &shutdown) => Err(error),
        };
        self.slots.iter().for_each(Slot::close);
        let joined = tokio::task::spawn_blocking(|| self.slots.into_iter().for_each(Slot::join));
        // Joining only tidies up: no engine outlives the process either way.
        let _ = joined.await;
        result
    }

    async fn stay_connected(&self, address: &Address, shutdown: &CancellationToken) -> WorkerError {
        let mut pauses = BACKOFF.build();
        let (mut warned, mut retired) = (false, None::<Instant>);
        loop {
            let dialled = Instant::now();
            let (events, outgoing) = mpsc::channel(self.slots.len());
            let ended = match self.connect(address, outgoing).await {
                Ok(orders) => {
                    tracing::info!(slots = self.hello.slots, "working for {address}");
                    (pauses, warned, retired) = (BACKOFF.build(), false, None);
                    self.connected.send_replace(true);
                    self.obey(orders, &events).await
                }
                Err(status) => Err(status),
            };
            self.connected.send_replace(false);
            self.slots.iter().for_each(Slot::cancel);
            let Err(status) = ended else {
                tracing::info!("retired by the coordinator; dialling again");
                retired = Some(Instant::now());
                tokio::time::sleep(SHORTEST_STAY.saturating_sub(dialled.elapsed())).await;
                continue;
            };
            let reason = root_cause(&status);
            if let Code::FailedPrecondition
            | Code::InvalidArgument
            | Code::Unauthenticated
            | Code::PermissionDenied = status.code()
            {
                return WorkerError::TurnedAway { address: address.to_string(), reason };
            }
            let is_moving = retired.is_some_and(|since| since.elapsed() < MOVING_TIME);
            if !is_moving && !std::mem::replace(&mut warned, true) && !shutdown.is_cancelled() {
                tracing::warn!("no connection to {address} ({reason}); trying until there is");
            }
            tokio::time::sleep(pauses.next().expect("the pauses never run out")).await;
        }
    }

    async fn connect(
        &self,
        address: &Address,
        outgoing: mpsc::Receiver<Event>,
    ) -> Result<Streaming<v1::WorkResponse>, Status> {
        let hello = tokio_stream::once(Event::Hello(self.hello.clone()));
        let requests = hello.chain(ReceiverStream::new(outgoing));
        // A new channel for each attempt looks the name up again, and so finds a new coordinator.
        let mut client = WorkerServiceClient::new(address.connection()?)
            .max_decoding_message_size(MAX_MESSAGE_BYTES);
        let call = client.work(requests.map(|event| v1::WorkRequest { event: Some(event) }));
        Ok(call.await?.into_inner())
    }

    /// Ends well if the coordinator retires this worker.
    async fn obey(
        &self,
        mut orders: Streaming<v1::WorkResponse>,
        events: &mpsc::Sender<Event>,
    ) -> Result<(), Status> {
        while let Some(v1::WorkResponse { order }) = orders.message().await? {
            let (index, task) = match order {
                Some(Order::Assignment(task)) => (task.slot, Some(Task::new(task, events.clone()))),
                Some(Order::CancelSlot(index)) => (index, None),
                None => continue,
            };
            match self.slots.get(index as usize) {
                Some(slot) => slot.assign(task),
                None => {
                    let cause = format!("an order for slot {index}, which we lack");
                    return Err(Status::internal(cause));
                }
            }
        }
        Ok(())
    }
}
