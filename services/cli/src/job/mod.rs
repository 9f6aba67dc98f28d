//! `plygrid job`: batches, trees and searches that go on without this machine.

pub mod detach;
mod fetch;
mod fetch_deep;
pub mod status;
mod submit;
mod watch;

use std::io::{self, Write};

use plygrid_api::JobStatus;
use plygrid_views::job::Job;

use crate::exit::Exit;
use crate::remote::ServerFlags;
use crate::signals;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    server: ServerFlags,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Upload games for analysis, and print the job's id
    Submit(Box<submit::Args>),
    /// Show how far a job has come
    Status(One),
    /// Follow a job until it ends, with the lines of a tree or a search as they change
    Watch(One),
    /// Show all jobs
    List {
        /// Print a line of JSON for each job
        #[arg(long)]
        json: bool,
    },
    /// Write a job's analysed games, its tree or its best lines
    Fetch(fetch::Args),
    /// Stop working on a job until it is resumed
    Pause(One),
    /// Go on with a paused job
    Resume(One),
    /// End a job for good; what it has finished can still be fetched
    Cancel(One),
}

#[derive(Debug, clap::Args)]
struct One {
    id: String,
    /// Print the job's status as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let interrupted = signals::shutdown_token()?;
    interrupted.run_until_cancelled(dispatch(args)).await.unwrap_or(Ok(Exit::Interrupted))
}

async fn dispatch(args: Args) -> anyhow::Result<Exit> {
    let client = args.server.connect().await?;
    let (jobs, json) = match args.command {
        Command::Submit(args) => return submit::run(&client, &args).await,
        Command::Fetch(args) => return fetch::run(&client, &args).await,
        Command::Watch(One { id, json }) => return watch::run(&client, &id, json).await,
        Command::List { json } => (client.jobs().await?, json),
        Command::Status(One { id, json }) => (vec![client.job(&id).await?], json),
        Command::Pause(One { id, json }) => (vec![client.pause_job(&id).await?], json),
        Command::Resume(One { id, json }) => (vec![client.resume_job(&id).await?], json),
        Command::Cancel(One { id, json }) => (vec![client.cancel_job(&id).await?], json),
    };
    for job in jobs.into_iter().map(JobStatus::from) {
        let line = if json { serde_json::to_string(&Job::from(&job))? } else { status::line(&job) };
        writeln!(io::stdout(), "{line}")?;
    }
    Ok(Exit::Done)
}
