//! Renders games into a response, a few at a time, at the pace of its reader.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, mpsc};

use axum::response::Response;
use plygrid_model::GameKind;
use plygrid_output::{Renderer, Sink as _, WriteError, write_review};
use plygrid_records::{Format, GameOutcome, Provenance, Record, Table};
use plygrid_views::schema::one_of;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use utoipa::openapi::{self, Content, Header, Object, RefOr, Type};

use super::reply;
use crate::context::{Context, Sink};
use crate::error::{Error, Result};

/// So many games take a few milliseconds, after which a reader that has left is noticed.
const GAMES_AT_ONCE: usize = 32;

/// Describes a parameter that takes one of `names`.
pub(super) fn choice<'a>(names: impl Iterator<Item = &'a str>, default: &str) -> Object {
    let mut schema = one_of(names);
    schema.default = Some(default.into());
    schema
}

pub(super) fn format_names() -> Object {
    choice(Format::all().map(Format::name), Format::Jsonl.name())
}

pub(super) fn table_names() -> Object {
    choice(Format::Csv.tables().iter().map(|table| table.name()), Table::Moves.name())
}

/// Describes a response that holds games in any format.
#[allow(dead_code)] // TEMPORARY
pub(super) struct Games;

impl utoipa::IntoResponses for Games {
    fn responses() -> BTreeMap<String, RefOr<openapi::Response>> {
        let mut response = openapi::Response::new(
            "What `plygrid analyse` writes in that format. If the work breaks off, JSON Lines end \
             with an `Error`, and other formats with a broken connection.",
        );
        let rejected = Header::builder().schema(Some(Object::with_type(Type::Integer))).description(Some(
            "How many games are known to be rejected. `jsonl`, `html` and the table `rejects` say why.",
        ));
        response.headers.insert("Plygrid-Rejected".to_owned(), rejected.build().into());
        for media_type in Format::all().filter_map(|format| format.media_type().split(';').next()) {
            response.content.insert(media_type.to_owned(), Content::default().into());
        }
        BTreeMap::from([("200".to_owned(), response.into())])
    }
}

/// What a response holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    File(Format, Table),
    /// JSON Lines for a viewer.
    Reviews,
}

impl Shape {
    pub fn named(format: Option<&str>, table: Option<&str>, game: GameKind) -> Result<Self> {
        let format = format.map_or(Some(Format::Jsonl), Format::from_name).ok_or_else(|| {
            let names = Vec::from_iter(Format::all().map(Format::name)).join(", ");
            Error::invalid("format", format_args!("expected one of {names}"))
        })?;
        format.check_holds(game).map_err(|cause| Error::invalid("format", cause))?;
        let table = table.unwrap_or(Table::Moves.name());
        match format.tables().iter().find(|known| known.name() == table) {
            Some(&table) => Ok(Self::File(format, table)),
            None => Err(Error::invalid("table", "csv and parquet have moves, games and rejects")),
        }
    }

    pub fn format(self) -> Format {
        match self {
            Self::File(format, _) => format,
            Self::Reviews => Format::Jsonl,
        }
    }

    pub fn shows_rejects(self) -> bool {
        matches!(self.format(), Format::Jsonl | Format::Html)
            || matches!(self, Self::File(_, Table::Rejects))
    }

    /// Answers at once, and streams what `write` puts out until it ends or the reader leaves.
    pub fn respond<F: Future<Output = Result<()>> + Send + 'static>(
        self,
        context: &Context,
        provenance: Provenance,
        write: impl FnOnce(Output) -> F,
    ) -> Result<Response> {
        let shows_boards = matches!(self, Self::Reviews | Self::File(Format::Html, _));
        let counts_points = shows_boards && provenance.game.has_points();
        let counting = counts_points.then(|| Arc::clone(&context.limits.counting));
        let (pipe, written) = mpsc::channel();
        let writer = Writer::new(self, provenance, Pipe(pipe)).map_err(Error::internal)?;
        let body =
            context.stream(1, |body| write(Output { games: 0, counting, writer, written, body }));
        Ok(match self.format() {
            Format::Jsonl => reply::json_lines(body),
            format => reply::stream(format.media_type(), body),
        })
    }
}

/// Rendering takes a thread only while it computes, and none while a slow reader is waited for.
pub(super) struct Output {
    /// How many have been put.
    pub games: u64,
    /// The turns to count a board's points, if each game needs one.
    counting: Option<Arc<Semaphore>>,
    writer: Writer,
    written: mpsc::Receiver<Vec<u8>>,
    body: Sink<Vec<u8>>,
}

impl Output {
    /// `games` is gone through on another thread, and so may take its time.
    pub async fn put<G>(mut self, games: G) -> Result<Self>
    where
        G: IntoIterator<Item = io::Result<(Record, GameOutcome)>, IntoIter: Send + 'static>,
    {
        let mut rest = Some(games.into_iter().peekable());
        while let Some(mut games) = rest {
            let turn = match self.counting.clone() {
                Some(turns) => turns.acquire_owned().await.ok(),
                None => None,
            };
            let rendering = spawn_blocking(move || {
                for game in games.by_ref().take(if turn.is_some() { 1 } else { GAMES_AT_ONCE }) {
                    let (record, outcome) = game.map_err(Error::internal)?;
                    self.writer.put(&record, outcome).map_err(Error::internal)?;
                    self.games += 1;
                }
                self.writer.flush().map_err(Error::internal)?;
                Ok::<_, Error>((self, games.peek().is_some().then_some(games)))
            });
            (self, rest) = rendering.await??;
            let bytes = drain(&self.written);
            self.send(bytes).await?;
        }
        Ok(self)
    }

    /// Sends bytes between two games.
    pub async fn send(&mut self, bytes: Vec<u8>) -> Result<()> {
        if bytes.is_empty() { Ok(()) } else { self.body.send(bytes).await }
    }

    pub async fn finish(self) -> Result<()> {
        let Self { writer, written, body, .. } = self;
        spawn_blocking(|| writer.finish()).await?.map_err(Error::internal)?;
        let bytes = drain(&written);
        if bytes.is_empty() { Ok(()) } else { body.send(bytes).await }
    }
}

fn drain(written: &mpsc::Receiver<Vec<u8>>) -> Vec<u8> {
    Vec::from_iter(written.try_iter()).concat()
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
struct Pipe(mpsc::Sender<Vec<u8>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
