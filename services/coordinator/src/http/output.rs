//! Renders games into a response, a few at a time, at the pace of its reader.

use std::collections::BTreeMap;
use std::io::{self, Write};

use axum::BoxError;
use axum::response::Response;
use futures_util::future::OptionFuture;
use plygrid_model::GameKind;
use plygrid_output::{Renderer, SharedBuffer, Sink as _, WriteError};
use plygrid_records::{CarriedGame, Format, GameOutcome, Provenance, PuzzleFormat, Record, Table};
use plygrid_views::schema::{described, one_of};
use tokio::task::spawn_blocking;
use utoipa::openapi::{self, Content, Header, Object, RefOr, Type};

use super::reply;
use crate::access::Turns;
use crate::context::{Context, Sink};
use crate::error::{Error, Result};

/// So many games take a few milliseconds, after which a reader that has left is noticed.
const GAMES_AT_ONCE: usize = 32;
/// Fewer are taken once they have come to so much, since a single game can have many megabytes.
const BYTES_AT_ONCE: usize = 1 << 20;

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
    let names = Format::Csv.tables().iter().map(|table| table.name());
    described("For csv and parquet.", choice(names, Table::Moves.name()))
}

/// Describes a response that holds games in any format.
pub(super) struct Games;

impl utoipa::IntoResponses for Games {
    fn responses() -> BTreeMap<String, RefOr<openapi::Response>> {
        BTreeMap::from([("200".to_owned(), Self::response().into())])
    }
}

/// The same for a job, whose result may also be a tree or a search's answer.
pub(super) struct JobResult;

impl utoipa::IntoResponses for JobResult {
    fn responses() -> BTreeMap<String, RefOr<openapi::Response>> {
        let mut response = Games::response();
        response.content.insert("application/json".to_owned(), Content::default().into());
        BTreeMap::from([("200".to_owned(), response.into())])
    }
}

impl Games {
    fn response() -> openapi::Response {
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
        response
    }
}

/// What a response holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    File(Format, Table),
    /// JSON Lines for a viewer, in which each game may have its stored form.
    Reviews {
        stored: bool,
    },
}

impl Shape {
    pub fn named(
        format: Option<&str>,
        table: Option<&str>,
        game: GameKind,
        puzzles: bool,
    ) -> Result<Self> {
        let format = format.map_or(Some(Format::Jsonl), Format::from_name).ok_or_else(|| {
            let names = Vec::from_iter(Format::all().map(Format::name)).join(", ");
            Error::invalid("format", format_args!("expected one of {names}"))
        })?;
        let format =
            format.for_games(game, puzzles).map_err(|cause| Error::invalid("format", cause))?;
        let table = table.unwrap_or(Table::Moves.name());
        match format.tables().iter().find(|known| known.name() == table) {
            Some(&table) => Ok(Self::File(format, table)),
            None => Err(Error::invalid("table", "csv and parquet have moves, games and rejects")),
        }
    }

    pub fn format(self) -> Format {
        match self {
            Self::File(format, _) => format,
            Self::Reviews { .. } => Format::Jsonl,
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
        let shows_boards = matches!(self, Self::Reviews { .. } | Self::File(Format::Html, _));
        let counts_points = shows_boards && provenance.game.has_points();
        let counting = counts_points.then(|| context.limits.counting.clone());
        let written = SharedBuffer::default();
        let renderer = self.renderer(&provenance, &written).transpose().map_err(Error::internal)?;
        let gives_stored = matches!(self, Self::Reviews { stored: true });
        let output =
            |body| Output { games: 0, counting, provenance, renderer, gives_stored, written, body };
        let body = context.stream(1, |body| write(output(body)));
        Ok(match self.format() {
            Format::Jsonl | Format::Puzzles(PuzzleFormat::Jsonl) => reply::json_lines(body),
            format => reply::stream(format.media_type(), body),
        })
    }

    fn renderer(
        self,
        provenance: &Provenance,
        buffer: &SharedBuffer,
    ) -> Option<Result<Renderer, WriteError>> {
        let Self::File(format, wanted) = self else { return None };
        let open = |table| -> io::Result<Box<dyn Write + Send>> {
            Ok(if table == wanted { Box::new(buffer.clone()) } else { Box::new(io::sink()) })
        };
        Some(Renderer::new(format.into(), provenance.clone(), open))
    }
}

/// Rendering takes a thread only while it computes, and none while a slow reader is waited for.
pub(super) struct Output {
    /// How many have been put.
    pub games: u64,
    /// The turns to count a board's points, if each game needs one.
    counting: Option<Turns>,
    provenance: Provenance,
    /// Reviews need none.
    renderer: Option<Renderer>,
    gives_stored: bool,
    written: SharedBuffer,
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
            let turn = OptionFuture::from(self.counting.as_ref().map(Turns::take)).await;
            let rendering = spawn_blocking(move || {
                let count = if turn.is_some() { 1 } else { GAMES_AT_ONCE };
                self.write(games.by_ref().take(count)).map_err(Error::internal)?;
                Ok::<_, Error>((self, games.peek().is_some().then_some(games)))
            });
            (self, rest) = rendering.await??;
            self.send(self.written.take()).await?;
        }
        Ok(self)
    }

    /// Sends bytes between two games.
    pub async fn send(&mut self, bytes: Vec<u8>) -> Result<()> {
        if bytes.is_empty() { Ok(()) } else { self.body.send(bytes).await }
    }

    pub async fn finish(mut self) -> Result<()> {
        if let Some(renderer) = self.renderer.take() {
            spawn_blocking(|| renderer.finish()).await?.map_err(Error::internal)?;
        }
        self.send(self.written.take()).await
    }

    fn write(
        &mut self,
        games: impl Iterator<Item = io::Result<(Record, GameOutcome)>>,
    ) -> Result<(), BoxError> {
        for game in games {
            let (record, mut outcome) = game?;
            match &mut self.renderer {
                Some(renderer) => renderer.put(&record, outcome)?,
                None => {
                    let stored =
                        self.gives_stored.then(|| CarriedGame::text(&record, &mut outcome));
                    let view = outcome.view(&record, &self.provenance, stored.transpose()?)?;
                    self.written.write_all(&view)?;
                }
            }
            self.games += 1;
            if self.written.size() >= BYTES_AT_ONCE {
                break;
            }
        }
        Ok(self.renderer.as_mut().map_or(Ok(()), |renderer| renderer.flush())?)
    }
}
