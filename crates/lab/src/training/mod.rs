//! Makes the built-in engine's network: games, their labels, and the training itself.
//!
//! The data is a folder of numbered parts. A part depends only on its number, the games, the
//! labelling and the revision of the engine, so a run that is interrupted, or asked for more parts,
//! keeps what is there.

mod glance;
mod label;
mod model;
mod play;
mod sample;
mod teacher;
mod train;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use plygrid_chess_engine::network::Network;

use self::label::Labeller;
use self::play::Seeds;
use self::sample::Sample;
use self::teacher::Teacher;
use crate::games;
use crate::threads::side_by_side;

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
    /// Positions of games and self-play in each part
    #[arg(long, default_value_t = 600_000)]
    part_size: usize,
    #[command(flatten)]
    labelling: label::Args,
    #[command(flatten)]
    training: train::Args,
    /// Go on from this network's weights
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Measure against these positions, and not those held out in the data's folder
    #[arg(long, value_name = "FILE")]
    held_out: Option<PathBuf>,
    /// Where the network goes. Without it, positions are only labelled
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let files: Vec<_> = (0..=args.parts).map(|part| args.data.join(name(part))).collect();
    let start = args.from.as_deref().map(read_network).transpose()?;
    label_missing(args, &files)?;
    let Some(output) = &args.output else { return Ok(()) };

    let held_out = Sample::read(args.held_out.as_ref().unwrap_or(&files[0]))?;
    let mut samples = Vec::with_capacity(Sample::count(&files[1..])?);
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

    if let Some(start) = &start {
        println!("At the start: {}", train::test_network(start, &held_out)?);
    }
    let file = train::run(&args.training, start.as_ref(), samples, &held_out);
    write_whole(output, &file)?;
    println!("In integers: {}", train::test_network(&read_network(output)?, &held_out)?);
    Ok(())
}

fn read_network(file: &Path) -> Result<Network> {
    let read = || anyhow::Ok(Network::from_bytes(&fs::read(file)?)?);
    read().with_context(|| format!("cannot read {}", file.display()))
}

fn name(part: u64) -> String {
    if part == play::HELD_OUT { "held-out".to_owned() } else { format!("part-{part:06}") }
}

fn label_missing(args: &Args, files: &[PathBuf]) -> Result<()> {
    let (seeds, size) = (Seeds::new(games::read(&args.games)?)?, args.part_size);
    let missing =
        Vec::from_iter((0..).zip(files.iter().map(PathBuf::as_path)).filter(|it| !it.1.exists()));
    let recipe = |labels| format!("{seeds}; {size} positions in a part; {labels}\n");
    if let Some(depth) = args.labelling.depth {
        let labeller = Labeller::start(&args.labelling, depth)?;
        keep_to(&recipe(labeller.describe()?), &args.data)?;
        let fill = |&(part, file)| store(file, || labeller.label(&seeds, part, size));
        return missing.iter().try_for_each(fill);
    }
    let teacher = Teacher::of(&args.labelling.engine)?;
    keep_to(&recipe(format!("network {:08x}", teacher.checksum)), &args.data)?;
    let threads = args.training.threads.get();
    let fill = |&(part, file)| store(file, || Ok(glance::label(&teacher, &seeds, part, size)));
    let share = |first| missing.iter().skip(first).step_by(threads).try_for_each(fill);
    side_by_side(0..threads, share).into_iter().collect()
}

/// Makes the folder `data` with a note of its `recipe`, or checks that it has the same.
fn keep_to(recipe: &str, data: &Path) -> Result<()> {
    fs::create_dir_all(data).with_context(|| format!("cannot make {}", data.display()))?;
    let note = data.join("recipe");
    let Ok(earlier) = fs::read_to_string(&note) else {
        return write_whole(&note, recipe.as_bytes());
    };
    ensure!(earlier == recipe, "{} was made otherwise: {}", data.display(), earlier.trim());
    Ok(())
}

fn store(file: &Path, label: impl FnOnce() -> Result<Vec<Sample>>) -> Result<()> {
    let (started, samples) = (Instant::now(), label()?);
    write_whole(file, &Sample::file(&samples))?;
    println!("{}: {} positions in {:.1?}", file.display(), samples.len(), started.elapsed());
    Ok(())
}

fn write_whole(file: &Path, bytes: &[u8]) -> Result<()> {
    let staged = file.with_added_extension("partial");
    let written = fs::write(&staged, bytes).and_then(|()| fs::rename(&staged, file));
    written.with_context(|| format!("cannot write {}", file.display()))
}
