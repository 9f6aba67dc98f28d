//! Keeps a store connected, and reports each outage once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tracing::{debug, info, warn};

use crate::Location;
use crate::store::{Error, Store};

const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_secs(4))
    .without_max_times();

/// A write that works shows that reads do, but not the reverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
}

#[derive(Debug)]
pub(crate) struct Link {
    pub location: Location,
    max_bytes: u64,
    state: Mutex<State>,
    me: Weak<Self>,
}

#[derive(Debug, Default)]
struct State {
    /// `None` while reconnecting, so that no call waits for a store that is known to be down.
    store: Option<Arc<Store>>,
    /// What has to work for the outage to be over. A nearly full disk accepts a connection and
    /// then fails again, which is no news.
    outage: Option<Access>,
}

impl Link {
    pub async fn open(location: &Location, max_bytes: u64) -> Option<Arc<Self>> {
        if matches!(location, Location::Off) {
            return None;
        }
        let (location, state) = (location.clone(), Mutex::default());
        let link = Arc::new_cyclic(|me| Self { location, max_bytes, state, me: me.clone() });
        match link.connect().await {
            Ok(store) => link.state().store = Some(store),
            Err(error) => link.lose(&mut link.state(), Access::Read, &error),
        }
        Some(link)
    }

    pub fn store(&self) -> Option<Arc<Store>> {
        self.state().store.clone()
    }

    /// Takes note of how a call to `store` went.
    pub fn report<T>(
        &self,
        store: &Arc<Store>,
        access: Access,
        result: Result<T, Error>,
    ) -> Option<T> {
        let mut state = self.state();
        // A late result from a connection that was given up says nothing about the present one.
        if state.store.as_ref().is_some_and(|current| Arc::ptr_eq(current, store)) {
            match &result {
                Err(error) => self.lose(&mut state, access, error),
                Ok(_) if state.outage.take_if(|failed| access >= *failed).is_some() => {
                    info!("the cache {} is back", self.location);
                }
                Ok(_) => {}
            }
        }
        result.ok()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn connect(&self) -> Result<Arc<Store>, Error> {
        Ok(Arc::new(match &self.location {
            Location::Off => return Err(Error::Absent),
            Location::File(path) => Store::file(path, self.max_bytes).await?,
            Location::Redis(url) => Store::redis(url, self.max_bytes).await?,
        }))
    }

    fn lose(&self, state: &mut State, access: Access, error: &Error) {
        if state.outage.is_none() {
            warn!("going on without the cache {}: {error}", self.location);
        }
        *state = State { store: None, outage: state.outage.max(Some(access)) };
        tokio::spawn(reconnect(self.me.clone()));
    }
}

/// Tries until it succeeds or the last handle on the cache is gone.
async fn reconnect(link: Weak<Link>) {
    for pause in BACKOFF.build() {
        tokio::time::sleep(pause).await;
        let Some(link) = link.upgrade() else { return };
        match link.connect().await {
            Ok(store) => return link.state().store = Some(store),
            Err(error) => debug!("the cache {} is still out of order: {error}", link.location),
        }
    }
}
