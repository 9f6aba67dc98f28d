//! `plygrid check`: reads and validates games without analysing them.

use std::io::{self, Write};

use indicatif::HumanCount;
use plygrid_input::Checked;

use crate::exit::Exit;
use crate::games::InputFlags;
use crate::signals;
use crate::terminal::counted;

pub async fn run(flags: InputFlags) -> anyhow::Result<Exit> {
    signals::on_thread(move |is_wanted| {
        let input = flags.of_any_game()?;
        let Checked { games, plies, rejected } = plygrid_input::check(&input, is_wanted)?;
        let [plies, bad] = [plies, rejected].map(HumanCount);
        writeln!(io::stdout(), "{} with {plies} plies, {bad} rejected", counted(games, "game"))?;
        Ok(Exit::after(rejected))
    })
    .await
}
