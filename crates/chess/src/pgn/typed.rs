//! Reads moves that come without a game around them, as they are typed for a flag or a request.

use shakmaty::Chess;

use super::Leniency;
use super::lexer::Lexer;
use super::movetext::{Movetext, Problem};
use super::parse::best_reading;
use super::tags::is_quote;
use crate::{Mainline, MainlineError, MoveError, Ply};

/// Why typed moves cannot be played.
pub(crate) struct Unplayable {
    /// The piece of text at fault, and the number of plies before the fault.
    pub piece: usize,
    pub plies: usize,
    pub cause: MoveError,
}

impl Unplayable {
    pub fn at(&self, index: usize) -> MainlineError {
        match self.plies {
            Mainline::MAX_PLIES.. => MainlineError::TooLong,
            _ => MainlineError::Move { index, cause: self.cause.clone() },
        }
    }
}

/// The main line that `pieces` spell together from `start`. Nothing in them may be left over.
pub(crate) fn read(start: &Chess, pieces: &[impl AsRef<str>]) -> Result<Vec<Ply>, Unplayable> {
    let line =
        |piece: &str| piece.trim().trim_matches(is_quote).replace([',', ';', '\n', '\r'], " ");
    // A space keeps a `%` at the start of a piece from hiding the rest of it.
    let text: String = pieces.iter().map(|piece| format!(" {}\n", line(piece.as_ref()))).collect();
    let read = |text, leniency| {
        best_reading(&Movetext { text, from: 0, count: 0, start, tagged: None, leniency })
    };
    match read(&text, Leniency::Strict) {
        Ok(reading) => Ok(reading.main.plies().collect()),
        Err(Problem { offset, bad_move, .. }) => {
            let before = &text[..offset];
            let mut lexer = Lexer::new(&text, offset);
            lexer.next();
            Err(Unplayable {
                piece: before.matches('\n').count(),
                plies: read(before, Leniency::Lenient).map_or(0, |read| read.main.nodes.len()),
                cause: bad_move.unwrap_or_else(|| MoveError::unreadable(lexer.source())),
            })
        }
    }
}
