//! `PeerService`: lends this coordinator's slots to the requests of the others.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::peer_service_server::PeerService;
use plygrid_api::v1::run_batch_response::Event as BatchEvent;
use plygrid_api::v1::task_progress::Kind;
use plygrid_api::v1::{lease_request, run_batch_request};
use plygrid_api::{WORKER_PROTOCOL, v1};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{interval, sleep};
use tonic::{Request, Response, Streaming};

use super::{Reply, Responses, responses};
use crate::context::Sink;
use crate::error::{Error, ErrorKind, Result};
use crate::monitoring;
use crate::peers::encoding;
use crate::scheduler::{BatchQueue, Claim, LeaseEvent, LeaseId, TaskMeter};
use crate::services::Services;

/// The longest time between two messages of `Watch`, and between two counts of a task's searches.
const REPORT_EVERY: Duration = Duration::from_millis(500);
/// The shortest, so that a thousand workers that come at once make few messages.
const REPORT_GAP: Duration = Duration::from_millis(20);
const MAX_TASKS: usize = 1 << 20;

#[tonic::async_trait]
impl PeerService for Services {
    type WatchStream = Responses<v1::WatchResponse>;
    type RunBatchStream = Responses<v1::RunBatchResponse>;
    type LeaseStream = Responses<v1::LeaseResponse>;

    async fn watch(&self, request: Request<v1::WatchRequest>) -> Reply<Self::WatchStream> {
        let v1::WatchRequest { coordinator, protocol } = request.into_inner();
        let context = self.context.clone();
        let refuse = |cause: &str| Err(Error::new(ErrorKind::Precondition, cause).into());
        if coordinator != context.peers.own_id {
            return refuse("another coordinator answers there; each needs its own --advertise");
        }
        if protocol != WORKER_PROTOCOL {
            return refuse("it is of a release whose workers speak another protocol");
        }
        let presences = self.context.stream(1, |sink| async move {
            let (mut offers, mut is_leaving) =
                (context.scheduler.offers(), context.peers.is_leaving());
            loop {
                offers.mark_unchanged();
                let presence =
                    context.slots.presence(&context.limits.games, *is_leaving.borrow_and_update());
                sink.send(presence).await?;
                tokio::select! {
                    Ok(()) = offers.changed() => sleep(REPORT_GAP).await,
                    Ok(()) = is_leaving.changed() => {}
                    () = sleep(REPORT_EVERY) => {}
                }
            }
        });
        Ok(Response::new(responses(presences, Into::into)))
    }

    async fn run_batch(
        &self,
        request: Request<Streaming<v1::RunBatchRequest>>,
    ) -> Reply<Self::RunBatchStream> {
        let mut requests = request.into_inner();
        let Some(run_batch_request::Event::Borrower(borrower)) =
            requests.message().await?.and_then(|first| first.event)
        else {
            return Err(no_borrower().into());
        };
        let (origin, pace) = encoding::origin(&borrower);
        let queue = self.context.scheduler.open_batch(origin, pace).await?;
        let events = self.context.stream(64, |sink| lend_to_batch(Arc::new(queue), requests, sink));
        Ok(Response::new(responses(events, |event| v1::RunBatchResponse { event: Some(event) })))
    }

    async fn lease(
        &self,
        request: Request<Streaming<v1::LeaseRequest>>,
    ) -> Reply<Self::LeaseStream> {
        let mut requests = request.into_inner();
        let Some(lease_request::Event::Borrower(borrower)) =
            requests.message().await?.and_then(|first| first.event)
        else {
            return Err(no_borrower().into());
        };
        let claim = self.context.scheduler.open_search(encoding::origin(&borrower).0).await?;
        let events = self.context.stream(64, |sink| lend_to_search(claim, requests, sink));
        Ok(Response::new(responses(events, encoding::lease_response)))
    }

    async fn get_figures(
        &self,
        _: Request<v1::GetFiguresRequest>,
    ) -> Reply<v1::GetFiguresResponse> {
        Ok(Response::new(monitoring::own_figures(&self.context).await?.0.into()))
    }

    async fn list_job_shares(
        &self,
        _: Request<v1::ListJobSharesRequest>,
    ) -> Reply<v1::ListJobSharesResponse> {
        let shares = self.jobs()?.own_shares().into_iter().map(|(id, share)| (id, share.into()));
        Ok(Response::new(v1::ListJobSharesResponse { shares: shares.collect() }))
    }

    async fn refresh_job(
        &self,
        request: Request<v1::RefreshJobRequest>,
    ) -> Reply<v1::RefreshJobResponse> {
        self.jobs()?.refresh(&request.get_ref().id).await?;
        Ok(Response::new(v1::RefreshJobResponse {}))
    }
}

fn no_borrower() -> InvalidField {
    InvalidField::new("borrower", "it must come first, and only once")
}

/// A task of a peer's batch that has not ended.
struct LentTask {
    running: AbortHandle,
    meter: TaskMeter,
    reported: u64,
}

async fn lend_to_batch(
    queue: Arc<BatchQueue>,
    mut requests: Streaming<v1::RunBatchRequest>,
    sink: Sink<BatchEvent>,
) -> Result<()> {
    let (mut running, mut tasks) = (JoinSet::new(), HashMap::new());
    let mut ticks = interval(REPORT_EVERY);
    loop {
        tokio::select! {
            request = requests.message() => match request?.map(|request| request.event) {
                Some(Some(run_batch_request::Event::Submit(assignment))) => {
                    if running.len() >= MAX_TASKS {
                        return Err(Error::new(ErrorKind::Exhausted, "the batch has too many tasks"));
                    }
                    let (id, work) = encoding::work(assignment)?;
                    let (queue, meter) = (Arc::clone(&queue), TaskMeter::new(None, &work));
                    let counted = meter.clone();
                    let handle = running.spawn(async move { (id, queue.run(Arc::new(work), counted).await) });
                    tasks.insert(id, LentTask { running: handle, meter, reported: 0 });
                }
                Some(Some(run_batch_request::Event::Cancel(id))) => {
                    tasks.remove(&id).inspect(|task| task.running.abort());
                }
                Some(Some(run_batch_request::Event::Borrower(_))) => return Err(no_borrower().into()),
                Some(None) => {}
                None => return Ok(()),
            },
            Some(ended) = running.join_next() => if let Ok((id, outcome)) = ended {
                tasks.remove(&id);
                sink.send(encoding::outcome(id, outcome?)).await?;
            },
            _ = ticks.tick() => for (&task, LentTask { meter, reported, .. }) in &mut tasks {
                let searched = meter.searched();
                if std::mem::replace(reported, searched) != searched {
                    let kind = Some(Kind::Searched(searched as u32));
                    sink.send(BatchEvent::Progress(v1::TaskProgress { task, kind })).await?;
                }
            },
        }
    }
}

async fn lend_to_search(
    mut claim: Claim,
    mut requests: Streaming<v1::LeaseRequest>,
    sink: Sink<(LeaseId, LeaseEvent)>,
) -> Result<()> {
    loop {
        tokio::select! {
            request = requests.message() => match request?.map(|request| request.event) {
                Some(Some(lease_request::Event::Plan(plan))) => {
                    let plan = plan.try_into()?;
                    claim.follow(|| plan).await?;
                }
                Some(Some(lease_request::Event::Borrower(_))) => return Err(no_borrower().into()),
                Some(None) => {}
                None => return Ok(()),
            },
            events = claim.events() => for event in events? {
                sink.send(event).await?;
            },
        }
    }
}
