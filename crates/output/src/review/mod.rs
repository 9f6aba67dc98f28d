//! A game as the web page and the report show it.

use std::io::{self, Write};

use plygrid_records::{Game, GameOutcome, Provenance, Record, Reviewed};
use plygrid_views::review::{Analyst, chess, go};

use super::flaws::{Index, Line};

/// Writes one line of JSON: a `ChessReview`, a `GoReview` or a `Rejected` of the HTTP API.
///
/// A game of Go is scored on the way, which keeps a core busy for a while.
pub fn write_review(
    record: &Record,
    outcome: &GameOutcome,
    provenance: &Provenance,
    output: impl Write,
) -> io::Result<()> {
    let provenance = provenance.of(outcome);
    let (index, analyst) =
        (record.mark.index, Analyst { engine: &provenance.engine, effort: &provenance.effort });
    let line = Line { record, outcome, output };
    match outcome {
        GameOutcome::Analysed(Reviewed::Chess(game, review), _) => {
            line.write(chess::Review::new(index, game, Some((review, analyst))))
        }
        GameOutcome::Analysed(Reviewed::Go(game, review), _) => {
            line.write(go::Review::new(index, game, Some((review, analyst))))
        }
        GameOutcome::Kept(Game::Chess(game)) => line.write(chess::Review::new(index, game, None)),
        GameOutcome::Kept(Game::Go(game)) => line.write(go::Review::new(index, game, None)),
        GameOutcome::Rejected(_) => line.write(Index { index }),
    }
}

#[cfg(test)]
mod tests;
