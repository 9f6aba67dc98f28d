//! What searches leave in a cache file, and what they take from it.
//!
//! The clock runs here: a paused one would skip to the time-out of each call to the cache's thread.

use plygrid_cache::Location;
use tempfile::TempDir;

use super::*;

async fn cluster() -> (Cluster, Worker, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(&Location::File(folder.path().join("cache")), 16 << 20).await;
    let cluster = Cluster::with_cache(cache);
    let worker = cluster.worker(1).await;
    (cluster, worker, folder)
}

#[tokio::test]
async fn whoever_has_seen_the_final_update_finds_it_in_the_cache() {
    for query in every_planner() {
        let (cluster, mut worker, _folder) = cluster().await;
        let found = worker.serve(cluster.ask(&query).await).await;
        let again = worker.serve(cluster.ask(&query).await).await;
        assert_eq!((found.cached, again.cached), (false, !query.is_minimax()));
        assert_eq!(found.lines, again.lines);
    }
}

#[tokio::test]
async fn a_chess_search_of_some_moves_leaves_no_entry() {
    let (cluster, mut worker, _folder) = cluster().await;
    let mut some = chess(Limit::depth(6));
    some.only = vec!["e2e4".parse().unwrap()];
    worker.serve(cluster.ask(&some).await).await;
    assert!(!worker.serve(cluster.ask(&chess(Limit::depth(6))).await).await.cached);
}

#[tokio::test]
async fn a_shallower_entry_is_shown_until_the_search_is_deeper() {
    let (cluster, mut worker, _folder) = cluster().await;
    worker.serve(cluster.ask(&chess(Limit::depth(6))).await).await;
    let mut client = cluster.ask(&chess(Limit::depth(9))).await;
    let task = worker.task().await;
    worker.progress(&task, 6, 10).await;
    worker.progress(&task, 7, 10).await;
    let updates = [client.next().await, client.next().await];
    assert_eq!(updates.map(|update| (update.cached, update.depth)), [(true, 6), (false, 7)]);
}

#[tokio::test]
async fn playouts_go_on_from_those_in_the_cache() {
    let (cluster, mut worker, _folder) = cluster().await;
    let first_round = tictactoe(Method::Playouts, Limit::playouts(9 * 16));
    worker.serve(cluster.ask(&first_round).await).await;
    let _client = cluster.ask(&tictactoe(Method::Playouts, Limit::playouts(1000))).await;
    let task = worker.task().await;
    let Work::Step(_, SearchStep::Playouts { batches, .. }) = &*task.work else {
        panic!("no playouts")
    };
    assert_eq!(batches[0].1.start, 16);
}

#[tokio::test]
async fn a_cancelled_search_is_kept_for_the_depth_that_it_reached() {
    let (cluster, mut worker, _folder) = cluster().await;
    let mut client = cluster.ask(&chess(Limit::depth(30))).await;
    let task = worker.task().await;
    worker.progress(&task, 8, 10).await;
    client.next().await;
    drop(client);
    cluster.positions.ended().await;
    for (depth, is_enough) in [(8, true), (30, false)] {
        let first = cluster.ask(&chess(Limit::depth(depth))).await.next().await;
        assert_eq!((first.cached, first.depth, first.is_final), (true, 8, is_enough));
    }
}

#[tokio::test]
async fn a_timed_search_that_stood_still_does_not_answer_for_its_time() {
    for was_suspended in [false, true] {
        let (cluster, mut worker, _folder) = cluster().await;
        let query = chess(Limit::movetime(PATIENCE));
        let client = cluster.ask(&query).await;
        let task = worker.task().await;
        if was_suspended {
            worker.link.progress(task.id, TaskUpdate::Suspended).await.unwrap();
        }
        worker.answer(&task, task.proper_answer()).await;
        client.last().await.unwrap();
        assert_eq!(cluster.ask(&query).await.next().await.is_final, !was_suspended);
    }
}

#[tokio::test]
async fn a_running_search_stores_what_it_has_reached_every_two_seconds() {
    let (cluster, mut worker, _folder) = cluster().await;
    let mut client = cluster.ask(&chess(Limit::NONE)).await;
    let task = worker.task().await;
    worker.progress(&task, 8, 10).await;
    client.next().await;
    tokio::time::pause();
    tokio::time::sleep(Duration::from_millis(2001)).await;
    tokio::time::resume();
    let request = crate::position::Request::new(chess(Limit::depth(8)), engine("builtin"));
    let stored = async { while request.look_up(&cluster.context).await.is_none() {} };
    timeout(PATIENCE, stored).await.unwrap();
}
