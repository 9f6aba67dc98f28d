//! Searches every position of one game of Go, from the cache or on the fleet.

use plygrid_api::{Cost, GameReview, Position};
use plygrid_cache::Key;
use plygrid_go::review::{Assessment, Review};
use plygrid_model::{
    Basis, Candidate, EncodedPosition, Found, GameKind, Growth, Nodes, Ownership, Policy, Reused,
    SearchStep, Statistics, Work,
};

use super::memo::Task;
use super::{Analyser, GameError};
use crate::scheduler::Meter;

/// One seed for all, so that a position's search depends on nothing but the position.
const SEED: u64 = 0;

impl Analyser {
    pub(super) async fn review_go(
        &self,
        game: &plygrid_go::Position,
    ) -> Result<(GameReview, Cost), GameError> {
        if self.skips_all(game.moves().len()) {
            return Ok((GameReview::Go(Review::default()), Cost::default()));
        }
        // Boards are large, so each is made again when it is needed rather than held.
        let positions = || game.reviewed(self.settings.plies.clone()).map(Position::from);
        let meter = self.progress.begin(positions().count());

        let keys = positions().take_while(|_| self.reuses_deeper()).map(|at| self.tree_key(&at));
        let keys: Vec<_> = keys.collect();
        let mut held = self.cache.lookup_statistics(&keys).await.into_iter();
        let (mut assessments, mut tasks) = (Vec::new(), Vec::new());
        let mut reused = Reused::default();
        for position in positions() {
            let enough = held.next().flatten().filter(|held| held.playouts() >= self.playouts());
            let held = enough.filter(|held| is_legal(&position, held));
            let known = held.as_ref().and_then(|held| self.assess(&position, held));
            match held.filter(|_| known.is_some()) {
                Some(held) => reused.add(held.playouts()),
                None => {
                    let encoded = EncodedPosition::from(&position);
                    tasks.push(TreeSearch { analyser: self, encoded, meter: &meter });
                }
            }
            assessments.push(known);
        }

        meter.advance(reused.positions);
        let count = assessments.len() as u64;
        let mut cost = Cost { positions: count, cache_hits: count, nodes: Nodes(0) };
        let mut answers = self.memo.answer(&tasks).await?.into_iter();
        for (assessment, position) in assessments.iter_mut().zip(positions()) {
            let Some(found) = assessment.is_none().then(|| answers.next()).flatten() else {
                continue;
            };
            *assessment = self.assess(&position, &found.answer);
            if !found.is_cached {
                cost.cache_hits -= 1;
                cost.nodes += Nodes(found.answer.playouts());
            }
        }
        let assessments: Option<Vec<_>> = assessments.into_iter().collect();
        let assessments = assessments.ok_or_else(no_move)?;
        let review =
            Review::new(game, self.settings.plies.start, &assessments, self.settings.basis);
        Ok((GameReview::Go(Review { reused, ..review }), cost))
    }

    fn playouts(&self) -> u64 {
        self.settings.limit.playouts.unwrap_or(1)
    }

    /// That of the searches. KataGo has a network even in a batch that is reviewed as by playouts.
    fn basis(&self) -> Basis {
        if self.engine.capabilities.playouts { self.settings.basis } else { Basis::Network }
    }

    /// Where the largest tree search of a position is kept, whoever asked for it.
    fn tree_key(&self, position: &Position) -> Key {
        let subject = position.sampling_key(SEED, self.basis(), Policy::Guided, &[]);
        Key::sampled(GameKind::Go, &self.engine.id, &subject)
    }

    fn assess(&self, position: &Position, found: &Statistics) -> Option<Assessment> {
        let Position::Go(go) = position else { return None };
        let assessment = Assessment::of(found, go.turn(), self.basis())?;
        Some(match self.settings.basis {
            Basis::Network => assessment,
            Basis::Playouts => Assessment { ownership: Ownership::default(), ..assessment },
        })
    }
}

/// The search of one position.
struct TreeSearch<'a> {
    analyser: &'a Analyser,
    encoded: EncodedPosition,
    meter: &'a Meter,
}

impl TreeSearch<'_> {
    fn position(&self) -> Position {
        Position::try_from(&self.encoded).expect("the text was made from a position")
    }
}

impl Task for TreeSearch<'_> {
    type Answer = Statistics;

    fn describe(&self) -> String {
        let playouts = self.analyser.playouts();
        let judge = match self.analyser.basis() {
            Basis::Playouts => plygrid_go::REVISION.to_string(),
            Basis::Network => format!("network {}", plygrid_go::NETWORK_REVISION),
        };
        format!("{judge} {SEED} {playouts} {}", self.encoded.text)
    }

    fn admits(&self, found: &Statistics) -> bool {
        is_legal(&self.position(), found)
    }

    async fn search(&self) -> Result<Statistics, GameError> {
        let growth = Growth::alone(SEED, self.analyser.basis(), self.analyser.playouts());
        let work = Work::Step(self.encoded.clone(), SearchStep::Grow(growth));
        let Found::Statistics(mut found) = self.analyser.run(work.into(), Some(self.meter)).await?
        else {
            return Err(no_move());
        };
        let position = self.position();
        // A tree knows the simple ko rule, so a line may run into a longer repetition.
        found.candidates.retain_mut(|candidate| {
            candidate.pv = position.legal_prefix(&candidate.pv);
            !candidate.pv.is_empty()
        });
        if found.candidates.is_empty() {
            return Err(no_move());
        }
        let key = self.analyser.tree_key(&position);
        self.analyser.cache.store_statistics(&key, &found).await;
        Ok(found)
    }

    fn skip(&self) {
        self.meter.advance(1);
    }
}

fn no_move() -> GameError {
    GameError::Engine("a worker answered with no legal move".to_owned())
}

fn is_legal(position: &Position, found: &Statistics) -> bool {
    let is_legal = |found: &Candidate| position.legal_prefix(&found.pv).len() == found.pv.len();
    let points = if let Position::Go(go) = position { go.board().points().count() } else { 0 };
    found.candidates.iter().all(is_legal) && [0, points].contains(&found.ownership.shares().len())
}
