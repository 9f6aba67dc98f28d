//! What KataGo is told, and what is believed of its answers. The corpus suite has the real one.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use plygrid_drivers::{Driver, EngineError, Installed, KataGoFiles, Settings};
use plygrid_go::{Colour, Position, Rules, Setup};
use plygrid_model::{Basis, Found, Growth, SearchStep, Statistics, Tally};
use plygrid_testkit::wait_until;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

const KATAGO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines/katago.sh");

/// The stand-in, and its log.
fn katago() -> (Installed, NamedTempFile) {
    let log = NamedTempFile::new().expect("a file");
    let katago = Some(KataGoFiles { model: log.path().to_owned(), config: None });
    let settings = Settings { katago, ..Settings::default() };
    (Installed::find(KATAGO, &settings).expect("KataGo passes its inspection"), log)
}

fn position(setup: Setup, moves: &str) -> Position {
    let mut position = Position::new(setup).expect("a valid setup");
    moves.split_whitespace().try_for_each(|m| position.play_named(m)).expect("legal moves");
    position
}

fn empty(size: u32) -> Position {
    position(Setup::new(size, Rules::Chinese), "")
}

fn grow(
    driver: &mut dyn Driver,
    position: Position,
    playouts: u64,
    stop: &AtomicBool,
) -> Result<Statistics, EngineError> {
    let growth = Growth::alone(0, Basis::Network, playouts);
    match driver.step(&position.into(), &SearchStep::Grow(growth), stop)? {
        Found::Statistics(found) => Ok(found),
        other => panic!("{other:?}"),
    }
}

/// The query for a search of `position`.
fn told(position: Position) -> Value {
    let (engine, log) = katago();
    grow(&mut *engine.driver(), position, 10, &AtomicBool::new(false)).expect("a result");
    let log = fs::read_to_string(log).expect("a log");
    serde_json::from_str(log.lines().last().expect("a query")).expect("JSON")
}

#[test]
fn only_the_playouts_that_it_made_are_reported_with_lines_that_can_be_played() {
    let engine = katago().0;
    let name = engine.info().id.without_fingerprint();
    assert_eq!(name.as_str(), "KataGo 1.16.4+b6c96-s175M; files 00000000");
    let found = grow(&mut *engine.driver(), empty(9), 2500, &AtomicBool::new(false)).unwrap();
    assert_eq!(found.playouts(), 5);
    let lines: Vec<_> = found.candidates.iter().map(|found| format!("{:?}", found.pv)).collect();
    assert_eq!(lines, ["[C7, G7]", "[pass]"]);
    assert_eq!(found.candidates[0].tally, Tally { playouts: 4, wins: 1.0, draws: 0.0, lead: -6.0 });
}

#[test]
fn a_stopped_search_is_terminated_and_its_reply_is_not_taken_for_the_next() {
    let ((engine, log), stop) = (katago(), AtomicBool::new(false));
    let mut driver = engine.driver();
    thread::scope(|scope| {
        let search = scope.spawn(|| grow(&mut *driver, empty(9), 1_000_000, &stop));
        wait_until("it searches", || fs::read_to_string(&log).unwrap().contains("1000001"));
        stop.store(true, Ordering::Relaxed);
        assert_eq!(search.join().unwrap(), Err(EngineError::Stopped));
    });
    assert_eq!(grow(&mut *driver, empty(9), 5, &AtomicBool::new(false)).unwrap().playouts(), 5);
}

#[test]
fn a_refusal_is_passed_on() {
    let (engine, _log) = katago();
    let error = grow(&mut *engine.driver(), empty(5), 5, &AtomicBool::new(false)).unwrap_err();
    assert!(error.to_string().contains("reported an error: No such board"), "{error}");
}

#[test]
fn a_side_that_moves_twice_gets_the_turn_and_keeps_its_prisoners() {
    let mut captured = position(Setup::new(9, Rules::Japanese), "A2 A1 B1");
    captured.set_turn(Colour::Black);
    let query = told(captured);
    assert_eq!((&query["initialPlayer"], &query["moves"]), (&json!("B"), &json!([])));
    assert_eq!(query["initialStones"], json!([["B", "A2"], ["B", "B1"]]));
    assert_eq!(query["komi"], 5.5);
}

#[test]
fn stones_set_in_mid_game_start_the_moves_anew_under_the_games_own_rules() {
    let mut edited = position(Setup::new(9, Rules::NewZealand), "E5 C3");
    edited.replay_steps(&["AE E5", "AW G7", "B D4"]).unwrap();
    let query = told(edited);
    assert_eq!(query["initialStones"], json!([["W", "G7"], ["W", "C3"]]));
    assert_eq!(
        (&query["moves"], &query["rules"]["suicide"]),
        (&json!([["B", "D4"]]), &json!(true))
    );
}
