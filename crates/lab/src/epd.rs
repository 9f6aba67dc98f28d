//! Reads test suites in EPD: on each line a position, then operations such as `bm Qg6; id "x";`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use plygrid_chess::{move_text, parse_fen, parse_move};
use plygrid_model::MoveText;
use shakmaty::{CastlingMode, Chess, Position};

#[derive(Debug)]
pub struct Record {
    /// The file and line.
    pub place: String,
    pub position: Chess,
    operations: Vec<(String, String)>,
}

impl Record {
    fn parse(line: &str, place: &str) -> Result<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        ensure!(words.len() >= 4, "a position has four fields");
        // Some suites give a whole FEN, with its two counters.
        let counters = words[4..].iter().take(2).take_while(|word| word.parse::<u32>().is_ok());
        let (fen, rest) = words.split_at(4 + counters.count());
        let position = parse_fen(&fen.join(" "), CastlingMode::Chess960)?;
        ensure!(!position.legal_moves().is_empty(), "the position has no legal move");

        let (rest, mut quoted) = (rest.join(" "), false);
        let operations = rest.split(|c| {
            quoted ^= c == '"';
            c == ';' && !quoted
        });
        let operations = operations
            .filter_map(|operation| operation.trim().split_once(' '))
            .map(|(code, operand)| (code.to_owned(), operand.trim_matches('"').to_owned()))
            .collect();
        Ok(Self { place: place.to_owned(), position, operations })
    }

    pub fn with_best(place: &str, position: Chess, best: &str) -> Self {
        Self { place: place.to_owned(), position, operations: vec![("bm".into(), best.into())] }
    }

    /// What follows the operation `code`, without its quotes.
    pub fn operand(&self, code: &str) -> Option<&str> {
        self.operations.iter().find(|operation| operation.0 == code).map(|operation| &*operation.1)
    }

    /// The moves that an operation such as `bm` lists; none if it is absent.
    pub fn moves(&self, code: &str) -> Result<Vec<MoveText>> {
        let texts = self.operand(code).unwrap_or_default().split_whitespace();
        let moves = texts.map(|text| parse_move(&self.position, text).map(move_text));
        moves.collect::<Result<_, _>>().with_context(|| format!("{}: {code}", self.place))
    }
}

pub fn read(path: &Path) -> Result<Vec<Record>> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let records = lines.map(|(line, number)| {
        let place = format!("{name}:{number}");
        Record::parse(line, &place).context(place)
    });
    let records = records.collect::<Result<Vec<_>>>()?;
    ensure!(!records.is_empty(), "{name} has no positions");
    Ok(records)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operations_follow_a_position_with_or_without_counters() {
        for counters in ["", "7 40"] {
            let line = format!("4k3/8/8/8/8/8/8/4K2R w K - {counters} id \"a; b\"; bm O-O Rh8+;");
            let record = Record::parse(&line, "x:1").unwrap();
            assert_eq!(record.operand("id"), Some("a; b"));
            assert_eq!(format!("{:?}", record.moves("bm").unwrap()), "[e1h1, h1h8]");
            assert_eq!(record.moves("am").unwrap(), []);
        }
    }

    #[test]
    fn an_illegal_move_is_reported_with_its_place() {
        let record = Record::parse("4k3/8/8/8/8/8/8/4K2R w - - bm Qd1;", "x:3").unwrap();
        assert_eq!(format!("{:#}", record.moves("bm").unwrap_err()), "x:3: bm: Qd1 is illegal");
    }
}
