//! Names a game's opening from a list of lines.

use std::collections::HashMap;
use std::iter;

use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Position};

use crate::pgn::Reader;
use crate::{Mainline, NamedRows};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opening {
    pub eco: String,
    pub name: String,
}

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{line}: {cause}")]
pub struct OpeningsError {
    line: u64,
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
        const COLUMNS: [&str; 3] = ["eco", "name", "pgn"];
        let error = |line, cause: &dyn ToString| OpeningsError { line, cause: cause.to_string() };
        let rows = NamedRows::open(iter::once(Ok(table.to_owned())), &COLUMNS).ok().flatten();
        let rows =
            rows.ok_or_else(|| error(1, &"expected a table with the columns eco, name and pgn"))?;
        let columns = COLUMNS.map(|name| rows.column(name));
        for row in rows {
            let (line, cells) = row.map_err(|cause| error(1, &cause))?;
            let [Some(eco), Some(name), Some(pgn)] = columns.map(|at| cells.get(at?)) else {
                return Err(error(line, &"a column is missing"));
            };
            let end = end_of(pgn).map_err(|cause| error(line, &cause))?;
            self.by_position.insert(hash(&end), Opening { eco: eco.clone(), name: name.clone() });
        }
        Ok(())
    }

    /// The last named position that `game` reaches.
    pub fn find(&self, game: &Mainline) -> Option<&Opening> {
        game.positions().filter_map(|position| self.by_position.get(&hash(&position))).last()
    }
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
