//! Reads a list of FEN or EPD lines as games without moves.

use shakmaty::Position;

use crate::parse_any_fen;

/// How far a list's first position may stand below its title or its column names.
const HEAD_LINES: usize = 5;
/// What ends a position in a table.
const SEPARATORS: [char; 5] = [',', ';', '|', '"', '\t'];

/// Whether `text` starts like a list of positions.
pub(super) fn is_list(text: &str) -> bool {
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !is_remark(line));
    lines
        .take(HEAD_LINES)
        .find(|line| has_board(line) || line.contains(['[', '{']))
        .is_some_and(has_board)
}

/// Whether `line` is empty, a comment, or the names of a table's columns.
pub(super) fn is_remark(line: &str) -> bool {
    let first_column = line.split(SEPARATORS).find(|column| !column.is_empty()).unwrap_or_default();
    line.is_empty()
        || line.starts_with(['#', '%', ';'])
        || line.starts_with("//")
        || ["fen", "epd"].iter().any(|name| first_column.trim().eq_ignore_ascii_case(name))
}

/// The number that an EPD operation such as `hmvc 12;` gives.
fn operand<'a>(operations: &'a str, opcode: &str) -> Option<&'a str> {
    let operands = operations.split(';').filter_map(|text| text.trim().strip_prefix(opcode));
    operands.map(str::trim).find(|operand| operand.parse::<u32>().is_ok())
}

fn has_board(line: &str) -> bool {
    let board = line.trim_start_matches('"').split_whitespace().next().unwrap_or_default();
    board.matches('/').count() == 7 && board.chars().all(|c| c == '/' || c.is_ascii_alphanumeric())
}

/// The position on `line` as PGN. What follows it there, such as EPD operations, becomes a tag.
pub(super) fn to_pgn(line: &str) -> String {
    let line = line.trim_start_matches('"');
    let words: Vec<_> =
        line.split(SEPARATORS).next().unwrap_or_default().split_whitespace().collect();
    // A number on its own is a label, not a counter.
    let counters = words.get(4..6).filter(|pair| pair.iter().all(|n| n.parse::<u32>().is_ok()));
    let fields = &words[..words.len().min(if counters.is_some() { 6 } else { 4 })];
    let rest = fields.iter().fold(line, |rest, field| &rest.trim_start()[field.len()..]);
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",;|".contains(c));
    let rest = rest.strip_prefix("\",").unwrap_or(rest).trim();

    // Other programs expect all six fields in a FEN tag.
    let (clock, number) = (operand(rest, "hmvc"), operand(rest, "fmvn"));
    let defaults = ["-", "-", clock.unwrap_or("0"), number.unwrap_or("1")]
        .into_iter()
        .skip(fields.len().saturating_sub(2));
    let fen = fields
        .iter()
        .copied()
        .chain(defaults.filter(|_| fields.len() > 1))
        .collect::<Vec<_>>()
        .join(" ");
    let chess960 =
        parse_any_fen(&fen).is_ok_and(|position| position.castles().mode().is_chess960());
    let tags = [
        ("FEN", Some(fen.as_str())),
        ("SetUp", Some("1")),
        ("Variant", chess960.then_some("Chess960")),
        ("EPD", Some(rest).filter(|rest| !matches!(*rest, "" | "\""))),
    ];
    let tag = |(name, value): (&str, Option<&str>)| {
        Some(format!("[{name} \"{}\"]\n", value?.replace('\\', "\\\\").replace('"', "\\\"")))
    };
    tags.into_iter().filter_map(tag).chain(["\n*".to_owned()]).collect()
}

#[cfg(test)]
mod tests {
    use crate::pgn::Reader;

    fn read(text: &str) -> Vec<String> {
        let describe = |raw: crate::pgn::RawGame| match raw.parse() {
            Ok(game) => game.tags().map(|tag| tag.1).collect::<Vec<_>>().join("|"),
            Err(error) => format!("line {}: {error}", error.line),
        };
        Reader::new(text.as_bytes()).map(|raw| describe(raw.unwrap())).collect()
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
        let expected = ["0 1|1|120\t7", "0 1|1|120", "9 50|1|hmvc 9; fmvn 50;"];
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
