//! The handle through which a whole cache is read or cleared, while others go on using it.

use crate::key::Address;
use crate::redis::{RedisStore, Scan};
use crate::sqlite::FileAdmin;
use crate::store::{Bytes, Error};
use crate::{Entries, Key, ListedRecord, Location, record};

/// It has no source, so that nobody takes a server's broken pipe for that of their own output.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the cache {location}: {cause}")]
pub struct AdminError {
    location: String,
    cause: String,
}

/// An open cache. Nothing here creates, repairs or evicts, and every failure is returned.
#[derive(Debug)]
pub struct Admin {
    location: String,
    store: Store,
}

#[derive(Debug)]
enum Store {
    File(FileAdmin),
    Redis(RedisStore),
}

/// How far a walk has got, in either store.
#[derive(Debug)]
pub struct Walk {
    from: Option<i64>,
    scan: Scan,
}

impl Default for Walk {
    fn default() -> Self {
        Self { from: Some(i64::MIN), scan: Scan::default() }
    }
}

impl Admin {
    pub async fn open(location: &Location) -> Result<Self, AdminError> {
        let store = match location {
            Location::Off => Err(Error::Absent),
            Location::File(path) => FileAdmin::open(path).await.map(Store::File),
            Location::Redis(url) => RedisStore::connect(url, u64::MAX).await.map(Store::Redis),
        };
        let location = location.to_string();
        match store {
            Ok(store) => Ok(Self { location, store }),
            Err(error) => Err(AdminError { location, cause: error.to_string() }),
        }
    }

    /// The size that the cache's bound applies to.
    pub async fn bytes(&self) -> Result<u64, AdminError> {
        self.checked(match &self.store {
            Store::File(file) => file.bytes(),
            Store::Redis(redis) => redis.bytes().await,
        })
    }

    /// The next few records of a walk that meets each once, in no order and in bounded memory; a
    /// damaged one is `None`. Those that come or go meanwhile may be missed.
    pub async fn page(
        &self,
        walk: &mut Walk,
    ) -> Result<Option<Vec<Option<ListedRecord>>>, AdminError> {
        let read = |(address, bytes): (Address, Bytes)| ListedRecord::read(address, &bytes);
        Ok(self.next(walk).await?.map(|records| records.into_iter().map(read).collect()))
    }

    /// Shows each record of a whole walk.
    pub async fn visit(
        &self,
        mut visit: impl FnMut(Option<ListedRecord>),
    ) -> Result<(), AdminError> {
        let mut walk = Walk::default();
        while let Some(page) = self.page(&mut walk).await? {
            page.into_iter().for_each(&mut visit);
        }
        Ok(())
    }

    /// What each of these chess keys holds.
    pub async fn lookup(&self, keys: &[Key]) -> Result<Vec<Entries>, AdminError> {
        let addresses: Vec<_> = keys.iter().map(Key::address).collect();
        let records = self.checked(match &self.store {
            _ if keys.is_empty() => Ok(Vec::new()),
            Store::File(file) => file.read(addresses).await,
            Store::Redis(redis) => redis.read(&addresses).await,
        })?;
        Ok(keys.iter().zip(records).map(|(key, bytes)| record::decode(key, &bytes)).collect())
    }

    /// Visits the records, removes those that are `doomed`, and frees their room.
    pub async fn remove(
        &self,
        mut doomed: impl FnMut(Option<ListedRecord>) -> bool,
    ) -> Result<(), AdminError> {
        let mut walk = Walk::default();
        while let Some(mut records) = self.next(&mut walk).await? {
            records.retain(|(address, bytes)| doomed(ListedRecord::read(*address, bytes)));
            let addresses: Vec<_> = records.into_iter().map(|(address, _)| address).collect();
            self.checked(match &self.store {
                _ if addresses.is_empty() => Ok(()),
                Store::File(file) => file.remove(addresses).await,
                Store::Redis(redis) => redis.remove(&addresses).await,
            })?;
        }
        self.checked(match &self.store {
            Store::File(file) => file.tidy().await,
            Store::Redis(redis) => redis.tidy().await,
        })
    }

    async fn next(&self, walk: &mut Walk) -> Result<Option<Vec<(Address, Bytes)>>, AdminError> {
        self.checked(match &self.store {
            Store::File(file) => file.next(&mut walk.from).await,
            Store::Redis(redis) => redis.next(&mut walk.scan).await,
        })
    }

    fn checked<T>(&self, result: Result<T, Error>) -> Result<T, AdminError> {
        result.map_err(|error| AdminError {
            location: self.location.clone(),
            cause: error.to_string(),
        })
    }
}
