//! The fault test for two coordinators behind one address. At seeded moments either is killed,
//! stopped, frozen past its leases or cut off from Redis, and workers and Redis are killed. The
//! output must be that of an undisturbed run. `FAULT_SEEDS=0..50` runs more seeds than CI does.

use std::thread::sleep;
use std::time::Duration;

use plygrid_testkit::{RedisServer, Relay, free_port};

use crate::faults::{UNDISTURBED, WORK, seeds, with_games};

const FAULTS: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Fault {
    Kill,
    Terminate,
    /// For longer than a lease, and sometimes for longer than a peer may be silent.
    Freeze,
    CutOffFromRedis,
    KillWorker,
    KillRedis,
}

fn disturbed(seed: u64, detached: bool) {
    let (sandbox, mut rng) =
        (with_games(), fastrand::Rng::with_seed(seed << 1 | u64::from(detached)));
    let mut redis = RedisServer::start_with(&["--appendonly", "yes"]);
    let ports = [free_port(), free_port()];
    let ways_to_redis = ports.map(|_| Relay::to(redis.port()));
    let serve = |which: usize| {
        let (port, redis) = (ports[which], ways_to_redis[which].port());
        let coordinator = sandbox.spawn(&format!(
            "serve --listen 127.0.0.1:{port} --slots 0 --redis redis://127.0.0.1:{redis} --storage store --job-lease 1s"
        ));
        coordinator.await_stderr("listening on", 1);
        coordinator
    };
    let mut coordinators = [0, 1].map(serve);
    coordinators.iter().for_each(|each| _ = each.await_stderr("coordinator joined", 1));
    let service = Relay::to(ports[0]);
    let server = format!("127.0.0.1:{}", service.port());
    let work_for = |which: usize| {
        service.point_at(ports[which]);
        sandbox.worker(&server, "--slots 1 --engine stockfish")
    };
    let mut workers = [0, 1].map(work_for);

    let cache = if rng.bool() { "--cache off" } else { "" };
    let client = sandbox.spawn(&if detached {
        let id = sandbox
            .run(&format!("job submit {WORK} {cache} --part-games 3 --server {server}"))
            .output();
        format!("job fetch {} --wait -o out.pgn --server {server}", id.trim())
    } else {
        format!("analyse {WORK} {cache} -o out.pgn --server {server}")
    });
    let mut story = Vec::new();
    for _ in 0..FAULTS {
        sleep(Duration::from_millis(rng.u64(..200)));
        use Fault::*;
        let fault =
            rng.choice([Kill, Terminate, Freeze, CutOffFromRedis, KillWorker, KillRedis]).unwrap();
        let which = rng.usize(..2);
        story.push((fault, which, sandbox.path("out.pgn").exists()));
        service.point_at(ports[1 - which]);
        match fault {
            Kill | Terminate => {
                coordinators[which].signal(if let Kill = fault { "KILL" } else { "TERM" });
                coordinators[which].child.wait().unwrap();
                coordinators[which] = serve(which);
            }
            Freeze => {
                coordinators[which].signal("STOP");
                sleep(Duration::from_millis(rng.u64(1200..4000)));
                coordinators[which].signal("CONT");
            }
            CutOffFromRedis => {
                ways_to_redis[which].point_at(0);
                redis.command("CLIENT KILL TYPE normal");
                sleep(Duration::from_millis(rng.u64(1200..2500)));
                ways_to_redis[which].point_at(redis.port());
            }
            KillWorker => {
                workers[which].signal("KILL");
                workers[which] = work_for(which);
            }
            KillRedis => redis.restart(),
        }
    }
    println!("seed {seed}: (fault, which, too late) {story:?}");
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
