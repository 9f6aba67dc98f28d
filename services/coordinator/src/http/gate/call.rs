//! Follows a call to the end of its response: counts it, and cuts it off if its token is revoked.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use axum::body::{Body, Bytes};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use http_body::{Frame, SizeHint};
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::{Code, Status};
use tracing::Span;

use crate::access::{Admission, revoked};
use crate::error::Error;
use crate::http::refusal::error_kind;
use crate::leaving::Unfinished;
use crate::metrics::Metrics;

/// One call, which is counted when this is dropped.
pub(super) struct Call {
    metrics: Metrics,
    route: &'static str,
    is_grpc: bool,
    started: Instant,
    is_answered: bool,
    /// `Cancelled` until it is known. The metrics use gRPC's codes for HTTP too.
    code: Code,
    _unfinished: Option<Unfinished>,
}

impl Call {
    pub fn start(
        metrics: Metrics,
        route: &'static str,
        is_grpc: bool,
        _unfinished: Option<Unfinished>,
    ) -> Self {
        let started = Instant::now();
        Self {
            metrics,
            route,
            is_grpc,
            started,
            is_answered: false,
            code: Code::Cancelled,
            _unfinished,
        }
    }

    pub fn refuse(mut self, error: Error) -> Response {
        tracing::debug!(route = self.route, "refused: {error}");
        self.code = error.kind.into();
        if self.is_grpc { Status::from(error).into_http() } else { error.into_response() }
    }

    /// Keeps the admission and the span until the response's body has ended.
    pub fn follow(mut self, response: Response, mut admission: Admission, span: Span) -> Response {
        self.code = if self.is_grpc {
            grpc_code(response.headers()).unwrap_or(self.code)
        } else {
            error_kind(response.status()).map_or(Code::Ok, Code::from)
        };
        let revocation = admission.revoked.take().map(|token| Box::pin(token.cancelled_owned()));
        response.map(|body| {
            Body::new(CallBody { body, revocation, _admission: admission, call: self, _span: span })
        })
    }

    fn note(&mut self, frame: &Frame<Bytes>) {
        if let Some(code) = frame.trailers_ref().and_then(grpc_code) {
            self.code = code;
        } else if !std::mem::replace(&mut self.is_answered, true) {
            self.metrics.call_answered(self.route, self.started.elapsed());
        }
    }

    /// The last frame of a response that ends early.
    fn break_off(&mut self, error: Error) -> Result<Frame<Bytes>, axum::Error> {
        self.code = error.kind.into();
        if !self.is_grpc {
            // HTTP's clients do not look at trailers, and would take a part for the whole.
            return Err(axum::Error::new(error));
        }
        let mut trailers = HeaderMap::new();
        Status::from(error).add_header(&mut trailers).map_err(axum::Error::new)?;
        Ok(Frame::trailers(trailers))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.metrics.call_ended(self.route, format!("{:?}", self.code), self.started.elapsed());
    }
}

fn grpc_code(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}

struct CallBody {
    body: Body,
    revocation: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
    _admission: Admission,
    call: Call,
    _span: Span,
}

impl http_body::Body for CallBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        if self.revocation.take_if(|waiting| waiting.as_mut().poll(cx).is_ready()).is_some() {
            self.body = Body::empty();
            return Poll::Ready(Some(self.call.break_off(revoked())));
        }
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
        if let Some(Ok(frame)) = &frame {
            self.call.note(frame);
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
