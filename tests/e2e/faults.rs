//! Engines, workers, the coordinator, Redis and the client are killed or frozen at seeded moments,
//! engines fail to start and uploads go silent. With the cache on or off, the output must be that of
//! an undisturbed run without it. `FAULT_SEEDS=0..50` runs more seeds than CI does.

use std::fs::{self, Permissions};
use std::net::TcpStream;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use plygrid_testkit::{RedisServer, free_port, program, wait_until};
use shakmaty::san::San;
use shakmaty::{Chess, Position};

use crate::harness::{FAMOUS, Process, Sandbox};
use crate::jobs::uploads::silent_upload;

pub const WORK: &str = "in.pgn --engine stockfish --nodes 400";
const FAULTS: usize = 5;
const VICTIMS: [&str; 7] =
    ["engine", "engine start", "worker", "coordinator", "redis", "client", "uploads"];

pub static UNDISTURBED: LazyLock<String> =
    LazyLock::new(|| with_games().run(&format!("analyse {WORK} --cache off")).output());

/// Some games repeat and all share openings, but most of the work is left for the engine.
pub fn with_games() -> Sandbox {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(0));
    let mut games = format!("{FAMOUS}\n").repeat(2);
    for _ in 0..12 {
        let mut board = Chess::default();
        for ply in 0..50 {
            let choice = if ply < 6 { 2 } else { usize::MAX };
            let moves = Vec::from_iter(board.legal_moves().into_iter().take(choice));
            let Some(chosen) = rng.choice(moves) else { break };
            games += &format!("{} ", San::from_move(&board, chosen));
            board.play_unchecked(chosen);
        }
        games += "*\n\n";
    }
    sandbox.write("in.pgn", games.replace("*\n\n", "*\n\n[Event \"?\"]\n\n") + "1. e4 *\n");
    sandbox
}

/// Stockfish, but for as long as the file `down` exists.
fn write_engine(sandbox: &Sandbox) {
    let (down, real) = (sandbox.path("down"), program("stockfish"));
    let script =
        format!("#!/bin/sh\n[ -e {} ] && exit 1\nexec {}\n", down.display(), real.display());
    sandbox.write("stockfish", script);
    fs::set_permissions(sandbox.path("stockfish"), Permissions::from_mode(0o755)).unwrap();
}

/// Kills every engine, and lets none start for a while.
fn keep_engines_down(sandbox: &Sandbox, workers: &[Process], time: Duration) {
    sandbox.write("down", "");
    workers.iter().flat_map(engines_of).for_each(|pid| signal(pid, "KILL"));
    sleep(time);
    fs::remove_file(sandbox.path("down")).unwrap();
}

/// More than there are places for batches.
fn silent_uploads(server: &str) -> Vec<TcpStream> {
    rlimit::increase_nofile_limit(4096).unwrap();
    wait_until("the coordinator listens", || TcpStream::connect(server).is_ok());
    let paths = std::iter::repeat_n("/api/games", 260).chain(["/api/jobs"; 10]);
    paths.map(|path| silent_upload(server, path, b"1. e4").unwrap()).collect()
}

pub fn seeds() -> Range<u64> {
    let range = std::env::var("FAULT_SEEDS").unwrap_or_else(|_| "0..3".to_owned());
    let (from, to) = range.split_once("..").expect("FAULT_SEEDS is FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

/// It is no fault of the test if the process has just ended.
pub fn signal(pid: u32, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).output().unwrap();
}

/// The engines that `worker` has started.
fn engines_of(worker: &Process) -> Vec<u32> {
    let listing =
        Command::new("ps").args(["-A", "-o", "ppid=,pid=,comm="]).output().unwrap().stdout;
    let ours = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [parent, pid, name]
            if parent == worker.child.id().to_string() && name.ends_with("stockfish") =>
        {
            pid.parse().ok()
        }
        _ => None,
    };
    String::from_utf8_lossy(&listing).lines().filter_map(ours).collect()
}

fn disturbed(seed: u64, detached: bool, cache: &str) {
    let (sandbox, mut rng) =
        (with_games(), fastrand::Rng::with_seed(seed << 1 | u64::from(cache.is_empty())));
    write_engine(&sandbox);
    let mut redis = RedisServer::start_with(&["--appendonly", "yes"]);
    let (url, server) = (redis.url(), format!("127.0.0.1:{}", free_port()));
    let commands = [
        format!("serve --listen {server} --slots 0 --redis {url} --storage store --job-lease 1s"),
        format!("worker --server {server} --slots 1 --engine ./stockfish"),
        format!("worker --server {server} --slots 1 --engine ./stockfish"),
    ];
    let mut services = commands.each_ref().map(|command| sandbox.spawn(command));
    services[1..].iter().for_each(|worker| _ = worker.await_stderr("working for", 1));
    let client_command = if detached {
        let id = sandbox
            .run(&format!("job submit {WORK} {cache} --part-games 3 --server {server}"))
            .output();
        format!("job fetch {} --wait -o out.pgn --server {server}", id.trim())
    } else {
        format!("analyse {WORK} {cache} -o out.pgn --server {server}")
    };
    let (mut client, mut story, mut engines_killed) =
        (sandbox.spawn(&client_command), Vec::new(), 0);
    let mut uploads = Vec::new();

    for _ in 0..FAULTS {
        sleep(Duration::from_millis(rng.u64(..250)));
        let (victim, service) = (rng.choice(VICTIMS).unwrap(), rng.usize(1..3));
        let service = if victim == "coordinator" { 0 } else { service };
        // Three crashes on one run would rightly reject its game.
        let kill = rng.bool() && !(victim == "engine" && engines_killed >= 2);
        story.push((victim, kill, sandbox.path("out.pgn").exists()));
        if victim.starts_with("engine") {
            // A worker whose engine fails at its own start rightly exits.
            services[1..].iter().for_each(|worker| _ = worker.await_stderr("offering", 1));
        }
        let pid = match victim {
            "engine start" if engines_killed < 2 => {
                keep_engines_down(&sandbox, &services[1..], Duration::from_millis(rng.u64(..2500)));
                engines_killed += 1;
                None
            }
            "uploads" if uploads.is_empty() => {
                uploads = silent_uploads(&server);
                None
            }
            "engine start" | "uploads" => None,
            "engine" => engines_of(&services[service]).pop(),
            "redis" => Some(redis.pid()),
            "client" => client.is_running().then(|| client.child.id()),
            _ => Some(services[service].child.id()),
        };
        let Some(pid) = pid else { continue };
        signal(pid, if kill { "KILL" } else { "STOP" });
        sleep(Duration::from_millis(rng.u64(..if kill { 200 } else { 1500 })));
        match (victim, kill) {
            (_, false) => signal(pid, "CONT"),
            ("engine", _) => engines_killed += 1,
            ("redis", _) => redis.restart(),
            ("client", _) => {
                drop(client);
                client = sandbox.spawn(&client_command);
            }
            _ => {
                services[service].child.wait().unwrap();
                services[service] = sandbox.spawn(&commands[service]);
            }
        }
    }
    println!("seed {seed}: (victim, killed, too late) {story:?}");
    client.wait().exits(0);
    assert!(sandbox.read("out.pgn") == *UNDISTURBED, "seed {seed} changed the output");
}

#[test]
fn an_attached_run_comes_to_the_same_bytes() {
    seeds().for_each(|seed| disturbed(seed, false, "--cache off"));
}

#[test]
fn a_job_comes_to_the_same_bytes() {
    seeds().for_each(|seed| disturbed(seed, true, "--cache off"));
}

#[test]
fn an_attached_run_comes_to_the_same_bytes_with_the_cache() {
    seeds().for_each(|seed| disturbed(seed, false, ""));
}

#[test]
fn a_job_comes_to_the_same_bytes_with_the_cache() {
    seeds().for_each(|seed| disturbed(seed, true, ""));
}
