//! `--detach`: makes a job of a tree or a search.

use std::io::{self, Write};

use anyhow::ensure;
use plygrid_api::v1::JobState;
use plygrid_api::{Client, v1};

use super::submit::packed;
use crate::exit::Exit;

#[derive(Debug, clap::Args)]
pub struct DetachFlags {
    /// Make it a job that goes on without this machine, and print its id for `plygrid job`
    #[arg(long)]
    detach: bool,
    /// With --detach: the same key gives the same job
    #[arg(long, requires = "detach")]
    key: Option<String>,
}

impl DetachFlags {
    pub fn is_set(&self) -> bool {
        self.detach
    }

    /// Creates the job, uploads the `input` that it may have, and prints its id.
    pub async fn submit(
        &self,
        client: &Client,
        spec: &v1::JobSpec,
        input: impl ExactSizeIterator<Item = &[u8]>,
    ) -> anyhow::Result<Exit> {
        // With a key, a call that is repeated after a lost answer makes no second job.
        let key = self.key.clone().unwrap_or_else(|| fastrand::u128(..).to_string());
        let job = client.create_job(&key, spec).await?;
        ensure!(
            job.state() != JobState::Cancelled,
            "job {} has this key, and is cancelled",
            job.id
        );
        ensure!(job.state() != JobState::Failed, "job {} has failed: {}", job.id, job.reason);
        let count = input.len() as u64;
        for (data, number) in input.zip(0..).skip(job.next_chunk.unwrap_or(count) as usize) {
            let file = if number == 0 { "tree.json".to_owned() } else { String::new() };
            let chunk =
                v1::Chunk { file, data: data.to_vec(), zstd: false, last: number + 1 == count };
            client.upload_chunk(&job.id, number, packed(chunk)?).await?;
        }
        writeln!(io::stdout(), "{}", job.id)?;
        Ok(Exit::Done)
    }
}
