//! Lazy SMP: further threads search the same root, and help only by what they leave in the table.

use std::thread::{Builder, Scope};

use super::root::Root;
use super::{Memory, Searcher};

impl<'a> Searcher<'a, '_> {
    /// Starts a thread for each of `memories`. They end when this searcher is dropped.
    pub fn start_followers<'scope>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        root: &Root,
        memories: &'scope mut [Memory],
        max_depth: u32,
    ) where
        'a: 'scope,
    {
        for (index, memory) in memories.iter_mut().enumerate() {
            let shared = self.shared;
            let (budget, path, mut root) =
                (self.budget.follower(), self.path.clone(), root.clone());
            let follow = move || {
                let mut searcher = Searcher::new(shared, memory, budget, path);
                // Every other thread skips every other depth, so that they drift apart.
                for depth in (2..=max_depth).step_by(1 + index % 2) {
                    searcher.iterate(&mut root, depth);
                    if searcher.budget.is_spent() {
                        break;
                    }
                }
            };
            // If the system has no more threads to give, the search is only slower.
            if Builder::new().name("search".to_owned()).spawn_scoped(scope, follow).is_err() {
                break;
            }
        }
    }
}
