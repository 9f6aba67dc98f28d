//! What each RPC and HTTP route asks of its caller.

use axum::http::Method;

use super::caller::Scope;

pub(crate) const ANALYSE_POSITION: &str = "/plygrid.v1.AnalysisService/AnalysePosition";
/// The page's files, which hold no secret, and ask for the token themselves.
const PAGE: &str = "/assets/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// A probe or a fixed file, which is never refused.
    Nothing,
    /// A stream of health, which needs no token either.
    Room,
    /// Any token but a worker's.
    AnyClient,
    Positions,
    Batches,
    Jobs,
    /// A job's whole input in one request.
    JobUpload,
    Watching,
    Working,
}

impl Need {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Nothing | Self::Room)
    }

    /// Whether a gRPC call is a stream, in which the caller may have nothing to say for long.
    pub fn is_for_streams(self) -> bool {
        matches!(self, Self::Batches | Self::Working | Self::AnyClient)
    }

    pub fn is_met_by(self, scope: Scope) -> bool {
        match self {
            Self::Nothing | Self::Room => true,
            Self::AnyClient => scope != Scope::Worker,
            Self::Positions => matches!(scope, Scope::Positions | Scope::Jobs | Scope::All),
            Self::Batches | Self::Jobs | Self::JobUpload => {
                matches!(scope, Scope::Jobs | Scope::All)
            }
            Self::Watching => matches!(scope, Scope::Metrics | Scope::All),
            Self::Working => scope == Scope::Worker,
        }
    }
}

/// A path, or with a slash at its end all paths below it.
const ROUTES: &[(&str, Need)] = &[
    (ANALYSE_POSITION, Need::Positions),
    ("/plygrid.v1.AnalysisService/AnalyseGames", Need::Batches),
    ("/plygrid.v1.JobService/", Need::Jobs),
    ("/plygrid.v1.ClusterService/", Need::Watching),
    ("/plygrid.v1.WorkerService/", Need::Working),
    ("/grpc.reflection.v1.ServerReflection/", Need::AnyClient),
    ("/grpc.reflection.v1alpha.ServerReflection/", Need::AnyClient),
    ("/grpc.health.v1.Health/Check", Need::Nothing),
    ("/grpc.health.v1.Health/Watch", Need::Room),
    ("/healthz", Need::Nothing),
    ("/metrics", Need::Watching),
    (PAGE, Need::Nothing),
    ("/api/openapi.json", Need::Nothing),
    ("/api/info", Need::AnyClient),
    ("/api/position", Need::Positions),
    ("/api/position/stream", Need::Positions),
    ("/api/cloud-eval", Need::Positions),
    ("/api/board", Need::Positions),
    ("/api/explain", Need::Positions),
    ("/api/score", Need::Positions),
    ("/api/games", Need::Batches),
    ("/api/review", Need::Batches),
    ("/api/jobs", Need::Jobs),
    ("/api/jobs/", Need::Jobs),
    ("/api/status", Need::Watching),
    ("/api/demand/", Need::Watching),
];

/// A name for metrics, of which there are only so many, and the need. A route that somebody forgot
/// to list needs a token.
pub(super) fn find(method: &Method, path: &str) -> (&'static str, Need) {
    if (method, path) == (&Method::POST, "/api/jobs") {
        return ("api/jobs", Need::JobUpload);
    }
    let path = if path == "/" { PAGE } else { path };
    let covers = |route: &str| path == route || (route.ends_with('/') && path.starts_with(route));
    let found = ROUTES.iter().find(|(route, _)| covers(route));
    found.map_or(("other", Need::AnyClient), |&(route, need)| (route.trim_matches('/'), need))
}
