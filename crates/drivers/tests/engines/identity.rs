//! Programs of one name are told apart by what they do.

use plygrid_drivers::{Installed, Settings};
use plygrid_model::EngineId;
use plygrid_testkit::program;

use crate::scripted::{FAKE, script};
use crate::with_options;

fn id(choice: &str, settings: &Settings) -> EngineId {
    Installed::find(choice, settings).expect("the engine passes its inspection").info().id.clone()
}

/// Shell code that runs Stockfish with an option of which plygrid knows nothing.
fn stockfish_with(option: &str) -> String {
    format!("{{ echo setoption name {option}; cat; }} | {}", program("stockfish").display())
}

#[test]
fn a_wrapper_shares_stockfishs_identity_only_if_it_changes_nothing() {
    let (folder, settings) = (tempfile::tempdir().unwrap(), Settings::default());
    let real = id("stockfish", &settings);
    let plain = format!("exec {}", program("stockfish").display());
    assert_eq!(id(&script(folder.path(), "plain", &plain), &settings), real);
    let weak = script(folder.path(), "weak", &stockfish_with("Skill Level value 3"));
    let weak = id(&weak, &settings);
    assert_ne!(weak, real);
    assert_eq!(weak.without_fingerprint(), real.without_fingerprint());
    assert!(real.without_fingerprint().as_str().ends_with(".nnue"), "{real}");
}

#[test]
fn an_engine_that_varies_by_itself_has_one_identity() {
    let weak = with_options(&[("Skill Level", "0")]);
    assert_eq!(id("stockfish", &weak), id("stockfish", &weak));
    assert_eq!(id("toga2", &Settings::default()), id("toga2", &Settings::default()));

    let folder = tempfile::tempdir().unwrap();
    let noise = r#"while read -r line; do
        n=$((n + 1)); case $line in info*) echo "$line $$ $n" ;; *) echo "$line" ;; esac
    done"#;
    let noisy = script(folder.path(), "noisy", &format!("{FAKE} | {noise}"));
    assert_eq!(id(&noisy, &Settings::default()).as_str(), "Fake; fingerprint varies");
}

#[test]
fn a_program_that_is_patched_under_a_running_worker_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = script(folder.path(), "fish", &stockfish_with("Move Overhead value 10"));
    let engine = Installed::find(&path, &Settings::default()).unwrap();
    engine.driver().clear().unwrap();
    script(folder.path(), "fish", &stockfish_with("Skill Level value 3"));
    let error = engine.driver().clear().unwrap_err().to_string();
    assert!(error.contains("has changed from") && error.contains("fingerprint"), "{error}");
}

#[test]
fn only_a_separate_program_has_a_fingerprint_and_a_speed() {
    let [builtin, stockfish] =
        ["builtin", "stockfish"].map(|name| Installed::find(name, &Settings::default()).unwrap());
    assert_eq!(builtin.info().id.without_fingerprint(), builtin.info().id);
    assert_eq!(builtin.speed(), None);
    assert!(stockfish.speed() > Some(0));
}
