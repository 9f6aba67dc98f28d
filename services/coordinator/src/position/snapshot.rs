//! A search at one moment, and how a client sees it.

use plygrid_api::{Eval, ScoredLine, Update};
use plygrid_model::{Evaluation, Found, Nodes, Side};

use super::request::Request;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Snapshot {
    pub found: Found,
    pub is_final: bool,
    pub cached: bool,
    pub slots: usize,
}

impl Snapshot {
    pub fn cached(found: Found, is_final: bool) -> Self {
        Self { found, is_final, cached: true, slots: 0 }
    }

    /// What to show of it to a client that has been `shown` an evaluation from the cache.
    pub fn after(self, shown: Option<&Self>) -> Option<Self> {
        match shown.filter(|shown| !self.surpasses(shown)) {
            None => Some(self),
            Some(shown) => self.is_final.then(|| Self { is_final: true, ..shown.clone() }),
        }
    }

    /// A search ends early on a mate that it proves, which is then better at any depth.
    fn surpasses(&self, shown: &Self) -> bool {
        self.evaluation().zip(shown.evaluation()).is_none_or(|(ours, theirs)| {
            ours.depth > theirs.depth
                || (self.is_final && (ours.depth == theirs.depth || ours.best().score.is_mate()))
        })
    }

    fn evaluation(&self) -> Option<&Evaluation> {
        if let Found::Evaluations(all) = &self.found { all.first() } else { None }
    }

    pub fn to_update(&self, request: &Request) -> Update {
        let query = &request.query;
        let mut update = Update::default();
        update.engine = Some(request.engine.title.clone());
        update.is_final = self.is_final;
        update.cached = self.cached;
        update.slots = u32::try_from(self.slots).unwrap_or(u32::MAX);
        let lines = self.found.lines();
        update.depth = lines.first().map_or(0, |pv| pv.len() as u32);
        let mut evals = Vec::new();
        match &self.found {
            Found::Evaluations(all) => {
                let is_whites_turn = query.position.is_first_players_turn();
                let mover = if is_whites_turn { Side::White } else { Side::Black };
                for found in all {
                    update.depth = found.depth;
                    update.nodes = found.nodes;
                    evals.extend(found.lines.iter().map(|line| Eval::Score(line.score.of(mover))));
                }
            }
            Found::Findings(_) => {}
            Found::Statistics(found) => {
                update.playouts = found.playouts();
                update.nodes = Nodes(update.playouts);
                evals.extend(found.candidates.iter().map(|found| Eval::Sampled(found.tally)));
            }
            Found::Solutions(all) => {
                // The root is a node too.
                update.nodes = Nodes(1) + all.iter().map(|found| Nodes(found.nodes)).sum();
                update.games = all.iter().fold(0, |sum, found| sum.saturating_add(found.games));
                evals.extend(all.iter().map(|found| Eval::Solved(found.value)));
            }
        }
        let wanted = if query.lines == 0 { usize::MAX } else { query.lines };
        let line = |(eval, pv)| ScoredLine { eval, pv: query.position.legal_prefix(pv) };
        update.lines = evals.into_iter().zip(lines).take(wanted).map(line).collect();
        update
    }
}
