//! Which lines a tree grows, and that nothing but its settings decides it.

use std::slice::from_ref;
use std::time::Duration;

use plygrid_model::{Score, Side};
use plygrid_tree::{
    Exploration, Goal, MAX_POSITIONS, Options, ROUNDS_UNDER_WAY, Search, Seed, Shape, TreeFormat,
};
use serde_json::Value;
use shakmaty::Position;

use crate::fixture::*;

/// Answers in a random order, and now and then loses all but what was saved.
fn grown_in_chaos(seed: impl Fn() -> Seed, options: &Options, chance: u64) -> Exploration {
    let (mut rng, goal) = (fastrand::Rng::with_seed(chance), Goal::from(options));
    let mut exploration = start(seed(), options);
    let (mut log, mut running) = (exploration.take_log(), Vec::new());
    loop {
        running.extend(exploration.advance(goal).expect("the log is whole"));
        if exploration.is_done(goal) {
            return exploration;
        }
        match rng.u32(..100) {
            0..10 => log.extend(exploration.take_log()),
            10..12 => {
                exploration = Exploration::open(seed(), &log).expect("the log is whole");
                running.clear();
            }
            _ => {
                let search = running.swap_remove(rng.usize(..running.len()));
                exploration.record(search.number, &answer(&search)).expect("the answer fits");
            }
        }
    }
}

#[test]
fn neither_the_order_of_answers_nor_a_crash_changes_a_tree() {
    let earlier = text(&mut grown(seed("", "d4"), &options(30, 2)), TreeFormat::Json);
    let below = Options { line: words("h5 h4"), only: words("a6 a5 e5"), ..options(200, 6) };
    let repertoire = Options { side: Some(Side::Black), only: words("e4 d4"), ..options(150, 3) };
    let cases: [(&dyn Fn() -> Seed, _); 4] = [
        (&|| seed("", ""), options(250, 8)),
        (&|| seed(PERPETUAL, ""), options(200, 5)),
        (&|| seed("", ""), repertoire),
        (&|| Seed::from_json(earlier.as_bytes()).unwrap(), below),
    ];
    for (seed, options) in cases {
        let calm = text(&mut grown(seed(), &options), TreeFormat::Json);
        assert_eq!(calm.lines().count() as u32, options.size() + 2);
        for chance in 0..8 {
            assert_eq!(text(&mut grown_in_chaos(seed, &options, chance), TreeFormat::Json), calm);
        }
    }
}

#[test]
fn an_answer_in_the_log_is_never_searched_again() {
    let options = options(500, 16);
    let (mut exploration, goal) = (start(seed("", ""), &options), Goal::from(&options));
    let mut running = Vec::new();
    while exploration.size() < 100 {
        running.extend(exploration.advance(goal).unwrap());
        // The newest first, so that whole rounds wait behind one search.
        let search = running.pop().unwrap();
        exploration.record(search.number, &answer(&search)).unwrap();
    }
    running.extend(exploration.advance(goal).unwrap());
    assert!(running.len() <= ROUNDS_UNDER_WAY * 17);
    let mut reopened = Exploration::open(seed("", ""), &exploration.take_log()).unwrap();
    let again = reopened.advance(goal).unwrap();
    assert!(again.iter().map(|it| it.number).eq(running.iter().map(|it| it.number)));
}

fn longest_line(all: &[Value]) -> u32 {
    let number = |it: &Value| it["fen"].as_str()?.rsplit(' ').next()?.parse().ok();
    all.iter().filter_map(number).max().unwrap_or(0)
}

#[test]
fn a_deep_tree_has_longer_lines_and_a_wide_one_more_early_positions() {
    let [wide, _, deep] = Shape::ALL.map(|shape| {
        let options = Options { shape: Some(shape), ..options(400, 2) };
        let mut exploration = start(seed("", ""), &options);
        // Every position is level, and each of its moves is a little worse than the one before.
        let judge = |search: &Search, m| {
            let moves = search.root.position().legal_moves();
            Score::Cp(-8 * moves.iter().rev().position(|&other| other == m).unwrap() as i32)
        };
        grow_by(&mut exploration, &options, |search| answer_by(search, judge));
        positions(&mut exploration)
    });
    assert!(longest_line(&deep) > longest_line(&wide));
    let early = |all: &[Value]| all.iter().filter(|it| longest_line(from_ref(it)) <= 2).count();
    assert!(early(&wide) > early(&deep));
}

#[test]
fn named_first_moves_are_all_followed_and_no_others() {
    let all = positions(&mut grown(
        seed("", ""),
        &Options { only: words("a4 e4 Nh3"), ..options(60, 4) },
    ));
    let mut first = Vec::from_iter(list(&all[0]["moves"]).iter().map(|m| m["san"].to_string()));
    first.sort();
    assert_eq!(first.concat(), r#""Nh3""a4""e4""#);
    assert!(list(&all[0]["moves"]).iter().all(|m| target(m).is_some()));
}

#[test]
fn a_repertoire_gives_one_side_no_variations() {
    let options = Options { side: Some(Side::White), ..options(200, 2) };
    let pgn = text(&mut grown(seed("", ""), &options), TreeFormat::Pgn);
    let variations = Vec::from_iter(pgn.split('(').skip(1).map(|it| it.split(' ').next().unwrap()));
    assert!(variations.len() > 10 && variations.iter().all(|it| it.ends_with("...")), "{pgn}");
}

#[test]
fn a_tree_grows_only_below_the_line_that_is_named() {
    let mut earlier = grown(seed("", "e4"), &options(40, 2));
    let (json, before) = (text(&mut earlier, TreeFormat::Json), positions(&mut earlier));
    // The line may start at the root, or at the start of the game.
    let [all, again] = ["h5 h4", "1. e4 h5 2. h4"].map(|line| {
        let options = Options { line: words(line), ..options(80, 2) };
        positions(&mut grown(Seed::from_json(json.as_bytes()).unwrap(), &options))
    });
    assert_eq!((all.len(), &all), (80, &again));
    assert!(before.iter().zip(&all).all(|(old, new)| old["fen"] == new["fen"]));
    for position in &all[42..] {
        let ranks = Vec::from_iter(position["fen"].as_str().unwrap().split(['/', ' ']));
        assert!(!ranks[1].ends_with('p') && !ranks[6].ends_with('P'), "{position}");
    }
}

#[test]
fn a_tree_ends_with_its_time_but_not_before_it_has_a_root() {
    let options = Options { time: Some(Duration::from_secs(1)), ..Options::default() };
    let (mut exploration, goal) = (start(seed("", ""), &options), Goal::from(&options));
    exploration.pass(Duration::from_secs(2));
    let first = exploration.advance(goal).unwrap().remove(0);
    assert!(!exploration.is_done(goal));
    exploration.record(first.number, &answer(&first)).unwrap();
    exploration.advance(goal).unwrap();
    assert!(exploration.is_done(goal));
    assert!(Exploration::open(seed("", ""), &exploration.take_log()).unwrap().is_done(goal));
}

#[test]
fn a_tree_with_no_move_left_ends_before_its_size() {
    assert_eq!(
        positions(&mut grown(seed("k7/8/8/8/8/8/8/KB6 w - -", ""), &options(50, 2))).len(),
        1
    );
}

#[test]
fn the_default_width_follows_the_fleet_unless_the_tree_is_small() {
    let width = |size| seed("", "").settings(&options(size, 0), &fleet("fake")).unwrap().width;
    assert_eq!([5, 320, 5000, 0].map(width), [1, 20, 256, 256]);
}

#[test]
fn what_cannot_be_explored_is_refused_by_name() {
    let refusal = |moves, options| seed("", moves).tree().aim(&options).unwrap_err().to_string();
    assert_eq!(refusal("", options(MAX_POSITIONS + 1, 1)), "positions: a tree has 5000000 at most");
    assert_eq!(refusal("", Options { only: words("e5"), ..options(1, 1) }), "only: e5 is illegal");
    assert!(
        refusal("", Options { only: words("e4 d4"), ..options(2, 1) }).starts_with("positions")
    );
    assert!(refusal("f3 e5 g4 Qh4", options(1, 1)).contains("the game is over"));
}

#[test]
fn an_answer_about_other_moves_is_refused() {
    let options = Options { only: words("a3"), ..options(5, 1) };
    let mut exploration = start(seed("", ""), &options);
    let mut search = exploration.advance(Goal::from(&options)).unwrap().remove(0);
    search.only = vec!["h2h3".parse().unwrap()];
    assert!(exploration.record(search.number, &answer(&search)).is_err());
}
