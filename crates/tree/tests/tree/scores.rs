//! Backed-up scores, against a minimax that knows nothing of how they are kept.

use plygrid_chess::{Ply, parse_move};
use plygrid_model::{Score, Side, WhiteScore};
use plygrid_tree::{Options, Search, Seed, Shape, TreeFormat};
use serde_json::Value;
use shakmaty::Position;

use crate::fixture::*;

fn mover(position: &Value) -> Side {
    if position["fen"].as_str().is_some_and(|fen| fen.contains(" w ")) {
        Side::White
    } else {
        Side::Black
    }
}

fn score(eval: &Value, position: &Value) -> Score {
    serde_json::from_value::<WhiteScore>(eval.clone()).expect("a score").seen_by(mover(position))
}

/// It takes only the scores of moves that lead nowhere, and counts the repetitions that it meets.
fn minimax(all: &[Value], path: &mut Vec<usize>, repetitions: &mut u32) -> Score {
    let position = &all[path[path.len() - 1]];
    let mut best = Score::Mated(0);
    for m in list(&position["moves"]) {
        best = best.max(match target(m) {
            None => score(&m["eval"], position),
            Some(to) if path.contains(&to) => {
                *repetitions += 1;
                Score::DRAW
            }
            Some(to) => {
                path.push(to);
                let after = minimax(all, path, repetitions);
                path.pop();
                after.before_move()
            }
        });
    }
    best
}

/// Returns how many repetitions and transpositions the tree has.
fn check_against_minimax(all: &[Value]) -> (u32, usize) {
    let (mut repetitions, mut links) = (0, 0);
    for (index, position) in all.iter().enumerate() {
        let expected = minimax(all, &mut vec![index], &mut repetitions);
        assert_eq!(score(&position["eval"], position), expected, "{position}");
        assert_eq!(position["moves"][0]["eval"], position["eval"]);
        for m in list(&position["moves"]) {
            let Some(after) = target(m).map(|to| &all[to]) else { continue };
            assert_eq!(score(&m["eval"], position), score(&after["eval"], after).before_move());
            links += 1;
        }
    }
    (repetitions, links + 1 - all.len())
}

#[test]
fn every_score_is_that_of_plain_minimax_with_transpositions_and_a_perpetual_check() {
    let (mut repetitions, mut transpositions) = (0, 0);
    let rooks = "6k1/5ppp/8/8/8/8/r4PPP/1R4K1 w - - 0 1";
    let blocked = "8/8/2k5/p1p1p1p1/P1P1P1P1/8/2K4B/7b w - - 0 1";
    for fen in [PERPETUAL, "", rooks, blocked] {
        for (size, width) in [(20, 1), (60, 2), (150, 8), (500, 3)] {
            let all = positions(&mut grown(seed(fen, ""), &options(size, width)));
            let found = check_against_minimax(&all);
            (repetitions, transpositions) = (repetitions + found.0, transpositions + found.1);
        }
    }
    assert!(repetitions > 20 && transpositions > 20, "{repetitions} {transpositions}");
}

#[test]
fn a_perpetual_check_holds_the_draw_though_every_search_calls_it_lost() {
    let options = options(40, 2);
    let mut exploration = start(seed(PERPETUAL, ""), &options);
    grow_by(&mut exploration, &options, |search| {
        answer_by(search, |search, m| {
            let is_the_check =
                ["Qe8+", "Qh5+"].contains(&&*Ply::Move(m).san(search.root.position()));
            match (search.root.position().turn().is_white(), is_the_check) {
                (true, true) => Score::Cp(-300),
                (true, false) => Score::Cp(-900),
                (false, _) => Score::Cp(300),
            }
        })
    });
    let all = positions(&mut exploration);
    assert_eq!((&all[0]["own"]["cp"], &all[0]["eval"]["cp"]), (&(-300).into(), &0.into()));
    check_against_minimax(&all);
    let pgn = text(&mut exploration, TreeFormat::Pgn).replace('\n', " ");
    assert!(pgn.contains("Repeats the first position."), "{pgn}");
}

#[test]
fn a_position_lists_a_move_that_stands_for_the_rest() {
    for position in positions(&mut grown(seed("", ""), &options(300, 16))) {
        let moves = list(&position["moves"]);
        let legal =
            seed(position["fen"].as_str().unwrap(), "").tree().root().position().legal_moves();
        let is_open = |m: &Value| m["to"].is_null() && m["ending"].is_null();
        assert!(moves.iter().any(is_open) || moves.len() == legal.len(), "{position}");
    }
}

#[test]
fn the_fifty_move_rule_ends_a_line_unless_it_mates() {
    let won = |fen: &str| {
        let all = positions(&mut grown(seed(fen, ""), &options(400, 4)));
        check_against_minimax(&all);
        all
    };
    let late = won("7k/8/8/8/8/8/R7/R6K w - - 98 90");
    assert_eq!(late[0]["eval"]["cp"], 0);
    assert_eq!(late[1]["moves"][0]["ending"], "fifty moves");
    let just_in_time = won("7k/R7/8/8/8/8/8/1R5K w - - 99 90");
    assert_eq!(just_in_time[0]["eval"]["mate"], 1);
    assert_eq!(just_in_time[0]["moves"][0]["ending"], "checkmate");
}

#[test]
fn a_third_occurrence_counts_the_game_before_the_root() {
    let back = Options { only: words("Ng8"), ..options(3, 1) };
    let ending_after =
        |moves| positions(&mut grown(seed("", moves), &back))[0]["moves"][0]["ending"].clone();
    assert_eq!(ending_after("Nf3 Nf6 Ng1"), Value::Null);
    assert_eq!(ending_after("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1"), "threefold repetition");
}

#[test]
fn a_proof_of_the_tables_stays_and_no_line_takes_another_clock() {
    let options = options(300, 4);
    let mut exploration = start(seed("8/8/8/4k3/8/8/8/R3K3 w - -", ""), &options);
    let proof = |search: &Search, _| {
        let win = Score::tablebase_win(30 + search.root.moves().len() as u32);
        search.root.position().turn().fold_wb(win, -win)
    };
    grow_by(&mut exploration, &options, |search| answer_by(search, proof));
    let all = positions(&mut exploration);
    assert_eq!(score(&all[0]["eval"], &all[0]), Score::tablebase_win(30));
    let clock = |position: &Value| {
        position["fen"].as_str().unwrap().split(' ').nth(4).unwrap().parse::<u32>().unwrap()
    };
    for position in &all {
        for after in list(&position["moves"]).iter().filter_map(target).map(|to| &all[to]) {
            assert_eq!(clock(after), clock(position) + 1);
        }
    }
}

#[test]
fn late_on_the_clock_every_line_ends_just_where_the_rules_end_it() {
    let fen = &PERPETUAL.replace("0 1", "52 60");
    let options = Options { shape: Some(Shape::Deep), ..options(1500, 2) };
    let mut exploration = start(seed(fen, ""), &options);
    grow_by(&mut exploration, &options, |search| {
        answer_by(search, |search, m| {
            let is_check = Ply::Move(m).san(search.root.position()).ends_with('+');
            let is_black = search.root.position().turn().is_black();
            Score::Cp(if (is_check || is_black) && !m.is_zeroing() { 0 } else { -100 })
        })
    });
    let all = positions(&mut exploration);
    let (mut lines, mut threefolds) = (vec![(0, seed(fen, "").tree().root().clone())], 0);
    while let Some((index, root)) = lines.pop() {
        for m in list(&all[index]["moves"])
            .iter()
            .filter(|m| !m["to"].is_null() || !m["ending"].is_null())
        {
            let played = parse_move(root.position(), m["move"].as_str().unwrap()).unwrap();
            let mut after = root.clone();
            after.play(Ply::Move(played));
            assert_eq!(after.result_by_rule().is_some(), m["to"].is_null(), "{m} in {root:?}");
            threefolds += u32::from(m["ending"] == "threefold repetition");
            lines.extend(target(m).filter(|_| !played.is_zeroing()).map(|to| (to, after)));
        }
    }
    assert!(threefolds > 0);
    let json = text(&mut exploration, TreeFormat::Json);
    let mut again = grown(Seed::from_json(json.as_bytes()).unwrap(), &options);
    assert_eq!(text(&mut again, TreeFormat::Json), json);
}
