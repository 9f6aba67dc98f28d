//! Puts the services on one listener, and takes them down again.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use plygrid_api::v1::analysis_service_server::AnalysisServiceServer;
use plygrid_api::v1::job_service_server::JobServiceServer;
use plygrid_api::v1::worker_service_server::WorkerServiceServer;
use plygrid_api::{
    CONNECTION_WINDOW_BYTES, InProcessListener, KEEPALIVE_INTERVAL, KEEPALIVE_TIMEOUT,
    MAX_MESSAGE_BYTES, STREAM_WINDOW_BYTES, v1,
};
use plygrid_cache::Cache;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio_stream::Stream;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::transport::Server;
use tonic::transport::server::{Connected, TcpIncoming};

use crate::analysis_service::Analysis;
use crate::jobs::{JobApi, JobSettings, Jobs};
use crate::position::Searches;
use crate::scheduler::Scheduler;
use crate::worker_service::Workers;

/// How long peers get to read their last messages. One that does not read must not hold us up.
const DRAIN: Duration = Duration::from_secs(2);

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
    pub(crate) searches: Searches,
    pub(crate) jobs: Option<Arc<Jobs>>,
    pub(crate) shutdown: CancellationToken,
}

impl Coordinator {
    /// Starts the scheduler. Cancelling `shutdown` ends every stream and every `serve` call.
    pub fn start(cache: Cache, shutdown: CancellationToken) -> Self {
        Self {
            scheduler: Scheduler::start(),
            cache,
            searches: Searches::default(),
            jobs: None,
            shutdown,
        }
    }

    /// Also runs jobs, starting with those that are in the storage.
    pub fn with_jobs(mut self, settings: JobSettings) -> Self {
        let jobs = Arc::clone(self.jobs.insert(Arc::new(Jobs::new(settings))));
        tokio::spawn(self.shutdown.clone().run_until_cancelled_owned(jobs.take_up(self.clone())));
        self
    }

    pub async fn serve_tcp(self, listener: TcpListener) -> Result<(), ServeError> {
        let server = Server::builder()
            .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
            .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT));
        self.serve(server, TcpIncoming::from(listener).with_nodelay(Some(true))).await
    }

    /// Serves without keepalives, which would only trip when a laptop wakes from sleep.
    pub async fn serve_in_process(self, listener: InProcessListener) -> Result<(), ServeError> {
        self.serve(Server::builder(), listener).await
    }

    async fn serve<Io>(
        self,
        server: Server,
        incoming: impl Stream<Item = io::Result<Io>>,
    ) -> Result<(), ServeError>
    where
        Io: AsyncRead + AsyncWrite + Connected + Unpin + Send + 'static,
    {
        let (health, health_service) = tonic_health::server::health_reporter();
        health.set_serving::<AnalysisServiceServer<Analysis>>().await;
        health.set_serving::<JobServiceServer<JobApi>>().await;
        health.set_serving::<WorkerServiceServer<Workers>>().await;
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(v1::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let analysis = AnalysisServiceServer::new(Analysis(self.clone()));
        let workers = WorkerServiceServer::new(Workers(self.clone()));
        let serving = server
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .add_service(health_service)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .add_service(analysis.max_decoding_message_size(MAX_MESSAGE_BYTES))
            .add_service(
                JobServiceServer::new(JobApi(self.clone()))
                    .max_decoding_message_size(MAX_MESSAGE_BYTES),
            )
            .add_service(workers.max_decoding_message_size(MAX_MESSAGE_BYTES))
            .serve_with_incoming_shutdown(incoming, self.shutdown.cancelled());
        let drained = async {
            self.shutdown.cancelled().await;
            tokio::time::sleep(DRAIN).await;
        };
        let ended = async {
            serving.await?;
            self.searches.ended().await;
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
        tokio::spawn(async move {
            let result = tokio::select! {
                result = body => result,
                () = responses.closed() => Ok(()),
                () = shutdown.cancelled() => Err(shutting_down()),
            };
            if let Err(status) = result {
                // If the reader has gone there is nobody left to tell.
                let _ = responses.send(Err(status)).await;
            }
        });
    }
}

pub(crate) fn shutting_down() -> Status {
    Status::unavailable("the coordinator is shutting down")
}
