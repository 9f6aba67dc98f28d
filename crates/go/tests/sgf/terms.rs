//! Komi, rules and handicap, as servers and people write them.

use plygrid_go::Colour::{Black, White};
use plygrid_go::Rules::{Aga, Chinese, Japanese, NewZealand};
use plygrid_go::sgf::{self, Game, Overrides, RawGame};

use crate::{game, moves, warnings};

#[track_caller]
fn assert_warns(game: &Game, expected: &str) {
    let told = warnings(game);
    assert!(told.contains(expected) && told.is_empty() == expected.is_empty(), "{game}{told}");
}

#[test]
fn komi_and_rules_are_read_as_their_servers_mean_them_and_a_guess_is_told() {
    for (root, komi, rules, warning) in [
        ("", 0.0, Japanese, "no komi is given; komi 0 is assumed (--komi overrides that)"),
        ("KM[0]", 0.0, Japanese, ""),
        ("KM[6,5]RU[Korean]", 6.5, Japanese, ""),
        ("KM[６．５]RU[“Japanese”]", 6.5, Japanese, ""),
        ("KM[6½ points]", 6.5, Japanese, ""),
        ("KM[−0.5]", -0.5, Japanese, ""),
        ("KO[黒6目半]", 6.5, Japanese, ""),
        ("KM[7]RU[koSIMPLEscoreAREAtaxNONEsui0whbN]", 7.0, Chinese, ""),
        ("KM[7]RU[New Zealand]", 7.0, NewZealand, ""),
        ("KM[650]RU[jp]", 6.5, Japanese, "KM[650] is not in points; komi 6.5"),
        ("KM[375]RU[Chinese]", 7.5, Chinese, "komi 7.5"),
        ("KM[3.75]RU[中国规则]", 7.5, Chinese, "komi 7.5"),
        ("KM[3又3/4子]", 7.5, Chinese, "Chinese rules are assumed"),
        ("KM[350]RU[Chinese]", 7.0, Chinese, "komi 7"),
        ("KM[65]", 6.5, Japanese, "tenths"),
        ("KM[7.5]", 7.5, Japanese, "Japanese rules are assumed"),
        ("KM[6.5]RU[Tibetan]", 6.5, Japanese, "\"Tibetan\" are not known"),
        ("KM[-59.500]RU[AGA]", -59.5, Aga, "unusually large"),
        ("KM[50]AP[foxwq]", 0.5, Japanese, "komi 0.5"),
        ("KM[0]HA[0]AP[GNU Go:3.8]AP[foxwq]", 6.5, Japanese, "Fox writes KM[0]"),
        ("KM[0]RU[Chinese]AP[GNU Go:3.8][foxwq]", 7.5, Chinese, "Fox writes KM[0]"),
        ("KM[0]AP[Editor]TC[3]TT[30]RL[0]", 6.5, Japanese, "Fox writes KM[0]"),
        ("KM[0]HA[1]AP[foxwq]", 0.0, Japanese, ""),
        ("KM[650]HA[1]AP[foxwq]", 0.0, Japanese, "Fox leaves KM[650]"),
    ] {
        let game = game(format!("(;{root};B[aa])"));
        let setup = game.position().setup();
        assert_eq!((setup.komi.points(), setup.rules), (komi, rules), "{root}");
        assert_warns(&game, warning);
    }
}

#[test]
fn a_handicap_is_found_however_it_is_recorded() {
    for (text, stones, handicap, first, plies, warning) in [
        ("HA[2]AB[dd][pp];W[cc]", 2, 2, White, 1, ""),
        ("HA[2 stones];AB[dd][pp]", 2, 2, White, 0, ""),
        ("AB[dd:ee];W[cc]", 4, 4, White, 1, ""),
        ("HA[3]RU[AGA]AB[dd][pp][dp];W[cc]", 3, 3, White, 1, ""),
        ("HA[1];B[dd];W[cc]", 0, 0, Black, 2, ""),
        ("AB[dd][ee]AW[cc];AE[ee]PL[W]", 2, 0, White, 0, ""),
        (";B[dd];W[];B[pp];W[cc]", 0, 0, Black, 4, ""),
        ("HA[3];W[cc]", 3, 3, White, 1, "assumed at D4 Q16 D16"),
        ("HA[3];B[dd];B[pp];W[];B[dp];W[cc]", 3, 3, White, 1, "a handicap of 3"),
        ("HA[3]AB[dd];B[pp];B[dp];W[cc]", 3, 3, White, 1, "a handicap of 3"),
        ("HA[0];B[dd];B[pp];W[cc];B[ee]", 2, 2, White, 2, "a handicap of 2"),
        ("HA[2];B[dd];W[cc]", 0, 0, Black, 2, "HA[2] does not fit the stones"),
        ("HA[4]AB[dd][pp];W[cc]", 2, 2, White, 1, "HA[4] does not fit the stones"),
        (";B[dd];B[pp];W[cc];W[ee]", 0, 0, Black, 4, "the same side moves again"),
    ] {
        let game = game(format!("(;KM[0.5]{text})"));
        let (setup, moves) = (game.position().setup(), game.position().moves());
        let found = (setup.stones.len(), setup.handicap, setup.first, moves.len());
        assert_eq!(found, (stones, handicap, first, plies), "{text}");
        assert_warns(&game, warning);
    }
}

#[test]
fn only_a_komi_that_fox_left_behind_is_dropped_in_a_handicap_game() {
    for (root, komi) in [("HA[0]AP[foxwq]", 0.0), ("HA[2]AP[foxwq]", 7.5), ("HA[0]", 7.5)] {
        let game = game(format!("(;KM[375]RU[Chinese]{root};B[dd];B[pp];W[cc])"));
        assert_eq!(game.position().setup().komi.points(), komi, "{root}");
        assert_warns(&game, &format!("komi {komi} is assumed"));
    }
}

#[test]
fn overrides_replace_what_cannot_be_read_and_what_would_be_assumed() {
    let overrides = Overrides { komi: "5.5".parse().ok(), rules: Some(Chinese) };
    for root in ["RU[Tibetan]KM[six]", "KM[0]AP[foxwq]", ""] {
        let game = sgf::RawGame::new(format!("(;{root};B[aa])")).parse_with(overrides).unwrap();
        let setup = game.position().setup();
        assert_eq!((setup.komi.points(), setup.rules), (5.5, Chinese));
        assert_warns(&game, "");
    }
}

#[test]
fn a_literal_reading_assumes_nothing() {
    let raw = RawGame::new("(;KM[375]HA[0]RU[Chinese]AP[foxwq];B[dd];B[pp];W[cc])".to_owned());
    let game = raw.parse_literally().unwrap();
    let setup = game.position().setup();
    assert_eq!((setup.komi.points(), setup.handicap), (7.5, 0));
    assert_eq!(moves(&game), "BD16 BQ4 WC17");
    assert_warns(&game, "");
}
