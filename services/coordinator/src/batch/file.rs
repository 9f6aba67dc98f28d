//! The games of an uploaded file, read once and kept packed, so that they need no thread later.

use std::io::Cursor;

use futures_util::stream::{self, Stream};
use plygrid_records::Flaw;
use plygrid_records::part::{PartReader, PartWriter};

use super::unpacking::{BATCH_INPUT, Inspected, while_wanted};
use super::{BatchSpec, FileGame, InputGame, StoreGamesError};
use crate::context::Context;
use crate::error::{Error, Result};

/// The most that such a file may have as it is sent.
pub(crate) const MAX_FILE_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct GameFile {
    part: Vec<u8>,
    pub games: u64,
    /// Also those that can be read only up to a fault.
    pub unreadable: u64,
    first_fault: Option<String>,
    is_any_readable: bool,
    /// Why the filter has left nothing, if it has.
    notice: Option<String>,
}

impl GameFile {
    pub async fn read(context: &Context, spec: BatchSpec, file: Inspected) -> Result<Self> {
        let is_large = file.unpacked_size > MAX_FILE_BYTES as u64;
        let turn = if is_large { Some(context.limits.uploads.reading.take().await) } else { None };
        let reading = while_wanted(move |is_wanted| {
            let _turn = turn;
            Self::parse(&spec, &file.bytes, is_wanted)
        });
        reading.await?.map_err(Error::internal)
    }

    fn parse(
        spec: &BatchSpec,
        bytes: &[u8],
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Self, StoreGamesError> {
        let mut file = Self::default();
        let mut part = PartWriter::default();
        let input = [Ok((spec.name.clone(), Box::new(bytes) as _))];
        let chosen = spec.read(BATCH_INPUT, is_wanted, input, |record, game| {
            file.games += 1;
            file.is_any_readable |= game.is_ok();
            let fault = game.as_ref().err().or(record.flaws.fault.as_ref());
            if let Some(Flaw { line, message }) = fault {
                file.unreadable += 1;
                let describe = || format!("{}: {message}", record.place(*line));
                file.first_fault.get_or_insert_with(describe);
            }
            part.push(spec.to_stored(&record, game))
        })?;
        Ok(Self { part: part.finish()?, notice: chosen.notice, ..file })
    }

    /// Refuses a file of which the output would show nothing.
    pub fn check_not_empty(&self, shows_rejects: bool) -> Result<()> {
        let cause = match &self.first_fault {
            _ if self.is_any_readable => return Ok(()),
            None => self.notice.clone().unwrap_or_else(|| "the file holds no games".to_owned()),
            Some(_) if shows_rejects => return Ok(()),
            Some(fault) => format!("no game can be read: {fault}"),
        };
        Err(Error::invalid("body", cause))
    }

    pub fn into_entries(self) -> impl Stream<Item = Result<InputGame<FileGame>>> {
        let games = PartReader::new(Cursor::new(self.part));
        stream::iter(games.map(|game| game.and_then(InputGame::restore).map_err(Error::internal)))
    }
}
