//! Reads Lichess's puzzles as a suite whose positions each have one best move.

use std::path::Path;

use anyhow::{Context, Result};
use plygrid_chess::{Mainline, parse_fen};
use shakmaty::CastlingMode;

use crate::epd::Record;

#[derive(serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Puzzle {
    #[serde(rename = "FEN")]
    fen: String,
    /// The opponent's move, and then the solution.
    moves: String,
    rating: u32,
}

pub fn read(path: &Path, min_rating: u32) -> Result<Vec<Record>> {
    let name = path.display();
    let mut table = csv::Reader::from_path(path).with_context(|| format!("cannot read {name}"))?;
    let mut records = Vec::new();
    for (puzzle, line) in table.deserialize::<Puzzle>().zip(2..) {
        let place = format!("{name}:{line}");
        let puzzle = puzzle.context(place.clone())?;
        if puzzle.rating >= min_rating {
            records.push(record(&puzzle, &place).context(place)?);
        }
    }
    Ok(records)
}

fn record(puzzle: &Puzzle, place: &str) -> Result<Record> {
    let mut moves = puzzle.moves.split(' ');
    let (blunder, best) = moves.next().zip(moves.next()).context("a puzzle has two moves")?;
    let game = Mainline::parse(parse_fen(&puzzle.fen, CastlingMode::Standard)?, &[blunder])?;
    Ok(Record::with_best(place, game.end().position().clone(), best))
}
