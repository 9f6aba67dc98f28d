//! Records of Go as servers write them: odd komi, handicaps, suicide, repetition and set stones.

use std::fs::{self, File};

use plygrid_api::v1;
use plygrid_api::v1::analyse_games_request::Games;
use plygrid_api::v1::analyse_games_response::Event;
use plygrid_api::v1::analysis_service_client::AnalysisServiceClient;
use plygrid_testkit::{RedisServer, wait_until};
use serde_json::{Value, json};
use tokio_stream::StreamExt;

use crate::harness::{Sandbox, get};

const QUICK: &str = "--engine builtin --playouts 20 --cache off";
const FOX_EVEN: &str = "(;SZ[9]KM[0]HA[0]RU[Japanese]AP[foxwq];B[ee];W[cc])\n";
const FOX_HANDICAP: &str = "(;SZ[9]KM[375]HA[0]RU[Chinese]AP[foxwq];B[cg];B[gc];W[gg];B[cc])\n";
/// It can be read only with another komi, and played only under rules that allow suicide.
const UNREADABLE: &str = "(;SZ[5]KM[seven]AB[aa]AW[ca][ab][bb];B[ba];W[aa])\n";
const OVERRIDES: &str = "--komi -2.5 --rules ing";

fn terms(game: &Value) -> Value {
    json!([game["komi"], game["rules"], game["handicap"], game["moves"].as_array().map(Vec::len)])
}

#[test]
fn what_was_assumed_is_told_and_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("fox.sgf", [FOX_EVEN, FOX_HANDICAP].concat());
    let run = sandbox.run(&format!("analyse fox.sgf {QUICK} --format jsonl")).exits(0);
    let games = run.says("fox.sgf:1: game 1: Fox writes KM[0]").says("handicap of 2").json_lines();
    assert_eq!(terms(&games[0]), json!([6.5, "japanese", 0, 2]));
    assert_eq!(terms(&games[1]), json!([0.0, "chinese", 2, 2]));
    assert_eq!([&games[1]["moves"][0]["move"], &games[1]["moves"][0]["side"]], ["G3", "white"]);

    let written = sandbox.run(&format!("analyse fox.sgf {QUICK}")).output();
    for part in ["Japanese rules, komi 6.5, handicap 0.", ";B[gc]\n;W[gg]SBKV["] {
        assert!(written.contains(part), "{part}: {written}");
    }
    let score = sandbox.run("score fox.sgf --playouts 20").says("komi 6.5 is assumed").output();
    assert!(score.ends_with("japanese rules, komi 6.5)\n"), "{score}");
}

#[test]
fn komi_and_rules_are_overridden_by_the_command_over_http_and_in_a_job() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    sandbox.write("in.sgf", [FOX_EVEN, UNREADABLE].concat());
    sandbox.run("check in.sgf").exits(3).says("the komi seven");
    assert!(sandbox.run(&format!("check in.sgf {OVERRIDES}")).output().contains("0 rejected"));
    let run = sandbox.run(&format!("analyse in.sgf {QUICK} {OVERRIDES} --format jsonl")).exits(0);
    let found: Vec<_> = run.json_lines().iter().map(terms).collect();
    assert_eq!(found, [json!([-2.5, "ing", 0, 2]), json!([-2.5, "ing", 0, 2])]);
    assert!(!run.stderr.contains("assumed"), "{}", run.stderr);

    let serve = format!("--engine builtin --slots 1 --redis {} --storage store", redis.url());
    let (_server, url) = sandbox.serve(&serve);
    let job = |args: &str| sandbox.run(&format!("job {args} --server {url}")).output();
    let id = job(&format!("submit in.sgf {QUICK} {OVERRIDES}"));
    assert_eq!(job(&format!("fetch {id} --wait --format jsonl")), run.stdout);

    let body = format!("--data-binary @{}", sandbox.path("in.sgf").display());
    let post = |query| get(&format!("{url}/api/games?name=in.sgf&playouts=20&{query}"), &body);
    assert_eq!(post("komi=-2.5&rules=ing"), (200, run.stdout));
    let (status, refusal) = post("komi=6.3");
    assert!(status == 400 && refusal.contains("komi"), "{refusal}");
    sandbox.run("analyse famous.pgn --komi 6.5").exits(2).says("--komi is for Go");
    sandbox.run("check famous.pgn --komi 6.5").exits(2).says("--komi is for Go");
}

#[tokio::test]
async fn komi_and_rules_are_overridden_over_grpc() {
    let sandbox = Sandbox::new();
    let (_server, channel) = crate::grpc::server(&sandbox);
    let settings = Some(v1::BatchSettings {
        limit: Some(v1::Limit { playouts: Some(20), ..Default::default() }),
        komi: Some(-2.5),
        rules: "ing".to_owned(),
        ..Default::default()
    });
    let request = v1::AnalyseGamesRequest {
        settings,
        games: Some(Games::Sgf(UNREADABLE.into())),
        report_progress: false,
    };
    let call = AnalysisServiceClient::new(channel).analyse_games(tokio_stream::once(request)).await;
    let sgf = |response: Result<v1::AnalyseGamesResponse, _>| match response.unwrap().event? {
        Event::Analysed(game) => Some(game.sgf),
        _ => None,
    };
    let written: String = call.unwrap().into_inner().filter_map(sgf).collect().await;
    assert!(written.contains("Ing rules, komi -2.5") && written.contains("W[aa]SBKV"), "{written}");
}

#[test]
fn a_checkpoint_goes_on_only_with_its_own_komi() {
    let sandbox = Sandbox::new();
    sandbox.write("many.sgf", FOX_EVEN.repeat(400));
    let analyse = format!("analyse many.sgf {QUICK} --slots 1 -o out.jsonl");
    let run = sandbox.spawn(&format!("{analyse} --komi 3"));
    let part = sandbox.path("out.jsonl.checkpoint/part-000000");
    wait_until("the checkpoint grows", || part.metadata().is_ok_and(|part| part.len() > 2000));
    drop(run);
    sandbox.run(&analyse).exits(1).says("--komi");
    sandbox.run(&format!("{analyse} --komi 3")).exits(0).says("Resuming");
    assert_eq!(sandbox.read("out.jsonl").matches("\"komi\":3.0").count(), 400);
}

#[test]
fn suicide_repetition_and_set_stones_reach_the_workers_and_the_review() {
    let sandbox = Sandbox::new();
    let games = [
        "(;SZ[5]KM[7]RU[NZ]AB[aa]AW[ca][ab][bb];B[ba];W[aa])",
        "(;SZ[5]KM[7]RU[Chinese]AB[ba][ab][bc]AW[ca][db][cc][bb];B[cb];W[];B[];W[bb];B[ee])",
        // Black's capture decides the game, until the board is turned into White's.
        "(;SZ[5]KM[0.5]RU[Chinese]AB[aa:eb][ac][bc]AW[ad:ee][dc][ec];B[cc];AW[aa:ec]AE[bb][db];W[];B[])",
    ];
    sandbox.write("odd.sgf", games.join("\n"));
    let (_server, url) = sandbox.serve("--slots 0 --cache c.db");
    let _worker = sandbox.worker(&url, "--engine builtin --slots 1");
    let body = format!("--data-binary @{}", sandbox.path("odd.sgf").display());
    let review = || get(&format!("{url}/api/review?playouts=300"), &body).1;
    let text = review();
    assert_eq!(review(), text);
    let games: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    let [suicide, repetition, edited] = [0, 1, 2].map(|index| &games[index]["moves"]);
    assert_eq!(suicide[0]["captured"], json!(["A5", "B5"]));
    assert!(suicide[1]["eval"].is_object() && repetition[4]["eval"].is_object(), "{text}");
    assert!(
        edited[0]["edits"].as_array().unwrap().contains(&json!({"point": "B4", "stone": null}))
    );
    let wins = [0, 1].map(|ply| edited[ply]["eval"]["win"].as_f64().unwrap());
    assert!(wins[0] > 0.6 && wins[1] < 0.1, "{wins:?}");
    assert_eq!([&edited[0]["verdict"], &edited[1]["verdict"]], [&Value::Null; 2]);
}

/// Release 53f9d60 took Fox's komi and handicap moves at their word, and cut the last game in two.
#[test]
fn a_released_checkpoint_keeps_the_reading_that_its_reviews_are_of() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("out.jsonl.checkpoint")).unwrap();
    sandbox
        .write("out.jsonl.checkpoint/manifest.json", include_str!("../released/go/manifest.json"));
    sandbox.write("out.jsonl.checkpoint/part-000000", include_bytes!("../released/go/part-000000"));
    sandbox.write("in.sgf", [include_str!("../released/go/games.sgf"), FOX_EVEN].concat());
    let mut command = sandbox.command(&format!("analyse - {QUICK} -o out.jsonl"));
    let run = sandbox.start(command.stdin(File::open(sandbox.path("in.sgf")).unwrap())).wait();
    run.exits(3).says("Resuming");
    let written = sandbox.read("out.jsonl");
    let rest = written.strip_prefix(include_str!("../released/go/analysed.jsonl"));
    assert!(rest.is_some_and(|rest| rest.starts_with("{\"index\":6,\"tags\"")), "{written}");
    assert!(!written.contains("ownership"), "the rest was not searched by playouts: {written}");
}
