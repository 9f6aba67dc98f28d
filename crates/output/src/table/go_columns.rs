//! The columns of Go's moves and games. Scripts rely on them: add at the end, and change nothing.

use std::borrow::Cow;
use std::io;

use plygrid_go::Colour::{self, Black, White};
use plygrid_go::Setup;
use plygrid_go::review::{PlayerReview, Review};
use plygrid_go::sgf::Game;
use plygrid_records::go_date;
use plygrid_records::{Provenance, Record};

use super::Cells::{Bool, Float, Int, Text};
use super::columns::{int, text};
use super::leading::{self, Label, Labelled};
use super::{Columns, Row};
use crate::go::{MoveView, moves};
use crate::players::go_phase;

pub(super) struct Moves;
pub(super) struct Games;

impl Row for Moves {
    type Of<'a> = MoveRow<'a>;
}

impl Row for Games {
    type Of<'a> = GameRow<'a>;
}

impl Labelled for Moves {
    fn label<'r>(row: &'r Self::Of<'_>) -> &'r Label {
        &row.of.label
    }
}

impl Labelled for Games {
    fn label<'r>(row: &'r Self::Of<'_>) -> &'r Label {
        &row.label
    }
}

pub(super) struct GameRow<'a> {
    label: Label,
    game: &'a Game,
    /// `None` for a game that keeps its own evaluations.
    analysis: Option<(&'a Review, &'a Provenance)>,
    /// Found once, since every move's row repeats them.
    tags: Vec<(&'static str, String)>,
}

pub(super) struct MoveRow<'a> {
    of: &'a GameRow<'a>,
    ply: &'a MoveView,
}

impl<'a> GameRow<'a> {
    pub fn new(
        record: &Record,
        game: &'a Game,
        analysis: Option<(&'a Review, &'a Provenance)>,
    ) -> Self {
        let tags = ["EV", "PC", "PW", "PB"].map(|tag| game.tag(tag).filter(|tag| !tag.is_empty()));
        Self { label: Label::new(record, go_date(game), tags), game, analysis, tags: game.tags() }
    }

    pub fn each_move(
        &self,
        mut write: impl FnMut(&MoveRow<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let review = self.analysis.map(|(review, _)| review);
        let alone = MoveView::of_position(self.game, review);
        (moves(self.game, review).iter().chain(&alone))
            .try_for_each(|ply| write(&MoveRow { of: self, ply }))
    }

    fn tag(&self, name: &str) -> Option<Cow<'_, str>> {
        let (_, value) = self.tags.iter().find(|(tag, value)| *tag == name && !value.is_empty())?;
        Some(value.into())
    }

    fn setup(&self) -> &Setup {
        self.game.position().setup()
    }

    fn player(&self, colour: Colour) -> Option<PlayerReview> {
        self.analysis.map(|(review, _)| review.player(colour))
    }
}

pub(super) fn of_moves() -> Columns<Moves> {
    leading::of_moves::<Moves>(vec![
        ("white_rank", Text(|r| r.of.tag("WR"))),
        ("black_rank", Text(|r| r.of.tag("BR"))),
        ("result", Text(|r| r.of.tag("RE"))),
        ("size", Int(|r| int(r.of.setup().size))),
        ("ply", Int(|r| int(r.ply.ply))),
        ("side", Text(|r| Some(r.ply.side.into()))),
        ("move", Text(|r| r.ply.played.as_deref().map(Cow::Borrowed))),
        ("phase", Text(|r| Some(go_phase(r.ply.ply, r.of.setup().size).name().into()))),
        ("eval_win", Float(|r| Some(r.ply.eval?.win))),
        ("eval_lead", Float(|r| r.ply.eval?.lead)),
        ("best", Text(|r| r.ply.best.as_deref().map(Cow::Borrowed))),
        ("pv", Text(|r| text(&r.ply.pv.join(" ")))),
        ("loss", Float(|r| r.ply.loss)),
        ("lead_loss", Float(|r| r.ply.lead_loss)),
        ("verdict", Text(|r| r.ply.verdict.map(Cow::Borrowed))),
        ("uncertain", Bool(|r| Some(r.ply.uncertain))),
    ])
}

pub(super) fn of_games() -> Columns<Games> {
    leading::of_games::<Games>(vec![
        ("white_rank", Text(|r| r.tag("WR"))),
        ("black_rank", Text(|r| r.tag("BR"))),
        ("result", Text(|r| r.tag("RE"))),
        ("size", Int(|r| int(r.setup().size))),
        ("komi", Float(|r| Some(r.setup().komi.points()))),
        ("rules", Text(|r| Some(r.setup().rules.name().into()))),
        ("handicap", Int(|r| int(r.setup().handicap))),
        ("plies", Int(|r| int(r.game.position().moves().len()))),
        ("engine", Text(|r| text(&r.analysis?.1.engine))),
        ("effort", Text(|r| text(&r.analysis?.1.effort))),
        ("white_accuracy", Float(|r| r.player(White)?.accuracy)),
        ("white_mean_lead_loss", Float(|r| r.player(White)?.mean_lead_loss)),
        ("white_inaccuracies", Int(|r| int(r.player(White)?.inaccuracy))),
        ("white_mistakes", Int(|r| int(r.player(White)?.mistake))),
        ("white_blunders", Int(|r| int(r.player(White)?.blunder))),
        ("black_accuracy", Float(|r| r.player(Black)?.accuracy)),
        ("black_mean_lead_loss", Float(|r| r.player(Black)?.mean_lead_loss)),
        ("black_inaccuracies", Int(|r| int(r.player(Black)?.inaccuracy))),
        ("black_mistakes", Int(|r| int(r.player(Black)?.mistake))),
        ("black_blunders", Int(|r| int(r.player(Black)?.blunder))),
    ])
}
