//! Takes a position of chess from the first game of a file.

use std::path::Path;

use anyhow::{Context, anyhow, bail};
use plygrid_api::Position;
use plygrid_chess::Mainline;
use plygrid_input::{Input, Selection, Source, kind_of};
use plygrid_model::GameKind;

use crate::exit::usage;

/// The file that `text` names, with the kind of its games if it shows one. `None` if `text` is
/// meant as a position.
pub fn open(text: &str) -> anyhow::Result<Option<(Source, Option<GameKind>)>> {
    let path = Path::new(text);
    let extension = path.extension().unwrap_or_default();
    let is_named_so = ["pgn", "sgf", "epd", "fen", "csv", "gz", "zst", "bz2", "zip"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known));
    let source = match text {
        "-" => Source::Stdin,
        _ if path.exists() || (is_named_so && !text.contains("://")) => Source::File(path.into()),
        _ => return Ok(None),
    };
    let mut sources = [source];
    let kind = kind_of(&mut sources)?;
    let [source] = sources;
    Ok(Some((source, kind)))
}

/// The game up to `plies`, or all of it.
pub fn chess(source: Source, plies: Option<usize>) -> anyhow::Result<Mainline> {
    let name = source.to_string();
    let selection = Selection { game: Some(GameKind::Chess), ..Selection::default() };
    let first = Input::new(vec![source], selection).first()?;
    let (record, game) = first.with_context(|| format!("{name} holds no game"))?;
    let game = game.map_err(|error| anyhow!("{}: {error}", record.place(error.line)))?;
    let Position::Chess(game) = game.played() else { bail!("{name} holds no game of chess") };
    let game = game.mainline();
    record.warn(None);
    let length = game.plies().len();
    match (plies, &record.flaws.fault) {
        (Some(count), _) if count <= length => Ok(game.slice(0..count)),
        // What comes before a fault must not pass for the whole game.
        (_, Some(fault)) => {
            bail!(
                "{}: {fault}; --move {length} gives the position before",
                record.place(fault.line)
            )
        }
        (Some(count), None) => {
            Err(usage(format_args!("--move {count}: {name} has {length} moves by both sides")))
        }
        (None, None) => Ok(game.clone()),
    }
}
