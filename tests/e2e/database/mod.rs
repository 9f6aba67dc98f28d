//! Questions to a file of games: `select`, `--estimate`, `openings`, `report` and `puzzles`.

mod estimate;
mod openings;
mod player_report;
mod puzzles;
mod select;

use std::fmt::Write;

use shakmaty::san::San;
use shakmaty::{Chess, Position};

const QUICK: &str = "--engine builtin --nodes 1000 --cache off";

/// Seeded games of random moves with clocks, in each of which `Player, A` has one side.
fn random_games(count: usize, plies: usize) -> String {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(1), String::new());
    for game in 0..count {
        let mut names = ["Player, A", "=Other"];
        names.rotate_left(game % 2);
        let result = ["1-0", "0-1", "1/2-1/2"][rng.usize(..3)];
        let (rating, month, opening) = (rng.u32(1200..1800), rng.u32(1..4), rng.u32(..3));
        _ = write!(
            text,
            "[Event \"E\"]\n[White \"{}\"]\n[Black \"{}\"]\n[Result \"{result}\"]\n[WhiteElo \"1500\"]\n\
             [BlackElo \"{rating}\"]\n[Date \"2024.0{month}.09\"]\n[TimeControl \"180+0\"]\n\
             [Opening \"Opening {opening}: Line {game}\"]\n\n",
            names[0], names[1]
        );
        let mut position = Chess::default();
        for ply in 0..plies {
            // Captures bring the endgame nearer.
            let moves = [&position.capture_moves()[..], &position.legal_moves()].concat();
            let Some(m) = rng.choice(moves) else { break };
            let clock = 180 - 179 * ply / plies;
            let san = San::from_move(&position, m);
            _ = write!(text, "{san} {{[%clk 0:0{}:{:02}]}} ", clock / 60, clock % 60);
            position.play_unchecked(m);
        }
        text += &format!("{result}\n\n");
    }
    text
}
