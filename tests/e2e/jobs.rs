//! Detached jobs, with real Redis, in a folder and on a real S3 server.

mod endings;
mod failover;
mod hosted;
pub mod uploads;

use std::fs;
use std::io::Write;
use std::process::Stdio;

use plygrid_testkit::{RedisServer, S3Server, free_port, wait_until};
use serde_json::Value;

use crate::flawed_games::{FLAWED, assert_is_reported};
use crate::harness::{Ended, FAMOUS, Process, Sandbox, padding};

const WORK: &str = "--engine builtin --nodes 1000 --cache off";

pub struct Cluster {
    pub sandbox: Sandbox,
    redis: RedisServer,
    pub address: String,
}

impl Cluster {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("in.pgn", format!("{FAMOUS}\n[White \"Bad\"]\n\n1. e5 *\n\n{FAMOUS}"));
        Self { sandbox, redis: RedisServer::start(), address: format!("127.0.0.1:{}", free_port()) }
    }

    pub fn serve_args(&self, flags: &str) -> String {
        format!(
            "serve --listen {} --redis {} --engine builtin --job-lease 1s {flags}",
            self.address,
            self.redis.url()
        )
    }

    pub fn serve(&self, flags: &str) -> Process {
        let server = self.sandbox.spawn(&self.serve_args(&format!("--storage store {flags}")));
        server.await_stderr("listening on", 1);
        server
    }

    pub fn job(&self, args: &str) -> Ended {
        self.sandbox.run(&format!("job {args} --server {}", self.address))
    }

    fn submit(&self, args: &str) -> String {
        self.job(&format!("submit {args} --part-games 2")).output().trim().to_owned()
    }

    #[track_caller]
    pub fn await_status(&self, id: &str, what: &str, holds: impl Fn(&Value) -> bool) {
        wait_until(what, || {
            holds(&self.job(&format!("status {id} --json")).exits(0).json_lines()[0])
        });
    }

    #[track_caller]
    pub fn await_pause(&self, id: &str, reason: &str) {
        self.await_status(id, reason, |job| {
            job["state"] == "paused" && job["reason"].as_str().unwrap().contains(reason)
        });
    }

    #[track_caller]
    fn assert_fetches_what_analyse_gives(&self, id: &str, args: &str) {
        let fetched = self
            .job(&format!("fetch {id} --wait"))
            .exits(3)
            .says("game 5: 1. e5 is illegal")
            .stdout;
        assert_eq!(fetched, self.sandbox.run(&format!("analyse {args}")).stdout);
    }
}

#[test]
fn a_job_keeps_faults_and_warnings_and_finds_players_by_whole_words() {
    let cluster = Cluster::new();
    cluster.sandbox.write("in.pgn", FLAWED);
    let _server = cluster.serve("");
    let fetch = |flags: &str| {
        let id = cluster.submit(&format!("in.pgn {WORK} {flags}"));
        cluster.job(&format!("fetch {id} --wait --format jsonl"))
    };
    assert_is_reported(
        &fetch("").exits(3).says("Ke3 is illegal").says("stays as text").json_lines(),
    );
    assert_eq!(fetch("--player cut").exits(3).json_lines().len(), 1);
    fetch("--player Who").exits(1).says("matches the filter --player \"Who\"");
}

#[test]
fn a_job_gives_what_analyse_gives_and_leaves_parts_and_then_nothing() {
    let cluster = Cluster::new();
    let server = cluster.serve("");
    let id = cluster.submit(&format!("in.pgn famous.pgn {WORK}"));
    cluster.assert_fetches_what_analyse_gives(&id, &format!("in.pgn famous.pgn {WORK}"));
    cluster.job(&format!("fetch {id} -o out.jsonl")).exits(3);
    assert_eq!(cluster.sandbox.read("out.jsonl").lines().count(), 13);
    assert!(cluster.job("list").output().contains("done, 13 of 13 games"));
    let folder = cluster.sandbox.path(&format!("store/jobs/v1/{id}"));
    assert_eq!(fs::read_dir(folder.join("output/moves")).unwrap().count(), 7);

    fs::write(folder.join("results/part-000003"), "").unwrap();
    cluster.job(&format!("fetch {id} -o out.jsonl")).exits(1).says("11 of the job's 13 games");

    drop(server);
    let _server = cluster.serve("--keep-jobs 1s");
    wait_until("the job expires", || !folder.exists());
    wait_until("it is forgotten", || cluster.job("list").output().is_empty());
    cluster.job(&format!("status {id}")).exits(1).says("may have expired");
}

#[test]
fn the_same_key_is_the_same_job_and_no_key_a_new_one() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 0");
    assert_eq!(cluster.submit("in.pgn --key k"), cluster.submit("in.pgn --key k"));
    cluster.job("submit famous.pgn --key k").exits(1).says("another input or other settings");
    assert_ne!(cluster.submit("in.pgn"), cluster.submit("in.pgn"));
    let submit =
        |flag| cluster.job(&format!("submit in.pgn --key default {flag}")).exits(0).output();
    assert_eq!(submit(""), submit("--nodes 100000"));

    let id = cluster.submit("famous.pgn --key same-size");
    cluster.sandbox.write("famous.pgn", FAMOUS.replace("Morphy", "Murphy"));
    cluster.job("submit famous.pgn --key same-size --part-games 2").exits(1).says("another input");
    cluster.sandbox.write("famous.pgn", FAMOUS);
    cluster.job(&format!("cancel {id}")).exits(0);
    cluster.job("submit famous.pgn --key same-size --part-games 2").exits(1).says("is cancelled");
}

#[test]
fn analysis_starts_during_an_upload_that_can_be_resumed() {
    let cluster = Cluster::new();
    let _server = cluster.serve("");
    let games = cluster.sandbox.read("in.pgn");
    let input = format!("{games}{}{FAMOUS}", padding(9 << 20));
    let upload = |bytes: &str| {
        let args =
            format!("job submit - {WORK} --key k --part-games 2 --server {}", cluster.address);
        let mut submit =
            cluster.sandbox.start(cluster.sandbox.command(&args).stdin(Stdio::piped()));
        submit.child.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
        submit
    };
    let broken_off = upload(&input[..9 << 20]);
    wait_until("the job is listed", || !cluster.job("list").output().is_empty());
    let id = cluster.job("list --json").json_lines()[0]["id"].as_str().unwrap().to_owned();
    cluster.await_status(&id, "parts are done", |job| {
        job["parts_done"] == 4 && job["uploaded"] == false
    });
    wait_until("two chunks are stored", || {
        cluster.sandbox.path(&format!("store/jobs/v1/{id}/chunks/part-000001")).exists()
    });
    drop(broken_off);
    cluster.job(&format!("fetch {id}")).exits(1).says("--partial");
    assert_eq!(
        cluster.job(&format!("fetch {id} --partial --format jsonl")).exits(3).json_lines().len(),
        8
    );

    let mut resumed = upload(&input);
    drop(resumed.child.stdin.take());
    assert_eq!(resumed.wait().says("Resuming the upload").output().trim(), id);
    cluster.assert_fetches_what_analyse_gives(&id, &format!("in.pgn famous.pgn {WORK}"));
}

#[test]
fn a_job_pauses_with_its_reason_and_never_mixes_engines() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 0");
    let id = cluster.submit(&format!("in.pgn {WORK}"));
    cluster.await_pause(&id, "no worker is connected");
    cluster.job(&format!("pause {id}")).exits(0);
    let frozen = cluster.sandbox.worker(&cluster.address, "--engine builtin");
    cluster.await_pause(&id, "a user has paused it");
    frozen.signal("STOP");
    cluster.job(&format!("resume {id}")).exits(0);
    cluster.await_status(&id, "the engine is pinned", |job| job["engine"].is_string());
    let _other = cluster.sandbox.worker(&cluster.address, "--engine builtin --hash 8");
    drop(frozen);
    cluster.await_pause(&id, "hash 16 MB");

    let (store, away) = (cluster.sandbox.path("store"), cluster.sandbox.path("away"));
    fs::rename(&store, &away).unwrap();
    cluster.await_pause(&id, "the storage has lost");
    fs::rename(&away, &store).unwrap();
    let _right = cluster.sandbox.worker(&cluster.address, "--engine builtin");
    cluster.assert_fetches_what_analyse_gives(&id, &format!("in.pgn {WORK}"));
}

#[test]
fn a_new_coordinator_takes_over_even_if_redis_has_lost_everything() {
    let mut cluster = Cluster::new();
    let work = "in.pgn in.pgn --engine builtin --nodes 8000 --cache off";
    let server = cluster.serve("--slots 1");
    let id = cluster.submit(work);
    cluster.await_status(&id, "a part is done", |job| job["parts_done"].as_u64() >= Some(1));
    drop(server);
    let server = cluster.serve("--slots 1");
    cluster.await_status(&id, "more are done", |job| job["parts_done"].as_u64() >= Some(3));
    drop(server);
    cluster.redis.restart();
    let _server = cluster.serve("");
    cluster.assert_fetches_what_analyse_gives(&id, work);
}

#[test]
fn jobs_share_the_fleet_and_a_cancelled_one_frees_it() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 1");
    cluster.sandbox.write("store/many [1].pgn", format!("{FAMOUS}\n").repeat(500));
    cluster.job("submit --stored none.pgn").exits(1).says("none.pgn is not in the storage");
    let long = cluster.submit(&format!("--stored 'many [1].pgn' {WORK}"));
    let short = cluster.submit(&format!("in.pgn {WORK}"));
    cluster.assert_fetches_what_analyse_gives(&short, &format!("in.pgn {WORK}"));
    assert!(cluster.job(&format!("cancel {long}")).output().contains("cancelled"));
    cluster.job(&format!("fetch {long} --wait")).exits(1).says("a user has cancelled it");
    cluster.job(&format!("resume {long}")).exits(1).says("has ended");
}

#[test]
fn jobs_say_that_they_need_redis() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache off");
    sandbox.run(&format!("job submit famous.pgn --server {url}")).exits(1).says("jobs need Redis");
    sandbox.run("serve --storage store").exits(2).says("need --redis");
}

#[test]
#[ignore = "scripts/test-s3 installs an S3 server and runs this"]
fn jobs_run_on_s3() {
    let (cluster, s3) = (Cluster::new(), S3Server::start("bucket"));
    let mut serve = cluster.sandbox.command(&cluster.serve_args("--storage s3://bucket/prefix"));
    let _server = cluster.sandbox.start(serve.envs(s3.environment()));
    let id = cluster.submit(&format!("in.pgn {WORK}"));
    cluster.assert_fetches_what_analyse_gives(&id, &format!("in.pgn {WORK}"));
    cluster.await_status(&id, "its output is named", |job| {
        job["output"] == format!("s3://bucket/prefix/jobs/v1/{id}/output")
    });
}
