//! The data in `analyse -o report.html`. The browser's tests look at the page.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::GzDecoder;
use plygrid_testkit::RedisServer;
use serde_json::{Value, json};

use crate::harness::{FAMOUS, Sandbox};

const WORK: &str = "--engine builtin --nodes 1000 --cache off";
const HOSTILE: &str = "</script><script>alert(1)</script><!--";
const FOOL: &str = "1. f3 e5 2. g4 Qh4# 0-1\n\n";

fn block<'a>(report: &'a str, id: &str) -> &'a str {
    let (_, rest) = report.split_once(&format!(" id=\"{id}\">")).expect(id);
    rest.split_once("</script>").unwrap().0
}

fn overview(report: &str) -> Value {
    serde_json::from_str(block(report, "report")).unwrap()
}

fn game(report: &str, index: &Value) -> Value {
    let packed = BASE64_STANDARD.decode(block(report, &format!("game-{index}"))).unwrap();
    let mut json = String::new();
    GzDecoder::new(packed.as_slice()).read_to_string(&mut json).unwrap();
    serde_json::from_str(&json).unwrap()
}

fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn a_report_says_what_json_lines_says_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let event = "é".repeat(5000);
    let hostile = format!("[White \"{HOSTILE}\"]\n[Event \"{event}\"]\n\n{{{HOSTILE}}} {FOOL}");
    sandbox.write("in.pgn", format!("{hostile}[White \"Bad\"]\n\n1. e5 *\n\n{FAMOUS}"));
    let lines = sandbox.run(&format!("analyse in.pgn {WORK} --format jsonl")).exits(3).json_lines();
    sandbox.run(&format!("analyse in.pgn {WORK} -o report.html")).exits(3);
    let report = sandbox.read("report.html");
    assert!(!report.contains("<script>alert") && report.contains("default-src 'none'"));

    let overview = overview(&report);
    assert_eq!(
        json!(["game", "games", "rejected", "engine", "more_players"].map(|key| &overview[key])),
        json!(["chess", lines.len() - 1, 1, lines[0]["engine"], false])
    );
    assert_eq!(overview["rejects"], json!([lines[1]]));
    let (heading, first) = (&overview["headings"][0], game(&report, &json!(0)));
    assert_eq!([&heading["white"]["name"], &first["comment"]], [HOSTILE; 2]);
    assert_eq!([&heading["event"], &first["event"]], [&event[..100], &event[..]]);
    let players = overview["players"].as_array().unwrap();
    let player = players.iter().find(|player| player["name"] == HOSTILE).unwrap();
    for key in ["accuracy", "inaccuracy", "mistake", "blunder"] {
        assert_eq!(player[key], lines[0]["white"][key]);
    }

    assert_eq!(each(&overview["headings"], "index").len(), lines.len() - 1);
    for line in lines.iter().filter(|line| line["error"].is_null()) {
        let game = game(&report, &line["index"]);
        for key in ["san", "uci", "fen", "eval", "loss", "verdict", "uncertain"] {
            assert_eq!(each(&game["moves"], key), each(&line["moves"], key), "{key}");
        }
    }
    let mistakes = overview["mistakes"].as_array().unwrap();
    assert!(mistakes.len() > 3 && mistakes.iter().map(|m| m["loss"].as_f64()).rev().is_sorted());
    for mistake in mistakes {
        let ply = mistake["ply"].as_u64().unwrap() as usize;
        let played = &game(&report, &mistake["index"])["moves"][ply - 1];
        for key in ["number", "side", "loss", "verdict"] {
            assert_eq!(mistake[key], played[key]);
        }
        assert_eq!(
            [&mistake["move"], &mistake["best"]],
            [&played["san"], &played["line"][0]["san"]]
        );
    }
}

#[test]
fn past_the_limit_a_game_is_held_only_for_its_mistakes_and_all_are_counted() {
    let sandbox = Sandbox::new();
    let quiet = |number| format!("[White \"Player {}\"]\n\n1. e4 *\n\n", number % 300);
    let (quiet, broken): (String, _) = ((0..1005).map(quiet).collect(), "1. e5 *\n\n".repeat(101));
    let blunders = format!("[White \"Player 0\"]\n\n{FOOL}").repeat(60);
    let worse = "1. e4 e5 2. Nf3 Qh4 3. a3 Qxe4+ *\n\n";
    sandbox.write("in.pgn", format!("{broken}{quiet}{blunders}{worse}"));
    let work = "--engine builtin --depth 3 --effort even --cache off";
    let run = sandbox.run(&format!("analyse in.pgn {work} --format html")).exits(3);
    let overview = overview(&run.stdout);
    assert_eq!(
        json!(["games", "rejected", "limit", "more_players", "exact"].map(|key| &overview[key])),
        json!([1066, 101, 1000, true, true])
    );
    let lengths = ["players", "mistakes", "rejects"].map(|key| each(&overview[key], "").len());
    assert_eq!(lengths, [200, 50, 100]);
    let top = &overview["players"][0];
    assert_eq!(json!([top["name"], top["games"], top["blunder"]]), json!(["Player 0", 64, 60]));

    let mut worst = each(&overview["mistakes"], "index");
    worst.sort_by_key(Value::as_u64);
    worst.dedup();
    assert_eq!(worst.last().unwrap(), 1166, "it pushes earlier games out");
    let held: Vec<_> = (101..1101).map(Value::from).chain(worst).collect();
    assert_eq!(each(&overview["headings"], "index"), held);
    assert_eq!(run.stdout.matches("text/plain\" id=\"game-").count(), held.len());
    assert_eq!(game(&run.stdout, &json!(1166))["moves"][3]["san"], "Qh4");
    run.says(&format!("the report leaves out {} of 1066 games", 1066 - held.len()));
}

#[test]
fn a_report_on_go_has_candidates_and_the_score() {
    let sandbox = Sandbox::new();
    // Two large groups share their last liberty at C3, and Black passes.
    let race = "(;SZ[5]RU[Chinese]KM[0.5]PB[Player 1]AB[aa:eb][ac][bc]AW[ad:ee][dc][ec];B[];W[cc])";
    sandbox.write("in.sgf", format!("{race}(;SZ[9];B[ee])"));
    let analyse = "analyse in.sgf --engine builtin --cache off";
    let lines = sandbox.run(&format!("{analyse} --format jsonl")).exits(0).json_lines();
    sandbox.run(&format!("{analyse} -o report.htm")).exits(0);
    let report = sandbox.read("report.htm");
    let (overview, race) = (overview(&report), game(&report, &json!(0)));
    let worst = &overview["mistakes"][0];
    assert_eq!(
        json!([overview["game"], worst["move"], worst["best"], overview["players"][0]["blunder"]]),
        json!(["go", "pass", "C3", 1])
    );
    assert_eq!(each(&race["moves"], "captured")[1].as_array().unwrap().len(), 12);
    let score = sandbox.run("score in.sgf --json").exits(0).json_lines();
    assert_eq!(race["score"], score[0]);

    let opening = &game(&report, &json!(1))["moves"][0];
    assert_eq!(opening["candidates"], lines[1]["moves"][0]["candidates"]);
    let playouts = each(&opening["candidates"], "playouts");
    assert!(playouts.len() == 5 && playouts.iter().map(Value::as_u64).rev().is_sorted());
    assert_eq!(opening["candidates"][0]["move"], opening["line"][0]["move"]);
}

#[test]
fn a_file_a_pipe_and_a_job_give_the_same_bytes_and_parts_are_refused() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    sandbox.write("in.pgn", FAMOUS);
    let piped = sandbox.run(&format!("analyse in.pgn {WORK} --format html --slots 1")).output();
    sandbox.run(&format!("analyse in.pgn {WORK} -o file.html")).exits(0);
    let (_server, url) =
        sandbox.serve(&format!("--engine builtin --redis {} --storage store", redis.url()));
    let submit = format!("job submit in.pgn {WORK} --part-games 2 --server {url}");
    let id = sandbox.run(&submit).output();
    sandbox.run(&format!("job fetch {} --wait -o job.html --server {url}", id.trim())).exits(0);
    assert!(sandbox.read("file.html") == piped && sandbox.read("job.html") == piped);

    for refused in [format!("analyse in.pgn {WORK} -o parts/"), submit] {
        sandbox.run(&format!("{refused} --format html")).exits(2).says("html is one file");
    }
    assert!(!sandbox.path("parts").exists());
}

#[test]
fn a_folders_own_page_is_not_taken_for_an_earlier_part() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", FOOL);
    sandbox.run(&format!("analyse in.pgn {WORK} -o parts/")).exits(0);
    sandbox.write("parts/part-000000.html", "mine");
    sandbox.run(&format!("analyse in.pgn {WORK} -o parts/")).exits(0);
    assert_eq!(sandbox.read("parts/part-000000.html"), "mine");
}
