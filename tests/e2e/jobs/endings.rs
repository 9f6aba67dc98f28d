//! What a job keeps when it is stopped, and how one ends that cannot succeed.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use plygrid_testkit::program;
use serde_json::Value;

use super::{Cluster, WORK};
use crate::harness::{Process, get};

const SLOW_WORK: &str = "forty.pgn --nodes 100 --cache off";

/// A coordinator, and a worker whose engine hangs after h3 while the file `hold` exists.
fn sticky_fleet(cluster: &Cluster) -> (Process, Process) {
    let sandbox = &cluster.sandbox;
    let script = format!(
        "#!/bin/sh\nwhile read -r line; do\n\
         case $line in *7P/PPPPPPP1*|*N1P/PP1P1PP1*|*h2h3*) while [ -e {} ]; do sleep 0.05; done;; esac\n\
         echo \"$line\"\ndone | {}\n",
        sandbox.path("hold").display(),
        program("stockfish").display()
    );
    sandbox.write("sticky", script);
    fs::set_permissions(sandbox.path("sticky"), Permissions::from_mode(0o755)).unwrap();
    sandbox.write("hold", "");
    let server = cluster.serve("--slots 0");
    (server, sandbox.worker(&cluster.address, "--engine ./sticky --slots 6 --hash 1"))
}

/// A job of 40 games in two parts that hangs on game 26. The 25 games before that one get done, and
/// the 10 of the second part.
fn stuck_job(cluster: &Cluster) -> (Process, Process, String) {
    let games = |count| "1. e4 e5 *\n\n".repeat(count);
    cluster.sandbox.write("forty.pgn", format!("{}1. h3 *\n\n{}", games(25), games(14)));
    let (server, worker) = sticky_fleet(cluster);
    let submit = format!("submit {SLOW_WORK} --part-games 30 --format jsonl");
    let id = cluster.job(&submit).output().trim().to_owned();
    cluster.await_status(&id, "35 games are done", |job| job["games_done"] == 35);
    (server, worker, id)
}

fn indexes(lines: &str) -> Vec<u64> {
    let index = |line| serde_json::from_str::<Value>(line).unwrap()["index"].as_u64().unwrap();
    lines.lines().map(index).collect()
}

/// What a reader of `output/*.jsonl` finds.
fn in_output(cluster: &Cluster, id: &str) -> Vec<u64> {
    let files = fs::read_dir(cluster.sandbox.path(&format!("store/jobs/v1/{id}/output"))).unwrap();
    let read = |file: std::io::Result<fs::DirEntry>| fs::read_to_string(file.unwrap().path());
    let mut found = indexes(&files.map(read).collect::<Result<String, _>>().unwrap());
    found.sort_unstable();
    found
}

#[track_caller]
fn assert_has_35_games(cluster: &Cluster, id: &str) {
    let done = Vec::from_iter((0..25).chain(30..40));
    assert!(cluster.job(&format!("status {id}")).output().contains("35 of 40 games"));
    let fetched = cluster.job(&format!("fetch {id} --partial --format jsonl")).output();
    assert_eq!(indexes(&fetched), done);
    let url = format!("http://{}/api/jobs/{id}/result?partial=true", cluster.address);
    assert_eq!(get(&url, ""), (200, fetched));
    assert_eq!(in_output(cluster, id), done);
}

#[test]
fn a_cancelled_job_keeps_every_game_that_was_shown_as_done() {
    let cluster = Cluster::new();
    let (_server, _worker, id) = stuck_job(&cluster);
    let cancelled = cluster.job(&format!("cancel {id} --json")).exits(0).json_lines().remove(0);
    assert!(cancelled["state"] == "cancelled" && cancelled["games_done"] == 35, "{cancelled}");
    assert_has_35_games(&cluster, &id);
}

#[test]
fn finished_games_outlast_a_pause_a_kill_and_the_loss_of_redis() {
    let mut cluster = Cluster::new();
    let (server, _worker, id) = stuck_job(&cluster);
    assert!(cluster.job(&format!("pause {id}")).output().contains("35 of 40 games"));
    assert_has_35_games(&cluster, &id);

    drop(server);
    cluster.redis.kill();
    let _server = cluster.serve("--slots 0");
    assert_has_35_games(&cluster, &id);
    cluster.redis.restart();
    assert_has_35_games(&cluster, &id);

    fs::remove_file(cluster.sandbox.path("hold")).unwrap();
    cluster.job(&format!("resume {id}")).exits(0);
    let fetched = cluster.job(&format!("fetch {id} --wait")).output();
    assert_eq!(in_output(&cluster, &id), Vec::from_iter(0..40));
    let games = crate::harness::metric(&format!("http://{}", cluster.address), "games_total");
    assert_eq!(games, Some(5.0), "only the rest is analysed");
    let direct = format!("analyse {SLOW_WORK} --server {}", cluster.address);
    assert_eq!(fetched, cluster.sandbox.run(&direct).output());
}

#[test]
fn a_job_that_can_never_run_is_refused_and_one_whose_engine_may_come_waits() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 1");
    cluster.sandbox.write("go.sgf", "(;SZ[7];B[dd];W[cc])");
    cluster.job("submit go.sgf --engine stockfish").exits(1).says("stockfish cannot play Go");
    cluster.job("submit in.pgn --engine katago").exits(1).says("katago cannot play chess");
    let url = format!("http://{}/api/jobs?engine=stockfish", cluster.address);
    assert_eq!(get(&url, "-d '(;SZ[7];B[dd])'").0, 409);
    assert_eq!(cluster.job("list").output(), "");
    cluster.await_pause(&cluster.submit("go.sgf --engine katago"), "no worker offers");
}

#[test]
fn a_job_without_a_readable_game_fails_with_its_cause() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 1");
    cluster.sandbox.write("letter.pgn", "Dear club, the games are attached.\n");
    cluster.sandbox.write("blank.pgn", "\n");
    cluster.sandbox.write("store/go", "(;SZ[7];B[dd];W[cc])");
    for (input, cause) in [
        ("letter.pgn", "letter.pgn:1: game 1: this is not PGN"),
        ("blank.pgn", "the input holds no games"),
        ("famous.pgn --player Nobody", "matches the filter"),
        ("--stored go", "this is SGF, and the run is of chess"),
    ] {
        let id = cluster.submit(&format!("{input} {WORK}"));
        cluster.job(&format!("fetch {id} --wait")).exits(1).says("is failed").says(cause);
        let url = format!("http://{}/api/jobs/{id}", cluster.address);
        assert!(get(&url, "").1.contains(r#""state":"failed""#));
        let (status, refusal) = get(&format!("{url}/result"), "");
        assert!(status == 409 && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn progress_is_shown_before_the_first_game_ends() {
    let cluster = Cluster::new();
    let _fleet = sticky_fleet(&cluster);
    // Only what follows the opening hangs.
    let moves = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O";
    let rest = "9. h3 Nb8 10. d4 Nbd7 11. Nbd2 Bb7 12. Bc2 Re8 13. Nf1 Bf8 14. Ng3 g6 15. a4 c5";
    cluster.sandbox.write("long.pgn", format!("{moves} {rest} *"));
    let work = "long.pgn --nodes 100 --effort even --cache off";
    let attached = cluster.sandbox.spawn(&format!("analyse {work} --server {}", cluster.address));
    let id = cluster.submit(work);
    cluster.await_status(&id, "some positions count", |job| job["progress"].as_f64() > Some(0.2));
    let status = cluster.job(&format!("status {id}")).output();
    assert!(status.contains("0 of 1 games, ") && !status.contains(" 0%"), "{status}");

    let url = format!("{}/api/review?nodes=100&effort=even&progress=true", cluster.address);
    let mut curl = std::process::Command::new(program("curl"));
    curl.args(["--silent", "--no-buffer", "--noproxy", "*", "--data-binary", "@long.pgn", &url]);
    let review = cluster.sandbox.start(curl.current_dir(cluster.sandbox.path("")));
    let lines = review.await_stdout("\n", 1);
    let first: Value = serde_json::from_str(lines.lines().next().unwrap()).unwrap();
    assert!(first["progress"].as_f64() > Some(0.0) && first["positions"].as_u64() > Some(0));

    let log = attached.await_stderr("%: 0 games", 1);
    assert!(!log.contains("\n0%"), "{log}");
}
