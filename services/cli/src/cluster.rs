//! The cluster that `uci` and `gtp` can play with in place of the built-in engine.

use std::num::NonZero;

use plygrid_api::{Address, Client, ClientError, PositionQuery, Updates};

use crate::exit::refuse;
use crate::flags::first_typed;
use crate::remote::{ClientFlags, LOCAL_ONLY};

#[derive(Debug, clap::Args)]
pub struct ClusterFlags {
    /// Play with the cluster of this coordinator, not with the built-in engine
    #[arg(long, env = "PLYGRID_SERVER", value_name = "URL")]
    server: Option<Address>,
    #[command(flatten)]
    client: ClientFlags,
    /// With --server, an engine on offer there
    #[arg(long, env = "PLYGRID_ENGINE", default_value = "auto", value_name = "NAME")]
    engine: String,
    /// With --server, the most slots that one search uses
    #[arg(long, env = "PLYGRID_WIDTH", value_name = "N")]
    width: Option<NonZero<u32>>,
    /// With --server, `off` leaves its cache alone. The built-in engine never uses one
    #[arg(long, env = "PLYGRID_CACHE", hide_env_values = true, value_name = "off")]
    cache: Option<String>,
}

/// A coordinator, and what every request to it says.
#[derive(Debug)]
pub struct Cluster {
    client: Client,
    engine: String,
    width: Option<NonZero<u32>>,
    use_cache: bool,
}

impl Cluster {
    /// Starts `query`, with the engine, the width and the cache that the flags ask for.
    pub async fn ask(&self, query: &PositionQuery) -> Result<Updates, ClientError> {
        let mut query = query.clone();
        query.engine.clone_from(&self.engine);
        query.width = self.width;
        query.use_cache = self.use_cache;
        self.client.analyse_position(&query).await
    }
}

impl ClusterFlags {
    /// `None` without `--server`. `local` is a flag that was typed, and is only for playing alone.
    pub async fn connect(&self, local: Option<&str>) -> anyhow::Result<Option<Cluster>> {
        let is_off = self.cache.as_deref() == Some("off");
        let cache = first_typed([("--cache", self.cache.is_some() && !is_off)]);
        refuse(cache, "can only be off here; a cache belongs to `plygrid serve`")?;
        let Some(address) = &self.server else {
            self.client.refuse()?;
            let other_engine = !matches!(self.engine.as_str(), "auto" | "builtin");
            let flags = [("--engine", other_engine), ("--width", self.width.is_some())];
            refuse(first_typed(flags), "needs --server; alone, this is the built-in engine")?;
            return Ok(None);
        };
        refuse(local, LOCAL_ONLY)?;
        let (client, engine) = (self.client.connect(address).await?, self.engine.clone());
        Ok(Some(Cluster { client, engine, width: self.width, use_cache: !is_off }))
    }
}
