//! Reading, writing and annotating SGF.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod annotating;
mod damage;
mod properties;
mod reading;
mod terms;

use plygrid_go::sgf::{Flaw, Game, Reader};

fn read(bytes: impl AsRef<[u8]>) -> Vec<Result<Game, Flaw>> {
    Reader::new(String::from_utf8_lossy(bytes.as_ref())).map(|raw| raw.unwrap().parse()).collect()
}

fn game(bytes: impl AsRef<[u8]>) -> Game {
    let mut games = read(bytes);
    assert_eq!(games.len(), 1, "{games:?}");
    games.remove(0).unwrap()
}

fn warnings(game: &Game) -> String {
    game.warnings().iter().map(Flaw::to_string).collect::<Vec<_>>().join("\n")
}

fn moves(game: &Game) -> String {
    let moves = game.position().moves().iter().map(|(colour, m)| format!("{}{m}", colour.letter()));
    moves.collect::<Vec<_>>().join(" ")
}
