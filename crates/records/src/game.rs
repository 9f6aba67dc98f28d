//! A game of either kind, before and after its analysis.

use plygrid_api::{GameReview, Played, v1};
use plygrid_chess::pgn::{self, PgnError};
use plygrid_chess::review::Review;
use plygrid_go::sgf::{self, SgfError};

use crate::Date;

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a run holds one kind, most often the larger")]
pub enum Game {
    Chess(pgn::Game),
    Go(sgf::Game),
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a run holds one kind, most often the larger")]
pub enum Reviewed {
    Chess(pgn::Game, Review),
    Go(sgf::Game, plygrid_go::review::Review),
}

/// Why some text is no game, or no part of one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Flaw {
    pub line: u64,
    pub message: String,
}

/// What the reader found wrong with a game that it could read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flaws {
    /// Why the main line stops early. Such a game is analysed, and still counts as rejected.
    pub fault: Option<Flaw>,
    /// What was assumed, or left as text.
    pub warnings: Vec<Flaw>,
}

impl Flaws {
    fn new<E: Clone + Into<Flaw>>(fault: Option<&E>, warnings: &[E]) -> Self {
        let warnings = warnings.iter().cloned().map(Into::into).collect();
        Self { fault: fault.cloned().map(Into::into), warnings }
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

impl From<PgnError> for Flaw {
    fn from(PgnError { line, message }: PgnError) -> Self {
        Self { line, message }
    }
}

impl From<SgfError> for Flaw {
    fn from(SgfError { line, message }: SgfError) -> Self {
        Self { line, message }
    }
}

impl Game {
    /// All that an engine needs of it.
    pub fn played(&self) -> Played {
        match self {
            Self::Chess(game) => game.mainline().into(),
            Self::Go(game) => game.position().clone().into(),
        }
    }

    pub fn flaws(&self) -> Flaws {
        match self {
            Self::Chess(game) => Flaws::new(game.fault(), game.warnings()),
            Self::Go(game) => Flaws::new(game.fault(), game.warnings()),
        }
    }

    pub fn ply_count(&self) -> usize {
        match self {
            Self::Chess(game) => game.ply_count(),
            Self::Go(game) => game.position().moves().len(),
        }
    }

    pub fn has_evals(&self) -> bool {
        match self {
            Self::Chess(game) => game.has_evals(),
            Self::Go(game) => game.has_evals(),
        }
    }

    /// `None` if the review cannot be of this game.
    pub fn with(self, review: GameReview) -> Option<Reviewed> {
        let plies = self.ply_count();
        match (self, review) {
            (Self::Chess(game), GameReview::Chess(review)) => (review.skipped + review.moves.len()
                <= plies)
                .then_some(Reviewed::Chess(game, review)),
            (Self::Go(game), GameReview::Go(review)) => {
                (review.skipped + review.moves.len() <= plies).then_some(Reviewed::Go(game, review))
            }
            _ => None,
        }
    }

    pub fn names(&self) -> [Option<String>; 2] {
        match self {
            Self::Chess(game) => ["White", "Black"].map(|tag| game.tag(tag).map(str::to_owned)),
            Self::Go(game) => ["PW", "PB"].map(|tag| game.tag(tag)),
        }
    }

    /// In Go, only a number is a rating: servers' ranks, such as `3d`, cannot be compared.
    pub fn ratings(&self) -> [Option<u32>; 2] {
        match self {
            Self::Chess(game) => ["WhiteElo", "BlackElo"].map(|tag| rating(game, tag)),
            Self::Go(game) => {
                ["WR", "BR"].map(|tag| game.tag(tag)?.trim_end_matches('?').parse().ok())
            }
        }
    }

    pub fn date(&self) -> Option<Date> {
        match self {
            Self::Chess(game) => date(game),
            Self::Go(game) => go_date(game),
        }
    }
}

/// Files write an unknown rating as `?`, `-`, nothing or 0.
pub fn rating(game: &pgn::Game, tag: &str) -> Option<u32> {
    game.tag(tag)?.trim().parse().ok().filter(|&rating| rating > 0)
}

pub fn date(game: &pgn::Game) -> Option<Date> {
    ["Date", "UTCDate"].iter().find_map(|tag| game.tag(tag)?.parse().ok())
}

/// The first day of `1846-09-11,14,15`, or of a date with a time.
pub fn go_date(game: &sgf::Game) -> Option<Date> {
    game.tag("DT")?.split([',', ' ', 'T']).next()?.parse().ok()
}
