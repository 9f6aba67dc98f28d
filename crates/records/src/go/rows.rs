//! A game of Go in JSON Lines and in the tables.

use std::borrow::Cow;
use std::fmt::Display;
use std::io;

use plygrid_go::review::{self, Choice, MoveReview, PlayerReview};
use plygrid_go::{Colour, sgf};
use plygrid_model::{MoveText, Side};
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use super::{GoGame, side};
use crate::columns::{Columns, Visitor, columns};
use crate::flaw::PlacedFlaws;
use crate::provenance::Analyst;
use crate::rows::{FlawColumns, GameLabel, Grade, MoveLabel, RowWriter};
use crate::{Provenance, Record, RecordedGame, Rows, Table};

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
        eval: Option<GoEval>,
        best: Option<MoveText>,
        pv: Cow<'static, [MoveText]>,
        loss: Option<f64>,
        lead_loss: Option<f64>,
        #[serde(flatten)]
        grade: Grade,
        candidates: Vec<GoCandidate>,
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

/// The tables have no column for a list of objects.
impl Columns for Vec<GoCandidate> {
    fn visit(_: Option<&Self>, _: &dyn Display, _: Visitor<'_>) {}
}

#[derive(Serialize)]
struct GameJson<'a> {
    index: u64,
    #[serde(serialize_with = "tags")]
    tags: &'a sgf::Game,
    #[serde(flatten)]
    conditions: Conditions,
    #[serde(flatten)]
    analyst: Analyst<'a>,
    #[serde(flatten)]
    position: Option<PositionJson>,
    moves: Vec<Move>,
    white: Option<Player>,
    black: Option<Player>,
    #[serde(flatten)]
    flaws: PlacedFlaws,
}

#[derive(Serialize)]
struct PositionJson {
    eval: Option<GoEval>,
    best: Option<MoveText>,
    pv: Cow<'static, [MoveText]>,
}

fn tags<S: Serializer>(game: &&sgf::Game, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(game.tags())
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
        Self {
            side: Some(side(colour)),
            eval: Some(eval.into()),
            best: pv.first().map(|best| best.text()),
            pv: pv.iter().map(|m| m.text()).collect(),
            ..Self::default()
        }
    }

    fn reviewed((ply, review): (usize, &MoveReview)) -> Self {
        Self {
            ply,
            played: Some(review.played.text()),
            loss: Some(review.loss),
            lead_loss: Some(review.lead_loss),
            grade: Grade { uncertain: review.uncertain, verdict: review.verdict },
            candidates: review.candidates.iter().map(GoCandidate::from).collect(),
            ..Self::assessed(review.colour, review.eval, &review.pv)
        }
    }
}

impl GoGame {
    /// The reviewed moves; or, without a review, all moves with the evaluations that the file has.
    fn moves(&self) -> Vec<Move> {
        if let Some(review) = &self.review {
            return (review.skipped + 1..).zip(&review.moves).map(Move::reviewed).collect();
        }
        let plies = (1..).zip(self.sgf.position().moves()).zip(self.sgf.evals());
        let moves = plies.map(|((ply, &(colour, played)), eval)| Move {
            ply,
            side: Some(side(colour)),
            played: Some(played.text()),
            eval: GoEval::recorded(eval),
            ..Move::default()
        });
        moves.collect()
    }

    /// Of a reviewed game without moves, its start.
    fn lone_position(&self) -> Option<Move> {
        let (eval, pv) = self.review.as_ref()?.position.as_ref()?;
        Some(Move::assessed(self.sgf.position().turn(), *eval, pv))
    }

    pub(super) fn analyst<'a>(&self, provenance: &'a Provenance) -> Analyst<'a> {
        provenance.analyst(self.review.as_ref().map(|review| review.reused))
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
    fn json(&self, record: &Record, provenance: &Provenance) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&GameJson {
            index: record.mark.index,
            tags: &self.sgf,
            conditions: self.conditions(),
            analyst: self.analyst(provenance),
            position: (self.lone_position()).map(|Move { eval, best, pv, .. }| PositionJson {
                eval,
                best,
                pv,
            }),
            moves: self.moves(),
            white: self.player(Colour::White),
            black: self.player(Colour::Black),
            flaws: PlacedFlaws::of(record),
        })
    }

    fn rows(
        &self,
        record: &Record,
        provenance: &Provenance,
        write: RowWriter<'_>,
    ) -> io::Result<()> {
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
            analyst: self.analyst(provenance),
            white: self.player(Colour::White),
            black: self.player(Colour::Black),
            flaws: FlawColumns::of(record),
        };
        write(Table::Games, &game)?;

        let label = game.label.for_moves();
        let size = game.conditions.size;
        for played in self.moves().into_iter().chain(self.lone_position()) {
            let played = Move { phase: self.phase(played.ply).name(), ..played };
            write(Table::Moves, &MoveRow { label, white_rank, black_rank, result, size, played })?;
        }
        Ok(())
    }
}
