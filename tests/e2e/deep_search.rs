//! Deep searches on a cluster: sharing slots, and workers that come and go.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use plygrid_api::v1::analyse_position_request::Position;
use plygrid_api::v1::analysis_service_client::AnalysisServiceClient;
use plygrid_api::{Address, v1};
use plygrid_testkit::{free_port, program, wait_until};
use tonic::{Code, Request, Status};

use crate::cluster::allergic_engine;
use crate::harness::{Process, Sandbox, metric};
use crate::position::last_update;

/// Waits until the newest update says that `slots` are at work.
#[track_caller]
fn await_slots(search: &Process, slots: usize) {
    let expected = format!("\"slots\":{slots},");
    wait_until(&expected, || search.stdout().lines().last().is_some_and(|l| l.contains(&expected)));
}

#[test]
fn a_running_search_takes_on_workers_and_survives_their_loss() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache off");
    for (multipv, lines) in [("1", 1), ("3", 3), ("all", 20)] {
        let first = sandbox.worker(&url, "--slots 1 --engine builtin");
        let search = sandbox
            .spawn(&format!("position --infinite --multipv {multipv} --json --server {url}"));
        await_slots(&search, 1);
        let _second = sandbox.worker(&url, "--slots 2 --engine builtin");
        await_slots(&search, 3);
        drop(first);
        await_slots(&search, 2);
        search.signal("INT");
        last_update(&search.wait().exits(130), lines);
    }
}

#[test]
fn a_vote_for_one_line_or_a_few_takes_more_than_sixteen_slots() {
    let sandbox = Sandbox::new();
    let (server, url) = sandbox.serve("--slots 24 --hash 1 --engine builtin --cache off");
    server.await_stderr("worker joined", 1);
    for lines in [1, 3] {
        let run =
            sandbox.run(&format!("position --nodes 20000 --multipv {lines} --json --server {url}"));
        assert_eq!(last_update(&run.exits(0), lines)["slots"], 24);
    }
}

#[test]
fn identical_requests_share_a_search_and_others_share_the_slots() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 4 --engine builtin --cache off");
    let start =
        |flags: &str| sandbox.spawn(&format!("position --infinite --json --server {url} {flags}"));
    let first = start("");
    await_slots(&first, 4);
    let twin = start("");
    await_slots(&twin, 4);
    drop(first);
    let narrow = start("--moves e4 --width 1");
    await_slots(&narrow, 1);
    await_slots(&twin, 3);
    drop(narrow);
    await_slots(&twin, 4);
}

#[test]
fn an_endless_search_gives_up_its_slots_once_it_has_a_proof() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 4 --engine builtin --cache off");
    let mate_in_one = format!("position --moves 'f3 e5 g4' --infinite --json --server {url}");
    let mut search = sandbox.spawn(&mate_in_one);
    await_slots(&search, 0);
    assert!(search.is_running());
}

#[test]
fn a_batch_is_pre_empted_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 2 --engine stockfish --cache off");
    let endless = sandbox.spawn(&format!("analyse famous.pgn --depth 99 --server {url}"));
    endless.await_stderr("Analysing", 1);
    sandbox.run(&format!("position --depth 5 --server {url}")).exits(0);
    drop(endless);

    let analyse = format!("analyse famous.pgn --nodes 3000 --server {url}");
    let undisturbed = sandbox.run(&analyse).output();
    let mut batch = sandbox.spawn(&analyse);
    for _ in (0..40).take_while(|_| batch.is_running()) {
        sandbox.run(&format!("position --movetime 30 --server {url}")).exits(0);
        std::thread::sleep(Duration::from_millis(200));
    }
    assert_eq!(batch.wait().output(), undisturbed);
}

#[test]
fn an_endless_search_on_the_only_slot_starves_nobody() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 1 --engine builtin --cache off");
    let endless = sandbox.spawn(&format!("position --infinite --json --server {url}"));
    await_slots(&endless, 1);
    sandbox.run(&format!("position --moves d4 --depth 3 --server {url}")).exits(0);
    sandbox.run(&format!("analyse famous.pgn --games 1 --nodes 100 --server {url}")).exits(0);
}

#[test]
fn a_position_that_crashes_the_engine_ends_in_an_error() {
    let sandbox = Sandbox::new();
    allergic_engine(&sandbox, "*7P/PPPPPPP1*");
    let run = sandbox.run("position --moves h3 --engine ./allergic --depth 5 --slots 2");
    run.exits(1).says("the engine failed 3 times");
}

/// The updates of a call, and the status that ended it, if that was not OK.
async fn call(
    url: &str,
    request: Request<v1::AnalysePositionRequest>,
) -> (Vec<v1::AnalysePositionResponse>, Option<Status>) {
    let mut client =
        AnalysisServiceClient::new(url.parse::<Address>().unwrap().connection().unwrap());
    let mut updates = Vec::new();
    let read = async {
        let mut stream = client.analyse_position(request).await?.into_inner();
        while let Some(update) = stream.message().await? {
            updates.push(update);
        }
        Ok(())
    };
    let status = read.await.err();
    (updates, status)
}

#[tokio::test]
async fn a_deadline_ends_a_search_and_an_empty_request_ends_by_itself() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 1 --engine builtin --cache off");
    let mut endless =
        Request::new(v1::AnalysePositionRequest { infinite: true, ..Default::default() });
    endless.set_timeout(Duration::from_secs(2));
    assert_eq!(call(&url, endless).await.1.unwrap().code(), Code::DeadlineExceeded);

    let (updates, status) = call(&url, Request::new(v1::AnalysePositionRequest::default())).await;
    assert!(status.is_none() && updates.len() > 2, "{status:?}");
    assert_eq!(updates.iter().position(|update| update.r#final), Some(updates.len() - 1));
}

#[tokio::test]
async fn a_bad_request_names_its_field_before_any_engine_is_needed() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache off");
    let chess = |fen: &str, moves: &[&str]| {
        let moves = moves.iter().map(ToString::to_string).collect();
        let position =
            Some(Position::Chess(v1::Chess { fen: fen.to_owned(), moves, chess960: false }));
        v1::AnalysePositionRequest { position, ..Default::default() }
    };
    let limit = |nodes| Some(v1::Limit { nodes: Some(nodes), ..Default::default() });
    let start = || chess("", &[]);
    for (request, message) in [
        (chess("k7/8 w", &[]), "chess.fen: malformed FEN: the board has 2 ranks"),
        (chess("kR6/8/8/8/8/8/8/K7 w", &[]), "chess.fen: impossible position: the side not to"),
        (chess("", &["e2e4", "e2e4"]), "chess.moves[1]: e2e4 is illegal"),
        (
            v1::AnalysePositionRequest { only: vec!["O-O".into()], ..start() },
            "only[0]: O-O is illegal",
        ),
        (
            v1::AnalysePositionRequest { limit: limit(0), ..start() },
            "limit.nodes: 0 is not in 1 to",
        ),
        (v1::AnalysePositionRequest { limit: limit(9), infinite: true, ..start() }, "infinite: "),
    ] {
        let status = call(&url, Request::new(request)).await.1.unwrap();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert!(status.message().starts_with(message), "{status}");
    }
}

#[test]
fn small_requests_cost_a_long_search_on_the_only_slot_nothing() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 1 --engine builtin --cache off");
    let endless = sandbox.spawn(&format!("position --infinite --json --server {url}"));
    await_slots(&endless, 1);
    for _ in 0..4 {
        std::thread::sleep(Duration::from_millis(400));
        sandbox.run(&format!("position --moves d4 --depth 3 --server {url}")).exits(0);
    }
    assert_eq!(metric(&url, "task_retries_total{reason=\"preempted\"}"), Some(0.0));
}

#[test]
fn after_a_restart_a_timed_search_goes_on_with_the_time_that_it_had_left() {
    let (sandbox, address) = (Sandbox::new(), format!("127.0.0.1:{}", free_port()));
    let logged = format!("#!/bin/sh\ntee -a told | {}\n", program("stockfish").display());
    sandbox.write("logged", logged);
    fs::set_permissions(sandbox.path("logged"), Permissions::from_mode(0o755)).unwrap();
    let serve = || sandbox.spawn(&format!("serve --listen {address} --slots 0 --cache off"));
    let server = serve();
    let _worker = sandbox.worker(&address, "--slots 1 --engine ./logged");
    let search = sandbox.spawn(&format!("position --movetime 3000 --json --server {address}"));
    search.await_stdout("depth", 1);
    std::thread::sleep(Duration::from_millis(1500));
    drop(server);
    let _server = serve();
    let updates = search.wait().exits(0).json_lines();
    assert!(updates.is_sorted_by_key(|update| update["depth"].as_u64()));
    let told = sandbox.read("told");
    let last = told.rsplit("movetime ").next().unwrap().split_whitespace().next().unwrap();
    assert!(last.parse::<u32>().unwrap() <= 1500, "{told}");
}
