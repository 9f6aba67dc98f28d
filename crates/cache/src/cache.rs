//! The handle through which results are looked up and stored.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use plygrid_model::Nodes;

use crate::link::{Access, Link};
use crate::store::{Bytes, Error, Store, Swap};
use crate::{Admin, AdminError, Entries, Entry, Key, Location, record};

/// The most swaps in one transaction or script, during which a store serves nobody else.
const SWAPS_AT_ONCE: usize = 256;

/// A lost swap means that another writer improved the position, which cannot go on for long.
const MAX_ATTEMPTS: usize = 100;

/// A cheap handle on the cache. No call fails: while the store is out of order, all keys are empty.
#[derive(Clone, Debug)]
pub struct Cache(Option<Arc<Link>>);

impl Cache {
    /// Opens a cache of at most `max_bytes`. If it cannot be used, this warns, and goes on trying
    /// in the background. A process should open a file once and clone the handle.
    pub async fn open(location: &Location, max_bytes: u64) -> Self {
        Self(Link::open(location, max_bytes).await)
    }

    /// A cache that holds nothing.
    pub fn off() -> Self {
        Self(None)
    }

    /// Whether the store is in order, unless the cache is off.
    pub fn is_up(&self) -> Option<bool> {
        self.0.as_ref().map(|link| link.store().is_some())
    }

    /// What each key holds, in one round trip.
    pub async fn lookup(&self, keys: &[Key]) -> Vec<Entries> {
        keys.iter()
            .zip(self.read(keys).await)
            .map(|(key, bytes)| record::decode(key, &bytes))
            .collect()
    }

    /// A record for each key, which is empty where there is none.
    pub(crate) async fn read(&self, keys: &[Key]) -> Vec<Bytes> {
        let mut records = Vec::new();
        if let Some((link, store)) = self.connection().filter(|_| !keys.is_empty()) {
            let result = store.read(keys.iter().map(Key::address).collect()).await;
            records = link.report(&store, Access::Read, result).unwrap_or_default();
        }
        records.resize(keys.len(), Bytes::new());
        records
    }

    /// Offers entries, in order, and returns what the key of each holds after all of them.
    ///
    /// An entry is dropped if a held one answers the need that it was searched for. Callers who
    /// adopt what is returned therefore agree with each other, and with later look-ups.
    pub async fn store(&self, entries: Vec<(Key, Entry)>) -> Vec<Entries> {
        let count = entries.len();
        if let Some((link, store)) = self.connection().filter(|_| count > 0) {
            let result = merge(&store, entries).await;
            if let Some(held) = link.report(&store, Access::Write, result) {
                return held;
            }
        }
        vec![Entries::default(); count]
    }

    /// Writes a record that cost `nodes`, unless `stays` makes something of the one that is there.
    pub(crate) async fn replace<T>(
        &self,
        key: &Key,
        record: Bytes,
        nodes: Nodes,
        stays: impl Fn(&[u8]) -> Option<T>,
    ) -> Option<T> {
        let (link, store) = self.connection()?;
        let (address, nodes, mut expected) = (key.address(), nodes.max(Nodes(1)), Bytes::new());
        for _ in 0..MAX_ATTEMPTS {
            let swap = Swap { address, expected, record: record.clone(), nodes };
            let swapped = link.report(&store, Access::Write, store.swap(vec![swap]).await)?;
            expected = swapped.conflicts.into_iter().next()??;
            if let Some(held) = stays(&expected) {
                return Some(held);
            }
        }
        None
    }

    /// Opens the same store for a walk through all of it.
    pub async fn admin(&self) -> Result<Admin, AdminError> {
        Admin::open(self.0.as_ref().map_or(&Location::Off, |link| &link.location)).await
    }

    fn connection(&self) -> Option<(&Link, Arc<Store>)> {
        let link = self.0.as_deref()?;
        Some((link, link.store()?))
    }
}

/// The entries offered for one key, on their way into its record.
struct Update {
    key: Key,
    offered: Vec<Entry>,
    /// The record as last seen. Guessing at first that there is none saves most writes a read.
    seen: Bytes,
    merged: Entries,
}

impl Update {
    /// Merges the offers into the record last seen, and returns the swap if that changes it.
    fn swap(&mut self) -> Option<Swap> {
        self.merged = record::decode(&self.key, &self.seen);
        let mut changed = false;
        for entry in &self.offered {
            changed |= self.merged.offer(entry);
        }
        changed.then(|| Swap {
            address: self.key.address(),
            expected: mem::take(&mut self.seen),
            record: record::encode(&self.key, &self.merged),
            nodes: self.merged.nodes().max(Nodes(1)),
        })
    }
}

async fn merge(store: &Store, entries: Vec<(Key, Entry)>) -> Result<Vec<Entries>, Error> {
    let mut updates = Vec::new();
    let mut places = HashMap::with_capacity(entries.len());
    let mut order = Vec::with_capacity(entries.len());
    for (key, entry) in entries {
        let place = *places.entry(key.clone()).or_insert(updates.len());
        if place == updates.len() {
            let merged = Entries::default();
            updates.push(Update { key, offered: Vec::new(), seen: Bytes::new(), merged });
        }
        updates[place].offered.push(entry);
        order.push(place);
    }
    for chunk in updates.chunks_mut(SWAPS_AT_ONCE) {
        apply(store, chunk.iter_mut().collect()).await?;
    }
    Ok(order.into_iter().map(|place| updates[place].merged.clone()).collect())
}

async fn apply(store: &Store, mut pending: Vec<&mut Update>) -> Result<(), Error> {
    for _ in 0..MAX_ATTEMPTS {
        let (swaps, swapping): (Vec<_>, Vec<_>) =
            pending.drain(..).filter_map(|update| Some((update.swap()?, update))).unzip();
        if swaps.is_empty() {
            break;
        }
        for (update, conflict) in swapping.into_iter().zip(store.swap(swaps).await?.conflicts) {
            if let Some(found) = conflict {
                update.seen = found;
                pending.push(update);
            }
        }
    }
    Ok(())
}
