//! Real KataGo, as a worker's engine.

use plygrid_testkit::corpus;

use crate::harness::Sandbox;

#[test]
fn katago_reviews_a_game_and_searches_a_position_through_a_worker() {
    let (sandbox, model) = (Sandbox::new(), corpus("go/katago-b6c96.bin.gz"));
    let (_server, url) = sandbox.serve("--slots 0 --cache cache.db");
    let _worker = sandbox.worker(&url, &format!("--slots 2 --katago-model {}", model.display()));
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
