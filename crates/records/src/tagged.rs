//! What a game's tags say of it.

use std::borrow::Cow;

use plygrid_model::Side;

use crate::Date;

/// How a finished game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameResult {
    Win(Side),
    Draw,
}

impl GameResult {
    /// From its standard spelling in PGN.
    pub(crate) fn from_pgn(text: &str) -> Option<Self> {
        match text.trim() {
            "1-0" => Some(Self::Win(Side::White)),
            "0-1" => Some(Self::Win(Side::Black)),
            "1/2-1/2" => Some(Self::Draw),
            _ => None,
        }
    }

    /// 1 for a win, and a half for a draw.
    pub fn points(self, side: Side) -> f64 {
        match self {
            Self::Win(winner) => f64::from(winner == side),
            Self::Draw => 0.5,
        }
    }
}

/// A game, or only its tags. The provided methods go by PGN's names, and pairs have White first.
pub trait Tagged {
    /// The value of the tag with this name, in any case.
    fn tag(&self, name: &str) -> Option<Cow<'_, str>>;

    fn names(&self) -> [Option<Cow<'_, str>>; 2] {
        ["White", "Black"].map(|tag| self.tag(tag))
    }

    /// Files write an unknown rating as `?`, `-`, nothing or 0.
    fn ratings(&self) -> [Option<u32>; 2] {
        ["WhiteElo", "BlackElo"]
            .map(|tag| self.tag(tag)?.trim().parse().ok().filter(|&rating| rating > 0))
    }

    fn date(&self) -> Option<Date> {
        ["Date", "UTCDate"].iter().find_map(|tag| self.tag(tag)?.parse().ok())
    }

    /// The address of its page on a server.
    fn url(&self) -> Option<String> {
        let is_address = |text: &Cow<'_, str>| {
            let has_scheme = text.starts_with("https://") || text.starts_with("http://");
            has_scheme && text.len() <= 500 && !text.contains(char::is_whitespace)
        };
        ["Link", "Site"].iter().filter_map(|tag| self.tag(tag)).find(is_address).map(Into::into)
    }

    fn result(&self) -> Option<GameResult> {
        GameResult::from_pgn(&self.tag("Result")?)
    }
}
