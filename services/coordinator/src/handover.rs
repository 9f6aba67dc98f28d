//! Passes workers to the peers: some all the time, so that each has its share, and all of them
//! before this coordinator stops.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::context::Context;
use crate::error::Result;
use crate::peers::Peer;

const SPREAD_EVERY: Duration = Duration::from_millis(500);
/// For the tasks on the workers of a coordinator that stops. A search may have no other worker to
/// go to meanwhile, and fails after ten seconds without one.
const RETIRING_TIME: Duration = Duration::from_secs(8);

fn stays(peer: &Peer) -> bool {
    !peer.presence.is_leaving
}

/// Ends only with the scheduler.
pub(crate) async fn keep_spreading(context: &Context) -> Result<()> {
    let peers = context.peers.others();
    loop {
        sleep(SPREAD_EVERY).await;
        let slots = |peer: &Peer| (peer.id, peer.presence.slots);
        let staying = peers.borrow().iter().filter(|peer| stays(peer)).map(slots).collect();
        context.scheduler.spread(staying).await?;
    }
}

/// Returns when the coordinator can stop: nothing is left to do here, `grace` has passed, or no
/// peer is there to take over.
pub(crate) async fn leave(context: &Context, grace: Duration) {
    let mut peers = context.peers.others();
    if !peers.borrow().iter().any(stays) {
        return;
    }
    tracing::info!("handing over for up to {grace:?}; signal again to stop at once");
    context.peers.leave();
    context.leaving.begin();
    let finishing = async {
        // It fails only if the scheduler has ended, and its workers with it.
        let _ = context.scheduler.retire_all(RETIRING_TIME.min(grace / 2)).await;
        // A load balancer takes a moment to send new connections elsewhere. A client that was told
        // to go away before then would only come back.
        sleep(grace / 4).await;
        context.leaving.closed.cancel();
        context.leaving.finished().await;
    };
    tokio::select! {
        finished = timeout(grace, finishing) => match finished {
            Ok(()) => tracing::info!("handed over"),
            Err(_) => tracing::info!("the grace is over; ending the calls that are still open"),
        },
        _ = peers.wait_for(|peers| !peers.iter().any(stays)) => {
            tracing::info!("no other coordinator is left to take over");
        }
    }
}
