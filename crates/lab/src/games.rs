//! Reads files of chess games whole.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use plygrid_chess::Mainline;
use plygrid_games::Position;
use plygrid_input::{Found, Input, Selection, Source};
use plygrid_model::GameKind;
use plygrid_records::Flaw;

/// A game that cannot be read is reported and left out.
pub fn read(files: &[PathBuf]) -> Result<Vec<Mainline>> {
    let selection = Selection { game: Some(GameKind::Chess), ..Selection::default() };
    let mut games = Vec::new();
    Input::new(Source::find(files)?, selection).map(&|| true, Found::parse, |(record, game)| {
        match game.map(|game| game.played()) {
            Ok(Position::Chess(game)) => games.push(game.mainline().clone()),
            Ok(_) => unreachable!("only chess was asked for"),
            Err(Flaw { line, message }) => eprintln!("{}: {message}", record.place(line)),
        }
        ControlFlow::Continue(())
    })?;
    ensure!(!games.is_empty(), "there is no game in {files:?}");
    Ok(games)
}
