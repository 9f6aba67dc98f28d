//! Several coordinators on one Redis lend each other their workers' slots.

use plygrid_testkit::{RedisServer, wait_until};

use crate::cluster::allergic_engine;
use crate::harness::{FAMOUS, Process, Sandbox, get, metric};
use crate::tls::certify_host;

const GAMES: &str = "famous.pgn --engine builtin --nodes 2000 --cache off";

struct Cluster {
    sandbox: Sandbox,
    redis: RedisServer,
}

impl Cluster {
    fn new() -> Self {
        Self { sandbox: Sandbox::new(), redis: RedisServer::start() }
    }

    fn serve(&self, flags: &str) -> (Process, String) {
        let storage = if flags.contains("--storage") { "" } else { "--storage store" };
        self.sandbox
            .serve(&format!("--redis {} {storage} --engine builtin {flags}", self.redis.url()))
    }

    /// Coordinators that have met, with so many slots in their own processes, where they stay.
    fn with_slots<const N: usize>(&self, slots: [u32; N]) -> [(Process, String); N] {
        let all = slots.map(|slots| self.serve(&format!("--slots {slots}")));
        for (server, _) in &all {
            server.await_stderr("coordinator joined", N - 1);
        }
        all
    }

    fn locally(&self, args: &str) -> String {
        self.sandbox.run(args).output()
    }
}

fn tasks(url: &str) -> f64 {
    metric(url, "tasks_total ").unwrap()
}

fn busy(url: &str) -> bool {
    get(&format!("{url}/metrics"), "")
        .1
        .lines()
        .any(|line| line.starts_with("plygrid_slots_busy") && !line.ends_with(" 0"))
}

#[test]
fn a_coordinator_without_a_worker_answers_with_the_slots_of_another() {
    let cluster = Cluster::new();
    let [(_a, url), (_b, _)] = cluster.with_slots([0, 1]);
    let remotely = |args: &str| cluster.sandbox.run(&format!("{args} --server {url}"));
    let analyse = format!("analyse {GAMES}");
    assert_eq!(remotely(&analyse).output(), cluster.locally(&analyse));
    let explore = "explore --engine builtin --nodes 500 --positions 30 --width 2 --cache off";
    assert_eq!(remotely(explore).output(), cluster.locally(explore));

    let mate = remotely("position '7k/8/6K1/8/8/8/8/R7 w - -' --depth 4 --json").last_update();
    assert_eq!(mate["lines"][0]["move"], "a1a8");
    let go = remotely("position --game go --size 9 --playouts 40 --json").last_update();
    assert!(go["playouts"].as_u64().unwrap() >= 40, "{go}");
    assert!(get(&format!("{url}/api/info"), "").1.contains("builtin"));
    assert_eq!(tasks(&url), 0.0);
}

#[test]
fn a_wide_search_gets_every_slot_and_frees_them_and_a_narrow_one_keeps_its_width() {
    let cluster = Cluster::new();
    let all = cluster.with_slots([1, 2, 1]);
    let position = format!("position --multipv all --json --cache off --server {}", all[0].1);
    let endless = cluster.sandbox.spawn(&format!("{position} --infinite"));
    endless.await_stdout("\"slots\":4", 1);
    drop(endless);
    wait_until("all slots are free", || !all.iter().any(|(_, url)| busy(url)));

    let narrow = cluster.sandbox.run(&format!("{position} --depth 5 --width 2")).last_update();
    assert_eq!(
        (narrow["slots"].as_u64(), narrow["lines"].as_array().unwrap().len()),
        (Some(2), 20)
    );
}

#[test]
fn a_job_of_one_part_uses_the_whole_fleet() {
    let cluster = Cluster::new();
    let all = cluster.with_slots([1, 1]);
    let job =
        |args: &str, at: usize| cluster.locally(&format!("job {args} --server {}", all[at].1));
    let id = job(&format!("submit {GAMES}"), 0);
    assert_eq!(
        job(&format!("fetch {} --wait", id.trim()), 1),
        cluster.locally(&format!("analyse {GAMES}"))
    );
    assert!(all.iter().all(|(_, url)| tasks(url) > 0.0));
}

#[test]
fn what_a_lost_lender_had_is_done_elsewhere() {
    let analyse = "analyse famous.pgn --engine builtin --nodes 20000 --cache off";
    let undisturbed = Sandbox::new().run(analyse).output();
    for signal in ["KILL", "STOP"] {
        let cluster = Cluster::new();
        let [(_a, url), (lender, lender_url)] = cluster.with_slots([1, 2]);
        let games = cluster.sandbox.spawn(&format!("{analyse} --server {url}"));
        wait_until("the lender has done a task", || tasks(&lender_url) > 0.0);
        let search = cluster
            .sandbox
            .spawn(&format!("position --multipv all --depth 9 --json --server {url}"));
        search.await_stdout("\"slots\"", 1);
        lender.signal(signal);
        assert_eq!(search.wait().last_update()["lines"].as_array().unwrap().len(), 20);
        assert!(games.wait().output() == undisturbed, "{signal} changed the output");
    }
}

#[test]
fn work_that_waits_follows_the_last_worker_to_another_coordinator() {
    let cluster = Cluster::new();
    let [(_a, a), (_b, b)] = cluster.with_slots([0, 0]);
    let worker = cluster.sandbox.worker(&a, "--engine builtin --slots 1");
    worker.signal("STOP");
    let games = cluster.sandbox.spawn(&format!("analyse {GAMES} --server {a}"));
    wait_until("the frozen worker has a task", || busy(&a));
    drop(worker);
    let _worker = cluster.sandbox.worker(&b, "--engine builtin --slots 1");
    assert_eq!(games.wait().output(), cluster.locally(&format!("analyse {GAMES}")));
}

#[test]
fn coordinators_that_have_met_go_on_together_without_redis() {
    let mut cluster = Cluster::new();
    let [(a, url), (_b, _)] = cluster.with_slots([0, 1]);
    cluster.redis.kill();
    let update =
        cluster.sandbox.run(&format!("position --depth 3 --json --server {url}")).last_update();
    assert_eq!(update["depth"], 3);
    assert!(!a.stderr().contains("coordinator left"));
}

#[test]
fn those_with_another_storage_or_token_are_told_so_and_share_nothing() {
    let cluster = Cluster::new();
    let tokens = "--token client-0123456789abcdef --worker-token worker-0123456789abcdef";
    let (a, _) = cluster.serve(&format!("--slots 0 {tokens}"));
    let (b, _) = cluster.serve(&format!("--slots 0 {tokens} --storage elsewhere"));
    let (_c, _) = cluster.serve(&format!("--slots 0 {}", tokens.replace("worker-0", "other-0")));
    a.await_stderr("has another --storage", 1);
    b.await_stderr("has another --storage", 2);
    assert!(!a.await_stderr("has another --worker-token", 1).contains("coordinator joined"));
}

#[test]
fn peers_call_each_other_with_tls_and_the_workers_token() {
    let cluster = Cluster::new();
    certify_host(&cluster.sandbox, "server", "localhost");
    let flags = "--token client-0123456789abcdef --worker-token worker-0123456789abcdef \
                 --tls-cert server.crt --tls-key server.key --peer-tls-name localhost --peer-tls-ca server.crt";
    let [(a, url), _b] = [0, 1].map(|slots| cluster.serve(&format!("--slots {slots} {flags}")));
    a.await_stderr("coordinator joined", 1);
    let url = url.replace("127.0.0.1", "localhost");
    let position = format!(
        "position --depth 3 --json --server {url} --tls-ca server.crt --token client-0123456789abcdef"
    );
    assert_eq!(cluster.sandbox.run(&position).last_update()["depth"], 3);
}

/// Two workers, each in its sandbox and at its coordinator. The second fails on Morphy's mate.
fn healthy_and_broken(healthy: (&Sandbox, &str), broken: (&Sandbox, &str)) -> [Process; 2] {
    allergic_engine(broken.0, "*1n1Rkb1r*|*1n2kb1r*");
    allergic_engine(healthy.0, "nothing");
    let flags = "--engine ./allergic --slots 1";
    let workers = [healthy, broken].map(|(sandbox, url)| sandbox.worker(url, flags));
    let status = format!("{}/api/status", broken.1);
    wait_until("both are known", || get(&status, "").1.contains("\"slots\":2"));
    workers
}

#[test]
fn a_coordinator_whose_only_worker_is_broken_spoils_no_game_and_no_search() {
    let (cluster, healthy) = (Cluster::new(), Sandbox::new());
    let [(_a, a), (_b, b)] = cluster.with_slots([0, 0]);
    let _workers = healthy_and_broken((&healthy, &b), (&cluster.sandbox, &a));

    // With nothing else to do, a coordinator tries its own worker first.
    let fen = "1n2kb1r/p4ppp/4q3/4p1B1/4P3/8/PPP2PPP/2KR4 w k - 0 17";
    let search = format!("position '{fen}' --depth 3 --width 1 --json --cache off --server {a}");
    assert_eq!(cluster.sandbox.run(&search).last_update()["lines"][0]["move"], "d1d8");
    cluster.sandbox.write("mate.pgn", format!("[FEN \"{fen}\"]\n\n17. Rd8# 1-0\n"));
    let games = format!("analyse mate.pgn --nodes 100 --cache off --server {a}");
    assert!(cluster.locally(&games).contains("Rd8#"));
}

#[test]
fn a_jobs_game_that_breaks_a_worker_is_tried_at_a_busy_peer() {
    let (cluster, healthy) = (Cluster::new(), Sandbox::new());
    let [(_a, a), (_b, b)] = cluster.with_slots([0, 0]);
    let workers = healthy_and_broken((&healthy, &b), (&cluster.sandbox, &a));
    workers[0].signal("STOP");
    let _waiting = cluster.sandbox.spawn(&format!("analyse famous.pgn --nodes 9 --server {b}"));
    wait_until("the frozen worker has a task", || busy(&b));

    cluster.sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(2));
    let submit = format!("job submit in.pgn --nodes 100 --cache off --part-games 1 --server {a}");
    let id = cluster.locally(&submit);
    let failures = || metric(&a, "task_retries_total{reason=\"failed\"}");
    wait_until("a task has kept failing", || failures() >= Some(3.0));
    workers[0].signal("CONT");
    let games = cluster.locally(&format!("job fetch {} --wait --server {a}", id.trim()));
    assert_eq!(games.matches("Rd8#").count(), 2);
}

#[test]
fn a_coordinator_that_comes_late_takes_over_work_that_waits() {
    let cluster = Cluster::new();
    let (_a, a) = cluster.serve("--slots 0");
    let slow = cluster.sandbox.worker(&a, "--engine builtin --slots 1");
    slow.signal("STOP");
    let games = cluster.sandbox.spawn(&format!("analyse {GAMES} --server {a}"));
    wait_until("the frozen worker has a task", || busy(&a));
    let (_b, b) = cluster.serve("--slots 1");
    wait_until("the newcomer has done a task", || tasks(&b) > 0.0);
    slow.signal("CONT");
    assert_eq!(games.wait().output(), cluster.locally(&format!("analyse {GAMES}")));
}
