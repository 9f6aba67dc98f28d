//! The themes of Lichess's puzzles, found from their moves.

use std::collections::BTreeMap;

use plygrid_chess::tactics::{Combination, Theme};
use plygrid_chess::{Root, parse_fen};
use shakmaty::{CastlingMode, Position};

use crate::read;

/// The themes that we find in a row of the table, and those that Lichess gives it.
fn both_labels(row: &str) -> [Vec<Theme>; 2] {
    let [_, fen, moves, _, themes] = row.split(',').collect::<Vec<_>>()[..] else {
        panic!("{row}")
    };
    let mut position = parse_fen(fen, CastlingMode::Standard).unwrap();
    let texts: Vec<_> = moves.split(' ').map(|text| text.parse().unwrap()).collect();
    let mut moves = Root::new(position.clone()).legal_prefix(&texts);
    let invitation = moves.remove(0);
    position.play_unchecked(invitation);
    let ours = Combination::new(Some(invitation), &position, moves).themes();
    [ours, themes.split(' ').filter_map(|name| name.parse().ok()).collect()]
}

/// The definitions were settled on the first puzzle, the third and so on. These are the others.
#[test]
fn each_theme_agrees_with_lichess_on_the_held_out_puzzles() {
    let table = String::from_utf8(read("puzzles/themes.csv")).unwrap();
    let mut counts = BTreeMap::<Theme, [u32; 3]>::new();
    for [ours, theirs] in table.lines().skip(2).step_by(2).map(both_labels) {
        for theme in Theme::all() {
            let [both, found, tagged] = counts.entry(theme).or_default();
            *both += u32::from(ours.contains(&theme) && theirs.contains(&theme));
            *found += u32::from(ours.contains(&theme));
            *tagged += u32::from(theirs.contains(&theme));
        }
    }
    let shares = |[both, found, tagged]: [u32; 3]| {
        [found, tagged].map(|all| 100.0 * f64::from(both) / f64::from(all))
    };
    for (theme, &count) in &counts {
        let [precision, recall] = shares(count);
        println!("| `{theme}` | {} | {precision:.1}% | {recall:.1}% |", count[2]);
    }
    let is_good = |[precision, recall]: [f64; 2]| precision >= 90.0 && recall >= 80.0;
    assert!(counts.into_values().map(shares).all(is_good));
}
