//! The `plygrid` command: arguments and terminal output, over the services and crates.

mod analyse;
mod backend;
mod cache;
mod check;
mod cluster;
mod completions;
mod container;
mod exit;
mod explain;
mod explore;
mod filter_flags;
mod flags;
mod games;
mod go_flags;
mod gtp;
mod job;
mod logging;
mod openings;
mod output;
mod peer_flags;
mod play;
mod position;
mod puzzles;
mod remote;
mod report;
mod score;
mod select;
mod serve;
mod signals;
mod status;
mod terminal;
mod uci;
mod worker;

use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};
use plygrid_api::Trace;
use tracing::field::Empty;
use tracing::{Instrument, Span};

use crate::exit::Exit;
use crate::logging::{LogFlags, Role};

/// A busy coordinator spends a third of its time in glibc's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXIT_STATUS: &str = "Exit status: 0 done; 1 failed; 2 wrong usage; \
    3 done, but some games were rejected; 130 interrupted.";

/// Chess and Go analysis, from one laptop to a cluster.
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logs: LogFlags,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Evaluate every move of the games in PGN or SGF files, and mark the mistakes
    #[command(visible_alias = "analyze", after_help = EXIT_STATUS)]
    Analyse(analyse::Args),
    /// Read and validate games without analysing them
    #[command(after_help = EXIT_STATUS)]
    Check(games::InputFlags),
    /// Choose games by their players, tags and moves, and write them as they stood
    #[command(after_help = EXIT_STATUS)]
    Select(select::Args),
    /// Show what was played in a position, by everybody or by one player, and how it went
    #[command(after_help = EXIT_STATUS)]
    Openings(openings::Args),
    /// Report on a player's strengths and weaknesses, from games that have been analysed
    #[command(after_help = EXIT_STATUS)]
    Report(report::Args),
    /// Make exercises from the chances in games, missed or taken
    #[command(after_help = EXIT_STATUS)]
    Puzzles(puzzles::Args),
    /// Submit, watch and fetch analyses that go on without this machine
    Job(job::Args),
    /// Search one position deeply, and watch the best lines improve
    #[command(after_help = EXIT_STATUS)]
    Position(position::Args),
    /// Grow a tree of the lines worth knowing from one chess position
    #[command(after_help = EXIT_STATUS)]
    Explore(explore::Args),
    /// Show the hand-written evaluation of a position, term by term
    Explain(explain::Args),
    /// Play a game between two styles, and print it as PGN
    Play(play::Args),
    /// Count a Go game: its result, dead stones and territory
    Score(score::Args),
    /// Be an engine for a chess GUI: the built-in one, or a whole cluster
    Uci(uci::Args),
    /// Be an engine for a Go GUI or server: the built-in one, or a whole cluster
    Gtp(gtp::Args),
    /// Run a coordinator for clients and workers
    Serve(serve::Args),
    /// Lend this machine's cores to a coordinator
    Worker(worker::Args),
    /// Show a coordinator's workers, engines, load and jobs
    Status(status::Args),
    /// Count, export or clear the positions in a cache
    Cache(cache::Args),
    /// Print a script with which a shell completes commands and flags
    Completions(completions::Args),
}

impl Command {
    fn role(&self) -> Role {
        match self {
            Self::Serve(_) => Role::Coordinator,
            Self::Worker(_) => Role::Worker,
            _ => Role::Client,
        }
    }

    async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Analyse(args) => analyse::run(args, false).await,
            Self::Select(args) => select::run(args).await,
            Self::Openings(args) => openings::run(args).await,
            Self::Report(args) => report::run(args).await,
            Self::Puzzles(args) => puzzles::run(args).await,
            Self::Check(flags) => check::run(flags).await,
            Self::Job(args) => job::run(args).await,
            Self::Position(args) => position::run(args).await,
            Self::Explore(args) => explore::run(args).await,
            Self::Explain(args) => explain::run(&args),
            Self::Play(args) => play::run(args).await,
            Self::Uci(args) => uci::run(args).await,
            Self::Score(args) => score::run(&args),
            Self::Gtp(args) => gtp::run(args).await,
            Self::Serve(args) => serve::run(args).await,
            Self::Worker(args) => worker::run(args).await,
            Self::Status(args) => status::run(args).await,
            Self::Cache(args) => cache::run(args).await,
            Self::Completions(args) => completions::run(&args, Cli::command()),
        }
    }
}

/// Lets the variable of every switch say `1`, `yes` or `on` as well as `true`.
fn with_lenient_switches(command: clap::Command) -> clap::Command {
    command.mut_subcommands(with_lenient_switches).mut_args(|arg| match arg.get_action() {
        ArgAction::SetTrue => arg.value_parser(BoolishValueParser::new()),
        _ => arg,
    })
}

fn main() -> ExitCode {
    // The shells of Windows leave it to the program to expand `*.pgn`.
    let matches = with_lenient_switches(Cli::command()).get_matches_from(wild::args_os());
    let Cli { command, logs } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let role = command.role();
        let tracing = runtime.block_on(async { logs.start(role) })?;
        let span = match role {
            Role::Client => {
                Trace::default().adopt(tracing::info_span!("command", trace_id = Empty))
            }
            _ => Span::none(),
        };
        let result = runtime.block_on(command.run().instrument(span));
        let exit = result.unwrap_or_else(|error| exit::report(&error, logs.is_json()));
        drop(tracing);
        // Whatever still blocks, such as the inspection of a hung engine, is no longer wanted.
        runtime.shutdown_background();
        Ok(exit)
    });
    result.unwrap_or_else(|error| exit::report(&error, false)).into()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
