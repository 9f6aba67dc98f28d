//! `plygrid play` and `plygrid explain`.

use std::process::Command;

use plygrid_chess::pgn::{Game, Reader};
use plygrid_model::Side;
use plygrid_testkit::program;

use crate::harness::Sandbox;

/// A Polyglot book with 1. h4 and an illegal first move, and 1... a5.
pub fn two_move_book() -> Vec<u8> {
    let entry = |key: u128, from: u128, to: u128| key << 64 | (from << 6 | to) << 48 | 1 << 32;
    let (start, after_h4) = (0x463b_9618_1691_fc9c, 0xda98_0a31_bdae_85e2);
    let mut entries = [entry(start, 15, 31), entry(start, 12, 36), entry(after_h4, 48, 32)];
    entries.sort_unstable();
    entries.map(u128::to_be_bytes).concat()
}

fn parse(pgn: &str) -> Game {
    Reader::new(pgn).next().unwrap().unwrap().parse().unwrap()
}

fn tag<'a>(game: &'a Game, name: &str) -> &'a str {
    game.tags().find(|tag| tag.0 == name).unwrap().1
}

fn play(sandbox: &Sandbox, flags: &str) -> Game {
    parse(&sandbox.run(&format!("play {flags}")).output())
}

fn strength_shows(engine: &str) {
    let sandbox = Sandbox::new();
    let game = play(&sandbox, &format!("--white worst --black best --engine {engine}"));
    assert_eq!((tag(&game, "Result"), tag(&game, "Termination")), ("0-1", "checkmate"));
    assert!(game.mainline().plies().len() <= 24);

    for (white, black, result) in [(10, 5, "1-0"), (5, 10, "0-1"), (5, 1, "1-0"), (1, 5, "0-1")] {
        let flags = format!("--white-level {white} --black-level {black} --engine {engine}");
        let game = play(&sandbox, &format!("--white best --black best {flags}"));
        assert_eq!(tag(&game, "Result"), result, "{flags}");
    }
}

#[test]
fn with_the_built_in_engine_worst_is_soon_mated_and_higher_levels_win() {
    strength_shows("builtin");
}

#[test]
fn with_stockfish_worst_is_soon_mated_and_higher_levels_win() {
    strength_shows("stockfish");
}

#[test]
fn the_seed_alone_decides_the_game() {
    for engine in ["builtin", "stockfish"] {
        let sandbox = Sandbox::new();
        let play = format!("play --white varied --black worst --level 3 --engine {engine}");
        let first = sandbox.run(&format!("{play} --slots 1")).output();
        let seed = tag(&parse(&first), "Seed").to_owned();
        sandbox.write("first.pgn", &first);
        sandbox.run(&format!("analyse first.pgn --depth 6 --engine {engine}")).exits(0);
        assert_eq!(sandbox.run(&format!("{play} --slots 3 --seed {seed}")).output(), first);
        let (_server, url) = sandbox.serve(&format!("--slots 4 --engine {engine}"));
        assert_eq!(sandbox.run(&format!("{play} --server {url} --seed {seed}")).output(), first);
    }
    let sandbox = Sandbox::new();
    let flags = "--white varied --black varied --level 3 --max-moves 8 --engine builtin";
    let [one, other] = [1, 2].map(|seed| play(&sandbox, &format!("{flags} --seed {seed}")));
    assert_ne!(one.mainline().plies(), other.mainline().plies());
}

#[test]
fn every_ending_gets_its_result_in_pgn_that_others_can_read() {
    let sandbox = Sandbox::new();
    let mut all = String::new();
    for (white, fen, result, termination) in [
        ("best", "r5k1/5ppp/8/8/8/8/4R3/4R1K1 w - - 0 1", "1-0", "checkmate"),
        ("best", "k7/2Q5/8/8/8/8/8/K7 b - - 0 1", "1/2-1/2", "stalemate"),
        ("best", "k7/8/8/8/8/8/1q6/K7 w - - 0 1", "1/2-1/2", "insufficient material"),
        ("best", "8/8/8/3k4/8/8/8/KR6 b - - 97 70", "1/2-1/2", "fifty-move rule"),
        ("best", "k1b5/1p1p4/1P1P4/8/8/1p1p4/1P1P4/K1B5 w - -", "1/2-1/2", "threefold repetition"),
        ("longest", "nrkrbbqn/pppppppp/8/8/8/8/PPPPPPPP/NRKRBBQN w KQkq -", "*", "unterminated"),
    ] {
        let flags = format!("--white {white} --black best --fen '{fen}' --max-moves 5");
        let pgn = sandbox.run(&format!("play {flags} --engine builtin")).output();
        let game = parse(&pgn);
        assert_eq!((tag(&game, "Result"), tag(&game, "Termination")), (result, termination));
        assert!(pgn.trim_end().ends_with(result), "{pgn}");
        all.push_str(&pgn);
    }
    assert!(
        all.contains("1. Re8+ { [%eval #1] }") && all.contains("[Variant \"Chess960\"]"),
        "{all}"
    );
    sandbox.write("all.pgn", all);
    let mut check = Command::new(program("pgn-extract"));
    let complaints = check.args(["-r", "-s", "--quiet"]).arg(sandbox.path("all.pgn")).output();
    assert_eq!(String::from_utf8_lossy(&complaints.unwrap().stderr), "");
}

#[test]
fn book_moves_come_first_and_are_evaluated_from_whites_view() {
    let sandbox = Sandbox::new();
    sandbox.write("book.bin", two_move_book());
    let play = "play --white best --black worst --max-moves 3 --engine builtin --book";
    let pgn = sandbox.run(&format!("{play} book.bin")).output();
    assert!(pgn.contains("1. h4 {") && pgn.contains("1... a5 {"), "{pgn}");
    let evals: Vec<_> =
        parse(&pgn).evals().map(|eval| eval.unwrap().seen_by(Side::White)).collect();
    assert!(evals.len() == 6 && evals[5] > evals[0], "{pgn}");

    sandbox.run(&format!("{play} famous.pgn")).exits(1).says("famous.pgn: not a Polyglot book");
    sandbox.run(&format!("{play} none.bin")).exits(1).says("none.bin: cannot read the book");
}

#[test]
fn an_interrupted_game_is_printed_as_far_as_it_went() {
    let sandbox = Sandbox::new();
    let run = sandbox.spawn("play --white varied --black varied --level 10 --engine builtin");
    run.await_stderr("Playing with", 1);
    run.signal("INT");
    let game = parse(&run.wait().exits(130).stdout);
    assert_eq!((tag(&game, "Result"), tag(&game, "Termination")), ("*", "unterminated"));
    assert!(game.has_evals());
}

#[test]
fn the_terms_of_an_explanation_add_up_to_its_total() {
    let sandbox = Sandbox::new();
    let explain = "explain 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR b KQkq -'";
    let json = sandbox.run(&format!("{explain} --json")).exits(0).json_lines().remove(0);
    let (terms, total) = (json["terms"].as_array().unwrap(), json["total"].as_i64().unwrap());
    let sum = |side: &str| terms.iter().map(|term| term[side].as_i64().unwrap()).sum::<i64>();
    assert_eq!(sum("white") - sum("black"), total);
    assert!(total < -700 && terms[0]["name"] == "material", "{json}");

    let by_variable = sandbox.start(sandbox.command(explain).env("PLYGRID_JSON", "1")).wait();
    assert_eq!(by_variable.json_lines()[0], json);

    let table = sandbox.run(explain).output();
    assert!(terms.iter().all(|term| table.contains(term["name"].as_str().unwrap())));
    assert!(table.ends_with(&format!("{:.2}\n", total as f64 / 100.0)), "{table}");
    sandbox.run("explain '8/8/8/8/8/8/8/K7 w - -'").exits(2).says("a king is missing");
}
