//! Reads a client's files into stored games, and takes those into a batch.

use std::borrow::Cow;
use std::io;
use std::ops::ControlFlow;

use plygrid_api::{Answer, BatchSettings, Position};
use plygrid_input::{Bounds, Chosen, ReadError, Selection, Stream};
use plygrid_records::part::StoredGame;
use plygrid_records::{ExistingEvals, Flaw, Game, GameOutcome, Record};

use super::{Analyser, InputGame, Submission};

/// Which games to take from a client's files, and how to analyse them.
#[derive(Clone, Debug)]
pub struct BatchSpec {
    /// Of the input, for people.
    pub name: String,
    pub settings: BatchSettings,
    /// Its kind of game and its overrides give way to those of the `settings`.
    pub selection: Selection,
    pub existing_evals: ExistingEvals,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreGamesError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("cannot write the output")]
    Write(#[from] io::Error),
}

impl BatchSpec {
    /// Hands every chosen game to `take`, until that fails or the games are no longer wanted.
    pub(crate) fn read<'a>(
        &self,
        bounds: Bounds,
        is_wanted: &dyn Fn() -> bool,
        files: impl IntoIterator<Item = Result<Stream<'a>, ReadError>>,
        mut take: impl FnMut(Record, Result<Game, Flaw>) -> io::Result<()>,
    ) -> Result<Chosen, StoreGamesError> {
        let BatchSettings { game, overrides, .. } = self.settings;
        let selection = Selection { game: Some(game), overrides, ..self.selection.clone() };
        let mut taken = Ok(());
        let chosen = selection.read_within(bounds, is_wanted, files, |record, game| {
            taken = take(record, game);
            if taken.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(taken.map(|()| chosen)?)
    }

    /// Puzzles need searches, whatever evaluations a game has.
    fn keeps_evals(&self) -> bool {
        self.existing_evals == ExistingEvals::Keep && !self.settings.puzzles
    }

    /// A game of the input as it is kept until its analysis.
    pub(crate) fn to_stored(&self, record: &Record, game: Result<Game, Flaw>) -> StoredGame {
        match game {
            Err(flaw) => StoredGame::new(record, GameOutcome::Rejected(flaw)),
            Ok(game) if self.keeps_evals() && game.has_evals() => {
                StoredGame::new(record, GameOutcome::Kept(game))
            }
            Ok(game) => StoredGame::waiting(record, game),
        }
    }
}

/// A game from a file, with its place there.
pub(crate) struct FileGame(Record, Game);

impl InputGame<FileGame> {
    pub fn restore(stored: StoredGame) -> io::Result<Self> {
        let is_waiting = stored.is_waiting();
        Ok(match stored.restore()? {
            (record, GameOutcome::Kept(game)) if is_waiting => {
                Self::Pending(FileGame(record, game))
            }
            settled => Self::Done(settled),
        })
    }
}

impl Submission for FileGame {
    type Outcome = (Record, GameOutcome);

    fn played(&self) -> Cow<'_, Position> {
        Cow::Owned(self.1.played())
    }

    fn outcome(self, answer: Answer, _: &Analyser) -> Self::Outcome {
        let Self(record, game) = self;
        let rejected = |message| GameOutcome::Rejected(Flaw { line: record.line, message });
        let outcome = match answer {
            Answer::Analysed(review, cost) => GameOutcome::analysed(game, review, cost)
                .unwrap_or_else(|| rejected("the review is not this game's".to_owned())),
            Answer::Rejected(message) => rejected(message),
        };
        (record, outcome)
    }
}
