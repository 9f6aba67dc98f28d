//! `plygrid cache stats` and `clear`, and how all three commands fail.

use std::fs;
use std::process::Command;

use plygrid_testkit::{RedisServer, program};
use serde_json::{Value, json};

use crate::cache_export::{store_many, with_both_stores};
use crate::harness::Sandbox;

const COMMANDS: [&str; 3] = ["cache stats", "cache export -o dump", "cache clear"];

fn stats(sandbox: &Sandbox, cache: &str) -> Value {
    sandbox.run(&format!("cache stats --json --cache {cache}")).exits(0).json_lines().remove(0)
}

fn ask(redis: &RedisServer, command: &str) -> String {
    let mut cli = Command::new(program("redis-cli"));
    let ended = cli.args(["-u", &redis.url()]).args(command.split(' ')).output().unwrap();
    String::from_utf8(ended.stdout).unwrap().trim().to_owned()
}

#[test]
fn stats_counts_positions_by_game_and_engine() {
    with_both_stores(|sandbox, cache| {
        store_many(cache, "E 1");
        let go = format!("position --game go --size 5 --playouts 64 --slots 1 --cache {cache}");
        sandbox.run(&go).exits(0);
        let found = stats(sandbox, cache);
        let pick =
            |of: &Value, fields: &str| Value::from_iter(fields.split(' ').map(|f| of[f].clone()));
        assert_eq!(pick(&found, "location positions damaged"), json!([cache, 4097, 0]));
        let (chess, go) = (&found["groups"][0], &found["groups"][1]);
        assert_eq!(
            pick(chess, "game method engine positions nodes mean_depth max_depth"),
            json!(["chess", "search", "E 1", 4096, 4_096_000, 1.0, 1])
        );
        assert_eq!(pick(go, "game method positions playouts"), json!(["go", "playouts", 1, 64]));
        assert!(found["bytes"].as_u64() > chess["record_bytes"].as_u64());

        let text = sandbox.run(&format!("cache --cache {cache} stats")).output();
        assert!(text.starts_with(&format!("{cache}: 4,097 positions in ")), "{text}");
        let row = Vec::from_iter(text.lines().nth(3).unwrap().split_whitespace());
        assert_eq!(row, ["chess", "search", "4,096", "4,096,000", "1.0", "E", "1"]);
    });
}

#[test]
fn clear_takes_one_engine_or_all_from_under_a_coordinator_and_frees_the_room() {
    with_both_stores(|sandbox, cache| {
        let (server, url) = sandbox.serve(&format!("--engine builtin --slots 1 --cache {cache}"));
        let is_cached = || {
            let update = sandbox.run(&format!("position --depth 3 --json --server {url}"));
            update.last_update()["cached"] == true
        };
        assert!(!is_cached());
        store_many(cache, "Fish 1");
        let clear = |args: &str| sandbox.run(&format!("cache clear --cache {cache} {args}"));
        let full = stats(sandbox, cache)["bytes"].as_u64().unwrap();

        clear("--engine whale").exits(1).says("\"Fish 1\"");
        clear("--engine fish").exits(0).says("Removed 4,096 positions").says("\"Fish 1\"");
        let left = stats(sandbox, cache);
        assert!(left["positions"] == 1 && left["bytes"].as_u64().unwrap() < full / 10, "{left}");
        assert!(is_cached());
        clear("").exits(0).says("Removed 1 position from");
        assert_eq!(stats(sandbox, cache)["groups"], json!([]));
        assert!(!is_cached() && is_cached());
        assert!(!server.stderr().contains("without the cache"), "{}", server.stderr());
    });
}

#[test]
fn clear_spares_the_job_queue_and_other_keys_and_keeps_the_books_right() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    let cache = redis.url();
    let (_server, url) = sandbox.serve(&format!("--slots 0 --redis {cache} --storage jobs"));
    sandbox.run(&format!("job submit famous.pgn --server {url}")).exits(0);
    plygrid_testkit::wait_until("the job is queued", || {
        !ask(&redis, "KEYS plygrid:jobs:*").is_empty()
    });
    let theirs = ["session", "plygrid:cache:1:note", "plygrid:cache:2:0123456789abcdef"];
    for key in theirs {
        ask(&redis, &format!("SET {key} theirs"));
    }
    let jobs = ask(&redis, "KEYS plygrid:jobs:*");
    store_many(&cache, "Kept");
    let bytes_of_one = stats(&sandbox, &cache)["bytes"].clone();
    store_many(&cache, "Gone");

    sandbox.run(&format!("cache clear --engine Gone --redis {cache}")).exits(0);
    assert_eq!(stats(&sandbox, &cache)["bytes"], bytes_of_one);
    assert_eq!(ask(&redis, "ZCARD plygrid:cache:1:recent"), "4096");

    // One record has expired, and the server is too full to take a write.
    let expired = ask(&redis, "ZRANGE plygrid:cache:1:recent 0 0");
    assert_eq!(ask(&redis, &format!("DEL plygrid:cache:1:{expired}")), "1");
    ask(&redis, "CONFIG SET maxmemory 1");
    sandbox.run(&format!("cache clear --redis {cache}")).exits(0).says("Removed 4,095 positions");
    assert_eq!(stats(&sandbox, &cache)["bytes"], 0);
    assert_eq!(ask(&redis, "HLEN plygrid:cache:1:ledger"), "3");
    for key in theirs {
        assert_eq!(ask(&redis, &format!("GET {key}")), "theirs");
    }
    assert!(jobs.lines().all(|key| ask(&redis, &format!("EXISTS {key}")) == "1"), "{jobs}");
}

#[test]
fn no_command_creates_a_cache() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    for command in COMMANDS {
        sandbox.run(command).exits(1).says("positions.sqlite: there is none");
        sandbox.run(&format!("{command} --cache new/cache.db")).exits(1).says("there is none");
        assert!(["home", "new", "dump"].iter().all(|name| !sandbox.path(name).exists()));
    }
    for command in COMMANDS {
        sandbox.run(&format!("{command} --redis {}", redis.url())).exits(0);
        assert_eq!(ask(&redis, "DBSIZE"), "0");
    }
    sandbox.run("position --engine builtin --depth 1").exits(0);
    assert!(sandbox.run("cache stats").output().contains("positions.sqlite: 1 position in"));
}

#[test]
fn a_foreign_or_damaged_file_is_an_error_and_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.run("analyse famous.pgn --engine builtin --nodes 100 --cache cache.db").exits(0);
    // The last connection to close moves the log into the file.
    stats(&sandbox, "cache.db");
    let whole = fs::read(sandbox.path("cache.db")).unwrap();
    let changed =
        |at: usize, bytes: &[u8]| [&whole[..at], bytes, &whole[at + bytes.len()..]].concat();
    for (contents, cause) in [
        (b"1. e4 *".to_vec(), "not a plygrid cache"),
        (Vec::new(), "there is none"),
        (changed(68, b"ELSE"), "not a plygrid cache"),
        (changed(63, &[2]), "format 2"),
        (changed(whole.len() - 4096, &[0x55; 4096]), "damaged"),
        (whole[..9000].to_vec(), "damaged"),
    ] {
        sandbox.write("file", &contents);
        for command in COMMANDS {
            sandbox.run(&format!("{command} --cache file")).exits(1).says("file: ").says(cause);
            assert!(fs::read(sandbox.path("file")).unwrap() == contents, "{command}: {cause}");
            assert!(!sandbox.path("dump").exists() && !sandbox.path("file-wal").exists());
        }
    }
}

#[test]
fn a_damaged_record_is_an_error_until_it_is_cleared() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    for cache in ["cache.db", &redis.url()] {
        for moves in ["e4", "d4"] {
            let args = format!("--moves {moves} --engine builtin --depth 1 --cache {cache}");
            sandbox.run(&format!("position {args}")).exits(0);
        }
        stats(&sandbox, cache);
    }
    let mut file = fs::read(sandbox.path("cache.db")).unwrap();
    let at = file.windows(3).position(|bytes| bytes == b"4P3").unwrap();
    file[at] = b'5';
    sandbox.write("cache.db", file);
    let name = ask(&redis, "ZRANGE plygrid:cache:1:recent 0 0");
    ask(&redis, &format!("SETRANGE plygrid:cache:1:{name} 60 ?"));

    for cache in ["cache.db", &redis.url()] {
        let run = |command: &str| sandbox.run(&format!("cache {command} --cache {cache}"));
        for command in ["stats", "export", "clear --engine builtin"] {
            run(command).exits(1).says("1 damaged record").says("clear --damaged");
        }
        run("clear --damaged").exits(0).says("Removed 1 damaged record");
        assert_eq!(run("export").exits(0).json_lines().len(), 1);
    }
}

#[test]
fn a_server_that_is_down_or_refuses_is_an_error_without_its_password() {
    let (sandbox, mut redis) = (Sandbox::new(), RedisServer::start_with(&["--requirepass", "a"]));
    let url = redis.url().replace("//", "//:secret@");
    for cause in ["password", "refused"] {
        for command in COMMANDS {
            let ended = sandbox.run(&format!("{command} --redis {url}")).exits(1);
            assert!(!ended.says(&redis.url()).says(cause).stderr.contains("secret"));
        }
        redis.kill();
    }
}

#[test]
fn a_coordinators_address_gets_advice() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache off");
    for command in COMMANDS {
        sandbox.run(&format!("{command} --server {url}")).exits(2).says("--redis URL");
        sandbox.run(&format!("{command} --cache off")).exits(2).says("--cache FILE");
    }
    let mut command = sandbox.command("cache stats");
    sandbox.start(command.env("PLYGRID_SERVER", &url)).wait().says("this is your own cache");
}
