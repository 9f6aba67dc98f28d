//! Games of Go, in SGF.

mod exercise;
mod rows;
mod variation;
mod view;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash};
use std::sync::OnceLock;

use plygrid_api::{GameReview, Position};
use plygrid_chess::Phase;
use plygrid_go::review::Review;
use plygrid_go::sgf::{self, Overrides};
use plygrid_go::{Colour, Move};
use plygrid_model::{GameKind, Reused, Side};
use plygrid_views::go_board::side;

pub(crate) use self::view::GoReview;
use crate::columns::header;
use crate::notation::boxed;
use crate::{
    Date, Flaw, Flaws, Game, GameResult, Notation, Provenance, RawGame, ReadOptions, ReaderVersion,
    RecordedGame, Tagged,
};

pub(crate) const SGF: Notation = Notation {
    game: GameKind::Go,
    name: "sgf",
    media_type: "application/x-go-sgf; charset=utf-8",
    recognise: sgf::recognise,
    cut: |_| None,
    read: |text, version, _| {
        Box::new(sgf::Reader::streaming(text).literal(version == ReaderVersion::First).map(boxed))
    },
    read_string: |text| Box::new(sgf::Reader::new(text).map(boxed)),
    restore: |text, options| RawGame::parse(&sgf::RawGame::new(text.to_owned()), options),
    // Text that is no tree would break the games after it for other programs, and so is left out.
    pass_through: |text| sgf::RawGame::new(text.to_owned()).rewritten().unwrap_or_default(),
    move_header: header::<rows::MoveRow<'_>>,
    game_header: header::<rows::GameRow<'_>>,
    mean_loss: ("Loss", 1),
};

impl RawGame for sgf::RawGame {
    fn text(&self) -> &str {
        self.text()
    }

    fn line(&self) -> u64 {
        self.line()
    }

    fn parse(&self, options: ReadOptions) -> Result<Game, Flaw> {
        let game = match options.version {
            ReaderVersion::First => {
                self.parse_literally().and_then(|game| game.fault().cloned().map_or(Ok(game), Err))
            }
            ReaderVersion::Second => self.parse_with(options.overrides),
        };
        Ok(game?.into())
    }
}

#[derive(Debug)]
struct GoGame {
    sgf: sgf::Game,
    review: Option<Review>,
    /// What the file's evaluations amount to, once it has been asked for.
    recorded: OnceLock<Option<Review>>,
}

impl From<sgf::Game> for Game {
    fn from(sgf: sgf::Game) -> Self {
        Box::new(GoGame { sgf, review: None, recorded: OnceLock::new() })
    }
}

impl GoGame {
    fn shown_review(&self) -> Option<&Review> {
        let recorded = || self.recorded.get_or_init(|| self.sgf.recorded_review()).as_ref();
        self.review.as_ref().or_else(recorded)
    }

    /// Some editors record only the chance to win.
    fn has_leads(&self) -> bool {
        let is_whole = |(win, lead): (Option<f64>, Option<f64>)| win.is_none() || lead.is_some();
        self.review.is_some() || self.sgf.evals().into_iter().all(is_whole)
    }

    /// By the share of the board that `ply` stones would cover: up to move 51 and 180 on 19x19.
    fn phase(&self, ply: usize) -> Phase {
        match self.sgf.position().setup().size.pow(2) as usize {
            points if ply <= points / 7 => Phase::Opening,
            points if ply <= points / 2 => Phase::Middlegame,
            _ => Phase::Endgame,
        }
    }
}

fn credit((engine, effort): (&str, &str)) -> String {
    format!("{engine}, {effort}")
}

impl Tagged for GoGame {
    fn tag(&self, name: &str) -> Option<Cow<'_, str>> {
        self.sgf.tag(&name.to_ascii_uppercase()).map(Cow::Owned)
    }

    fn names(&self) -> [Option<Cow<'_, str>>; 2] {
        ["PW", "PB"].map(|tag| self.tag(tag))
    }

    /// Only a number is a rating: servers' ranks, such as `3d`, cannot be compared.
    fn ratings(&self) -> [Option<u32>; 2] {
        ["WR", "BR"].map(|tag| self.sgf.tag(tag)?.trim_end_matches('?').parse().ok())
    }

    /// The first day of `1846-09-11,14,15`, or of a date with a time.
    fn date(&self) -> Option<Date> {
        self.sgf.tag("DT")?.split([',', ' ', 'T']).next()?.parse().ok()
    }

    /// `B+R`, `W+3.5`, or for a draw `0`, `Draw` or `Jigo`.
    fn result(&self) -> Option<GameResult> {
        let result = self.sgf.tag("RE")?.trim().to_ascii_lowercase();
        match result.split(['+', ' ']).next()? {
            "b" | "black" => Some(GameResult::Win(Side::Black)),
            "w" | "white" => Some(GameResult::Win(Side::White)),
            "0" | "d" | "draw" | "jigo" => Some(GameResult::Draw),
            _ => None,
        }
    }
}

impl RecordedGame for GoGame {
    fn kind(&self) -> GameKind {
        GameKind::Go
    }

    fn played(&self) -> Position {
        self.sgf.position().clone().into()
    }

    fn ply_count(&self) -> usize {
        self.sgf.position().moves().len()
    }

    fn flaws(&self) -> Flaws {
        Flaws { fault: self.sgf.fault().cloned(), warnings: self.sgf.warnings().to_vec() }
    }

    fn has_evals(&self) -> bool {
        self.sgf.has_evals()
    }

    fn overrides(&self) -> Overrides {
        self.sgf.overrides()
    }

    fn hash_moves(&self, hasher: &mut DefaultHasher) {
        let position = self.sgf.position();
        let stones = position.setup().stones.iter().map(|&(colour, at)| (colour, Move::Play(at)));
        let code = |(colour, m): (Colour, Move)| (colour.sign(), m.code());
        let mut stones = Vec::from_iter(stones.map(code));
        stones.sort_unstable();
        let moves = Vec::from_iter(position.moves().iter().copied().map(code));
        (position.setup().size, stones, moves).hash(hasher);
    }

    fn attach_review(&mut self, review: GameReview) -> bool {
        let GameReview::Go(review) = review else { return false };
        let fits = review.skipped + review.moves.len() <= self.ply_count();
        self.review = fits.then_some(review);
        fits
    }

    fn fits_review(&self) -> bool {
        self.review.as_ref().is_none_or(|review| review.is_of(self.sgf.position()))
    }

    fn take_review(&mut self) -> Option<GameReview> {
        self.review.take().map(GameReview::Go)
    }

    fn reused(&self) -> Option<Reused> {
        Some(self.review.as_ref()?.reused)
    }

    fn annotate(&mut self, provenance: &Provenance, evals_only: bool) -> Option<String> {
        let review = self.review.as_ref()?;
        let analyst = credit((&provenance.engine, &provenance.effort_with(review.reused)));
        self.sgf.annotate(review, &analyst, evals_only);
        Some(self.sgf.to_string())
    }
}
