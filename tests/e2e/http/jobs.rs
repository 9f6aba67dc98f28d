//! Jobs, from their upload to their result.

use plygrid_testkit::{RedisServer, wait_until};
use serde_json::{Value, json};

use super::Server;
use crate::harness::{FAMOUS, Sandbox, padding};

fn start(redis: &RedisServer) -> Server {
    Server::start(&format!("--redis {} --cache off --storage store", redis.url()))
}

fn path_of(job: &Value) -> String {
    format!("/api/jobs/{}", job["id"].as_str().unwrap())
}

#[test]
fn a_job_of_several_chunks_gives_what_the_command_writes() {
    let redis = RedisServer::start();
    let server = start(&redis);
    // The cut between two chunks falls within a game.
    let blank = padding((4 << 20) - 1000);
    server.sandbox.write("games.pgn", format!("{blank}{FAMOUS}"));
    let submit = "/api/jobs?nodes=500&name=games.pgn&key=k";
    let job = server.json(submit, "--data-binary @games.pgn");
    assert_eq!(
        (&job["uploaded"], &job["game"], &job["name"]),
        (&json!(true), &json!("chess"), &json!("games.pgn"))
    );
    let path = path_of(&job);
    wait_until("the job is done", || server.json(&path, "")["state"] == "done");
    for format in ["pgn", "jsonl", "csv"] {
        let command =
            format!("analyse games.pgn --nodes 500 --format {format} --server {}", server.url);
        assert_eq!(
            server.text(&format!("{path}/result?format={format}"), ""),
            server.sandbox.run(&command).output()
        );
    }
    assert_eq!(server.json(submit, "--data-binary @games.pgn")["id"], job["id"]);
    server.refuses(submit, "--data-binary @famous.pgn", 409, "job ");
    server.sandbox.write("other.pgn", format!("{blank}{}", FAMOUS.replace("Kasparov", "Kasparow")));
    server.refuses(submit, "--data-binary @other.pgn", 409, "job ");
    assert_eq!(
        server.json(submit, "--data-binary @games.pgn -H 'transfer-encoding: chunked'")["id"],
        job["id"]
    );
    assert_eq!(server.json("/api/jobs", "")["jobs"], json!([server.json(&path, "")]));

    let part = format!("store/jobs/v1/{}/results/part-000000", job["id"].as_str().unwrap());
    server.sandbox.write(&part, "");
    let lost = server.json(&format!("{path}/result"), "");
    assert_eq!(lost["error"], "the storage is damaged: it has 0 of the job's 4 games");
    let broken = server.spawn(&format!("{path}/result?format=pgn"), "").wait();
    assert!(broken.stderr.starts_with("curl: "), "{}", broken.stderr);
}

#[test]
fn a_job_is_paused_resumed_and_cancelled() {
    let redis = RedisServer::start();
    let server = start(&redis);
    let path = path_of(&server.json("/api/jobs?depth=99", "--data-binary @famous.pgn"));
    server.refuses(&format!("{path}/result"), "", 409, "job ");
    for (action, state) in [("pause", "paused"), ("resume", "running"), ("cancel", "cancelled")] {
        server.json(&format!("{path}/{action}"), "-X POST");
        wait_until(state, || server.json(&path, "")["state"] == state);
    }
    server.refuses(&format!("{path}/pause"), "-X POST", 409, "job ");
    server.refuses(&format!("{path}/result?partial=true"), "", 409, "job ");
    server.refuses("/api/jobs/0123456789abcdef", "", 404, "there is no job");
    Server::start("--cache off").refuses("/api/jobs", "", 409, "jobs need Redis");
}

#[test]
fn a_broken_upload_is_cancelled_unless_a_key_can_take_it_up() {
    let redis = RedisServer::start();
    let server = start(&redis);
    server.sandbox.write("games.pgn", format!("{FAMOUS}{}{FAMOUS}", padding(12 << 20)));
    let jobs = || server.json("/api/jobs", "")["jobs"].as_array().unwrap().clone();
    let break_off = |query: &str, name: &str| {
        let _client = server.spawn(
            &format!("/api/jobs?nodes=100&name={name}{query}"),
            "--data-binary @games.pgn --limit-rate 2M",
        );
        let find = || jobs().into_iter().find(|job| job["name"] == name);
        wait_until("the job is there", || find().is_some());
        path_of(&find().unwrap())
    };
    let (kept, dropped) = (break_off("&key=k", "kept"), break_off("", "dropped"));
    wait_until("it is cancelled", || server.json(&dropped, "")["state"] == "cancelled");
    assert_eq!(server.json(&kept, "")["uploaded"], false);
    server.json("/api/jobs?nodes=100&name=kept&key=k", "--data-binary @games.pgn");
    wait_until("the job is done", || server.json(&kept, "")["state"] == "done");
    assert_eq!(server.json(&kept, "")["games_done"], 8);
}

#[test]
fn caps_hold_as_they_do_in_grpc() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    let entry = |name, caps| format!("[{name}]\ntoken = '{name}'\nscope = 'jobs'\n{caps}\n");
    sandbox.write(
        "tokens.toml",
        entry("a", "max_depth = 90\nmax_jobs = 1") + &entry("b", "requests_per_minute = 1"),
    );
    let server = Server::within(
        sandbox,
        &format!("--redis {} --storage store --tokens tokens.toml", redis.url()),
    );
    let file = "--data-binary @famous.pgn --oauth2-bearer a";
    for path in ["/api/games?depth=91", "/api/jobs?depth=91"] {
        server.refuses(path, file, 403, "limit: the token a may ask for up to depth 90");
    }
    server.refuses("/api/position", "-d {} --oauth2-bearer a", 403, "limit: ");
    assert_eq!(server.json("/api/info", "--oauth2-bearer a")["caps"]["depth"], 90);
    let path = path_of(&server.json("/api/jobs?depth=90", file));
    server.refuses(&format!("{path}/result"), "--oauth2-bearer b", 404, "there is no job");
    for (path, args) in [("/api/jobs?depth=90", file), ("/api/jobs", "--oauth2-bearer b")] {
        let (status, reply) = server.call(path, &format!("{args} --include"));
        assert!(status == 429 && reply.contains("\nretry-after: "), "{reply}");
    }
}
