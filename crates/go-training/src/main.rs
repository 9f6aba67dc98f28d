//! Makes the network that guides the search in Go: games, their labels, and the training itself.
//!
//! The labels are kept in numbered parts. A run that is interrupted, or asked for more parts, keeps
//! what is there.

mod backward;
mod labels;
mod optimiser;
mod play;
mod sample;
mod teacher;
mod train;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result};
use clap::Parser;
use plygrid_go::Policy;

use self::sample::Sample;
use self::teacher::Teacher;

/// The first parts are never trained on: two on 19x19, and one on 9x9.
const HELD_OUT: usize = 3;

/// Labels Go positions with KataGo, and trains the built-in network on them. Build it with --release.
#[derive(Debug, Parser)]
struct Args {
    /// Folders of SGF games to learn from, and to start self-play in
    games: Vec<PathBuf>,
    /// A folder of games that are never learnt from, because they are kept for tests
    #[arg(long, value_name = "DIR")]
    except: Vec<PathBuf>,
    /// The folder for labelled positions
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// How many parts to train on
    #[arg(long, default_value_t = 216, value_parser = clap::value_parser!(u64).range(4..))]
    parts: u64,
    #[arg(long, default_value_t = 2)]
    threads: usize,
    #[command(flatten)]
    teacher: teacher::Args,
    #[command(flatten)]
    training: train::Args,
    /// Where the network goes. Without it, positions are only labelled
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let files: Vec<_> =
        (0..args.parts).map(|part| args.data.join(format!("part-{part:06}"))).collect();
    label_missing(&args, &files)?;
    let Some(output) = &args.output else { return Ok(()) };

    let (held_out, samples) = (read(&files[..HELD_OUT])?, read(&files[HELD_OUT..])?);
    println!("{} positions; {} others are held out", samples.len(), held_out.len());
    let checkpoint = output.with_added_extension("checkpoint");
    let weights = train::run(&args.training, args.threads, &samples, &held_out, &checkpoint)?;
    labels::write(output, &weights.to_bytes())?;
    Ok(fs::remove_file(checkpoint)?)
}

fn read(files: &[PathBuf]) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for file in files {
        for game in labels::read(file)? {
            game.replay(|position, label| {
                samples.push(Sample { features: position.state(Policy::Shapes).features(), label });
            })?;
        }
    }
    Ok(samples)
}

fn label_missing(args: &Args, files: &[PathBuf]) -> Result<()> {
    let (mut real, kept) = (play::read_games(&args.games)?, play::read_games(&args.except)?);
    real.retain(|game| !kept.iter().any(|kept| play::is_same_game(game, kept)));
    println!("{} real games", real.len());
    fs::create_dir_all(&args.data)
        .with_context(|| format!("cannot make {}", args.data.display()))?;
    let missing = Mutex::new((0..).zip(files).filter(|(_, file)| !file.exists()));
    let next = || missing.lock().expect("taking a part does not panic").next();
    let label = || {
        while let Some((number, file)) = next() {
            let started = Instant::now();
            let games = play::part(number, &real, &mut Teacher::start(&args.teacher)?)?;
            labels::write(file, &postcard::to_allocvec(&games)?)?;
            let count: usize = games.iter().map(|game| game.labels.len()).sum();
            println!("{}: {count} positions in {:.1?}", file.display(), started.elapsed());
        }
        anyhow::Ok(())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..args.threads).map(|_| scope.spawn(label)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("labelling does not panic"))
    })
}
