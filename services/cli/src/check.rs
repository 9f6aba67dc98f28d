//! `plygrid check`: reads and validates games without analysing them.

use std::io::{self, Write};

use indicatif::HumanCount;
use plygrid_input::{Checked, kind_of};

use crate::exit::Exit;
use crate::games::InputFlags;
use crate::signals;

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
    let plural = if games == 1 { "" } else { "s" };
    let [games, plies, bad] = [games, plies, rejected].map(HumanCount);
    writeln!(io::stdout(), "{games} game{plural} with {plies} plies, {bad} rejected")?;
    Ok(if rejected > 0 { Exit::SomeRejected } else { Exit::Done })
}
