//! Workers that leave, crash or talk nonsense.

use tokio::time::sleep;

use super::*;
use crate::error::ErrorKind;

#[tokio::test(start_paused = true)]
async fn the_tasks_of_lost_workers_go_to_another_however_often() {
    for query in every_planner() {
        let cluster = Cluster::new();
        let mut worker = cluster.worker(1).await;
        let client = cluster.ask(&query).await;
        for _ in 0..5 {
            worker.task().await;
            drop(worker);
            sleep(Duration::from_secs(9)).await;
            worker = cluster.worker(1).await;
        }
        let last = worker.serve(client).await;
        assert_eq!(last.playouts, query.limit.playouts.unwrap_or(0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_search_outlasts_two_failures_and_ends_at_the_third() {
    for query in every_planner() {
        for failures in [2, 3] {
            let cluster = Cluster::new();
            let mut worker = cluster.worker(1).await;
            let client = cluster.ask(&query).await;
            for _ in 0..failures {
                let task = worker.task().await;
                worker.crash(&task).await;
            }
            if failures == 2 {
                worker.serve(client).await;
                continue;
            }
            let error = client.last().await.unwrap_err();
            assert_eq!(error.kind, ErrorKind::Aborted);
            assert_eq!(error.to_string(), "the engine failed 3 times: it crashed");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn after_three_failures_the_slots_that_work_finish_the_search() {
    let cluster = Cluster::new();
    let mut sound = cluster.worker(1).await;
    let client = cluster.ask(&tictactoe(Method::Search, Limit::NONE)).await;
    let held = sound.task().await;
    for _ in 0..3 {
        let mut broken = cluster.worker(1).await;
        let task = broken.task().await;
        broken.crash(&task).await;
    }
    sleep(Duration::from_secs(1)).await;
    let untried = cluster.worker(1).await;
    sound.answer(&held, held.proper_answer()).await;
    assert_eq!(sound.serve(client).await.lines.len(), 9);
    assert!(untried.orders.is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_illegal_line_is_a_failure() {
    for query in every_planner() {
        let cluster = Cluster::new();
        let mut worker = cluster.worker(1).await;
        let client = cluster.ask(&query).await;
        for _ in 0..3 {
            let task = worker.task().await;
            let mut found = task.proper_answer();
            let pv = match &mut found {
                Found::Evaluations(all) => &mut all[0].lines[0].pv,
                Found::Findings(_) => panic!("a search has no runs"),
                Found::Statistics(found) => &mut found.candidates[0].pv,
                Found::Solutions(all) => &mut all[0].pv,
            };
            pv.push(pv[0]);
            worker.answer(&task, found).await;
        }
        let error = client.last().await.unwrap_err().to_string();
        assert_eq!(error, "the engine failed 3 times: it answered with the wrong moves");
    }
}

#[tokio::test(start_paused = true)]
async fn a_search_fails_ten_seconds_after_its_last_worker_has_left() {
    for query in every_planner() {
        let cluster = Cluster::new();
        let mut worker = cluster.worker(1).await;
        let client = cluster.ask(&query).await;
        worker.task().await;
        drop(worker);
        let left = Instant::now();
        let error = client.last().await.unwrap_err();
        assert_eq!(left.elapsed(), Duration::from_secs(10));
        assert_eq!(error.kind, ErrorKind::Precondition);
        assert_eq!(error.to_string(), "no worker offers builtin any more");
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_ends_the_stream_with_its_cause() {
    let cluster = Cluster::new();
    let mut worker = cluster.worker(1).await;
    let client = cluster.ask(&chess(Limit::NONE)).await;
    worker.task().await;
    cluster.context.shutdown.cancel();
    assert_eq!(client.last().await.unwrap_err().kind, ErrorKind::Unavailable);
    worker.assert_cancelled().await;
}
