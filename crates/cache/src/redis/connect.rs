//! Finds the server that a [`RedisUrl`] means now. Nothing is remembered, neither a name's address
//! nor the sentinels' word, so connecting anew is all that it takes to follow a failover.

use std::collections::HashMap;
use std::io;

use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, RedisError, RedisResult, Value,
};
use tokio::task::JoinSet;

use super::url::{RedisUrl, Sentinels, authority};
use crate::store::PATIENCE;

impl RedisUrl {
    /// A connection whose every call has a short time-out.
    pub async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        match &self.sentinels {
            None => open(&self.server).await,
            Some(sentinels) => through_any(sentinels, &self.server).await,
        }
    }

    /// The same, but never to a replica. After a failover an address can still lead to the former
    /// primary, which answers reads with what it had.
    pub async fn connect_to_primary(&self) -> RedisResult<MultiplexedConnection> {
        match &self.sentinels {
            None => open_primary(&self.server).await,
            Some(_) => self.connect().await,
        }
    }
}

/// Asks all at once, so that a sentinel which hangs costs no time.
async fn through_any(
    sentinels: &Sentinels,
    server: &ConnectionInfo,
) -> RedisResult<MultiplexedConnection> {
    let mut attempts = JoinSet::new();
    for sentinel in &sentinels.all {
        let (sentinel, name, server) = (sentinel.clone(), sentinels.name.clone(), server.clone());
        attempts.spawn(async move {
            let found = through(&sentinel, &name, server).await;
            found.map_err(|cause| format!("the sentinel {}{cause}", authority(&sentinel)))
        });
    }
    let mut causes = Vec::new();
    while let Some(attempt) = attempts.join_next().await {
        match attempt.map_err(io::Error::other)? {
            Ok(connection) => return Ok(connection),
            Err(cause) => causes.push(cause),
        }
    }
    // A job logs its reason whenever the text changes.
    causes.sort();
    Err(failure(causes.join("; ")))
}

/// The error goes on a sentence that begins with the sentinel.
async fn through(
    sentinel: &ConnectionInfo,
    name: &str,
    server: ConnectionInfo,
) -> Result<MultiplexedConnection, String> {
    let mut question = redis::cmd("SENTINEL");
    question.arg("GET-MASTER-ADDR-BY-NAME").arg(name);
    let asking = async { question.query_async(&mut open(sentinel).await?).await };
    let named: Option<(String, u16)> = asking.await.map_err(|cause| format!(": {cause}"))?;
    let named = named.ok_or_else(|| format!(" knows no primary named {name}"))?;
    let mut address = server.addr().clone();
    if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
        &mut address
    {
        (*host, *port) = named;
    }
    let server = server.set_addr(address);
    // A sentinel may not have heard of the last failover yet.
    open_primary(&server).await.map_err(|cause| format!(" names {}: {cause}", authority(&server)))
}

async fn open_primary(server: &ConnectionInfo) -> RedisResult<MultiplexedConnection> {
    let mut connection = open(server).await?;
    // `ROLE` and `INFO` are among the commands that managed servers forbid.
    let facts: HashMap<String, Value> = match redis::cmd("HELLO").query_async(&mut connection).await
    {
        // A proxy may know no `HELLO`. If a replica is behind it, the first write will show that.
        Err(refusal) if matches!(refusal.code(), Some("NOPERM" | "ERR")) => HashMap::new(),
        answer => answer?,
    };
    match facts.get("role") {
        Some(Value::BulkString(role)) if role == b"replica" => {
            Err(failure("it is a read-only replica, and not the primary".into()))
        }
        _ => Ok(connection),
    }
}

async fn open(server: &ConnectionInfo) -> RedisResult<MultiplexedConnection> {
    // This fails only if a provider was chosen before, and any will do.
    #[allow(deprecated, reason = "the other provider needs more than a C compiler to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(PATIENCE))
        .set_response_timeout(Some(PATIENCE));
    Client::open(server.clone())?.get_multiplexed_async_connection_with_config(&config).await
}

fn failure(cause: String) -> RedisError {
    io::Error::other(cause).into()
}
