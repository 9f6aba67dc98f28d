//! Records with faults, odd moves, and text as people type it.

use crate::{game, moves, read, warnings};

const ROOT: &str = "(;SZ[9]KM[6.5]";
/// Black's move at C8 takes a ko.
const KO: &str = "AB[ba][ab][bc]AW[ca][db][cc][bb];B[cb]";

#[test]
fn a_main_line_is_read_up_to_its_fault_and_written_back_with_the_rest() {
    for (rest, cause, kept) in [
        ("\n;W[aa];B[bb])", "move 2 (White): A9 is occupied", ";W[aa]\n;B[bb])"),
        ("\r;W[ak]C[x])", "move 2: W[ak] is not on the 9x9 board", ";W[ak]C[x])"),
        ("\n;W[cc][bb])", "move 2: W has more than one value", ";W[cc][bb])"),
        ("\n;W[cc;B[dd])", "move 2: W[cc;B[dd] is not on", ";W[cc;B[dd])"),
        ("\n;Wcc];B[dd])", "after move 1: \"Wcc\" is no move", "UNREAD[Wcc]\n;B[dd])"),
        ("\n;W［cc］;B[dd])", "is no move", "\n;B[dd])"),
        ("\n;AW[ab][ba];W[cc])", "after move 1: the stone at A9 has no liberty", "AW[ab][ba]"),
        ("\n;AW[cc][zz];W[dd])", "after move 1: AW[zz] is not on", "AW[cc][zz]"),
        ("\n;", "a \")\" is missing", "UNREAD[])"),
        ("\n;W[c", "the value of W is cut off", "UNREAD[W[c])"),
        ("(;W[bb])\n;W[cc])", "a node follows a variation", "UNREAD[;W[cc\\])])\n(;W[bb]))"),
    ] {
        let games = read(format!("{ROOT};B[aa]{rest}\n{ROOT};B[ee])"));
        let [Ok(broken), Ok(next)] = &games[..] else { panic!("{rest}: {games:?}") };
        assert_eq!([moves(broken), moves(next)], ["BA9", "BE5"], "{rest}");
        let fault = broken.fault().unwrap_or_else(|| panic!("{rest}"));
        assert!(fault.line == 2 && fault.message.contains(cause), "{rest}: {fault:?}");
        assert!(broken.position().edits_after(1).is_empty(), "{rest}");
        let written = broken.to_string();
        assert!(written.contains(kept), "{rest}: {written}");
        assert!(game(written).fault().is_some(), "{rest}");
    }
}

#[test]
fn damage_in_a_variation_costs_only_a_warning() {
    for rest in ["(;W[cc])", "(;W[c", "(;Wcc;B[dd]))"] {
        let game = game(format!("{ROOT};B[aa](;W[bb]){rest}"));
        assert_eq!((moves(&game).as_str(), game.fault()), ("BA9 WB8", None), "{rest}");
        assert!(warnings(&game).starts_with("outside the main line"), "{rest}");
    }
}

#[test]
fn a_repetition_is_taken_as_played_but_not_a_ko_that_is_taken_back_at_once() {
    let repeated = game(format!("{ROOT}RU[Chinese]{KO};W[];B[];W[bb];B[ee])"));
    assert_eq!((repeated.position().moves().len(), repeated.fault()), (5, None));
    assert!(warnings(&repeated).starts_with("move 4 (White): B8 repeats an earlier position"));
    for rules in ["Chinese", "Japanese", "NZ"] {
        let game = game(format!("{ROOT}RU[{rules}]{KO};W[bb])"));
        assert_eq!(game.fault().unwrap().message, "move 2 (White): B8 takes back a ko at once");
    }
}

#[test]
fn suicide_is_played_where_the_rules_allow_it() {
    let under = |rules| game(format!("{ROOT}RU[{rules}]AB[aa]AW[ca][ab][bb];B[ba];W[aa])"));
    for rules in ["Tromp-Taylor", "NZ", "GOE", "koSITUATIONALscoreAREAtaxNONEsui1"] {
        assert_eq!(moves(&under(rules)), "BB9 WA9", "{rules}");
    }
    for rules in ["Chinese", "Japanese", "AGA"] {
        let fault = under(rules).fault().unwrap().to_string();
        assert!(fault.contains(&format!("B9 is suicide, which {rules} rules forbid")), "{fault}");
    }
}

#[test]
fn stones_are_set_and_removed_between_moves() {
    for (rest, steps, warning) in [
        (";AW[cc:cd]AE[aa];B[aa])", "B A9,AW C6,AW C7,AE A9,B A9", ""),
        (";AB[aa]AE[bb];W[bb]AW[aa])", "B A9,W B8,AW A9", ""),
        (";W[bb];AE[aa];B[];W[])", "B A9,W B8,B pass,W pass", "AE removes stones after the last"),
        (";W[bb];W[cc])", "B A9,W B8,W C7", "move 3 (White): the same side moves again"),
    ] {
        let game = game(format!("{ROOT};B[aa]{rest}"));
        assert_eq!((game.position().steps().join(",").as_str(), game.fault()), (steps, None));
        let told = warnings(&game);
        assert!(told.starts_with(warning) && told.is_empty() == warning.is_empty(), "{told}");
    }
}

#[test]
fn a_value_keeps_the_brackets_that_its_writer_did_not_escape() {
    for text in [
        "Kim[3d]",
        "Kim [3d] Jr",
        "[Kim]vs[Lee]",
        "[a][b] c",
        "Kim [3d]: hi Lee [2k]: thanks :)",
        "see [1] (page 3); then [2].",
        "(see [1]) and more",
        "smile :] twice",
        "柯洁[九段]执黑",
    ] {
        for after in ["PW[Lee];B[aa]C[b])", "\n;B[aa]PW[Lee])", ";PW[Lee](;B[aa]))"] {
            let games = read(format!("{ROOT}PB[{text}]{after}\nSee [3].\n{ROOT})"));
            let [Ok(read), Ok(_)] = &games[..] else { panic!("{text}{after}: {games:?}") };
            for game in [read, &game(read.to_string())] {
                let found = [game.tag("PB").unwrap(), game.tag("PW").unwrap(), moves(game)];
                assert_eq!(found, [text, "Lee", "BA9"], "{after}");
                assert_eq!((game.fault(), warnings(game).as_str()), (None, ""), "{text}{after}");
            }
        }
    }
}

#[test]
fn stray_marks_change_nothing_and_stray_words_are_named() {
    let clean = game(format!("{ROOT}AB[cc][dd];B[aa];W[bb])")).to_string();
    for (text, warning) in [
        ("AB[cc][dd];B[aa];W[bb]\n---\n)", ""),
        ("\n> AB[cc]\n> [dd];B[aa]\n> ;W[bb])", ""),
        ("AB[cc],[dd];B[aa]],;W[bb]…)", ""),
        ("\u{200b}AB[cc][dd]\u{feff};\u{202f}B[aa]；W[bb] — )", ""),
        ("AB[cc][dd];1. B[aa];2. W[bb])", "\"1\" is in no property, and is left out"),
        ("AB[cc][dd];B[aa];W[bb] Black resigns)", "\"Black resigns\" is in no property"),
    ] {
        let game = game(format!("{ROOT}{text}"));
        assert_eq!((game.to_string(), game.fault()), (clean.clone(), None), "{text}");
        let told = warnings(&game);
        assert!(told.starts_with(warning) && told.is_empty() == warning.is_empty(), "{told}");
    }
}
