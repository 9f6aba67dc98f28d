mod exercises;
mod notes;
mod stored;

use plygrid_api::{Cost, GameReview};
use plygrid_chess::{pgn, review as chess};
use plygrid_go::review::{self as go, Choice, Eval};
use plygrid_go::{Move, sgf};
use plygrid_model::{GameKind, Score};
use serde_json::{Value, json};

use crate::part::StoredGame;
use crate::{Flaw, GameOutcome, Mark, Provenance, Record};

fn record(text: &str) -> Record {
    let mark = Mark { index: 7, digest: 0 };
    Record {
        mark,
        file: "in".into(),
        number: 8,
        line: 1,
        text: text.to_owned(),
        ..Record::default()
    }
}

fn written(outcome: &GameOutcome) -> Value {
    let provenance = Provenance {
        game: GameKind::Chess,
        engine: "E".into(),
        effort: "little".into(),
        puzzles: false,
    };
    let line = outcome.view(&record(""), &provenance, None).unwrap();
    assert_eq!(line.iter().position(|&byte| byte == b'\n'), Some(line.len() - 1));
    serde_json::from_slice(&line).unwrap()
}

/// The value at `pointer` in each item of `list`.
fn each(list: &Value, pointer: &str) -> Value {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn pgn(text: &str) -> pgn::Game {
    pgn::Reader::new(text).next().unwrap().unwrap().parse().unwrap()
}

/// `found` has the mover's centipawns and the best line, for the positions from `skipped` on.
fn judged(game: &pgn::Game, skipped: usize, found: &[(i32, &str)]) -> chess::Review {
    let assess = |&(cp, line): &(i32, &str)| {
        chess::Assessment::new(
            Score::Cp(cp),
            line.split_whitespace().map(|text| text.parse().unwrap()).collect(),
        )
    };
    let assessments: Vec<_> = found.iter().map(assess).collect();
    let part = game.mainline().slice(skipped..skipped + found.len() - 1);
    chess::Review { skipped, ..chess::Review::new(&part, &assessments) }
}

fn chess_review(text: &str, skipped: usize, found: &[(i32, &str)]) -> Value {
    let game = pgn(text);
    let review = judged(&game, skipped, found);
    written(
        &GameOutcome::analysed(game.into(), GameReview::Chess(review), Cost::default()).unwrap(),
    )
}

#[test]
fn all_moves_are_listed_and_only_an_error_has_the_whole_better_line() {
    let text = "[White \"?\"]\n[Black \"Player 2\"]\n[BlackElo \"1500\"]\n[Date \"1999.??.??\"]\n\n\
        { Hello } 1. e4 { [%eval 9] [%clk 0:01:00] } e5 { Solid [%cal Ge2e4] enough } 2. Ba6 bxa6 0-1";
    let review = chess_review(text, 1, &[(-20, "c7c5 g1f3"), (25, "g1f3 b8c6"), (400, "b7a6")]);
    let moves = &review["moves"];
    assert_eq!(each(moves, "/san"), json!(["e4", "e5", "Ba6", "bxa6"]));
    assert_eq!(each(moves, "/eval/cp"), json!([null, 25, -400, null]));
    assert_eq!(each(moves, "/verdict"), json!([null, null, "blunder", null]));
    assert_eq!(each(moves, "/comment"), json!([null, "Solid enough", null, null]));
    assert_eq!(each(&moves[1]["line"], "/san"), json!(["c5"]));
    assert_eq!(each(&moves[2]["line"], "/san"), json!(["Nf3", "Nc6"]));
    let front = ["index", "game", "result", "event", "date", "comment", "engine", "eval"];
    assert_eq!(
        json!(front.map(|key| &review[key])),
        json!([7, "chess", "0-1", null, "1999", "Hello", "E", null])
    );
    let (white, black) = (&review["white"], &review["black"]);
    assert_eq!(
        json!([white["name"], white["blunder"], black["name"], black["rating"]]),
        json!([null, 1, "Player 2", "1500"])
    );
}

#[test]
fn chess960_with_black_to_move_and_a_null_move_is_numbered_as_on_a_score_sheet() {
    let text = "[Variant \"Chess960\"]\n[FEN \"1r4kr/8/8/8/8/8/8/1RK5 b Bhb - 0 30\"]\n\n\
        30... O-O 31. -- Rfc8+ *";
    let review = chess_review(text, 0, &[(500, "g8h8"), (-500, "b1b8"), (500, ""), (-500, "")]);
    let moves = &review["moves"];
    assert_eq!(each(moves, "/uci"), json!(["g8h8", "0000", "f8c8"]));
    assert_eq!(each(moves, "/number"), json!([30, 31, 31]));
    assert_eq!(each(moves, "/side"), json!(["black", "white", "black"]));
    assert_eq!(each(moves, "/check"), json!([null, null, "c1"]));
    assert_eq!(
        json!([review["chess960"], review["eval"], review["result"], moves[0]["line"][0]["san"]]),
        json!([true, { "cp": -500 }, null, "O-O"])
    );
}

#[test]
fn a_listed_position_is_a_game_without_moves() {
    let review = chess_review("4k3/8/8/8/8/8/8/4K2R w K - id \"a\";", 0, &[(600, "e1h1 e8e7")]);
    assert_eq!(each(&review["line"], "/uci"), json!(["e1g1", "e8e7"]));
    assert_eq!(
        json!([review["moves"], review["eval"]["cp"], review["tags"]["EPD"]]),
        json!([[], 600, "id \"a\";"])
    );
}

#[test]
fn a_kept_game_shows_its_evaluations_but_not_our_earlier_words() {
    let mut game = pgn("1. f3 { Mine } *");
    game.annotate(&judged(&game, 0, &[(20, "e2e4"), (300, "")]), "E", "little");
    let mut text = String::new();
    game.write(&mut text);
    assert!(text.contains("Blunder."), "{text}");
    let review = written(&GameOutcome::Kept(pgn(&text).into()));
    let first = &review["moves"][0];
    assert_eq!(
        json!([review["engine"], first["eval"]["cp"], first["loss"], first["comment"]]),
        json!([null, -300, 27.0, "Mine"])
    );
}

#[test]
fn lichesss_verdict_stays_only_while_its_evaluations_do() {
    let text = "1. f3 { (0.20 → -3.00) Blunder. e4 was best. } { [%eval -3.0] } *";
    let kept = written(&GameOutcome::Kept(pgn(text).into()));
    assert!(kept["moves"][0]["written"].as_str().unwrap().contains("Blunder. e4 was best."));
    let replaced = chess_review(text, 0, &[(20, "e2e4"), (0, "")]);
    assert_eq!(replaced["moves"][0]["comment"], Value::Null);
    assert!(!replaced["moves"][0]["written"].as_str().unwrap().contains("Blunder."));
}

/// White's first stone is taken by two moves of Black's in a row.
const HANDICAP: &str = "(;SZ[9]HA[2]KM[0.5]PB[?]PW[Player 1]WR[3d]AB[cc][gg]C[Two\nlines];W[aa];B[ab];B[ba]C[Taken];C[at once];W[])";

/// Black's chances rise at every move, and the engine always wants A9, B9 and A8.
fn go_game(text: &str) -> (sgf::Game, go::Review) {
    let game = sgf::read_first(text).unwrap();
    let pv = ["B9", "A9", "A8"].map(|name| Move::from_name(name).unwrap()).to_vec();
    let moves = game.position().moves();
    let assess = |ply| {
        let eval = Eval { win: if ply == 0 { 0.5 } else { 0.75 }, lead: ply as f64 };
        let candidates = vec![Choice { play: pv[0], eval, playouts: 90 }];
        go::Assessment {
            eval,
            pv: pv.clone(),
            noise: 0.0,
            candidates,
            ownership: Default::default(),
        }
    };
    let review = go::Review::new(
        game.position(),
        0,
        &(0..=moves.len()).map(assess).collect::<Vec<_>>(),
        plygrid_model::Basis::Playouts,
    );
    (game, review)
}

#[test]
fn go_has_its_setup_captures_and_candidates_also_after_being_stored() {
    let (game, review) = go_game(HANDICAP);
    let outcome =
        GameOutcome::analysed(game.into(), GameReview::Go(review), Cost::default()).unwrap();
    let review = written(&StoredGame::new(&record(HANDICAP), outcome).restore().unwrap().1);
    let mut setup = review["setup"].clone();
    setup["black"].as_array_mut().unwrap().sort_by_key(Value::to_string);
    let expected = json!({
        "size": 9, "komi": 0.5, "rules": "japanese", "black": ["C7", "G3"], "white": [],
        "handicap": 2, "first": "white",
    });
    assert_eq!(setup, expected);
    let moves = &review["moves"];
    assert_eq!(each(moves, "/side"), json!(["white", "black", "black", "white"]));
    assert_eq!(each(moves, "/move"), json!(["A9", "A8", "B9", "pass"]));
    assert_eq!(each(moves, "/captured"), json!([[], [], ["A9"], []]));
    assert_eq!(each(moves, "/comment"), json!([null, null, "Taken\nat once", null]));
    assert_eq!(each(&moves[0]["line"], "/side"), json!(["white", "black", "white"]));
    assert_eq!(each(&moves[0]["line"], "/captured"), json!([[], [], ["A9"]]));
    assert_eq!(moves[2]["line"], json!([{ "side": "black", "move": "B9", "captured": ["A9"] }]));
    let candidate = json!({ "move": "B9", "eval": { "win": 0.5, "lead": 0.0 }, "playouts": 90 });
    assert_eq!(moves[0]["candidates"], json!([candidate]));
    assert_eq!(
        json!([review["comment"], review["black"]["name"], review["white"]["rating"]]),
        json!(["Two\nlines", null, "3d"])
    );
    assert!(review["score"]["margin"].as_f64() > Some(0.0), "{}", review["score"]);
}

#[test]
fn a_kept_game_of_go_shows_its_evaluations_but_not_our_earlier_words() {
    let kept = |text| {
        let (mut game, review) = go_game(text);
        game.annotate(&review, "E", false);
        written(&GameOutcome::Kept(sgf::read_first(&game.to_string()).unwrap().into()))
    };
    let review = kept(HANDICAP);
    assert_eq!(each(&review["moves"], "/eval/lead"), json!([1.0, 2.0, 3.0, 4.0]));
    assert_eq!(each(&review["moves"], "/comment"), json!([null, null, "Taken\nat once", null]));
    assert_eq!(review["comment"], "Two\nlines");
    let review = kept("(;SZ[9]AB[cc])");
    assert_eq!(json!([review["eval"]["win"], review["comment"]]), json!([0.5, null]));
}

#[test]
fn a_rejected_game_names_its_place_and_cause() {
    assert_eq!(
        written(&GameOutcome::Rejected(Flaw { line: 3, message: "no".into() })),
        json!({ "index": 7, "error": { "file": "in", "line": 3, "message": "no" } })
    );
}
