//! `plygrid job fetch`: writes a job's parts as `analyse` would have written its games.

use std::time::Instant;

use anyhow::{Context, bail, ensure};
use plygrid_api::{BatchSettings, Client, v1};
use plygrid_output::{Players, RenderOptions, Sink, Totals};
use plygrid_records::Provenance;
use plygrid_records::part::{PartReader, StoredGame};
use tokio::sync::mpsc;

use super::{fetch_deep, status, watch};
use crate::exit::Exit;
use crate::output::{Destination, Output, OutputFlags, Put, to_stream};

#[derive(Debug, clap::Args)]
pub struct Args {
    id: String,
    /// Wait until the job is done
    #[arg(long)]
    pub wait: bool,
    /// Take what there is so far, although the job is not done
    #[arg(long, conflicts_with = "wait")]
    pub partial: bool,
    #[command(flatten)]
    pub output: OutputFlags,
}

pub async fn run(client: &Client, args: &Args) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let job = client.job(&args.id).await?;
    if job.spec.as_ref().is_some_and(|spec| spec.deep.is_some()) {
        return fetch_deep::run(client, args, job.into()).await;
    }
    let settings = job.spec.as_ref().and_then(|spec| spec.settings.clone());
    let settings = BatchSettings::try_from(settings.unwrap_or_default())?;
    let Output { destination, options, closing } = args.output.open(&settings, &[], None)?;
    let job = if args.wait { watch::wait(client, &args.id).await? } else { job.into() };
    let whole = job.size_if_done();
    if whole.is_none() && (!args.partial || job.games_done == 0) {
        let advice = match (job.has_ended(), job.games_done) {
            (true, 0) => "",
            (true, _) => "; --partial takes what is finished",
            (false, 0) => "; --wait waits for it",
            (false, _) => "; --wait waits for it, and --partial takes what is finished",
        };
        bail!("job {} is {}{advice}", job.id, status::progress(&job));
    }
    let engine = job.engine.context("the storage has lost the job's engine")?;
    let provenance = Provenance::new(&engine.title, &engine.id, &settings);

    let (sender, parts) = mpsc::channel(2);
    let games = whole.map(|size| size.games);
    let writing =
        tokio::task::spawn_blocking(move || write(parts, games, destination, options, provenance));
    let downloaded = download(client, &job.id, whole.map(|size| size.parts), sender).await;
    let written = writing.await?;
    downloaded?;
    let (totals, players) = written?;
    closing.say(&Totals { cost: job.totals.cost, ..totals }, &players, started.elapsed())
}

/// Sends each part, and then `None` to say that nothing is missing.
async fn download(
    client: &Client,
    id: &str,
    whole: Option<u64>,
    parts: mpsc::Sender<Option<Vec<u8>>>,
) -> anyhow::Result<()> {
    for number in 0.. {
        let request = v1::FetchPartRequest {
            id: id.to_owned(),
            number,
            partial: whole.is_none(),
            ..Default::default()
        };
        let part = if whole == Some(number) { None } else { client.fetch_part(request).await? };
        let ended = part.is_none();
        ensure!(
            !ended || whole.is_none_or(|parts| parts == number),
            "the storage has lost part {number}"
        );
        ensure!(!ended || whole.is_some() || number > 0, "the storage has lost the job's games");
        // If the writer has failed, it says why.
        if parts.send(part).await.is_err() || ended {
            break;
        }
    }
    Ok(())
}

fn write(
    mut parts: mpsc::Receiver<Option<Vec<u8>>>,
    expected_games: Option<u64>,
    destination: Destination,
    options: RenderOptions,
    provenance: Provenance,
) -> anyhow::Result<(Totals, Players)> {
    let mut games = |put: Put<'_>| {
        let mut count = 0;
        while let Some(part) = parts.blocking_recv().context("the download was broken off")? {
            for stored in PartReader::new(part.as_slice()) {
                let (record, outcome) = stored.and_then(StoredGame::restore)?;
                record.warn(record.error(&outcome));
                put(&record, outcome)?;
                count += 1;
            }
        }
        if let Some(expected) = expected_games.filter(|&expected| expected != count) {
            bail!("the storage is damaged: it has {count} of the job's {expected} games");
        }
        anyhow::Ok(())
    };
    match destination {
        Destination::Target(target) => {
            let staging = format!("partial-{:08x}", fastrand::u32(..));
            target.publish(&target.path().with_added_extension(staging), options, provenance, games)
        }
        Destination::Stream(stream) => {
            let mut counting = to_stream(stream.writer(), options, provenance)?;
            games(&mut |record, outcome| counting.put(record, outcome))?;
            counting.sink.finish()?;
            Ok((counting.totals, counting.players))
        }
    }
}
