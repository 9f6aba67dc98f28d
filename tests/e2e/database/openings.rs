use serde_json::json;

use crate::harness::Sandbox;

const GAMES: &str = "\
    [White \"A\"][Black \"B\"][WhiteElo \"2000\"][BlackElo \"1000\"][Date \"2020.01.02\"]\n\n\
    1. d4 Nf6 2. c4 e6 3. Nc3 1-0\n\n\
    [White \"B\"][Black \"A\"][WhiteElo \"2101\"][Date \"2021.??.??\"]\n\n\
    1. c4 Nf6 2. d4 e6 3. Nc3 1/2-1/2\n\n\
    1. d4 Nf6 2. c4 0-1\n\n\
    1. Nf3 Nf6 2. Ng1 Ng8 3. d4 *\n";

#[test]
fn orders_of_moves_are_merged_and_a_game_counts_once_in_a_position() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", GAMES);
    let tree = |flags| {
        sandbox.run(&format!("openings in.pgn --json {flags}")).exits(0).json_lines().remove(0)
    };
    let after = tree("--moves 'd4 Nf6 c4'");
    assert_eq!([&after["games"], &after["black"]], [3, 1]);
    let e6 = &after["moves"][0];
    let figures = ["san", "games", "white", "draws", "black", "score", "rating", "last_played"];
    assert_eq!(json!(figures.map(|name| &e6[name])), json!(["e6", 2, 1, 1, 0, 0.5, 1000, "2021"]));
    assert_eq!(e6["moves"][0]["rating"], 2051);

    let all = tree("--min-games 1");
    let first =
        all["moves"].as_array().unwrap().iter().map(|it| (it["san"].clone(), it["games"].clone()));
    assert_eq!(json!(Vec::from_iter(first)), json!([["d4", 2], ["Nf3", 1], ["c4", 1]]));
    assert_eq!(all["moves"][2]["moves"][0]["moves"][0]["transposes_to"], "1. d4 Nf6 2. c4");
    assert_eq!(tree("--player A --colour black --moves 'd4 Nf6 c4'")["moves"][0]["rating"], 2101);
    sandbox.run("openings in.pgn --player A").exits(2).says("--player needs --colour");
    sandbox.run("openings in.pgn --moves e5").exits(2).says("e5 is illegal");
}

#[test]
fn a_move_that_keeps_going_wrong_is_named_in_the_table_and_in_the_pgn() {
    let sandbox = Sandbox::new();
    let game = "1. e4 {[%eval 0.2]} e5 {[%eval 0.2]} 2. Qh5 {[%eval 0]} g6?? \
        { (0.00 → 5.00) Blunder. Nc6 was best. } {[%eval 5]} 1-0\n\n";
    sandbox.write("in.pgn", game.repeat(2));
    let table = sandbox.run("openings in.pgn -o tree.pgn").output();
    assert!(
        table.contains(
            "e4                2   100%     0%     0%   100%                       +0.20"
        ),
        "{table}"
    );
    assert!(
        table.contains(
            "1. e4 e5 2. Qh5 g6?\n      an error in 2 of 2 games, losing 36%; better is Nc6"
        ),
        "{table}"
    );
    let pgn = sandbox.read("tree.pgn").replace('\n', " ");
    assert!(
        pgn.contains("2... g6 $2 { 2 games: +2 =0 -0, 100% for White. An error in 2 of 2"),
        "{pgn}"
    );
    assert_eq!(sandbox.run("check tree.pgn").output(), "1 game with 4 plies, 0 rejected\n");
}
