//! Ends a request whose body has stopped coming.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes};
use http_body::{Frame, SizeHint};
use tokio::time::{Sleep, sleep};
use tonic::Status;

/// A request's body that fails with `DEADLINE_EXCEEDED` once it has been waited for in vain.
pub(super) struct SilenceLimit {
    body: Body,
    patience: Duration,
    /// Runs only while the body is waited for, so that our own slowness is not the client's.
    waiting: Option<Pin<Box<Sleep>>>,
}

impl SilenceLimit {
    pub fn new(body: Body, patience: Duration) -> Self {
        Self { body, patience, waiting: None }
    }
}

impl http_body::Body for SilenceLimit {
    type Data = Bytes;
    type Error = axum::BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::BoxError>>> {
        if let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(cx) {
            self.waiting = None;
            return Poll::Ready(frame.map(|frame| frame.map_err(axum::Error::into_inner)));
        }
        let patience = self.patience;
        ready!(self.waiting.get_or_insert_with(|| Box::pin(sleep(patience))).as_mut().poll(cx));
        // tonic passes on an error of a body only if it is a `Status`.
        let cause = format!("body: nothing came for {} s", patience.as_secs_f64());
        Poll::Ready(Some(Err(Status::deadline_exceeded(cause).into())))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
