//! Other parsers' test files.

use serde_json::json;

use crate::invent::annotated;
use crate::{json, parse, read};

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
        for raw in
            plygrid_chess::pgn::Reader::new(String::from_utf8_lossy(&file)).map(Result::unwrap)
        {
            match raw.parse() {
                Ok(game) => out += &annotated(&game, 1),
                Err(_) => out += &plygrid_chess::pgn::pass_through(raw.text()),
            }
        }
        if !out.is_empty() {
            assert_eq!(plies(out.as_bytes()), plies(&file), "{name}");
        }
    }
    assert_eq!(agreed, 55);
}
