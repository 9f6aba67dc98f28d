//! Positions and moves as people paste, type and tabulate them.

use plygrid_chess::{Mainline, parse_move, read_position, to_fen};
use shakmaty::{Chess, Position};

use crate::{game, split};

const FEN: &str = "4k3/8/8/8/8/8/8/4K2R w K - 3 9";

#[test]
fn a_position_is_the_same_in_every_form() {
    let (underscored, escaped) = (FEN.replace(' ', "_"), FEN.replace(' ', "%20"));
    for text in [
        underscored.clone(),
        escaped.clone(),
        format!("“{}”\n", FEN.replace(' ', "\u{a0}").replace('-', "–")),
        format!("[FEN \"{FEN}\"]"),
        format!("[fen “{FEN}”]"),
        format!("FEN: {FEN}"),
        format!("position fen {FEN}"),
        FEN.replace("3 9", "bm O-O; id \"a_b\"; hmvc 3; fmvn 9;"),
        format!("https://lichess.org/analysis/standard/{underscored}?color=white#0"),
        format!("lichess.org/editor/{escaped}"),
        format!(
            "<https://www.chess.com/analysis?tab=analysis&fen={}>",
            FEN.replace('/', "%2F").replace(' ', "+")
        ),
        format!("http://localhost:7460/#position?fen={}", FEN.replace(' ', "+")),
    ] {
        assert_eq!(
            read_position(&text, false).map(|found| to_fen(&found)).as_deref(),
            Ok(FEN),
            "{text}"
        );
    }
    let address = format!("https://lichess.org/analysis/chess960/{underscored}");
    assert!(read_position(&address, false).unwrap().castles().mode().is_chess960());
    assert_eq!(game(&format!("[FEN \"{underscored}\"] *")).tag("FEN"), Some(FEN));
    assert_eq!(game(&format!("{underscored}\n")).tag("FEN"), Some(FEN));
}

#[test]
fn what_could_change_a_position_is_not_dropped() {
    for (text, cause) in [
        (format!("{FEN} moves e1g1"), "\"moves e1g1\" follows the position"),
        (format!("https://lichess.org/analysis/atomic/{FEN}"), "is of atomic"),
        (format!("https://www.chess.com/analysis?fen={FEN}&pgn=1.+O-O"), "holds moves"),
        ("https://lichess.org/abcdEFGH".to_owned(), "holds no position"),
    ] {
        let error = read_position(&text, false).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn moves_are_typed_as_a_game_has_them() {
    let plies = |moves: &[&str]| Mainline::parse(Chess::default(), moves).unwrap().plies().to_vec();
    let plain = plies(&["e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6", "b5a4", "d7d6", "e1g1"]);
    for moves in [
        &["e2-e4", "e5", "2.Nf3", "Nc6", "3.", "Bb5", "a6", "Ba4!?", "d7–d6", "0-0"][..],
        &["“1. e4 e5 2. Sf3 {best} Sc6 (2... d6), 3. Lb5 a6 4. La4 += d6 5. 0-0 *”"],
        &["e2e4", "e7e5", "2. ♘f3 nc6 3. bb5", "a6 ba4 d6 o-o"],
    ] {
        assert_eq!(plies(moves), plain, "{moves:?}");
    }
    let start = Mainline::new(Chess::default());
    assert_eq!(parse_move(start.start(), "1.Ng1-f3!"), parse_move(start.start(), "g1f3"));
    assert!(parse_move(start.start(), "e4 e5").is_err());
    let by_item = Mainline::parse(Chess::default(), &["e2e4", "e5 2. Nf3", "Ke6"]).unwrap_err();
    assert_eq!(by_item.to_string(), "moves[2]: Ke6 is illegal");
    let by_ply = start.followed_by("1. e4 e5 2. Nf3 Ke6").unwrap_err();
    assert_eq!(by_ply.to_string(), "moves[3]: Ke6 is illegal");
}

/// Each row's line, with its error or its tags from the third on.
fn rows(table: &str) -> Vec<String> {
    let describe = |raw: &plygrid_chess::pgn::RawGame| match raw.parse() {
        Ok(game) => {
            assert_eq!(game.tag("FEN"), Some(FEN));
            let tags: Vec<_> =
                game.tags().skip(2).map(|(name, value)| format!("{name}={value}")).collect();
            format!("{}: {}", raw.line(), tags.join(" "))
        }
        Err(error) => format!("{}: {error}", error.line),
    };
    split(table.replace('@', FEN)).iter().map(describe).collect()
}

#[test]
fn the_other_columns_of_a_table_become_tags() {
    assert_eq!(rows("id,FEN,my note\r\n7,@,\"a, \"\"b\"\"\"\r\n"), ["2: id=7 my_note=a, \"b\""]);
    assert_eq!(
        rows("My list;;\n;;\nid;\"fen\";x\n\n7;\"@\";\"a\nb\"\n;@;\n;;\n"),
        ["5: id=7 x=a b", "7: "]
    );
    assert_eq!(rows("\tfen\tx\n0\t@\ta\n\t@\tb\n"), ["2: Column1=0 x=a", "3: x=b"]);
    assert_eq!(rows("id|position\n7|@"), ["2: id=7"]);
    assert_eq!(rows("```csv\nid,fen\n7,@\n```"), ["3: id=7"]);
    assert_eq!(rows("7,@,a"), ["1: Column1=7 Column3=a"]);
}

#[test]
fn a_position_in_a_remark_does_not_make_a_list_of_a_game() {
    assert_eq!(
        game(&format!("https://lichess.org/analysis/{FEN}\n\n[A \"b\"]\n1. e4 *")).ply_count(),
        1
    );
    assert_eq!(game(&format!("1. e4 {{ compare, {FEN} }} e5 *")).ply_count(), 2);
}

#[test]
fn a_bad_row_costs_no_other() {
    assert_eq!(
        rows("id,fen,x\n1,@,\"open\n2,,\n3,@,\"b\"\n"),
        ["2: id=1 x=open", "3: this row has no position", "4: id=3 x=b"]
    );
}
