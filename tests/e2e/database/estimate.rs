use super::QUICK;
use crate::harness::Sandbox;

#[test]
fn an_estimate_counts_what_would_be_analysed_and_writes_no_output() {
    let sandbox = Sandbox::new();
    sandbox.write("more.pgn", "1. e5 *\n\n1. e4 e5 2. Nf3 *\n");
    let flags = format!("{QUICK} --slots 2 -o out.pgn --summary estimate.json");
    let text = sandbox.run(&format!("analyse famous.pgn more.pgn --estimate {flags}")).output();
    assert!(
        text.starts_with("Games       5, and 1 that would not be analysed\nPositions   205\n"),
        "{text}"
    );
    assert!(text.contains("on 2 slots") && text.contains("at 1000 nodes"), "{text}");
    let estimate = sandbox.json("estimate.json");
    assert_eq!([&estimate["games"], &estimate["positions"], &estimate["slots"]], [5, 205, 2]);
    assert!(!sandbox.path("out.pgn").exists() && !sandbox.path("out.pgn.checkpoint").exists());
}

#[test]
fn an_estimate_on_a_cluster_is_for_its_slots() {
    let sandbox = Sandbox::new();
    let (server, url) = sandbox.serve("--engine builtin --slots 3");
    server.await_stderr("worker joined", 1);
    let run = sandbox.run(&format!("analyse famous.pgn --estimate --limit 1 --server {url}"));
    let text = run.output();
    assert!(text.contains("100000 nodes, adaptive") && text.contains("on 3 slots"), "{text}");
    assert!(text.contains("Trial       1 game at 20000 nodes"), "{text}");
}
