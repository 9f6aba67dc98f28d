//! What can go wrong with a file.

use std::fs;
use std::path::{Path, PathBuf};

use plygrid_cache::Cache;
use plygrid_testkit::wait_until;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::fixture::{self, MB, cache_file, expect_outage, expect_recovery, fill, hits};
use crate::log;

async fn open(path: &Path) -> Cache {
    fixture::open(&path.display().to_string(), 64 * MB).await
}

/// A folder with a closed cache of 500 positions, and the path of that.
async fn used_cache() -> (TempDir, PathBuf) {
    let folder = TempDir::new().expect("a temporary folder");
    let path = cache_file(&folder);
    fill(&open(&path).await, 0..500, 1000).await;
    wait_until("the cache is closed", || !path.with_extension("db-wal").exists());
    (folder, path)
}

async fn expect_untouched(folder: &TempDir, cause: &str) {
    let snapshot = || {
        let files = fs::read_dir(folder.path()).expect("the folder is readable").flatten();
        Vec::from_iter(files.map(|file| (file.path(), fs::read(file.path()).ok())))
    };
    let before = snapshot();
    expect_outage(&open(&cache_file(folder)).await, cause).await;
    assert!(snapshot() == before);
}

#[tokio::test]
async fn missing_folders_are_created() {
    let folder = TempDir::new().unwrap();
    let cache = open(&folder.path().join("a/b/cache.db")).await;
    fill(&cache, 0..5, 1000).await;
    assert_eq!(hits(&cache, 0..5).await, 5);
    log::expect_nothing();
}

#[tokio::test]
async fn a_file_of_games_or_a_folder_is_left_alone() {
    let folder = TempDir::new().unwrap();
    for text in ["*", &"[Event \"?\"]\n\n1. e4 e5 *\n\n".repeat(50)] {
        fs::write(cache_file(&folder), text).unwrap();
        expect_untouched(&folder, "not a plygrid cache").await;
    }
    expect_outage(&open(folder.path()).await, "not a plygrid cache").await;
}

#[tokio::test]
async fn another_programs_database_is_left_alone() {
    let folder = TempDir::new().unwrap();
    let theirs = Connection::open(cache_file(&folder)).unwrap();
    theirs.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE games (pgn)").unwrap();
    expect_untouched(&folder, "not a plygrid cache").await;
    drop(theirs);
    expect_untouched(&folder, "not a plygrid cache").await;
}

#[tokio::test]
async fn a_cache_of_a_newer_format_is_left_alone() {
    let (folder, path) = used_cache().await;
    Connection::open(path).unwrap().execute_batch("PRAGMA user_version = 2").unwrap();
    expect_untouched(&folder, "format 2").await;
}

#[tokio::test]
async fn an_overwritten_or_truncated_cache_is_emptied_and_used_again() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|file| file[100..].fill(0x55), |file| file[8192..].fill(0), |file| file.truncate(9000)];
    for damage in damages {
        let (_folder, path) = used_cache().await;
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, bytes).unwrap();
        let cache = open(&path).await;
        assert_eq!(hits(&cache, 0..500).await, 0);
        log::expect_one("WARN", "has been emptied");
        expect_recovery(&cache).await;
    }
}

#[tokio::test]
async fn a_run_that_hangs_while_writing_is_one_outage_for_the_others() {
    let (_folder, path) = used_cache().await;
    let cache = open(&path).await;
    let hung = Connection::open(&path).unwrap();
    hung.execute_batch("BEGIN IMMEDIATE").unwrap();
    expect_outage(&cache, "locked").await;
    drop(hung);
    expect_recovery(&cache).await;
    assert_eq!(hits(&cache, 0..500).await, 500);
}

/// As on a nearly full disk, opening and reading work, and every real write fails.
#[tokio::test]
async fn writes_that_fail_after_each_reconnection_are_one_outage() {
    let (_folder, path) = used_cache().await;
    let db = Connection::open(&path).unwrap();
    let refuse = "CREATE TRIGGER no BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'full'); END";
    db.execute_batch(refuse).unwrap();
    let cache = open(&path).await;
    expect_outage(&cache, "full").await;
    for _ in 0..80 {
        hits(&cache, 0..1).await;
        fill(&cache, 500..501, 1000).await;
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    log::expect_nothing();
    db.execute_batch("DROP TRIGGER no").unwrap();
    expect_recovery(&cache).await;
}
