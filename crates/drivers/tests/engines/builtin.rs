//! The built-in engine's choice of evaluation.

use std::fs;
use std::sync::atomic::AtomicBool;

use plygrid_chess::Mainline;
use plygrid_chess_engine::network::{Network, PARAMETERS};
use plygrid_drivers::{Installed, Query};
use plygrid_games::Position;
use plygrid_model::{Limit, Policy, Score, SearchStep};

use crate::{START, root, search, with_options};

#[test]
fn each_evaluation_is_used_and_has_an_identity_of_its_own() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, Network::file(&vec![0; PARAMETERS])).unwrap();
    let rook_up = root(&START.replacen('r', "1", 1).replace("KQkq", "KQk"), "");
    let [plain, named, by_hand, blind] = [
        &[][..],
        &[("evaluation", "Network"), ("EvalFile", "")],
        &[("Evaluation", "hand-written")],
        &[("EvalFile", file.path().to_str().unwrap())],
    ]
    .map(|options| {
        let engine = Installed::find("builtin", &with_options(options)).unwrap();
        let found = search(&mut *engine.driver(), &Query::best(&rook_up, Limit::depth(1)));
        (engine.info().id.clone(), found.unwrap().best().score)
    });
    assert_eq!(plain, named);
    assert!(plain.0 != by_hand.0 && plain.0 != blind.0 && by_hand.0 != blind.0);
    assert!(plain.1 != by_hand.1 && plain.1.min(by_hand.1) > Score::Cp(250));
    assert_eq!(blind.1, Score::DRAW);
}

#[test]
fn the_evaluation_guides_the_playouts_too() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, Network::file(&vec![0; PARAMETERS])).unwrap();
    let rook_up = root(&START.replacen('r', "1", 1).replace("KQkq", "KQk"), "");
    let position = Position::from(Mainline::new(rook_up.position().clone()));
    let batches = vec![("e2e4".parse().unwrap(), 0..12)];
    let step = SearchStep::Playouts { seed: 1, policy: Policy::Guided, batches };
    let [plain, blind] = ["", file.path().to_str().unwrap()].map(|file| {
        let engine = Installed::find("builtin", &with_options(&[("EvalFile", file)])).unwrap();
        engine.driver().step(&position, &step, &AtomicBool::new(false)).unwrap()
    });
    assert_ne!(plain, blind);
}

#[test]
fn an_unknown_evaluation_and_a_file_that_is_no_network_are_refused() {
    for (option, cause) in [
        (("Evaluation", "neural"), "must be network or hand-written, not \"neural\""),
        (("EvalFile", "no such file"), "cannot read no such file"),
        (("EvalFile", "Cargo.toml"), "Cargo.toml: it is not a network of plygrid's"),
    ] {
        let options = with_options(&[("Evaluation", "hand-written"), option]);
        let refusal = Installed::find("builtin", &options).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}
