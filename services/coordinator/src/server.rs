//! Puts the services on one listener, and takes them down again.

use std::time::Duration;

use axum::{Extension, Router};
use backon::Retryable;
use futures_util::{StreamExt, TryStreamExt};
use plygrid_api::{
    BACKOFF, CONNECTION_WINDOW_BYTES, InProcessListener, KEEPALIVE_INTERVAL, KEEPALIVE_TIMEOUT,
    STREAM_WINDOW_BYTES,
};
use plygrid_cache::Cache;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::transport::Server;

use crate::access::{Access, TreeMemory};
use crate::context::Context;
use crate::http::{Gate, Sites};
use crate::jobs::{JobSettings, Jobs, Storage};
use crate::listener::{Connection, Incoming, Tls, accept};
use crate::peers::{self, PeerSettings};
use crate::pools::Pool;
use crate::position::Positions;
use crate::redis_link::RedisLink;
use crate::services::Services;
use crate::{grpc, handover, http};

/// How long peers get to read their last messages. One that does not read must not hold us up.
const DRAIN: Duration = Duration::from_secs(2);

/// A peer that drops a list of positions cancels as many calls, and must keep its connection.
const CANCELLED_AT_ONCE: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("the server failed")]
    Transport(#[from] tonic::transport::Error),
    #[error("the API's description cannot be read")]
    Reflection(#[from] tonic_reflection::server::Error),
}

/// A cheap, cloneable handle on a coordinator, which can serve several listeners at once.
#[derive(Clone, Debug)]
pub struct Coordinator(Services);

impl Coordinator {
    /// Starts the scheduler. Cancelling `shutdown` ends every stream and every `serve` call.
    pub fn start(cache: Cache, shutdown: CancellationToken) -> Self {
        let context = Context::start(cache, shutdown);
        Self(Services {
            context,
            positions: Positions::default(),
            jobs: None,
            advertised: "".into(),
        })
    }

    /// Also runs jobs, starting with those that are in the storage, and counts tokens' calls in
    /// their Redis.
    pub fn with_jobs(mut self, settings: JobSettings) -> Self {
        self.0.context.limits.redis = Some(RedisLink::new(settings.redis.clone()));
        self.0.jobs = Some(Jobs::start(self.0.context.clone(), self.0.positions.clone(), settings));
        self
    }

    /// Shares its workers with the other coordinators that have the same Redis and `storage`.
    pub fn with_peers(mut self, settings: PeerSettings, storage: Storage) -> Self {
        self.0.advertised = settings.advertised.to_string().into();
        let context = self.0.context.clone();
        tokio::spawn(async move {
            context.shutdown.run_until_cancelled(handover::keep_spreading(&context)).await
        });
        let Context { peers, shutdown, .. } = self.0.context.clone();
        tokio::spawn(shutdown.run_until_cancelled_owned(async move {
            // These pauses never run out, and jobs report a storage that fails.
            let identity = (|| storage.identity()).retry(BACKOFF).await.ok()?;
            Some(peers::meet(peers, settings, identity).await)
        }));
        self
    }

    /// Lets requests wait for these pools, and works out the demand on each.
    pub fn with_pools(self, pools: Vec<Pool>) -> Self {
        self.0.context.pools.expect(pools);
        self
    }

    /// Sets how long a request's body, or a job's upload, may be silent.
    pub fn with_silence(mut self, silence: Duration) -> Self {
        self.0.context.limits.silence = silence;
        self
    }

    /// Sets what all trees may take in memory together. It must come before [`Self::with_jobs`].
    pub fn with_tree_memory(mut self, mb: u64) -> Self {
        self.0.context.limits.trees = TreeMemory::new(mb);
        self
    }

    /// Passes its workers, jobs and clients to its peers, for at most `grace`. After that it is for
    /// the caller to cancel `shutdown`. Without a peer that stays, it returns at once.
    pub async fn hand_over(&self, grace: Duration) {
        handover::leave(&self.0.context, grace).await;
    }

    pub async fn serve_tcp(
        self,
        listener: TcpListener,
        access: Access,
        sites: Sites,
        tls: Option<Tls>,
    ) -> Result<(), ServeError> {
        let server = Server::builder()
            .accept_http1(true)
            .http2_max_pending_accept_reset_streams(Some(CANCELLED_AT_ONCE))
            .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
            .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT));
        let routes = grpc::routes(&self.0).await?.merge(http::routes(self.0.clone()));
        self.serve(server, routes, access, sites, accept(listener, tls)).await
    }

    /// Serves gRPC without tokens, and without keepalives, which would trip when a laptop wakes.
    pub async fn serve_in_process(self, listener: InProcessListener) -> Result<(), ServeError> {
        let routes = grpc::routes(&self.0).await?.layer(Extension(grpc::InProcess));
        let incoming = listener.map_ok(Connection::new).boxed();
        self.serve(Server::builder(), routes, Access::default(), Sites::default(), incoming).await
    }

    async fn serve(
        self,
        server: Server,
        routes: Router,
        access: Access,
        sites: Sites,
        incoming: Incoming,
    ) -> Result<(), ServeError> {
        let gate = Gate { context: self.0.context.clone(), access, sites };
        let Context { shutdown, leaving, .. } = &self.0.context;
        let closed = async {
            shutdown.run_until_cancelled(leaving.closed.cancelled()).await;
        };
        let serving = server
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .add_routes(gate.protect(routes.fallback(http::unknown)).into())
            .serve_with_incoming_shutdown(incoming, closed);
        let drained = async {
            shutdown.cancelled().await;
            tokio::time::sleep(DRAIN).await;
        };
        let ended = async {
            serving.await?;
            self.0.positions.ended().await;
            Ok(())
        };
        tokio::select! {
            result = ended => result,
            () = drained => Ok(()),
        }
    }
}
