//! How close a review of Go games is to a reference, both as JSON Lines of `plygrid analyse`.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use plygrid_go::review::severity;
use plygrid_model::Basis;
use serde::Deserialize;

#[derive(Debug, clap::Args)]
pub struct Args {
    reference: PathBuf,
    /// Reviews of the same games
    #[arg(required = true)]
    reviews: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Game {
    moves: Vec<Move>,
}

#[derive(Deserialize)]
struct Move {
    #[serde(rename = "move")]
    played: String,
    eval: Eval,
    best: String,
    loss: f64,
    lead_loss: f64,
    verdict: Option<String>,
    candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
struct Eval {
    lead: f64,
}

#[derive(Deserialize)]
struct Candidate {
    #[serde(rename = "move")]
    name: String,
}

impl Move {
    fn is_called_a_mistake(&self) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| verdict != "inaccuracy")
    }

    /// On the scale on which 5 is an inaccuracy and 10 a mistake, with no noise taken off.
    fn severity(&self) -> f64 {
        severity(Basis::Network, self.loss, self.lead_loss)
    }
}

pub fn run(args: &Args) -> Result<()> {
    let reference = read(&args.reference)?;
    println!(
        "| Review | Moves | Points lost, correlation | Win rate lost, correlation | Best among three \
         | Error of the lead | Mistakes confirmed | Mistakes found |\n|{}",
        " --- |".repeat(8)
    );
    for file in &args.reviews {
        let review = read(file)?;
        let is_same = review.iter().map(|m| &m.played).eq(reference.iter().map(|m| &m.played));
        ensure!(is_same, "{} has other games", file.display());
        let pairs: Vec<_> = review.iter().zip(&reference).collect();
        let among_three = pairs.iter().map(|(ours, theirs)| {
            theirs.candidates.iter().take(3).any(|candidate| candidate.name == ours.best)
        });
        // One side's mistakes and blunders count if the other sees at least an inaccuracy.
        let called = pairs.iter().filter(|pair| pair.0.is_called_a_mistake());
        let confirmed = called.map(|pair| pair.1.severity() >= 5.0);
        let real = pairs.iter().filter(|pair| pair.1.severity() >= 10.0);
        let found = real.map(|pair| pair.0.verdict.is_some());
        println!(
            "| {} | {} | {:.2} | {:.2} | {} | {:.1} | {} | {} |",
            file.display(),
            pairs.len(),
            correlation(&pairs, |m| m.lead_loss),
            correlation(&pairs, |m| m.loss),
            share(among_three),
            mean(pairs.iter().map(|(ours, theirs)| (ours.eval.lead - theirs.eval.lead).abs())),
            share(confirmed),
            share(found),
        );
    }
    Ok(())
}

fn read(file: &Path) -> Result<Vec<Move>> {
    let name = || file.display().to_string();
    let text = BufReader::new(File::open(file).with_context(name)?);
    let games: Result<Vec<Game>, _> =
        serde_json::Deserializer::from_reader(text).into_iter().collect();
    Ok(games.with_context(name)?.into_iter().flat_map(|game| game.moves).collect())
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn share(cases: impl Iterator<Item = bool> + Clone) -> String {
    format!("{:.0}% of {}", 100.0 * mean(cases.clone().map(f64::from)), cases.count())
}

/// Pearson's.
fn correlation(pairs: &[(&Move, &Move)], of: fn(&Move) -> f64) -> f64 {
    let mean_of = |term: &dyn Fn(f64, f64) -> f64| {
        mean(pairs.iter().map(|pair| term(of(pair.0), of(pair.1))))
    };
    let (ours, theirs) = (mean_of(&|x, _| x), mean_of(&|_, y| y));
    let spread = mean_of(&|x, _| (x - ours).powi(2)) * mean_of(&|_, y| (y - theirs).powi(2));
    mean_of(&|x, y| (x - ours) * (y - theirs)) / spread.sqrt()
}
