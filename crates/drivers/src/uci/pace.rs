//! Foresees how long a search will take, so that the driver need not wake up while it runs.
//!
//! An engine writes most of its lines in the first moments of a search, and waking up for each costs
//! more than all else that the driver does. No result depends on any of this.

use std::time::Duration;

use plygrid_model::{Limit, Nodes};

/// Nobody waits for the interim results of a search that ends this soon.
const BRIEF: Duration = Duration::from_millis(200);
/// The share of the expected time for which the output is left unread. An engine that ends sooner
/// stands idle for the rest of it.
const UNREAD: f64 = 0.6;
const LONGEST_UNREAD: Duration = Duration::from_millis(15);
/// What is left of a record speed after each slower search.
const FADING: f64 = 0.93;

#[derive(Debug, Default)]
pub struct Pace {
    /// In nodes a second, of late.
    fastest: f64,
}

impl Pace {
    /// For how long a search's output can be left unread, if it is a brief one.
    pub fn unread(&self, limit: Limit) -> Option<Duration> {
        let nodes = limit.nodes.filter(|nodes| limit == Limit::nodes(nodes.0))?;
        let expected = Duration::try_from_secs_f64(nodes.0 as f64 / self.fastest).ok()?;
        (expected < BRIEF).then(|| expected.mul_f64(UNREAD).min(LONGEST_UNREAD))
    }

    pub fn note(&mut self, nodes: Nodes, took: Duration) {
        self.fastest = (nodes.0 as f64 / took.as_secs_f64().max(1e-6)).max(self.fastest * FADING);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_brief_search_of_a_known_length_is_left_alone() {
        let mut pace = Pace::default();
        assert_eq!(pace.unread(Limit::nodes(1000)), None);
        pace.note(Nodes(1_000_000), Duration::from_secs(1));
        assert_eq!(pace.unread(Limit::nodes(10_000)), Some(Duration::from_millis(6)));
        assert_eq!(pace.unread(Limit::nodes(100_000)), Some(LONGEST_UNREAD));
        for limit in [Limit::nodes(1_000_000), Limit { depth: Some(1), ..Limit::nodes(1000) }] {
            assert_eq!(pace.unread(limit), None);
        }
    }
}
