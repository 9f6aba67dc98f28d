//! Knows the files that people have their games in and that plygrid cannot read, and says what to
//! do with each.

use std::path::Path;

const CHESSBASE: [&str; 6] = ["cbh", "cbv", "cbg", "cbf", "cbz", "2cbh"];
const SCID: [&str; 9] = ["si3", "sg3", "sn3", "si4", "sg4", "sn4", "si5", "sg5", "sn5"];
const TO_SGF: &str = "convert it to SGF, for example by opening and saving it in Sabaki";
const TO_CSV: &str = "save it as CSV, with the positions in a column named fen";
const TO_TEXT: &str = "copy its games into a plain text file, as PGN or SGF";

/// What the file is that starts with `head`, and what to do with it.
pub(crate) fn advice(name: &str, head: &[u8]) -> Option<String> {
    let extension =
        Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (what, remedy) = binary(&extension, head).or_else(|| text(&extension, head))?;
    Some(format!("this is {what}; {remedy}"))
}

fn binary(extension: &str, head: &[u8]) -> Option<(&'static str, &'static str)> {
    let is_binary = head.contains(&0) && !matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    // Office files are zip archives, with a first member that is known by name.
    let is_zip = head.starts_with(b"PK\x03\x04");
    let first_member = head.get(30..).filter(|_| is_zip).unwrap_or_default();
    let office_members: [&[u8]; 6] =
        [b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/", b"word/", b"mimetype"];
    let is_office = office_members.iter().any(|member| first_member.starts_with(member))
        || head.starts_with(b"\xd0\xcf\x11\xe0");
    Some(match extension {
        _ if is_binary && CHESSBASE.contains(&extension) => {
            ("a ChessBase file", "open it in ChessBase and export its games as PGN")
        }
        _ if head.starts_with(b"Scid.s") || (is_binary && SCID.contains(&extension)) => {
            ("part of a Scid database", "open that in Scid and export its games as PGN")
        }
        "xlsx" | "xls" | "xlsm" | "ods" | "numbers" if is_office || is_zip => {
            ("a spreadsheet", TO_CSV)
        }
        "docx" | "doc" | "odt" | "pages" if is_office || is_zip => {
            ("a Word or similar document", TO_TEXT)
        }
        _ if is_office => (
            "an office document or an e-book",
            "save a table of positions as CSV, and games as plain text",
        ),
        _ if head.starts_with(b"%PDF-") => ("a PDF file", TO_TEXT),
        _ if head.starts_with(b"PAR1") && is_binary => ("a Parquet table", TO_CSV),
        _ if head.starts_with(b"SQLite format 3\0") => {
            ("an SQLite database", "export its games as PGN or SGF with the program that made it")
        }
        _ if head.starts_with(b"\x89PNG") || head.starts_with(b"\xff\xd8\xff") => (
            "a picture",
            "enter its moves in a program that saves PGN or SGF, or its position as a FEN",
        ),
        _ => return None,
    })
}

/// Their content decides, since a converted file often keeps its name.
fn text(extension: &str, head: &[u8]) -> Option<(&'static str, &'static str)> {
    let head = String::from_utf8_lossy(head);
    let head = head.trim_start_matches('\u{feff}').trim_start();
    let is_ours = head.contains("(;") || head.contains("\"]");
    Some(match extension {
        _ if head.starts_with("\\HS") => ("a game of Go in Tygem's format, GIB", TO_SGF),
        _ if head.starts_with("{\\rtf") => ("an RTF document", TO_TEXT),
        _ if is_ours => return None,
        _ if head.starts_with("[Header]") || matches!(extension, "ugf" | "ugi") => {
            ("a game of Go in Pandanet's format, UGF", TO_SGF)
        }
        _ if extension == "ngf" || head.lines().any(is_ngf_move) => {
            ("a game of Go in WBaduk's format, NGF", TO_SGF)
        }
        _ => return None,
    })
}

/// `PMABBQEEQ`: the move's number, its colour, and its point twice.
fn is_ngf_move(line: &str) -> bool {
    matches!(line.trim().as_bytes(), [b'P', b'M', b'A', _, b'B' | b'W', x, y, y2, x2] if (x, y) == (x2, y2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_foreign_file_is_named_by_its_content_and_ours_is_not_by_its_name() {
        let zip = |member: &str| [b"PK\x03\x04", &[0; 26][..], member.as_bytes()].concat();
        for (name, head, what) in [
            ("-", &b"\\HS\r\n\\[GAMEBLACKNAME=a\\]"[..], "GIB; convert it to SGF"),
            ("a.txt", b"Rated game\n19\na 1D\nb 1D\nPMABBQEEQ\n", "NGF"),
            ("a", b"[Header]\nLang=JP\n", "UGF"),
            ("a.SI4", b"Scid.si\0", "Scid"),
            ("a.pgn", b"%PDF-1.7\n", "PDF"),
            ("a.xlsx", &zip("xl/workbook.xml"), "spreadsheet; save it as CSV"),
            ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", "Word"),
            ("upload", &zip("[Content_Types].xml"), "office document"),
        ] {
            assert!(advice(name, head).is_some_and(|text| text.contains(what)), "{what}");
        }
        for (name, head) in
            [("a.ngf", &b"(;GM[1])"[..]), ("a.doc", b"1. e4 *"), ("a.zip", &zip("games.pgn"))]
        {
            assert_eq!(advice(name, head), None, "{name}");
        }
    }
}
