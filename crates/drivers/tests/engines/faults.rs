//! Engines that crash, hang or babble, and honest ones that are only slow.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use plygrid_drivers::{Installed, Query, Settings, Timeouts};
use plygrid_model::Limit;

use crate::scripted::{FAKE, IMPATIENT, after_e4_e5, fake};
use crate::{START, root, root_moves, search, with_options};

/// Checks that a search fails with a message that has `expected`, and that the next one works.
#[track_caller]
fn assert_fails(options: &[(&str, &str)], timeouts: Timeouts, limit: Limit, expected: &str) {
    let mut driver = fake(options, timeouts);
    let error = search(&mut *driver, &Query::best(&after_e4_e5(), limit)).expect_err("a failure");
    assert!(error.to_string().contains(expected), "{options:?}: {error}");
    let next = search(&mut *driver, &Query::best(&root(START, ""), limit));
    assert_eq!(root_moves(&next.expect("a restart")), ["f2f3"]);
}

#[test]
fn a_crash_garbage_or_a_flood_is_named_and_the_next_call_restarts() {
    for (on_go, expected) in [
        ("echo oops >&2; exit 7", "(exit status: 7); its last error output: \"oops\""),
        ("yes | head -c 9000000 >&2; echo end >&2; exit 1", "y\\nend\""),
        ("kill -s KILL $$", "SIGKILL"),
        ("exec >&-; sleep 100", "closed its input or output"),
        ("echo bestmove g1f3", "no score"),
        ("echo info score mate 0; echo bestmove g1f3", "no score"),
        ("echo info score cp 5 pv g1f3; echo bestmove e1e8", "illegal best move: \"bestmove e1e8"),
        ("echo 'bestmove (none)'", "no score"),
        ("printf 'bestmove \\377\\n'", "illegal best move"),
        ("echo info score cp many", "unreadable score"),
        ("cat /dev/zero", "a line without end"),
        ("yes \"info string $(printf %09000d 0)\"", "flooded"),
    ] {
        assert_fails(&[("OnGo", on_go)], Timeouts::default(), Limit::nodes(1000), expected);
    }
}

#[test]
fn a_frozen_engine_is_caught_without_a_limit() {
    assert_fails(&[("OnGo", "kill -s STOP $$")], IMPATIENT, Limit::NONE, "not answer `isready`");
}

#[test]
fn an_engine_that_ignores_its_time_and_stop_is_caught() {
    let limit = Limit::movetime(Duration::from_millis(1));
    assert_fails(&[], IMPATIENT, limit, "not answer `stop`");
}

#[test]
fn an_engine_that_answers_but_does_not_search_is_caught() {
    assert_fails(&[], IMPATIENT, Limit::nodes(1000), "made no progress");
}

#[test]
fn a_crash_is_seen_even_if_a_child_keeps_the_output_open() {
    assert_fails(&[("OnGo", "sleep 100 & exit 3")], IMPATIENT, Limit::depth(9), "exit status: 3");
}

#[test]
fn a_quiet_search_that_answers_isready_may_outlast_the_time_out() {
    let on_go = "(sleep 2; echo info score cp 1 pv g1f3; echo bestmove g1f3) &";
    let mut driver =
        fake(&[("OnGo", on_go)], Timeouts { reply: IMPATIENT.reply, ..<_>::default() });
    let found = search(&mut *driver, &Query::best(&after_e4_e5(), Limit::nodes(1))).unwrap();
    assert_eq!(root_moves(&found), ["g1f3"]);
}

#[test]
fn a_program_that_is_no_uci_engine_is_refused() {
    let settings = Settings { timeouts: IMPATIENT, ..Settings::default() };
    for (program, expected) in [("false", "exit status: 1"), ("cat", "did not answer `uci`")] {
        let error = Installed::find(program, &settings).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_engine_that_was_replaced_since_its_inspection_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("My-Engine.sh");
    symlink(FAKE, &path).unwrap();
    let engine = Installed::find(path.to_str().unwrap(), &Settings::default()).unwrap();
    engine.driver().clear().unwrap();
    fs::write(folder.path().join("My-Engine.sh.version"), "2").unwrap();
    let error = engine.driver().clear().unwrap_err().to_string();
    assert!(
        error.starts_with("engine my-engine has changed from \"Fake\" to \"Fake 2\""),
        "{error}"
    );
}

#[test]
fn stockfishs_reason_for_exiting_is_passed_on() {
    let settings = with_options(&[("EvalFile", "nn-mistyped.nnue")]);
    let error = Installed::find("stockfish", &settings).unwrap_err().to_string();
    assert!(error.contains("nn-mistyped.nnue was not loaded"), "{error}");
}
