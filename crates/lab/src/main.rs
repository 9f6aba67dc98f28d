//! Benchmarks of plygrid's parts, one subcommand each. They print figures and assert nothing.

mod batch;
mod cluster;
mod engine_bench;
mod engine_forecast;
mod engine_speed;
mod engine_tactics;
mod epd;
mod games;
mod go_match;
mod go_network_speed;
mod go_player;
mod go_review;
mod go_speed;
mod large;
mod load;
mod load_fleet;
mod matches;
mod puzzle_check;
mod puzzles;
mod server;
mod service;
mod split;
mod split_fleet;
mod split_memo;
mod stopwatch;
mod threads;
mod training;
mod tree;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Benchmarks for plygrid's developers. Build them with --release.
#[derive(Debug, Parser)]
enum Command {
    /// Count the nodes of fixed searches, which tells whether a change is only one of speed
    Bench(engine_bench::Args),
    /// Count the positions of a suite that the built-in engine solves
    Tactics(engine_tactics::Args),
    /// Compare the built-in engine's nodes a second with other engines'
    Speed(engine_speed::Args),
    /// Play two UCI engines against each other, and give the difference in Elo
    Match(matches::Args),
    /// Tune the constants of the built-in engine's search by its games against itself
    Tune(matches::tune::Args),
    /// Fit the built-in engine's chances of a win, a draw and a loss to its own games
    Forecast(engine_forecast::Args),
    /// Label positions, and train the built-in engine's network on them
    Train(Box<training::Args>),
    /// Time `plygrid analyse` on one slot and on two, beside a peer
    Overhead(batch::OverheadArgs),
    /// Time a first and a second `plygrid analyse` with each cache store
    Cache(batch::Args),
    /// Time `plygrid check` and `select` against pgn-extract
    Reading(large::Args),
    /// Follow time and memory from 4,000 games to 40,000
    Memory(large::Args),
    /// Hold puzzles against a deeper search, and against Lichess's
    Puzzles(puzzle_check::Args),
    /// Score the best move that fleets of simulated slots find
    SplitBest(split::BestArgs),
    /// Compare fleets of simulated slots with one engine at finding several lines, or all
    SplitLines(split::LinesArgs),
    /// Play simulated slots that split each search against one slot with more nodes
    SplitMatch(matches::split::Args),
    /// Measure how busy a growing tree keeps simulated workers
    TreeBusy(tree::BusyArgs),
    /// Follow a tree's time and memory up to a million positions, and time its reopening
    TreeSize(tree::SizeArgs),
    /// Count the games whose openings a tree holds
    TreeCoverage(tree::CoverageArgs),
    /// Time position requests against a busy coordinator, and count cached ones a second
    Latency(service::Args),
    /// Time a ranking of all moves on two slots against one engine with MultiPV
    Ranking(service::RankingArgs),
    /// Put one coordinator core under the load of a thousand simulated workers
    Load(load::Args),
    /// Run one job on several coordinators, each with its share of a simulated fleet
    Cluster(cluster::Args),
    /// Play Go against GNU Go, or several slots against one
    GoMatch(go_match::Args),
    /// Count Go playouts a second, beside peers
    GoSpeed(go_speed::Args),
    /// Count the Go network's evaluations a second, beside KataGo's
    GoNetworkSpeed(go_network_speed::Args),
    /// Compare a review of Go games with a reference
    GoReview(go_review::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bench(args) => engine_bench::run(&args),
        Command::Tactics(args) => engine_tactics::run(&args),
        Command::Speed(args) => engine_speed::run(&args),
        Command::Match(args) => matches::run(&args),
        Command::Tune(args) => matches::tune::run(&args),
        Command::Forecast(args) => engine_forecast::run(&args),
        Command::Train(args) => training::run(&args),
        Command::Overhead(args) => batch::overhead(&args),
        Command::Cache(args) => batch::cache(&args),
        Command::Reading(args) => large::reading(&args),
        Command::Memory(args) => large::memory(&args),
        Command::Puzzles(args) => puzzle_check::run(&args),
        Command::SplitBest(args) => split::best(&args),
        Command::SplitLines(args) => split::lines(&args),
        Command::SplitMatch(args) => matches::split::run(&args),
        Command::TreeBusy(args) => tree::busy(&args),
        Command::TreeSize(args) => tree::size(&args),
        Command::TreeCoverage(args) => tree::coverage(&args),
        Command::Latency(args) => service::latency(&args),
        Command::Ranking(args) => service::ranking(&args),
        Command::Cluster(args) => cluster::run(&args),
        Command::Load(args) => load::run(&args),
        Command::GoMatch(args) => go_match::run(&args),
        Command::GoSpeed(args) => go_speed::run(&args),
        Command::GoNetworkSpeed(args) => go_network_speed::run(&args),
        Command::GoReview(args) => go_review::run(&args),
    }
}
