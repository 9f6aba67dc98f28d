//! Finding an engine, configuring it and telling it apart.

use plygrid_drivers::{Installed, Settings};
use plygrid_testkit::program;

use crate::with_options;

fn refusal(choice: &str, settings: &Settings) -> String {
    Installed::find(choice, settings).expect_err("a refusal").to_string()
}

#[test]
fn auto_a_name_and_a_path_give_the_same_stockfish() {
    let path = program("stockfish");
    let [auto, named, by_path] = ["auto", "stockfish", path.to_str().unwrap()]
        .map(|choice| Installed::find(choice, &Settings::default()).unwrap().info().clone());
    assert_eq!((&auto, &named), (&by_path, &by_path));
    assert_eq!(auto.name, "stockfish");
    assert!(auto.id.as_str().starts_with(&format!("{}; hash 16 MB; network nn-", auto.title)));
}

#[test]
fn the_identity_has_the_options_that_change_results_however_they_are_spelt() {
    let id = |options| {
        let settings = Settings { hash_mb: 8, ..with_options(options) };
        Installed::find("toga2", &settings).unwrap().info().id.without_fingerprint().to_string()
    };
    let expected = "Toga II 3.0; hash 8 MB; Delta Pruning=false; NullMove Pruning=Fail High";
    assert_eq!(id(&[("Delta Pruning", "false"), ("NullMove Pruning", "Fail High")]), expected);
    let respelt = [
        ("nullmove pruning", "fail high"),
        ("History Pruning", "true"),
        ("DELTA PRUNING", "False"),
    ];
    assert_eq!(id(&respelt), expected);
}

#[test]
fn a_bad_option_is_refused_with_what_would_do() {
    for (name, value, expected) in [
        ("Bogus", "1", "it has no option \"Bogus\"; it has "),
        ("hash", "64", "use --hash"),
        ("Number of Threads", "2", "plygrid manages"),
        ("OwnBook", "true", "it is always off"),
        ("Delta Pruning", "1", "must be true or false"),
        ("Delta Margin", "-1", "must be from 0 to"),
        ("NullMove Pruning", "Often", "one of Always, Fail High, Never"),
        ("BookFile", "a\nquit", "one line of text"),
    ] {
        let refusal = refusal("toga2", &with_options(&[(name, value)]));
        assert!(refusal.contains(expected), "{refusal}");
    }
    assert!(refusal("glaurung", &with_options(&[("Clear Hash", "")])).contains("is a button"));
    assert!(refusal("builtin", &with_options(&[("Style", "x")])).contains("no option \"Style\""));
}

#[test]
fn a_hash_size_that_the_engine_would_silently_change_is_refused() {
    let settings = |hash_mb| Settings { hash_mb, ..Settings::default() };
    assert!(refusal("toga2", &settings(2)).contains("Hash must be from 4 to 1024"));
    assert!(refusal("builtin", &settings(0)).contains("Hash must be from 1"));
}

#[test]
fn a_missing_engine_is_reported_with_the_reason() {
    for (choice, reason) in [
        ("no-such-engine", "not on PATH"),
        ("./no-such-engine", "no such file"),
        ("./Cargo.toml", "not executable"),
        ("Cargo.toml", "write ./ before"),
    ] {
        let refusal = refusal(choice, &Settings::default());
        assert!(refusal.contains(choice) && refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_syzygy_folder_that_is_missing_or_has_no_sound_table_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refusal =
        |path| refusal("builtin", &Settings { syzygy: vec![path], ..Settings::default() });
    let missing = refusal(folder.path().join("nowhere"));
    assert!(missing.contains("cannot read the Syzygy folder") && missing.contains("nowhere"));
    assert!(refusal(folder.path().into()).contains("has no usable .rtbw"));
    for length in [0, 5, 16, 80, 1040] {
        std::fs::write(folder.path().join("KQvK.rtbw"), vec![7; length]).unwrap();
        assert!(refusal(folder.path().into()).contains("has no usable .rtbw"));
    }
}
