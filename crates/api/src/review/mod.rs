//! The games that can be reviewed, and the place of each in the messages of `AnalyseGames`.

mod chess;
mod go;

use plygrid_chess::Mainline;
use plygrid_model::{Flaw, GameKind, Reused, Verdict};

use crate::convert::InvalidField;
use crate::v1::analyse_games_request::Games;
use crate::{Position, v1};

/// The analysis of a game's moves.
#[derive(Clone, Debug, PartialEq)]
pub enum GameReview {
    Chess(plygrid_chess::review::Review),
    Go(plygrid_go::review::Review),
}

impl GameReview {
    /// The games that a batch can be of.
    pub const KINDS: [GameKind; 2] = [GameKind::Chess, GameKind::Go];

    /// Those of [`Self::KINDS`] that `fit`, as a message names them: `chess or Go`.
    pub fn titles(fit: impl Fn(GameKind) -> bool) -> String {
        let games = Self::KINDS.into_iter().filter(|&game| fit(game));
        games.map(GameKind::title).collect::<Vec<_>>().join(" or ")
    }

    /// Its message, with the annotated `text` of its game.
    pub fn with_text(self, text: String) -> v1::AnalysedGame {
        match self {
            Self::Chess(review) => v1::AnalysedGame { pgn: text, ..review.into() },
            Self::Go(review) => v1::AnalysedGame { sgf: text, ..review.into() },
        }
    }
}

/// Leaves the index and the cost for the caller to fill in.
impl From<GameReview> for v1::AnalysedGame {
    fn from(review: GameReview) -> Self {
        review.with_text(String::new())
    }
}

impl TryFrom<v1::AnalysedGame> for GameReview {
    type Error = InvalidField;

    fn try_from(game: v1::AnalysedGame) -> Result<Self, InvalidField> {
        if game.go.is_some() {
            game.try_into().map(Self::Go)
        } else {
            game.try_into().map(Self::Chess)
        }
    }
}

/// What one message of a batch holds.
#[derive(Debug)]
pub enum SentGames {
    /// Any number of games, in their notation.
    Text(String),
    /// The start and the moves of one game.
    Moves(Position),
}

impl Games {
    pub fn kind(&self) -> GameKind {
        match self {
            Self::Pgn(_) | Self::Chess(_) => GameKind::Chess,
            Self::Sgf(_) | Self::Go(_) => GameKind::Go,
        }
    }
}

impl TryFrom<Games> for SentGames {
    type Error = InvalidField;

    fn try_from(games: Games) -> Result<Self, InvalidField> {
        Ok(match games {
            Games::Pgn(text) | Games::Sgf(text) => Self::Text(text),
            Games::Chess(game) => Self::Moves(Mainline::try_from(&game)?.into()),
            Games::Go(game) => Self::Moves(plygrid_go::Position::try_from(&game)?.into()),
        })
    }
}

impl TryFrom<&Position> for Games {
    type Error = InvalidField;

    fn try_from(game: &Position) -> Result<Self, InvalidField> {
        match game {
            Position::Chess(game) => Ok(Self::Chess(game.mainline().into())),
            Position::Go(game) => Ok(Self::Go(game.as_ref().into())),
            _ => Err(InvalidField::new(
                "games",
                format_args!("{} has no reviews", game.kind().title()),
            )),
        }
    }
}

impl From<Option<Verdict>> for v1::Verdict {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            None => Self::Unspecified,
            Some(Verdict::Inaccuracy) => Self::Inaccuracy,
            Some(Verdict::Mistake) => Self::Mistake,
            Some(Verdict::Blunder) => Self::Blunder,
        }
    }
}

impl From<v1::Verdict> for Option<Verdict> {
    fn from(verdict: v1::Verdict) -> Self {
        match verdict {
            v1::Verdict::Unspecified => None,
            v1::Verdict::Inaccuracy => Some(Verdict::Inaccuracy),
            v1::Verdict::Mistake => Some(Verdict::Mistake),
            v1::Verdict::Blunder => Some(Verdict::Blunder),
        }
    }
}

impl v1::Reused {
    fn unless_none(Reused { positions, most }: Reused) -> Option<Self> {
        (positions > 0).then_some(Self { positions, most })
    }
}

impl From<v1::Reused> for Reused {
    fn from(v1::Reused { positions, most }: v1::Reused) -> Self {
        Self { positions, most }
    }
}

impl From<Flaw> for v1::Flaw {
    fn from(Flaw { line, message }: Flaw) -> Self {
        Self { line, message }
    }
}

impl From<v1::Flaw> for Flaw {
    fn from(v1::Flaw { line, message }: v1::Flaw) -> Self {
        Self { line, message }
    }
}
