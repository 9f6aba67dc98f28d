//! The whole tree of tic-tac-toe, as the exact check of splitting over workers.

use std::collections::HashMap;

use plygrid_api::{Client, Eval, Position, PositionQuery};
use plygrid_model::Value;
use plygrid_search::tictactoe::Grid;
use plygrid_search::{Game, Minimax};
use serde_json::json;

use crate::harness::{Process, Sandbox};

fn fleet(sandbox: &Sandbox) -> (Vec<Process>, String) {
    let (server, url) = sandbox.serve("--slots 0 --cache off");
    let [one, other] = [(); 2].map(|()| sandbox.worker(&url, "--engine builtin --slots 2"));
    (vec![server, one, other], url)
}

/// The chances of a win, a draw and a loss for the side to move, if all moves are equally likely.
fn exact_shares(grid: Grid, known: &mut HashMap<Grid, [f64; 3]>) -> [f64; 3] {
    if let Some(&shares) = known.get(&grid) {
        return shares;
    }
    let (mut moves, mut shares) = (
        Vec::new(),
        [0.0, f64::from(grid.is_over() && !grid.is_lost()), f64::from(grid.is_lost())],
    );
    grid.moves(&mut moves);
    for prior in &moves {
        let mut next = grid;
        next.play(prior.code);
        let theirs = exact_shares(next, known);
        (0..3).for_each(|index| shares[index] += theirs[2 - index] / moves.len() as f64);
    }
    *known.entry(grid).or_insert(shares)
}

#[test]
fn the_whole_tree_split_over_workers_is_counted_exactly() {
    let sandbox = Sandbox::new();
    let (_fleet, url) = fleet(&sandbox);
    let run = |flags: &str| {
        sandbox
            .run(&format!("position --game tictactoe --json --server {url} {flags}"))
            .last_update()
    };
    let whole = run("--no-pruning");
    assert_eq!([&whole["nodes"], &whole["games"], &whole["slots"]], [549_946, 255_168, 4]);
    assert_eq!(whole["eval"], json!({"outcome": "draw"}));
    for (flags, outcome) in [
        ("--depth 4", "unknown"),
        ("xo.......", "win"),
        ("xx.oo.x.. --depth 1", "loss"),
        ("xxxoo....", "win"),
    ] {
        assert_eq!(run(flags)["eval"]["outcome"], outcome, "{flags}");
    }
    assert_eq!(run(".o.o..xx.")["lines"][0]["pv"], json!(["c3"]));
    assert_eq!(run("--moves 'a1 b2 b1' --method mcts --playouts 2000")["lines"][0]["move"], "c1");
}

#[tokio::test]
async fn every_reachable_position_has_plain_minimaxs_value() {
    let (sandbox, mut all) = (Sandbox::new(), HashMap::new());
    let (_fleet, url) = fleet(&sandbox);
    let client = Client::connect(url.parse().unwrap()).await.unwrap();
    exact_shares(Grid::default(), &mut all);
    assert_eq!(all.len(), 5478);
    for &grid in all.keys() {
        let query = PositionQuery::new(Position::TicTacToe(grid));
        let update = client.analyse_position(&query).await.unwrap().finish().await.unwrap();
        let value = match update.ending {
            Some(ending) => Eval::Solved(if ending.is_draw() { Value::Draw } else { Value::Loss }),
            None => update.lines[0].eval,
        };
        assert_eq!(
            value,
            Eval::Solved(Minimax { depth: 9, pruning: false }.solve(&grid).value),
            "{grid}"
        );
    }
}

#[test]
fn uniform_playouts_agree_with_the_exact_shares_within_their_intervals() {
    let (sandbox, mut known) = (Sandbox::new(), HashMap::new());
    let (_fleet, url) = fleet(&sandbox);
    assert!((exact_shares(Grid::default(), &mut known)[0] - 737.0 / 1260.0).abs() < 1e-12);
    let mut inside = Vec::new();
    for seed in 0..10 {
        let flags = format!("--method playouts --playouts 45000 --multipv all --seed {seed}");
        let update = sandbox
            .run(&format!("position --game tictactoe {flags} --json --server {url}"))
            .last_update();
        for line in update["lines"].as_array().unwrap() {
            let mut after = Grid::default();
            after.play(after.parse_move(line["move"].as_str().unwrap()).unwrap());
            for (name, exact) in ["o", "draw", "x"].into_iter().zip(known[&after]) {
                let [low, high] = [0, 1].map(|end| line["interval"][name][end].as_f64().unwrap());
                assert!((low - 0.015..high + 0.015).contains(&exact), "{line} against {exact}");
                inside.push((low..=high).contains(&exact));
            }
        }
    }
    let share = inside.iter().filter(|&&inside| inside).count() as f64 / inside.len() as f64;
    assert!(inside.len() == 270 && (0.91..0.99).contains(&share), "{share} of the intervals hold");
}
