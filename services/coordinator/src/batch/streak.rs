//! Tells an engine that fails on some games from one that fails on all.

use plygrid_records::{Flaw, Game, GameOutcome};
use tonic::Status;

use super::analyser::GameError;
use crate::error::Error;

/// After this many games in a row, the fault is the engine's and not the games'.
const HOPELESS: usize = 10;

/// Why the engine failed on each game since the last that it analysed.
#[derive(Debug, Default)]
pub(crate) struct Streak(Vec<String>);

impl Streak {
    pub fn analysed(&mut self) {
        self.0.clear();
    }

    /// The error says why there is no use in going on.
    pub fn failed(&mut self, cause: &str) -> Result<(), String> {
        self.0.push(cause.to_owned());
        if self.0.len() < HOPELESS {
            Ok(())
        } else {
            Err(format!("{HOPELESS} games in a row: {cause}"))
        }
    }

    /// Takes in the answer of [`super::Analyser::settle`].
    pub fn note(&mut self, outcome: &GameOutcome, engine_failed: bool) -> Result<(), String> {
        match outcome {
            GameOutcome::Rejected(flaw) if engine_failed => return self.failed(&flaw.message),
            GameOutcome::Analysed(..) => self.analysed(),
            _ => {}
        }
        Ok(())
    }

    pub fn causes(&self) -> &[String] {
        &self.0
    }

    /// At the end of a client's games, of which so many were analysed.
    pub fn conclude(&self, analysed: u64) -> Result<(), Status> {
        let cause = self.0.last().filter(|_| analysed == 0);
        cause.map_or(Ok(()), |cause| {
            Err(Status::aborted(format!("no game could be analysed: {cause}")))
        })
    }
}

pub(crate) fn giving_up(cause: String) -> Status {
    Status::aborted(format!("giving up after {cause}"))
}

impl super::Analyser {
    /// The outcome of a game that starts at `line`, and whether it is the engine's fault.
    pub async fn settle(&self, game: Game, line: u64) -> Result<(GameOutcome, bool), Error> {
        let rejected = |message| GameOutcome::Rejected(Flaw { line, message });
        Ok(match self.review(&game.played()).await {
            Ok((review, cost)) => match GameOutcome::analysed(game, review, cost) {
                Some(outcome) => (outcome, false),
                None => (rejected("the review is not this game's".to_owned()), true),
            },
            Err(GameError::Unsupported(message)) => (rejected(message), false),
            Err(GameError::Engine(message)) => (rejected(message), true),
            Err(GameError::Halt(error)) => return Err(error),
        })
    }
}
