//! Positions with a known value go through `plygrid position`.

use std::fs;

use plygrid_testkit::corpus;
use serde_json::{Value, json};

use crate::harness::Sandbox;

/// The final evaluation of `fen`, and the sign that turns it into the view of the side to move.
fn evaluate(sandbox: &Sandbox, fen: &str, flags: &str) -> (Value, i64) {
    let run = sandbox.run(&format!("position '{fen}' --json {flags}")).exits(0);
    (run.json_lines().pop().unwrap()["eval"].take(), if fen.contains(" w ") { 1 } else { -1 })
}

#[test]
fn short_mates_have_the_right_distance_and_sign_on_one_slot_and_on_eight() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 8 --engine builtin --cache off");
    let suite = fs::read_to_string(corpus("suites/mates2000.epd")).unwrap();
    let mates = suite.lines().map(|line| {
        let (fen, rest) = line.split_once(" bm #").unwrap();
        (fen, rest.split(';').next().unwrap().parse::<i64>().unwrap())
    });
    let short: Vec<_> = mates.filter(|(_, moves)| moves.abs() <= 3).collect();
    assert!(short.len() > 10);
    for (fen, moves) in short {
        for width in [1, 8] {
            let flags = format!("--nodes 10000000 --width {width} --server {url}");
            let (eval, sign) = evaluate(&sandbox, fen, &flags);
            assert_eq!(eval, json!({"mate": sign * moves}), "{fen} on {width} slots");
        }
    }
}

#[test]
fn four_piece_endings_get_their_exact_result() {
    let sandbox = Sandbox::new();
    let tables = corpus("syzygy");
    let flags = format!("--slots 2 --engine builtin --cache off --syzygy '{}'", tables.display());
    let (_server, url) = sandbox.serve(&flags);
    let probes = fs::read_to_string(corpus("suites/syzygy-probes.csv")).unwrap();
    let rows = probes.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>());
    let men = |fen: &str| fen.split(' ').next().unwrap().matches(char::is_alphabetic).count();
    let small: Vec<_> = rows.filter(|row| men(row[0]) <= 4).collect();
    assert_eq!(small.len(), 200);
    for row in small {
        let (eval, sign) = evaluate(&sandbox, row[0], &format!("--depth 2 --server {url}"));
        let for_white = match (eval["mate"].as_i64(), eval["cp"].as_i64()) {
            (Some(moves), _) => moves.signum(),
            (_, Some(cp)) if cp == 0 || cp.abs() > 15_000 => cp.signum(),
            (None, None) => -sign,
            _ => panic!("{eval} is not exact for {}", row[0]),
        };
        // Wins and losses that the fifty-move rule spoils are 1 and -1, and so draws.
        assert_eq!(sign * for_white, row[1].parse::<i64>().unwrap() / 2, "{}", row[0]);
    }
}

#[test]
fn a_table_win_is_not_served_from_the_cache_when_too_few_moves_are_left() {
    let sandbox = Sandbox::new();
    let flags = format!("--depth 2 --engine builtin --syzygy '{}'", corpus("syzygy").display());
    let at =
        |clock| evaluate(&sandbox, &format!("8/8/8/3k4/8/8/8/KBN5 w - - {clock} 90"), &flags).0;
    assert!(at(0)["cp"].as_i64().unwrap() > 15_000);
    assert_eq!(at(55), json!({"cp": 0}));
}
