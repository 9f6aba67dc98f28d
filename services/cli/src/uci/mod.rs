//! `plygrid uci`: the built-in engine, or a whole cluster, as one engine for a chess GUI.
//!
//! A [`Session`] reads the commands and turns each `go` into an order. A [`Searcher`] carries the
//! orders out one after another, and answers each with exactly one `bestmove`.

mod engines;
mod go;
mod options;
mod output;
mod searcher;
mod session;

use std::io::{self, BufRead};
use std::path::PathBuf;
use std::thread;

use clap::value_parser;
use tokio::sync::mpsc;

use self::options::{MAX_HASH_MB, MAX_THREADS, Options};
use self::searcher::Searcher;
use self::session::Session;
use crate::cluster::ClusterFlags;
use crate::exit::Exit;

/// How many commands, and how many searches, may wait their turn.
const BACKLOG: usize = 64;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// A Polyglot opening book: sets BookFile and OwnBook
    #[arg(long, env = "PLYGRID_BOOK", value_name = "FILE")]
    book: Option<PathBuf>,
    /// Sets the option Threads
    #[arg(long, env = "PLYGRID_THREADS", value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_THREADS)))]
    threads: u32,
    /// Sets the option Hash
    #[arg(long, env = "PLYGRID_HASH", value_name = "MB", default_value_t = 16)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_HASH_MB)))]
    hash: u32,
    /// Sets the option SyzygyPath; may be repeated
    #[arg(long, env = "PLYGRID_SYZYGY", value_name = "DIR")]
    syzygy: Vec<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let cluster = args.cluster.connect(None).await?;
    let options = Options::new(&args)?;
    let (orders, to_search) = mpsc::channel(BACKLOG);
    // A task of its own keeps the time even while the session loads a book or a hash table.
    let searching = tokio::spawn(Searcher::run(cluster, to_search));
    let searching = async { searching.await? };
    let listening = Session::new(options, orders).run(input_lines());
    tokio::try_join!(listening, searching)?;
    Ok(Exit::Done)
}

/// The lines of standard input, read by a thread because a read cannot be cancelled.
pub fn input_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(BACKLOG);
    thread::spawn(move || {
        for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').to_owned();
            if sender.blocking_send(line).is_err() {
                return;
            }
        }
    });
    lines
}
