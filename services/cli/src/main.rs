//! The `plygrid` command: arguments and terminal output, over the services and crates.

mod analyse;
mod backend;
mod check;
mod exit;
mod explain;
mod flags;
mod games;
mod job;
mod output;
mod play;
mod position;
mod serve;
mod signals;
mod terminal;
mod uci;
mod worker;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::exit::Exit;
use crate::terminal::LogStyle;

const EXIT_STATUS: &str = "Exit status: 0 done; 1 failed; 2 wrong usage; \
    3 done, but some games were rejected; 130 interrupted.";

/// Chess analysis, from one laptop to a cluster.
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Evaluate every move of the games in PGN files, and mark the mistakes
    #[command(visible_alias = "analyze", after_help = EXIT_STATUS)]
    Analyse(analyse::Args),
    /// Read and validate games without analysing them
    #[command(after_help = EXIT_STATUS)]
    Check(games::InputFlags),
    /// Submit, watch and fetch analyses that go on without this machine
    Job(job::Args),
    /// Search one position deeply, and watch the best lines improve
    #[command(after_help = EXIT_STATUS)]
    Position(position::Args),
    /// Show the built-in engine's evaluation of a position, term by term
    Explain(explain::Args),
    /// Play a game between two styles, and print it as PGN
    Play(play::Args),
    /// Be an engine for a chess GUI: the built-in one, or a whole cluster
    Uci(uci::Args),
    /// Run a coordinator for clients and workers
    Serve(serve::Args),
    /// Lend this machine's cores to a coordinator
    Worker(worker::Args),
}

impl Command {
    async fn run(self) -> anyhow::Result<Exit> {
        let is_service = matches!(self, Self::Serve(_) | Self::Worker(_));
        terminal::start_logging(if is_service { LogStyle::Service } else { LogStyle::Command })?;
        match self {
            Self::Analyse(args) => analyse::run(args).await,
            Self::Check(flags) => check::run(flags).await,
            Self::Job(args) => job::run(args).await,
            Self::Position(args) => position::run(args).await,
            Self::Explain(args) => explain::run(&args),
            Self::Play(args) => play::run(args).await,
            Self::Uci(args) => uci::run(args).await,
            Self::Serve(args) => serve::run(args).await,
            Self::Worker(args) => worker::run(args).await,
        }
    }
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(command.run());
        // Whatever still blocks, such as a probe of a hung engine, is no longer wanted.
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error| exit::report(&error)).into()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
