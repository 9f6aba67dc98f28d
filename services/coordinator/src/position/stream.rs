//! Turns a search's news into one client's stream of updates.

use futures_util::stream::{self, BoxStream, StreamExt};
use plygrid_api::Update;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};
use tokio_stream::wrappers::ReceiverStream;

use super::shared::Latest;
use super::snapshot::Snapshot;
use crate::error::{Error, ErrorKind, Result};

pub(crate) type Updates = BoxStream<'static, Result<Update>>;

pub(super) fn once(update: Update) -> Updates {
    stream::iter([Ok(update)]).boxed()
}

/// Sends `first`, if there is that, and then what `render` makes of the `news`, up to a final one.
pub(super) fn follow(
    first: Option<Update>,
    news: watch::Receiver<Latest>,
    render: impl Fn(Snapshot) -> Option<Update> + Send + 'static,
    deadline: Option<Instant>,
) -> Updates {
    let (client, updates) = mpsc::channel(1);
    // A task of its own sees the deadline even while the client does not read.
    tokio::spawn(async move {
        let passing = pass_on(news, render, &client);
        let too_late = |_| Err(Error::new(ErrorKind::TimedOut, "the deadline passed"));
        let result = match deadline {
            Some(deadline) => timeout_at(deadline, passing).await.unwrap_or_else(too_late),
            None => passing.await,
        };
        if let Err(error) = result {
            // If the client has gone there is nobody left to tell.
            let _ = client.send(Err(error)).await;
        }
    });
    stream::iter(first.map(Ok)).chain(ReceiverStream::new(updates)).boxed()
}

async fn pass_on(
    mut news: watch::Receiver<Latest>,
    render: impl Fn(Snapshot) -> Option<Update>,
    client: &mpsc::Sender<Result<Update>>,
) -> Result<()> {
    news.mark_changed();
    loop {
        tokio::select! {
            changed = news.changed() => changed.map_err(|_| Error::internal("the search crashed"))?,
            () = client.closed() => return Ok(()),
        }
        // The news is read only once there is room for it, so a slow client gets the newest.
        let Ok(room) = client.reserve().await else { return Ok(()) };
        let newest = news.borrow_and_update().clone();
        let Some(update) = newest.transpose()?.and_then(&render) else { continue };
        let is_final = update.is_final;
        room.send(Ok(update));
        if is_final {
            return Ok(());
        }
    }
}
