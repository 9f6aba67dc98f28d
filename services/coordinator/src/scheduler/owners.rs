//! How much of the fleet each token holds, so that many requests get no more than one.

use std::collections::HashMap;

use super::Owner;

/// The lower it is, the sooner its owner is served: the fewest slots, then the longest wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Standing {
    pub held: usize,
    last_served: u64,
}

/// It has an entry for each token that has been used, and those are few.
#[derive(Debug, Default)]
pub(super) struct Owners {
    standings: HashMap<Owner, Standing>,
    served: u64,
}

impl Owners {
    pub fn standing(&self, owner: &Owner) -> Standing {
        self.standings.get(owner).copied().unwrap_or_default()
    }

    pub fn take_slot(&mut self, owner: &Owner) {
        self.served += 1;
        let standing = self.standings.entry(owner.clone()).or_default();
        *standing = Standing { held: standing.held + 1, last_served: self.served };
    }

    pub fn give_back_slot(&mut self, owner: &Owner) {
        if let Some(standing) = self.standings.get_mut(owner) {
            standing.held -= 1;
        }
    }
}
