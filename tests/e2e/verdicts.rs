//! Verdicts with their reasons, praise, and what a batch reports for research.

use serde_json::{Value, json};

use crate::harness::claims::{check_reason, is_whole, replay};
use crate::harness::{FAMOUS, Sandbox, get};

const ENGINES: [&str; 2] = ["builtin", "stockfish"];

fn moves(game: &Value) -> &[Value] {
    game["moves"].as_array().unwrap()
}

/// A folder whose `byrne.pgn` is Byrne against Fischer, New York 1956.
fn with_byrne() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("byrne.pgn", format!("[Event{}", FAMOUS.split("[Event").nth(3).unwrap()));
    sandbox
}

#[test]
fn verdicts_have_whole_lines_and_true_reasons_and_the_mean_is_kept() {
    let sandbox = Sandbox::new();
    for engine in ENGINES {
        let args = format!("analyse famous.pgn --engine {engine} --nodes 5000 --cache off");
        let games =
            sandbox.run(&format!("{args} --format jsonl --summary s.json")).exits(0).json_lines();
        let all = || games.iter().flat_map(moves);
        assert!(all().all(|it| it["verdict"].is_null() == it["reason"].is_null()));
        let judged: Vec<_> = all().filter(|it| it["verdict"].is_string()).collect();
        assert!(judged.iter().all(|it| is_whole(it)));
        assert!(judged.iter().filter(|it| check_reason(it)).count() >= 3, "{engine}");
        let summary = sandbox.json("s.json");
        let mean = summary["nodes"].as_f64().unwrap() / summary["positions"].as_f64().unwrap();
        assert!((4750.0..5250.0).contains(&mean), "{engine}: {mean}");
    }
}

#[test]
fn a_sound_sacrifice_is_praised_and_the_praise_is_replaced_on_a_rerun() {
    let sandbox = with_byrne();
    for engine in ENGINES {
        let flags = format!("--engine {engine} --nodes 30000 --plies 34-34");
        sandbox.run(&format!("analyse byrne.pgn {flags} -o once.pgn")).exits(0);
        assert!(
            sandbox.read("once.pgn").replace('\n', " ").contains("Be6!! { A sound sacrifice. }")
        );
        let again = sandbox.run(&format!("analyse once.pgn {flags}")).exits(0).says(", 0 nodes");
        assert_eq!(again.stdout, sandbox.read("once.pgn"));
        let reused = sandbox.run(&format!("analyse byrne.pgn {flags} --reuse deeper")).output();
        assert!(reused.contains("Be6!!") && reused.contains("from the cache ("), "{reused}");
        let bare = sandbox.run(&format!("analyse once.pgn {flags} --evals-only")).output();
        assert!(!bare.contains("!!") && !bare.contains("sacrifice"), "{bare}");
    }
}

#[test]
fn a_move_has_the_same_review_wherever_plies_cuts_the_game() {
    let sandbox = with_byrne();
    for limit in ["--nodes 3000", "--depth 4", "--nodes 1000 --effort even"] {
        let review = |plies: &str| {
            let args =
                format!("analyse byrne.pgn --engine builtin {limit} --cache off --plies {plies}");
            sandbox.run(&format!("{args} --format jsonl")).exits(0).json_lines().remove(0)
        };
        let whole = review("1-");
        for (first, last) in [(1, 14), (1, 15), (1, 22), (16, 34), (36, 38), (70, 82)] {
            let part = review(&format!("{first}-{last}"));
            assert_eq!(moves(&part), &moves(&whole)[first - 1..last], "{limit}: {first}-{last}");
        }
    }
}

#[test]
fn a_short_mate_that_the_engine_prunes_away_is_found() {
    let sandbox = Sandbox::new();
    let fen = "2b3rk/1q3p1p/p1p1pPpQ/4N3/2pP4/2P1p1P1/1P4PK/5R2 w - - 0 1";
    sandbox.write("in.fen", fen);
    for engine in ENGINES {
        let listed = sandbox.run(&format!("analyse in.fen --engine {engine} --format jsonl"));
        let listed = listed.exits(0).json_lines().remove(0);
        assert_eq!((&listed["eval"], &listed["best"]), (&json!({"mate": 3}), &json!("f1h1")));
        let args =
            format!("position '{fen}' --engine {engine} --nodes 100000 --multipv 2 --cache off");
        let update = sandbox.run(&format!("{args} --slots 1 --json")).last_update();
        assert_eq!(update["lines"][0]["eval"], json!({"mate": 3}));
    }
}

#[test]
fn multipv_gives_lines_ranks_and_shares_in_every_format() {
    let sandbox = with_byrne();
    let analyse = "analyse byrne.pgn --engine stockfish --nodes 3000 --multipv 3";
    let run = sandbox.run(&format!("{analyse} --format jsonl")).exits(0).says("First Top 3");
    let game = run.json_lines().remove(0);
    for (played, next) in moves(&game).iter().zip(&moves(&game)[1..]) {
        assert_eq!((&played["fen"], &played["eval"]), (&next["fen_before"], &next["eval_before"]));
        let lines = played["lines"].as_array().unwrap();
        let legal = shakmaty::Position::legal_moves(&replay(&played["fen_before"], &json!([])).1);
        assert_eq!((lines.len(), &lines[0]["move"]), (legal.len().min(3), &played["best"]));
        let rank = lines.iter().position(|line| line["move"] == played["uci"]).map(|at| at + 1);
        assert_eq!(played["rank"], json!(rank));
        let sum: f64 =
            ["white", "draw", "black"].iter().map(|it| played["wdl"][it].as_f64().unwrap()).sum();
        assert!((sum - 1.0).abs() < 1e-9 && played["depth"].is_u64() && played["nodes"].is_u64());
    }
    assert_eq!(moves(&game)[81]["wdl"], json!({"white": 0.0, "draw": 0.0, "black": 1.0}));
    let share = |name: &str| game["black"][name].as_f64().unwrap();
    assert!(
        0.4 < share("first_choice") && share("first_choice") < share("top_three"),
        "{}",
        game["black"]
    );

    sandbox.run(&format!("{analyse} -o out.csv")).exits(0).says(", 0 nodes");
    let mut table = csv::Reader::from_path(sandbox.path("out.csv")).unwrap();
    let column = table.headers().unwrap().iter().position(|name| name == "lines").unwrap();
    let first = table.records().next().unwrap().unwrap();
    assert_eq!(serde_json::from_str::<Value>(&first[column]).unwrap(), moves(&game)[0]["lines"]);
    assert!(sandbox.read("out.games.csv").contains(",black_first_choice,black_top_three"));

    sandbox.run(&format!("{analyse} -o out.pgn")).exits(0);
    assert!(sandbox.read("out.pgn").contains("[BlackTopThree \""));
    let plain =
        |file| sandbox.run(&format!("analyse {file} --engine builtin --nodes 100")).output();
    assert_eq!(plain("out.pgn"), plain("byrne.pgn"));
}

#[test]
fn a_list_of_positions_gets_lines_and_a_forecast_if_the_engine_gives_one() {
    let sandbox = Sandbox::new();
    sandbox.write("in.fen", "7k/8/8/8/8/8/8/K6R b - - 0 1\n");
    let analyse = |options| {
        let command = "analyse in.fen --engine builtin --depth 3 --multipv all --format jsonl";
        sandbox.run(&format!("{command} {options}")).exits(0).json_lines().remove(0)
    };
    let position = analyse("");
    assert_eq!(position["lines"].as_array().unwrap().len(), 2);
    assert!(position["wdl"]["white"].as_f64().unwrap() > 0.9, "{position}");
    let position = analyse("--engine-option Evaluation=hand-written");
    assert_eq!(position["lines"].as_array().unwrap().len(), 2);
    assert_eq!((&position["wdl"], &position["depth"]), (&json!(null), &json!(3)));
}

#[test]
fn a_forced_move_that_ends_the_game_has_its_line_and_a_certain_forecast() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", "[FEN \"6R1/5K1k/8/8/8/8/8/8 w - - 0 1\"]\n\n1. Rh8+ Kxh8 1/2-1/2");
    let run = sandbox.run(
        "analyse in.pgn --engine stockfish --nodes 500 --multipv 3 --plies 2-2 --format jsonl",
    );
    let last = &run.exits(0).json_lines()[0]["moves"][0];
    assert_eq!((&last["rank"], &last["wdl"]["draw"]), (&json!(1), &json!(1.0)));
}

#[test]
fn multipv_out_of_range_or_for_go_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("in.sgf", "(;SZ[9];B[ee])");
    for args in ["famous.pgn --multipv 0", "famous.pgn --multipv 513", "in.sgf --multipv 2"] {
        sandbox.run(&format!("analyse {args}")).exits(2).says("--multipv");
    }
    sandbox.write("long.pgn", "Nf3 Nf6 Ng1 Ng8 ".repeat(1000));
    sandbox.run("analyse long.pgn --multipv 20 --engine builtin").says("a game may have 50000");

    let (_server, url) = sandbox.serve("--engine builtin --slots 1 --cache off");
    let post = |query: &str, file: &str| {
        let body = format!("--data-binary '@{}'", sandbox.path(file).display());
        get(&format!("{url}/api/games?{query}"), &body)
    };
    for (query, file) in
        [("multipv=0", "famous.pgn"), ("multipv=513", "famous.pgn"), ("multipv=2", "in.sgf")]
    {
        let (status, body) = post(query, file);
        assert!(status == 400 && body.contains("multipv: "), "{query}: {status}: {body}");
    }
    let game: Value =
        serde_json::from_str(&post("multipv=2&nodes=100&games=1", "famous.pgn").1).unwrap();
    assert_eq!(moves(&game)[0]["lines"].as_array().unwrap().len(), 2);
}
