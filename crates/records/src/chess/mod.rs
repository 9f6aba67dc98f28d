//! Games of chess, in PGN.

mod details;
mod exercise;
mod rows;
mod view;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash};
use std::sync::OnceLock;

use plygrid_api::{GameReview, Position};
use plygrid_chess::pgn::{self, Leniency};
use plygrid_chess::puzzle::Puzzle;
use plygrid_chess::review::Review;
use plygrid_chess::{Openings, to_fen};
use plygrid_model::{GameKind, Reused};

pub(crate) use self::view::ChessReview;
use crate::columns::header;
use crate::notation::boxed;
use crate::{
    Flaw, Flaws, Game, GameResult, Notation, Provenance, RawGame, ReadOptions, ReaderVersion,
    RecordedGame, Tagged,
};

pub(crate) const PGN: Notation = Notation {
    game: GameKind::Chess,
    name: "pgn",
    media_type: "application/x-chess-pgn; charset=utf-8",
    // Bare moves and lists of positions have no mark, so any text is tried as chess.
    recognise: |_| Some(true),
    read: |text, version, line| {
        let reader = pgn::Reader::streaming(text).with_leniency(leniency(version));
        Box::new(reader.on_line(line).map(boxed))
    },
    cut: pgn::whole_games,
    read_string: |text| Box::new(pgn::Reader::new(text).map(boxed)),
    restore: |text, options| {
        let raw = pgn::Reader::new(text).with_leniency(leniency(options.version)).next();
        let raw = raw.and_then(Result::ok).ok_or_else(|| Flaw::new(0, "a game is empty"))?;
        Ok(raw.parse()?.into())
    },
    pass_through: pgn::pass_through,
    move_header: header::<rows::MoveRow<'_>>,
    game_header: header::<rows::GameRow<'_>>,
    mean_loss: ("ACPL", 0),
};

fn leniency(version: ReaderVersion) -> Leniency {
    match version {
        ReaderVersion::First => Leniency::Strict,
        ReaderVersion::Second => Leniency::Lenient,
    }
}

impl RawGame for pgn::RawGame {
    fn text(&self) -> &str {
        self.text()
    }

    fn line(&self) -> u64 {
        self.line()
    }

    fn tags(&self) -> Option<Box<dyn Tagged + '_>> {
        Some(Box::new(self.tags()?))
    }

    fn parse(&self, _: ReadOptions) -> Result<Game, Flaw> {
        Ok(self.parse()?.into())
    }
}

impl Tagged for pgn::Tags<'_> {
    fn tag(&self, name: &str) -> Option<Cow<'_, str>> {
        self.get(name)
    }
}

#[derive(Debug)]
struct ChessGame {
    pgn: pgn::Game,
    review: Option<Review>,
    /// What the file's evaluations amount to, once it has been asked for.
    recorded: OnceLock<Option<Review>>,
}

impl ChessGame {
    fn shown_review(&self) -> Option<&Review> {
        let recorded = || self.recorded.get_or_init(|| self.pgn.recorded_review()).as_ref();
        self.review.as_ref().or_else(recorded)
    }
}

impl From<pgn::Game> for Game {
    fn from(pgn: pgn::Game) -> Self {
        Box::new(ChessGame { pgn, review: None, recorded: OnceLock::new() })
    }
}

impl Tagged for ChessGame {
    fn tag(&self, name: &str) -> Option<Cow<'_, str>> {
        Some(self.pgn.tags().find(|tag| tag.0.eq_ignore_ascii_case(name))?.1.into())
    }

    /// A game without the tag may still end with its result.
    fn result(&self) -> Option<GameResult> {
        let tagged = self.tag("Result").and_then(|tag| GameResult::from_pgn(&tag));
        tagged.or_else(|| GameResult::from_pgn(self.pgn.result()))
    }
}

impl RecordedGame for ChessGame {
    fn kind(&self) -> GameKind {
        GameKind::Chess
    }

    fn played(&self) -> Position {
        self.pgn.mainline().into()
    }

    fn ply_count(&self) -> usize {
        self.pgn.ply_count()
    }

    fn flaws(&self) -> Flaws {
        Flaws { fault: self.pgn.fault().cloned(), warnings: self.pgn.warnings().to_vec() }
    }

    fn has_evals(&self) -> bool {
        self.pgn.has_evals()
    }

    fn hash_moves(&self, hasher: &mut DefaultHasher) {
        let game = self.pgn.mainline();
        (game.start(), game.plies()).hash(hasher);
    }

    fn pgn(&self) -> Option<&pgn::Game> {
        Some(&self.pgn)
    }

    fn puzzles(&self) -> &[Puzzle] {
        self.review.as_ref().map_or(&[], |review| &review.puzzles)
    }

    fn name_opening(&mut self, openings: &Openings) {
        if let Some(opening) = openings.find(&self.pgn.mainline()) {
            self.pgn.fill_tag("ECO", &opening.eco);
            self.pgn.fill_tag("Opening", &opening.name);
        }
    }

    fn attach_review(&mut self, review: GameReview) -> bool {
        let GameReview::Chess(mut review) = review else { return false };
        if review.skipped + review.moves.len() > self.ply_count() {
            return false;
        }
        let seconds = self.pgn.seconds().into_iter().skip(review.skipped);
        review.moves.iter_mut().zip(seconds).for_each(|(played, took)| played.seconds = took);
        // Release 53f9d60 stored its reviews without these.
        if review.moves.first().is_some_and(|first| first.fen_before.is_empty()) {
            let mainline = self.pgn.mainline();
            let fens = mainline.positions().skip(review.skipped).map(|before| to_fen(&before));
            review.moves.iter_mut().zip(fens).for_each(|(played, fen)| played.fen_before = fen);
        }
        self.review = Some(review);
        true
    }

    fn fits_review(&self) -> bool {
        self.review.as_ref().is_none_or(|review| review.is_of(&self.pgn.mainline()))
    }

    fn take_review(&mut self) -> Option<GameReview> {
        self.review.take().map(GameReview::Chess)
    }

    fn reused(&self) -> Option<Reused> {
        Some(self.review.as_ref()?.reused)
    }

    fn annotate(&mut self, provenance: &Provenance, evals_only: bool) -> Option<String> {
        let review = self.review.as_mut()?;
        if evals_only {
            for reviewed in &mut review.moves {
                (reviewed.verdict, reviewed.praise) = (None, None);
                reviewed.lines.clear();
            }
        }
        self.pgn.annotate(review, &provenance.engine, &provenance.effort_with(review.reused));
        let mut text = String::new();
        self.pgn.write(&mut text);
        Some(text)
    }
}
