//! Stores of a test's own, and things to put in them.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use plygrid_cache::{Cache, Entries, Entry, Key, Location};
use plygrid_model::{Effort, EngineId, Evaluation, Limit, Line, Nodes, Score};
use plygrid_testkit::RedisServer;
use tempfile::TempDir;

use crate::log;

pub const MB: u64 = 1 << 20;

pub enum Place {
    Folder(TempDir),
    Server(RedisServer),
}

impl Place {
    pub fn file() -> Self {
        Self::Folder(TempDir::new().expect("a temporary folder"))
    }

    pub fn redis() -> Self {
        Self::Server(RedisServer::start())
    }

    pub fn location(&self) -> String {
        match self {
            Self::Folder(folder) => cache_file(folder).display().to_string(),
            Self::Server(server) => server.url(),
        }
    }

    pub async fn open(&self, max_bytes: u64) -> Cache {
        open(&self.location(), max_bytes).await
    }

    /// The room taken, as the file system or the server counts it.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Folder(folder) => fs::read_dir(folder.path())
                .expect("the folder is readable")
                .map(|file| file.and_then(|file| file.metadata()).expect("a file").len())
                .sum(),
            Self::Server(server) => {
                let sum = "local sum = 0
                    for _, key in ipairs(redis.call('KEYS', '*')) do
                        sum = sum + redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0)
                    end
                    return sum";
                command(server, &["EVAL", sum, "0"])
            }
        }
    }

    /// Overwrites every record with bytes of no meaning.
    pub fn damage_records(&self) {
        match self {
            Self::Folder(folder) => rusqlite::Connection::open(cache_file(folder))
                .and_then(|db| db.execute_batch("UPDATE records SET record = x'01ff00'"))
                .expect("the records are overwritten"),
            Self::Server(server) => {
                let pattern = format!("plygrid:cache:1:{}", "?".repeat(16));
                for key in command::<Vec<String>>(server, &["KEYS", &pattern]) {
                    command::<()>(server, &["SET", &key, "nonsense"]);
                }
            }
        }
    }
}

pub fn cache_file(folder: &TempDir) -> PathBuf {
    folder.path().join("cache.db")
}

pub async fn open(location: &str, max_bytes: u64) -> Cache {
    log::start();
    Cache::open(&location.parse::<Location>().expect("a valid location"), max_bytes).await
}

pub fn command<T: redis::FromRedisValue>(server: &RedisServer, words: &[&str]) -> T {
    redis::Client::open(server.url())
        .and_then(|mut client| redis::cmd(words[0]).arg(&words[1..]).query(&mut client))
        .expect("the server obeys")
}

pub fn key(number: u32) -> Key {
    let position = format!("r1bqkb1r/pppp1ppp/2n2n2/4p3/2B1P3/5N2/PPPP1PPP/{number:08} w KQkq -");
    Key::chess(&EngineId::new("Stockfish 15.1; hash 16 MB"), &position)
}

pub fn entry(nodes: u64, cp: i32) -> Entry {
    let pv = vec!["e2e4".parse().expect("a move"); 8];
    let lines = vec![Line::new(Score::Cp(cp), pv)];
    let evaluation = Evaluation { depth: nodes.ilog2(), nodes: Nodes(nodes), lines };
    Entry { asked: Limit::nodes(nodes), effort: Effort::Even, evaluation, runner_up: None }
}

pub fn list(entries: &Entries) -> Vec<Entry> {
    entries.iter().cloned().collect()
}

/// Stores an entry for each key, a few at a time as a run does.
pub async fn fill(cache: &Cache, numbers: Range<u32>, nodes: u64) {
    for chunk in Vec::from_iter(numbers).chunks(16) {
        cache.store(chunk.iter().map(|&n| (key(n), entry(nodes, 0))).collect()).await;
    }
}

pub async fn hits(cache: &Cache, numbers: Range<u32>) -> usize {
    let keys: Vec<_> = numbers.map(key).collect();
    let found = cache.lookup(&keys).await;
    assert_eq!(found.len(), keys.len());
    found.iter().filter(|entries| !entries.is_empty()).count()
}

/// Asserts that many calls at once all come back empty, with one warning that contains `cause`.
pub async fn expect_outage(cache: &Cache, cause: &str) -> String {
    let stores = (0..50).map(|n| cache.store(vec![(key(n), entry(1 << 30, 0))]));
    for held in futures_util::future::join_all(stores).await {
        assert_eq!(held, [Entries::default()]);
    }
    assert_eq!(hits(cache, 0..50).await, 0);
    log::expect_one("WARN", cause)
}

/// Waits until the cache takes work again, and asserts that it says so once.
pub async fn expect_recovery(cache: &Cache) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while cache.store(vec![(key(u32::MAX), entry(1000, 0))]).await[0].is_empty() {
        assert!(Instant::now() < deadline, "the cache did not come back");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    log::expect_one("INFO", "is back");
}
