//! Where an analysis came from.

use std::borrow::Cow;

use plygrid_api::{BatchSettings, v1};
use plygrid_model::{EngineId, GameKind};

use crate::{GameOutcome, Reviewed};

/// Who analysed the games, as what, and how hard.
#[derive(Clone, Debug)]
pub struct Provenance {
    pub game: GameKind,
    pub engine: String,
    pub effort: String,
}

impl Provenance {
    /// For one game, whose effort also says what it took from the cache.
    pub fn of(&self, outcome: &GameOutcome) -> Cow<'_, Self> {
        let reused = match outcome {
            GameOutcome::Analysed(Reviewed::Chess(_, review), _) => review.reused,
            GameOutcome::Analysed(Reviewed::Go(_, review), _) => review.reused,
            GameOutcome::Kept(_) | GameOutcome::Rejected(_) => Default::default(),
        };
        match reused.positions {
            0 => Cow::Borrowed(self),
            _ => Cow::Owned(Self {
                effort: reused.describe(&self.effort, self.game),
                ..self.clone()
            }),
        }
    }

    pub fn new(engine: &v1::Engine, settings: &BatchSettings) -> Self {
        Self {
            game: settings.game,
            engine: engine.title.clone(),
            effort: settings.for_engine(&EngineId::new(engine.identity.as_str())).describe_effort(),
        }
    }
}
