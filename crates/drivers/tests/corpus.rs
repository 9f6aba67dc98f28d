//! Drivers with the three- and four-piece Syzygy tables, and with a network for KataGo.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use plygrid_chess::{Mainline, Ply, Root, parse_fen, parse_move, resolve};
use plygrid_drivers::{Driver, EngineError, Installed, KataGoFiles, Query, Settings};
use plygrid_go::{Rules, Setup};
use plygrid_model::{Basis, Evaluation, Growth, Limit, Score, SearchStep};
use plygrid_testkit::corpus;
use shakmaty::{CastlingMode, Position};
use tempfile::TempDir;

const LIMIT: Limit = Limit::nodes(2000);
const ROOK: &str = "8/8/8/4k3/8/8/8/R3K3 w -";

fn find(engine: &str, folder: &Path) -> Installed {
    let settings = Settings { syzygy: vec![folder.to_owned()], ..Settings::default() };
    Installed::find(engine, &settings).expect("an engine with tables")
}

fn drivers(folder: &Path) -> [Box<dyn Driver>; 2] {
    ["builtin", "stockfish"].map(|engine| find(engine, folder).driver())
}

fn copy_of_tables(wanted: impl Fn(&str) -> bool) -> TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    for entry in fs::read_dir(corpus("syzygy")).expect("the tables").flatten() {
        if wanted(&entry.file_name().to_string_lossy()) {
            let bytes = fs::read(entry.path()).expect("a table");
            fs::write(folder.path().join(entry.file_name()), bytes).expect("a copy");
        }
    }
    folder
}

fn root(fen: &str, moves: &str) -> Root {
    let start = parse_fen(fen, CastlingMode::Chess960).expect("a valid FEN");
    let moves: Vec<_> = moves.split_whitespace().collect();
    Mainline::parse(start, &moves).expect("legal moves").roots().last().expect("a position")
}

fn search(driver: &mut dyn Driver, query: &Query) -> Evaluation {
    let found = driver.search(query, &AtomicBool::new(false), &mut |_| {}).expect("a result");
    assert!(query.root.admits(&found) && found.lines.is_sorted_by(|a, b| a.score >= b.score));
    found
}

fn best(driver: &mut dyn Driver, fen: &str) -> Score {
    search(driver, &Query::best(&root(fen, ""), LIMIT)).best().score
}

/// 2 for an exact win, 0 for a draw and -2 for an exact loss, as the suite has it.
fn wdl(score: Score) -> Option<i32> {
    let exact = score == Score::DRAW || score.is_mate() || score.is_tablebase();
    exact.then(|| 2 * score.cmp(&Score::DRAW) as i32)
}

#[test]
fn positions_of_up_to_four_pieces_get_their_exact_result_with_or_without_dtz() {
    let suite = fs::read_to_string(corpus("suites/syzygy-probes.csv")).unwrap();
    let wdl_only = copy_of_tables(|name| name.ends_with(".rtbw"));
    for (folder, has_dtz) in [(&*corpus("syzygy"), true), (wdl_only.path(), false)] {
        for mut driver in drivers(folder) {
            let mut checked = 0;
            for record in suite.lines().skip(1) {
                let fields: Vec<_> = record.split(',').collect();
                let [expected, dtz] = [1, 2].map(|n| fields[n].parse::<i32>().unwrap());
                let root = root(fields[0], "");
                if root.position().board().occupied().count() > 4 {
                    continue;
                }
                let score = root.settled().unwrap_or_else(|| best(&mut *driver, fields[0]));
                assert_eq!(wdl(score), Some(expected / 2 * 2), "{record}: {score:?}");
                if let (Score::Cp(cp), true) = (score, has_dtz && score.is_tablebase()) {
                    assert!((20_000 - cp.abs()).abs_diff(dtz.abs()) <= 1, "{record}: {cp}");
                }
                checked += 1;
            }
            assert_eq!(checked, 200);
        }
    }
}

#[test]
fn playing_the_best_moves_mates_within_the_fifty_move_rule() {
    for mut driver in drivers(&corpus("syzygy")) {
        for fen in ["8/8/8/4k3/8/8/8/KBN5 w - - 30 90", "8/8/3rk3/8/8/8/8/KQ6 w - -"] {
            let mut game = root(fen, "");
            while game.result_by_rule().is_none() {
                let found = search(&mut *driver, &Query::best(&game, LIMIT));
                game.play(Ply::Move(resolve(game.position(), found.best().root_move()).unwrap()));
            }
            assert!(game.position().is_checkmate(), "{fen}");
        }
    }
}

#[test]
fn every_line_is_exact_with_any_engine() {
    let root = root("8/8/8/4k3/8/8/3R4/4K3 w - -", "");
    for engine in ["builtin", "stockfish", "toga2"] {
        let query = Query { lines: 99, ..Query::best(&root, Limit::depth(2)) };
        let found = search(&mut *find(engine, &corpus("syzygy")).driver(), &query);
        assert_eq!(found.lines.len(), root.position().legal_moves().len());
        for line in &found.lines {
            let hangs = ["d2d4", "d2d5", "d2d6"].contains(&line.root_move().as_str());
            // A line ends where the rook is taken, since two bare kings are a dead position.
            let expected = if hangs { (Some(0), 2) } else { (Some(2), 5) };
            assert_eq!((wdl(line.score), line.pv.len()), expected);
        }
    }
}

#[test]
fn the_clock_castling_rights_and_short_mates_are_heeded() {
    for mut driver in drivers(&corpus("syzygy")) {
        let Score::Cp(cp) = best(&mut *driver, &format!("{ROOK} - 0 90")) else { panic!() };
        let last_chance = 100 - (20_000 - cp);
        assert_eq!(best(&mut *driver, &format!("{ROOK} - {last_chance} 90")), Score::Cp(cp));
        assert_eq!(best(&mut *driver, &format!("{ROOK} - {} 90", last_chance + 1)), Score::DRAW);
        assert_eq!(wdl(best(&mut *driver, "8/8/8/4k3/8/8/8/R3K3 b Q -")), None);
        assert_eq!(best(&mut *driver, "8/8/8/8/8/2k5/7r/K7 b - -"), Score::Mate(2));
    }
}

#[test]
fn a_move_that_lets_the_loser_repeat_for_the_third_time_is_a_draw() {
    for mut driver in drivers(&corpus("syzygy")) {
        for (history, expected) in [("Ra2 Kd5", 2), ("Ra2 Kd5 Ra1 Ke5 Ra2 Kd5", 0)] {
            let root = root(&format!("{ROOK} -"), history);
            let only = [parse_move(root.position(), "Ra1").unwrap()];
            let found = search(&mut *driver, &Query { only: &only, ..Query::best(&root, LIMIT) });
            assert_eq!(wdl(found.best().score), Some(expected), "{history}");
        }
    }
}

#[test]
fn the_built_in_search_sees_the_tables_from_outside_and_still_prefers_a_mate() {
    let driver = &mut *find("builtin", &corpus("syzygy")).driver();
    assert_eq!(best(driver, "8/8/3rk3/8/8/8/r7/KQ6 w - -"), Score::tablebase_win(1));
    assert_eq!(best(driver, "7k/R7/8/8/8/8/1q6/KR6 w - -"), Score::Mate(2));
}

#[test]
fn the_identity_has_the_tables_and_not_their_folder() {
    let (all, some) = (copy_of_tables(|_| true), copy_of_tables(|name| name.contains("vK.")));
    for engine in ["builtin", "stockfish"] {
        let id = |folder: &Path| find(engine, folder).info().id.to_string();
        assert!(id(all.path()).contains("; 70 Syzygy tables up to 4 pieces"));
        assert_eq!(id(all.path()), id(&corpus("syzygy")));
        assert_ne!(id(all.path()), id(some.path()));
    }
}

#[test]
fn a_table_with_one_wrong_bit_is_left_out() {
    let folder = copy_of_tables(|name| name.len() == "KRvK.rtbw".len());
    let path = folder.path().join("KRvK.rtbw");
    let mut bytes = fs::read(&path).unwrap();
    bytes[130] ^= 1;
    fs::write(&path, bytes).unwrap();
    for mut driver in drivers(folder.path()) {
        let score = best(&mut *driver, &format!("{ROOK} -"));
        assert!(score > Score::DRAW && !score.is_tablebase(), "{score:?}");
        assert_eq!(wdl(best(&mut *driver, "8/8/8/4k3/8/8/8/Q3K3 b - -")), Some(-2));
    }
}

#[test]
fn katago_stops_within_a_second_of_a_cancel_and_forgets_that_search() {
    let katago = Some(KataGoFiles { model: corpus("go/katago-b6c96.bin.gz"), config: None });
    let engine = Installed::find("katago", &Settings { katago, ..Settings::default() }).unwrap();
    let mut driver = engine.driver();
    let position = plygrid_go::Position::new(Setup::new(19, Rules::Chinese)).unwrap().into();
    let mut grow = |playouts, stop: &AtomicBool| {
        let growth = Growth::alone(0, Basis::Network, playouts);
        driver.step(&position, &SearchStep::Grow(growth), stop)
    };
    let (never, stop) = (AtomicBool::new(false), AtomicBool::new(false));
    let before = grow(1, &never).unwrap();
    let cancelled = thread::scope(|scope| {
        let search = scope.spawn(|| grow(1_000_000, &stop));
        thread::sleep(Duration::from_millis(1500));
        stop.store(true, Ordering::Relaxed);
        let cancelled = Instant::now();
        assert_eq!(search.join().unwrap(), Err(EngineError::Stopped));
        cancelled
    });
    // It takes the next query only once it has ended the last.
    assert_eq!(grow(1, &never).unwrap(), before);
    assert!(cancelled.elapsed() < Duration::from_secs(1));
}
