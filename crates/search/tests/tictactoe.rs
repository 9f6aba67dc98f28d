//! Every search, against the whole tree of tic-tac-toe.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::collections::HashSet;

use plygrid_model::{Code, Value};
use plygrid_search::tictactoe::{Grid, InvalidGrid};
use plygrid_search::{Game, Minimax, Tree};

const WHOLE: Minimax = Minimax { depth: 9, pruning: false };

fn children(grid: Grid) -> Vec<(Code, Grid)> {
    let mut moves = Vec::new();
    grid.moves(&mut moves);
    let child = |code| {
        let mut next = grid;
        next.play(code);
        (code, next)
    };
    moves.iter().map(|prior| child(prior.code)).collect()
}

fn reachable() -> HashSet<Grid> {
    let (mut seen, mut open) = (HashSet::new(), vec![Grid::default()]);
    while let Some(grid) = open.pop() {
        if seen.insert(grid) {
            open.extend(children(grid).iter().map(|child| child.1));
        }
    }
    seen
}

/// The textbook's four values, with no bounds.
fn plain(grid: Grid, depth: u32) -> Value {
    match (grid.is_over(), depth.checked_sub(1)) {
        (true, _) if grid.is_lost() => Value::Loss,
        (true, _) => Value::Draw,
        (false, None) => Value::Unknown,
        (false, Some(depth)) => {
            children(grid).iter().map(|child| -plain(child.1, depth)).max().unwrap()
        }
    }
}

#[test]
fn the_tree_has_its_known_size_and_pruning_leaves_out_most_of_it() {
    let whole = WHOLE.solve(&Grid::default());
    assert_eq!((whole.value, whole.nodes, whole.games), (Value::Draw, 549_946, 255_168));
    assert!(Minimax { pruning: true, ..WHOLE }.solve(&Grid::default()).nodes < 20_000);
}

#[test]
fn pruning_changes_no_value_at_any_depth_and_the_line_keeps_it() {
    for (grid, depth) in
        reachable().into_iter().flat_map(|grid| [1, 2, 3, 5, 9].map(|depth| (grid, depth)))
    {
        let solved = Minimax { depth, pruning: true }.solve(&grid);
        assert_eq!(solved.value, plain(grid, depth), "{grid} at depth {depth}");
        if let Some((_, next)) =
            children(grid).into_iter().find(|child| solved.line.first() == Some(&child.0))
        {
            assert_eq!(-plain(next, depth - 1), solved.value, "{grid} at depth {depth}");
        }
    }
}

#[test]
fn exactly_the_reachable_grids_can_be_written() {
    let all = (0..3_u32.pow(9)).map(|n| {
        (0..9).map(|cell| ['.', 'x', 'o'][(n / 3_u32.pow(cell) % 3) as usize]).collect::<String>()
    });
    let read: HashSet<Grid> = all
        .filter_map(|text| text.parse().ok().filter(|grid: &Grid| grid.to_string() == text))
        .collect();
    assert_eq!((read.len(), read == reachable()), (5478, true));
    assert_eq!("xx.......".parse::<Grid>(), Err(InvalidGrid::Turns { x: 2, o: 0 }));
}

fn tree(grid: Grid, seed: u64, playouts: u32, bytes: usize) -> Tree<Grid> {
    let mut tree = Tree::new(
        grid,
        &children(grid).iter().map(|child| child.0).collect::<Vec<_>>(),
        seed,
        bytes,
    );
    (0..playouts).for_each(|_| tree.play_out());
    tree
}

#[test]
fn tree_search_finds_a_right_move_in_every_position() {
    for grid in reachable().into_iter().filter(|grid| !grid.is_over()) {
        let playouts = if children(grid).len() > 5 { 4000 } else { 1000 };
        let best = tree(grid, 1, playouts, 1 << 20)
            .candidates()
            .into_iter()
            .max_by_key(|found| found.tally.playouts)
            .unwrap();
        let mut next = grid;
        next.play(grid.parse_move(best.pv[0].as_str()).unwrap());
        assert_eq!(
            -WHOLE.solve(&next).value,
            Minimax { pruning: true, ..WHOLE }.solve(&grid).value,
            "{grid}: {best:?}"
        );
    }
}

#[test]
fn what_a_tree_hears_guides_it_but_is_never_passed_on_as_its_own() {
    let (wise, mut new) =
        (tree(Grid::default(), 1, 5000, 1 << 20), tree(Grid::default(), 2, 0, 1 << 20));
    for _ in 0..2 {
        wise.branches(20).iter().for_each(|branch| new.hear(branch));
    }
    assert!(new.branches(20).iter().all(|branch| branch.moves.is_empty()));
    new.play_out();
    assert!(new.candidates()[0].pv.len() > 1, "its one playout knows the others' line");
}

#[test]
fn a_tree_without_memory_goes_on_counting() {
    let candidates = tree(Grid::default(), 1, 1000, 0).candidates();
    assert_eq!(candidates.iter().map(|found| found.tally.playouts).sum::<u64>(), 1000);
    assert!(candidates.iter().all(|found| found.pv.len() == 1));
}
