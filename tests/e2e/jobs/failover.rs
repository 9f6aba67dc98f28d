//! Redis's primary changes under a job: by Sentinel, and behind an address that stays.

use std::process::Command;

use plygrid_testkit::{RedisServer, Relay, free_port, program, wait_until};

use super::Cluster;
use crate::harness::{Process, get};

const WORK: &str = "in.pgn in.pgn --engine builtin --nodes 3000";

/// A job that has begun, and that cannot end while its only worker is stopped.
struct HeldJob {
    cluster: Cluster,
    id: String,
    server: Process,
    worker: Process,
}

impl HeldJob {
    fn start(redis: &str) -> Self {
        let cluster = Cluster::new();
        let args = cluster.serve_args("--storage store --slots 0");
        let server = cluster.sandbox.spawn(&args.replace(&cluster.redis.url(), redis));
        server.await_stderr("listening on", 1);
        let worker = cluster.sandbox.worker(&cluster.address, "--engine builtin --slots 1");
        let id = cluster.submit(WORK);
        let done = cluster.sandbox.path(&format!("store/jobs/v1/{id}/done"));
        wait_until("a part is done", || done.exists());
        worker.signal("STOP");
        cluster.await_status(&id, "the job is under way", |job| job["state"] == "running");
        Self { cluster, id, server, worker }
    }

    /// `primary` is the new one, and `login` is what `redis-cli` needs there.
    fn finish_on(self, primary: &RedisServer, login: &str) {
        self.worker.signal("CONT");
        self.cluster.assert_fetches_what_analyse_gives(&self.id, &format!("{WORK} --cache off"));
        let books = || primary.command(&format!("{login} hget plygrid:cache:1:ledger held"));
        let (before, mut nodes) = (books(), 100);
        wait_until("the cache writes to the new primary", || {
            nodes += 1;
            let url = format!("http://{}/api/games?nodes={nodes}", self.cluster.address);
            assert_eq!(get(&url, "--data-binary '1. e4 *'").0, 200);
            books() != before
        });
        assert!(!self.server.stderr().contains("hush"), "{}", self.server.stderr());
    }
}

fn replica_of(primary: &RedisServer, args: &[&str], login: &str) -> RedisServer {
    primary.command(&format!("{login} config set repl-diskless-sync-delay 0"));
    let port = primary.port().to_string();
    let replica = RedisServer::start_with(&[&["--replicaof", "127.0.0.1", &port], args].concat());
    wait_until("the replica follows", || {
        replica.command(&format!("{login} info replication")).contains("master_link_status:up")
    });
    replica
}

#[test]
fn a_job_outlives_a_primary_that_sentinels_replace() {
    let (passwords, login) = (["--requirepass", "hush1", "--masterauth", "hush1"], "-a hush1");
    let mut primary = RedisServer::start_with(&passwords);
    let replica = replica_of(&primary, &passwords, login);
    let settings = format!(
        "requirepass hush2
         sentinel monitor main 127.0.0.1 {} 2
         sentinel auth-pass main hush1
         sentinel down-after-milliseconds main 2000
         sentinel failover-timeout main 3000",
        primary.port()
    );
    let sentinels = [(); 3].map(|()| RedisServer::sentinel(&settings));
    wait_until("the sentinels know each other and the replica", || {
        let knows_all = |known: String| known.contains("slaves=1,sentinels=3");
        sentinels.iter().all(|sentinel| knows_all(sentinel.command("-a hush2 info sentinel")))
    });
    // The first is not there at all.
    let ports = [free_port()].into_iter().chain(sentinels.iter().map(RedisServer::port));
    let hosts = Vec::from_iter(ports.map(|port| format!("127.0.0.1:{port}"))).join(",");
    let url = |rest: &str| format!("redis+sentinel://:hush1@{hosts}/{rest}");
    let job = HeldJob::start(&url("main/2?sentinel_password=hush2"));

    for (rest, cause) in
        [("main", "NOAUTH"), ("other?sentinel_password=hush2", "knows no primary named other")]
    {
        let stats = job.cluster.sandbox.run(&format!("cache stats --redis {}", url(rest)));
        assert!(!stats.exits(1).says(cause).stderr.contains("hush"));
    }
    primary.kill();
    job.finish_on(&replica, "-a hush1 -n 2");
}

#[test]
fn sentinels_and_their_primary_are_reached_with_tls() {
    let cluster = Cluster::new();
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out crt -subj /CN=redis \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let mut openssl = Command::new(program("openssl"));
    openssl.args(request.split(' ')).current_dir(cluster.sandbox.path(""));
    assert!(openssl.output().unwrap().status.success());
    let [key, crt] = ["key", "crt"].map(|file| cluster.sandbox.path(file).display().to_string());
    let tls = |port: u16| {
        format!(
            "--tls-port {port} --tls-key-file {key} --tls-cert-file {crt} \
             --tls-ca-cert-file {crt} --tls-auth-clients no --tls-replication yes "
        )
    };
    let (primary_port, sentinel_port) = (free_port(), free_port());
    let _primary = RedisServer::start_with(&Vec::from_iter(tls(primary_port).split_whitespace()));
    let _sentinel = RedisServer::sentinel(&format!(
        "sentinel monitor main 127.0.0.1 {primary_port} 1 {}",
        tls(sentinel_port).replace("--", "\n")
    ));
    let stats = format!("cache stats --redis rediss+sentinel://127.0.0.1:{sentinel_port}/main");
    cluster.sandbox.run(&stats).exits(1).says("certificate");
    cluster
        .sandbox
        .start(cluster.sandbox.command(&stats).env("SSL_CERT_FILE", crt))
        .wait()
        .exits(0);
}

/// `fail` does something to the primary, after which its address is slow to move.
fn fail_over_behind_one_address(fail: impl FnOnce(&mut RedisServer, &RedisServer), reason: &str) {
    let mut primary = RedisServer::start();
    let replica = replica_of(&primary, &[], "");
    let address = Relay::to(primary.port());
    let job = HeldJob::start(&format!("redis://127.0.0.1:{}", address.port()));
    replica.command("replicaof no one");
    fail(&mut primary, &replica);
    job.cluster.await_pause(&job.id, reason);
    address.point_at(replica.port());
    job.finish_on(&replica, "");
}

#[test]
fn a_job_outlives_a_primary_that_is_killed_behind_its_address() {
    fail_over_behind_one_address(|primary, _| primary.kill(), "Redis at");
}

#[test]
fn a_job_leaves_a_demoted_primary_that_still_answers_reads() {
    let demote = |old: &mut RedisServer, new: &RedisServer| {
        old.command(&format!("replicaof 127.0.0.1 {}", new.port()));
    };
    fail_over_behind_one_address(demote, "read-only replica");
}

#[test]
fn a_job_leaves_a_primary_that_has_fallen_silent() {
    fail_over_behind_one_address(|primary, _| primary.signal("STOP"), "timed out");
}
