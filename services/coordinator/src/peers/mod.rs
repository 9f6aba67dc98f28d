//! The other coordinators of the cluster.
//!
//! Redis only introduces them to each other: see [`directory`]. All else passes directly, so those
//! that know each other go on together without it. Each [`watcher`] follows one of them.

mod directory;
pub(crate) mod encoding;
mod reports;
mod watcher;

use std::collections::BTreeMap;
use std::sync::Arc;

use plygrid_api::v1::peer_service_client::PeerServiceClient;
use plygrid_api::{Address, Connection, MAX_MESSAGE_BYTES, Token};
use plygrid_cache::RedisUrl;
use plygrid_model::EngineId;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub(crate) use self::directory::meet;
pub(crate) use self::reports::{Figures, JobShare, JobShares};
use crate::scheduler::Offer;

/// How a coordinator finds the others, and is found.
#[derive(Clone, Debug)]
pub struct PeerSettings {
    pub redis: RedisUrl,
    /// Where the others can reach this one.
    pub advertised: Address,
    /// The workers' token, with which they call each other.
    pub token: Option<Token>,
    /// The name in their certificates, since those seldom have a pod's address.
    pub tls_name: Option<String>,
    /// In PEM, what vouches for those in place of the system's authorities.
    pub tls_authority: Option<Vec<u8>>,
}

/// What a coordinator says of its own workers and batches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Presence {
    pub slots: usize,
    pub offers: Vec<Offer>,
    pub loads: BTreeMap<EngineId, BatchLoad>,
    pub is_leaving: bool,
}

impl Presence {
    pub fn load(&self, engine: &EngineId) -> BatchLoad {
        self.loads.get(engine).copied().unwrap_or_default()
    }
}

/// What a coordinator's own batches are doing with one engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BatchLoad {
    /// Queued or running on its own workers.
    pub own_tasks: usize,
    /// Under way, on whichever workers.
    pub games: usize,
}

/// Another coordinator, for as long as it answers.
#[derive(Clone, Debug)]
pub(crate) struct Peer {
    pub id: u64,
    pub address: Arc<str>,
    pub presence: Presence,
    /// Cancelled when it falls silent. If it is heard again, it is a new `Peer` with the same id.
    pub gone: CancellationToken,
    connection: Connection,
}

impl Peer {
    pub fn client(&self) -> PeerServiceClient<Connection> {
        PeerServiceClient::new(self.connection.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES)
    }
}

/// A cheap, cloneable handle. A coordinator without Redis has no peers.
#[derive(Clone, Debug)]
pub(crate) struct Peers {
    /// Tells this coordinator from all others, its predecessors included.
    pub own_id: u64,
    others: watch::Sender<Vec<Peer>>,
    is_leaving: watch::Sender<bool>,
}

impl Default for Peers {
    fn default() -> Self {
        let (others, is_leaving) = Default::default();
        Self { own_id: fastrand::u64(..), others, is_leaving }
    }
}

impl Peers {
    pub fn others(&self) -> watch::Receiver<Vec<Peer>> {
        self.others.subscribe()
    }

    /// Tells the others that this coordinator is about to stop.
    pub fn leave(&self) {
        self.is_leaving.send_replace(true);
    }

    pub fn is_leaving(&self) -> watch::Receiver<bool> {
        self.is_leaving.subscribe()
    }

    /// Adds a peer, or renews its presence.
    fn update(&self, peer: Peer) {
        self.others.send_if_modified(|others| {
            match others.iter_mut().find(|other| other.id == peer.id) {
                Some(known) if known.presence == peer.presence => return false,
                Some(known) => *known = peer,
                None => others.push(peer),
            }
            true
        });
    }

    fn remove(&self, id: u64) {
        self.others.send_modify(|others| others.retain(|other| other.id != id));
    }
}
