//! `plygrid serve`: a coordinator on the network.

use anyhow::Context;
use plygrid_coordinator::Coordinator;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::backend::add_own_worker;
use crate::exit::Exit;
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
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let location = args.cache.location()?;
    let listener = TcpListener::bind(&args.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", args.listen))?;
    let capacity = args.offer.slots.capacity(Layout::ManySlots);
    let engines = if capacity.slots == 0 { Vec::new() } else { args.offer.install().await? };

    let shutdown = signals::shutdown_token()?;
    let coordinator = Coordinator::start(args.cache.open(&location).await, shutdown.clone());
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
