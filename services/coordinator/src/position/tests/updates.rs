//! What clients are sent, and when.

use std::num::NonZero;

use plygrid_model::Ending;
use tokio::time::sleep;

use super::*;
use crate::error::ErrorKind;

#[tokio::test(start_paused = true)]
async fn every_planner_ends_in_exactly_one_final_update() {
    let cluster = Cluster::new();
    let mut worker = cluster.worker(3).await;
    let expected = [(1, 0), (20, 0), (9, 0), (9, 200), (1, 16)];
    for (query, expected) in every_planner().iter().zip(expected) {
        let last = worker.serve(cluster.ask(query).await).await;
        assert_eq!((last.lines.len(), last.playouts), expected, "{:?}", query.method);
        assert_eq!(last.engine.as_deref(), Some("builtin"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_game_that_is_over_needs_no_worker() {
    let won = Position::decode(GameKind::TicTacToe, "xxxoo....").unwrap();
    let last = Cluster::new().ask(&PositionQuery::new(won)).await.last().await.unwrap();
    assert_eq!((last.ending, last.engine), (Some(Ending::ThreeInARow), None));
}

#[tokio::test(start_paused = true)]
async fn a_greater_depth_goes_out_at_once_and_other_changes_ten_times_a_second() {
    let cluster = Cluster::new();
    let mut worker = cluster.worker(1).await;
    let mut client = cluster.ask(&chess(Limit::NONE)).await;
    let task = worker.task().await;
    let began = Instant::now();
    for (depth, nodes, millis) in [(1, 10, 0), (2, 20, 0), (2, 30, 100)] {
        worker.progress(&task, depth, nodes).await;
        let update = client.next().await;
        assert_eq!((update.depth, update.nodes, update.slots), (depth, Nodes(nodes), 1));
        assert_eq!(began.elapsed().as_millis(), millis);
    }
    worker.progress(&task, 2, 30).await;
    assert!(timeout(PATIENCE, client.0.next()).await.is_err(), "nothing has changed");
}

#[tokio::test(start_paused = true)]
async fn a_client_that_falls_behind_skips_to_the_newest() {
    let cluster = Cluster::new();
    let mut worker = cluster.worker(1).await;
    let mut client = cluster.ask(&chess(Limit::NONE)).await;
    let task = worker.task().await;
    for depth in 1..=9 {
        worker.progress(&task, depth, 10).await;
        sleep(Duration::from_millis(1)).await;
    }
    assert_eq!([client.next().await.depth, client.next().await.depth], [1, 9]);
}

#[tokio::test(start_paused = true)]
async fn no_planner_gets_more_slots_than_the_width() {
    let cluster = Cluster::new();
    let mut worker = cluster.worker(4).await;
    for (mut query, slots) in every_planner().into_iter().zip([2, 2, 2, 2, 1]) {
        query.width = NonZero::new(2);
        assert_eq!(worker.serve(cluster.ask(&query).await).await.slots, slots);
    }
}

#[tokio::test(start_paused = true)]
async fn the_time_runs_from_the_first_slot_and_late_slots_are_not_waited_for() {
    for (query, millis) in [(chess(TIME_LIMIT), 1100), (tictactoe(Method::Mcts, TIME_LIMIT), 1000)]
    {
        let cluster = Cluster::new();
        let leaving = cluster.worker(1).await;
        let client = cluster.ask(&query).await;
        // The driver's task has not run yet, so it finds no slot.
        drop(leaving);
        sleep(Duration::from_secs(5)).await;
        let mut worker = cluster.worker(1).await;
        let task = worker.task().await;
        let began = Instant::now();
        match query.method {
            Method::Search => worker.progress(&task, 1, 10).await,
            _ => worker.answer(&task, task.proper_answer()).await,
        }
        client.last().await.unwrap();
        assert_eq!(began.elapsed().as_millis(), millis);
    }
}

#[tokio::test(start_paused = true)]
async fn a_search_goes_on_past_its_time_until_it_has_an_answer() {
    let cluster = Cluster::new();
    let mut worker = cluster.worker(1).await;
    let client = cluster.ask(&chess(TIME_LIMIT)).await;
    let task = worker.task().await;
    sleep(Duration::from_secs(3)).await;
    worker.progress(&task, 1, 10).await;
    assert_eq!(client.last().await.unwrap().depth, 1);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_frees_the_slot_even_if_the_client_does_not_read() {
    let cluster = Cluster::new();
    let mut worker = cluster.worker(1).await;
    let deadline = Instant::now() + Duration::from_secs(3);
    let client = cluster.ask_until(&chess(Limit::NONE), Some(deadline)).await;
    let task = worker.task().await;
    worker.progress(&task, 1, 10).await;
    worker.assert_cancelled().await;
    assert_eq!(Instant::now(), deadline);
    assert_eq!(client.last().await.unwrap_err().kind, ErrorKind::TimedOut);
}

#[tokio::test(start_paused = true)]
async fn identical_requests_share_a_search_until_the_last_client_leaves() {
    for query in every_planner() {
        let cluster = Cluster::new();
        let mut worker = cluster.worker(1).await;
        let [first, second] = [cluster.ask(&query).await, cluster.ask(&query).await];
        worker.task().await;
        drop(first);
        assert!(timeout(PATIENCE, worker.orders.recv()).await.is_err(), "the task goes on");
        drop(second);
        worker.assert_cancelled().await;
        timeout(PATIENCE, cluster.positions.ended()).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_joins_gets_the_newest_update_unless_it_asks_for_something_else() {
    let cluster = Cluster::new();
    let mut worker = cluster.worker(2).await;
    let mut query = chess(Limit::NONE);
    query.width = NonZero::new(1);
    let mut first = cluster.ask(&query).await;
    let task = worker.task().await;
    worker.progress(&task, 7, 10).await;
    assert_eq!(first.next().await, cluster.ask(&query).await.next().await);

    query.lines = 2;
    let mut other = cluster.ask(&query).await;
    let task = worker.task().await;
    worker.progress(&task, 1, 10).await;
    assert_eq!(other.next().await.lines.len(), 2);
}
