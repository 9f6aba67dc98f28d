//! A managed Redis, and nginx in front.

use std::net::TcpStream;
use std::process::Command;

use plygrid_testkit::{RedisServer, free_port, program, wait_until};

use super::{Cluster, WORK};
use crate::harness::{Process, get};

#[test]
fn the_cache_and_the_queue_need_no_dangerous_command() {
    let rules = ["--user", "default", "on", "nopass", "~*", "&*", "+@all", "-@dangerous"];
    let cluster = Cluster { redis: RedisServer::start_with(&rules), ..Cluster::new() };
    let server = cluster.serve("--slots 1");
    let id = cluster.submit("famous.pgn --games 2 --nodes 200");
    cluster.job(&format!("fetch {id} --wait")).exits(0);
    let again = format!("analyse famous.pgn --games 2 --nodes 200 --server {}", cluster.address);
    cluster.sandbox.run(&again).exits(0).says(" 0 nodes");
    assert!(!server.stderr().contains("without the cache"), "{}", server.stderr());

    let cache =
        |args| cluster.sandbox.run(&format!("cache {args} --redis {}", cluster.redis.url()));
    assert!(cache("stats").output().contains("plygrid"));
    assert!(cache("export").output().contains("\"evals\""));
    cache("clear").exits(0);
    assert!(!cache("export").stdout.contains("\"evals\""));
}

/// nginx before the cluster, with these `location` blocks, and its address.
fn nginx(cluster: &Cluster, listen: &str, locations: &str) -> (Process, String) {
    let address = format!("127.0.0.1:{}", free_port());
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .concat();
    let site = locations.replace("127.0.0.1:7460", &cluster.address);
    let site = format!("access_log off; {folders} server {{ listen {address} {listen}; {site} }}");
    let start = "daemon off; master_process off; pid nginx.pid; events {}";
    cluster.sandbox.write("nginx.conf", format!("{start} http {{ {site} }}"));
    let mut nginx = Command::new(program("nginx"));
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(cluster.sandbox.path(""));
    let nginx = cluster.sandbox.start(&mut nginx);
    wait_until("nginx listens", || TcpStream::connect(&address).is_ok());
    (nginx, address)
}

/// A game, with enough that cannot be packed to pass nginx's limit of 1 MiB.
fn write_large_game(cluster: &Cluster) {
    let remark = String::from_iter((0..2 << 20).map(|_| fastrand::alphanumeric()));
    cluster.sandbox.write("large.pgn", format!("1. e4 {{{remark}}} e5 *\n"));
}

#[test]
fn workers_and_large_uploads_pass_through_nginx_as_the_manual_sets_it_up() {
    let manual = include_str!("../../../docs/access.md").split("## Behind a proxy").nth(1).unwrap();
    let locations = String::from_iter(
        manual.lines().filter(|line| line.starts_with("    ")).map(|line| format!("{line}\n")),
    );
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 0");
    let (_nginx, proxy) = nginx(&cluster, "http2", &locations);
    let _worker = cluster.sandbox.worker(&proxy, "--engine builtin --slots 1");
    write_large_game(&cluster);
    let run = |args: &str| cluster.sandbox.run(&format!("{args} --server {proxy}")).output();
    let id = run(&format!("job submit large.pgn {WORK}"));
    assert!(
        run(&format!("job fetch {} --wait", id.trim()))
            == run(&format!("analyse large.pgn {WORK}"))
    );

    let (_nginx, proxy) = nginx(&cluster, "", &locations);
    let args = format!("--data-binary @{}", cluster.sandbox.path("large.pgn").display());
    assert_eq!(get(&format!("http://{proxy}/grid/api/jobs?nodes=100"), &args).0, 201);
}

#[test]
fn a_proxy_that_is_set_up_otherwise_is_named_with_what_it_lacks() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 0");
    write_large_game(&cluster);
    for (listen, pass, command, advice) in [
        ("", "proxy_pass http", "status", "grpc_pass"),
        ("http2", "proxy_pass http", "job submit large.pgn", "client_max_body_size 0"),
        ("http2", "grpc_pass grpc", "job submit large.pgn", "client_max_body_size 0"),
    ] {
        let (_nginx, proxy) =
            nginx(&cluster, listen, &format!("location / {{ {pass}://127.0.0.1:7460; }}"));
        // nginx may hang up before its answer is read, and then nothing shows that it is a proxy.
        let error = || cluster.sandbox.run(&format!("{command} --server {proxy}")).exits(1).stderr;
        wait_until(&format!("{advice} is advised"), || error().contains(advice));
    }
}
