//! Searches every position of one game of Go, from the cache or on the fleet.

use futures_util::future::try_join_all;
use plygrid_api::{Cost, Position};
use plygrid_cache::Key;
use plygrid_go::review::{Assessment, Basis, Review};
use plygrid_model::{
    Candidate, Found, GameKind, Growth, Nodes, Policy, Probe, Statistics, Transit, Work,
};

use super::game::{Analyser, GameError};

/// One seed for all, so that a position's search depends on nothing but the position.
const SEED: u64 = 0;

impl Analyser {
    pub(super) async fn review_go(
        &self,
        game: &plygrid_go::Position,
    ) -> Result<(Review, Cost), GameError> {
        let (length, skipped) = (game.moves().len(), self.plies.start);
        if skipped >= length && (length, skipped) != (0, 0) {
            return Ok(Default::default());
        }
        let moves = &game.moves()[skipped..length.min(self.plies.end)];
        // Boards are large, so each is made again when it is needed rather than held.
        let positions = || positions(game, skipped).take(moves.len() + 1);
        let uses_cache = self.cache.is_up().is_some();
        let key = |position: Position| {
            let subject = position.sampling_key(SEED, Policy::Guided, &[]);
            Key::sampled(GameKind::Go, &self.engine.id, &subject)
        };
        let keys: Vec<_> = if uses_cache { positions().map(key).collect() } else { Vec::new() };
        let mut held = self.cache.lookup_statistics(&keys).await.into_iter();
        let assessing = positions().enumerate().map(|(index, position)| {
            let known = held.next().flatten().and_then(|held| self.assess(&position, &held));
            let (in_transit, key) = (Transit::from(&position), keys.get(index));
            async move {
                match known {
                    Some(known) => Ok((known, false)),
                    None => {
                        let searching = self.search_go(game, skipped + index, in_transit, key);
                        searching.await.map(|found| (found, true))
                    }
                }
            }
        });
        let assessing: Vec<_> = assessing.collect();
        let (assessments, searched): (Vec<_>, Vec<_>) =
            try_join_all(assessing).await?.into_iter().unzip();
        let searches = searched.into_iter().filter(|&searched| searched).count() as u64;
        let positions = assessments.len() as u64;
        let nodes = Nodes(searches * self.playouts());
        let cost = Cost { positions, cache_hits: positions - searches, nodes };
        self.metrics.analysed_game(cost, uses_cache);
        Ok((Review::new(skipped, moves, &assessments), cost))
    }

    fn playouts(&self) -> u64 {
        self.limit.playouts.unwrap_or(1)
    }

    /// Searches the position after `ply` moves.
    async fn search_go(
        &self,
        game: &plygrid_go::Position,
        ply: usize,
        in_transit: Transit,
        key: Option<&Key>,
    ) -> Result<Assessment, GameError> {
        let growth = Growth {
            fresh: Some(SEED),
            policy: Policy::Guided,
            playouts: self.playouts(),
            only: Vec::new(),
            heard: Vec::new(),
            branches: 0,
        };
        let outcome = self.queue.run(Work::Probe(in_transit, Probe::Grow(growth))).await?;
        let Found::Statistics(found) = outcome.map_err(GameError::Engine)? else {
            return Err(GameError::Engine("a worker answered another question".to_owned()));
        };
        let position = Position::from(game.after_moves(ply));
        let found = mended(&position, found, self.playouts());
        let own = self.assess(&position, &found);
        let own =
            own.ok_or_else(|| GameError::Engine("a worker answered with illegal moves".into()))?;
        let Some(key) = key else { return Ok(own) };
        // Taking the cache's word, as the next run will, keeps that run's output equal to this one's.
        let held = self.cache.store_statistics(key, found).await;
        Ok(self.assess(&position, &held).unwrap_or(own))
    }

    /// `None` unless there are enough playouts and all lines can be played.
    fn assess(&self, position: &Position, found: &Statistics) -> Option<Assessment> {
        let Position::Go(go) = position else { return None };
        let is_legal = |found: &Candidate| position.legal_prefix(&found.pv).len() == found.pv.len();
        let is_sound = found.playouts() >= self.playouts() && found.candidates.iter().all(is_legal);
        let basis = if self.engine.name == "builtin" { Basis::Playouts } else { Basis::Network };
        Assessment::of(found, go.turn(), basis).filter(|_| is_sound)
    }
}

/// The positions from that after `first` moves on, each with the side to move that did move.
fn positions(game: &plygrid_go::Position, first: usize) -> impl Iterator<Item = Position> {
    let next = |position: &plygrid_go::Position| {
        let (mut next, ply) = (position.clone(), position.moves().len());
        let &(colour, m) = game.moves().get(ply)?;
        next.play(colour, m).ok()?;
        next.set_turn(game.moves().get(ply + 1).map_or(game.turn(), |next| next.0));
        Some(next)
    };
    std::iter::successors(Some(game.after_moves(first)), next).map(Position::from)
}

/// Cuts lines where they stop being legal. KataGo may also report fewer visits than it made, which
/// go to the best move at its own means, or the next run would take the answer for too short.
fn mended(position: &Position, mut found: Statistics, playouts: u64) -> Statistics {
    found.candidates.retain_mut(|candidate| {
        candidate.pv = position.legal_prefix(&candidate.pv);
        !candidate.pv.is_empty()
    });
    let missing = playouts.saturating_sub(found.playouts());
    let best = found.candidates.iter_mut().max_by_key(|candidate| candidate.tally.playouts);
    if let Some(Candidate { tally, .. }) = best.filter(|_| missing > 0) {
        let [wins, draws, lead] = [tally.wins, tally.draws, tally.lead].map(|sum| tally.mean(sum));
        tally.playouts += missing;
        let count = tally.playouts as f64;
        (tally.wins, tally.draws, tally.lead) = (wins * count, draws * count, lead * count);
    }
    found
}
