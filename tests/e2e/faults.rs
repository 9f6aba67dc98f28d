//! Engines, workers, the coordinator, Redis and the client are killed or frozen at seeded moments,
//! and the output must be an undisturbed run's. `FAULT_SEEDS=0..50` runs more seeds than CI does.

use std::ops::Range;
use std::process::Command;
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use plygrid_testkit::{RedisServer, free_port};

use crate::harness::{FAMOUS, Process, Sandbox};

const WORK: &str = "in.pgn --engine stockfish --nodes 400 --cache off";
const FAULTS: usize = 5;

static UNDISTURBED: LazyLock<String> =
    LazyLock::new(|| with_games().run(&format!("analyse {WORK}")).output());

fn with_games() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(5));
    sandbox
}

fn seeds() -> Range<u64> {
    let range = std::env::var("FAULT_SEEDS").unwrap_or_else(|_| "0..3".to_owned());
    let (from, to) = range.split_once("..").expect("FAULT_SEEDS is FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

/// It is no fault of the test if the process has just ended.
fn signal(pid: u32, name: &str) {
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

fn disturbed(seed: u64, detached: bool) {
    let (sandbox, mut rng) = (with_games(), fastrand::Rng::with_seed(seed));
    let mut redis = RedisServer::start_with(&["--appendonly", "yes"]);
    let (url, server) = (redis.url(), format!("127.0.0.1:{}", free_port()));
    let commands = [
        format!("serve --listen {server} --slots 0 --redis {url} --storage store --job-lease 1s"),
        format!("worker --server {server} --slots 1 --engine stockfish"),
        format!("worker --server {server} --slots 1 --engine stockfish"),
    ];
    let mut services = commands.each_ref().map(|command| sandbox.spawn(command));
    services[1..].iter().for_each(|worker| _ = worker.await_stderr("working for", 1));
    let client_command = if detached {
        let id =
            sandbox.run(&format!("job submit {WORK} --part-games 3 --server {server}")).output();
        format!("job fetch {} --wait -o out.pgn --server {server}", id.trim())
    } else {
        format!("analyse {WORK} -o out.pgn --server {server}")
    };
    let (mut client, mut story, mut engines_killed) =
        (sandbox.spawn(&client_command), Vec::new(), 0);

    for _ in 0..FAULTS {
        sleep(Duration::from_millis(rng.u64(..250)));
        let (victim, service) = (
            rng.choice(["engine", "worker", "coordinator", "redis", "client"]).unwrap(),
            rng.usize(1..3),
        );
        let service = if victim == "coordinator" { 0 } else { service };
        // Three crashes on one run would rightly reject its game.
        let kill = rng.bool() && !(victim == "engine" && engines_killed == 2);
        story.push((victim, kill, sandbox.path("out.pgn").exists()));
        let pid = match victim {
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
    seeds().for_each(|seed| disturbed(seed, false));
}

#[test]
fn a_job_comes_to_the_same_bytes() {
    seeds().for_each(|seed| disturbed(seed, true));
}
