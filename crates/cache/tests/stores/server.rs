//! What can go wrong with a Redis server, and how the cache shares one.

use plygrid_testkit::RedisServer;

use crate::fixture::{MB, command, expect_outage, expect_recovery, fill, hits, open};
use crate::log;

#[tokio::test]
async fn a_server_that_is_down_at_the_start_or_dies_later_is_one_outage_each_time() {
    let mut server = RedisServer::start();
    server.kill();
    let cache = open(&server.url(), MB).await;
    for _ in 0..2 {
        expect_outage(&cache, &server.url()).await;
        server.restart();
        expect_recovery(&cache).await;
        server.kill();
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_frozen_server_is_waited_for_once() {
    let server = RedisServer::start();
    let signal = |name| {
        let kill = format!("kill -{name} {}", server.pid());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    };
    let cache = open(&server.url(), MB).await;
    signal("STOP");
    expect_outage(&cache, "timed out").await;
    assert_eq!(futures_util::FutureExt::now_or_never(hits(&cache, 0..5)), Some(0));
    signal("CONT");
    expect_recovery(&cache).await;
}

#[tokio::test]
async fn a_full_or_read_only_server_is_one_outage() {
    for (setting, value, cause) in
        [("maxmemory", "1", "maxmemory"), ("min-replicas-to-write", "1", "replicas")]
    {
        let server = RedisServer::start();
        let cache = open(&server.url(), MB).await;
        command::<()>(&server, &["CONFIG", "SET", setting, value]);
        expect_outage(&cache, cause).await;
        expect_outage(&open(&server.url(), MB).await, cause).await;
        command::<()>(&server, &["CONFIG", "SET", setting, "0"]);
        expect_recovery(&cache).await;
    }
}

#[tokio::test]
async fn only_the_right_password_opens_the_cache_and_none_is_logged() {
    let server = RedisServer::start_with(&["--requirepass", "secret"]);
    let url = |password| server.url().replace("//", &format!("//:{password}@"));
    let warning = expect_outage(&open(&url("secret2"), MB).await, "password").await;
    assert!(!warning.contains("secret"));
    let cache = open(&url("secret"), MB).await;
    fill(&cache, 0..5, 1000).await;
    assert_eq!(hits(&cache, 0..5).await, 5);
}

#[tokio::test]
async fn tls_to_a_server_without_it_is_an_outage() {
    let server = RedisServer::start();
    let url = server.url().replace("redis:", "rediss:");
    expect_outage(&open(&url, MB).await, &url).await;
}

#[tokio::test]
async fn a_small_server_never_has_to_evict_by_its_own_rule() {
    let server =
        RedisServer::start_with(&["--maxmemory", "4mb", "--maxmemory-policy", "volatile-lru"]);
    command::<()>(&server, &["SET", "job", "waiting"]);
    let cache = open(&server.url(), 1024 * MB).await;
    fill(&cache, 0..500, 1_000_000).await;
    fill(&cache, 500..12_000, 1000).await;
    assert_eq!(hits(&cache, 0..500).await, 500);
    assert!(command::<String>(&server, &["INFO", "stats"]).contains("evicted_keys:0\r"));
    assert_eq!(command::<String>(&server, &["GET", "job"]), "waiting");
    log::expect_nothing();
}

#[tokio::test]
async fn a_small_server_that_keeps_its_size_to_itself_is_left_room() {
    let forbidden = ["--user", "default", "on", "nopass", "~*", "+@all", "-@dangerous"];
    for rules in [&forbidden[..], &["--rename-command", "INFO", ""]] {
        let server = RedisServer::start_with(&[&["--maxmemory", "2mb"], rules].concat());
        let cache = open(&server.url(), 1024 * MB).await;
        fill(&cache, 0..4000, 1000).await;
        assert_eq!((hits(&cache, 0..50).await, hits(&cache, 3950..4000).await), (0, 50));
        command::<()>(&server, &["SET", "job", &"x".repeat(100_000)]);
        log::expect_nothing();
    }
}

#[tokio::test]
async fn every_key_has_the_prefix_and_a_ttl() {
    let server = RedisServer::start();
    fill(&open(&server.url(), MB / 16).await, 0..200, 1000).await;
    let keys: Vec<String> = command(&server, &["KEYS", "*"]);
    assert!(keys.len() > 50);
    for key in keys {
        assert!(key.starts_with("plygrid:cache:1:"), "{key}");
        assert!(command::<i64>(&server, &["TTL", &key]) > 0, "{key}");
    }
}

#[tokio::test]
async fn the_cache_goes_on_when_the_server_loses_or_garbles_its_books() {
    let server = RedisServer::start();
    let cache = open(&server.url(), MB / 16).await;
    let faults: [&[&str]; 4] = [
        &["DEL", "plygrid:cache:1:ledger"],
        &["DEL", "plygrid:cache:1:settled"],
        &["SET", "plygrid:cache:1:recent", "nonsense"],
        &["SCRIPT", "FLUSH"],
    ];
    for (fault, start) in faults.into_iter().zip((0..).step_by(400)) {
        command::<()>(&server, fault);
        fill(&cache, start..start + 400, 1000).await;
        assert_eq!(hits(&cache, start..start + 200).await, 0);
        assert_eq!(hits(&cache, start + 350..start + 400).await, 50);
    }
    log::expect_nothing();
}
