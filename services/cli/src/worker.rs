//! `plygrid worker`: slots for a coordinator elsewhere.

use anyhow::Context;
use plygrid_api::Address;
use plygrid_drivers::Installed;
use plygrid_worker::Worker;
use tokio::net::TcpListener;

use crate::exit::{Exit, usage};
use crate::flags::{Layout, SlotFlags};
use crate::remote::{TrustFlags, token};
use crate::signals;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The coordinator's address: http://HOST:7460
    #[arg(long, env = "PLYGRID_SERVER", value_name = "URL")]
    server: Address,
    /// What the coordinator's log calls this worker [default: HOST/PID]
    #[arg(long, env = "PLYGRID_NAME")]
    name: Option<String>,
    /// The pool that this worker is scaled with, as `plygrid serve --pool` names it
    #[arg(long, env = "PLYGRID_POOL", value_name = "NAME")]
    pool: Option<String>,
    /// The token to present to the coordinator
    #[arg(
        long,
        alias = "token",
        env = "PLYGRID_WORKER_TOKEN",
        hide_env_values = true,
        allow_hyphen_values = true,
        value_name = "TOKEN"
    )]
    worker_token: Option<String>,
    #[command(flatten)]
    trust: TrustFlags,
    /// Answer gRPC health checks here; the service `ready` serves while there is a coordinator
    #[arg(long, env = "PLYGRID_HEALTH", value_name = "HOST:PORT")]
    health: Option<String>,
    #[command(flatten)]
    offer: OfferFlags,
}

/// What a long-running process offers to clients.
#[derive(Debug, clap::Args)]
pub struct OfferFlags {
    /// An engine to offer: builtin, or a UCI engine's name or path; may be repeated.
    /// auto offers the built-in engine, and Stockfish if it is installed
    #[arg(long, env = "PLYGRID_ENGINE", default_value = "auto", value_delimiter = ',')]
    engine: Vec<String>,
    #[command(flatten)]
    pub slots: SlotFlags,
}

impl OfferFlags {
    pub async fn install(&self) -> anyhow::Result<Vec<Installed>> {
        self.slots.install_all(&self.engine).await
    }
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    if args.offer.slots.is_zero() {
        return Err(usage("a worker needs at least one slot"));
    }
    let address =
        args.trust.apply(&args.server, token("--worker-token", args.worker_token.as_deref())?)?;
    let shutdown = signals::shutdown_token()?;
    let Some(engines) = shutdown.run_until_cancelled(args.offer.install()).await.transpose()?
    else {
        return Ok(Exit::Done);
    };
    let capacity = args.offer.slots.capacity(Layout::ManySlots, &engines);
    for engine in &engines {
        tracing::info!("offering {} as {}", engine.info().id, engine.info().name);
    }
    let name = args.name.unwrap_or_else(|| {
        format!("{}/{}", gethostname::gethostname().display(), std::process::id())
    });
    let worker = Worker::new(name, &engines, capacity)?.in_pool(args.pool.unwrap_or_default());
    if let Some(place) = &args.health {
        let listener = TcpListener::bind(place).await;
        tokio::spawn(worker.health(listener.with_context(|| format!("cannot listen on {place}"))?));
    }
    worker.run(address, shutdown).await?;
    Ok(Exit::Done)
}
