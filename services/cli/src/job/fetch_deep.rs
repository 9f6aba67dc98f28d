//! `plygrid job fetch` for a tree or a search: writes what `explore` or `position` would have.

use std::path::Path;

use anyhow::{Context, ensure};
use plygrid_api::{Client, JobState, JobStatus};
use plygrid_tree::TreeFormat;
use plygrid_views::update;

use super::fetch::Args;
use super::{status, watch};
use crate::exit::{Exit, usage};
use crate::explore::output::TreeOutput;
use crate::{position, terminal};

pub async fn run(client: &Client, args: &Args, job: JobStatus) -> anyhow::Result<Exit> {
    let (path, format) = args.output.for_one_position()?;
    let output = TreeOutput::open(path, format)?;
    let search = job.spec.search();
    let is_named_pgn = |path: &Path| path.extension().is_some_and(|name| name == "pgn");
    if search.is_some() && (format == Some(TreeFormat::Pgn) || path.is_some_and(is_named_pgn)) {
        return Err(usage("a search's answer is written as a table, or as json"));
    }
    let job = if args.wait { watch::wait(client, &job.id).await? } else { job };
    let advice = match (job.has_ended(), job.tree.is_some() || job.best.is_some()) {
        (true, false) => "",
        (true, true) => "; --partial takes what it has",
        (false, false) => "; --wait waits for it",
        (false, true) => "; --wait waits for it, and --partial takes what it has",
    };
    let is_wanted = job.state == JobState::Done || args.partial;
    ensure!(is_wanted, "job {} is {}{advice}", job.id, job.describe_state());
    let bytes = match search {
        None => client.fetch_tree(&job.id, output.format).await?,
        Some(query) => {
            let best = job
                .best
                .as_ref()
                .with_context(|| format!("job {} has found nothing yet", job.id))?;
            let text = if output.format == TreeFormat::Json {
                update::json(&query, best, best.is_final) + "\n"
            } else {
                position::table::render(&query, best)
            };
            text.into_bytes()
        }
    };
    output.write(|_, out| out.write_all(&bytes))?;
    if job.tree.is_some() {
        terminal::say(status::details(&job).trim_end());
    }
    Ok(Exit::Done)
}
