//! The rules, and the fast board against a slow one.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::collections::{BTreeMap, BTreeSet};

use plygrid_go::{Board, Colour, Move, Point, Policy, Position, Rules, Setup};
use plygrid_model::Candidate;
use plygrid_search::{Game, Rng, Tree};

/// Rows from the top, with `X` and `O` for Black and White.
fn diagram(rows: &str, rules: Rules, first: Colour) -> Position {
    let size = rows.split(' ').count() as u8;
    let marks =
        Board::new(size, size).unwrap().points().zip(rows.chars().filter(|&mark| mark != ' '));
    let stones =
        marks.filter_map(|(point, mark)| Some((Colour::BOTH["XO".find(mark)?], point))).collect();
    Position::new(Setup { stones, first, ..Setup::new(size.into(), rules) }).unwrap()
}

fn refusal(position: &mut Position, name: &str) -> String {
    position.play_named(name).unwrap_err().to_string()
}

#[test]
fn an_illegal_move_is_named_with_its_cause() {
    let mut position = diagram("..... .XO.. XO.O. .XO.X ...X.", Rules::Japanese, Colour::Black);
    position.play_named("c3").unwrap();
    assert_eq!(position.prisoners(Colour::Black), 1);
    let refusals = ["B3", "E1", "C3", "F1", "I1", "A0"].map(|name| refusal(&mut position, name));
    assert_eq!(
        refusals[..4],
        ["B3 takes back a ko at once", "E1 is suicide", "C3 is occupied", "F1 is off the board"]
    );
    assert!(refusals[4..].iter().all(|refusal| refusal.contains("is not a move")));
    ["E5", "A5", "B3"].iter().for_each(|name| position.play_named(name).unwrap());
}

#[test]
fn only_chinese_rules_forbid_a_longer_cycle() {
    for (rules, is_allowed) in [(Rules::Japanese, true), (Rules::Chinese, false)] {
        let mut position = diagram("..... .XO.. XO.O. .XO.. .....", rules, Colour::Black);
        ["C3", "pass", "pass"].iter().for_each(|name| position.play_named(name).unwrap());
        assert_eq!(position.candidates().contains(&Move::from_name("B3").unwrap()), is_allowed);
        assert_eq!(position.play_named("B3").is_ok(), is_allowed);
    }
}

#[test]
fn handicaps_have_gtps_places() {
    let places = |size, count| {
        let stones = Setup::new(size, Rules::Chinese).with_fixed_handicap(count).ok()?.stones;
        Some(stones.iter().map(|stone| stone.1.to_string()).collect::<Vec<_>>().join(" "))
    };
    assert_eq!(places(19, 7).unwrap(), "D4 Q16 D16 Q4 D10 Q10 K10");
    assert_eq!(places(9, 2).unwrap(), "C3 G7");
    assert_eq!(
        [places(19, 10), places(10, 5), places(5, 2), places(19, 1)],
        [None, None, None, None]
    );
}

/// The rules as they are written, by flood fill. `None` for suicide.
fn slow_play(
    board: &Board,
    stones: &BTreeMap<Point, Colour>,
    point: Point,
) -> Option<BTreeMap<Point, Colour>> {
    let mut stones = stones.clone();
    stones.insert(point, board.turn());
    let captured = |stones: &BTreeMap<Point, Colour>, first: Point| {
        let (mut chain, mut open) = (BTreeSet::new(), vec![first]);
        while let Some(at) = open.pop() {
            match stones.get(&at) {
                None if board.contains(at) => return BTreeSet::new(),
                Some(colour) if *colour == stones[&first] && chain.insert(at) => {
                    open.extend(at.neighbours())
                }
                _ => {}
            }
        }
        chain
    };
    for beside in point.neighbours() {
        if stones.get(&beside) == Some(&!board.turn()) {
            let chain = captured(&stones, beside);
            stones.retain(|stone, _| !chain.contains(stone));
        }
    }
    captured(&stones, point).is_empty().then_some(stones)
}

#[test]
fn the_fast_board_agrees_with_flood_fill_in_random_games() {
    for (seed, size) in (0..).zip([5, 5, 5, 6, 7, 9, 9, 13, 19]) {
        let (mut board, mut rng) = (Board::new(size, size).unwrap(), Rng::from_words([seed]));
        let (points, mut stones, mut before) =
            (board.points().collect::<Vec<_>>(), BTreeMap::new(), BTreeMap::new());
        for _ in 0..4000 {
            let point = rng.choose(&points).unwrap();
            let after =
                (!stones.contains_key(&point)).then(|| slow_play(&board, &stones, point)).flatten();
            let after = after.filter(|after| *after != before);
            assert_eq!(board.is_legal(point), after.is_some(), "{point} in {board:?}");
            if after.is_some() || rng.below(20) == 0 {
                board.play(after.as_ref().map_or(Move::Pass, |_| Move::Play(point)));
                before = stones.clone();
                stones = after.unwrap_or(stones);
                assert!(
                    points.iter().all(|point| board.stone(*point) == stones.get(point).copied())
                );
            }
        }
    }
}

#[test]
fn playouts_are_legal_and_leave_only_eyes() {
    for (seed, policy) in
        (0..200).flat_map(|seed| [(seed, Policy::Uniform), (seed, Policy::Shapes)])
    {
        let (mut board, mut replay) = (Board::new(9, 9).unwrap(), Board::new(9, 9).unwrap());
        board.play_out(policy, &mut Rng::from_words([seed]), |m| {
            assert!(
                !matches!(m, Move::Play(point) if !replay.is_legal(point)),
                "{m} in {replay:?}"
            );
            replay.play(m);
        });
        assert!(board.points().filter(|&point| board.is_empty(point)).count() < 30, "{board:?}");
        assert_eq!(
            board.area_lead(),
            board.points().filter_map(|point| board.owner(point)).map(Colour::sign).sum::<i32>()
        );
    }
}

#[test]
fn playouts_with_shapes_leave_a_seki_alone() {
    let rows = ".XXXX.O OOOOOOO XXXXXXX X.X.XXX XXXXXXX XXXXXXX XXXXXXX";
    for (seed, first) in (0..50).flat_map(|seed| Colour::BOTH.map(|first| (seed, first))) {
        let mut board = diagram(rows, Rules::Chinese, first).board().clone();
        board.play_out(Policy::Shapes, &mut Rng::from_words([seed]), |m| assert_eq!(m, Move::Pass));
    }
}

#[test]
fn tree_search_takes_the_vital_point_of_a_dead_shape() {
    for first in Colour::BOTH {
        let position = diagram(
            "...OX.X OOOOXXX XXXXXX. XXXXXXX OOOOOOO O.O.OOO OOOOOOO",
            Rules::Chinese,
            first,
        );
        let position =
            Position::new(Setup { komi: "0.5".parse().unwrap(), ..position.setup().clone() })
                .unwrap();
        let best = best(&position);
        assert!(best.pv[0].as_str() == "B7" && best.tally.value() > 0.9, "{best:?}");
    }
}

#[test]
fn the_key_has_all_that_changes_a_playout_and_nothing_else() {
    let played = |moves: &str, setup: Setup| {
        let mut position = Position::new(setup).unwrap();
        moves.split(' ').for_each(|name| position.play_named(name).unwrap());
        let margin =
            position.state(Policy::Shapes).play_out(&mut Rng::from_words([]), &mut Vec::new());
        (position.cache_key(), margin)
    };
    let setup = Setup::new(9, Rules::Chinese);
    let first = played("C3 G7 C7 G3", setup.clone());
    assert_eq!(played("C7 G7 C3 G3", setup.clone()), first);
    let others = [
        played("C3 G3 C7 G7", setup.clone()),
        played("C3 G7 C7 G3", Setup { rules: Rules::Japanese, ..setup }),
    ];
    assert!(others.iter().all(|other| other.0 != first.0));
}

#[test]
fn under_japanese_rules_the_search_knows_that_filling_its_own_territory_costs_a_point() {
    let mut position =
        Position::new(Setup { komi: "2.5".parse().unwrap(), ..Setup::new(5, Rules::Japanese) })
            .unwrap();
    let moves = "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 B2 E2 B4 E4 A2 pass A4 pass";
    moves.split(' ').for_each(|name| position.play_named(name).unwrap());
    let best = best(&position);
    assert_eq!((best.pv[0].as_str(), best.tally.mean_lead()), ("pass", 0.5));
}

fn best(position: &Position) -> Candidate {
    let moves: Vec<_> = position.candidates().into_iter().map(Move::code).collect();
    let mut tree = Tree::new(position.state(Policy::Shapes), &moves, 1, 1 << 20);
    (0..500).for_each(|_| tree.play_out());
    tree.candidates().into_iter().max_by_key(|found| found.tally.playouts).unwrap()
}
