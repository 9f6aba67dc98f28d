//! Reads a list or a table of positions as games without moves.

use shakmaty::Position;

use super::Leniency;
use super::lexer::line_length;
use super::tags::starts_quoted;
use crate::parse_any_fen;
use crate::pasted::{self, Found, SEPARATORS};
use crate::table::{self, RowReader};

/// How far a list's first position may stand below its title or its column names.
const HEAD_LINES: usize = 5;
const POSITION_COLUMNS: [&str; 2] = ["fen", "epd"];
/// A quoted cell that is still open this far below its row has lost its closing quote.
pub(super) const MAX_ROW_BYTES: usize = 16 << 10;

/// How a file holds its positions.
#[derive(Debug)]
pub(super) enum List {
    /// Each at the start of a line.
    Lines(Leniency),
    Table(Table),
}

#[derive(Debug)]
pub(super) struct Table {
    rows: RowReader,
    /// Empty if the columns have no names.
    header: Vec<String>,
    column: usize,
    /// The lines up to the header that have yet to be passed over.
    above: usize,
}

/// What a line holds: a game's text, nothing, or something that is no position.
pub(super) type Entry = Result<Option<String>, &'static str>;

impl List {
    /// `None` unless `text` starts like a list of positions.
    pub fn recognise(text: &str, leniency: Leniency) -> Option<Self> {
        // Above a game's tags, an address or a row is only a remark.
        let has_tags = lines(text).take(2 * table::HEAD_LINES).any(starts_quoted);
        let is_lenient = leniency == Leniency::Lenient && !has_tags;
        let has_board = |line: &str| {
            starts_with_board(line)
                || (is_lenient && !line.starts_with('[') && pasted::has_board(line))
        };
        let mut head = lines(text).filter(|line| !is_remark(line)).take(HEAD_LINES);
        let is_list =
            head.find(|line| has_board(line) || line.contains(['[', '{'])).is_some_and(has_board);
        let table = if is_lenient { Table::recognise(text) } else { None };
        let table = table.filter(|table| !(is_list && table.header.is_empty()));
        table.map(Self::Table).or(is_list.then_some(Self::Lines(leniency)))
    }

    /// The entry that `text` starts with, and its length.
    pub fn entry(&mut self, text: &str) -> (Entry, usize) {
        let line = &text[..line_length(text)];
        let entry = match self {
            Self::Table(_) | Self::Lines(Leniency::Lenient) if table::is_fence(line) => Ok(None),
            Self::Table(table) => return table.entry(text, line),
            Self::Lines(_) if is_remark(line) => Ok(None),
            Self::Lines(Leniency::Strict) => {
                Ok(Some(to_pgn(&pasted::split_line(line.trim_start_matches('"')), [])))
            }
            Self::Lines(Leniency::Lenient) => position(line).map(|found| Some(to_pgn(&found, []))),
        };
        (entry, line.len())
    }
}

impl Table {
    fn recognise(text: &str) -> Option<Self> {
        let is_row = |line: &&str| !line.starts_with(['[', '{']) && line.len() < MAX_ROW_BYTES;
        let head: Vec<_> = lines(text)
            .filter(|line| !table::is_fence(line))
            .take(2 * table::HEAD_LINES)
            .take_while(is_row)
            .collect();
        head.iter().find(|line| line.contains('/') || line.contains("%2"))?;
        let tables = RowReader::all().filter_map(|mut rows| {
            let cells: Vec<_> = head.iter().map(|line| rows.row(line).0).collect();
            let holds_position =
                |row: &Vec<String>| row.iter().position(|cell| pasted::has_board(cell));
            let (first, column) = cells
                .iter()
                .enumerate()
                .find_map(|(index, row)| Some((index, holds_position(row)?)))?;
            let named = cells[..first]
                .iter()
                .enumerate()
                .find_map(|(index, row)| Some((index, table::column(row, &POSITION_COLUMNS)?)));
            let as_wide = first.checked_sub(1).filter(|&above| {
                column > 0 && !head[first].contains('{') && cells[above].len() == cells[first].len()
            });
            let table = match named.or(as_wide.map(|above| (above, column))) {
                Some((above, named)) => {
                    // R and pandas leave the column of row names without a name.
                    let unnamed =
                        usize::from(column == named + 1 && cells[above].len() < cells[first].len());
                    let header = [vec![String::new(); unnamed], cells[above].clone()].concat();
                    Self { rows, header, column: named + unnamed, above: above + 1 }
                }
                // Without names, only a first line that is a row tells a table from prose.
                None if first == 0 && !head[0].contains('{') => {
                    Self { rows, header: Vec::new(), column, above: 0 }
                }
                None => return None,
            };
            Some(table)
        });
        tables.max_by_key(|table| table.header.len())
    }

    fn entry(&mut self, text: &str, line: &str) -> (Entry, usize) {
        if self.above > 0 {
            self.above -= lines(line).count();
            return (Ok(None), line.len());
        }
        let near = &text[..text.floor_char_boundary(line.len() + MAX_ROW_BYTES)];
        let (mut cells, mut length) = self.rows.row(near);
        // A quote that was left open must not swallow the rows below.
        if lines(&near[line.len().min(length)..length]).any(|line| line.matches('/').count() >= 7) {
            (cells, length) = self.rows.row(line);
        }
        let cell = cells.get(self.column).map_or("", String::as_str);
        let is_comment = is_remark(line) && !line.starts_with(';') && !pasted::has_board(cell);
        if cells == self.header || is_comment || cells.iter().all(String::is_empty) {
            return (Ok(None), length.max(line.len()));
        }
        let entry = position(cell).map(|mut found| {
            if self.column == 0 && found.rest.is_empty() {
                found.rest = pasted::find(line).map(|whole| whole.rest).unwrap_or_default();
            }
            let others = cells.iter().enumerate().filter(|&(index, _)| index != self.column);
            Some(to_pgn(&found, others.map(|(index, cell)| (self.tag_name(index), cell.as_str()))))
        });
        (entry, length.max(line.len()))
    }

    /// The column's name as far as a tag can have it, and otherwise its number.
    fn tag_name(&self, index: usize) -> String {
        let name = self.header.get(index).map_or("", String::as_str);
        let is_taken = ["FEN", "SetUp", "EPD"].iter().any(|own| own.eq_ignore_ascii_case(name))
            || self.header.iter().take(index.min(64)).any(|earlier| earlier == name);
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        match name.trim_matches('_') {
            "" => format!("Column{}", index + 1),
            name if is_taken => format!("{name}_{}", index + 1),
            name => name.to_owned(),
        }
    }
}

/// The lines that are not blank.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let is_blank = |line: &str| line.chars().all(super::lexer::is_space);
    text.split(['\n', '\r']).map(|line| line.trim_matches(' ')).filter(move |line| !is_blank(line))
}

/// Whether `line` is empty, a comment, or the names of a table's columns.
fn is_remark(line: &str) -> bool {
    let line = line.trim_start();
    let first_column = line.split(SEPARATORS).find(|column| !column.is_empty()).unwrap_or_default();
    line.is_empty()
        || line.starts_with(['#', '%', ';'])
        || line.starts_with("//")
        || POSITION_COLUMNS.iter().any(|name| first_column.trim().eq_ignore_ascii_case(name))
}

fn starts_with_board(line: &str) -> bool {
    line.trim_start_matches('"').split_whitespace().next().is_some_and(pasted::is_board)
}

/// An empty FEN tag would stand for the start.
fn position(text: &str) -> Result<Found, &'static str> {
    let found =
        pasted::find(text).map_err(|_| "the address names no position of chess, or has moves")?;
    if matches!(found.fen.as_str(), "" | "?") { Err("this row has no position") } else { Ok(found) }
}

/// What followed the position, such as EPD operations, becomes a tag, as do `columns`.
fn to_pgn<'a>(found: &Found, columns: impl IntoIterator<Item = (String, &'a str)>) -> String {
    let chess960 = found.chess960
        || parse_any_fen(&found.fen).is_ok_and(|position| position.castles().mode().is_chess960());
    let tag = |name: &str, value: &str| {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(['\n', '\r'], " ");
        format!("[{name} \"{value}\"]\n")
    };
    let mut text = tag("FEN", &found.fen) + &tag("SetUp", "1");
    text.extend(chess960.then(|| tag("Variant", "Chess960")));
    text.extend((!found.rest.is_empty()).then(|| tag("EPD", &found.rest)));
    let filled = columns.into_iter().filter(|(_, value)| !value.is_empty());
    text.extend(filled.map(|(name, value)| tag(&name, value)));
    text + "\n*"
}

#[cfg(test)]
mod tests {
    use crate::pgn::Reader;

    fn read(text: &str) -> Vec<String> {
        let describe = |raw: crate::pgn::RawGame| match raw.parse() {
            Ok(game) => game.tags().map(|tag| tag.1).collect::<Vec<_>>().join("|"),
            Err(error) => format!("line {}: {error}", error.line),
        };
        Reader::new(text).map(|raw| describe(raw.unwrap())).collect()
    }

    #[test]
    fn a_position_keeps_what_followed_it() {
        let board = "4k3/8/8/8/8/8/8/4K2R";
        let list = format!(
            "# a suite\r\n{board} w K - bm O-O; id \"a\\b\";\r\n\r\n{board} b - - 7 40\n\
             \"{board} w K -\",1-0\n{board} w\n1rk5/8/8/8/8/8/8/1RK5 w Bb - 0 1 [0.5]"
        );
        assert_eq!(
            read(&list),
            [
                format!("{board} w K - 0 1|1|bm O-O; id \"a\\b\";"),
                format!("{board} b - - 7 40|1"),
                format!("{board} w K - 0 1|1|1-0"),
                format!("{board} w - - 0 1|1"),
                "1rk5/8/8/8/8/8/8/1RK5 w Bb - 0 1|1|Chess960|[0.5]".to_owned(),
            ]
        );
    }

    #[test]
    fn labels_are_not_taken_for_counters() {
        let epd = "4k3/8/8/8/8/8/8/4K2R w K -";
        let list = format!("FEN\tscore\n{epd}\t120\t7\n{epd} 120\n{epd} hmvc 9; fmvn 50;");
        let expected = ["0 1|1|120\t7|120|7", "0 1|1|120", "9 50|1|hmvc 9; fmvn 50;"];
        assert_eq!(read(&list), expected.map(|rest| format!("{epd} {rest}")));
    }

    #[test]
    fn a_bad_line_is_reported_alone() {
        let lines =
            read("k7/8/8/8/8/8/8/K7 w\n\n8/8/8/8/8/8/8/K7 w\nnonsense\nk7/8/8/8/8/8/8/K7 b");
        assert!(
            lines[1].starts_with("line 3: ") && lines[1].contains("king is missing"),
            "{lines:?}"
        );
        assert!(lines[2].starts_with("line 4: ") && lines[3].contains(" b "), "{lines:?}");
    }

    #[test]
    fn a_diagram_in_a_comment_does_not_make_a_list() {
        assert_eq!(read("[White \"A\"]\n{\nk7/8/8/8/8/8/8/K7 w\n} 1. e4 *"), ["A"]);
    }
}
