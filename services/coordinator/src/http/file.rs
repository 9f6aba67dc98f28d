//! The games of an uploaded file, read once and kept packed, so that they need no thread later.

use std::io::Cursor;
use std::ops::ControlFlow;
use std::sync::Arc;

use plygrid_api::convert::InvalidField;
use plygrid_input::Stream;
use plygrid_records::Flaw;
use plygrid_records::part::{PartReader, PartWriter};
use tokio::sync::Semaphore;
use tonic::Status;

use super::output::Shape;
use crate::jobs::Spec;
use crate::jobs::unpacking::{BATCH_INPUT, Inspected, while_wanted};

/// The most that a body may have as it is sent.
pub(super) const MAX_FILE_BYTES: usize = 8 << 20;

/// Files that unpack to more than that take turns, since each can fill an unpacker's window.
static READING_LARGE: Semaphore = Semaphore::const_new(2);

#[derive(Default)]
pub(super) struct File {
    part: Vec<u8>,
    pub games: u64,
    /// Also those that can be read only up to a fault.
    pub unreadable: u64,
    first_fault: Option<String>,
    is_any_readable: bool,
}

impl File {
    pub async fn read(spec: Arc<Spec>, file: Inspected) -> Result<Self, Status> {
        let is_large = file.unpacked_size > MAX_FILE_BYTES as u64;
        let turn = if is_large { READING_LARGE.acquire().await.ok() } else { None };
        let reading = while_wanted(move |is_wanted| {
            let _turn = turn;
            Self::parse(&spec, &file.bytes, is_wanted)
        });
        reading.await?.map_err(|cause| Status::internal(cause.to_string()))
    }

    fn parse(
        spec: &Spec,
        bytes: &[u8],
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Self, axum::BoxError> {
        let stream: Stream<'_> = (spec.message.name.clone(), Box::new(bytes));
        let (mut file, mut part, mut written) = (Self::default(), PartWriter::default(), Ok(()));
        spec.selection.read_within(BATCH_INPUT, is_wanted, [Ok(stream)], |record, game| {
            file.games += 1;
            file.is_any_readable |= game.is_ok();
            file.unreadable += u64::from(game.is_err() || record.flaws.fault.is_some());
            if let Some(Flaw { line, message }) =
                game.as_ref().err().or(record.flaws.fault.as_ref())
            {
                let fault = || format!("{}: {message}", record.place(*line));
                file.first_fault.get_or_insert_with(fault);
            }
            written = part.push(spec.to_stored(&record, game));
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        written?;
        Ok(Self { part: part.finish()?, ..file })
    }

    /// Refuses a file of which a reply in this shape would show nothing.
    pub fn check(&self, shape: Shape) -> Result<(), InvalidField> {
        let cause = match &self.first_fault {
            _ if self.is_any_readable => return Ok(()),
            None => "it holds no games".to_owned(),
            Some(_) if shape.shows_rejects() => return Ok(()),
            Some(fault) => format!("no game can be read: {fault}"),
        };
        Err(InvalidField::new("body", cause))
    }

    pub fn into_games(self) -> PartReader<Cursor<Vec<u8>>> {
        PartReader::new(Cursor::new(self.part))
    }
}
