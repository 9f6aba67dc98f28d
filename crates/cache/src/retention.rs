//! What stays in a full cache.
//!
//! The latest records always stay, so a full cache takes new work. An older record is *settled*,
//! and the settled record of least *worth* goes first. Its worth is the count of nodes that the
//! cache had ever been given when it was written, plus a lead in proportion to its own nodes.
//!
//! So equal searches leave oldest first, and one of a thousand times the nodes outlasts about a
//! thousand cachefuls of the others. No clock is involved, and reading writes nothing.

use plygrid_model::Nodes;

/// The most records that one write settles or evicts, so that lowering the bound stalls nobody.
pub(crate) const TIDY_STEP: u32 = 2048;

/// Few records are smaller, so a cache holds no more than its size divided by this.
const SMALL_RECORD_BYTES: f64 = 128.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Retention {
    /// The room for records, with all that the store spends on each.
    pub bytes: i64,
}

impl Retention {
    pub fn new(bytes: u64) -> Self {
        Self { bytes: i64::try_from(bytes).unwrap_or(i64::MAX) }
    }

    /// How much is written after a record before it is settled.
    pub fn recent_bytes(self) -> i64 {
        self.bytes / 8
    }

    /// The nodes that a cacheful of records like this one would hold.
    pub fn lead(self, nodes: Nodes) -> f64 {
        nodes.0 as f64 * (self.bytes as f64 / SMALL_RECORD_BYTES)
    }
}
