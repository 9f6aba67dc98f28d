//! A match between two UCI engines: each opening twice, with colours swapped.

mod game;
mod player;
pub mod split;
mod statistics;
pub mod tune;

use std::fs::File;
use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use plygrid_chess::Mainline;
use shakmaty::Color;

use self::game::{Control, Game};
use self::player::Player;
use self::statistics::{Hypotheses, Pairs};
use crate::games;
use crate::threads::side_by_side;

const REPORT_EVERY: u32 = 25;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The command of the engine that is measured, with any options: "plygrid uci Threads=2"
    first: String,
    /// The command of its opponent
    second: String,
    /// Games whose last positions start ours
    #[arg(long, value_name = "FILE")]
    openings: PathBuf,
    /// Seconds and increment, or nodes for each move: 2+0.02 or 20000n
    #[arg(long, default_value = "2+0.02")]
    control: Control,
    /// The most games to play; an odd number is rounded up
    #[arg(long, default_value_t = 400)]
    games: usize,
    /// Stop once the first engine is known, with errors of 5%, to gain HIGH Elo or only LOW
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    sprt: Option<Hypotheses>,
    /// Games at once [default: as many as leave a core for each thread]
    #[arg(long)]
    concurrency: Option<NonZero<usize>>,
    /// Decides the order of the openings
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Play every game to its end, even if both engines agree on the result
    #[arg(long)]
    play_out: bool,
    /// Add the games to this file
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
}

struct Standings {
    pairs: Pairs,
    /// Each engine's crashes, illegal moves and losses on time.
    forfeits: [u32; 2],
    pgn: Option<File>,
    is_over: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut openings = games::read(std::slice::from_ref(&args.openings))?;
    fastrand::Rng::with_seed(args.seed).shuffle(&mut openings);
    let pairs = args.games.div_ceil(2);
    ensure!(pairs <= openings.len(), "{} openings allow only twice as many games", openings.len());
    let open = |path: &PathBuf| {
        let file = File::options().append(true).create(true).open(path);
        file.with_context(|| format!("cannot write {}", path.display()))
    };
    let pgn = args.pgn.as_ref().map(open).transpose()?;
    let standings =
        Mutex::new(Standings { pairs: Pairs::default(), forfeits: [0; 2], pgn, is_over: false });
    let concurrency = args.concurrency.map_or_else(|| fitting(args), |games| Ok(games.get()))?;
    let next = AtomicUsize::new(0);
    let take = || openings[..pairs].get(next.fetch_add(1, Ordering::Relaxed));
    let tables = side_by_side(0..concurrency, |_| table(args, take, &standings));
    tables.into_iter().collect::<Result<()>>()?;

    let Standings { pairs, forfeits: [ours, theirs], .. } = standings.into_inner()?;
    println!("{} against {} at {}", args.first, args.second, args.control);
    println!("{}", summary(&pairs, args.sprt));
    println!("Forfeits: {ours} by the first engine, {theirs} by the second");
    Ok(())
}

/// How many games at once leave a core for each thread.
fn fitting(args: &Args) -> Result<usize> {
    let threads = Player::start(&args.first)?.threads.max(Player::start(&args.second)?.threads);
    Ok((thread::available_parallelism()?.get() / threads.max(1)).max(1))
}

/// Plays one pair of games after another, between two processes of its own.
fn table<'a>(
    args: &Args,
    take: impl Fn() -> Option<&'a Mainline>,
    standings: &Mutex<Standings>,
) -> Result<()> {
    let commands = [&args.first, &args.second];
    let mut players = [Player::start(commands[0])?, Player::start(commands[1])?];
    while let Some(opening) = take() {
        let (mut half_points, mut forfeits, mut pgn) = ([0; 2], [0; 2], String::new());
        for (round, colour) in [Color::White, Color::Black].into_iter().enumerate() {
            let [first, second] = &mut players;
            let seats = if colour.is_white() { [first, second] } else { [second, first] };
            let game = Game::play(seats, opening, args.control, !args.play_out);
            half_points[round] = game.half_points(colour);
            pgn += &game.to_pgn();
            if let Some((loser, cause)) = &game.forfeit {
                let index = usize::from(*loser != colour);
                eprintln!("{} forfeits: {cause}", commands[index]);
                forfeits[index] += 1;
                players[index] = Player::start(commands[index])?;
            }
        }
        let mut standings = standings.lock().map_err(|_| anyhow!("a table crashed"))?;
        // A sequential test is only right if it stops where it first could.
        if standings.is_over {
            break;
        }
        standings.pairs.add(half_points);
        standings.forfeits = [0, 1].map(|index| standings.forfeits[index] + forfeits[index]);
        standings.pgn.iter_mut().try_for_each(|file| file.write_all(pgn.as_bytes()))?;
        if standings.pairs.count().is_multiple_of(REPORT_EVERY) {
            eprintln!("{}", summary(&standings.pairs, args.sprt));
        }
        standings.is_over = args.sprt.is_some_and(|test| test.verdict(&standings.pairs).is_some());
        if standings.is_over {
            break;
        }
    }
    Ok(())
}

fn summary(pairs: &Pairs, sprt: Option<Hypotheses>) -> String {
    let Some(test) = sprt else { return pairs.to_string() };
    let verdict = match test.verdict(pairs) {
        Some(true) => "passed",
        Some(false) => "failed",
        None => "undecided",
    };
    format!("{pairs}; SPRT {test}: LLR {:.2}, {verdict}", test.log_likelihood_ratio(pairs))
}
