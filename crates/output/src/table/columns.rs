//! The columns of the three tables. Scripts rely on them: add at the end, and change nothing.

use std::borrow::Cow;
use std::io;

use plygrid_chess::Phase;
use plygrid_chess::pgn::Game;
use plygrid_chess::review::{PlayerReview, Review};
use plygrid_model::{MoveText, Score, Side};
use plygrid_records::{Provenance, Record};
use plygrid_records::{date, rating};
use shakmaty::{Chess, Position};

use super::Cells::{Bool, Float, Int, Text};
use super::leading::{self, Label, Labelled};
use super::{Columns, Row};
use crate::plies::{PlyView, plies};

pub(super) struct Moves;
pub(super) struct Games;
pub(super) struct Rejects;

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

impl Row for Rejects {
    type Of<'a> = RejectRow<'a>;
}

pub(super) struct GameRow<'a> {
    label: Label,
    game: &'a Game,
    /// `None` for a game that keeps its own evaluations.
    analysis: Option<(&'a Review, &'a Provenance)>,
}

pub(super) struct MoveRow<'a> {
    of: &'a GameRow<'a>,
    ply: &'a PlyView<'a>,
    /// The position before the move, and its phase.
    before: &'a Chess,
    phase: Phase,
    clock: Option<f64>,
}

pub(super) struct RejectRow<'a> {
    pub record: &'a Record,
    pub line: u64,
    pub message: &'a str,
}

impl<'a> GameRow<'a> {
    pub fn new(
        record: &Record,
        game: &'a Game,
        analysis: Option<(&'a Review, &'a Provenance)>,
    ) -> Self {
        let tags = ["Event", "Site", "White", "Black"].map(|tag| game.tag(tag).map(str::to_owned));
        Self { label: Label::new(record, date(game), tags), game, analysis }
    }

    pub fn each_move(
        &self,
        mut write: impl FnMut(&MoveRow<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mainline = self.game.mainline();
        let positions: Vec<_> = mainline.positions().collect();
        let (phases, clocks) =
            (Phase::of_positions(&mainline), self.game.clocks().collect::<Vec<_>>());
        let review = self.analysis.map(|(review, _)| review);
        let alone = review.and_then(|review| review.position.as_ref()).map(PlyView::of_position);
        plies(self.game, review).iter().chain(&alone).try_for_each(|ply| {
            let index = ply.ply.saturating_sub(1);
            let clock = clocks.get(index).copied().flatten();
            write(&MoveRow {
                of: self,
                ply,
                before: &positions[index],
                phase: phases[index],
                clock,
            })
        })
    }

    fn tag(&self, name: &str) -> Option<Cow<'a, str>> {
        self.game.tag(name).map(Cow::Borrowed)
    }

    // Readers of CSV guess a column's type from its first rows, and then fail on `300+2` after
    // `300`. So every value has one form.
    fn time_control(&self) -> Option<Cow<'a, str>> {
        let control = self.tag("TimeControl")?;
        Some(if control.parse::<f64>().is_ok() { format!("{control}+0").into() } else { control })
    }

    fn rating(&self, name: &str) -> Option<i64> {
        rating(self.game, name).map(i64::from)
    }

    fn player(&self, side: Side) -> Option<PlayerReview> {
        self.analysis
            .map(|(review, _)| if side == Side::White { review.white } else { review.black })
    }
}

pub(super) fn int(number: impl TryInto<i64>) -> Option<i64> {
    number.try_into().ok()
}

pub(super) fn text(value: &impl ToString) -> Option<Cow<'static, str>> {
    Some(value.to_string()).filter(|text| !text.is_empty()).map(Cow::Owned)
}

pub(super) fn of_moves() -> Columns<Moves> {
    leading::of_moves::<Moves>(vec![
        ("white_elo", Int(|r| r.of.rating("WhiteElo"))),
        ("black_elo", Int(|r| r.of.rating("BlackElo"))),
        ("result", Text(|r| r.of.tag("Result"))),
        ("eco", Text(|r| r.of.tag("ECO"))),
        ("time_control", Text(|r| r.of.time_control())),
        ("ply", Int(|r| int(r.ply.ply))),
        ("move_number", Int(|r| int(r.before.fullmoves().get()))),
        ("side", Text(|r| Some(r.before.turn().fold_wb("white", "black").into()))),
        ("san", Text(|r| text(&r.ply.san))),
        ("uci", Text(|r| text(&r.ply.uci?))),
        ("fen", Text(|r| text(&r.ply.fen))),
        ("phase", Text(|r| Some(r.phase.name().into()))),
        ("clock", Float(|r| r.clock)),
        (
            "eval_cp",
            Int(|r| match r.ply.eval?.seen_by(Side::White) {
                Score::Cp(cp) => int(cp),
                _ => None,
            }),
        ),
        (
            "eval_mate",
            Int(|r| match r.ply.eval?.seen_by(Side::White) {
                Score::Mate(moves) => int(moves),
                Score::Mated(moves) => int(-i32::from(moves)),
                Score::Cp(_) => None,
            }),
        ),
        ("best", Text(|r| text(&r.ply.best?))),
        (
            "pv",
            Text(|r| text(&r.ply.pv.iter().map(MoveText::as_str).collect::<Vec<_>>().join(" "))),
        ),
        ("loss", Float(|r| r.ply.loss)),
        ("verdict", Text(|r| r.ply.verdict.map(Cow::Borrowed))),
        ("uncertain", Bool(|r| Some(r.ply.uncertain))),
    ])
}

pub(super) fn of_games() -> Columns<Games> {
    leading::of_games::<Games>(vec![
        ("white_elo", Int(|r| r.rating("WhiteElo"))),
        ("black_elo", Int(|r| r.rating("BlackElo"))),
        ("result", Text(|r| r.tag("Result"))),
        ("eco", Text(|r| r.tag("ECO"))),
        ("opening", Text(|r| r.tag("Opening"))),
        ("time_control", Text(|r| r.time_control())),
        ("epd", Text(|r| r.tag("EPD"))),
        ("plies", Int(|r| int(r.game.ply_count()))),
        ("engine", Text(|r| text(&r.analysis?.1.engine))),
        ("effort", Text(|r| text(&r.analysis?.1.effort))),
        ("white_accuracy", Float(|r| r.player(Side::White)?.accuracy)),
        ("white_acpl", Int(|r| int(r.player(Side::White)?.acpl?))),
        ("white_inaccuracies", Int(|r| int(r.player(Side::White)?.inaccuracy))),
        ("white_mistakes", Int(|r| int(r.player(Side::White)?.mistake))),
        ("white_blunders", Int(|r| int(r.player(Side::White)?.blunder))),
        ("black_accuracy", Float(|r| r.player(Side::Black)?.accuracy)),
        ("black_acpl", Int(|r| int(r.player(Side::Black)?.acpl?))),
        ("black_inaccuracies", Int(|r| int(r.player(Side::Black)?.inaccuracy))),
        ("black_mistakes", Int(|r| int(r.player(Side::Black)?.mistake))),
        ("black_blunders", Int(|r| int(r.player(Side::Black)?.blunder))),
    ])
}

pub(super) fn of_rejects() -> Columns<Rejects> {
    vec![
        ("game", Int(|r| int(r.record.mark.index))),
        ("file", Text(|r| text(&r.record.file))),
        ("line", Int(|r| int(r.line))),
        ("message", Text(|r| Some(r.message.into()))),
    ]
}
