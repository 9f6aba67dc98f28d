//! A game of Go in JSON Lines and in the tables.

use std::borrow::Cow;
use std::fmt::Display;
use std::io;

use plygrid_go::Colour;
use plygrid_go::review::{self, Choice, GroupChange, MoveReview, Outlook, PlayerReview};
use plygrid_model::{MoveText, Side};
use plygrid_views::schema::one_of;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::Object;

use super::{GoGame, side};
use crate::columns::{Columns, Visitor, columns};
use crate::flaw::PlacedFlaws;
use crate::rows::{FlawColumns, GameJson, GameLabel, Grade, MoveLabel, RowWriter, Tags};
use crate::{Analyst, Record, RecordedGame, Rows, Table, Tagged, repeated};

columns! {
    /// A move in JSON Lines, CSV and Parquet alike.
    #[derive(Default, Serialize)]
    struct Move {
        /// From 1; 0 stands for a position on its own.
        ply: usize,
        side: Option<Side>,
        #[serde(rename = "move")]
        played as "move": Option<MoveText>,
        #[serde(skip)]
        phase: &'static str,
        #[serde(flatten)]
        assessed as "": Assessed,
        loss: Option<f64>,
        lead_loss: Option<f64>,
        #[serde(flatten)]
        grade: Grade,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<GoReason>,
        candidates: Vec<GoCandidate>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        ownership: Vec<Vec<f64>>,
    }

    /// What a move shares with a position on its own.
    #[derive(Default, Serialize)]
    struct Assessed {
        eval: Option<GoEval>,
        best: Option<MoveText>,
        pv: Cow<'static, [MoveText]>,
    }

    /// From Black's view.
    #[derive(Clone, Copy, Debug, Serialize, ToSchema)]
    pub(super) struct GoEval {
        /// The chance to win, from 0 to 1.
        win: f64,
        /// In points, after komi. Some editors record only the chance to win.
        lead: Option<f64>,
    }

    #[derive(Serialize)]
    struct Player {
        accuracy: Option<f64>,
        mean_lead_loss: Option<f64>,
        inaccuracy as "inaccuracies": u32,
        mistake as "mistakes": u32,
        blunder as "blunders": u32,
    }

    #[derive(Serialize)]
    struct Conditions {
        size: u32,
        komi: f64,
        rules: &'static str,
        handicap: u32,
    }

    pub(super) struct MoveRow<'a> {
        label as "": MoveLabel<'a>,
        white_rank: Option<&'a str>,
        black_rank: Option<&'a str>,
        result: Option<&'a str>,
        size: u32,
        played as "": Move,
    }

    pub(super) struct GameRow<'a> {
        label as "": GameLabel<'a>,
        white_rank: Option<&'a str>,
        black_rank: Option<&'a str>,
        result: Option<&'a str>,
        conditions as "": Conditions,
        plies: usize,
        analyst as "": Analyst<'a>,
        white: Option<Player>,
        black: Option<Player>,
        flaws as "": FlawColumns<'a>,
    }
}

/// A move that the engine weighed.
#[derive(Debug, Serialize, ToSchema)]
pub(super) struct GoCandidate {
    #[serde(rename = "move")]
    #[schema(value_type = String)]
    play: MoveText,
    eval: GoEval,
    playouts: u64,
}

/// What a move with a verdict did to the groups on the board.
#[derive(Debug, Serialize, ToSchema)]
pub(super) struct GoReason {
    text: String,
    groups: Vec<GoGroupChange>,
}

/// A group that fares otherwise than after the best move.
#[derive(Debug, Serialize, ToSchema)]
struct GoGroupChange {
    side: Side,
    stones: Vec<String>,
    #[schema(schema_with = outlook_schema)]
    before: &'static str,
    #[schema(schema_with = outlook_schema)]
    after: &'static str,
}

fn outlook_schema() -> Object {
    one_of(Outlook::ALL.map(Outlook::name))
}

impl GoReason {
    pub fn of(review: &MoveReview) -> Option<Self> {
        let group = |change: &GroupChange| GoGroupChange {
            side: side(change.colour),
            stones: change.stones.iter().map(ToString::to_string).collect(),
            before: change.before.name(),
            after: change.after.name(),
        };
        Some(Self { text: review.reason()?, groups: review.groups.iter().map(group).collect() })
    }
}

impl Columns for GoReason {
    fn visit(reason: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        String::visit(reason.map(|reason| &reason.text), name, visitor);
    }
}

/// The tables have no column for a board.
impl Columns for Vec<Vec<f64>> {
    fn visit(_: Option<&Self>, _: &dyn Display, _: Visitor<'_>) {}
}

/// Nor for a list of objects.
impl Columns for Vec<GoCandidate> {
    fn visit(_: Option<&Self>, _: &dyn Display, _: Visitor<'_>) {}
}

impl GoEval {
    /// From the chance to win and the lead, as far as a file gives them.
    pub fn recorded((win, lead): (Option<f64>, Option<f64>)) -> Option<Self> {
        win.map(|win| Self { win, lead })
    }
}

impl From<review::Eval> for GoEval {
    fn from(review::Eval { win, lead }: review::Eval) -> Self {
        Self { win, lead: Some(lead) }
    }
}

impl From<&Choice> for GoCandidate {
    fn from(&Choice { play, eval, playouts }: &Choice) -> Self {
        Self { play: play.text(), eval: eval.into(), playouts }
    }
}

impl Move {
    fn assessed(colour: Colour, eval: review::Eval, pv: &[plygrid_go::Move]) -> Self {
        let pv: Cow<'_, [_]> = pv.iter().map(|m| m.text()).collect();
        let assessed = Assessed { eval: Some(eval.into()), best: pv.first().copied(), pv };
        Self { side: Some(side(colour)), assessed, ..Self::default() }
    }

    fn reviewed(ply: usize, review: &MoveReview, size: usize) -> Self {
        let shares: Vec<_> = review.ownership.shares().collect();
        Self {
            ply,
            played: Some(review.played.text()),
            loss: Some(review.loss),
            lead_loss: Some(review.lead_loss),
            grade: Grade { uncertain: review.uncertain, verdict: review.verdict },
            candidates: review.candidates.iter().map(GoCandidate::from).collect(),
            reason: GoReason::of(review),
            ownership: shares.chunks(size).map(Vec::from).collect(),
            ..Self::assessed(review.colour, review.eval, &review.pv)
        }
    }
}

impl GoGame {
    /// The reviewed moves; or, without a review, all moves with the evaluations that the file has.
    fn moves(&self) -> Vec<Move> {
        if let Some(review) = &self.review {
            let size = self.sgf.position().setup().size as usize;
            let moves = (review.skipped + 1..).zip(&review.moves);
            return moves.map(|(ply, reviewed)| Move::reviewed(ply, reviewed, size)).collect();
        }
        let plies = (1..).zip(self.sgf.position().moves()).zip(self.sgf.evals());
        let moves = plies.map(|((ply, &(colour, played)), eval)| Move {
            ply,
            side: Some(side(colour)),
            played: Some(played.text()),
            assessed: Assessed { eval: GoEval::recorded(eval), ..Assessed::default() },
            ..Move::default()
        });
        moves.collect()
    }

    /// Of a reviewed game without moves, its start.
    fn lone_position(&self) -> Option<Move> {
        let (eval, pv) = self.review.as_ref()?.position.as_ref()?;
        Some(Move::assessed(self.sgf.position().turn(), *eval, pv))
    }

    fn player(&self, colour: Colour) -> Option<Player> {
        let PlayerReview { accuracy, mean_lead_loss, inaccuracy, mistake, blunder } =
            self.review.as_ref()?.player(colour);
        Some(Player { accuracy, mean_lead_loss, inaccuracy, mistake, blunder })
    }

    fn conditions(&self) -> Conditions {
        let &plygrid_go::Setup { size, komi, rules, handicap, .. } = self.sgf.position().setup();
        Conditions { size, komi: komi.points(), rules: rules.name(), handicap }
    }
}

impl Rows for GoGame {
    fn json(&self, record: &Record, analyst: Analyst<'_>) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&GameJson {
            index: record.mark.index,
            tags: Tags::new(self.sgf.tags()),
            conditions: self.conditions(),
            analyst,
            position: self.lone_position().map(|start| start.assessed),
            moves: self.moves(),
            white: self.player(Colour::White),
            black: self.player(Colour::Black),
            flaws: PlacedFlaws::of(record),
        })
    }

    fn rows(&self, record: &Record, analyst: Analyst<'_>, write: RowWriter<'_>) -> io::Result<()> {
        let tags = ["EV", "PC", "PW", "PB", "WR", "BR", "RE"]
            .map(|name| self.sgf.tag(name).filter(|value| !value.is_empty()));
        let [event, site, white, black, white_rank, black_rank, result] =
            tags.each_ref().map(Option::as_deref);
        let game = GameRow {
            label: GameLabel::new(record, self.date(), [event, site, white, black]),
            white_rank,
            black_rank,
            result,
            conditions: self.conditions(),
            plies: self.ply_count(),
            analyst,
            white: self.player(Colour::White),
            black: self.player(Colour::Black),
            flaws: FlawColumns::of(record),
        };
        write(Table::Games, &game)?;

        let label = game.label.for_moves();
        let [white_rank, black_rank, result] =
            [white_rank, black_rank, result].map(|tag| tag.map(repeated));
        let size = game.conditions.size;
        for played in self.moves().into_iter().chain(self.lone_position()) {
            let played = Move { phase: self.phase(played.ply).name(), ..played };
            write(Table::Moves, &MoveRow { label, white_rank, black_rank, result, size, played })?;
        }
        Ok(())
    }
}
