//! A tree's JSON, its PGN, its excerpts and its log.

use plygrid_chess::pgn::Reader;
use plygrid_tree::{Exploration, Options, Seed, TreeFormat};
use serde_json::{Value, json};

use crate::fixture::*;

#[test]
fn a_tree_that_is_read_back_is_written_the_same() {
    let chess960 = "rk2r3/pppppppp/8/8/8/8/PPPPPPPP/RK2R3 w EAea - 0 1";
    let late = "7k/8/8/8/8/8/R7/R6K w - - 95 90";
    for (fen, moves) in [("", "Nf3 Nf6 Ng1 Ng8"), (PERPETUAL, ""), (chess960, ""), (late, "")] {
        let options = options(200, 4);
        let mut first = grown(seed(fen, moves), &options);
        let json = text(&mut first, TreeFormat::Json);
        let mut second = grown(Seed::from_json(json.as_bytes()).unwrap(), &options);
        for format in TreeFormat::ALL {
            assert_eq!(text(&mut second, format), text(&mut first, format));
        }
    }
}

#[test]
fn a_damaged_tree_is_refused_with_the_place() {
    let whole = text(&mut grown(seed("", ""), &options(5, 1)), TreeFormat::Json);
    let refusal = |text: &str| Seed::from_json(text.as_bytes()).unwrap_err().to_string();
    let changed = |pointer: &str, value: Value| {
        let mut tree: Value = serde_json::from_str(&whole).unwrap();
        *tree.pointer_mut(pointer).unwrap() = value;
        refusal(&tree.to_string())
    };
    for (error, expected) in [
        (refusal(&whole[..whole.len() - 20]), "at line 6"),
        (refusal("1. e4 e5"), "not a tree in JSON"),
        (refusal("{}"), "positions: there are none"),
        (changed("/start/moves", json!(vec!["a"; 20_001])), "a list has over 20000 items"),
        (changed("/format", json!(2)), "it has format 2"),
        (changed("/positions/1/fen", json!("8/8/8/8/8/8/8/8 w - -")), "positions[1].fen: imposs"),
        (changed("/positions/1/moves/0/move", json!("a1a8")), "positions[1].moves[0]: a1a8 is ill"),
        (changed("/positions/1/moves/0/to", json!(99)), "does not lead to position 99"),
        (changed("/positions/1/moves/0/to", json!(0)), "does not lead to position 0"),
        (changed("/positions/4/moves", json!([])), "positions[4]: it has no moves"),
        (changed("/positions/0/own", json!({"mate": 0})), "no mate distance"),
    ] {
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_tree_does_not_go_on_with_another_engine() {
    let json = text(&mut grown(seed("", ""), &options(5, 1)), TreeFormat::Json);
    let seed = Seed::from_json(json.as_bytes()).unwrap();
    let error = seed.settings(&Options::default(), &fleet("other")).unwrap_err();
    assert_eq!(error.to_string(), "engine: the tree is by fake, and cannot go on with other");
}

#[test]
fn the_pgn_has_every_followed_move_once_and_reads_back_without_a_flaw() {
    for fen in ["", PERPETUAL] {
        let mut exploration = grown(seed(fen, ""), &options(400, 4));
        let pgn = text(&mut exploration, TreeFormat::Pgn);
        let all = positions(&mut exploration);
        let moves = all.iter().flat_map(|position| list(&position["moves"]));
        let followed = moves.filter_map(target).count();
        let references = pgn.matches("Transposes").count() + pgn.matches("Repeats").count();
        assert_eq!(references, followed - (all.len() - 1));

        let game = Reader::new(&*pgn).next().unwrap().unwrap().parse().unwrap();
        assert_eq!((game.fault(), game.warnings()), (None, &[][..]));
        let best = &exploration.summary().lines[0];
        let line = game.mainline();
        let main = line.plies().iter().map(|ply| ply.uci(line.mode()));
        assert!(main.take(best.pv.len()).eq(best.pv.iter().copied()), "{pgn}");
    }
}

#[test]
fn an_excerpt_has_a_few_plies_below_a_line_and_says_where_there_is_more() {
    let mut exploration = grown(seed("", ""), &options(300, 4));
    let first = exploration.summary().lines[0].pv[0].to_string();
    let tree = exploration.read();
    let near = tree.excerpt(&[first], 1).unwrap().positions;
    assert!(near[0].fen.contains(" b ") && near[1..].iter().all(|it| it.fen.contains(" w ")));
    assert_eq!(near[0].moves.iter().filter(|m| m.to.is_some()).count(), near.len() - 1);
    assert!(near[1].moves.iter().any(|m| m.more && m.to.is_none()));
    assert_eq!(tree.excerpt(&[], 400).unwrap().positions.len(), 300);
    let refusal = |line| tree.excerpt(&words(line), 1).unwrap_err().to_string();
    assert_eq!(refusal("e5"), "e5 is illegal");
    assert_eq!(refusal("a3 a6 a4 a5 Ra3 Ra6"), "the tree does not have this position");
}

#[test]
fn a_damaged_log_is_an_error_and_never_a_panic() {
    let options = options(40, 4);
    let log = grown(seed("", ""), &options).take_log();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..500 {
        let mut damaged = log.clone();
        damaged[rng.usize(..log.len())] = rng.u8(..);
        refused += u32::from(Exploration::open(seed("", ""), &damaged).is_err());
    }
    assert!(refused > 100, "{refused}");
    let newer = Exploration::open(seed("", ""), &[2]).unwrap_err();
    assert_eq!(newer.to_string(), "the tree has format 2, and this plygrid knows 1");
}

/// The two files are as they were first written. Never write them again.
#[test]
fn a_log_and_a_json_of_format_1_open() {
    let json = include_str!("format-1.json");
    let mut opened = Exploration::open(seed("", "f3 e5"), include_bytes!("format-1.log")).unwrap();
    assert_eq!(text(&mut opened, TreeFormat::Json), json);
    assert_eq!(Seed::from_json(json.as_bytes()).unwrap().tree().len(), opened.size());
}
