//! Turns a search's news into one client's stream of updates.

use std::future;

use futures_util::stream::{self, BoxStream, StreamExt};
use plygrid_api::v1;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

type Response = Result<v1::AnalysePositionResponse, Status>;
pub(crate) type Responses = BoxStream<'static, Response>;

/// The last word of a search: nothing yet, its lines, or why it failed.
pub(super) type News<S> = Option<Result<S, Status>>;

pub(super) fn once(response: v1::AnalysePositionResponse) -> Responses {
    stream::once(future::ready(Ok(response))).boxed()
}

/// Sends `first`, if there is that, and then what `render` makes of the `news`, up to a final one.
pub(super) fn follow<S: Clone + Send + Sync + 'static>(
    first: Option<v1::AnalysePositionResponse>,
    news: watch::Receiver<News<S>>,
    render: impl Fn(S) -> Option<v1::AnalysePositionResponse> + Send + 'static,
    deadline: Option<Instant>,
) -> Responses {
    let (responses, stream) = mpsc::channel(1);
    // A task of its own sees the deadline even while the client does not read.
    tokio::spawn(async move {
        let passing = pass_on(news, render, &responses);
        let result = match deadline {
            Some(deadline) => tokio::time::timeout_at(deadline, passing).await,
            None => Ok(passing.await),
        };
        let result =
            result.unwrap_or_else(|_| Err(Status::deadline_exceeded("the deadline passed")));
        if let Err(status) = result {
            // If the client has gone there is nobody left to tell.
            let _ = responses.send(Err(status)).await;
        }
    });
    stream::iter(first.map(Ok)).chain(ReceiverStream::new(stream)).boxed()
}

async fn pass_on<S: Clone>(
    mut news: watch::Receiver<News<S>>,
    render: impl Fn(S) -> Option<v1::AnalysePositionResponse>,
    responses: &mpsc::Sender<Response>,
) -> Result<(), Status> {
    news.mark_changed();
    loop {
        tokio::select! {
            changed = news.changed() => changed.map_err(|_| Status::internal("the search crashed"))?,
            () = responses.closed() => return Ok(()),
        }
        // The news is read only once there is room for it, so a slow client gets the newest.
        let Ok(room) = responses.reserve().await else { return Ok(()) };
        let Some(response) = news.borrow_and_update().clone().transpose()?.and_then(&render) else {
            continue;
        };
        let is_final = response.r#final;
        room.send(Ok(response));
        if is_final {
            return Ok(());
        }
    }
}
