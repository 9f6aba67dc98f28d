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
use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use clap::value_parser;
use plygrid_api::Address;
use tokio::sync::mpsc;

use self::engines::Cluster;
use self::options::{MAX_HASH_MB, MAX_THREADS, Options};
use self::searcher::Searcher;
use self::session::Session;
use crate::exit::{Exit, usage};
use crate::flags::first_typed;
use crate::remote::ClientFlags;

/// How many commands, and how many searches, may wait their turn.
const BACKLOG: usize = 64;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Play with the cluster of this coordinator, not with the built-in engine
    #[arg(long, env = "PLYGRID_SERVER", value_name = "URL")]
    server: Option<Address>,
    #[command(flatten)]
    client: ClientFlags,
    /// With --server, an engine on offer there
    #[arg(long, env = "PLYGRID_ENGINE", default_value = "auto", value_name = "NAME")]
    engine: String,
    /// With --server, the most slots that one search uses
    #[arg(long, env = "PLYGRID_WIDTH", value_name = "N")]
    width: Option<NonZero<u32>>,
    /// With --server, `off` leaves its cache alone. The built-in engine never uses one
    #[arg(long, env = "PLYGRID_CACHE", hide_env_values = true, value_name = "off")]
    cache: Option<String>,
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
    let cluster = args.cluster().await?;
    let options = Options::new(&args)?;
    let (orders, to_search) = mpsc::channel(BACKLOG);
    // A task of its own keeps the time even while the session loads a book or a hash table.
    let searching = tokio::spawn(Searcher::new(cluster).run(to_search));
    let searching = async { searching.await? };
    let listening = Session::new(options, orders).run(input_lines());
    tokio::try_join!(listening, searching)?;
    Ok(Exit::Done)
}

impl Args {
    async fn cluster(&self) -> anyhow::Result<Option<Cluster>> {
        let is_off = self.cache.as_deref() == Some("off");
        if first_typed([("--cache", self.cache.is_some() && !is_off)]).is_some() {
            return Err(usage("--cache can only be off here; a cache belongs to `plygrid serve`"));
        }
        let Some(address) = self.server.clone() else {
            self.client.refuse()?;
            let other_engine = !matches!(self.engine.as_str(), "auto" | "builtin");
            let flags = [("--engine", other_engine), ("--width", self.width.is_some())];
            return first_typed(flags).map_or(Ok(None), |flag| {
                Err(usage(format_args!(
                    "{flag} needs --server; alone, this is the built-in engine"
                )))
            });
        };
        let (client, engine) = (self.client.connect(&address).await?, self.engine.clone());
        Ok(Some(Cluster { client, engine, width: self.width, use_cache: !is_off }))
    }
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
