//! Looks for the short mates that an engine's pruning can hide, where that is cheap beside its search.

use std::sync::atomic::AtomicBool;

use plygrid_chess_engine::{Engine, Judge, Request};
use plygrid_model::{Evaluation, Limit, Nodes, Score};

use super::keep_best;
use crate::Query;

/// Mates in so many moves are looked for after a search of so many nodes, if either side leads by
/// so many centipawns. Each row is meant to cost a small part of that search's time.
const SWEEPS: [(u16, Nodes, u32); 3] =
    [(3, Nodes(1_000_000), 0), (3, Nodes(80_000), 300), (2, Nodes(40_000), 0)];
/// How many of an ordinary engine's nodes one of a neural engine's counts for.
const SLOW_NODE: u64 = 250;
/// A sweep gives up after so many of its own nodes.
const MOST_NODES: u64 = 500_000;

pub struct MateFinder {
    has_slow_nodes: bool,
    /// Made on first use. It remembers nothing between sweeps.
    engine: Option<Engine>,
}

impl MateFinder {
    pub fn new(has_slow_nodes: bool) -> Self {
        Self { has_slow_nodes, engine: None }
    }

    /// Puts the mates that `found` lacks among its lines. `query.only` lists every candidate.
    pub fn correct(&mut self, query: &Query, found: &mut Evaluation, stop: &AtomicBool) {
        let Some(moves) = self.reach(found) else { return };
        let request = Request {
            anchor: query.root.anchor(),
            moves: query.root.moves(),
            limit: Limit::nodes(MOST_NODES),
            lines: query.lines,
            only: query.only,
        };
        let new = || Engine::new(1).with_judge(Judge::HandWritten);
        let mates = self.engine.get_or_insert_with(new).short_mates(&request, moves.into(), stop);
        for mate in mates {
            let said = found.lines.iter().position(|line| line.root_move() == mate.root_move());
            match said {
                Some(said) if found.lines[said].score == mate.score => {}
                Some(said) => found.lines[said] = mate,
                None => found.lines.push(mate),
            }
        }
        keep_best(&mut found.lines, query.lines);
    }

    /// The longest mate that is worth looking for, in moves.
    fn reach(&self, found: &Evaluation) -> Option<u16> {
        let weight = if self.has_slow_nodes { SLOW_NODE } else { 1 };
        let nodes = Nodes(found.nodes.0.saturating_mul(weight));
        let (lead, news) = match found.best().score {
            Score::Cp(cp) => (cp.unsigned_abs(), u16::MAX),
            Score::Mate(moves) | Score::Mated(moves) => (u32::MAX, moves.saturating_sub(1)),
        };
        let (moves, ..) = SWEEPS.into_iter().find(|sweep| nodes >= sweep.1 && lead >= sweep.2)?;
        Some(moves.min(news)).filter(|&moves| moves > 0)
    }
}
