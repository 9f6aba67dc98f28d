//! Stands in front of every route, gRPC's too: admits or refuses a call, and follows it to its end.

mod call;
mod routes;
mod sites;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Version, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::{BoxError, Router};
use futures_util::future::OptionFuture;
use futures_util::stream::{self, StreamExt};
use plygrid_api::Trace;
use tokio::time::{sleep, timeout};
use tonic::Status;
use tracing::field::Empty;
use tracing::{Instrument, Span};

use self::call::Call;
pub use self::sites::{HostName, Site, Sites};
use crate::access::{Access, Admission, CallKind, Caller, revoked};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::grpc;

/// How long a call that needs no token may take to send its request.
const PUBLIC_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(crate) struct Gate {
    pub context: Context,
    pub access: Access,
    pub sites: Sites,
}

impl Gate {
    pub fn protect(self, router: Router) -> Router {
        let cors = self.sites.cors();
        let router = router.layer(middleware::from_fn_with_state(Arc::new(self), Self::handle));
        // Outside the gate: a browser asks before it sends a token, and has to read refusals too.
        match cors {
            Some(cors) => router.layer(cors),
            None => router,
        }
    }

    async fn handle(State(gate): State<Arc<Self>>, mut request: Request, next: Next) -> Response {
        let (route, kind) = routes::find(request.method(), request.uri().path());
        let is_grpc = grpc::is_call(request.headers());
        let is_http1 = request.version() < Version::HTTP_2;
        let leaving = &gate.context.leaving;
        let is_work = matches!(
            kind,
            CallKind::Position | CallKind::Batch | CallKind::Job | CallKind::JobUpload
        );
        let unfinished = is_work.then(|| leaving.unfinished());
        let call = Call::start(gate.context.metrics.clone(), route, is_grpc, unfinished);
        // In these gRPC streams a caller may have nothing to say for long.
        let may_idle = matches!(
            kind,
            CallKind::Batch | CallKind::Worker | CallKind::Peer | CallKind::AnyClient
        );
        if !(is_grpc && may_idle) {
            request = request.map(|body| limit_silence(body, gate.context.limits.silence));
        }
        let mut response = match gate.pass_on(request, kind, next).await {
            Ok((response, admission, span)) => call.follow(response, admission, span),
            Err(error) => call.refuse(error),
        };
        // To close an idle connection later could cut off a request that is just being sent.
        if is_http1 && leaving.has_begun() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn pass_on(
        &self,
        mut request: Request,
        kind: CallKind,
        next: Next,
    ) -> Result<(Response, Admission, Span)> {
        if self.access.is_open() {
            self.sites.check_host(&request)?;
        }
        self.sites.check_origin(&request)?;
        let secret = bearer_token(request.headers());
        let admission =
            Admission::request(&self.access, &self.context.limits, kind, secret).await?;
        let span = span(&request, kind, &admission.caller);
        request.extensions_mut().insert(admission.caller.clone());
        let revocation =
            OptionFuture::from(admission.revoked.as_ref().map(|token| token.cancelled()));
        let response = tokio::select! {
            response = next.run(request).instrument(span.clone()) => response,
            Some(()) = revocation => return Err(revoked()),
            () = sleep(PUBLIC_PATIENCE), if !kind.needs_token() => {
                return Err(Error::new(ErrorKind::TimedOut, "the request never came"));
            }
        };
        Ok((response, admission, span))
    }
}

/// Fails a body that has been waited for in vain. Our own slowness to read is not counted.
fn limit_silence(body: Body, patience: Duration) -> Body {
    Body::from_stream(stream::try_unfold(body.into_data_stream(), move |mut body| async move {
        let next = timeout(patience, body.next()).await.map_err(|_| {
            // tonic passes on an error of a body only if it is a `Status`.
            let seconds = patience.as_secs_f64();
            Status::deadline_exceeded(format!("body: nothing came for {seconds} s"))
        })?;
        Ok::<_, BoxError>(next.transpose()?.map(|bytes| (bytes, body)))
    }))
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(secret.trim())
}

/// Health checks, scrapes and workers' streams would only clutter the traces.
fn span(request: &Request, kind: CallKind, caller: &Caller) -> Span {
    if !kind.needs_token()
        || matches!(kind, CallKind::Monitoring | CallKind::Worker | CallKind::Peer)
    {
        return Span::none();
    }
    let parent = request.headers().get(Trace::HEADER).and_then(|text| text.to_str().ok());
    let path = request.uri().path();
    let caller = Some(&*caller.name).filter(|name| !name.is_empty());
    let span = tracing::info_span!(parent: None, "call", path, caller, trace_id = Empty);
    Trace::new(parent.unwrap_or_default()).adopt(span)
}
