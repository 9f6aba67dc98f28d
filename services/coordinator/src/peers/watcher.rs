//! Follows one other coordinator, which counts as a peer whenever it answers.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use plygrid_api::v1::peer_service_client::PeerServiceClient;
use plygrid_api::{Address, WORKER_PROTOCOL, root_cause, v1};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{Peer, PeerSettings, Peers, Presence};

/// A peer speaks twice a second. What it was given is done elsewhere once it has not for this long.
const SILENCE: Duration = Duration::from_secs(3);
const TRY_AGAIN: Duration = Duration::from_millis(500);
/// One that has died is unlisted sooner, so one that fails for this long is set up wrongly.
const WARN_AFTER: Duration = Duration::from_secs(8);

/// Ends when the coordinator neither answers nor is listed.
pub(super) async fn watch(
    peers: &Peers,
    settings: &PeerSettings,
    id: u64,
    address: &str,
    unlisted: &CancellationToken,
) {
    let mut warn_at = Some(Instant::now() + WARN_AFTER);
    loop {
        let (gone, mut has_answered) = (CancellationToken::new(), false);
        let heard = |peer| {
            if !std::mem::replace(&mut has_answered, true) {
                tracing::info!(address, "coordinator joined");
            }
            peers.update(peer);
        };
        let Err(status) = listen(settings, id, address, &gone, heard).await;
        let reason = root_cause(&status);
        if has_answered {
            peers.remove(id);
            gone.cancel();
            tracing::info!(address, reason, "coordinator left");
            warn_at = Some(Instant::now() + WARN_AFTER);
        }
        if unlisted.is_cancelled() {
            return;
        }
        if warn_at.take_if(|at| *at <= Instant::now()).is_some() {
            tracing::warn!(
                "cannot reach the coordinator at {address} ({reason}); trying until it is unlisted"
            );
        }
        sleep(TRY_AGAIN).await;
    }
}

async fn listen(
    settings: &PeerSettings,
    id: u64,
    address: &str,
    gone: &CancellationToken,
    mut heard: impl FnMut(Peer),
) -> Result<Infallible, Status> {
    let silent = |_| Status::deadline_exceeded("it is silent");
    let mut peer = Peer {
        id,
        address: Arc::from(address),
        presence: Presence::default(),
        gone: gone.clone(),
        connection: reach(settings, address)?.connection()?,
    };
    let request = v1::WatchRequest { coordinator: id, protocol: WORKER_PROTOCOL };
    // On a connection of its own, it cannot be held up by the work that is borrowed.
    let mut watching = PeerServiceClient::new(reach(settings, address)?.connection()?);
    let mut news = timeout(SILENCE, watching.watch(request)).await.map_err(silent)??.into_inner();
    loop {
        let message = timeout(SILENCE, news.message()).await.map_err(silent)??;
        peer.presence = message.ok_or_else(|| Status::unavailable("it has stopped"))?.try_into()?;
        heard(peer.clone());
    }
}

fn reach(settings: &PeerSettings, address: &str) -> Result<Address, Status> {
    let PeerSettings { token, tls_name, tls_authority, .. } = settings;
    let address = address.parse().map_err(|cause| Status::invalid_argument(format!("{cause}")))?;
    let address = token.iter().cloned().fold(address, Address::with_token);
    let address = tls_name.iter().cloned().fold(address, Address::with_tls_name);
    Ok(tls_authority.iter().fold(address, |address, pem| address.with_authority(pem)))
}
