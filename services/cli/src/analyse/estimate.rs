//! `--estimate`: what a run would take.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::HumanCount;
use plygrid_batch::{BatchRequest, Census, Estimate};
use plygrid_records::Provenance;
use serde::Serialize;

use crate::backend::Backend;
use crate::games::other_cores;
use crate::output::Closing;
use crate::signals::blocking;
use crate::terminal::{self, counted};

#[derive(Serialize)]
struct Summary {
    games: u64,
    positions: u64,
    slots: u32,
    core_hours: f64,
    seconds: f64,
}

pub async fn run(
    backend: &Backend,
    mut request: BatchRequest,
    closing: Closing,
) -> anyhow::Result<()> {
    request.input.selection.threads = other_cores();
    let settings = request.settings.clone();
    let census = blocking(move |is_wanted| Ok(Census::take(&request, is_wanted)?)).await?;
    anyhow::ensure!(census.games > 0, "the input has no game to analyse");
    terminal::say(format_args!("Trying a few of the games {}", backend.place));
    let estimate = Estimate::by_trial(&backend.client, &settings, &census).await?;
    let Census { games, positions, .. } = census;
    let (slots, core_hours) = (estimate.slots, (1000.0 * estimate.core_hours()).round() / 1000.0);
    let seconds = (10.0 * estimate.time.as_secs_f64()).round() / 10.0;
    closing.write(&Summary { games, positions, slots, core_hours, seconds })?;
    Ok(io::stdout().write_all(describe(&census, &estimate).as_bytes())?)
}

fn describe(census: &Census, estimate: &Estimate) -> String {
    let Provenance { engine, effort, .. } = &estimate.provenance;
    let mut games = HumanCount(census.games).to_string();
    if let Some(share) = census.share_read {
        games = format!("about {games}, judged by the first {:.1}% of the input", 100.0 * share);
    }
    if census.passed_over > 0 {
        games += &format!(", and {} that would not be analysed", HumanCount(census.passed_over));
    }
    let hours = estimate.core_hours();
    let decimals = [10.0, 1.0, 0.1].iter().filter(|&&least| hours < least).count();
    format!(
        "Games       {games}\nPositions   {}\nEngine      {engine}: {effort}\n\
         Core-hours  {hours:.decimals$}\nTime        {} on {}, or less if the cache knows the games\n\
         Trial       {} at {}, in {:.1} s\n",
        HumanCount(census.positions),
        rounded(estimate.time),
        counted(estimate.slots.into(), "slot"),
        counted(estimate.trial_games as u64, "game"),
        estimate.trial_limit,
        estimate.trial_time.as_secs_f64(),
    )
}

/// In the largest unit of which it has at least two.
fn rounded(time: Duration) -> String {
    let units = [("days", 86_400.0), ("hours", 3600.0), ("minutes", 60.0)];
    let seconds = time.as_secs_f64();
    let (unit, length) =
        units.into_iter().find(|unit| seconds >= 2.0 * unit.1).unwrap_or(("seconds", 1.0));
    let count = seconds / length;
    format!("{count:.*} {unit}", usize::from(count < 10.0))
}
