//! Drivers against real engines, and against a scripted one for faults that those cannot be made
//! to show.

mod builtin;
mod choosing;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod identity;
#[cfg(unix)]
mod katago;
#[cfg(unix)]
mod lc0;
#[cfg(unix)]
mod orphans;
#[cfg(unix)]
mod protocol;
mod real;
#[cfg(unix)]
mod scripted;

use std::sync::atomic::AtomicBool;

use plygrid_chess::{Mainline, Root, parse_fen, parse_move};
use plygrid_drivers::{Driver, EngineError, Query, Settings};
use plygrid_model::Evaluation;
use shakmaty::{CastlingMode, Move};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

fn root(fen: &str, moves: &str) -> Root {
    let start = parse_fen(fen, CastlingMode::Chess960).expect("a valid FEN");
    let moves: Vec<_> = moves.split_whitespace().collect();
    Mainline::parse(start, &moves).expect("legal moves").roots().last().expect("a position")
}

fn moves(root: &Root, moves: &str) -> Vec<Move> {
    moves.split(' ').map(|m| parse_move(root.position(), m).expect("a legal move")).collect()
}

fn with_options(options: &[(&str, &str)]) -> Settings {
    let options = options.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
    Settings { options: options.collect(), ..Settings::default() }
}

fn search(driver: &mut dyn Driver, query: &Query) -> Result<Evaluation, EngineError> {
    driver.search(query, &AtomicBool::new(false), &mut |_| {})
}

fn root_moves(evaluation: &Evaluation) -> Vec<String> {
    evaluation.lines.iter().map(|line| line.root_move().to_string()).collect()
}
