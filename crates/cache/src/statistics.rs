//! The results of playouts. A key holds one, which gives way only to one of more playouts.

use plygrid_model::{Candidate, MoveText, Nodes, Ownership, Statistics, Tally};

use crate::record::{seal, unseal};
use crate::{Cache, Key};

/// About what a playout costs in chess nodes, by which a full cache decides what stays.
const NODES_IN_A_PLAYOUT: u64 = 100;
/// The same for a visit by a network, which is the kind of search that has ownership.
const NODES_IN_A_VISIT: u64 = 1000;

/// The line, the playouts, and the sums of wins, draws and leads.
type StoredCandidate<'a> = (Vec<&'a str>, u64, [f64; 3]);

fn encode(key: &Key, found: &Statistics) -> Vec<u8> {
    fn stored(Candidate { pv, tally }: &Candidate) -> StoredCandidate<'_> {
        (
            pv.iter().map(MoveText::as_str).collect(),
            tally.playouts,
            [tally.wins, tally.draws, tally.lead],
        )
    }
    seal(key, found.candidates.iter().map(stored).collect(), vec![found.ownership.to_bytes()])
}

pub(crate) fn decode(key: &Key, bytes: &[u8]) -> Option<Statistics> {
    let candidate = |(pv, playouts, [wins, draws, lead]): StoredCandidate<'_>| {
        let pv: Vec<_> = pv.into_iter().map(|text| text.parse().ok()).collect::<Option<_>>()?;
        let tally = Tally { playouts, wins, draws, lead };
        (!pv.is_empty() && tally.is_possible()).then_some(Candidate { pv, tally })
    };
    let (stored, ownership) = unseal::<_, Vec<u8>>(key, bytes)?;
    let candidates: Vec<_> = stored.into_iter().map(candidate).collect::<Option<_>>()?;
    let ownership = Ownership::from_bytes(&ownership.concat())?;
    (!candidates.is_empty()).then_some(Statistics { ownership, ..Statistics::new(candidates) })
}

impl Cache {
    /// What each of these keys holds, in one round trip.
    pub async fn lookup_statistics(&self, keys: &[Key]) -> Vec<Option<Statistics>> {
        keys.iter().zip(self.read(keys).await).map(|(key, bytes)| decode(key, &bytes)).collect()
    }

    /// Offers `found`, and returns what stays in its place, if anything does.
    pub async fn store_statistics(&self, key: &Key, found: &Statistics) -> Option<Statistics> {
        let each = if found.ownership.is_empty() { NODES_IN_A_PLAYOUT } else { NODES_IN_A_VISIT };
        let nodes = Nodes(found.playouts().saturating_mul(each));
        let better =
            |held: &[u8]| decode(key, held).filter(|held| held.playouts() >= found.playouts());
        self.replace(key, encode(key, found), nodes, better).await
    }
}
