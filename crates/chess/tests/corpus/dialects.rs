//! Other parsers' test files, and files in loose dialects.

use plygrid_chess::pgn::Game;
use plygrid_chess::to_fen;
use serde_json::json;

use crate::invent::annotated;
use crate::{json, parse, read};

#[test]
fn every_dialect_reads_as_expected() {
    let expected = json("pgn-dialects/expected.json");
    assert_eq!(expected.as_object().unwrap().len(), 27);
    for (name, expected) in expected.as_object().unwrap() {
        let outcomes = parse(&read(&format!("pgn-dialects/{name}")));
        let describe = |game: &Game| {
            json!({
                "plies": game.mainline().plies().len(),
                "final_fen": to_fen(&game.mainline().positions().last().unwrap()),
                "white": game.tags().find(|tag| tag.0 == "White").unwrap().1,
            })
        };
        let games: Vec<_> = outcomes.iter().flatten().map(describe).collect();
        assert_eq!(json!(games), expected["games"], "{name}");
        assert_eq!(outcomes.len() - games.len(), expected["errors"], "{name}");
    }
}

#[test]
fn public_files_have_the_agreed_counts_and_all_split_the_same_once_written() {
    let plies = |pgn: &[u8]| -> Vec<_> {
        parse(pgn).into_iter().map(|game| Some(game.ok()?.mainline().plies().len())).collect()
    };
    let mut agreed = 0;
    for (name, expected) in json("pgn-public/expected.json").as_object().unwrap() {
        let file = read(&format!("pgn-public/{name}"));
        if let Some(expected) = expected.get("plies") {
            assert_eq!(&json!(plies(&file)), expected, "{name}");
            agreed += 1;
        }
        let mut out = String::new();
        for raw in plygrid_chess::pgn::Reader::new(&file[..]).map(Result::unwrap) {
            match raw.parse() {
                Ok(game) => out += &annotated(&game, 1),
                Err(_) => raw.write(&mut out),
            }
        }
        if !out.is_empty() {
            assert_eq!(plies(out.as_bytes()), plies(&file), "{name}");
        }
    }
    assert_eq!(agreed, 55);
}
