//! The part of a batch's work that one peer has been given.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use plygrid_api::v1::run_batch_request::Event as Request;
use plygrid_api::v1::run_batch_response::Event as Response;
use plygrid_api::v1::task_progress::Kind;
use plygrid_api::{root_cause, v1};
use plygrid_model::Work;
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::Status;

use crate::peers::{Peer, encoding};
use crate::scheduler::{Origin, Outcome, Pace, TaskMeter};

/// After a call has failed, so that a peer which refuses each is not called without a pause.
pub(super) const AFTER_FAILURE: Duration = Duration::from_millis(250);
const REQUESTS: usize = 1024;

#[derive(Debug, Default)]
struct Tasks {
    open: HashMap<u64, (oneshot::Sender<Outcome>, TaskMeter)>,
    last_id: u64,
    is_broken: bool,
}

#[derive(Clone, Debug, Default)]
struct SharedTasks(Arc<Mutex<Tasks>>);

impl SharedTasks {
    fn lock(&self) -> MutexGuard<'_, Tasks> {
        super::lock(&self.0)
    }
}

/// Dropping it ends the call, and with that the peer's work on it.
#[derive(Debug)]
pub(super) struct BorrowedBatch {
    requests: mpsc::Sender<Request>,
    tasks: SharedTasks,
    _closing: DropGuard,
}

impl BorrowedBatch {
    pub fn open(peer: &Peer, origin: &Origin, pace: Pace) -> Arc<Self> {
        let (requests, unsent) = mpsc::channel(REQUESTS);
        let first = Request::Borrower(encoding::borrower(origin, pace));
        let (tasks, closed) = (SharedTasks::default(), CancellationToken::new());
        let batch = Self { requests, tasks: tasks.clone(), _closing: closed.clone().drop_guard() };
        let peer = peer.clone();
        tokio::spawn(closed.run_until_cancelled_owned(async move {
            let calling = async {
                if let Err(status) = call(&peer, first, unsent, &tasks).await {
                    tracing::debug!(
                        peer = &*peer.address,
                        "a batch broke off: {}",
                        root_cause(&status)
                    );
                }
                sleep(AFTER_FAILURE).await;
            };
            peer.gone.run_until_cancelled(calling).await;
            *tasks.lock() = Tasks { is_broken: true, ..Tasks::default() };
        }));
        Arc::new(batch)
    }

    pub fn is_broken(&self) -> bool {
        self.tasks.lock().is_broken
    }

    /// `None` if the peer is lost first.
    pub async fn run(&self, work: &Work, meter: &TaskMeter) -> Option<Outcome> {
        let (reply, outcome) = oneshot::channel();
        let id = {
            let mut tasks = Some(self.tasks.lock()).filter(|tasks| !tasks.is_broken)?;
            tasks.last_id += 1;
            let id = tasks.last_id;
            tasks.open.insert(id, (reply, meter.clone()));
            id
        };
        let _cancelling = CancelOnDrop { batch: self, id };
        // If the call has ended, the reply's sender is about to be dropped.
        if let Ok(room) = self.requests.reserve().await {
            room.send(Request::Submit(encoding::assignment(id, work)));
        }
        let outcome = outcome.await.ok()?;
        if outcome.is_ok() {
            meter.reach(u64::MAX);
        }
        Some(outcome)
    }
}

struct CancelOnDrop<'a> {
    batch: &'a BorrowedBatch,
    id: u64,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let was_open = self.batch.tasks.lock().open.remove(&self.id).is_some();
        // Thousands of tasks may move at once, and one that is not cancelled would run twice.
        if was_open && self.batch.requests.try_send(Request::Cancel(self.id)).is_err() {
            let (requests, id) = (self.batch.requests.clone(), self.id);
            tokio::spawn(async move { requests.send(Request::Cancel(id)).await });
        }
    }
}

async fn call(
    peer: &Peer,
    first: Request,
    unsent: mpsc::Receiver<Request>,
    tasks: &SharedTasks,
) -> Result<(), Status> {
    let events = tokio_stream::once(first).chain(ReceiverStream::new(unsent));
    let requests = events.map(|event| v1::RunBatchRequest { event: Some(event) });
    let mut responses = peer.client().run_batch(requests).await?.into_inner();
    while let Some(response) = responses.message().await? {
        let (id, outcome) = match response.event {
            Some(Response::Result(result)) => encoding::found(result),
            Some(Response::Failure(failure)) => encoding::failed(failure),
            Some(Response::Progress(v1::TaskProgress {
                task,
                kind: Some(Kind::Searched(count)),
            })) => {
                tasks.lock().open.get(&task).inspect(|(_, meter)| meter.reach(count.into()));
                continue;
            }
            Some(Response::Progress(_)) | None => continue,
        };
        if let Some((reply, _)) = tasks.lock().open.remove(&id) {
            // Its ticket may be in the act of being dropped.
            let _ = reply.send(outcome);
        }
    }
    Ok(())
}
