//! What whole runs of chess positions found. A key keeps the first that it is given.

use plygrid_model::Finding;

use crate::record::{decode_run, encode_run};
use crate::{Cache, Key};

impl Cache {
    /// What each of these [`Key::task`] keys holds, in one round trip.
    pub async fn lookup_runs(&self, keys: &[Key]) -> Vec<Option<Vec<Finding>>> {
        keys.iter().zip(self.read(keys).await).map(|(key, bytes)| decode_run(key, &bytes)).collect()
    }

    /// Offers `found`, and returns what the key held already, if it did.
    pub async fn store_run(&self, key: &Key, found: &[Finding]) -> Option<Vec<Finding>> {
        let nodes = found.iter().map(|found| found.spent).sum();
        self.replace(key, encode_run(key, found), nodes, |held| decode_run(key, held)).await
    }
}
