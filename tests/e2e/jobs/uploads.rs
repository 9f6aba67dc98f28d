//! Uploads that stall, and those that are too large.

use std::io::{Read, Write};
use std::net::TcpStream;

use plygrid_api::{BatchSettings, Client, Position, v1};
use plygrid_testkit::wait_until;
use serde_json::Value;
use tokio::sync::mpsc;

use super::{Cluster, WORK};
use crate::harness::{FAMOUS, get};

/// 2 GiB of line ends in 64 KiB of zstd, whose frame asks for a window of two to this power.
fn blank_lines(window_log: u8) -> Vec<u8> {
    let start = [0x28, 0xb5, 0x2f, 0xfd, 0, (window_log - 10) << 3];
    // Each block repeats one byte 131,072 times.
    [&start[..], &[2, 0, 16, b'\n'].repeat(1 << 14), &[1, 0, 0]].concat()
}

/// A request that sends `sent` of a body of 8 MiB, and then nothing.
pub fn silent_upload(address: &str, path: &str, sent: &[u8]) -> std::io::Result<TcpStream> {
    let mut stream = TcpStream::connect(address)?;
    write!(stream, "POST {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: 8388608\r\n\r\n")?;
    stream.write_all(sent).map(|()| stream)
}

/// A job that has some games, and waits for the rest.
async fn unfinished_job(client: &Client, key: &str) -> String {
    let id = client.create_job(key, &v1::JobSpec::default()).await.unwrap().id;
    let chunk = v1::Chunk { file: "in.pgn".into(), data: FAMOUS.into(), ..Default::default() };
    client.upload_chunk(&id, 0, chunk).await.unwrap();
    id
}

impl Cluster {
    fn post(&self, path: &str, file: &str) -> (u16, String) {
        let file = self.sandbox.path(file);
        get(
            &format!("http://{}{path}", self.address),
            &format!("--data-binary @{}", file.display()),
        )
    }

    async fn client(&self) -> Client {
        Client::connect(self.address.parse().unwrap()).await.unwrap()
    }
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn stalled_uploads_and_packed_bodies_hold_up_nobody_and_take_little_memory() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let cluster = Cluster::new();
    cluster.sandbox.write("wide.zst", blank_lines(31));
    cluster.sandbox.write("long.zst", blank_lines(25));
    cluster.sandbox.write("short.pgn", "1. e4 e5 *");
    let check = |server: crate::harness::Process| {
        assert_eq!(cluster.post("/api/games?nodes=100", "short.pgn").0, 200);
        let id = cluster.submit(&format!("short.pgn {WORK}"));
        assert!(cluster.job(&format!("fetch {id} --wait")).output().contains("%eval"));
        assert!(cluster.job("list").output().lines().count() > 600);
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id()));
        let status = status.unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let peak = peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap() * 1024 / 1_000_000;
        println!("the coordinator took {peak} MB");
        assert!(peak < 500, "the coordinator took {peak} MB");
    };

    let (server, client) = (cluster.serve("--slots 1"), cluster.client().await);
    let (mut requests, mut streams, sent) = (Vec::new(), Vec::new(), vec![b'\n'; 1 << 20]);
    for number in 0..600 {
        unfinished_job(&client, &number.to_string()).await;
        let path = ["/api/games", "/api/jobs"][number % 2];
        requests.push(silent_upload(&cluster.address, path, &sent).unwrap());
    }
    for _ in 0..3 {
        let client = cluster.client().await;
        for _ in 0..100 {
            let (games, none) = mpsc::channel::<Position>(1);
            streams.push((
                games,
                client.analyse_games(&BatchSettings::default(), none).await.unwrap(),
            ));
        }
    }
    for (path, file, cause) in [
        ("/api/games", "wide.zst", "a window of over 32 MiB"),
        ("/api/review", "long.zst", "over 128 MiB when unpacked"),
        ("/api/jobs", "wide.zst", "a window of over 32 MiB"),
        ("/api/jobs", "long.zst", "over 200 times its size"),
    ] {
        let (status, refusal) = cluster.post(path, file);
        assert!(status == 413 && refusal.contains(cause), "{path} {file}: {status} {refusal}");
    }
    check(server);
    drop((requests, streams));
    check(cluster.serve("--slots 1"));
}

#[test]
fn packed_input_is_read_as_lichess_packs_it_and_fails_its_job_beyond_the_bounds() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 1");
    // pzstd puts a frame to skip before each frame of games.
    let mut packer = zstd::Encoder::new(b"\x50\x2a\x4d\x18\x04\0\0\0size".to_vec(), 1).unwrap();
    packer.window_log(23).unwrap();
    packer.write_all(b"1. e4 e5 *\n\n").unwrap();
    cluster.sandbox.write("month.pgn.zst", packer.finish().unwrap().repeat(2));
    let id = cluster.submit(&format!("month.pgn.zst {WORK}"));
    cluster.job(&format!("fetch {id} --wait")).exits(0).says("Analysed 2 games");

    let cause = "wide.zst: its zstd needs a window of over 32 MiB";
    cluster.sandbox.write("store/wide.zst", blank_lines(31));
    let id = cluster.submit("--stored wide.zst");
    cluster.job(&format!("fetch {id} --wait")).exits(1).says(cause);
    let id = cluster.submit("month.pgn.zst store/wide.zst");
    cluster.job(&format!("fetch {id} --wait")).exits(1).says(cause);
    cluster.job("submit store/wide.zst month.pgn.zst").exits(1).says(cause);
    assert_eq!(cluster.job("list").output().matches("failed").count(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_upload_is_refused_paused_or_cancelled_also_after_a_restart() {
    let (cluster, flags) = (Cluster::new(), "--slots 1 --max-silence 1s");
    let server = cluster.serve(flags);
    let mut reply = String::new();
    let mut silent = silent_upload(&cluster.address, "/api/games", b"1. e4").unwrap();
    let stalled = unfinished_job(&cluster.client().await, "k").await;
    silent.read_to_string(&mut reply).unwrap();
    assert!(reply.contains(" 408 ") && reply.contains("nothing came for 1 s"), "{reply}");

    let sent = format!("{FAMOUS}{}", " ".repeat(4 << 20));
    let mut cut_off = silent_upload(&cluster.address, "/api/jobs", sent.as_bytes()).unwrap();
    let mut id = String::new();
    wait_until("the request has a job", || {
        cut_off.write_all(b" ").unwrap();
        let jobs = cluster.job("list --json").json_lines();
        let job = jobs.iter().find(|job| job["name"] == "upload");
        id = job.and_then(|job| job["id"].as_str()).unwrap_or_default().to_owned();
        cluster.sandbox.path(&format!("store/jobs/v1/{id}/sending-once")).exists()
    });
    drop(server);
    let _server = cluster.serve(flags);
    cluster.await_status(&id, "it is cancelled", |job| job["state"] == "cancelled");
    cluster.await_pause(&stalled, "its upload has stalled");

    let last = v1::Chunk { last: true, ..Default::default() };
    cluster.client().await.upload_chunk(&stalled, 1, last).await.unwrap();
    cluster.await_status(&stalled, "it goes on", |job| job["games"] == 4);
}

#[test]
fn a_tokens_jobs_may_store_only_so_much() {
    let cluster = Cluster::new();
    let entry = |name, cap| format!("[{name}]\ntoken = '{name}'\nscope = 'jobs'\n{cap}\n");
    cluster.sandbox.write("tokens.toml", entry("a", "") + &entry("b", "max_stored_mb = 2"));
    let noise = Vec::from_iter((0..700_000).map(|_| fastrand::u8(..) & 0xf7 | 0x80));
    cluster.sandbox.write("noise.pgn", [&[1; 8][..], &noise].concat());
    let flags = "--slots 0 --tokens tokens.toml --max-stored 1";
    let server = cluster.serve(flags);
    let first = cluster.submit("noise.pgn --token a");
    drop(server);

    let _server = cluster.serve(flags);
    let post = || {
        let file = cluster.sandbox.path("noise.pgn");
        let args = format!("--data-binary @{} --oauth2-bearer a", file.display());
        get(&format!("http://{}/api/jobs", cluster.address), &args)
    };
    cluster.job("submit noise.pgn --token a").exits(1).says("may store 1 MB");
    assert_eq!(post().0, 429);
    for _ in 0..2 {
        cluster.submit("noise.pgn --token b");
    }
    cluster.job(&format!("cancel {first} --token a")).exits(0);
    wait_until("there is room", || {
        serde_json::from_str::<Value>(&post().1).unwrap()["id"].is_string()
    });
}
