//! What `plygrid position` prints.

use serde_json::{Value, json};

use crate::harness::{Ended, Sandbox};

/// White mates in two.
const BACK_RANK: &str = "r5k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 16";

/// The final update, having checked what holds for every stream.
#[track_caller]
pub fn last_update(run: &Ended, lines: usize) -> Value {
    let updates = run.json_lines();
    for (index, update) in updates.iter().enumerate() {
        assert_eq!(update["final"], index == updates.len() - 1, "{update}");
        let mut moves: Vec<_> = root_moves(update);
        moves.sort_unstable();
        moves.dedup();
        assert_eq!(moves.len(), lines, "{update}");
    }
    updates.last().expect("there is an update").clone()
}

fn root_moves(update: &Value) -> Vec<&str> {
    update["lines"].as_array().unwrap().iter().map(|line| line["move"].as_str().unwrap()).collect()
}

#[test]
fn every_split_finds_the_mate_with_every_engine() {
    let sandbox = Sandbox::new();
    for engine in ["builtin", "stockfish", "ethereal-chess"] {
        for (flags, lines) in [("", 1), ("--slots 3", 1), ("--multipv 3", 3), ("--multipv all", 23)]
        {
            let limit = "--depth 7 --cache off --json";
            let args = format!("position '{BACK_RANK}' --engine {engine} {flags} {limit}");
            let update = last_update(&sandbox.run(&args).exits(0), lines);
            let mate = json!({"move": "e2e8", "eval": {"mate": 2}, "pv": ["e2e8", "a8e8", "e1e8"],
                "san": ["Re8+", "Rxe8", "Rxe8#"]});
            assert_eq!(update["lines"][0], mate, "{args}");
        }
    }
}

#[test]
fn lines_are_best_first_for_black_and_scored_from_whites_view() {
    let args = "position --moves '1. f3 e5 2. g2g4' --multipv all --depth 5 --json";
    let update = last_update(&Sandbox::new().run(args).exits(0), 30);
    assert_eq!((&update["eval"], root_moves(&update)[0]), (&json!({"mate": -1}), "d8h4"));
    let others = update["lines"].as_array().unwrap()[1..].iter();
    assert!(others.map(|line| line["eval"]["cp"].as_i64().unwrap()).is_sorted());
}

#[test]
fn only_the_named_moves_are_considered_and_the_cache_is_not_told() {
    let sandbox = Sandbox::new();
    for engine in ["stockfish", "toga2"] {
        let args = format!("position '{BACK_RANK}' --engine {engine} --depth 6 --json");
        let only = last_update(&sandbox.run(&format!("{args} --only 'Ra2 g2g3' --multipv 5")), 2);
        assert_eq!(root_moves(&only), ["g2g3", "e2a2"]);
        assert_eq!(root_moves(&last_update(&sandbox.run(&args), 1)), ["e2e8"]);
    }
}

#[test]
fn castling_is_written_as_the_variant_has_it() {
    let sandbox = Sandbox::new();
    for (flag, castling) in [("", "e1g1"), ("--chess960", "e1h1")] {
        let args = format!("position 4k3/8/8/8/8/8/8/4K2R w K --only O-O --depth 2 --json {flag}");
        assert_eq!(root_moves(&last_update(&sandbox.run(&args).exits(0), 1)), [castling]);
    }
}

#[test]
fn people_get_a_board_and_a_table_in_san() {
    let output =
        Sandbox::new().run(&format!("position '{BACK_RANK}' --multipv all --depth 5")).output();
    assert!(output.starts_with(" 8  r . . . . . k .\n"), "{output}");
    assert!(
        output.contains("  1  Re8+          #2       #2  16. Re8+ Rxe8 17. Rxe8#\n"),
        "{output}"
    );
}

#[test]
fn a_finished_game_needs_no_worker() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache off");
    for (position, ending) in
        [("--moves 'f3 e5 g4 Qh4'", "checkmate"), ("k7/2Q5/8/8/8/8/8/K7 b", "stalemate")]
    {
        let run = sandbox.run(&format!("position {position} --json --server {url}")).exits(0);
        assert_eq!(last_update(&run, 0)["ending"], ending);
    }
    sandbox.run(&format!("position --server {url}")).exits(1).says("no worker is connected");
}

#[test]
fn ctrl_c_prints_the_best_so_far_and_keeps_it() {
    let sandbox = Sandbox::new();
    let run = sandbox.spawn("position --infinite --json --engine builtin");
    plygrid_testkit::wait_until("depth 6", || run.stdout().lines().any(|line| depth(line) >= 6));
    run.signal("INT");
    assert_eq!(last_update(&run.wait().exits(130), 1)["interrupted"], true);
    let again = sandbox.run("position --depth 6 --json --engine builtin");
    assert_eq!(last_update(&again, 1)["cached"], true);
}

/// The depth of an update, or 0 for a line that is still being written.
fn depth(line: &str) -> u64 {
    serde_json::from_str::<Value>(line).map_or(0, |update| update["depth"].as_u64().unwrap())
}

#[test]
fn the_cache_answers_what_it_can_and_starts_off_the_rest() {
    let sandbox = Sandbox::new();
    let run = |flags: &str| sandbox.run(&format!("position --json {flags}")).exits(0).json_lines();
    let first = run("--depth 8 --multipv 2").pop().unwrap();
    let fewer = run("--depth 7");
    assert_eq!((fewer.len(), &fewer[0]["cached"]), (1, &json!(true)));
    assert_eq!(fewer[0]["lines"], json!([first["lines"][0]]));

    let deeper = run("--depth 15 --multipv 2");
    assert_eq!((&deeper[0]["cached"], &deeper[0]["final"]), (&json!(true), &json!(false)));
    assert!(deeper[1..].iter().all(|update| update["cached"] == false));
    assert!(deeper.iter().map(|update| update["depth"].as_u64()).is_sorted());
    let brief = run("--movetime 1 --multipv 2").pop().unwrap();
    assert_eq!((&brief["final"], &brief["depth"]), (&json!(true), &json!(15)));
    run("--moves e4 --movetime 100 --multipv all");
    assert_eq!(run("--moves e4 --movetime 100")[0]["final"], false);
    assert!(run("--depth 7 --multipv 3").iter().all(|update| update["cached"] == false));
}

#[test]
fn a_draw_by_history_is_never_cached_under_the_bare_position_nor_the_reverse() {
    // Black is a queen down, but with these histories has a draw in hand.
    let bare = "'5k2/8/8/8/8/8/8/QK6 b - - 0 1'";
    let repetition = "'6k1/8/8/8/8/8/8/QK6 w - - 0 1' --moves 'Qa2 Kf8 Qa1 Kg8 Qa2 Kf8 Qa1'";
    let fifty_moves = "'5k2/8/8/8/8/8/8/QK6 b - - 98 80'";
    for engine in ["builtin", "stockfish"] {
        for order in [[bare, repetition, fifty_moves], [fifty_moves, repetition, bare]] {
            let sandbox = Sandbox::new();
            for (round, position) in order.iter().chain(&order).enumerate() {
                let run =
                    sandbox.run(&format!("position {position} --engine {engine} --depth 6 --json"));
                let update = last_update(&run.exits(0), 1);
                let drawn = update["eval"]["cp"].as_i64().is_some_and(|cp| cp.abs() < 10);
                assert_eq!(
                    (drawn, &update["cached"]),
                    (*position != bare, &json!(round >= 3)),
                    "{update}"
                );
            }
        }
    }
}

#[test]
fn a_bad_request_names_its_flag_and_cause() {
    let sandbox = Sandbox::new();
    for (args, message) in [
        ("'8/8/8/8/8/8/8/K7 w - -'", "POSITION: impossible position: a king is missing"),
        ("nonsense", "POSITION: malformed FEN"),
        ("--moves 'e4 e5 Ke3'", "--moves: ply 3: Ke3 is illegal"),
        ("--only e5", "--only: e5 is illegal"),
        ("--multipv 0", "--multipv"),
        ("--infinite --depth 3", "cannot be used with"),
    ] {
        sandbox.run(&format!("position {args}")).exits(2).says(message);
    }
}
