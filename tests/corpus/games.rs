//! Real collections go through `plygrid analyse`, and another reader accepts what comes out.

use std::process::Command;

use plygrid_testkit::{corpus, program};

use crate::harness::Sandbox;

const QUICK: &str = "--engine builtin --hash 1 --nodes 50 --cache off --games 250";

#[test]
fn the_output_satisfies_pgn_extract_and_is_a_fixed_point() {
    for (file, games) in [
        ("games/twic1389.pgn", 250),
        ("games/world-championships.pgn", 250),
        ("games/lichess-2025-05.pgn", 250),
        ("games/chess960.pgn", 5),
        ("lichess/analysed-100.pgn", 100),
    ] {
        let sandbox = Sandbox::new();
        let analyse = format!("analyse '{}' {QUICK} -o out.pgn", corpus(file).display());
        sandbox.run(&analyse).exits(0).says(&format!("Analysed {games} games"));

        let mut check = Command::new(program("pgn-extract"));
        let complaints = check.args(["-r", "-s", "--quiet"]).arg(sandbox.path("out.pgn")).output();
        assert_eq!(String::from_utf8_lossy(&complaints.unwrap().stderr), "", "{file}");

        let again = sandbox.run(&format!("analyse out.pgn {QUICK}")).output();
        assert!(again == sandbox.read("out.pgn"), "{file} changes when it is analysed again");
    }
}
