//! Workers, the coordinator, Redis and the client are killed at seeded moments. The tree must be that
//! of an undisturbed run, and cost little more. `FAULT_SEEDS=0..20` runs more seeds than CI does.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use plygrid_testkit::{RedisServer, free_port, program, wait_until};

use crate::faults::{seeds, signal};
use crate::harness::Sandbox;

const NODES: &str = "20011";
const WORK: &str = "explore --moves 'd4 Nf6' --nodes 20011 --positions 70 --width 2";
const KILLS: usize = 4;
/// Each of the two slots has one search, and the answer to its last may be on the way.
const UNDER_WAY: usize = 4;

/// The tree, and the searches that it takes.
static UNDISTURBED: LazyLock<(String, usize)> = LazyLock::new(|| {
    let sandbox = with_counting_engine();
    let run =
        sandbox.run(&format!("{WORK} --engine ./stockfish --slots 1 --cache off --format json"));
    (run.output(), searches(&sandbox))
});

/// `./stockfish` notes what it is told.
fn with_counting_engine() -> Sandbox {
    let sandbox = Sandbox::new();
    let (told, real) = (sandbox.path("told"), program("stockfish"));
    sandbox.write(
        "stockfish",
        format!("#!/bin/bash\nexec {} < <(tee -a {})\n", real.display(), told.display()),
    );
    fs::set_permissions(sandbox.path("stockfish"), Permissions::from_mode(0o755)).unwrap();
    sandbox
}

fn searches(sandbox: &Sandbox) -> usize {
    sandbox.read("told").matches(NODES).count()
}

fn disturbed(seed: u64, detached: bool) {
    let (tree, needed) = &*UNDISTURBED;
    let (sandbox, mut rng) = (with_counting_engine(), fastrand::Rng::with_seed(seed));
    let mut redis = RedisServer::start_with(&["--appendonly", "yes"]);
    let (url, server) = (redis.url(), format!("127.0.0.1:{}", free_port()));
    let worker = format!("worker --server {server} --slots 1 --engine ./stockfish");
    let commands = [
        format!("serve --listen {server} --slots 0 --redis {url} --storage store --job-lease 1s"),
        worker.clone(),
        worker,
    ];
    let mut services = commands.each_ref().map(|command| sandbox.spawn(command));
    services[1..].iter().for_each(|worker| _ = worker.await_stderr("working for", 1));
    let client_command = if detached {
        let id = sandbox.run(&format!("{WORK} --detach --server {server}")).output();
        format!("job fetch {} --wait -o tree.json --server {server}", id.trim())
    } else {
        format!("{WORK} --cache off -o tree.json --server {server}")
    };
    let (mut client, mut story) = (sandbox.spawn(&client_command), Vec::new());

    // By the searches and not by the clock, so that every kill comes while the tree grows.
    let mut moments = Vec::from_iter((0..KILLS).map(|_| rng.usize(1..needed - 20)));
    moments.sort_unstable();
    for moment in moments {
        wait_until("the tree grows", || searches(&sandbox) >= moment);
        let victim = rng.choice(["worker", "coordinator", "redis", "client"]).unwrap();
        let service = if victim == "coordinator" { 0 } else { rng.usize(1..3) };
        story.push(victim);
        let pid = match victim {
            "redis" => redis.pid(),
            "client" => client.child.id(),
            _ => services[service].child.id(),
        };
        signal(pid, "KILL");
        sleep(Duration::from_millis(rng.u64(..200)));
        match victim {
            "redis" => redis.restart(),
            "client" => {
                drop(client);
                client = sandbox.spawn(&client_command);
            }
            _ => {
                services[service].child.wait().unwrap();
                services[service] = sandbox.spawn(&commands[service]);
            }
        }
    }
    client.wait().exits(0);
    let repeated = searches(&sandbox) - needed;
    println!("seed {seed}: {story:?} cost {repeated} searches beside the tree's {needed}");
    assert!(sandbox.read("tree.json") == *tree, "seed {seed} changed the tree");
    // A job is stored every second, and the cache has what was found since, unless Redis was away.
    let has_lost_both =
        detached && story.iter().skip_while(|&&it| it != "redis").any(|&it| it == "coordinator");
    assert!(repeated <= KILLS * UNDER_WAY || has_lost_both, "seed {seed} cost {repeated} searches");
}

#[test]
fn an_attached_tree_comes_to_the_same_bytes() {
    seeds().for_each(|seed| disturbed(seed, false));
}

#[test]
fn a_detached_tree_comes_to_the_same_bytes() {
    seeds().for_each(|seed| disturbed(seed, true));
}
