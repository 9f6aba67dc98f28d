//! `WorkerService`: one stream for each worker, between it and the scheduler.

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::task_progress::Kind;
use plygrid_api::v1::work_request::Event;
use plygrid_api::v1::work_response;
use plygrid_api::v1::worker_service_server::WorkerService;
use plygrid_api::{WORKER_PROTOCOL, root_cause, v1};
use plygrid_model::{EngineInfo, TaskId};
use tokio::sync::mpsc;
use tonic::{Request, Response, Status, Streaming};

use super::{Reply, Responses, responses};
use crate::context::Sink;
use crate::error::{Error, ErrorKind, Result};
use crate::peers::encoding;
use crate::scheduler::{Order, TaskUpdate, WorkerLink, WorkerSpec};
use crate::services::Services;

const MAX_SLOTS: u32 = 4096;

/// Marks the calls that come from this process.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InProcess;

#[tonic::async_trait]
impl WorkerService for Services {
    type WorkStream = Responses<v1::WorkResponse>;

    async fn work(&self, request: Request<Streaming<v1::WorkRequest>>) -> Reply<Self::WorkStream> {
        let can_move = request.extensions().get::<InProcess>().is_none();
        if can_move && self.context.leaving.has_begun() {
            return Err(Error::shutting_down().into());
        }
        let mut events = request.into_inner();
        let Some(Event::Hello(hello)) = events.message().await?.and_then(|first| first.event)
        else {
            return Err(InvalidField::new("hello", "it must come first").into());
        };
        let name = hello.name.clone();
        let spec = spec(hello, can_move)
            .inspect_err(|why| tracing::warn!(worker = name, "turned away: {why}"))?;
        let in_pool = self.context.pools.worker(&spec);
        let unfinished = can_move.then(|| self.context.leaving.unfinished());
        let (link, orders) = self.context.scheduler.join(spec).await?;
        let orders = self.context.stream(16, |sink| async move {
            let _guards = (in_pool, unfinished);
            tokio::select! {
                result = pass_results(events, &link) => result,
                result = pass_orders(orders, sink) => result,
            }
        });
        Ok(Response::new(responses(orders, |order| v1::WorkResponse { order: Some(order) })))
    }
}

fn spec(hello: v1::Hello, can_move: bool) -> Result<WorkerSpec> {
    if hello.protocol != WORKER_PROTOCOL {
        let cause = format!(
            "the worker speaks protocol {} and the coordinator {WORKER_PROTOCOL}; \
             run the same plygrid release on both",
            hello.protocol
        );
        return Err(Error::new(ErrorKind::Precondition, cause));
    }
    if !(1..=MAX_SLOTS).contains(&hello.slots) {
        let cause = format_args!("{} is not in 1 to {MAX_SLOTS}", hello.slots);
        return Err(Error::invalid("hello.slots", cause));
    }
    if hello.engines.is_empty() {
        return Err(InvalidField::missing("hello.engines").into());
    }
    let engines = hello.engines.into_iter().map(EngineInfo::try_from).collect::<Result<_, _>>()?;
    Ok(WorkerSpec {
        name: hello.name,
        pool: hello.pool,
        slots: hello.slots,
        has_spare: hello.spare_slot,
        engines,
        can_move,
    })
}

async fn pass_results(mut events: Streaming<v1::WorkRequest>, link: &WorkerLink) -> Result<()> {
    let lost = |status: &Status| tracing::debug!("a worker's stream broke: {}", root_cause(status));
    while let Some(request) = events.message().await.inspect_err(lost)? {
        let (task, outcome) = match request.event {
            Some(Event::Result(result)) => encoding::found(result),
            Some(Event::Failure(failure)) => encoding::failed(failure),
            Some(Event::Progress(progress)) => {
                let update = match progress.kind {
                    Some(Kind::Evaluation(found)) => TaskUpdate::Found(found.try_into()?),
                    Some(Kind::Searched(count)) => TaskUpdate::Searched(count.into()),
                    Some(Kind::Suspended(_)) => TaskUpdate::Suspended,
                    None => continue,
                };
                link.progress(TaskId(progress.task), update).await?;
                continue;
            }
            Some(Event::Hello(_)) => return Err(Error::invalid("hello", "it came twice")),
            None => continue,
        };
        link.report(TaskId(task), outcome).await?;
    }
    Ok(())
}

/// The scheduler ends the orders of a worker that lets too many pile up. A stream that ends
/// well tells its worker to dial again.
async fn pass_orders(
    mut orders: mpsc::Receiver<Order>,
    sink: Sink<work_response::Order>,
) -> Result<()> {
    while let Some(order) = orders.recv().await {
        let Some(order) = encode(order) else { return Ok(()) };
        sink.send(order).await?;
    }
    Err(Error::new(ErrorKind::Unavailable, "the worker did not read its tasks"))
}

fn encode(order: Order) -> Option<work_response::Order> {
    Some(match order {
        Order::Assign { task, slot, origin, work } => {
            work_response::Order::Assignment(v1::Assignment {
                task: task.0,
                slot,
                engine_identity: origin.engine.to_string(),
                traceparent: origin.trace.as_str().to_owned(),
                work: Some(work.as_ref().into()),
            })
        }
        Order::Cancel { slot } => work_response::Order::CancelSlot(slot),
        Order::Retire => return None,
    })
}
