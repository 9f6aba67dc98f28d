//! Makes the built-in engine's network: games, their labels, and the training itself.
//!
//! The data is a folder of numbered parts. A part depends only on its number, the games, the
//! labelling and the revision of the engine, so a run that is interrupted, or asked for more parts,
//! keeps what is there.

mod label;
mod model;
mod play;
mod sample;
mod train;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use plygrid_chess_engine::network::Network;

use self::label::Labeller;
use self::play::Seeds;
use self::sample::Sample;
use crate::games;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Games to learn from, and to start self-play in
    #[arg(required = true)]
    games: Vec<PathBuf>,
    /// The folder for labelled positions
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// How many parts to train on
    #[arg(long, default_value_t = 140)]
    parts: u64,
    #[command(flatten)]
    labelling: label::Args,
    #[command(flatten)]
    training: train::Args,
    /// Measure against these positions, and not those held out in the data's folder
    #[arg(long, value_name = "FILE")]
    held_out: Option<PathBuf>,
    /// Where the network goes. Without it, positions are only labelled
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let files: Vec<_> = (0..=args.parts).map(|part| args.data.join(name(part))).collect();
    label_missing(args, &files)?;
    let Some(output) = &args.output else { return Ok(()) };

    let held_out = Sample::read(args.held_out.as_ref().unwrap_or(&files[0]))?;
    let mut samples = Vec::new();
    for file in &files[1..] {
        samples.extend(Sample::read(file)?);
    }
    let labelled = samples.len();
    samples.sort_unstable_by_key(Sample::position);
    samples.dedup_by_key(|sample| sample.position());
    let is_new = |sample: &Sample| {
        samples.binary_search_by_key(&sample.position(), Sample::position).is_err()
    };
    let held_out: Vec<_> = held_out.into_iter().filter(is_new).collect();
    ensure!(!samples.is_empty() && !held_out.is_empty(), "there are too few positions");
    println!(
        "{} different positions of {labelled}; {} others are held out",
        samples.len(),
        held_out.len()
    );

    let file = train::run(&args.training, samples, &held_out).to_file();
    println!("In integers: {}", train::test_network(&Network::from_bytes(&file)?, &held_out)?);
    write_whole(output, &file)
}

fn name(part: u64) -> String {
    if part == play::HELD_OUT { "held-out".to_owned() } else { format!("part-{part:06}") }
}

fn label_missing(args: &Args, files: &[PathBuf]) -> Result<()> {
    let seeds = Seeds::new(games::read(&args.games)?)?;
    let labeller = Labeller::start(&args.labelling)?;
    fs::create_dir_all(&args.data)
        .with_context(|| format!("cannot make {}", args.data.display()))?;
    let (recipe, note) = (format!("{seeds}; {}\n", labeller.describe()?), args.data.join("recipe"));
    if let Ok(earlier) = fs::read_to_string(&note) {
        let data = args.data.display();
        ensure!(earlier == recipe, "{data} was made otherwise: {}", earlier.trim());
    } else {
        write_whole(&note, recipe.as_bytes())?;
    }
    for (part, file) in (0..).zip(files).filter(|(_, file)| !file.exists()) {
        let started = Instant::now();
        let samples = labeller.label(&seeds, part)?;
        write_whole(file, &Sample::file(&samples))?;
        println!("{}: {} positions in {:.1?}", file.display(), samples.len(), started.elapsed());
    }
    Ok(())
}

fn write_whole(file: &Path, bytes: &[u8]) -> Result<()> {
    let staged = file.with_added_extension("partial");
    let written = fs::write(&staged, bytes).and_then(|()| fs::rename(&staged, file));
    written.with_context(|| format!("cannot write {}", file.display()))
}
