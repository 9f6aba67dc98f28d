//! `plygrid completions`: a script with which a shell completes commands and flags.

use std::io::{self, Write};

use clap_complete::Shell;

use crate::exit::Exit;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &Args, mut command: clap::Command) -> anyhow::Result<Exit> {
    // The generator panics if it cannot write, as on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "plygrid", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}
