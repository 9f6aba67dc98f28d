//! Stands in front of every route: admits or refuses a call, and watches it to its end.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::future::OptionFuture;
use http_body::{Frame, SizeHint};
use plygrid_telemetry::Trace;
use tokio::time::sleep;
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::{Code, Status};
use tracing::field::Empty;
use tracing::{Instrument, Span};

use super::caller::{Caller, Scope};
use super::keyring::{Access, Key};
use super::limits::Place;
use super::routes::{self, Need};
use super::silence::Timed;
use super::sites::Sites;
use crate::error::Error;
use crate::metrics::Call;
use crate::{Coordinator, http};

/// How long a caller without a token may take over its request.
const STRANGERS_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub(crate) struct Gate {
    pub coordinator: Coordinator,
    pub access: Access,
    pub sites: Arc<Sites>,
}

/// What an admitted call holds until it ends.
struct Pass {
    _places: [Option<Place>; 2],
    revoked: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
}

impl Gate {
    pub async fn guard(State(gate): State<Self>, mut request: Request, next: Next) -> Response {
        let (route, need) = routes::find(request.method(), request.uri().path());
        let is_grpc = http::is_grpc(request.headers());
        let mut call = gate.coordinator.metrics.call(route);
        if !(is_grpc && need.is_for_streams()) {
            let silence = gate.coordinator.limits.silence;
            request = request.map(|body| Body::new(Timed::new(body, silence)));
        }
        let answered = async {
            if gate.access.is_open() {
                gate.sites.check_host(&request)?;
            }
            gate.sites.check_origin(&request)?;
            let (caller, mut pass) = gate.admit(request.headers(), need).await?;
            let span = span(&request, need, &caller);
            request.extensions_mut().insert(caller);
            tokio::select! {
                response = next.run(request).instrument(span.clone()) => Ok((response, pass, span)),
                Some(()) = OptionFuture::from(pass.revoked.as_mut()) => Err(revoked()),
                () = sleep(STRANGERS_TIME), if need.is_open() => Err(Status::deadline_exceeded("the request never came")),
            }
        };
        let answered: Result<_, Status> = answered.await;
        let (response, pass, span) = match answered {
            Ok(answered) => answered,
            Err(status) => {
                tracing::debug!(route, "refused: {}", status.message());
                call.code = status.code();
                return if is_grpc {
                    status.into_http()
                } else {
                    Error::from(status).into_response()
                };
            }
        };
        let known = if is_grpc {
            code(response.headers())
        } else {
            Some(http::error_kind(response.status()).map_or(Code::Ok, Code::from))
        };
        call.code = known.unwrap_or(call.code);
        response.map(|body| Body::new(Watched { body, pass, call, is_grpc, _span: span }))
    }

    async fn admit(&self, headers: &HeaderMap, need: Need) -> Result<(Caller, Pass), Status> {
        let key = (!need.is_open() && !self.access.is_open())
            .then(|| self.key(headers, need))
            .transpose()?;
        if let Some(key) = &key {
            key.usage.let_cancels_arrive(&key.caller).await;
        }
        let own =
            key.as_ref().map(|key| key.usage.enter(&key.caller, Instant::now())).transpose()?;
        let _places = [own, Some(self.coordinator.limits.enter(need)?)];
        let revoked = key.as_ref().map(|key| Box::pin(key.revoked.clone().cancelled_owned()));
        let caller = key.map_or_else(|| Caller::uncapped("", Scope::All), |key| key.caller);
        Ok((caller, Pass { _places, revoked }))
    }

    fn key(&self, headers: &HeaderMap, need: Need) -> Result<Key, Status> {
        let flag = if need == Need::Working { "--worker-token" } else { "--token" };
        let presented = headers.get(header::AUTHORIZATION).and_then(|value| {
            let (scheme, secret) = value.to_str().ok()?.split_once(' ')?;
            scheme.eq_ignore_ascii_case("bearer").then_some(secret.trim())
        });
        let secret = presented.ok_or_else(|| Status::unauthenticated(format!("this coordinator needs a token: give {flag}, or the header `authorization: Bearer TOKEN`")))?;
        let key = self
            .access
            .key(secret.as_bytes())
            .ok_or_else(|| Status::unauthenticated("the coordinator does not know this token"))?;
        if need.is_met_by(key.caller.scope) {
            return Ok(key);
        }
        let enough: Vec<_> = Scope::ALL
            .into_iter()
            .filter(|&scope| need.is_met_by(scope))
            .map(Scope::name)
            .collect();
        Err(Status::permission_denied(format!(
            "this token has the scope {}, and the call needs {}",
            key.caller.scope.name(),
            enough.join(" or ")
        )))
    }
}

fn revoked() -> Status {
    Status::unauthenticated("the token has been revoked")
}

fn code(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}

/// Probes, scrapes and workers' lives would only clutter the traces.
fn span(request: &Request, need: Need, caller: &Caller) -> Span {
    if need.is_open() || matches!(need, Need::Watching | Need::Working) {
        return Span::none();
    }
    let parent =
        request.headers().get(plygrid_telemetry::HEADER).and_then(|text| text.to_str().ok());
    let (path, caller) =
        (request.uri().path(), Some(&*caller.name).filter(|name| !name.is_empty()));
    let span = tracing::info_span!(parent: None, "call", path, caller, trace_id = Empty);
    Trace::new(parent.unwrap_or_default()).adopt(span)
}

/// A response's body, which ends early if its token is revoked.
struct Watched {
    body: Body,
    pass: Pass,
    call: Call,
    is_grpc: bool,
    _span: Span,
}

impl http_body::Body for Watched {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = if self
            .pass
            .revoked
            .take_if(|revoked| revoked.as_mut().poll(cx).is_ready())
            .is_some()
        {
            self.body = Body::empty();
            if !self.is_grpc {
                // HTTP's clients do not look at trailers, and would take a part for the whole.
                self.call.code = Code::Unauthenticated;
                return Poll::Ready(Some(Err(axum::Error::new(revoked()))));
            }
            let mut trailers = HeaderMap::new();
            let written = revoked().add_header(&mut trailers);
            Some(written.map(|()| Frame::trailers(trailers)).map_err(axum::Error::new))
        } else {
            ready!(Pin::new(&mut self.body).poll_frame(cx))
        };
        if let Some(Ok(frame)) = &frame {
            if let Some(code) = frame.trailers_ref().and_then(code) {
                self.call.code = code;
            } else {
                self.call.answered();
            }
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
