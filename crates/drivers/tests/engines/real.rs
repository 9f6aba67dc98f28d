//! What every driver promises, tried on each real engine.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use plygrid_drivers::{Driver, EngineError, Installed, Query, Settings};
use plygrid_model::{Evaluation, Limit, Score};

use crate::{START, moves, root, root_moves, search};

const OPERA_GAME: &str = "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5";

static ENGINES: LazyLock<[Installed; 5]> = LazyLock::new(|| {
    ["stockfish", "ethereal-chess", "toga2", "glaurung", "builtin"].map(|name| {
        Installed::find(name, &Settings::default()).unwrap_or_else(|error| panic!("{error}"))
    })
});

fn for_each_engine(check: impl Fn(&Installed, &mut dyn Driver)) {
    for engine in &*ENGINES {
        println!("with {}", engine.info().name);
        check(engine, &mut *engine.driver());
    }
}

#[track_caller]
fn assert_sound(query: &Query, found: &Evaluation, lines: usize) {
    assert!(query.root.admits(found), "{found:?}");
    assert!(found.lines.is_sorted_by(|a, b| a.score >= b.score), "{found:?}");
    assert_eq!(found.lines.len(), lines, "{found:?}");
    assert_eq!(HashSet::<_>::from_iter(root_moves(found)).len(), lines, "{found:?}");
}

#[test]
fn the_inspection_finds_what_each_engine_honours() {
    let found = ENGINES.each_ref().map(Installed::info);
    assert_eq!(found.map(|info| info.searchmoves), [true, false, false, true, true]);
    assert_eq!(found.map(|info| info.chess960), [true, true, false, true, true]);
    assert_eq!(found.map(|info| info.multipv), [true; 5]);
}

#[test]
fn every_kind_of_limit_is_kept_and_the_least_still_yields_a_score() {
    let root = root(START, OPERA_GAME);
    for_each_engine(|_, driver| {
        let instant = Limit::movetime(Duration::ZERO);
        for limit in [Limit::nodes(1), Limit::depth(1), instant] {
            for lines in [1, 3] {
                let query = Query { lines, ..Query::best(&root, limit) };
                assert_sound(&query, &search(driver, &query).unwrap(), lines);
            }
        }
        assert_eq!(search(driver, &Query::best(&root, Limit::depth(5))).unwrap().depth, 5);
        let found = search(driver, &Query::best(&root, Limit::nodes(20_000))).unwrap();
        assert!((19_000..100_000).contains(&found.nodes.0), "{found:?}");
    });
}

#[test]
fn results_after_clear_do_not_depend_on_what_the_process_did_before() {
    let game: Vec<_> = OPERA_GAME.split(' ').collect();
    let roots: Vec<_> = (0..=game.len()).map(|n| root(START, &game[..n].join(" "))).collect();
    let run = |driver: &mut dyn Driver| {
        driver.clear().unwrap();
        let limits = [Limit::nodes(3000), Limit::depth(5), Limit::nodes(7654)];
        let queries = roots.iter().zip(limits.iter().cycle()).map(|(r, &l)| Query::best(r, l));
        queries.map(|query| search(driver, &query).unwrap()).collect::<Vec<_>>()
    };
    // Two new processes of Toga II already differ, given the same commands.
    for engine in ENGINES.iter().filter(|engine| engine.info().name != "toga2") {
        println!("with {}", engine.info().name);
        let driver = &mut *engine.driver();
        let first = run(driver);
        assert_eq!(run(driver), first, "used");
        let stop = AtomicBool::new(false);
        let other = Query { lines: 2, threads: 2, ..Query::best(&roots[2], Limit::NONE) };
        driver.search(&other, &stop, &mut |_| stop.store(true, Ordering::Relaxed)).unwrap();
        assert_eq!(run(driver), first, "stopped");
        assert_eq!(run(&mut *engine.driver()), first, "fresh");
    }
}

#[test]
fn a_stopped_search_returns_its_best_so_far_after_reporting_whole_iterations() {
    let root = root(START, OPERA_GAME);
    let some = moves(&root, "a3 Nxb5 Bxf6 O-O");
    for_each_engine(|_, driver| {
        for only in [&[], &some[..]] {
            let query = Query { lines: 3, only, ..Query::best(&root, Limit::NONE) };
            let stop = AtomicBool::new(false);
            let mut report = |found: &Evaluation| {
                assert_sound(&query, found, 3);
                stop.fetch_or(found.depth >= 4, Ordering::Relaxed);
            };
            let found = driver.search(&query, &stop, &mut report).unwrap();
            assert_sound(&query, &found, 3);
            assert!(found.depth >= 4);
        }
    });
}

#[test]
fn more_lines_than_moves_gives_every_move() {
    let root = root(START, "");
    for_each_engine(|_, driver| {
        let query = Query { lines: 1000, ..Query::best(&root, Limit::depth(3)) };
        assert_sound(&query, &search(driver, &query).unwrap(), 20);
    });
}

#[test]
fn castling_is_king_takes_rook_in_only_in_lines_and_in_history() {
    let before = root("r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq -", "");
    let after = root("r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq -", "O-O");
    for_each_engine(|_, driver| {
        for (root, castling, expected) in [(&before, "O-O", "e1h1"), (&after, "O-O-O", "e8a8")] {
            let query =
                Query { only: &moves(root, castling), ..Query::best(root, Limit::depth(4)) };
            let found = search(driver, &query).unwrap();
            assert_eq!(root_moves(&found), [expected]);
            assert!(root.admits(&found), "{found:?}");
        }
    });
}

#[test]
fn chess960_is_switched_on_and_off_or_refused() {
    let mate = root("rk6/8/8/8/8/8/2P1P3/2RKR3 b q -", "");
    let castling = root("r3k3/8/8/8/8/8/2P1P3/2RKR3 b q -", "");
    for_each_engine(|engine, driver| {
        let found = search(driver, &Query::best(&mate, Limit::depth(4)));
        if engine.info().chess960 {
            assert_eq!(root_moves(&found.unwrap()), ["b8a8"]);
        } else {
            assert_eq!(found, Err(EngineError::NoChess960 { engine: "toga2".to_owned() }));
        }
        let only = moves(&castling, "O-O-O");
        let query = Query { only: &only, ..Query::best(&castling, Limit::depth(4)) };
        let found = search(driver, &query).unwrap();
        assert_eq!(root_moves(&found), ["e8a8"]);
    });
}

#[test]
fn mates_keep_their_sign_and_distance() {
    let winning = root("8/8/8/8/8/2k5/7r/K7 b - -", "");
    let losing = root("8/8/8/8/8/2k5/7r/K7 b - -", "Kb3");
    for_each_engine(|_, driver| {
        for (root, score) in [(&winning, Score::Mate(2)), (&losing, Score::Mated(1))] {
            let found = search(driver, &Query::best(root, Limit::nodes(50_000))).unwrap();
            assert_eq!(found.best().score, score);
        }
    });
}

#[test]
fn a_move_that_ends_the_game_is_scored_by_the_rules() {
    let cornered = root("k7/8/1K6/8/8/8/8/2Q5 w - -", "");
    let repeating = root("k7/8/8/8/8/8/8/1R2K3 w - -", "Kd1 Ka7 Ke1 Ka8 Kd1 Ka7 Ke1");
    let fiftieth = root("k7/8/8/8/8/8/8/1R2K3 w - - 99 90", "");
    for engine in &*ENGINES {
        let driver = &mut *engine.driver();
        for (root, m, score) in [
            (&cornered, "Qc8#", Score::Mate(1)),
            (&cornered, "Qc7", Score::DRAW),
            (&repeating, "Ka8", Score::DRAW),
            (&fiftieth, "Kd1", Score::DRAW),
        ] {
            let query = Query { only: &moves(root, m), ..Query::best(root, Limit::depth(4)) };
            let found = search(driver, &query).unwrap();
            assert_eq!((found.best().score, found.best().pv.len()), (score, 1), "{m}");
        }
    }
}

#[test]
fn a_finished_position_or_an_illegal_move_is_refused() {
    let (mated, start) = (root(START, "f3 e5 g4 Qh4#"), root(START, ""));
    let blacks = moves(&root(START, "e4"), "e5");
    for_each_engine(|_, driver| {
        let mut refusal = |query| search(driver, &query).unwrap_err().to_string();
        assert!(refusal(Query::best(&mated, Limit::NONE)).contains("no legal move"));
        let query = Query { only: &blacks, ..Query::best(&start, Limit::NONE) };
        assert!(refusal(query).contains("e7e5 is illegal"));
    });
}
