//! `plygrid check`: reads and validates games without analysing them.

use std::io::{self, Write};

use indicatif::HumanCount;
use plygrid_input::{Checked, kind_of};

use crate::exit::Exit;
use crate::games::InputFlags;
use crate::signals;
use crate::terminal::counted;

pub async fn run(flags: InputFlags) -> anyhow::Result<Exit> {
    let mut input = flags.resolve()?;
    let interrupted = signals::shutdown_token()?;
    let checking = tokio::task::spawn_blocking(move || {
        let game = kind_of(&mut input.sources)?.unwrap_or_default();
        input.selection.overrides = flags.overrides(game)?;
        anyhow::Ok(plygrid_input::check(&input)?)
    });
    let Some(checked) = interrupted.run_until_cancelled(checking).await else {
        return Ok(Exit::Interrupted);
    };
    let Checked { games, plies, rejected } = checked??;
    let [plies, bad] = [plies, rejected].map(HumanCount);
    writeln!(io::stdout(), "{} with {plies} plies, {bad} rejected", counted(games, "game"))?;
    Ok(if rejected > 0 { Exit::SomeRejected } else { Exit::Done })
}
