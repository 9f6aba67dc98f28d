//! Tells the kind of game by what a file holds.

use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;

use plygrid_model::GameKind;
use plygrid_records::Notation;

use crate::bounds::{Bounds, Meter};
use crate::{ReadError, Source, unpack};

/// Room for a mail's header, or other prose, before the first game.
const HEAD_BYTES: u64 = 16 << 10;
/// How much of a pipe is held back to find a game in it.
const MOST_PEEKED: u64 = 16 << 20;

/// The kind of games in `text`, unless it is blank, and all of the text again.
pub(crate) fn peek<R: Read>(name: &str, text: R) -> (Option<GameKind>, impl Read + use<R>) {
    let (head, whole) = unpack::peek(text, HEAD_BYTES);
    (Notation::detect(name, &head).map(|notation| notation.game), whole)
}

/// Why a file is left out of a run of another kind.
pub(crate) fn mismatch(found: GameKind, wanted: GameKind) -> String {
    let notation = |game| Notation::of(game).name.to_uppercase();
    // Any text that is nothing else counts as the default game, so that is no proof of its notation.
    let is = if found == GameKind::default() {
        format!("not {}", notation(wanted))
    } else {
        notation(found)
    };
    let limit = if found.takes_playouts() { "limited by" } else { "without" };
    let [found, wanted] = [found, wanted].map(GameKind::title);
    format!(
        "this is {is}, and the run is of {wanted}; {found} needs a run of its own, {limit} --playouts"
    )
}

/// The kind of the first file that shows one. What is read of a pipe stays in its source.
pub fn kind_of(sources: &mut [Source]) -> Result<Option<GameKind>, ReadError> {
    for source in sources {
        let is_file = source.size().is_some();
        let mut input =
            Recorder { input: source.open()?, seen: (!is_file).then(Vec::new), ended: false };
        let mut bounded = input.by_ref().take(if is_file { u64::MAX } else { MOST_PEEKED });
        let kind = kind_in(&source.to_string(), &mut bounded);
        if let Some(seen) = input.seen {
            // A terminal would have to be told of the end a second time.
            let rest = input.input.take(if input.ended { 0 } else { u64::MAX });
            *source = source.opened_as(Box::new(Cursor::new(seen).chain(rest)));
        }
        if kind.is_some() {
            return Ok(kind);
        }
    }
    Ok(None)
}

/// The kind of the games that `input` begins with, packed or not.
pub fn kind_in(name: &str, input: &mut dyn Read) -> Option<GameKind> {
    let mut kind = None;
    unpack::preview(name, input, &Meter::new(Bounds::NONE, &|| true), |name, text| {
        kind = peek(name, text).0;
        Ok(if kind.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    });
    kind
}

struct Recorder {
    input: Box<dyn Read + Send>,
    seen: Option<Vec<u8>>,
    ended: bool,
}

impl Read for Recorder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.ended |= count == 0 && !buffer.is_empty();
        self.seen.iter_mut().for_each(|seen| seen.extend(&buffer[..count]));
        Ok(count)
    }
}
