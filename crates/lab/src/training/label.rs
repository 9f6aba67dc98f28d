//! Has a coordinator's workers rank the moves of positions, and keeps each line's quiet positions.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::Command;
use std::thread;

use anyhow::{Context, Result};
use futures_util::{StreamExt, TryStreamExt};
use plygrid_api::{Address, Client, Eval, PositionQuery, ScoredLine, Update};
use plygrid_chess::{Mainline, resolve, side_to_move};
use plygrid_model::{Limit, Score};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::glance::is_quiet;
use super::play::Seeds;
use super::sample::{MOST_CENTIPAWNS, Sample};
use crate::server::Server;

/// Neighbours teach much the same, so only one position in so many is worth a search.
const SEARCHED_EVERY: usize = 5;

#[derive(Debug, clap::Args)]
#[group(id = "labelling")]
pub struct Args {
    /// The engine that labels: a name or a path, or with --server a name on offer there
    #[arg(long, default_value = "stockfish")]
    pub engine: String,
    /// Search so deeply, in place of only asking the engine's network
    #[arg(long)]
    pub depth: Option<NonZero<u32>>,
    /// How many moves each search scores [default: all but the worst]
    #[arg(long, requires = "depth")]
    lines: Option<NonZero<usize>>,
    /// Searches that are asked for at once; a few for each slot
    #[arg(long, default_value = "16")]
    requests: NonZero<usize>,
    /// Use this coordinator, with PLYGRID_TOKEN, and not one on this machine's cores
    #[arg(long, value_name = "URL", requires = "depth")]
    server: Option<Address>,
    /// The plygrid to start otherwise
    #[arg(long, default_value = "target/release/plygrid")]
    plygrid: PathBuf,
}

pub struct Labeller<'a> {
    args: &'a Args,
    runtime: Runtime,
    client: Client,
    /// What is asked of every position.
    query: PositionQuery,
    _server: Option<Server>,
}

impl<'a> Labeller<'a> {
    pub fn start(args: &'a Args, depth: NonZero<u32>) -> Result<Self> {
        let mut query = PositionQuery::new(Mainline::new(Chess::default()));
        (query.limit, query.width, query.use_cache) =
            (Limit::depth(depth.get()), NonZero::new(1), false);
        query.lines = args.lines.map_or(PositionQuery::ALL_LINES, NonZero::get);
        let (address, server) = if let Some(address) = &args.server {
            query.engine.clone_from(&args.engine);
            let token =
                std::env::var("PLYGRID_TOKEN").ok().map(|token| token.parse()).transpose()?;
            (token.into_iter().fold(address.clone(), Address::with_token), None)
        } else {
            // Shallow searches need no hash, and a larger one takes longer to clear than they do.
            // A slot spends much of its time waiting for its next search, so cores get two each.
            let slots = (2 * thread::available_parallelism()?.get()).to_string();
            let flags =
                ["--engine", &args.engine, "--hash", "1", "--cache", "off", "--slots", &slots];
            let server = Server::start(Command::new(&args.plygrid), &flags)?;
            (server.address.clone(), Some(server))
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let client = runtime.block_on(Client::connect(address))?;
        Ok(Self { args, runtime, client, query, _server: server })
    }

    /// All that decides the labels.
    pub fn describe(&self) -> Result<String> {
        let engine = self.runtime.block_on(self.search(Chess::default()))?.engine;
        let engine = engine.context("the coordinator names no engine")?;
        let PositionQuery { limit, lines, .. } = self.query;
        Ok(format!("{engine}; {limit}; {lines} lines"))
    }

    pub fn label(&self, seeds: &Seeds, part: u64, size: usize) -> Result<Vec<Sample>> {
        let (sender, roots) = mpsc::channel(256);
        let label = async |root: Chess| {
            let lines = self.search(root.clone()).await?.lines;
            anyhow::Ok(Vec::from_iter(lines.iter().flat_map(|line| quiet(&root, line))))
        };
        thread::scope(|scope| {
            scope.spawn(move || {
                let roots = seeds.part(part).take(size).step_by(SEARCHED_EVERY);
                roots.filter_map(without_clock).all(|root| sender.blocking_send(root).is_ok())
            });
            let labelled = ReceiverStream::new(roots).map(label).buffered(self.args.requests.get());
            self.runtime.block_on(labelled.try_concat())
        })
    }

    async fn search(&self, root: Chess) -> Result<Update> {
        let mut query = self.query.clone();
        // To rank every last move, a coordinator gives each a search of its own.
        query.lines = query.lines.min(root.legal_moves().len().saturating_sub(1)).max(1);
        query.position = Mainline::new(root).into();
        Ok(self.client.analyse_position(&query).await?.finish().await?)
    }
}

/// Engines shrink their scores as the fifty-move rule nears, which a network cannot see.
fn without_clock(position: Chess) -> Option<Chess> {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    setup.halfmoves = 0;
    setup.position(CastlingMode::Standard).ok()
}

/// The positions of `line`, after `root`, at which no capture or check is due. The score is theirs
/// too, and there a glance can see it.
fn quiet(root: &Chess, line: &ScoredLine) -> Vec<Sample> {
    let (mut position, mut samples) = (root.clone(), Vec::new());
    let mut take = |position: &Chess| {
        if let Eval::Score(eval) = line.eval
            && let Score::Cp(centipawns) = eval.seen_by(side_to_move(position))
        {
            let centipawns = centipawns.clamp(-MOST_CENTIPAWNS, MOST_CENTIPAWNS);
            samples.push(Sample::new(position, centipawns as i16));
        }
    };
    for (ply, &text) in line.pv.iter().enumerate() {
        let Ok(m) = resolve(&position, text) else { return samples };
        let before = position.clone();
        position.play_unchecked(m);
        let is_noisy = before.is_check() || position.is_check() || m.is_capture();
        if ply > 0 && !is_noisy && !m.is_promotion() {
            take(&before);
        }
    }
    // An engine cuts a line short where its hash table knew the rest.
    if is_quiet(&position) {
        take(&position);
    }
    samples
}

#[cfg(test)]
mod tests {
    use plygrid_model::Side;

    use super::*;

    #[test]
    fn an_exchange_is_played_out_and_a_mate_or_a_hanging_piece_teaches_nothing() {
        let after = |moves: &[&str]| {
            Mainline::parse(Chess::default(), moves).unwrap().end().position().clone()
        };
        let sample = |score: Score, pv: &str| {
            let pv = pv.split(' ').map(|m| m.parse().unwrap()).collect();
            quiet(&after(&["e4"]), &ScoredLine { eval: Eval::Score(score.of(Side::Black)), pv })
        };
        assert_eq!(
            sample(Score::Cp(-20), "e7e5 b1c3"),
            [
                Sample::new(&after(&["e4", "e5"]), 20),
                Sample::new(&after(&["e4", "e5", "Nc3"]), -20)
            ]
        );
        assert_eq!(
            sample(Score::Cp(-60), "d7d5 e4d5 d8d5"),
            [Sample::new(&after(&["e4", "d5", "exd5", "Qxd5"]), 60)]
        );
        assert_eq!(sample(Score::Mated(30), "e7e5"), []);
        assert_eq!(sample(Score::Cp(-150), "b7b5"), []);
    }
}
