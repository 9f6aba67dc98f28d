//! A game as the web page and the report show it.

use std::io::{self, Write};

use plygrid_views::review::{Analyst, chess, go};

use super::Credit;
use super::flaws::{Index, Line};
use crate::{Fate, Game, Record, Reviewed};

/// Writes one line of JSON: a `ChessReview`, a `GoReview` or a `Rejected` of the HTTP API.
///
/// A game of Go is scored on the way, which keeps a core busy for a while.
pub fn write_review(
    record: &Record,
    fate: &Fate,
    credit: &Credit,
    output: impl Write,
) -> io::Result<()> {
    let credit = credit.of(fate);
    let (index, analyst) =
        (record.mark.index, Analyst { engine: &credit.engine, effort: &credit.effort });
    let line = Line { record, fate, output };
    match fate {
        Fate::Analysed(Reviewed::Chess(game, review), _) => {
            line.write(chess::Review::new(index, game, Some((review, analyst))))
        }
        Fate::Analysed(Reviewed::Go(game, review), _) => {
            line.write(go::Review::new(index, game, Some((review, analyst))))
        }
        Fate::Kept(Game::Chess(game)) => line.write(chess::Review::new(index, game, None)),
        Fate::Kept(Game::Go(game)) => line.write(go::Review::new(index, game, None)),
        Fate::Rejected { .. } => line.write(Index { index }),
    }
}

#[cfg(test)]
mod tests;
