//! Keeps a label on every position that follows from the labels of its children, cycles and all.
//!
//! A label must be worse than the child's label that it comes from, so that no cycle can hold itself
//! up. There is then just one right labelling, whatever the order of the changes that led to it.
//! Mending it takes time only for the positions that a change affects (Ramalingam and Reps, 1996).

use std::collections::BinaryHeap;

use crate::tree::{Id, Node};

/// Greater labels are better, and none is the worst.
#[derive(Debug)]
pub(crate) struct Labels<L>(Vec<Option<L>>);

impl<L> Default for Labels<L> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<L: Copy + Ord> Labels<L> {
    pub fn get(&self, id: Id) -> Option<L> {
        self.0[id as usize]
    }

    /// Makes every label what `derive` says, given that only those of the `doubtful` are not.
    /// `on_change` hears of each position whose label may have changed.
    pub fn mend(
        &mut self,
        nodes: &[Node],
        doubtful: impl IntoIterator<Item = Id>,
        derive: impl Fn(&Self, Id) -> Option<L>,
        mut on_change: impl FnMut(Id),
    ) {
        self.0.resize(nodes.len(), None);
        let urgency = |labels: &Self, id| {
            let (held, due) = (labels.get(id), derive(labels, id));
            (held != due).then_some((held.max(due), id))
        };
        let mut queue: BinaryHeap<_> =
            doubtful.into_iter().filter_map(|id| urgency(self, id)).collect();
        while let Some((key, id)) = queue.pop() {
            let (held, due) = (self.get(id), derive(self, id));
            if held == due || held.max(due) != key {
                continue;
            }
            // A label that was too good goes altogether, with all that rests on it, before the
            // right one is found.
            self.0[id as usize] = if due > held { due } else { None };
            on_change(id);
            let affected = nodes[id as usize].parents().chain((due < held).then_some(id));
            queue.extend(affected.filter_map(|id| urgency(self, id)));
        }
    }
}
