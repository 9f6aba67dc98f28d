//! PGN in loose dialects and old encodings.

use std::fs;

use plygrid_chess::pgn::{Game, Reader};
use plygrid_chess::to_fen;
use plygrid_input::read_to_string;
use plygrid_model::GameKind;
use plygrid_testkit::corpus;
use serde_json::{Map, Value, json};

#[test]
fn every_dialect_reads_as_expected() {
    let expected = fs::read(corpus("pgn-dialects/expected.json")).unwrap();
    let expected: Map<String, Value> = serde_json::from_slice(&expected).unwrap();
    assert_eq!(expected.len(), 27);
    for (name, expected) in &expected {
        let text = read_to_string(corpus("pgn-dialects").join(name), GameKind::Chess).unwrap();
        let outcomes = Vec::from_iter(Reader::new(text).map(|raw| raw.unwrap().parse()));
        let describe = |game: &Game| {
            json!({
                "plies": game.mainline().plies().len(),
                "final_fen": to_fen(&game.mainline().positions().last().unwrap()),
                "white": game.tags().find(|tag| tag.0 == "White").unwrap().1,
            })
        };
        let whole = outcomes.iter().flatten().filter(|game| game.fault().is_none());
        let games = Vec::from_iter(whole.map(describe));
        assert_eq!(json!(games), expected["games"], "{name}");
        assert_eq!(outcomes.len() - games.len(), expected["errors"], "{name}");
    }
}
