//! Puts the services on one listener, and takes them down again.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use plygrid_api::v1::analysis_service_server::AnalysisServiceServer;
use plygrid_api::v1::cluster_service_server::ClusterServiceServer;
use plygrid_api::v1::job_service_server::JobServiceServer;
use plygrid_api::v1::worker_service_server::WorkerServiceServer;
use plygrid_api::{
    CONNECTION_WINDOW_BYTES, InProcessListener, KEEPALIVE_INTERVAL, KEEPALIVE_TIMEOUT,
    MAX_CHUNK_BYTES, MAX_MESSAGE_BYTES, STREAM_WINDOW_BYTES, v1,
};
use plygrid_cache::Cache;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio_stream::Stream;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::Connected;
use tracing::Instrument;

use crate::access::{ANALYSE_POSITION, Access, Gate, Limits, Sites};
use crate::analysis_service::Analysis;
use crate::cached_engines::CachedEngines;
use crate::http;
use crate::jobs::{JobApi, JobSettings, Jobs};
use crate::listener::{Tls, accept, greet_plainly};
use crate::metrics::Metrics;
use crate::pools::{Pool, Pools};
use crate::position::InFlight;
use crate::scheduler::Scheduler;
use crate::survey::Cluster;
use crate::worker_service::Workers;

/// How long peers get to read their last messages. One that does not read must not hold us up.
const DRAIN: Duration = Duration::from_secs(2);
/// For calls that can come by the thousand. The longest game fits.
pub(crate) const SMALL_MESSAGE_BYTES: usize = 256 << 10;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("the server failed")]
    Transport(#[from] tonic::transport::Error),
    #[error("the API's description cannot be read")]
    Reflection(#[from] tonic_reflection::server::Error),
}

/// A cheap, cloneable handle on a coordinator, which can serve several listeners at once.
#[derive(Clone, Debug)]
pub struct Coordinator {
    pub(crate) scheduler: Scheduler,
    pub(crate) cache: Cache,
    pub(crate) cached_engines: CachedEngines,
    pub(crate) in_flight: InFlight,
    pub(crate) jobs: Option<Arc<Jobs>>,
    pub(crate) pools: Pools,
    pub(crate) limits: Limits,
    pub(crate) metrics: Metrics,
    pub(crate) shutdown: CancellationToken,
}

impl Coordinator {
    /// Starts the scheduler. Cancelling `shutdown` ends every stream and every `serve` call.
    pub fn start(cache: Cache, shutdown: CancellationToken) -> Self {
        Self {
            scheduler: Scheduler::start(),
            cache,
            cached_engines: CachedEngines::default(),
            in_flight: InFlight::default(),
            jobs: None,
            pools: Pools::default(),
            limits: Limits::default(),
            metrics: Metrics::default(),
            shutdown,
        }
    }

    /// Also runs jobs, starting with those that are in the storage.
    pub fn with_jobs(mut self, settings: JobSettings) -> Self {
        let jobs = Arc::clone(self.jobs.insert(Arc::new(Jobs::new(settings))));
        tokio::spawn(self.shutdown.clone().run_until_cancelled_owned(jobs.take_up(self.clone())));
        self
    }

    /// Lets requests wait for these pools, and works out the demand on each.
    pub fn with_pools(self, pools: Vec<Pool>) -> Self {
        self.pools.expect(pools);
        self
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
            .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
            .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT));
        match tls {
            Some(tls) => {
                self.serve(
                    server,
                    access,
                    sites,
                    accept(listener, move |plain| tls.clone().greet(plain)),
                )
                .await
            }
            None => self.serve(server, access, sites, accept(listener, greet_plainly)).await,
        }
    }

    /// Serves without tokens, and without keepalives, which would only trip when a laptop wakes.
    pub async fn serve_in_process(self, listener: InProcessListener) -> Result<(), ServeError> {
        self.serve(Server::builder(), Access::default(), Sites::default(), listener).await
    }

    async fn routes(&self, access: Access, sites: Sites) -> Result<Routes, ServeError> {
        let (health, health_service) = tonic_health::server::health_reporter();
        health.set_serving::<AnalysisServiceServer<Analysis>>().await;
        health.set_serving::<ClusterServiceServer<Cluster>>().await;
        health.set_serving::<JobServiceServer<JobApi>>().await;
        health.set_serving::<WorkerServiceServer<Workers>>().await;
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(v1::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let analysis = |bytes| {
            AnalysisServiceServer::new(Analysis(self.clone())).max_decoding_message_size(bytes)
        };
        let (jobs, workers) = (JobApi(self.clone()), Workers(self.clone()));
        let grpc = Routes::new(health_service.max_decoding_message_size(SMALL_MESSAGE_BYTES))
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .add_service(analysis(MAX_MESSAGE_BYTES))
            .add_service(ClusterServiceServer::new(Cluster(self.clone())))
            .add_service(
                JobServiceServer::new(jobs)
                    .max_decoding_message_size(MAX_CHUNK_BYTES + SMALL_MESSAGE_BYTES),
            )
            .add_service(
                WorkerServiceServer::new(workers).max_decoding_message_size(MAX_MESSAGE_BYTES),
            );
        let cors = sites.cors();
        let gate = Gate { coordinator: self.clone(), access, sites: Arc::new(sites) };
        let mut router = (grpc.into_axum_router())
            .route_service(ANALYSE_POSITION, analysis(SMALL_MESSAGE_BYTES))
            .merge(http::routes(self.clone()))
            .fallback(http::unknown)
            .layer(axum::middleware::from_fn_with_state(gate, Gate::guard));
        // Outside the gate: a browser asks before it sends a token, and has to read refusals too.
        if let Some(cors) = cors {
            router = router.layer(cors);
        }
        Ok(router.into())
    }

    async fn serve<Io>(
        self,
        server: Server,
        access: Access,
        sites: Sites,
        incoming: impl Stream<Item = io::Result<Io>>,
    ) -> Result<(), ServeError>
    where
        Io: AsyncRead + AsyncWrite + Connected + Unpin + Send + 'static,
    {
        let serving = server
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .add_routes(self.routes(access, sites).await?)
            .serve_with_incoming_shutdown(incoming, self.shutdown.cancelled());
        let drained = async {
            self.shutdown.cancelled().await;
            tokio::time::sleep(DRAIN).await;
        };
        let ended = async {
            serving.await?;
            self.in_flight.ended().await;
            Ok(())
        };
        tokio::select! {
            result = ended => result,
            () = drained => Ok(()),
        }
    }

    /// Runs the body of a stream until it ends, its reader leaves or the coordinator shuts down,
    /// and makes sure that a stream that did not end well ends in a status.
    pub(crate) fn spawn_stream<T: Send + 'static>(
        &self,
        responses: tokio::sync::mpsc::Sender<Result<T, Status>>,
        body: impl Future<Output = Result<(), Status>> + Send + 'static,
    ) {
        let shutdown = self.shutdown.clone();
        tokio::spawn(
            async move {
                let result = tokio::select! {
                    result = body => result,
                    () = responses.closed() => Ok(()),
                    () = shutdown.cancelled() => Err(shutting_down()),
                };
                if let Err(status) = result {
                    // If the reader has gone there is nobody left to tell.
                    let _ = responses.send(Err(status)).await;
                }
            }
            .in_current_span(),
        );
    }
}

pub(crate) fn shutting_down() -> Status {
    Status::unavailable("the coordinator is shutting down")
}
