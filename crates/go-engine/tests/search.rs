//! What the built-in network knows, and how its trees search alone and together.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use plygrid_go::{Komi, Move, Policy, Position, Rules, Setup};
use plygrid_go_engine::Tree;
use plygrid_model::{Branch, Candidate, Place, Sums};
use plygrid_search::Rng;

/// Black has the columns A and B, White has D and E, and C3 is neutral. White has passed.
const WALLS: &str = "AB B1, AB B2, AB B3, AB B4, AB B5, AB C1, AB C2, AB A2, AB A4, \
    AW D1, AW D2, AW D3, AW D4, AW D5, AW C4, AW C5, AW E2, AW E4, W pass";

fn game(setup: Setup, steps: &str) -> Position {
    let mut position = Position::new(setup).unwrap();
    position.replay_steps(&steps.split_terminator(", ").collect::<Vec<_>>()).unwrap();
    position
}

fn plant(position: &Position, seed: u64, bytes: usize) -> Tree {
    let moves: Vec<_> = position.candidates().into_iter().map(Move::code).collect();
    Tree::new(position.state(Policy::Shapes), &moves, seed, bytes)
}

fn search(position: &Position, visits: u64) -> Tree {
    let mut tree = plant(position, 0, 1 << 24);
    (0..visits).for_each(|_| tree.visit());
    tree
}

fn best(tree: &Tree) -> Candidate {
    tree.candidates().into_iter().min_by(Candidate::by_merit).unwrap()
}

#[test]
fn the_full_board_is_opened_in_a_corner_and_is_even() {
    for rules in Rules::ALL {
        let Candidate { pv, tally } = best(&search(&game(Setup::new(19, rules), ""), 50));
        let point = Move::from_name(pv[0].as_str()).and_then(Move::point).unwrap();
        let lines = [point.column(), point.row()].map(|at| at.min(18 - at) + 1);
        assert!(lines.iter().all(|line| (3..=4).contains(line)), "{rules}: {point}");
        assert!(tally.mean_lead().abs() < 3.0 && (0.3..0.7).contains(&tally.value()), "{tally:?}");
    }
}

#[test]
fn komi_counts_on_every_size_even_beyond_what_was_trained_on() {
    for size in Setup::SIZES {
        let [ahead, behind] = [-400.0, 400.0].map(|komi| {
            let setup =
                Setup { komi: Komi::from_points(komi).unwrap(), ..Setup::new(size, Rules::Aga) };
            best(&search(&game(setup, ""), 4)).tally
        });
        assert!(ahead.value() > 0.99 && behind.value() < 0.01, "{size}: {ahead:?} {behind:?}");
        assert!(
            (ahead.mean_lead() - behind.mean_lead() - 800.0).abs() < 80.0,
            "{size}: {ahead:?} {behind:?}"
        );
    }
}

#[test]
fn a_handicap_is_a_lead_and_its_corners_are_blacks() {
    let tree = search(&game(Setup::handicap_game(19, Rules::Japanese, 4).unwrap(), ""), 30);
    assert!((-60.0..-25.0).contains(&best(&tree).tally.mean_lead()), "{:?}", best(&tree));
    let shares: Vec<_> = tree.ownership().shares().collect();
    assert!([3 * 19 + 3, 15 * 19 + 15].iter().all(|&star| shares[star] > 0.4), "{shares:?}");
}

#[test]
fn a_full_tree_goes_on_counting_in_the_room_that_it_has() {
    let mut tree = plant(&game(Setup::new(9, Rules::Chinese), "E5"), 0, 4000);
    (0..300).for_each(|_| tree.visit());
    assert_eq!(tree.candidates().iter().map(|it| it.tally.playouts).sum::<u64>(), 300);
    assert!(tree.branches(usize::MAX).len() < 20);
}

#[test]
fn trees_that_hear_of_each_other_judge_different_leaves() {
    let position = game(Setup::new(9, Rules::Chinese), "E5, C4, G4");
    let mut trees = [0, 1].map(|seed| plant(&position, seed, 1 << 24));
    for _ in 0..20 {
        let told = trees.each_ref().map(|tree| tree.branches(128));
        for (index, tree) in (0..).zip(&mut trees) {
            tree.join(Place { index, of: 2 }, 3, &told[1 - index as usize]);
            (0..3).for_each(|_| tree.visit());
        }
    }
    let [ours, theirs] = trees.map(|tree| {
        let judged = tree.branches(usize::MAX).into_iter().skip(1);
        let has_priors = judged.filter(|branch| branch.moves.iter().any(|(_, sums)| sums.0[3] > 0));
        has_priors.map(|branch| branch.path).collect::<Vec<_>>()
    });
    let twice = ours.iter().filter(|path| theirs.contains(path)).count();
    assert!(ours.len() == 60 && twice <= 20, "{twice} of {}", ours.len());
}

#[test]
fn every_move_of_a_short_list_is_tried_however_bad() {
    let position = game(Setup::new(19, Rules::Chinese), "Q16, D4");
    let moves = ["Q4", "K10", "A1"].map(|name| Move::from_name(name).unwrap().code());
    let mut tree = Tree::new(position.state(Policy::Shapes), &moves, 0, 1 << 24);
    (0..25).for_each(|_| tree.visit());
    assert_eq!((tree.candidates().len(), best(&tree).pv[0].as_str()), (3, "Q4"));
}

#[test]
fn a_pass_that_ends_the_game_is_counted_by_the_rules() {
    for (rules, komi, expected) in [(Rules::Chinese, 0.5, -0.5), (Rules::Japanese, -1.5, 1.5)] {
        let setup = Setup { komi: Komi::from_points(komi).unwrap(), ..Setup::new(5, rules) };
        let root = game(setup, WALLS).state(Policy::Shapes);
        let mut tree = Tree::new(root, &[Move::Pass.code()], 0, 1 << 24);
        (0..4).for_each(|_| tree.visit());
        let tally = best(&tree).tally;
        assert_eq!(
            (tally.mean_lead(), tally.value()),
            (expected, f64::from(expected > 0.0)),
            "{rules}"
        );
    }
}

/// White has the whole board, with two eyes in a corner, so the lead is 81 points and the komi.
#[test]
fn a_settled_board_has_the_lead_of_its_count_however_large() {
    let wall = "AW B1, AW A2, AW B2, AW C2, AW D2, AW D1, AW E5, AW C7, AW G7, AW G3, AW E3, \
        AW C4, AW G5, AW E7, AW E8, AW B5, AW H5, AW E2, AW H8, AW B8, AW H2";
    let position = game(Setup::new(9, Rules::Chinese), wall);
    for Candidate { pv, tally } in search(&position, 40).candidates() {
        assert!((tally.mean_lead() + 88.5).abs() <= 2.0, "{pv:?}: {tally:?}");
    }
}

#[test]
fn an_illegal_move_that_another_tree_tells_of_is_never_played() {
    let position = game(Setup::new(9, Rules::Chinese), "E5");
    let [taken, first] = ["E5", "C3"].map(|name| Move::from_name(name).unwrap().code());
    let mut tree = Tree::new(position.state(Policy::Shapes), &[first], 0, 1 << 24);
    let praised = |code| (code, Sums([1000, 1 << 26, 0, 1000]));
    let heard = [
        Branch { path: Vec::new(), moves: vec![praised(first)] },
        Branch { path: vec![first], moves: [taken, 1, u16::MAX].map(praised).to_vec() },
    ];
    tree.join(Place::ALONE, 20, &heard);
    (0..20).for_each(|_| tree.visit());
    let line: Vec<_> = best(&tree).pv.iter().filter_map(|m| Move::from_name(m.as_str())).collect();
    assert!(line.len() > 1 && position.legal_prefix(line.clone()) == line, "{line:?}");
}

/// Caches and checkpoints take the revision's word for it that results are the same.
#[test]
fn another_result_needs_another_revision() {
    let opening = game(Setup::new(13, Rules::Japanese), "D4, K10, K4");
    let ending = game(Setup::new(5, Rules::Japanese), WALLS);
    let found = [opening, ending].map(|position| {
        let tree = search(&position, 100);
        (tree.candidates(), tree.ownership())
    });
    let digest = Rng::from_words(format!("{found:?}").bytes().map(u64::from)).word();
    assert_eq!((plygrid_go::NETWORK_REVISION, digest), (1, 12_486_287_400_275_070_175));
}
