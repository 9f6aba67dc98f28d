//! The list of coordinators in Redis, in which each renews its own entry and finds the others.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::LazyLock;
use std::time::Duration;

use plygrid_api::Token;
use redis::Script;
use ring::{digest, hmac};
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{PeerSettings, Peers, watcher};
use crate::error::{Error, Result};
use crate::redis_link::RedisLink;

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("directory.lua")));
const KEY: &str = "plygrid:coordinators:1";
const RENEW_EVERY: Duration = Duration::from_secs(1);
const LAPSE_SECONDS: u64 = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    id: u64,
    address: String,
    /// A digest of the storage's identity.
    storage: Vec<u8>,
    /// A peer is shown the workers' token. The signature proves that it has that already, so that
    /// to write to Redis is not enough to be told it.
    signature: Vec<u8>,
}

/// What the coordinators of one cluster have in common.
struct Cluster {
    storage: Vec<u8>,
    key: hmac::Key,
}

impl Cluster {
    fn new(storage: &[u8], token: Option<&Token>) -> Self {
        let secret = [storage, token.map_or(&[], Token::secret)].concat();
        Self {
            storage: digest::digest(&digest::SHA256, storage).as_ref().to_vec(),
            key: hmac::Key::new(hmac::HMAC_SHA256, &secret),
        }
    }

    fn entry(&self, id: u64, address: String) -> Entry {
        let signature = hmac::sign(&self.key, format!("{id} {address}").as_bytes());
        Entry { id, address, storage: self.storage.clone(), signature: signature.as_ref().to_vec() }
    }

    /// Says what is wrong with a coordinator that is not of this cluster.
    fn admit(&self, Entry { id, address, storage, signature }: &Entry) -> Result<(), &'static str> {
        if *storage != self.storage {
            return Err(
                "has another --storage; give both the same, or each a Redis database of its own",
            );
        }
        hmac::verify(&self.key, format!("{id} {address}").as_bytes(), signature)
            .map_err(|_| "has another --worker-token")
    }
}

/// Keeps this coordinator listed, and watches the others that are. `storage` is a secret that only
/// those with the same storage know.
pub(crate) async fn meet(peers: Peers, settings: PeerSettings, storage: Vec<u8>) -> Infallible {
    let cluster = Cluster::new(&storage, settings.token.as_ref());
    let own = cluster.entry(peers.own_id, settings.advertised.to_string());
    let redis = RedisLink::new(settings.redis.clone());
    let mut watchers = JoinSet::new();
    // To drop a guard tells its watcher that the peer is no longer listed.
    let mut known: HashMap<u64, Option<DropGuard>> = HashMap::new();
    let mut watched = HashSet::new();
    loop {
        while let Some(Ok(id)) = watchers.try_join_next() {
            watched.remove(&id);
        }
        // Jobs and the cache report a Redis that fails.
        if let Ok(entries) = renew(&redis, &own).await {
            known.retain(|id, _| entries.iter().any(|entry| entry.id == *id));
            for entry in entries.into_iter().filter(|entry| entry.id != own.id) {
                match cluster.admit(&entry) {
                    Ok(()) if watched.insert(entry.id) => {
                        let unlisted = CancellationToken::new();
                        known.insert(entry.id, Some(unlisted.clone().drop_guard()));
                        let (peers, settings) = (peers.clone(), settings.clone());
                        watchers.spawn(async move {
                            watcher::watch(&peers, &settings, entry.id, &entry.address, &unlisted)
                                .await;
                            entry.id
                        });
                    }
                    Err(fault) if known.insert(entry.id, None).is_none() => {
                        let Entry { address, .. } = entry;
                        tracing::warn!(
                            "the coordinator at {address:.200} shares this Redis, but {fault}. \
                             The two share no workers"
                        );
                    }
                    _ => {}
                }
            }
        }
        sleep(RENEW_EVERY).await;
    }
}

async fn renew(redis: &RedisLink, own: &Entry) -> Result<Vec<Entry>> {
    let entry = serde_json::to_string(own).map_err(Error::internal)?;
    let mut call = SCRIPT.prepare_invoke();
    call.key(KEY).arg((own.id, entry, LAPSE_SECONDS));
    let listed: Vec<String> = redis
        .with(|mut connection| async move { call.invoke_async(&mut connection).await })
        .await?;
    Ok(listed.iter().filter_map(|entry| serde_json::from_str(entry).ok()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_counts_only_if_its_writer_has_the_storage_and_the_token() {
        let [ours, other] =
            ["our-token-0123456789", "other-token-0123456789"].map(|text| text.parse().unwrap());
        let cluster = Cluster::new(b"storage", Some(&ours));
        let entry_of = |cluster: &Cluster| cluster.entry(7, "http://a:1".to_owned());
        assert_eq!(cluster.admit(&entry_of(&cluster)), Ok(()));

        let fault = |entry| cluster.admit(&entry).unwrap_err();
        assert!(fault(entry_of(&Cluster::new(b"another", Some(&ours)))).contains("--storage"));
        assert!(
            fault(entry_of(&Cluster::new(b"storage", Some(&other)))).contains("--worker-token")
        );
        let redirected = Entry { address: "http://b:1".to_owned(), ..entry_of(&cluster) };
        assert!(cluster.admit(&redirected).is_err());
    }
}
