//! Names a game's opening from a list of lines.

use std::collections::HashMap;

use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Position};

use crate::Mainline;
use crate::pgn::Reader;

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
    /// Adds a table with the tab-separated columns `eco`, `name` and `pgn`, such as Lichess's.
    pub fn add(&mut self, table: &str) -> Result<(), OpeningsError> {
        let rows = (1..).zip(table.trim_start_matches('\u{feff}').lines());
        let mut rows = rows.filter(|(_, row)| !row.trim().is_empty());
        let names: Vec<_> =
            rows.next().map(|(_, row)| row.split('\t').collect()).unwrap_or_default();
        let column =
            |name: &str| names.iter().position(|other| other.trim().eq_ignore_ascii_case(name));
        let (Some(eco), Some(name), Some(pgn)) = (column("eco"), column("name"), column("pgn"))
        else {
            let cause = "expected the tab-separated columns eco, name and pgn".to_owned();
            return Err(OpeningsError { line: 1, cause });
        };
        for (line, row) in rows {
            let error = |cause: &dyn ToString| OpeningsError { line, cause: cause.to_string() };
            let cells: Vec<_> = row.split('\t').map(|cell| cell.trim().trim_matches('"')).collect();
            let cell = |index: usize| cells.get(index).ok_or_else(|| error(&"a column is missing"));
            let raw = Reader::new(cell(pgn)?.as_bytes()).flatten().next();
            let game =
                raw.ok_or_else(|| error(&"there are no moves"))?.parse().map_err(|e| error(&e))?;
            let opening =
                Opening { eco: (*cell(eco)?).to_owned(), name: (*cell(name)?).to_owned() };
            self.by_position.insert(hash(game.mainline().end().position()), opening);
        }
        Ok(())
    }

    /// The last named position that `game` reaches.
    pub fn find(&self, game: &Mainline) -> Option<&Opening> {
        game.positions().filter_map(|position| self.by_position.get(&hash(&position))).last()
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
        let error = Openings::default().add("eco\tname\tpgn\n\nA00\tBad\t1. e5").unwrap_err();
        assert_eq!(error.to_string(), "3: 1. e5 is illegal");
    }
}
