//! Flags that several commands share.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, thread};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use plygrid_cache::{Cache, Location, RedisUrl};
use plygrid_drivers::{Installed, KataGoFiles, Settings};
use plygrid_model::{Capability, Limit, Nodes};
use plygrid_worker::Capacity;
use serde::de::{self, DeserializeOwned, IntoDeserializer};

use crate::container;
use crate::exit::usage;

/// What the process needs beside its engines.
const OWN_MEMORY_MB: u64 = 48;
/// Where the memory is not known, a spare slot may take this much.
const MODEST_SLOT_MB: u64 = 1024;

/// The first flag that has a value which is not the environment's. A variable may well be meant for
/// other commands.
pub fn first_typed<const N: usize>(flags: [(&'static str, bool); N]) -> Option<&'static str> {
    let variable = |flag: &str| format!("PLYGRID{}", flag[1..].replace('-', "_").to_uppercase());
    let typed = |&(flag, set): &(&str, bool)| set && env::var_os(variable(flag)).is_none();
    flags.into_iter().find(typed).map(|(flag, _)| flag)
}

/// Reads an enum by the names that it also has in HTTP.
pub fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: impl Into<PossibleValuesParser>,
) -> impl TypedValueParser<Value = T> {
    names
        .into()
        .try_map(|name| -> Result<T, de::value::Error> { T::deserialize(name.into_deserializer()) })
}

#[derive(Debug, clap::Args)]
pub struct LimitFlags {
    /// Stop a search after this many nodes
    #[arg(long, env = "PLYGRID_NODES", value_name = "N")]
    #[arg(value_parser = value_parser!(u64).range(1..=Limit::MAX_NODES))]
    nodes: Option<u64>,
    /// Stop a search at this depth, in plies
    #[arg(long, env = "PLYGRID_DEPTH", value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(Limit::MAX_DEPTH)))]
    depth: Option<u32>,
    /// Stop a search after this many milliseconds
    #[arg(long, env = "PLYGRID_MOVETIME", value_name = "MS")]
    #[arg(value_parser = value_parser!(u64).range(1..=Limit::MAX_MOVETIME_MS))]
    movetime: Option<u64>,
    /// Stop a Monte Carlo method after this many playouts or a network's visits, over all slots
    #[arg(long, env = "PLYGRID_PLAYOUTS", value_name = "N")]
    #[arg(value_parser = value_parser!(u64).range(1..=Limit::MAX_PLAYOUTS))]
    playouts: Option<u64>,
}

impl LimitFlags {
    pub fn limit(&self) -> Limit {
        let movetime = self.movetime.map(Duration::from_millis);
        Limit { nodes: self.nodes.map(Nodes), depth: self.depth, movetime, playouts: self.playouts }
    }
}

/// How the cores are best divided for a command, where the user has not said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A single-threaded slot for each core.
    ManySlots,
    /// One slot with every core: for the best move, an engine's own threads beat any split.
    OneSlot,
}

/// How this process runs engines.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Engines in this process")]
pub struct SlotFlags {
    /// Engines to run at once [default: as many as cores and memory allow]
    #[arg(long, env = "PLYGRID_SLOTS", value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(0..=4096))]
    slots: Option<u32>,
    /// Threads of each slot when it searches a single position [default: 1]
    #[arg(long, env = "PLYGRID_THREADS", value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,
    /// Hash table of each slot [default: 16]
    #[arg(long, env = "PLYGRID_HASH", value_name = "MB")]
    #[arg(value_parser = value_parser!(u32).range(1..=1 << 20))]
    hash: Option<u32>,
    /// A UCI option to set; may be repeated
    #[arg(long, env = "PLYGRID_ENGINE_OPTION", value_name = "NAME=VALUE", value_parser = option)]
    engine_option: Vec<(String, String)>,
    /// A folder of Syzygy tablebases, for exact endgame results; may be repeated
    #[arg(long, env = "PLYGRID_SYZYGY", value_name = "DIR")]
    syzygy: Vec<PathBuf>,
    /// A network for KataGo, which auto then takes for Go
    #[arg(long, env = "PLYGRID_KATAGO_MODEL", value_name = "FILE")]
    katago_model: Option<PathBuf>,
    /// KataGo's own settings [default: one thread for each slot]
    #[arg(long, env = "PLYGRID_KATAGO_CONFIG", value_name = "FILE", requires = "katago_model")]
    katago_config: Option<PathBuf>,
}

fn option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl SlotFlags {
    pub fn is_zero(&self) -> bool {
        self.slots == Some(0)
    }

    /// What the flags say, or else what the cores and the memory allow for `engines`.
    pub fn capacity(&self, layout: Layout, engines: &[Installed]) -> Capacity {
        let (by_cores, threads) = self.by_cores(layout);
        let each: u64 = engines.iter().map(Installed::memory_mb).sum();
        let fit = |memory: u64| {
            u32::try_from(memory.saturating_sub(OWN_MEMORY_MB) / each.max(1)).unwrap_or(u32::MAX)
        };
        let limit = container::memory_limit_mb();
        let room = limit.into_iter().chain(container::available_memory_mb()).min().map(fit);
        let capacity = |slots| {
            let spare = room.map_or(each <= MODEST_SLOT_MB, |room| room > slots);
            Capacity { slots, threads, spare }
        };
        let Some((limit, fit)) = limit.zip(limit.map(fit)) else { return capacity(by_cores) };
        let slots = self.slots.unwrap_or(by_cores.min(fit.max(1)));
        if slots > fit {
            tracing::warn!(
                "a slot needs about {each} MB, and the limit of {limit} MB has room for {fit}"
            );
        } else if slots < by_cores {
            tracing::info!("the limit of {limit} MB has room for {slots} slots of about {each} MB");
        }
        capacity(slots)
    }

    /// The slots, and the threads of each.
    fn by_cores(&self, layout: Layout) -> (u32, u32) {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let cores = u32::try_from(cores).unwrap_or(u32::MAX);
        match (self.slots, self.threads, layout) {
            (Some(slots), threads, _) => (slots, threads.unwrap_or(1)),
            (None, threads, Layout::OneSlot) => (1, threads.unwrap_or(cores)),
            (None, Some(threads), _) => ((cores / threads).max(1), threads),
            (None, None, _) => (cores, 1),
        }
    }

    /// The first of these flags that the user typed.
    pub fn given(&self) -> Option<&'static str> {
        first_typed([
            ("--slots", self.slots.is_some()),
            ("--threads", self.threads.is_some()),
            ("--syzygy", !self.syzygy.is_empty()),
            ("--katago-model", self.katago_model.is_some()),
            ("--hash", self.hash.is_some()),
            ("--engine-option", !self.engine_option.is_empty()),
        ])
    }

    /// Finds and inspects an engine. `auto` is the best installed that has the `capability`.
    pub async fn install(&self, choice: &str, capability: Capability) -> anyhow::Result<Installed> {
        let choice = match (choice, capability) {
            ("auto", Capability::GoSearch) if self.katago_model.is_some() => "katago",
            ("auto", Capability::GoSearch | Capability::Builtin) => "builtin",
            _ => choice,
        };
        self.find(choice, self.engine_option.clone()).await
    }

    /// Finds the engines that a worker offers. `auto` is the best installed and the built-in one.
    pub async fn install_all(&self, choices: &[String]) -> anyhow::Result<Vec<Installed>> {
        let mut engines: Vec<Installed> = Vec::new();
        let builtin = choices.iter().any(|choice| choice == "auto").then_some("builtin");
        let katago = builtin.and(self.katago_model.as_ref()).map(|_| "katago");
        for choice in choices.iter().map(String::as_str).chain(builtin).chain(katago) {
            // Beside other engines, the options are meant for those that speak UCI.
            let plain = !Installed::is_uci(choice) && (choices.len() > 1 || builtin.is_some());
            let options = if plain { Vec::new() } else { self.engine_option.clone() };
            let engine = self.find(choice, options).await?;
            if engines.iter().all(|other| other.info().id != engine.info().id) {
                engines.push(engine);
            }
        }
        Ok(engines)
    }

    async fn find(
        &self,
        choice: &str,
        options: Vec<(String, String)>,
    ) -> anyhow::Result<Installed> {
        let default = Settings::default();
        let hash_mb = self.hash.unwrap_or(default.hash_mb);
        let katago = self
            .katago_model
            .clone()
            .map(|model| KataGoFiles { model, config: self.katago_config.clone() });
        let settings =
            Settings { hash_mb, options, syzygy: self.syzygy.clone(), katago, ..default };
        let choice = choice.to_owned();
        Ok(tokio::task::spawn_blocking(move || Installed::find(&choice, &settings)).await??)
    }
}

// URLs are parsed here and not by clap, which would repeat a password in its error.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Cache")]
pub struct StoreFlags {
    /// Where evaluated positions are kept: off, a file or redis://HOST:PORT
    /// [default: the --redis server, else a file in your cache folder]
    #[arg(
        long,
        global = true,
        env = "PLYGRID_CACHE",
        hide_env_values = true,
        value_name = "WHERE"
    )]
    cache: Option<String>,
    /// A Redis 7 or Valkey server, which jobs need: redis://HOST:PORT, or
    /// redis+sentinel://HOST:PORT,HOST:PORT/NAME
    #[arg(long, global = true, env = "PLYGRID_REDIS", hide_env_values = true, value_name = "URL")]
    redis: Option<String>,
}

impl StoreFlags {
    pub fn is_default(&self) -> bool {
        self.cache.is_none() && self.redis.is_none()
    }

    pub fn redis(&self) -> anyhow::Result<Option<RedisUrl>> {
        let redis = self.redis.as_deref().map(str::parse).transpose();
        redis.map_err(|cause| usage(format_args!("--redis: {cause}")))
    }

    pub fn location(&self) -> anyhow::Result<Location> {
        let redis = self.redis()?;
        if let Some(text) = &self.cache {
            return text.parse().map_err(|cause| usage(format_args!("--cache: {cause}")));
        }
        let file =
            || Some(Location::File(dirs::cache_dir()?.join("plygrid").join("positions.sqlite")));
        Ok(redis.map(Location::Redis).or_else(file).unwrap_or_else(|| {
            tracing::warn!("there is no cache folder, so nothing is cached; give --cache FILE");
            Location::Off
        }))
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Cache")]
pub struct CacheFlags {
    #[command(flatten)]
    pub store: StoreFlags,
    /// The most that the cache may hold [default: 1024]
    #[arg(long, env = "PLYGRID_CACHE_SIZE", value_name = "MB")]
    #[arg(value_parser = value_parser!(u64).range(1..=1 << 30))]
    cache_size: Option<u64>,
}

impl CacheFlags {
    const DEFAULT_MB: u64 = 1024;

    pub fn is_off(&self) -> bool {
        self.store.cache.as_ref().is_some_and(|text| matches!(text.parse(), Ok(Location::Off)))
    }

    /// The first flag that the user typed about a cache of this process's own.
    pub fn given(&self) -> Option<&'static str> {
        first_typed([
            ("--cache", self.store.cache.is_some() && !self.is_off()),
            ("--cache-size", self.cache_size.is_some()),
            ("--redis", self.store.redis.is_some()),
        ])
    }

    pub async fn open(&self, location: &Location) -> Cache {
        Cache::open(location, self.cache_size.unwrap_or(Self::DEFAULT_MB) << 20).await
    }
}
