//! What is sent to an engine, and what is believed of its answers.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use plygrid_drivers::{EngineError, Query, Timeouts};
use plygrid_model::{Evaluation, Limit, Nodes, Score};

use crate::scripted::{after_e4_e5, fake, print};
use crate::{moves, root, root_moves, search};

fn answer(lines: usize, output: &[&str]) -> Evaluation {
    let mut driver = fake(&[("OnGo", &print(output))], Timeouts::default());
    let root = after_e4_e5();
    search(&mut *driver, &Query { lines, ..Query::best(&root, Limit::nodes(900)) })
        .expect("an evaluation")
}

#[test]
fn a_final_bound_gives_the_centipawns_and_the_move() {
    let found = answer(
        1,
        &[
            "info depth 5 score cp 20 nodes 300 pv g1f3",
            "info depth 6 score cp 45 lowerbound nodes 901 pv d2d4",
            "info nodes 950",
            "bestmove d2d4",
        ],
    );
    assert_eq!((found.best().score, found.nodes), (Score::Cp(45), Nodes(950)));
    assert_eq!(root_moves(&found), ["d2d4"]);
}

#[test]
fn a_bound_is_never_an_exact_mate_distance() {
    for (exact, bound, expected) in [
        ("cp 20", "mate 5 lowerbound", Score::Cp(10_000)),
        ("cp 20", "mate -5 upperbound", Score::Cp(-10_000)),
        ("cp 20", "mate -5 lowerbound", Score::Cp(20)),
        ("mate 7", "mate 5 lowerbound", Score::Mate(7)),
    ] {
        let [exact, bound] = [exact, bound].map(|s| format!("info depth 5 score {s} pv g1f3"));
        assert_eq!(answer(1, &[&exact, &bound, "bestmove g1f3"]).best().score, expected, "{bound}");
    }
}

#[test]
fn the_best_line_agrees_with_bestmove() {
    let (exact, bound) = ("info score cp 20 pv g1f3 b8c6", "info score cp 9 upperbound pv d2d4");
    let found = answer(1, &[exact, bound, "bestmove g1f3"]);
    assert_eq!((found.best().score, found.best().pv.len()), (Score::Cp(20), 2));
    assert_eq!(root_moves(&answer(1, &[exact, "bestmove b1c3"])), ["b1c3"]);
}

#[test]
fn chatter_is_ignored_and_a_line_is_cut_at_its_first_illegal_move() {
    let found = answer(
        1,
        &[
            "info depth 3 score cp 20 wdl 1 2 3 pv g1f3 b8c6 e1e8 f8c5",
            "Welcome!",
            "info string score cp 99 pv a2a3",
            "info currmove h2h4 score cp -80",
            "bestmove g1f3 ponder (none)",
        ],
    );
    assert_eq!((found.best().score, found.best().pv.len()), (Score::Cp(20), 2));
}

#[test]
fn an_interrupted_iteration_gives_way_to_the_last_whole_one_sorted() {
    for unfinished in [
        "info depth 4 multipv 2 score cp 30 pv d2d4",
        "info depth 5 multipv 2 score cp 70 upperbound pv d2d4",
        "info depth 5 multipv 2 score cp 30 pv b1c3",
    ] {
        let found = answer(
            2,
            &[
                "info depth 4 multipv 1 score cp 10 pv g1f3",
                "info depth 4 multipv 2 score cp 30 pv d2d4",
                "info depth 5 multipv 1 score cp 5 pv b1c3",
                unfinished,
                "bestmove b1c3",
            ],
        );
        assert_eq!(found.depth, 4);
        assert_eq!(root_moves(&found), ["d2d4", "g1f3"]);
    }
}

#[test]
fn a_search_without_a_score_is_followed_by_a_shallow_one() {
    let on_go = r#"[ "$line" = "go depth 1" ] && echo info score cp 7 pv g1f3; echo bestmove g1f3"#;
    let mut driver = fake(&[("OnGo", on_go)], Timeouts::default());
    let found = search(&mut *driver, &Query::best(&after_e4_e5(), Limit::nodes(1))).unwrap();
    assert_eq!(found.best().score, Score::Cp(7));
}

#[test]
fn a_forced_move_played_without_a_search_is_scored_by_the_position_after_it() {
    let on_go = r#"n=$((n + 1)); if [ $n -le 5 ]; then echo bestmove a1b2;
        else echo info score cp 500 pv h1h2; echo bestmove h1h2; fi"#;
    let mut driver = fake(&[("OnGo", &on_go.replace('\n', " "))], Timeouts::default());
    let forced = root("k7/8/8/8/8/8/1r6/K6r w - -", "");
    let found = search(&mut *driver, &Query::best(&forced, Limit::depth(1))).unwrap();
    assert_eq!((found.best().score, found.best().pv.len()), (Score::Cp(-500), 2));
}

#[test]
fn late_output_of_a_stopped_search_is_not_taken_for_the_next() {
    let (late, next) = (
        print(&["info depth 2 score cp 2 pv g1f3", "bestmove g1f3"]),
        print(&["info depth 1 score cp 3 pv d2d4", "bestmove d2d4"]),
    );
    let on_go = format!(r#"if [ "$stops" ]; then {next} else echo info score cp 1 pv g1f3; fi"#);
    // The first `stop` is lost, and every later one is answered.
    let on_stop = format!(r#"if [ "$stops" ]; then sleep 0.05; {late} fi; stops=yes"#);
    let mut driver = fake(&[("OnGo", &on_go), ("OnStop", &on_stop)], Timeouts::default());
    let (root, stop) = (after_e4_e5(), AtomicBool::new(false));
    let query = Query::best(&root, Limit::NONE);
    let stopped = driver.search(&query, &stop, &mut |_| stop.store(true, Ordering::Relaxed));
    assert_eq!(stopped.unwrap().best().score, Score::Cp(2));
    assert_eq!(driver.search(&query, &stop, &mut |_| {}), Err(EngineError::Stopped));
    assert_eq!(search(&mut *driver, &query).unwrap().best().score, Score::Cp(3));
}

#[test]
fn an_engine_that_overruns_any_kind_of_limit_is_stopped() {
    let on_go = "echo info depth 20 nodes 9000000 score cp 1 pv g1f3";
    let on_stop = "echo bestmove g1f3";
    let mut driver = fake(&[("OnGo", on_go), ("OnStop", on_stop)], Timeouts::default());
    for limit in [Limit::nodes(1000), Limit::depth(5), Limit::movetime(Duration::from_millis(5))] {
        let found = search(&mut *driver, &Query::best(&after_e4_e5(), limit)).unwrap();
        assert_eq!(found.nodes, Nodes(9_000_000));
    }
}

#[test]
fn positions_are_normalised_searchmoves_come_last_and_options_are_sent_when_they_change() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let on_go = print(&["info score cp 1 pv e1g1", "bestmove e1g1"]);
    let options = [("Log", log.path().to_str().unwrap()), ("OnGo", &on_go)];
    let mut driver = fake(&options, Timeouts::default());
    driver.clear().unwrap();
    fs::write(&log, "").unwrap();
    let root = root("4k3/8/8/8/8/8/8/4K2R b KQkq e3 0 1", "Kd8");
    let only = moves(&root, "O-O");
    let query = Query { only: &only, threads: 9, ..Query::best(&root, Limit::nodes(5)) };
    for _ in 0..2 {
        assert_eq!(root_moves(&search(&mut *driver, &query).unwrap()), ["e1h1"]);
    }
    let go =
        "position fen 4k3/8/8/8/8/8/8/4K2R b K - 0 1 moves e8d8\ngo nodes 5 searchmoves e1g1\n";
    let expected = format!("setoption name Threads value 4\n{go}{go}");
    assert_eq!(fs::read_to_string(&log).unwrap(), expected);
}

#[test]
fn a_huge_estimate_does_not_pass_for_a_tablebase_win() {
    let found = answer(1, &["info score cp -19990 pv g1f3", "bestmove g1f3"]);
    assert_eq!(found.best().score, Score::Cp(-10_000));
}

#[test]
fn a_stalemate_taken_for_a_win_gives_way_to_the_best_other_move() {
    let blind = print(&["info score cp 900 pv c1c7", "bestmove c1c7"]);
    let other = print(&["info score cp 800 pv c1c2", "bestmove c1c2"]);
    let on_go = format!(r#"if [ "$asked" ]; then {other} else {blind} fi; asked=yes"#);
    let mut driver = fake(&[("OnGo", &on_go)], Timeouts::default());
    let root = root("k7/8/8/8/8/8/8/2Q1K3 w - -", "");
    let mut scores = Vec::new();
    let mut report = |found: &Evaluation| scores.push(found.best().score);
    let query = Query::best(&root, Limit::depth(4));
    let found = driver.search(&query, &AtomicBool::new(false), &mut report).unwrap();
    assert_eq!((root_moves(&found), found.best().score), (vec!["c1c2".into()], Score::Cp(800)));
    assert!(scores.iter().all(|&score| score == Score::DRAW), "{scores:?}");
}
