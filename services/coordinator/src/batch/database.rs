//! Answers a question to an uploaded file of chess games, which takes no worker.

use plygrid_database::DatabaseError;
use plygrid_input::{Input, ReadError, Selection};
use plygrid_model::GameKind;

use super::unpacking::{BATCH_INPUT, Inspected, while_wanted};
use crate::access::Turn;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};

/// The most that such a file may have as it is sent.
pub(crate) const MAX_DATABASE_BYTES: usize = 64 << 20;

/// Leave to have one such file in memory, with the counts that come of it.
pub(crate) struct DatabaseTurn {
    batch: Turn,
    reading: Turn,
}

impl DatabaseTurn {
    pub async fn take(context: &Context) -> Result<Self> {
        let batch = context.limits.begin_batch()?;
        Ok(Self { batch, reading: context.limits.uploads.reading.take().await })
    }

    /// Has `answer` read the file on one thread, for as long as this call is waited for. The
    /// turn that comes back is to be held for as long as the answer is in memory.
    pub async fn ask<T: Send + 'static>(
        self,
        name: &str,
        file: Inspected,
        selection: Selection,
        answer: impl FnOnce(&Input, &dyn Fn() -> bool) -> Result<T, DatabaseError> + Send + 'static,
    ) -> Result<(T, Turn)> {
        if let Some(other) = file.game.filter(|&game| game != GameKind::Chess) {
            let cause = format!("these are games of {}, and this is only for chess", other.title());
            return Err(Error::invalid("body", cause));
        }
        let selection =
            Selection { game: Some(GameKind::Chess), takes_analyses: true, ..selection };
        let input = Input::sent(name, file.bytes, selection, BATCH_INPUT);
        let answering = while_wanted(move |is_wanted| {
            let Self { batch, reading: _reading } = self;
            answer(&input, is_wanted).map(|answer| (answer, batch))
        });
        answering.await?.map_err(refusal)
    }
}

fn refusal(error: DatabaseError) -> Error {
    match error {
        DatabaseError::NoGames { cause } => {
            Error::invalid("body", cause.as_deref().unwrap_or("the file holds no games"))
        }
        DatabaseError::NoEvaluations => {
            Error::invalid("body", "none of these games has evaluations; have them analysed first")
        }
        DatabaseError::Read(ReadError::Excess { excess, .. }) => {
            Error::new(ErrorKind::TooLarge, excess).in_field("body")
        }
        DatabaseError::Read(cause) => Error::internal(cause),
    }
}
