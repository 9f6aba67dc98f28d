//! `plygrid score`.

use serde_json::{Value, json};

use crate::harness::Sandbox;

/// Black has 35 points with a dead white stone on B2, and White 27, behind straight walls.
pub const WALLS: &str = "(;SZ[9]KM[6.5]RU[Japanese]AB[ea:ei][bb]AW[fa:fi][bh];W[];B[])";

/// An SGF record of a finished game whose board has these rows.
fn finished(rows: &[&str]) -> String {
    let stones = |mark: char| -> String {
        let cells = rows.iter().zip('a'..).flat_map(|(row, y)| {
            row.chars().zip('a'..).map(move |(cell, x)| (cell, format!("[{x}{y}]")))
        });
        cells.filter(|(cell, _)| *cell == mark).map(|(_, point)| point).collect()
    };
    format!("(;SZ[{}]KM[0]AB{}AW{};B[];W[])", rows.len(), stones('X'), stones('O'))
}

fn score(sgf: &str, flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", sgf);
    sandbox.run(&format!("score game.sgf --json {flags}")).exits(0).json_lines().remove(0)
}

fn group<'a>(score: &'a Value, stone: &str) -> &'a Value {
    let has_it = |group: &&Value| group["stones"].as_array().unwrap().contains(&json!(stone));
    score["groups"].as_array().unwrap().iter().find(has_it).unwrap()
}

#[test]
fn dead_stones_are_found_and_both_rule_sets_count() {
    let japanese = score(WALLS, "");
    // 35 points and a prisoner against 27.
    assert_eq!((&japanese["margin"], &japanese["result"]), (&json!(2.5), &json!("B+2.5")));
    assert_eq!((&japanese["dead"], &japanese["basis"]), (&json!(["B2"]), &json!("count")));
    let top = &japanese["ownership"][0];
    assert!(top[3].as_f64() > Some(0.5) && top[6].as_f64() < Some(-0.5), "{top}");
    assert_eq!(japanese, score(WALLS, ""));
    assert_eq!(score(WALLS, "--rules chinese --komi 10")["result"], "W+1");
}

#[test]
fn white_gets_a_point_for_each_handicap_stone_by_area() {
    let moves: String = ('a'..='g').map(|row| format!(";W[e{row}];B[d{row}]")).collect();
    let sgf = format!("(;SZ[7]KM[0.5]HA[2]AB[bb][bf]{moves};W[];B[])");
    assert_eq!(score(&sgf, "--rules chinese")["margin"], 28.0 - 21.0 - 2.0 - 0.5);
    assert_eq!(score(&sgf, "--rules japanese")["margin"], 19.0 - 14.0 - 0.5);
    assert_eq!(score(&sgf, "--rules aga")["margin"], 28.0 - 21.0 - 1.0 - 0.5);
    assert_eq!(score(&sgf, "--rules tromp-taylor")["margin"], 28.0 - 21.0 - 0.5);
}

#[test]
fn eyes_in_a_seki_count_by_area_and_not_as_territory() {
    let sgf = finished(&[
        ".X.O.OX..",
        "XXXOOOX..",
        "OOOXXXX..",
        "..OX.....",
        "..OX.....",
        "..OX.....",
        "..OX..X..",
        "..OX.....",
        "..OX.....",
    ]);
    let (japanese, chinese) = (score(&sgf, "--rules japanese"), score(&sgf, "--rules chinese"));
    assert_eq!(japanese["dead"], json!([]));
    assert!(["B9", "D9"].iter().all(|stone| group(&japanese, stone)["status"] == "seki"));
    assert_eq!((&japanese["margin"], &chinese["margin"]), (&json!(23.0), &json!(26.0)));
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", sgf);
    assert!(sandbox.run("score game.sgf").output().contains("  9 . X . O . O X + +"));
    assert!(sandbox.run("score game.sgf --rules chinese").output().contains("  9 + X . O - O X"));
}

#[test]
fn a_bent_four_in_the_corner_is_dead() {
    let rows = ["XX.OX..", "XOOOX..", ".OXXX..", "OOX....", "XXX....", "....X..", "......."];
    let found = score(&finished(&rows), "");
    assert_eq!(group(&found, "B6")["status"], "dead");
    assert_eq!(group(&found, "A7")["status"], "alive");
}

#[test]
fn groups_have_a_status_and_a_count_of_eyes() {
    let rows = [".X.XO..", "XXXXO..", "OOOOO..", ".......", "...OOOO", "...O.O.", "....OOO"];
    let found = score(&finished(&rows), "");
    let black = group(&found, "B7");
    assert_eq!((&black["status"], &black["eyes"]), (&json!("unconditional"), &json!(2.0)));
    assert_eq!(black["lives_by"], "two eyes");
    assert!(found["alive"].as_array().unwrap().contains(&json!("A6")));

    let rows = [".XXO...", "X.XO...", "XXOO...", "OOO....", ".......", ".......", "......."];
    let shared = score(&finished(&rows), "");
    assert_eq!(group(&shared, "B7")["lives_by"], "two shared eyes");
}

#[test]
fn the_flood_takes_dead_stones_for_living_unless_they_are_removed() {
    let (plain, cleared) =
        (score(WALLS, "--method flood"), score(WALLS, "--method flood --remove-dead"));
    assert_eq!((&plain["dead"], &plain["ownership"][8][0]), (&json!([]), &json!(-1.0)));
    assert_eq!((&cleared["dead"], &cleared["margin"]), (&json!(["B2"]), &json!(2.5)));
    assert_eq!(
        cleared["flood"]["without_dead"],
        json!({"black": 35.0, "white": 27.0, "margin": 2.5})
    );
    assert_eq!(plain["margin"], plain["flood"]["all_stones"]["margin"]);
}

#[test]
fn an_open_board_is_estimated_and_not_counted() {
    let found = score("(;SZ[9]KM[7];B[ee];W[cc];B[gc])", "--move 1");
    assert_eq!(found["basis"], "estimate");
    assert!(found["margin"].as_f64().unwrap().abs() < 4.0, "{found}");
}

/// White has all four corners. Playouts see no more than the komi in that.
#[test]
fn the_estimate_of_an_opening_knows_the_worth_of_corners() {
    let moves = ";B[jj];W[dd];B[jg];W[pp];B[gj];W[pd];B[jm];W[dp];B[mj];W[fc];B[hh];W[nq]";
    let found = score(&format!("(;SZ[19]KM[6.5]{moves})"), "");
    assert!(found["margin"].as_f64().unwrap() < -12.0, "{found}");
    assert!(found["ownership"][1][3].as_f64().unwrap() < -0.25, "{found}");
}

#[test]
fn the_board_is_drawn_and_bad_input_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", WALLS);
    let text = sandbox.run("score game.sgf").output();
    assert!(text.contains("  2 + o + + X O - - -\n"), "{text}");
    assert!(text.ends_with("Result: B+2.5 (count, japanese rules, komi 6.5)\n"), "{text}");
    sandbox.run("score game.sgf --move 9").exits(2).says("has 2 moves");
    sandbox.run("score game.sgf --remove-dead").exits(2).says("needs --method flood");
    sandbox.run("score absent.sgf").exits(1).says("absent.sgf");
    sandbox.write("game.gib", "\\HS\r\n\\[GAMEBLACKNAME=a\\]");
    sandbox.run("score game.gib").exits(1).says("Tygem's format, GIB; convert it to SGF");
    sandbox.write("twice.sgf", "(;SZ[9];B[ee];W[ee])");
    sandbox.run("score twice.sgf").exits(1).says("E5 is occupied; --move 1 gives");
    sandbox.run("score twice.sgf --move 1").exits(0).says("twice.sgf:1: no komi is given");
}
