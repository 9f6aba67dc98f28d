//! Tokens: who is let in where, their caps, and that they stay secret.

use plygrid_api::{Address, v1};
use plygrid_testkit::{RedisServer, wait_until};
use prost::Message;
use tonic::{Code, Request};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::harness::{Process, Sandbox, get};

const SCOPES: [&str; 5] = ["positions", "jobs", "all", "metrics", "worker"];

fn entry(name: &str, scope: &str, caps: &str) -> String {
    format!("[{name}]\ntoken = 'secret-{name}'\nscope = '{scope}'\n{caps}\n")
}

fn serve(sandbox: &Sandbox, entries: &[String], flags: &str) -> (Process, String) {
    sandbox.write("tokens.toml", entries.concat());
    sandbox.serve(&format!("--tokens tokens.toml --engine builtin --slots 2 --cache off {flags}"))
}

/// The path of every RPC that the descriptors declare, so that none can be forgotten here.
fn every_rpc() -> Vec<String> {
    let sets = [
        v1::DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
    ];
    let mut paths = Vec::new();
    for file in prost_types::FileDescriptorSet::decode(sets.concat().as_slice()).unwrap().file {
        for service in &file.service {
            let path = |method: &str| format!("/{}.{}/{method}", file.package(), service.name());
            paths.extend(service.method.iter().map(|method| path(method.name())));
        }
    }
    paths
}

/// Calls an RPC with an empty message, and says whether the gate refused it.
async fn refusal(url: &str, path: &str, token: Option<&str>) -> Option<Code> {
    let address: Address = url.parse().unwrap();
    let address = token
        .into_iter()
        .fold(address, |address, token| address.with_token(token.parse().unwrap()));
    let mut grpc = tonic::client::Grpc::new(address.connection().unwrap());
    grpc.ready().await.unwrap();
    let codec = tonic_prost::ProstCodec::<(), ()>::default();
    let code =
        grpc.server_streaming(Request::new(()), path.parse().unwrap(), codec).await.err()?.code();
    assert_ne!(code, Code::Unimplemented, "{path}");
    matches!(code, Code::Unauthenticated | Code::PermissionDenied).then_some(code)
}

#[tokio::test]
async fn every_rpc_is_open_to_its_scopes_alone() {
    let sandbox = Sandbox::new();
    let (_server, url) = serve(&sandbox, &SCOPES.map(|scope| entry(scope, scope, "")), "");
    let rpcs = every_rpc();
    assert!(rpcs.len() >= 16, "{rpcs:?}");
    for path in rpcs {
        let allowed = match path.rsplit(['.', '/']).collect::<Vec<_>>()[..2] {
            [_, "Health"] => None,
            [_, "ServerReflection"] => Some("positions jobs all metrics"),
            ["AnalysePosition", _] => Some("positions jobs all"),
            ["AnalyseGames" | "AnalysePositions", _] | [_, "JobService" | "SearchService"] => {
                Some("jobs all")
            }
            [_, "ClusterService"] => Some("all metrics"),
            [_, "WorkerService" | "PeerService"] => Some("worker"),
            _ => panic!("who may call {path}?"),
        };
        for token in [None, Some("wrong"), Some("secret-al")] {
            assert_eq!(
                refusal(&url, &path, token).await,
                allowed.map(|_| Code::Unauthenticated),
                "{path}"
            );
        }
        for scope in SCOPES {
            let expected =
                allowed.filter(|scopes| !scopes.contains(scope)).map(|_| Code::PermissionDenied);
            assert_eq!(
                refusal(&url, &path, Some(&format!("secret-{scope}"))).await,
                expected,
                "{path} {scope}"
            );
        }
    }
}

#[test]
fn every_http_route_is_open_to_its_scopes_alone() {
    let sandbox = Sandbox::new();
    let (_server, url) =
        serve(&sandbox, &SCOPES.map(|scope| entry(scope, scope, "")), "--pool a=builtin");
    // No token, a wrong one, and then each scope.
    for (path, expected) in [
        ("/healthz", [200; 7]),
        ("/readyz", [200; 7]),
        ("/metrics", [401, 401, 403, 403, 200, 200, 403]),
        ("/api/demand/a", [401, 401, 403, 403, 200, 200, 403]),
        ("/elsewhere", [401, 401, 404, 404, 404, 404, 403]),
    ] {
        let tokens = ["wrong"]
            .into_iter()
            .chain(SCOPES)
            .map(|name| format!("--oauth2-bearer secret-{name}"));
        let statuses = [String::new()]
            .into_iter()
            .chain(tokens)
            .map(|args| get(&format!("{url}{path}"), &args).0);
        assert_eq!(statuses.collect::<Vec<_>>(), expected, "{path}");
    }
}

#[test]
fn clients_and_workers_present_their_own_tokens_and_no_secret_is_ever_shown() {
    let sandbox = Sandbox::new();
    let with_secrets = |args: &str| {
        let mut command = sandbox.command(args);
        command.envs([
            ("PLYGRID_TOKEN", "hush-client"),
            ("PLYGRID_WORKER_TOKEN", "hush-worker\n"),
            ("PLYGRID_LOG", "trace"),
        ]);
        sandbox.start(&mut command)
    };
    let url = format!("127.0.0.1:{}", plygrid_testkit::free_port());
    let server = with_secrets(&format!(
        "serve --listen {url} --slots 0 --cache redis://:hush-redis@127.0.0.1:{}",
        plygrid_testkit::free_port()
    ));
    let worker = with_secrets(&format!("worker --server {url} --engine builtin --slots 1"));
    worker.await_stderr("working for", 1);
    let position = format!("position --depth 1 --server {url}");
    let mut texts = vec![
        with_secrets(&position).wait().exits(0).stderr,
        sandbox.run(&position).exits(1).says("needs a token: give --token").stderr,
        sandbox
            .run(&format!("{position} --token hush-worker"))
            .exits(1)
            .says("has the scope worker")
            .stderr,
        sandbox
            .run(&format!("{position} --token 'hush x'"))
            .exits(2)
            .says("--token: a token is")
            .stderr,
        sandbox
            .run(&format!("worker --server {url} --engine builtin --worker-token hush-client"))
            .exits(1)
            .says("turned this worker away")
            .stderr,
        sandbox
            .run("serve --listen 127.0.0.1:0 --token hush --worker-token hush")
            .exits(2)
            .says("the same secret")
            .stderr,
    ];
    for command in ["serve", "worker", "analyse", "position", "job list", "status", "uci"] {
        texts.push(with_secrets(&format!("{command} --help")).wait().output());
    }
    for text in texts.into_iter().chain([server.stderr(), worker.stderr()]) {
        assert_eq!(text.lines().find(|line| line.contains("hush")), None);
    }
}

#[test]
fn listening_beyond_loopback_needs_tokens() {
    Sandbox::new().run("serve --listen 0.0.0.0:0 --slots 0").exits(2).says("or --insecure");
}

#[test]
fn tokens_follow_their_file_and_a_revoked_one_loses_its_streams() {
    let sandbox = Sandbox::new();
    let (server, url) =
        serve(&sandbox, &[entry("old", "all", ""), entry("kept", "all", "")], "--pool a=lc0");
    let position = |name: &str, limit: &str| {
        sandbox.spawn(&format!("position --json {limit} --server {url} --token secret-{name}"))
    };
    let (revoked, mut kept) = (
        position("old", "--engine builtin --infinite"),
        position("kept", "--engine builtin --infinite"),
    );
    revoked.await_stdout("depth", 1);
    kept.await_stdout("depth", 1);
    let waiting = position("old", "--engine lc0");
    waiting.await_stderr("Waiting for a worker", 1);

    sandbox.write("tokens.toml", "");
    server.await_stderr("it is empty", 1);
    sandbox.write("tokens.toml", "[new]\ntoken = secret-new\n");
    server.await_stderr("tokens.toml:2: ", 1);
    position("old", "--engine builtin --depth 1").wait().exits(0);
    sandbox.write("tokens.new", entry("new", "all", "") + &entry("kept", "all", "max_depth = 5"));
    std::fs::rename(sandbox.path("tokens.new"), sandbox.path("tokens.toml")).unwrap();
    revoked.wait().exits(1).says("the token has been revoked");
    waiting.wait().exits(1).says("the token has been revoked");
    wait_until("the new token counts", || {
        get(&format!("{url}/metrics"), "--oauth2-bearer secret-new").0 == 200
    });
    position("old", "--depth 1").wait().exits(1).says("does not know this token");
    assert!(kept.is_running() && !server.stderr().contains("secret-"));
}

#[test]
fn caps_bound_effort_width_rate_and_open_requests() {
    let sandbox = Sandbox::new();
    let entries = [
        entry("small", "jobs", "max_nodes = 5000\nmax_width = 1"),
        entry("slow", "all", "requests_per_minute = 1"),
        entry("single", "jobs", "concurrent_requests = 1"),
    ];
    let (_server, url) = serve(&sandbox, &entries, "");
    let run = |name: &str, args: &str| {
        sandbox.spawn(&format!("{args} --server {url} --token secret-{name}"))
    };
    run("small", "position --infinite").wait().exits(1).says("small may ask for up to 5000 nodes");
    run("small", "analyse famous.pgn").wait().exits(1).says("and this is 100000 nodes");
    let updates = run("small", "position --nodes 5000 --json").wait().exits(0).json_lines();
    assert_eq!(updates.last().unwrap()["slots"], 1);

    run("slow", "position --depth 1").wait().exits(0);
    run("slow", "position --depth 1").wait().exits(1).says("cap on requests a minute, 1");
    let (status, text) = get(&format!("{url}/metrics"), "--include --oauth2-bearer secret-slow");
    assert!(status == 429 && text.contains("retry-after: "), "{text}");

    let first = run("single", "position --infinite --json");
    first.await_stdout("depth", 1);
    run("single", "position --depth 1").wait().exits(1).says("cap on open requests, 1");
    drop(first);
    wait_until("its place is free", || {
        !run("single", "position --depth 1 --json").wait().stdout.is_empty()
    });
}

#[test]
fn a_token_has_its_own_jobs_and_keys() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    let entries = [
        entry("a", "jobs", "max_jobs = 1"),
        entry("b", "jobs", "max_depth = 90"),
        entry("boss", "all", ""),
    ];
    let (_server, url) =
        serve(&sandbox, &entries, &format!("--redis {} --storage store", redis.url()));
    let job = |name: &str, args: &str| {
        sandbox.run(&format!("job {args} --server {url} --token secret-{name}"))
    };
    let submit = "submit famous.pgn --depth 90 --key k";
    let [of_a, of_b] = ["a", "b"].map(|name| job(name, submit).output().trim().to_owned());
    assert_ne!(of_a, of_b);
    assert_eq!(
        ["a", "b", "boss"].map(|name| job(name, "list").output().lines().count()),
        [1, 1, 2]
    );
    for command in ["status", "fetch", "pause", "resume", "cancel"] {
        job("b", &format!("{command} {of_a}")).exits(1).says("there is no job");
    }
    job("b", "submit famous.pgn --depth 91").exits(1).says("up to depth 90");
    job("b", "submit --stored x.pgn --depth 1").exits(1).says("the scope all");
    assert_eq!(job("a", submit).output().trim(), of_a);
    job("a", "submit famous.pgn").exits(1).says("cap on unfinished jobs, 1");
    job("boss", &format!("cancel {of_a}")).exits(0);
    job("a", "submit famous.pgn").exits(0);
}

#[tokio::test]
async fn strangers_cannot_crowd_out_the_probes() {
    let sandbox = Sandbox::new();
    let (_server, url) = serve(&sandbox, &[], "");
    let mut health = HealthClient::new(url.parse::<Address>().unwrap().connection().unwrap());
    let mut streams = Vec::new();
    for _ in 0..1024 {
        streams.push(health.watch(HealthCheckRequest::default()).await.unwrap());
    }
    let refused = health.watch(HealthCheckRequest::default()).await.unwrap_err();
    assert_eq!(refused.code(), Code::ResourceExhausted);
    health.check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(get(&format!("{url}/healthz"), "").0, 200);
}
