//! Boards, and the engine as an opponent.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Server;
use crate::harness::Sandbox;

impl Server {
    fn choice(&self, position: &Value, level: u8, style: &str, seed: u64) -> String {
        let asked = json!({"position": position, "level": level, "style": style, "seed": seed});
        self.post("/api/move", &asked)["move"].as_str().unwrap().to_owned()
    }
}

#[test]
fn a_board_names_a_draw_and_still_lists_the_moves() {
    let server = Server::within(Sandbox::new(), "--cache off");
    let shuffle = "Nf3 Nf6 Ng1 Ng8";
    for (position, draw, moves) in [
        (json!({"moves": [shuffle]}), None, 20),
        (json!({"moves": [shuffle, shuffle]}), Some("threefold repetition"), 20),
        (json!({"fen": "k7/8/8/8/8/8/8/K7 w"}), Some("dead position"), 3),
        (json!({"fen": "k7/8/8/8/8/8/P7/K7 w - - 100 90"}), Some("fifty moves"), 4),
        (json!({"fen": "k6R/8/1K6/8/8/8/8/8 b - - 100 90"}), None, 0),
        (json!({"fen": "k7/8/1K6/4B3/8/8/8/8 b"}), None, 0),
    ] {
        let board = server.post("/api/board", &position);
        let legal = board["legal"].as_array().unwrap().len();
        assert_eq!((&board["draw"], legal), (&json!(draw), moves), "{position}");
    }
}

#[test]
fn a_go_board_has_captures_and_leaves_out_ko_and_suicide() {
    let server = Server::within(Sandbox::new(), "--cache off");
    let mut game = json!({"size": 5, "black": ["B3", "C4", "C2", "A2", "B1"],
        "white": ["C3", "D4", "D2", "E3"], "moves": ["D3"]});
    let legal = |board: &Value, name: &str| {
        board["legal"].as_array().unwrap().iter().find(|step| step["move"] == name).cloned()
    };
    let board = server.post("/api/go-board", &game);
    assert_eq!(board["played"], json!([{"side": "black", "move": "D3", "captured": ["C3"]}]));
    assert_eq!((&board["turn"], &board["ending"]), (&json!("white"), &Value::Null));
    assert_eq!(["C3", "A1", "B2", "D3"].map(|name| legal(&board, name)), [None, None, None, None]);
    // Of 25 points 9 have stones and 3 are forbidden.
    assert_eq!(board["legal"][13], json!({"side": "white", "move": "pass", "captured": []}));

    game["moves"] = json!(["D3", "A5", "E5"]);
    assert_eq!(legal(&server.post("/api/go-board", &game), "C3").unwrap()["captured"][0], "D3");
    game["moves"] = json!(["pass", "pass"]);
    assert_eq!(server.post("/api/go-board", &game)["ending"], "passes");
}

#[test]
fn a_go_boards_setup_gives_the_same_position_again() {
    let server = Server::within(Sandbox::new(), "--cache off");
    let moves = json!(["W E5", "AB E4", "AB E6", "AB D5", "B F5", "W pass"]);
    let board = server.post("/api/go-board", &json!({"size": 9, "handicap": 2, "moves": moves}));
    let mut again = board["setup"].clone();
    assert_eq!(
        again,
        json!({"size": 9, "komi": 0.5, "rules": "chinese", "black": ["C3", "G7"], "white": [],
            "handicap": 2, "first": "white"})
    );
    assert_eq!(board["played"][1], json!({"side": "black", "move": "F5", "captured": ["E5"]}));
    again["moves"] = moves;
    assert_eq!(server.post("/api/go-board", &again), board);
}

#[test]
fn a_chess_move_follows_the_level_the_style_and_the_seed() {
    let server = Server::start("--cache off");
    let mate = json!({"moves": ["f3", "e5", "g4"]});
    assert_eq!([0, 20].map(|level| server.choice(&mate, level, "best", 1)), ["d8h4"; 2]);
    assert_eq!(server.choice(&json!({"moves": ["f3", "e5"]}), 6, "worst", 1), "g2g4");
    assert_eq!(server.choice(&json!({"moves": ["e4", "e5"]}), 6, "longest", 1), "f1a6");
    let castles = json!({"fen": "4rkr1/4p1p1/8/8/8/8/7P/4K2R w K -"});
    assert_eq!(server.choice(&castles, 3, "longest", 1), "e1g1");

    let first = |seed| server.choice(&json!({}), 0, "best", seed);
    let moves = Vec::from_iter((0..12).map(first));
    assert!((2..=4).contains(&BTreeSet::from_iter(&moves).len()), "{moves:?}");
    assert_eq!(moves, Vec::from_iter((0..12).map(first)));
}

#[test]
fn a_beginner_in_go_overlooks_the_capture_that_a_high_level_finds() {
    let server = Server::start("--cache off");
    // Five stones of each side are in atari, and either capture saves Black's.
    let position = json!({"size": 7, "komi": 0.5,
        "black": ["C2", "C3", "C4", "C5", "C6", "D1", "E2", "E3", "E4", "E5", "E6"],
        "white": ["D2", "D3", "D4", "D5", "D6", "C1", "B2", "B3", "B4", "B5", "B6"]});
    let finds = |level| {
        (0..8)
            .filter(|&seed| matches!(&*server.choice(&position, level, "best", seed), "B1" | "D7"))
            .count()
    };
    let (beginner, strong) = (finds(0), finds(19));
    assert!(beginner <= 5 && strong == 8, "{beginner} {strong}");
}

#[test]
fn in_go_any_level_passes_a_won_game_and_only_a_high_one_resigns() {
    let server = Server::start("--cache off");
    let column = |letter, rows| Vec::from_iter((1..=rows).map(|row| format!("{letter}{row}")));
    let won = json!({"size": 7, "komi": 0.5, "black": column('D', 7), "white": column('E', 7),
        "first": "white", "moves": ["pass"]});
    let moves = ["D4", "C3", "E3", "C5", "E5", "C4", "D2", "C2", "D6", "C6"];
    let moves = [&moves[..], &["F4", "B2", "F2", "B6", "F6", "A4", "E4"]].concat();
    let lost = json!({"size": 7, "komi": -60, "moves": moves});
    for level in [0, 9, 10] {
        assert_eq!(server.choice(&won, level, "best", 1), "pass");
        assert_eq!(server.choice(&lost, level, "best", 1) == "resign", level == 10, "{level}");
    }
}

#[test]
fn a_move_keeps_within_the_caps_of_a_token_whose_name_info_gives() {
    let sandbox = Sandbox::new();
    let token = "[ann]\ntoken = 'a'\nscope = 'positions'\nmax_nodes = 2000\nmax_playouts = 20\n";
    sandbox.write("tokens.toml", token);
    let server = Server::within(sandbox, "--cache off --tokens tokens.toml");
    assert_eq!(server.json("/api/info", "--oauth2-bearer a")["caller"], "ann");
    let choice = |position: Value| {
        let args = format!("--oauth2-bearer a -d '{}'", json!({"position": position}));
        server.json("/api/move", &args)["move"].clone()
    };
    assert_eq!(choice(json!({"moves": ["f3", "e5", "g4"]})), "d8h4");
    assert_eq!(choice(json!({"size": 5})), "C3");
}

#[test]
fn a_request_for_a_move_is_refused_with_the_field_at_fault() {
    let server = Server::start("--cache off");
    assert_eq!(server.json("/api/info", "")["caller"], Value::Null);
    for (body, error) in [
        (json!({"position": {}, "level": 21}), "level: it is from 0 to 20"),
        (json!({"position": {"depth": 3}}), "position.depth: the level and the style decide"),
        (json!({"position": {"size": 9}, "style": "longest"}), "style: stones do not travel"),
        (json!({"position": {"moves": ["f3 e5 g4 Qh4"]}}), "position: the game is over"),
        (json!({"position": {"moves": ["e5"]}}), "position.moves[0]: e5 is illegal"),
        (
            json!({"position": {"grid": "x........"}}),
            "position.game: an opponent plays chess or Go",
        ),
    ] {
        server.refuses("/api/move", &format!("-d '{body}'"), 400, error);
    }
}
