//! `plygrid serve`: a coordinator on the network.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use plygrid_api::parse_time;
use plygrid_cache::RedisUrl;
use plygrid_coordinator::{
    Access, Coordinator, HostName, JobSettings, Pool, Site, Sites, Storage, TREE_MEMORY_MB, Tls,
};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::backend::add_own_worker;
use crate::exit::{Exit, usage};
use crate::flags::{CacheFlags, Layout};
use crate::peer_flags::PeerFlags;
use crate::remote::token;
use crate::worker::OfferFlags;
use crate::{container, signals};

const MAX_OPEN_FILES: u64 = 65_536;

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
    /// A pool of workers that an autoscaler can start, for which requests wait; may be repeated.
    /// Pools with one engine are filled in this order
    #[arg(
        long = "pool",
        env = "PLYGRID_POOLS",
        value_delimiter = ',',
        value_name = "NAME=ENGINE[:MAX_SLOTS]"
    )]
    pools: Vec<Pool>,
    /// How long a request's body may be silent before it is refused, and a job's upload before it pauses
    #[arg(long, env = "PLYGRID_MAX_SILENCE", value_name = "TIME", default_value = "60s", value_parser = parse_time)]
    max_silence: Duration,
    /// How long open calls may go on after SIGTERM, while other coordinators take over
    #[arg(long, env = "PLYGRID_STOP_GRACE", value_name = "TIME", default_value = "20s", value_parser = parse_time)]
    stop_grace: Duration,
    #[command(flatten)]
    offer: OfferFlags,
    #[command(flatten)]
    cache: CacheFlags,
    #[command(flatten)]
    jobs: JobFlags,
    #[command(flatten)]
    access: AccessFlags,
    #[command(flatten)]
    peers: PeerFlags,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Access")]
struct AccessFlags {
    /// A token with which clients may do everything
    #[arg(long, env = "PLYGRID_TOKEN", hide_env_values = true, allow_hyphen_values = true)]
    token: Option<String>,
    /// A token for workers
    #[arg(
        long,
        env = "PLYGRID_WORKER_TOKEN",
        hide_env_values = true,
        allow_hyphen_values = true,
        value_name = "TOKEN"
    )]
    worker_token: Option<String>,
    /// A TOML file of further tokens, with scopes and caps; changes take effect at once
    #[arg(long, env = "PLYGRID_TOKENS", hide_env_values = true, value_name = "FILE")]
    tokens: Option<PathBuf>,
    /// Listen beyond loopback although there are no tokens
    #[arg(long, env = "PLYGRID_INSECURE")]
    insecure: bool,
    /// Without tokens, a name by which browsers may call, beside localhost and addresses; may be repeated
    #[arg(long, env = "PLYGRID_ALLOW_HOST", value_delimiter = ',', value_name = "NAME")]
    allow_host: Vec<HostName>,
    /// Another site whose pages may call the API, such as https://example.org, or *; may be repeated
    #[arg(long, env = "PLYGRID_ALLOW_ORIGIN", value_delimiter = ',', value_name = "SITE")]
    allow_origin: Vec<Site>,
    /// Serve TLS with this certificate chain, in PEM; changes take effect at once
    #[arg(long, env = "PLYGRID_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, env = "PLYGRID_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl AccessFlags {
    fn access(&self, address: SocketAddr) -> anyhow::Result<Access> {
        let client = token("--token", self.token.as_deref())?;
        let worker = token("--worker-token", self.worker_token.as_deref())?;
        let access = Access::by_tokens(client, worker, self.tokens.clone()).map_err(usage)?;
        if access.is_open() && !address.ip().to_canonical().is_loopback() {
            let risk = format!(
                "whoever reaches {address} can use this coordinator and write to its cache"
            );
            if !self.insecure {
                return Err(usage(format_args!(
                    "{risk}; give --token and --worker-token, or --insecure"
                )));
            }
            tracing::warn!("{risk}");
        }
        if !access.admits_workers() {
            tracing::warn!("no worker can join without --worker-token");
        }
        if !access.admits_clients() {
            tracing::warn!("no client can call without --token or --tokens");
        }
        Ok(access)
    }

    fn sites(&self, address: SocketAddr) -> Sites {
        let is_networked = !address.ip().to_canonical().is_loopback();
        Sites { hosts: self.allow_host.clone(), origins: self.allow_origin.clone(), is_networked }
    }

    fn tls(&self) -> anyhow::Result<Option<Tls>> {
        let files = self.tls_cert.clone().zip(self.tls_key.clone());
        files.map(|(chain, key)| Tls::from_pem_files(chain, key)).transpose().map_err(usage)
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Jobs")]
struct JobFlags {
    /// Where jobs keep their files: a folder or s3://BUCKET/PREFIX [default: your data folder]
    #[arg(long, env = "PLYGRID_STORAGE", hide_env_values = true, value_name = "WHERE")]
    storage: Option<String>,
    /// How long a job stays after it has ended
    #[arg(long, env = "PLYGRID_KEEP_JOBS", value_name = "TIME", default_value = "7d", value_parser = parse_time)]
    keep_jobs: Duration,
    /// How long a silent coordinator keeps the parts that it was working on
    #[arg(long, env = "PLYGRID_JOB_LEASE", value_name = "TIME", default_value = "15s", value_parser = parse_time)]
    job_lease: Duration,
    /// What one token's jobs may take in the storage before its uploads are refused
    #[arg(long, env = "PLYGRID_MAX_STORED", value_name = "MB", default_value_t = 2 << 20)]
    max_stored: u64,
    /// The memory for all explored trees [default: half of a container's limit, or else 2048]
    #[arg(long, env = "PLYGRID_TREE_MEMORY", value_name = "MB")]
    tree_memory: Option<u64>,
}

impl JobFlags {
    fn tree_memory_mb(&self) -> u64 {
        let half = || container::memory_limit_mb().map(|limit| limit / 2);
        self.tree_memory.or_else(half).unwrap_or(TREE_MEMORY_MB)
    }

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
        Ok(Some(JobSettings {
            storage,
            redis,
            lease: self.job_lease,
            keep: self.keep_jobs,
            stored_mb: self.max_stored,
        }))
    }
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let named_twice = |(index, pool): &(usize, &Pool)| {
        args.pools[..*index].iter().any(|other| other.name == pool.name)
    };
    if let Some((_, pool)) = args.pools.iter().enumerate().find(named_twice) {
        return Err(usage(format_args!("--pool: {} is named twice", pool.name)));
    }
    let location = args.cache.store.location()?;
    let (signalled, shutdown) = (signals::shutdown_token()?, CancellationToken::new());
    // Every worker takes a file descriptor, and the usual soft limit is 1,024.
    if let Err(cause) = rlimit::increase_nofile_limit(MAX_OPEN_FILES) {
        tracing::warn!("cannot raise the limit on open files: {cause}");
    }
    let listener = TcpListener::bind(&args.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", args.listen))?;
    let address = listener.local_addr()?;
    let (access, tls) = (args.access.access(address)?, args.access.tls()?);
    let jobs = args.jobs.settings(args.cache.store.redis()?)?;
    let engines =
        if args.offer.slots.is_zero() { Vec::new() } else { args.offer.install().await? };
    let capacity = args.offer.slots.capacity(Layout::ManySlots, &engines);

    let cache = args.cache.open(&location).await;
    let mut coordinator = Coordinator::start(cache, shutdown.clone())
        .with_pools(args.pools)
        .with_silence(args.max_silence)
        .with_tree_memory(args.jobs.tree_memory_mb());
    if let Some(jobs) = jobs {
        let token = token("--worker-token", args.access.worker_token.as_deref())?;
        if token.is_none() && args.access.tokens.is_some() {
            tracing::warn!("other coordinators cannot join this one without --worker-token");
        }
        let peers = args.peers.settings(jobs.redis.clone(), token, address, tls.is_some())?;
        coordinator = coordinator.with_peers(peers, jobs.storage.clone()).with_jobs(jobs);
    }
    let mut services = JoinSet::new();
    if capacity.slots > 0 {
        add_own_worker(&mut services, coordinator.clone(), &engines, capacity, &shutdown)?;
    }
    services.spawn(stop(coordinator.clone(), signalled, args.stop_grace, shutdown));
    let scheme = if tls.is_some() { "https" } else { "http" };
    tracing::info!(cache = %location, "listening on {scheme}://{address}");
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    tracing::info!("the web page is at {scheme}://{host}/");
    let sites = args.access.sites(address);
    services.spawn(async { Ok(coordinator.serve_tcp(listener, access, sites, tls).await?) });
    while let Some(result) = services.join_next().await {
        result??;
    }
    Ok(Exit::Done)
}

/// The first signal begins the hand-over, and a second cuts it short.
async fn stop(
    coordinator: Coordinator,
    signalled: CancellationToken,
    grace: Duration,
    shutdown: CancellationToken,
) -> anyhow::Result<()> {
    signalled.cancelled().await;
    let _stopping = shutdown.drop_guard();
    signals::shutdown_token()?.run_until_cancelled(coordinator.hand_over(grace)).await;
    Ok(())
}
