//! `analyse`, `check` and jobs on SGF.

use std::fs::{self, File};
use std::io::Write;

use parquet::file::reader::SerializedFileReader;
use plygrid_api::v1;
use plygrid_api::v1::analyse_games_request::Games;
use plygrid_api::v1::analyse_games_response::Event;
use plygrid_api::v1::analysis_service_client::AnalysisServiceClient;
use plygrid_testkit::{RedisServer, wait_until};
use serde_json::json;
use tokio_stream::StreamExt;

use crate::harness::Sandbox;

const GAMES: &str = include_str!("../../examples/small-games.sgf");
const BROKEN: &str = "(;PB[Bad]\nSZ[21];B[aa]\n;W[aa])\n";
const QUICK: &str = "--engine builtin --playouts 10 --cache off";

/// `go.sgf` has the two examples, and `in.sgf` a broken game before them.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("go.sgf", GAMES);
    sandbox.write("in.sgf", format!("{BROKEN}{GAMES}"));
    sandbox
}

#[test]
fn a_fleet_gives_the_bytes_of_one_slot_and_the_cache_searches_nothing_twice() {
    let sandbox = sandbox();
    let alone = sandbox.run(&format!("analyse go.sgf {QUICK} --slots 1")).says("Béa").output();
    let (_server, url) = sandbox.serve("--slots 0 --cache cache.db");
    let _workers =
        [1, 2].map(|slots| sandbox.worker(&url, &format!("--engine builtin --slots {slots}")));
    assert_eq!(sandbox.run(&format!("analyse go.sgf {QUICK} --server {url}")).output(), alone);

    for (hits, nodes) in [(0, 500), (50, 0)] {
        let cached = format!("analyse go.sgf --playouts 10 --server {url} --summary s.json");
        assert_eq!(sandbox.run(&cached).output(), alone);
        let summary = sandbox.json("s.json");
        assert_eq!(
            ["positions", "cache_hits", "nodes"].map(|key| &summary[key]),
            [50, hits, nodes]
        );
    }
}

#[test]
fn sgf_keeps_all_it_had_and_a_second_analysis_replaces_the_first() {
    let sandbox = sandbox();
    sandbox
        .run(&format!("analyse in.sgf {QUICK} -o out.sgf"))
        .exits(3)
        .says("in.sgf:2: game 1: the size 21");
    let first = sandbox.read("out.sgf");
    for kept in ["PB[Bad]", "PW[Béa]", "C[A cut.\n\nplygrid: Black wins", "(;W[cb])"] {
        assert!(first.contains(kept), "{kept}: {first}");
    }
    assert_eq!(first.matches("SBKV[").count(), 48);
    assert_eq!(sandbox.run(&format!("analyse out.sgf {QUICK}")).exits(3).stdout, first);
    let kept = sandbox.run("analyse out.sgf --engine builtin --cache off --existing-evals keep");
    assert_eq!(kept.exits(3).says("2 kept").stdout, first);
}

#[test]
fn passing_up_the_capture_that_decides_the_game_is_a_blunder() {
    let sandbox = sandbox();
    // Two large groups share their last liberty at C3, and Black passes.
    sandbox.write(
        "race.sgf",
        "(;SZ[5]RU[Chinese]KM[0.5]AB[aa:eb][ac][bc]AW[ad:ee][dc][ec];B[];W[cc])",
    );
    let run = sandbox.run("analyse race.sgf --engine builtin --cache off --format jsonl").exits(0);
    let game = &run.json_lines()[0];
    let [pass, capture] = [0, 1].map(|ply| &game["moves"][ply]);
    assert_eq!([&pass["move"], &pass["best"], &pass["verdict"]], ["pass", "C3", "blunder"]);
    assert!(pass["eval"]["win"].as_f64() < Some(0.4) && pass["eval"]["lead"].as_f64() < Some(0.0));
    assert_eq!((&capture["loss"], &capture["verdict"]), (&json!(0.0), &json!(null)));
    assert_eq!((&game["black"]["blunder"], &game["effort"]), (&json!(1), &json!("90 playouts")));
}

/// Black is far ahead, and the seven stones in the corner live if Black plays B1.
const LOPSIDED: &str = "(;SZ[9]RU[Chinese]KM[-150.5]AB[ah:dh][di][ag][bg]AW[af:cf][cg:eg][eh][ei][ec][gg][cc][gc][ge][hh][bb][hb];B[ia];W[bi])";

#[test]
fn a_decided_game_shows_its_blunder_by_points_with_the_group_that_dies() {
    let sandbox = sandbox();
    sandbox.write("won.sgf", LOPSIDED);
    let analyse = "analyse won.sgf --engine builtin --cache cache.db";
    let game = sandbox.run(&format!("{analyse} --format jsonl")).exits(0).json_lines().remove(0);
    let tenuki = &game["moves"][0];
    assert!(tenuki["loss"].as_f64() < Some(1.0) && tenuki["lead_loss"].as_f64() > Some(12.0));
    assert_eq!([&tenuki["verdict"], &tenuki["best"]], ["blunder", "B1"]);
    let group = &tenuki["reason"]["groups"][0];
    assert_eq!([&group["side"], &group["after"]], ["black", "dead"], "{group}");
    assert!(game["black"]["accuracy"].as_f64() < Some(50.0));
    let corner = |ply: usize| game["moves"][ply]["ownership"][7][0].as_f64().unwrap();
    assert!(corner(0) < -0.4 && corner(1) < -0.4, "{game}");

    // This one comes from the cache.
    let sgf = sandbox.run(analyse).output();
    assert!(sgf.contains(": blunder. Black's group at B2 (7 stones) dies. Best: B1"), "{sgf}");
}

#[test]
fn json_and_the_tables_say_the_same_of_the_chosen_games_and_plies() {
    let sandbox = sandbox();
    let analyse = format!("analyse in.sgf {QUICK} --plies 3-4 --player aki --since 2025");
    let lines = sandbox.run(&format!("{analyse} --format jsonl")).exits(3).json_lines();
    let [broken, game] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!(broken["error"]["line"], 2);
    assert_eq!(
        json!([game["index"], game["tags"]["PB"], game["handicap"]]),
        json!([2, "Carlos", 2])
    );
    let win = game["moves"][0]["eval"]["win"].as_f64().unwrap();

    sandbox.run(&format!("{analyse} -o out.csv")).exits(3);
    let table = sandbox.read("out.csv");
    let row = format!("\n2,Example,2025,2025-01-11,Aki,Carlos,,,B+R,9,3,white,E5,opening,{win:?},");
    assert!(table.contains(&row) && table.lines().count() == 3, "{table}");
    assert!(sandbox.read("out.games.csv").contains(",9,0.5,japanese,2,14,"));
    assert!(sandbox.read("out.rejects.csv").contains("the size 21"));

    sandbox.run(&format!("{analyse} -o parts/")).exits(3);
    let part = File::open(sandbox.path("parts/moves/part-000000.parquet")).unwrap();
    let row = SerializedFileReader::new(part).unwrap().into_iter().next().unwrap().unwrap();
    assert!(row.to_string().contains("ply: 3, side: \"white\", move: \"E5\""), "{row}");
}

#[test]
fn go_is_known_by_content_in_a_pipe_an_archive_and_a_folder() {
    let sandbox = sandbox();
    sandbox.write("packed", zstd::encode_all(GAMES.as_bytes(), 1).unwrap());
    let analyse = "--engine builtin --cache off --plies 14-14";
    let expected = sandbox.run(&format!("analyse go.sgf {analyse}")).output();
    let mut piped = sandbox.command(&format!("analyse - {analyse}"));
    piped.stdin(File::open(sandbox.path("packed")).unwrap());
    assert_eq!(sandbox.start(&mut piped).wait().output(), expected);

    fs::create_dir(sandbox.path("folder")).unwrap();
    let mut zip = zip::ZipWriter::new(File::create(sandbox.path("folder/a.zip")).unwrap());
    zip.start_file("a.SGF", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(GAMES.as_bytes()).unwrap();
    zip.finish().unwrap();
    assert_eq!(sandbox.run(&format!("analyse folder {analyse}")).output(), expected);
    sandbox.write("folder/b.sgf", GAMES);
    assert_eq!(sandbox.run("check folder").output(), "4 games with 96 plies, 0 rejected\n");
}

#[test]
fn what_belongs_to_the_other_game_is_refused() {
    let sandbox = sandbox();
    for (args, message) in [
        ("go.sgf --nodes 5", "--nodes is for chess"),
        ("go.sgf --movetime 5 --playouts 5", "--movetime is for chess"),
        ("famous.pgn --playouts 5", "--playouts is for Go"),
        ("go.sgf -o out.pgn", "not as pgn"),
        ("famous.pgn --format sgf", "not as sgf"),
        ("go.sgf --openings x", "--openings is for chess"),
    ] {
        sandbox.run(&format!("analyse {args}")).exits(2).says(message);
    }
    sandbox.run("check famous.pgn go.sgf").exits(3).says("go.sgf:1: game 1: this is SGF");
    let mixed = sandbox.run(&format!("analyse go.sgf famous.pgn {QUICK} --plies 1-1"));
    mixed.exits(3).says("famous.pgn:1: game 1: this is not SGF").says("Analysed 2 games");
}

#[test]
fn a_killed_run_goes_on_and_comes_to_the_same_bytes() {
    let sandbox = sandbox();
    sandbox.write("many.sgf", format!("{BROKEN}{}", GAMES.repeat(12)));
    let analyse = format!("analyse many.sgf {QUICK} --slots 1");
    let run = sandbox.spawn(&format!("{analyse} -o out.sgf"));
    let part = sandbox.path("out.sgf.checkpoint/part-000000");
    wait_until("the checkpoint grows", || part.metadata().is_ok_and(|part| part.len() > 2000));
    drop(run);
    sandbox.run(&format!("{analyse} -o out.sgf")).exits(3).says("Resuming from the checkpoint");
    let once = sandbox.run(&format!("analyse go.sgf {QUICK}")).output();
    assert!(sandbox.read("out.sgf").ends_with(&format!(";W[aa])\n{}", once.repeat(12))));
}

#[test]
fn a_job_gives_what_analyse_gives() {
    let (sandbox, redis) = (sandbox(), RedisServer::start());
    let (_server, url) = sandbox
        .serve(&format!("--engine builtin --slots 1 --redis {} --storage store", redis.url()));
    let job = |args: &str| sandbox.run(&format!("job {args} --server {url}"));
    let id = job(&format!("submit in.sgf {QUICK} --part-games 2")).output();
    for format in ["", "--format jsonl", "--format csv"] {
        let fetched = job(&format!("fetch {id} --wait {format}")).exits(3).stdout;
        assert_eq!(fetched, sandbox.run(&format!("analyse in.sgf {QUICK} {format}")).stdout);
    }
    job(&format!("fetch {id} --format pgn")).exits(2).says("not as pgn");
}

#[test]
fn a_position_is_taken_from_a_file() {
    let sandbox = sandbox();
    let run = sandbox.run(&format!("position go.sgf --move 28 --only D7 --json {QUICK}")).exits(0);
    assert_eq!(run.json_lines().last().unwrap()["lines"][0]["move"], "D7");
    sandbox.run("position go.sgf --move 35").exits(2).says("go.sgf has 34 moves");
    sandbox.write("cut.sgf", "(;SZ[9];B[aa]\n;W[aa];B[bb])");
    for beyond in ["", "--move 2"] {
        let refused = sandbox.run(&format!("position cut.sgf {beyond}")).exits(1);
        refused.says("cut.sgf:2: move 2 (White): A9 is occupied; --move 1 gives");
    }
    let before = sandbox.run(&format!("position cut.sgf --move 1 {QUICK}"));
    assert!(before.says("warning: cut.sgf:1: no komi").output().contains("White to move"));
}

#[tokio::test]
async fn the_api_takes_sgf_and_moves_and_rejects_chess_among_them() {
    let sandbox = sandbox();
    let (_server, channel) = crate::grpc::server(&sandbox);
    let limit = Some(v1::Limit { playouts: Some(50), ..Default::default() });
    let mut settings = Some(v1::BatchSettings { limit, ..Default::default() });
    let requests = [
        Games::Sgf("(;SZ[9];B[ee])".to_owned()),
        Games::Go(v1::Go { size: 5, ..Default::default() }),
        Games::Chess(v1::Chess::default()),
    ]
    .map(|games| v1::AnalyseGamesRequest {
        settings: settings.take(),
        games: Some(games),
        report_progress: false,
    });
    let call =
        AnalysisServiceClient::new(channel).analyse_games(tokio_stream::iter(requests)).await;
    let outcome = |response: Result<v1::AnalyseGamesResponse, _>| match response.unwrap().event? {
        Event::Analysed(v1::AnalysedGame { index, sgf, go, .. }) => {
            Some((index, sgf.contains("B[ee]SBKV["), go?.position.is_some()))
        }
        Event::Rejected(game) => Some((game.index, game.message.contains("another kind"), false)),
        _ => None,
    };
    let mut outcomes: Vec<_> = call.unwrap().into_inner().filter_map(outcome).collect().await;
    outcomes.sort();
    assert_eq!(outcomes, [(0, true, false), (1, false, true), (2, true, false)]);
}
