//! The gRPC adapter: it decodes messages, calls the core, and encodes what comes back.

mod analysis;
mod games;
mod jobs;
mod peer;
mod searches;
mod status;
mod worker;

use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, header};
use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt};
use plygrid_api::v1::analysis_service_server::AnalysisServiceServer;
use plygrid_api::v1::cluster_service_server::{ClusterService, ClusterServiceServer};
use plygrid_api::v1::job_service_server::JobServiceServer;
use plygrid_api::v1::peer_service_server::PeerServiceServer;
use plygrid_api::v1::search_service_server::SearchServiceServer;
use plygrid_api::v1::worker_service_server::WorkerServiceServer;
use plygrid_api::{MAX_CHUNK_BYTES, MAX_MESSAGE_BYTES, v1};
use tokio::time::Instant;
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tonic_health::ServingStatus;

pub(crate) use self::status::refuse_calls;
pub(crate) use self::worker::InProcess;
use crate::access::{Caller, SMALL_REQUEST_BYTES};
use crate::error::Error;
use crate::monitoring;
use crate::services::Services;

pub(crate) const ANALYSE_POSITION: &str = "/plygrid.v1.AnalysisService/AnalysePosition";
pub(crate) const ANALYSE_POSITIONS: &str = "/plygrid.v1.AnalysisService/AnalysePositions";

/// The health checks' name for whether new calls should come here.
const READY: &str = "ready";

type Reply<M> = Result<Response<M>, Status>;

/// The messages of a streaming call.
type Responses<M> = BoxStream<'static, Result<M, Status>>;

pub(crate) async fn routes(services: &Services) -> Result<Router, tonic_reflection::server::Error> {
    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_serving::<AnalysisServiceServer<Services>>().await;
    health.set_serving::<ClusterServiceServer<Services>>().await;
    health.set_serving::<JobServiceServer<Services>>().await;
    health.set_serving::<SearchServiceServer<Services>>().await;
    health.set_serving::<WorkerServiceServer<Services>>().await;
    health.set_service_status(READY, ServingStatus::Serving).await;
    let leaving = services.context.leaving.clone();
    tokio::spawn(services.context.shutdown.clone().run_until_cancelled_owned(async move {
        leaving.begun().await;
        health.set_service_status(READY, ServingStatus::NotServing).await;
    }));
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(v1::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let analysis = AnalysisServiceServer::new(services.clone());
    let workers = WorkerServiceServer::new(services.clone());
    let peers = PeerServiceServer::new(services.clone());
    let jobs = JobServiceServer::new(services.clone());
    let searches = SearchServiceServer::new(services.clone());
    let routes = Routes::new(health_service.max_decoding_message_size(SMALL_REQUEST_BYTES))
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .add_service(analysis.clone().max_decoding_message_size(MAX_MESSAGE_BYTES))
        .add_service(ClusterServiceServer::new(services.clone()))
        .add_service(jobs.max_decoding_message_size(MAX_CHUNK_BYTES + SMALL_REQUEST_BYTES))
        .add_service(searches.max_decoding_message_size(SMALL_REQUEST_BYTES))
        .add_service(peers.max_decoding_message_size(MAX_MESSAGE_BYTES))
        .add_service(workers.max_decoding_message_size(MAX_MESSAGE_BYTES));
    let positions = analysis.max_decoding_message_size(SMALL_REQUEST_BYTES);
    let routes = routes.into_axum_router().route_service(ANALYSE_POSITION, positions.clone());
    Ok(routes.route_service(ANALYSE_POSITIONS, positions))
}

/// Whether a request with these headers is one of gRPC.
pub(crate) fn is_call(headers: &HeaderMap) -> bool {
    let kind = headers.get(header::CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

#[tonic::async_trait]
impl ClusterService for Services {
    async fn get_status(
        &self,
        request: Request<v1::GetStatusRequest>,
    ) -> Reply<v1::GetStatusResponse> {
        Ok(Response::new(monitoring::status(self, &caller(&request)?).await?.into()))
    }
}

fn responses<T, M>(
    results: impl Stream<Item = Result<T, Error>> + Send + 'static,
    mut encode: impl FnMut(T) -> M + Send + 'static,
) -> Responses<M> {
    results.map(move |result| Ok(encode(result?))).boxed()
}

/// Whom the gate let through with this request.
fn caller<T>(request: &Request<T>) -> Result<Caller, Status> {
    let caller = request.extensions().get().cloned();
    caller.ok_or_else(|| Status::internal("the call bypassed the gate"))
}

/// The client's deadline. tonic enforces it only until a stream has begun.
fn deadline<T>(request: &Request<T>) -> Option<Instant> {
    let timeout = request.metadata().get("grpc-timeout")?.to_str().ok()?;
    let (count, unit) = timeout.split_at_checked(timeout.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    Instant::now().checked_add(unit.checked_mul(count.parse().ok()?)?)
}
