//! Faults that only a real network has, between namespaces of the test's own.

use std::process::Command;
use std::time::Instant;

use plygrid_testkit::{program, wait_until};

use crate::harness::{FAMOUS, Process, Sandbox};

/// Hosts 0 and 1, at 10.0.0.1 and 10.0.0.2, with one link and none to the outside.
struct Hosts([String; 2]);

fn ip(args: &str) {
    assert!(
        Command::new(program("ip")).args(args.split(' ')).status().unwrap().success(),
        "ip {args}"
    );
}

impl Hosts {
    fn new() -> Self {
        let hosts = Self([0, 1].map(|host| format!("plygrid-{}-{host}", std::process::id())));
        hosts.0.iter().for_each(|name| ip(&format!("netns add {name}")));
        ip(&format!(
            "link add wire netns {} type veth peer name wire netns {}",
            hosts.0[0], hosts.0[1]
        ));
        for (name, number) in hosts.0.iter().zip(1..) {
            ip(&format!("-n {name} address add 10.0.0.{number}/24 dev wire"));
            ip(&format!("-n {name} link set wire up"));
            ip(&format!("-n {name} link set lo up"));
        }
        hosts
    }

    fn spawn(&self, sandbox: &Sandbox, host: usize, args: &str) -> Process {
        sandbox.start(&mut sandbox.command_under(&["ip", "netns", "exec", &self.0[host]], args))
    }

    /// Packets for a hardware address that nobody has vanish without a word to their sender.
    fn drop_packets(&self, dropping: bool) {
        let action = if dropping { "replace" } else { "delete" };
        for (name, peer) in self.0.iter().zip([2, 1]) {
            ip(&format!(
                "-n {name} neighbour {action} 10.0.0.{peer} lladdr 02:00:00:00:00:99 dev wire"
            ));
        }
    }
}

impl Drop for Hosts {
    fn drop(&mut self) {
        for name in &self.0 {
            let _ = Command::new(program("ip")).args(["netns", "delete", name]).status();
        }
    }
}

#[test]
#[ignore = "it needs root; scripts/test-network runs this"]
fn a_worker_that_is_cut_off_loses_its_tasks_and_nothing_counts_twice() {
    let (sandbox, hosts) = (Sandbox::new(), Hosts::new());
    sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(5));
    let analyse = "analyse in.pgn --engine builtin --nodes 5000 --cache off --summary";
    let undisturbed = sandbox.run(&format!("{analyse} calm.json")).output();

    let server =
        hosts.spawn(&sandbox, 0, "serve --listen 10.0.0.1:7460 --insecure --slots 0 --cache off");
    let worker = hosts.spawn(&sandbox, 1, "worker --server 10.0.0.1 --engine builtin --slots 1");
    worker.await_stderr("working for", 1);
    let run = hosts.spawn(&sandbox, 0, &format!("{analyse} cut.json --server 10.0.0.1"));
    run.await_stdout("[Event", 2);
    hosts.drop_packets(true);
    let cut = Instant::now();
    server.await_stderr("unfinished=1", 1);
    let noticed = cut.elapsed();
    println!("the worker lost its task after {noticed:.1?}");
    assert!(noticed.as_secs() < 30, "the keepalives are set for 20 s");
    wait_until("the client hears of it", || run.stderr().contains("waiting for one"));

    hosts.drop_packets(false);
    worker.await_stderr("working for", 2);
    assert_eq!(run.wait().output(), undisturbed);
    for figure in ["games", "positions", "nodes"] {
        assert_eq!(sandbox.json("cut.json")[figure], sandbox.json("calm.json")[figure]);
    }
}
