//! A token's caps hold over two coordinators on one Redis.

use plygrid_testkit::{RedisServer, wait_until};

use crate::harness::{FAMOUS, Process, Sandbox, get};

struct Pair {
    servers: [(Process, String); 2],
    redis: RedisServer,
    sandbox: Sandbox,
}

impl Pair {
    /// The token `site` has `caps`, and `free` has none.
    fn new(caps: &str, slots: u32) -> Self {
        let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
        let entry = |name| format!("[{name}]\ntoken = 'hush-{name}'\nscope = 'all'\n");
        sandbox.write("tokens.toml", entry("free") + &entry("site") + caps);
        let flags = format!(
            "--tokens tokens.toml --worker-token hush-workers --redis {} --storage store \
             --cache off --engine builtin --slots {slots}",
            redis.url()
        );
        Self { servers: [(); 2].map(|()| sandbox.serve(&flags)), redis, sandbox }
    }

    fn spawn(&self, server: usize, args: &str) -> Process {
        self.sandbox.spawn(&format!("{args} --server {} --token hush-site", self.servers[server].1))
    }

    fn call(&self, server: usize, token: &str) -> (u16, String) {
        let url = format!("{}/api/info", self.servers[server].1);
        get(&url, &format!("--include --oauth2-bearer hush-{token}"))
    }
}

#[test]
fn requests_a_minute_are_counted_together_and_apart_while_redis_is_away() {
    let pair = Pair::new("requests_per_minute = 3", 0);
    assert_eq!(pair.call(0, "free").0, 200);
    assert_eq!(pair.redis.command("keys plygrid:caps:*").trim(), "");

    assert_eq!(
        [0, 0, 1, 1, 0].map(|server| pair.call(server, "site").0),
        [200, 200, 200, 429, 429]
    );
    let refusal = pair.call(1, "site").1;
    assert!(refusal.contains("retry-after: ") && refusal.contains("a minute, 3"), "{refusal}");
    assert_eq!(pair.redis.command("keys plygrid:caps:*").trim(), "plygrid:caps:1:paid:site");

    // The refused calls have cost nothing here either.
    pair.redis.signal("STOP");
    assert_eq!([1; 3].map(|server| pair.call(server, "site").0), [200, 200, 429]);
}

#[test]
fn open_requests_are_counted_together_and_a_dead_coordinators_lapse() {
    let mut pair = Pair::new("concurrent_requests = 1", 1);
    let await_status = |pair: &Pair, status| {
        wait_until(&format!("a call gets {status}"), || pair.call(1, "site").0 == status);
    };
    let open_search = |pair: &Pair| {
        let search = pair.spawn(0, "position --infinite --json");
        search.await_stdout("depth", 1);
        search
    };
    assert_eq!([0, 1, 0, 1].map(|server| pair.call(server, "site").0), [200; 4]);
    let search = open_search(&pair);
    assert!(pair.call(1, "site").1.contains("cap on open requests, 1"));
    drop(search);
    await_status(&pair, 200);

    let _search = open_search(&pair);
    pair.redis.kill();
    assert_eq!([0, 1].map(|server| pair.call(server, "site").0), [429, 200]);
    pair.redis.restart();
    await_status(&pair, 429);
    pair.servers[0].0.signal("KILL");
    await_status(&pair, 200);
}

#[test]
fn jobs_are_counted_together_even_if_they_come_at_once() {
    let pair = Pair::new("max_jobs = 2", 0);
    let submits = [0, 1, 2, 3, 4, 5]
        .map(|key| pair.spawn(key % 2, &format!("job submit famous.pgn --key {key}")));
    let (accepted, refused): (Vec<_>, Vec<_>) =
        submits.map(Process::wait).into_iter().partition(|ended| !ended.stdout.is_empty());
    assert_eq!(accepted.len(), 2);
    assert!(refused.iter().all(|ended| ended.stderr.contains("cap on unfinished jobs, 2")));
    pair.spawn(0, &format!("job cancel {}", accepted[0].stdout)).wait().exits(0);
    pair.spawn(1, "job submit famous.pgn").wait().exits(0);
    pair.spawn(0, "job submit famous.pgn --key last")
        .wait()
        .exits(1)
        .says("cap on unfinished jobs, 2");
}

#[test]
fn what_is_stored_through_one_coordinator_counts_at_the_other() {
    let pair = Pair::new("max_stored_mb = 2", 0);
    let remark = String::from_iter((0..1500 << 10).map(|_| fastrand::alphanumeric()));
    pair.sandbox.write("large.pgn", format!("1. e4 {{{remark}}} e5 *\n\n{FAMOUS}"));
    pair.spawn(0, "job submit large.pgn").wait().exits(0);
    pair.spawn(1, "job submit large.pgn --key again")
        .wait()
        .exits(1)
        .says("your jobs may store 2 MB");
}
