//! Which results answer a request, and which ones a position keeps.

use plygrid_model::{Effort, Evaluation, Limit, Nodes};

/// The most entries that one position keeps.
const MAX_ENTRIES: usize = 8;

/// Time that was spread over more than this many times the lines is worth too little to each.
const MAX_DILUTION: usize = 4;

/// What one search of all root moves found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// [`Limit::NONE`] for a search that was interrupted, which counts only by what it reached.
    pub asked: Limit,
    pub effort: Effort,
    pub evaluation: Evaluation,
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
        self.lines() >= need.lines && (self.reached(need.limit) || self.was_asked_for(need))
    }

    /// A search stops at its first bound, so reaching one is enough.
    fn reached(&self, limit: Limit) -> bool {
        limit.nodes.is_some_and(|nodes| self.evaluation.nodes >= nodes)
            || limit.depth.is_some_and(|depth| self.evaluation.depth >= depth)
    }

    /// Whether a search for `need` would have stopped no later than this one.
    fn was_asked_for(&self, need: &Need) -> bool {
        fn no_sooner<T: Ord>(asked: Option<T>, needed: Option<T>) -> bool {
            asked.is_none_or(|asked| needed.is_some_and(|needed| asked >= needed))
        }
        let diluted = self.asked.movetime.is_some() && self.lines() > MAX_DILUTION * need.lines;
        !self.asked.is_none()
            && !diluted
            && (self.effort == Effort::Even || need.effort == Effort::Adaptive)
            && no_sooner(self.asked.nodes, need.limit.nodes)
            && no_sooner(self.asked.depth, need.limit.depth)
            && no_sooner(self.asked.movetime, need.limit.movetime)
    }

    /// Whether this answers every need that `other` does.
    fn beats(&self, other: &Self) -> bool {
        self.lines() >= other.lines()
            && self.evaluation.nodes >= other.evaluation.nodes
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

#[cfg(test)]
mod tests;
