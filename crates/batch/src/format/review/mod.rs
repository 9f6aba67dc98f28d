//! A game as the web page and the report show it.

use std::io::{self, Write};

use plygrid_views::review::{Analyst, chess, go};

use super::Credit;
use super::jsonl::Rejected;
use crate::{Fate, Game, Record, Reviewed};

/// Writes one line of JSON: a `ChessReview`, a `GoReview` or a `Rejected` of the HTTP API.
///
/// A game of Go is scored on the way, which keeps a core busy for a while.
pub fn write_review(
    record: &Record,
    fate: &Fate,
    credit: &Credit,
    mut output: impl Write,
) -> io::Result<()> {
    let (index, analyst) =
        (record.mark.index, Analyst { engine: &credit.engine, effort: &credit.effort });
    let mut line = match fate {
        Fate::Analysed(Reviewed::Chess(game, review), _) => {
            serde_json::to_vec(&chess::Review::new(index, game, Some((review, analyst))))
        }
        Fate::Analysed(Reviewed::Go(game, review), _) => {
            serde_json::to_vec(&go::Review::new(index, game, Some((review, analyst))))
        }
        Fate::Kept(Game::Chess(game)) => serde_json::to_vec(&chess::Review::new(index, game, None)),
        Fate::Kept(Game::Go(game)) => serde_json::to_vec(&go::Review::new(index, game, None)),
        Fate::Rejected { line, message } => {
            serde_json::to_vec(&Rejected::new(index, &record.file, *line, message))
        }
    }?;
    line.push(b'\n');
    output.write_all(&line)
}

#[cfg(test)]
mod tests;
