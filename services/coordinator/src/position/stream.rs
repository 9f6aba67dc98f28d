//! Turns a search's news into one client's stream of updates.

use std::future;

use futures_util::stream::{self, BoxStream, StreamExt};
use plygrid_api::v1;
use plygrid_chess::{side_to_move, uci_text};
use plygrid_model::{Evaluation, Line};
use shakmaty::CastlingMode;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::subject::Subject;

type Response = Result<v1::AnalysePositionResponse, Status>;
pub(crate) type Responses = BoxStream<'static, Response>;

/// The last word of a search: nothing yet, its lines, or why it failed.
pub(super) type News = Option<Result<Snapshot, Status>>;

#[derive(Clone, Debug)]
pub(super) struct Snapshot {
    pub evaluation: Evaluation,
    pub is_final: bool,
    pub cached: bool,
    pub slots: usize,
}

impl Snapshot {
    /// Whether this is better to show than `cached`. A search ends early on a mate that it proves.
    fn surpasses(&self, cached: &Self) -> bool {
        let (ours, theirs) = (&self.evaluation, &cached.evaluation);
        ours.depth > theirs.depth
            || (self.is_final && (ours.depth == theirs.depth || ours.best().score.is_mate()))
    }

    pub fn to_response(
        &self,
        subject: &Subject,
        mode: CastlingMode,
    ) -> v1::AnalysePositionResponse {
        let line = |line: &Line| {
            let moves = subject.root.legal_prefix(&line.pv).into_iter();
            let pv: Vec<_> = moves.map(|m| uci_text(m, mode).to_string()).collect();
            let eval = line.score.of(side_to_move(subject.root.position()));
            v1::Line {
                r#move: pv.first().cloned().unwrap_or_default(),
                eval: Some(eval.into()),
                pv,
            }
        };
        v1::AnalysePositionResponse {
            r#final: self.is_final,
            cached: self.cached,
            depth: self.evaluation.depth,
            nodes: self.evaluation.nodes.0,
            slots: u32::try_from(self.slots).unwrap_or(u32::MAX),
            lines: self.evaluation.lines.iter().map(line).collect(),
            ending: v1::Ending::Unspecified.into(),
            engine: Some((&subject.engine).into()),
        }
    }
}

pub(super) fn once(response: v1::AnalysePositionResponse) -> Responses {
    stream::once(future::ready(Ok(response))).boxed()
}

/// Sends `cached`, if there is that, and then whatever `news` has that goes beyond it.
pub(super) fn follow(
    subject: Subject,
    mode: CastlingMode,
    cached: Option<Snapshot>,
    news: watch::Receiver<News>,
    deadline: Option<Instant>,
) -> Responses {
    let first = cached.as_ref().map(|cached| Ok(cached.to_response(&subject, mode)));
    let (responses, stream) = mpsc::channel(1);
    // A task of its own sees the deadline even while the client does not read.
    tokio::spawn(async move {
        let render = |snapshot: &Snapshot| snapshot.to_response(&subject, mode);
        let passing = pass_on(news, cached, render, &responses);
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
    stream::iter(first).chain(ReceiverStream::new(stream)).boxed()
}

async fn pass_on(
    mut news: watch::Receiver<News>,
    cached: Option<Snapshot>,
    render: impl Fn(&Snapshot) -> v1::AnalysePositionResponse,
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
        let Some(snapshot) = news.borrow_and_update().clone().transpose()? else { continue };
        match cached.as_ref().filter(|cached| !snapshot.surpasses(cached)) {
            None => room.send(Ok(render(&snapshot))),
            Some(cached) if snapshot.is_final => {
                room.send(Ok(render(&Snapshot { is_final: true, ..cached.clone() })));
            }
            Some(_) => {}
        }
        if snapshot.is_final {
            return Ok(());
        }
    }
}
