//! A search's claim to the slots of one peer.

use plygrid_api::v1::lease_request::Event;
use plygrid_api::{root_cause, v1};
use tokio::sync::mpsc;
use tokio::time::sleep;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::Status;

use super::borrowed_batch::AFTER_FAILURE;
use crate::peers::{Peer, encoding};
use crate::scheduler::{LeaseEvent, LeaseId, Origin, Pace, Plan};

const PLANS: usize = 4096;

/// What is heard from the claim with a number: an event, or with `None` that it has ended.
pub(super) type News = (u64, Option<(LeaseId, LeaseEvent)>);

/// Dropping it frees its slots.
#[derive(Debug)]
pub(super) struct BorrowedClaim {
    plans: mpsc::Sender<Event>,
    broken: CancellationToken,
    _closing: DropGuard,
}

impl BorrowedClaim {
    pub fn open(peer: &Peer, origin: &Origin, number: u64, news: mpsc::Sender<News>) -> Self {
        let (plans, unsent) = mpsc::channel(PLANS);
        let first = Event::Borrower(encoding::borrower(origin, Pace::Steady));
        let (peer, broken) = (peer.clone(), peer.gone.child_token());
        let claim = Self { plans, broken: broken.clone(), _closing: broken.clone().drop_guard() };
        tokio::spawn(async move {
            let calling = async {
                if let Err(status) = call(&peer, first, unsent, number, &news).await {
                    tracing::debug!(
                        peer = &*peer.address,
                        "a search broke off: {}",
                        root_cause(&status)
                    );
                }
                sleep(AFTER_FAILURE).await;
            };
            broken.run_until_cancelled(calling).await;
            // The search may have ended.
            let _ = news.send((number, None)).await;
        });
        claim
    }

    /// A search waits for no peer: one that does not take its plans is given up.
    pub fn follow(&self, plan: Plan) {
        if let Err(mpsc::error::TrySendError::Full(_)) =
            self.plans.try_send(Event::Plan(plan.into()))
        {
            self.broken.cancel();
        }
    }
}

async fn call(
    peer: &Peer,
    first: Event,
    unsent: mpsc::Receiver<Event>,
    number: u64,
    news: &mpsc::Sender<News>,
) -> Result<(), Status> {
    let events = tokio_stream::once(first).chain(ReceiverStream::new(unsent));
    let requests = events.map(|event| v1::LeaseRequest { event: Some(event) });
    let mut responses = peer.client().lease(requests).await?.into_inner();
    while let Some(response) = responses.message().await? {
        if news.send((number, Some(encoding::lease_event(response)?))).await.is_err() {
            break;
        }
    }
    Ok(())
}
