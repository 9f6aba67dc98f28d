//! Renders games into a response, a few at a time, at the pace of its reader.

use std::io::{self, BufWriter, Write};
use std::sync::mpsc as queue;

use axum::response::Response;
use plygrid_api::convert::InvalidField;
use plygrid_model::GameKind;
use plygrid_output::{Renderer, Sink, WriteError, write_review};
use plygrid_records::{Format, GameOutcome, Provenance, Record, Table};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::reply;
use super::rules::COUNTING;
use crate::Coordinator;

/// So many games take a few milliseconds, after which a reader that has left is noticed.
const GAMES_AT_ONCE: usize = 32;

/// What a response holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    File(Format, Table),
    /// JSON Lines for a viewer.
    Reviews,
}

impl Shape {
    pub fn named(
        format: Option<&str>,
        table: Option<&str>,
        game: GameKind,
    ) -> Result<Self, InvalidField> {
        let format = format.map_or(Some(Format::Jsonl), Format::from_name).ok_or_else(|| {
            let names = Format::all().map(Format::name).collect::<Vec<_>>().join(", ");
            InvalidField::new("format", format_args!("expected one of {names}"))
        })?;
        format.check_holds(game).map_err(|cause| InvalidField::new("format", cause))?;
        let table = table.unwrap_or(Table::Moves.name());
        let table = format.tables().iter().find(|known| known.name() == table);
        let table = table.ok_or_else(|| {
            InvalidField::new("table", "csv and parquet have moves, games and rejects")
        })?;
        Ok(Self::File(format, *table))
    }

    pub fn shows_rejects(self) -> bool {
        matches!(
            self,
            Self::Reviews
                | Self::File(Format::Jsonl | Format::Html, _)
                | Self::File(_, Table::Rejects)
        )
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::File(format, _) => format.name(),
            Self::Reviews => Format::Jsonl.name(),
        }
    }

    /// Answers at once, and streams what `work` writes until it ends or the reader leaves.
    pub fn respond<F: Future<Output = Result<(), Status>> + Send + 'static>(
        self,
        coordinator: &Coordinator,
        provenance: Provenance,
        work: impl FnOnce(Output) -> F,
    ) -> Result<Response, Status> {
        let (pieces, body) = mpsc::channel(1);
        coordinator.spawn_stream(pieces.clone(), work(Output::new(self, provenance, pieces)?));
        let media_type = match self {
            Self::File(Format::Jsonl, _) | Self::Reviews => {
                return Ok(reply::json_lines(ReceiverStream::new(body)));
            }
            Self::File(format, _) => format.media_type(),
        };
        Ok(reply::stream(media_type, ReceiverStream::new(body)))
    }
}

/// Rendering takes a thread only while it computes, and none while a slow reader is waited for.
pub(super) struct Output {
    /// How many have been put.
    pub games: u64,
    /// Whether each game is of Go, and has to be counted.
    counts: bool,
    writer: Writer,
    written: queue::Receiver<Vec<u8>>,
    pieces: mpsc::Sender<Result<Vec<u8>, Status>>,
}

impl Output {
    fn new(
        shape: Shape,
        provenance: Provenance,
        pieces: mpsc::Sender<Result<Vec<u8>, Status>>,
    ) -> Result<Self, Status> {
        let (pipe, written) = queue::channel();
        Ok(Self {
            games: 0,
            counts: provenance.game == GameKind::Go
                && matches!(shape, Shape::Reviews | Shape::File(Format::Html, _)),
            writer: Writer::new(shape, provenance, Pipe(pipe)).map_err(internal)?,
            written,
            pieces,
        })
    }

    /// `games` is gone through on another thread, and so may take its time.
    pub async fn put<G: Iterator<Item = io::Result<(Record, GameOutcome)>> + Send + 'static>(
        mut self,
        games: G,
    ) -> Result<Self, Status> {
        let mut rest = Some(games.peekable());
        while let Some(mut games) = rest {
            let turn = if self.counts { COUNTING.acquire().await.ok() } else { None };
            let rendering = tokio::task::spawn_blocking(move || {
                for game in games.by_ref().take(if turn.is_some() { 1 } else { GAMES_AT_ONCE }) {
                    let (record, outcome) = game.map_err(internal)?;
                    self.writer.put(&record, outcome).map_err(internal)?;
                    self.games += 1;
                }
                self.writer.flush().map_err(internal)?;
                Ok::<_, Status>((self, games.peek().is_some().then_some(games)))
            });
            (self, rest) = rendering.await.map_err(internal)??;
            let piece = drain(&self.written);
            send(&self.pieces, piece).await?;
        }
        Ok(self)
    }

    /// Sends a line of JSON between two games.
    pub fn remark(&self, line: Vec<u8>) {
        // A reader that is behind can do without it.
        let _ = self.pieces.try_send(Ok(line));
    }

    pub async fn finish(self) -> Result<(), Status> {
        let Self { writer, written, pieces, .. } = self;
        tokio::task::spawn_blocking(|| writer.finish())
            .await
            .map_err(internal)?
            .map_err(internal)?;
        let piece = drain(&written);
        send(&pieces, piece).await
    }
}

fn drain(written: &queue::Receiver<Vec<u8>>) -> Vec<u8> {
    written.try_iter().collect::<Vec<_>>().concat()
}

async fn send(
    pieces: &mpsc::Sender<Result<Vec<u8>, Status>>,
    piece: Vec<u8>,
) -> Result<(), Status> {
    if piece.is_empty() {
        return Ok(());
    }
    pieces.send(Ok(piece)).await.map_err(|_| Status::cancelled("the client left"))
}

fn internal(cause: impl ToString) -> Status {
    Status::internal(cause.to_string())
}

enum Writer {
    File(Box<Renderer>),
    Reviews(Provenance, BufWriter<Pipe>),
}

impl Writer {
    fn new(shape: Shape, provenance: Provenance, pipe: Pipe) -> Result<Self, WriteError> {
        let Shape::File(format, wanted) = shape else {
            return Ok(Self::Reviews(provenance, BufWriter::new(pipe)));
        };
        let open = |table| -> io::Result<Box<dyn Write + Send>> {
            Ok(if table == wanted { Box::new(pipe.clone()) } else { Box::new(io::sink()) })
        };
        Ok(Self::File(Box::new(Renderer::new(format.into(), provenance, open)?)))
    }

    fn put(&mut self, record: &Record, outcome: GameOutcome) -> Result<(), WriteError> {
        match self {
            Self::File(renderer) => renderer.put(record, outcome),
            Self::Reviews(provenance, pipe) => {
                write_review(record, &outcome, provenance, pipe).map_err(WriteError)
            }
        }
    }

    fn flush(&mut self) -> Result<(), WriteError> {
        match self {
            Self::File(renderer) => renderer.flush(),
            Self::Reviews(_, pipe) => pipe.flush().map_err(WriteError),
        }
    }

    fn finish(mut self) -> Result<(), WriteError> {
        if let Self::File(renderer) = self { renderer.finish() } else { self.flush() }
    }
}

/// Its queue needs no bound: it is drained after every call to the writer.
#[derive(Clone)]
struct Pipe(queue::Sender<Vec<u8>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
