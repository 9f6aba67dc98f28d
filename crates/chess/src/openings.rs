//! Names a game's opening from a list of lines.

use std::collections::HashMap;

use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Position};

use crate::Mainline;
use crate::pgn::Reader;
use crate::table::{HEAD_LINES, RowReader, column, is_fence};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opening {
    pub eco: String,
    pub name: String,
}

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{line}: {cause}")]
pub struct OpeningsError {
    line: usize,
    cause: String,
}

/// Named positions. A game that reaches one by another order of moves has its name too.
#[derive(Debug, Default)]
pub struct Openings {
    by_position: HashMap<Zobrist64, Opening>,
}

impl Openings {
    /// Adds a table with the columns `eco`, `name` and `pgn`, such as Lichess's.
    pub fn add(&mut self, table: &str) -> Result<(), OpeningsError> {
        let text = table.replace("\r\n", "\n").replace('\r', "\n");
        let text = text.trim_start_matches('\u{feff}');
        let Some((mut reader, above, [eco, name, pgn])) = find_columns(text) else {
            let cause = "expected a table with the columns eco, name and pgn".to_owned();
            return Err(OpeningsError { line: 1, cause });
        };
        let (mut rest, mut line) = (text, 1);
        while !rest.is_empty() {
            let (cells, length) =
                if rest.starts_with('\n') { (Vec::new(), 1) } else { reader.row(rest) };
            if line > above && !is_fence(rest) && cells.iter().any(|cell| !cell.is_empty()) {
                let error = |cause| OpeningsError { line, cause };
                let [Some(eco), Some(name), Some(pgn)] = [eco, name, pgn].map(|at| cells.get(at))
                else {
                    return Err(error("a column is missing".to_owned()));
                };
                // Tables that were joined have their column names again.
                if !pgn.eq_ignore_ascii_case("pgn") {
                    let opening = Opening { eco: eco.clone(), name: name.clone() };
                    self.by_position.insert(hash(&end_of(pgn).map_err(error)?), opening);
                }
            }
            line += rest[..length].matches('\n').count();
            rest = &rest[length..];
        }
        Ok(())
    }

    /// The last named position that `game` reaches.
    pub fn find(&self, game: &Mainline) -> Option<&Opening> {
        game.positions().filter_map(|position| self.by_position.get(&hash(&position))).last()
    }
}

/// The reader that finds the three columns, the line that names them, and their places.
fn find_columns(text: &str) -> Option<(RowReader, usize, [usize; 3])> {
    RowReader::all().find_map(|mut reader| {
        let (line, places) = (1..).zip(text.lines()).take(HEAD_LINES).find_map(|(line, row)| {
            let names = reader.row(row).0;
            let [eco, name, pgn] = ["eco", "name", "pgn"].map(|name| column(&names, &[name]));
            Some((line, [eco?, name?, pgn?]))
        })?;
        Some((reader, line, places))
    })
}

fn end_of(moves: &str) -> Result<Chess, String> {
    let raw = Reader::new(moves).flatten().next().ok_or("there are no moves")?;
    let game = raw.parse().map_err(|error| error.message)?;
    match game.fault() {
        Some(fault) => Err(fault.message.clone()),
        None => Ok(game.mainline().end().position().clone()),
    }
}

fn hash(position: &Chess) -> Zobrist64 {
    position.zobrist_hash(EnPassantMode::Legal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_named_position_counts_in_any_order_of_moves() {
        let mut openings = Openings::default();
        openings
            .add("eco\tname\tpgn\r\nA04\tShort\t1. Nf3\r\nD02\tLong\t1. d4 d5 2. Nf3\r\n")
            .unwrap();
        let name = |moves: &[&str]| {
            openings
                .find(&Mainline::parse(Chess::default(), moves).unwrap())
                .map(|found| found.name.clone())
        };
        assert_eq!(name(&["Nf3", "d5", "d4", "h6"]).as_deref(), Some("Long"));
        assert_eq!(name(&["e4"]), None);
    }

    #[test]
    fn a_bad_row_is_named() {
        let error = Openings::default().add("eco\tname\tpgn\n\nA00\tBad\t1. e4 e4").unwrap_err();
        assert_eq!(error.to_string(), "3: 1... e4 is illegal");
    }

    #[test]
    fn a_table_is_read_as_spreadsheets_save_it() {
        let tabs = "eco\tname\tpgn\nA04\t\"Réti, \"\"Main\"\" Line\"\t1. Nf3";
        for table in [
            tabs,
            "\u{feff}\"PGN\",\"ECO\",\"Name\"\r\n\"1.\nNf3\",A04,\"Réti, \"\"Main\"\" Line\"\r\n,,\r\n",
            "My openings;;\n\neco;name;pgn\nA04;Réti, \"Main\" Line;1. Nf3\n",
        ] {
            let mut openings = Openings::default();
            openings.add(table).unwrap();
            let found =
                openings.find(&Mainline::parse(Chess::default(), &["Nf3"]).unwrap()).unwrap();
            assert_eq!([&found.eco, &found.name], ["A04", "Réti, \"Main\" Line"]);
        }
    }
}
