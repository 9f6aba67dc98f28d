//! `WorkerService`: one stream for each worker, between it and the scheduler.

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::task_progress::Kind;
use plygrid_api::v1::work_request::Event;
use plygrid_api::v1::work_response;
use plygrid_api::v1::worker_service_server::WorkerService;
use plygrid_api::{WORKER_PROTOCOL, root_cause, v1};
use plygrid_model::{EngineInfo, Found, TaskId};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

use crate::Coordinator;
use crate::scheduler::{Failure, News, Order, WorkerLink, WorkerSpec};

const MAX_SLOTS: u32 = 4096;

type Responses = mpsc::Sender<Result<v1::WorkResponse, Status>>;

#[derive(Debug)]
pub(crate) struct Workers(pub Coordinator);

#[tonic::async_trait]
impl WorkerService for Workers {
    type WorkStream = ReceiverStream<Result<v1::WorkResponse, Status>>;

    async fn work(
        &self,
        request: Request<Streaming<v1::WorkRequest>>,
    ) -> Result<Response<Self::WorkStream>, Status> {
        let mut events = request.into_inner();
        let Some(Event::Hello(hello)) = events.message().await?.and_then(|first| first.event)
        else {
            return Err(InvalidField::new("hello", "it must come first").into());
        };
        let name = hello.name.clone();
        let spec = spec(hello)
            .inspect_err(|why| tracing::warn!(worker = name, "turned away: {}", why.message()))?;
        let in_pool = self.0.pools.worker(&spec);
        let (link, orders) = self.0.scheduler.join(spec).await?;
        let (responses, stream) = mpsc::channel(16);
        self.0.spawn_stream(responses.clone(), async move {
            let _in_pool = in_pool;
            tokio::select! {
                result = pass_results(events, &link) => result,
                status = pass_orders(orders, &responses) => Err(status),
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}

fn spec(hello: v1::Hello) -> Result<WorkerSpec, Status> {
    if hello.protocol != WORKER_PROTOCOL {
        return Err(Status::failed_precondition(format!(
            "the worker speaks protocol {} and the coordinator {WORKER_PROTOCOL}; \
             run the same plygrid release on both",
            hello.protocol
        )));
    }
    if !(1..=MAX_SLOTS).contains(&hello.slots) {
        let cause = format_args!("{} is not in 1 to {MAX_SLOTS}", hello.slots);
        return Err(InvalidField::new("hello.slots", cause).into());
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
    })
}

async fn pass_results(
    mut events: Streaming<v1::WorkRequest>,
    link: &WorkerLink,
) -> Result<(), Status> {
    let lost = |status: &Status| tracing::debug!("a worker's stream broke: {}", root_cause(status));
    while let Some(request) = events.message().await.inspect_err(lost)? {
        let (task, outcome) = match request.event {
            Some(Event::Result(result)) => (
                result.task,
                Found::try_from(result)
                    .map_err(|error| Failure::Task(format!("a malformed result: {error}"))),
            ),
            Some(Event::Failure(v1::TaskFailure { task, cause, engine_down })) => {
                (task, Err(if engine_down { Failure::Engine(cause) } else { Failure::Task(cause) }))
            }
            Some(Event::Progress(progress)) => {
                let news = match progress.kind {
                    Some(Kind::Evaluation(found)) => News::Found(found.try_into()?),
                    Some(Kind::Searched(count)) => News::Searched(count.into()),
                    Some(Kind::Suspended(_)) => News::Suspended,
                    None => continue,
                };
                link.progress(TaskId(progress.task), news).await?;
                continue;
            }
            Some(Event::Hello(_)) => return Err(InvalidField::new("hello", "it came twice").into()),
            None => continue,
        };
        link.report(TaskId(task), outcome).await?;
    }
    Ok(())
}

async fn pass_orders(mut orders: mpsc::Receiver<Order>, responses: &Responses) -> Status {
    while let Some(order) = orders.recv().await {
        let order = match order {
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
        };
        if responses.send(Ok(v1::WorkResponse { order: Some(order) })).await.is_err() {
            break;
        }
    }
    Status::unavailable("the worker did not read its tasks")
}
