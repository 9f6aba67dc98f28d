//! `plygrid worker`: slots for a coordinator elsewhere.

use plygrid_api::Address;
use plygrid_drivers::Installed;
use plygrid_worker::Worker;

use crate::exit::{Exit, usage};
use crate::flags::{Layout, SlotFlags};
use crate::signals;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The coordinator's address: http://HOST:7460
    #[arg(long, env = "PLYGRID_SERVER", value_name = "URL")]
    server: Address,
    /// What the coordinator's log calls this worker [default: HOST/PID]
    #[arg(long, env = "PLYGRID_NAME")]
    name: Option<String>,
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
    let capacity = args.offer.slots.capacity(Layout::ManySlots);
    if capacity.slots == 0 {
        return Err(usage("a worker needs at least one slot"));
    }
    let engines = args.offer.install().await?;
    for engine in &engines {
        tracing::info!("offering {} as {}", engine.info().id, engine.info().name);
    }
    let name = args.name.unwrap_or_else(|| {
        format!("{}/{}", gethostname::gethostname().display(), std::process::id())
    });
    Worker::new(name, &engines, capacity)?.run(args.server, signals::shutdown_token()?).await?;
    Ok(Exit::Done)
}
