//! `plygrid serve`: a coordinator on the network.

use std::time::Duration;

use anyhow::Context;
use plygrid_cache::RedisUrl;
use plygrid_coordinator::{Coordinator, JobSettings};
use plygrid_jobs::Storage;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::backend::add_own_worker;
use crate::exit::{Exit, usage};
use crate::flags::{CacheFlags, Layout};
use crate::signals;
use crate::worker::OfferFlags;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where clients and workers connect; port 0 picks a free one
    #[arg(
        long,
        env = "PLYGRID_LISTEN",
        default_value = "127.0.0.1:7460",
        value_name = "HOST:PORT"
    )]
    listen: String,
    #[command(flatten)]
    offer: OfferFlags,
    #[command(flatten)]
    cache: CacheFlags,
    #[command(flatten)]
    jobs: JobFlags,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Jobs")]
struct JobFlags {
    /// Where jobs keep their files: a folder or s3://BUCKET/PREFIX [default: your data folder]
    #[arg(long, env = "PLYGRID_STORAGE", value_name = "WHERE")]
    storage: Option<String>,
    /// How long a job stays after it has ended
    #[arg(long, env = "PLYGRID_KEEP_JOBS", value_name = "TIME", default_value = "7d", value_parser = time)]
    keep_jobs: Duration,
    /// How long a silent coordinator keeps the parts that it was working on
    #[arg(long, env = "PLYGRID_JOB_LEASE", value_name = "TIME", default_value = "15s", value_parser = time)]
    job_lease: Duration,
}

fn time(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
    time.ok_or("expected a time with its unit, such as 30s, 12h or 7d")
}

impl JobFlags {
    fn settings(&self, redis: Option<RedisUrl>) -> anyhow::Result<Option<JobSettings>> {
        let Some(redis) = redis else {
            return self
                .storage
                .as_ref()
                .map_or(Ok(None), |_| Err(usage("--storage is for jobs, which need --redis")));
        };
        let default = || Some(dirs::data_dir()?.join("plygrid").to_str()?.to_owned());
        let location =
            self.storage.clone().or_else(default).ok_or_else(|| usage("jobs need --storage"))?;
        let storage = Storage::open(&location).with_context(|| format!("--storage {location}"))?;
        tracing::info!("jobs are kept in {storage}");
        Ok(Some(JobSettings { storage, redis, lease: self.job_lease, keep: self.keep_jobs }))
    }
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let location = args.cache.location()?;
    let jobs = args.jobs.settings(args.cache.redis()?)?;
    let listener = TcpListener::bind(&args.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", args.listen))?;
    let capacity = args.offer.slots.capacity(Layout::ManySlots);
    let engines = if capacity.slots == 0 { Vec::new() } else { args.offer.install().await? };

    let shutdown = signals::shutdown_token()?;
    let mut coordinator = Coordinator::start(args.cache.open(&location).await, shutdown.clone());
    if let Some(jobs) = jobs {
        coordinator = coordinator.with_jobs(jobs);
    }
    let mut services = JoinSet::new();
    if capacity.slots > 0 {
        add_own_worker(&mut services, coordinator.clone(), &engines, capacity, &shutdown)?;
    }
    let address = listener.local_addr()?;
    tracing::info!(cache = %location, "listening on http://{address}");
    if !address.ip().is_loopback() {
        tracing::warn!("whoever reaches {address} can use this coordinator and write to its cache");
    }
    services.spawn(async { Ok(coordinator.serve_tcp(listener).await?) });
    while let Some(result) = services.join_next().await {
        result??;
    }
    Ok(Exit::Done)
}
