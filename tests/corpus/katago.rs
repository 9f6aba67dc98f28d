//! Real KataGo, as a worker's engine.

use std::fs::File;
use std::process::Command;

use plygrid_testkit::{corpus, wait_until};
use serde_json::{Value, json};

use crate::harness::{Sandbox, get};

fn model() -> String {
    corpus("go/katago-b6c96.bin.gz").display().to_string()
}

/// The last update of `plygrid position` with KataGo and no cache.
fn search(sandbox: &Sandbox, flags: &str) -> Value {
    let command = format!("position --json --cache off --katago-model {} {flags}", model());
    sandbox.run(&command).last_update()
}

#[test]
fn katago_reviews_a_game_and_searches_a_position_through_a_worker() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache cache.db");
    let _worker = sandbox.worker(&url, &format!("--slots 2 --katago-model {}", model()));
    // White's second move, on the 1-1 point, throws the game away.
    sandbox
        .write("game.sgf", "(;GM[1]SZ[9]KM[7.5]RU[Chinese];B[ee];W[ec];B[eg];W[aa];B[cd];W[gd])");
    let analyse =
        format!("analyse game.sgf --playouts 30 --format jsonl --summary s.json --server {url}");
    let game = sandbox.run(&analyse).exits(0).json_lines().remove(0);
    assert!(game["engine"].as_str().unwrap().starts_with("KataGo 1."), "{game}");
    let blunder = &game["moves"][3];
    assert!(
        blunder["verdict"] == "blunder" && blunder["eval"]["win"].as_f64() > Some(0.9),
        "{blunder}"
    );
    assert!(
        blunder["eval"]["lead"].as_f64() > Some(5.0) && blunder["pv"][0].is_string(),
        "{blunder}"
    );
    assert_eq!(sandbox.run(&analyse).exits(0).json_lines()[0], game);
    assert_eq!(sandbox.json("s.json")["nodes"], 0);

    let position =
        |flags: &str| sandbox.run(&format!("position --json --server {url} {flags}")).last_update();
    let handicap = position("--size 9 --handicap 4 --rules japanese --playouts 60");
    assert!(
        handicap["eval"]["win"].as_f64() > Some(0.9) && handicap["playouts"] == 60,
        "{handicap}"
    );
    assert_eq!(position("--size 9 --only 'A1' --playouts 20")["lines"][0]["move"], "A1");
    let playouts = position("--size 9 --method playouts --playouts 20");
    assert!(playouts["engine"].as_str().unwrap().starts_with("plygrid"), "{playouts}");
}

#[test]
fn katago_without_its_network_says_so() {
    let sandbox = Sandbox::new();
    sandbox.run("position --size 9 --engine katago").exits(1).says("give --katago-model");
    sandbox
        .run("position --size 9 --katago-model famous.pgn")
        .exits(1)
        .says("engine katago exited");
}

#[test]
fn katago_makes_every_playout_whatever_a_file_for_playing_says() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "gtp.cfg",
        "logDir = gtp_logs\nrules = tromp-taylor\nmaxPlayouts = 50\nmaxTime = 0.5\n\
         numSearchThreads = 1\nsearchFactorAfterOnePass = 0.5\nrequireMaxBoardSize = true\n",
    );
    let flags = "--katago-config gtp.cfg --size 9 --moves 'E5 pass' --playouts 2500";
    let found = search(&sandbox, flags);
    let lines = found["lines"].as_array().unwrap();
    assert_eq!(lines.iter().map(|line| line["playouts"].as_u64().unwrap()).sum::<u64>(), 2500);
    assert!(!sandbox.path("gtp_logs").exists());
    // These two mirror each other, and neither's playouts count twice.
    assert_eq!(search(&sandbox, "--size 9 --only 'C3 G7' --playouts 20")["playouts"], 20);
}

#[test]
fn katago_agrees_with_its_own_analysis_of_a_handicap_game() {
    let sandbox = Sandbox::new();
    let stones = ["D4", "Q16", "D16", "Q4"].map(|point| ["B", point]);
    let query = json!({
        "id": "own", "boardXSize": 19, "boardYSize": 19, "rules": "chinese", "komi": 0.5,
        "initialStones": stones, "initialPlayer": "W", "moves": [], "maxVisits": 100,
    });
    sandbox.write("query.json", format!("{query}\n"));
    sandbox.write(
        "own.cfg",
        "numAnalysisThreads=1\nnumSearchThreads=1\nnnMaxBatchSize=8\nreportAnalysisWinratesAs=BLACK",
    );
    let mut own = Command::new("katago");
    own.args(["analysis", "-model", &model(), "-config"]).arg(sandbox.path("own.cfg"));
    let own = own.stdin(File::open(sandbox.path("query.json")).unwrap()).output().unwrap();
    let own: Value = serde_json::from_slice(&own.stdout).unwrap();
    let own = own["moveInfos"][0]["scoreLead"].as_f64().unwrap();
    let ours = search(&sandbox, "--handicap 4 --playouts 100")["eval"]["lead"].as_f64().unwrap();
    assert!((ours - own).abs() < 3.0, "{ours} and {own}");
}

#[test]
fn a_review_does_not_depend_on_what_katago_searched_before() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", "(;GM[1]SZ[9]RU[Japanese];B[ee];W[ec];B[eg];W[cd];W[gd];B[];W[])");
    let review = |slots| {
        let flags = format!("--slots {slots} --cache off --katago-model {}", model());
        let analyse = format!("analyse game.sgf --playouts 30 --format jsonl {flags}");
        sandbox.run(&analyse).exits(0).output()
    };
    assert_eq!(review(1), review(3));
}

#[test]
fn a_wrapper_that_changes_katagos_search_has_an_identity_of_its_own() {
    let sandbox = Sandbox::new();
    let offered = |name: &str, arguments: &str| {
        sandbox.write(name, format!("#!/bin/sh\nexec katago \"$@\" {arguments}\n"));
        assert!(
            Command::new("chmod").arg("+x").arg(sandbox.path(name)).status().unwrap().success()
        );
        let flags = format!("--slots 1 --cache off --engine ./{name} --katago-model {}", model());
        let (_server, url) = sandbox.serve(&flags);
        let status = || get(&format!("{url}/api/status"), "").1;
        wait_until("it is on offer", || status().contains("fingerprint"));
        status().split_once("; fingerprint ").unwrap().1[..8].to_owned()
    };
    let plain = offered("katago-a", "");
    assert_eq!(offered("katago-b", "-override-config numEigenThreadsPerModel=1"), plain);
    assert_ne!(offered("katago-c", "-override-config cpuctExploration=2"), plain);
}

#[test]
fn gtp_plays_with_a_clusters_katago() {
    let sandbox = Sandbox::new();
    let (_server, url) =
        sandbox.serve(&format!("--slots 1 --cache off --katago-model {}", model()));
    sandbox
        .write("commands", "boardsize 9\nplay b D5\nplay w E5\nplay b F5\nplay b E6\ngenmove b\n");
    let mut gtp = sandbox.command(&format!("gtp --server {url} --engine katago --playouts 20"));
    let gtp = gtp.stdin(File::open(sandbox.path("commands")).unwrap()).output().unwrap();
    let answer = String::from_utf8(gtp.stdout).unwrap();
    let played = answer.trim_end().rsplit("= ").next().unwrap();
    assert!(!answer.contains('?') && played.len() == 2, "{answer}");
}

#[test]
fn katago_follows_a_suicide_a_repetition_and_stones_set_in_mid_game() {
    let sandbox = Sandbox::new();
    let games = [
        "(;SZ[9]RU[NZ]AW[ba][bb][ac];B[aa];W[ee];B[ab];W[gg])",
        // After two passes, White takes the ko back, which brings the first position back.
        "(;SZ[9]RU[Chinese]AB[aa][bb]AW[ba][cb][da];B[ca];W[];B[];W[ba];B[gg])",
        "(;SZ[9]RU[Japanese];B[ee];W[cc];AE[ee]AB[dd];B[gg];B[gc];W[cg])",
    ];
    sandbox.write("games.sgf", games.concat());
    let flags = format!("--playouts 10 --cache off --katago-model {}", model());
    let reviews = sandbox.run(&format!("analyse games.sgf --format jsonl {flags}")).exits(0);
    let moves = |game: &Value| game["moves"].as_array().unwrap().len();
    assert_eq!(Vec::from_iter(reviews.json_lines().iter().map(moves)), [4, 5, 5]);
}
