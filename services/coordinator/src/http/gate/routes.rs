//! Which kind of call each RPC and HTTP route is.

use axum::http::Method;

use crate::access::CallKind;
use crate::grpc::{ANALYSE_POSITION, ANALYSE_POSITIONS};

/// The page's files, which hold no secret, and ask for the token themselves.
const PAGE: &str = "/assets/";

/// A path, or with a slash at its end all paths below it.
const ROUTES: &[(&str, CallKind)] = &[
    (ANALYSE_POSITION, CallKind::Position),
    (ANALYSE_POSITIONS, CallKind::Batch),
    ("/plygrid.v1.SearchService/", CallKind::Batch),
    ("/plygrid.v1.AnalysisService/AnalyseGames", CallKind::Batch),
    ("/plygrid.v1.JobService/", CallKind::Job),
    ("/plygrid.v1.ClusterService/", CallKind::Monitoring),
    ("/plygrid.v1.WorkerService/", CallKind::Worker),
    ("/plygrid.v1.PeerService/", CallKind::Peer),
    ("/grpc.reflection.v1.ServerReflection/", CallKind::AnyClient),
    ("/grpc.reflection.v1alpha.ServerReflection/", CallKind::AnyClient),
    ("/grpc.health.v1.Health/Check", CallKind::Public),
    ("/grpc.health.v1.Health/Watch", CallKind::HealthStream),
    ("/healthz", CallKind::Public),
    ("/readyz", CallKind::Public),
    ("/metrics", CallKind::Monitoring),
    (PAGE, CallKind::Public),
    ("/api/openapi.json", CallKind::Public),
    ("/api/info", CallKind::AnyClient),
    ("/api/position", CallKind::Position),
    ("/api/position/stream", CallKind::Position),
    ("/api/cloud-eval", CallKind::Position),
    ("/api/board", CallKind::Position),
    ("/api/go-board", CallKind::Position),
    ("/api/move", CallKind::Position),
    ("/api/explain", CallKind::Position),
    ("/api/score", CallKind::Position),
    ("/api/judge", CallKind::Position),
    ("/api/positions", CallKind::Batch),
    ("/api/games", CallKind::Batch),
    ("/api/review", CallKind::Batch),
    ("/api/render", CallKind::Batch),
    ("/api/openings", CallKind::Batch),
    ("/api/report", CallKind::Batch),
    ("/api/explore", CallKind::Batch),
    ("/api/trees", CallKind::Job),
    ("/api/searches", CallKind::Job),
    ("/api/jobs", CallKind::Job),
    ("/api/jobs/", CallKind::Job),
    ("/api/status", CallKind::Monitoring),
    ("/api/demand/", CallKind::Monitoring),
];

/// The route's name in the metrics, and its kind. A route that is not listed needs a token.
pub(super) fn find(method: &Method, path: &str) -> (&'static str, CallKind) {
    if (method, path) == (&Method::POST, "/api/jobs") {
        return ("api/jobs", CallKind::JobUpload);
    }
    let path = if path == "/" { PAGE } else { path };
    let covers = |route: &str| path == route || (route.ends_with('/') && path.starts_with(route));
    let found = ROUTES.iter().find(|(route, _)| covers(route));
    found.map_or(("other", CallKind::AnyClient), |&(route, kind)| (route.trim_matches('/'), kind))
}
