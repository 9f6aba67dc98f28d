//! Where an analysis came from.

use plygrid_api::BatchSettings;
use plygrid_model::{EngineId, GameKind, Reused};
use serde::Serialize;
use utoipa::ToSchema;

use crate::columns::columns;
use crate::{Game, Record};

/// Which engine analysed a batch, of which game, and how hard.
#[derive(Clone, Debug)]
pub struct Provenance {
    pub game: GameKind,
    pub engine: String,
    pub effort: String,
    /// Whether the games were searched for puzzles.
    pub puzzles: bool,
}

columns! {
    /// The engine that analysed a game, and how hard. Both are `null` if the game kept its evaluations.
    #[derive(Debug, Serialize, ToSchema)]
    pub struct Analyst<'a> {
        engine: Option<&'a str>,
        effort: Option<String>,
    }
}

impl<'a> Analyst<'a> {
    /// From an engine and its effort, if they are known.
    pub fn new(credit: Option<(&'a str, &str)>) -> Self {
        Self { engine: credit.map(|it| it.0), effort: credit.map(|it| it.1.to_owned()) }
    }

    pub(crate) fn credit(&self) -> Option<(&str, &str)> {
        self.engine.zip(self.effort.as_deref())
    }
}

impl Provenance {
    pub fn new(engine_title: &str, engine: &EngineId, settings: &BatchSettings) -> Self {
        let effort = settings.for_engine(engine).describe_effort();
        Self {
            game: settings.game,
            engine: engine.builtin_title(settings.game).unwrap_or_else(|| engine_title.to_owned()),
            effort,
            puzzles: settings.puzzles,
        }
    }

    /// The effort of one review, which also says what it took from the cache.
    pub(crate) fn effort_with(&self, reused: Reused) -> String {
        reused.describe(&self.effort, self.game)
    }

    /// The engine that analysed one game.
    pub fn engine_of<'a>(&'a self, record: &'a Record) -> &'a str {
        record.engine.as_deref().unwrap_or(&self.engine)
    }

    /// The same provenance, for only that game.
    pub fn for_record(&self, record: &Record) -> Self {
        Self { engine: self.engine_of(record).to_owned(), ..self.clone() }
    }

    pub(crate) fn analyst<'a>(&'a self, record: &'a Record, game: &Game) -> Analyst<'a> {
        let reused = game.reused();
        Analyst {
            engine: reused.map(|_| self.engine_of(record)),
            effort: reused.map(|reused| self.effort_with(reused)),
        }
    }
}
