//! Lc0's own ways, as `lc0.sh` shows them.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use plygrid_drivers::{Installed, Query, Settings};
use plygrid_model::{Limit, Nodes, Score};

use crate::scripted::IMPATIENT;
use crate::{START, root, search, with_options};

const LC0: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines/lc0.sh");

fn lc0() -> Installed {
    let settings = Settings { timeouts: IMPATIENT, ..Settings::default() };
    Installed::find(LC0, &settings).expect("Lc0 passes its inspection")
}

#[test]
fn a_mistyped_network_is_refused_in_lc0s_own_words() {
    let error = Installed::find(LC0, &with_options(&[("WeightsFile", "/no/t82.pb.gz")]));
    let error = error.unwrap_err().to_string();
    assert!(error.contains("reported an error: Cannot read weights from /no/t82.pb.gz"), "{error}");
}

#[test]
fn every_kind_of_limit_ends_a_search_of_its_own_size() {
    let (mut driver, start) = (lc0().driver(), root(START, ""));
    let mut nodes = |limit| search(&mut *driver, &Query::best(&start, limit)).unwrap().nodes;
    assert_eq!(nodes(Limit::nodes(5000)), Nodes(5000));
    assert_eq!(nodes(Limit::movetime(Duration::from_millis(200))), Nodes(200));
    assert_eq!(nodes(Limit::depth(5)), Nodes(800));
}

#[test]
fn a_tablebase_win_is_no_mate() {
    let mut driver = lc0().driver();
    for (turn, expected) in [("w", 10_000), ("b", -10_000)] {
        let root = root(&format!("8/8/8/4k3/8/8/8/R3K3 {turn} - -"), "");
        let found = search(&mut *driver, &Query::best(&root, Limit::nodes(100))).unwrap();
        assert_eq!(found.best().score, Score::Cp(expected));
    }
}

#[test]
fn the_identity_has_the_network_that_it_finds_by_itself_and_not_its_rounding() {
    let id = |file: &str, contents: &str| {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("lc0");
        symlink(LC0, &program).unwrap();
        fs::write(folder.path().join(file), contents).unwrap();
        Installed::find(program.to_str().unwrap(), &Settings::default()).unwrap().info().id.clone()
    };
    let first = id("a.pb.gz", "one network");
    assert_eq!(first.without_fingerprint().as_str(), "Lc0 v0.32.1");
    assert_eq!(id("b.pb.gz", "one network"), first);
    assert_ne!(id("a.pb.gz", "another"), first);
}
