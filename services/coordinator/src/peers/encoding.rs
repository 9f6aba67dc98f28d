//! The messages of `PeerService`, for both of its ends.

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::lease_response::Event;
use plygrid_api::{Trace, v1};
use plygrid_model::{EngineId, Found, Work};

use super::{BatchLoad, Presence};
use crate::scheduler::{Failure, LeaseEvent, LeaseId, Offer, Origin, Outcome, Pace, Plan};

impl From<Presence> for v1::WatchResponse {
    fn from(Presence { slots, offers, loads, is_leaving }: Presence) -> Self {
        let offer = |Offer { engine, slots }: &Offer| v1::SlotOffer {
            engine: Some(engine.into()),
            slots: *slots as u64,
        };
        let load = |(engine, BatchLoad { own_tasks, games }): (EngineId, _)| v1::BatchLoad {
            engine_identity: engine.to_string(),
            own_tasks: own_tasks as u64,
            games: games as u64,
        };
        Self {
            offers: offers.iter().map(offer).collect(),
            slots: slots as u64,
            loads: loads.into_iter().map(load).collect(),
            leaving: is_leaving,
        }
    }
}

impl TryFrom<v1::WatchResponse> for Presence {
    type Error = InvalidField;

    fn try_from(message: v1::WatchResponse) -> Result<Self, InvalidField> {
        let offer = |v1::SlotOffer { engine, slots }| {
            let engine = engine.ok_or_else(|| InvalidField::missing("offers.engine"))?;
            Ok(Offer { engine: engine.try_into()?, slots: slots as usize })
        };
        let load = |v1::BatchLoad { engine_identity, own_tasks, games }| {
            let load = BatchLoad { own_tasks: own_tasks as usize, games: games as usize };
            (EngineId::new(engine_identity), load)
        };
        Ok(Self {
            slots: message.slots as usize,
            offers: message.offers.into_iter().map(offer).collect::<Result<_, InvalidField>>()?,
            loads: message.loads.into_iter().map(load).collect(),
            is_leaving: message.leaving,
        })
    }
}

pub(crate) fn borrower(Origin { engine, owner, trace }: &Origin, pace: Pace) -> v1::Borrower {
    v1::Borrower {
        engine_identity: engine.to_string(),
        owner: owner.to_string(),
        traceparent: trace.as_str().to_owned(),
        in_rounds: pace == Pace::Rounds,
    }
}

pub(crate) fn origin(borrower: &v1::Borrower) -> (Origin, Pace) {
    let origin = Origin {
        engine: EngineId::new(borrower.engine_identity.as_str()),
        owner: borrower.owner.as_str().into(),
        trace: Trace::new(&borrower.traceparent),
    };
    (origin, if borrower.in_rounds { Pace::Rounds } else { Pace::Steady })
}

pub(crate) fn assignment(task: u64, work: &Work) -> v1::Assignment {
    v1::Assignment { task, work: Some(work.into()), ..Default::default() }
}

pub(crate) fn work(assignment: v1::Assignment) -> Result<(u64, Work), InvalidField> {
    let work = assignment.work.ok_or_else(|| InvalidField::missing("work"))?;
    Ok((assignment.task, work.try_into()?))
}

/// A worker's or a peer's word that a task has ended well.
pub(crate) fn found(result: v1::TaskResult) -> (u64, Outcome) {
    let malformed = |error| Failure::Task(format!("a malformed result: {error}"));
    (result.task, Found::try_from(result).map_err(malformed))
}

/// The same for a failure.
pub(crate) fn failed(
    v1::TaskFailure { task, cause, engine_down }: v1::TaskFailure,
) -> (u64, Outcome) {
    (task, Err(if engine_down { Failure::Engine(cause) } else { Failure::Task(cause) }))
}

pub(crate) fn outcome(task: u64, outcome: Outcome) -> v1::run_batch_response::Event {
    use v1::run_batch_response::Event;
    let failure = |cause, engine_down| Event::Failure(v1::TaskFailure { task, cause, engine_down });
    match outcome {
        Ok(found) => Event::Result(v1::TaskResult { task, ..(&found).into() }),
        Err(Failure::Task(cause)) => failure(cause, false),
        Err(Failure::Engine(cause)) => failure(cause, true),
    }
}

impl From<Plan> for v1::LeasePlan {
    fn from(Plan { run, release, distrust, wanted }: Plan) -> Self {
        let numbers = |leases: Vec<LeaseId>| leases.into_iter().map(|lease| lease.0).collect();
        Self {
            run: run.iter().map(|(lease, work)| assignment(lease.0, work)).collect(),
            release: numbers(release),
            distrust: numbers(distrust),
            wanted: wanted as u64,
        }
    }
}

impl TryFrom<v1::LeasePlan> for Plan {
    type Error = InvalidField;

    fn try_from(plan: v1::LeasePlan) -> Result<Self, InvalidField> {
        let leases = |numbers: Vec<u64>| numbers.into_iter().map(LeaseId).collect();
        let run = plan.run.into_iter().map(|task| work(task).map(|(id, work)| (LeaseId(id), work)));
        Ok(Self {
            run: run.collect::<Result<_, _>>()?,
            release: leases(plan.release),
            distrust: leases(plan.distrust),
            wanted: plan.wanted as usize,
        })
    }
}

pub(crate) fn lease_response((lease, event): (LeaseId, LeaseEvent)) -> v1::LeaseResponse {
    let event = match event {
        LeaseEvent::Granted => Event::Granted(true),
        LeaseEvent::Progress(found) => Event::Progress((&found).into()),
        LeaseEvent::Suspended => Event::Suspended(true),
        LeaseEvent::Finished(found) => Event::Finished((&found).into()),
        LeaseEvent::Failed(cause) => Event::Failed(cause),
        LeaseEvent::Lost => Event::Lost(true),
    };
    v1::LeaseResponse { lease: lease.0, event: Some(event) }
}

pub(crate) fn lease_event(
    message: v1::LeaseResponse,
) -> Result<(LeaseId, LeaseEvent), InvalidField> {
    let event = match message.event.ok_or_else(|| InvalidField::missing("event"))? {
        Event::Granted(_) => LeaseEvent::Granted,
        Event::Progress(found) => LeaseEvent::Progress(found.try_into()?),
        Event::Suspended(_) => LeaseEvent::Suspended,
        Event::Finished(found) => LeaseEvent::Finished(found.try_into()?),
        Event::Failed(cause) => LeaseEvent::Failed(cause),
        Event::Lost(_) => LeaseEvent::Lost,
    };
    Ok((LeaseId(message.lease), event))
}
