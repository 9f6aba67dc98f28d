//! The games that a client sends in `AnalyseGames`, and the messages that answer them.

use std::iter;

use plygrid_api::{GameReview, Position, SentGames, v1};
use plygrid_go::sgf::Overrides;

use crate::{Flaw, Flaws, Game, Notation, Provenance, ReadOptions};

/// The games of one message, which are parsed only as they are taken.
pub type Games = Box<dyn Iterator<Item = Result<SentGame, Flaw>> + Send>;

#[derive(Debug)]
pub struct SentGame {
    pub played: Position,
    /// `None` if only its moves were sent.
    recorded: Option<Game>,
}

pub fn read(games: v1::analyse_games_request::Games, overrides: Overrides) -> Games {
    let options = ReadOptions { overrides, ..ReadOptions::default() };
    let notation = Notation::of(games.kind());
    match games.try_into() {
        Ok(SentGames::Text(text)) => Box::new((notation.read_string)(text).map(move |raw| {
            let game = raw.map_err(|cause| Flaw::new(0, cause))?.parse(options)?;
            Ok(SentGame { played: game.played(), recorded: Some(game) })
        })),
        Ok(SentGames::Moves(played)) => {
            Box::new(iter::once(Ok(SentGame { played, recorded: None })))
        }
        Err(invalid) => Box::new(iter::once(Err(Flaw::new(0, invalid)))),
    }
}

impl SentGame {
    /// Leaves the index and the cost for the caller to fill in.
    ///
    /// # Panics
    /// If `review` is not of [`Self::played`].
    pub fn answer(self, review: GameReview, provenance: &Provenance) -> v1::AnalysedGame {
        let Some(mut game) = self.recorded else { return review.into() };
        assert!(game.attach_review(review), "the review is of another game");
        let Flaws { fault, warnings } = game.flaws();
        let text = game.annotate(provenance, false).unwrap_or_default();
        let review = game.take_review().expect("it was just attached");
        v1::AnalysedGame {
            fault: fault.map(Into::into),
            warnings: warnings.into_iter().map(Into::into).collect(),
            ..review.with_text(text)
        }
    }
}
