//! The coordinator that a command is a client of: a remote one, or one in this process.

use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use plygrid_api::{Address, Client};
use plygrid_coordinator::Coordinator;
use plygrid_drivers::Installed;
use plygrid_model::Capability;
use plygrid_worker::{Capacity, Worker};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::exit::{refuse, usage};
use crate::flags::{CacheFlags, Layout, SlotFlags};
use crate::remote::{ClientFlags, DEFAULT_SERVER, LOCAL_ONLY};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct BackendFlags {
    /// auto (Stockfish if it is installed, else builtin), builtin, or a UCI engine's name or path
    #[arg(long, env = "PLYGRID_ENGINE", default_value = "auto", value_name = "ENGINE")]
    pub engine: String,
    /// Use the coordinator at this address, not this machine's cores
    #[arg(long, env = "PLYGRID_SERVER", value_name = "URL")]
    server: Option<Address>,
    #[command(flatten)]
    client: ClientFlags,
    #[command(flatten)]
    slots: SlotFlags,
    #[command(flatten)]
    pub cache: CacheFlags,
}

#[derive(Debug)]
pub struct Backend {
    pub client: Client,
    /// The name under which to ask the coordinator for the chosen engine.
    pub engine: String,
    /// Where the work is done, for messages: `on 8 slots`.
    pub place: String,
    shutdown: CancellationToken,
    services: JoinSet<anyhow::Result<()>>,
}

impl BackendFlags {
    pub async fn connect(&self, layout: Layout, capability: Capability) -> anyhow::Result<Backend> {
        match &self.server {
            Some(address) => self.remote(address).await,
            None => self.local(layout, capability).await,
        }
    }

    /// A job needs a coordinator that outlives the command: by default, where `plygrid job` looks.
    pub async fn connect_for_job(&self) -> anyhow::Result<Backend> {
        self.remote(&self.server.clone().map_or_else(|| DEFAULT_SERVER.parse(), Ok)?).await
    }

    async fn remote(&self, address: &Address) -> anyhow::Result<Backend> {
        refuse(self.slots.given().or(self.cache.given()), LOCAL_ONLY)?;
        if Path::new(&self.engine).components().count() > 1 {
            return Err(usage(
                "with --server, --engine names an engine on offer there, not a path",
            ));
        }
        Ok(Backend {
            client: self.client.connect(address).await?,
            engine: self.engine.clone(),
            place: format!("at {address}"),
            shutdown: CancellationToken::new(),
            services: JoinSet::new(),
        })
    }

    async fn local(&self, layout: Layout, capability: Capability) -> anyhow::Result<Backend> {
        self.client.refuse()?;
        if self.slots.is_zero() {
            return Err(usage("--slots 0 leaves nobody to search"));
        }
        let location = self.cache.store.location()?;
        let engine = self.slots.install(&self.engine, capability).await?;
        let capacity = self.slots.capacity(layout, std::slice::from_ref(&engine));
        let shutdown = CancellationToken::new();
        let coordinator = Coordinator::start(self.cache.open(&location).await, shutdown.clone());
        let name = engine.info().name.clone();
        let mut services = JoinSet::new();
        let address = add_own_worker(&mut services, coordinator, &[engine], capacity, &shutdown)?;
        let place = match capacity {
            Capacity { slots: 1, threads: 1, .. } => "on 1 slot".to_owned(),
            Capacity { slots: 1, threads, .. } => format!("on {threads} threads"),
            Capacity { slots, .. } => format!("on {slots} slots"),
        };
        let client = Client::connect(address).await?;
        Ok(Backend { client, engine: name, place, shutdown, services })
    }
}

impl Backend {
    /// Stops what runs in this process, engines included.
    pub async fn close(mut self) -> anyhow::Result<()> {
        drop(self.client);
        self.shutdown.cancel();
        while let Some(result) = self.services.join_next().await {
            result??;
        }
        Ok(())
    }
}

/// Awaits the start of a request, and tells the user if it takes a while.
pub async fn accepted<T>(request: impl Future<Output = T>) -> T {
    let mut request = pin!(request);
    if let Ok(accepted) = tokio::time::timeout(Duration::from_secs(2), &mut request).await {
        return accepted;
    }
    terminal::say("Waiting for a worker");
    request.await
}

/// Gives `coordinator` a worker in this process, and returns the address that the worker dials.
pub fn add_own_worker(
    services: &mut JoinSet<anyhow::Result<()>>,
    coordinator: Coordinator,
    engines: &[Installed],
    capacity: Capacity,
    shutdown: &CancellationToken,
) -> anyhow::Result<Address> {
    let (address, listener) = Address::in_process();
    let working =
        Worker::new("local".to_owned(), engines, capacity)?.run(address.clone(), shutdown.clone());
    services.spawn(async { Ok(coordinator.serve_in_process(listener).await?) });
    services.spawn(async { Ok(working.await?) });
    Ok(address)
}
