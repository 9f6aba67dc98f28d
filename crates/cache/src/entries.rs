//! Which results answer a request, and which ones a position keeps.

use plygrid_model::{Effort, Evaluation, Limit, Nodes, Score};

/// The most entries that one position keeps.
const MAX_ENTRIES: usize = 8;

/// What one search of all root moves found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// [`Limit::NONE`] for a search that was interrupted, which counts only by what it reached.
    pub asked: Limit,
    pub effort: Effort,
    pub evaluation: Evaluation,
    /// The score of the second best move, if a search without the best has found it.
    pub runner_up: Option<Score>,
}

/// What a request wants to know about a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    pub limit: Limit,
    pub effort: Effort,
    /// At most the number of legal moves, or nothing ever answers.
    pub lines: usize,
}

/// The entries of one position, of which none beats another, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entries(Vec<Entry>);

impl Entry {
    fn lines(&self) -> usize {
        self.evaluation.lines.len()
    }

    fn is_complete(&self) -> bool {
        self.lines() > 0 && self.evaluation.lines.iter().all(|line| !line.pv.is_empty())
    }

    fn searched_for(&self) -> Need {
        Need { limit: self.asked, effort: self.effort, lines: self.lines() }
    }

    fn answers(&self, need: &Need) -> bool {
        self.lines() >= need.lines && (self.reached(need) || self.was_asked_for(need))
    }

    /// Whether `spent`, spread over this entry's lines, gave each as much as `needed` would give
    /// each of `lines`.
    fn covers(&self, spent: u128, needed: u128, lines: usize) -> bool {
        spent * lines as u128 >= needed * self.lines() as u128
    }

    fn covers_nodes(&self, spent: Nodes, needed: Nodes, lines: usize) -> bool {
        self.covers(spent.0.into(), needed.0.into(), lines)
    }

    /// A search stops at its first bound, so reaching one is enough.
    fn reached(&self, &Need { limit, lines, .. }: &Need) -> bool {
        limit.nodes.is_some_and(|nodes| self.covers_nodes(self.evaluation.nodes, nodes, lines))
            || limit.depth.is_some_and(|depth| self.evaluation.depth >= depth)
    }

    /// Whether a search for `need` would have stopped no later than this one.
    fn was_asked_for(&self, &Need { limit, effort, lines }: &Need) -> bool {
        fn no_sooner<T>(
            asked: Option<T>,
            needed: Option<T>,
            covers: impl Fn(T, T) -> bool,
        ) -> bool {
            asked.is_none_or(|asked| needed.is_some_and(|needed| covers(asked, needed)))
        }
        let asked = self.asked;
        !asked.is_none()
            && (self.effort == Effort::Even || effort == Effort::Adaptive)
            && no_sooner(asked.nodes, limit.nodes, |a, n| self.covers_nodes(a, n, lines))
            && no_sooner(asked.depth, limit.depth, |a, n| a >= n)
            && no_sooner(asked.movetime, limit.movetime, |a, n| {
                self.covers(a.as_nanos(), n.as_nanos(), lines)
            })
    }

    /// Whether this answers every need that `other` does.
    fn beats(&self, other: &Self) -> bool {
        self.lines() >= other.lines()
            && self.covers_nodes(self.evaluation.nodes, other.evaluation.nodes, other.lines())
            && self.evaluation.depth >= other.evaluation.depth
            && (other.asked.is_none() || self.answers(&other.searched_for()))
    }
}

impl Entries {
    /// The oldest entry that is good enough, so that an answer lasts as long as its entry does.
    pub fn answering(&self, need: &Need) -> Option<&Entry> {
        self.iter().find(|entry| entry.answers(need))
    }

    /// The deepest entry with at least `lines` lines.
    pub fn best(&self, lines: usize) -> Option<&Entry> {
        self.iter()
            .filter(|entry| entry.lines() >= lines)
            .max_by_key(|entry| (entry.evaluation.depth, entry.evaluation.nodes))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds entries of version 1, which count only by what they reached.
    pub fn with_v1(mut self, v1: Self) -> Self {
        for entry in v1 {
            let entry = Entry { asked: Limit::NONE, ..entry };
            if !self.iter().any(|held| held.beats(&entry)) {
                self.0.push(entry);
            }
        }
        self
    }

    /// Entries as they were kept, unless one lacks the line or move that callers rely on.
    pub(crate) fn restore(entries: Vec<Entry>) -> Option<Self> {
        entries.iter().all(Entry::is_complete).then_some(Self(entries))
    }

    /// What searching all of this again would cost.
    pub fn nodes(&self) -> Nodes {
        self.iter().map(|entry| entry.evaluation.nodes).sum()
    }

    /// Adds `new` unless a held entry makes it needless, and says whether it did. The first answer
    /// to a need stays, even against a luckier one, because somebody may have used it.
    pub(crate) fn offer(&mut self, new: &Entry) -> bool {
        let need = new.searched_for();
        if !new.is_complete() || self.iter().any(|held| held.answers(&need) || held.beats(new)) {
            return false;
        }
        self.0.retain(|held| !new.beats(held));
        if self.0.len() >= MAX_ENTRIES
            && let Some(cheapest) = (0..self.0.len()).min_by_key(|&i| self.0[i].evaluation.nodes)
        {
            self.0.remove(cheapest);
        }
        self.0.push(new.clone());
        true
    }
}

impl IntoIterator for Entries {
    type Item = Entry;
    type IntoIter = std::vec::IntoIter<Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[cfg(test)]
mod tests;
