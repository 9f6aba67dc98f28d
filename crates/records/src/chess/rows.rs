//! A game of chess in JSON Lines and in the tables.

use std::borrow::Cow;
use std::io;

use plygrid_chess::review::{MoveReview, PlayerReview, PositionReview};
use plygrid_chess::{Phase, pgn, side_to_move, to_fen};
use plygrid_model::{MoveText, Side, WhiteScore};
use serde::{Serialize, Serializer};
use shakmaty::Position;

use super::ChessGame;
use crate::columns::columns;
use crate::flaw::PlacedFlaws;
use crate::provenance::Analyst;
use crate::rows::{FlawColumns, GameLabel, Grade, MoveLabel, RowWriter};
use crate::{Provenance, Record, RecordedGame, Rows, Table};

columns! {
    /// A move in JSON Lines, CSV and Parquet alike.
    #[derive(Default, Serialize)]
    struct Move<'a> {
        /// From 1; 0 stands for a position on its own.
        ply: usize,
        #[serde(skip)]
        move_number: u32,
        #[serde(skip)]
        side: Option<Side>,
        san: Option<Cow<'a, str>>,
        uci: Option<MoveText>,
        fen: Cow<'a, str>,
        #[serde(skip)]
        phase: &'static str,
        #[serde(skip)]
        clock: Option<f64>,
        eval: Option<WhiteScore>,
        best: Option<MoveText>,
        pv: &'a [MoveText],
        loss: Option<f64>,
        #[serde(flatten)]
        grade: Grade,
    }

    #[derive(Serialize)]
    struct Player {
        accuracy: Option<f64>,
        acpl: Option<u32>,
        inaccuracy as "inaccuracies": u32,
        mistake as "mistakes": u32,
        blunder as "blunders": u32,
    }

    pub(super) struct MoveRow<'a> {
        label as "": MoveLabel<'a>,
        white_elo: Option<u32>,
        black_elo: Option<u32>,
        result: Option<&'a str>,
        eco: Option<&'a str>,
        time_control: Option<&'a str>,
        played as "": Move<'a>,
    }

    pub(super) struct GameRow<'a> {
        label as "": GameLabel<'a>,
        white_elo: Option<u32>,
        black_elo: Option<u32>,
        result: Option<&'a str>,
        eco: Option<&'a str>,
        opening: Option<&'a str>,
        time_control: Option<&'a str>,
        epd: Option<&'a str>,
        plies: usize,
        analyst as "": Analyst<'a>,
        white: Option<Player>,
        black: Option<Player>,
        flaws as "": FlawColumns<'a>,
    }
}

#[derive(Serialize)]
struct GameJson<'a> {
    index: u64,
    #[serde(serialize_with = "tags")]
    tags: &'a pgn::Game,
    #[serde(flatten)]
    analyst: Analyst<'a>,
    #[serde(flatten)]
    position: Option<PositionJson<'a>>,
    moves: Vec<Move<'a>>,
    white: Option<Player>,
    black: Option<Player>,
    #[serde(flatten)]
    flaws: PlacedFlaws,
}

#[derive(Serialize)]
struct PositionJson<'a> {
    fen: Cow<'a, str>,
    eval: Option<WhiteScore>,
    best: Option<MoveText>,
    pv: &'a [MoveText],
}

fn tags<S: Serializer>(game: &&pgn::Game, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(game.tags())
}

impl<'a> Move<'a> {
    fn reviewed((ply, review): (usize, &'a MoveReview)) -> Self {
        Self {
            ply,
            san: Some(Cow::from(&review.san)),
            uci: Some(review.uci),
            fen: Cow::from(&review.fen),
            eval: review.eval,
            best: review.pv.first().copied(),
            pv: &review.pv,
            loss: Some(review.loss),
            grade: Grade { uncertain: review.uncertain, verdict: review.verdict },
            ..Self::default()
        }
    }
}

impl From<PlayerReview> for Player {
    fn from(PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder }: PlayerReview) -> Self {
        Self { accuracy, acpl, inaccuracy, mistake, blunder }
    }
}

impl ChessGame {
    /// The reviewed moves; or, without a review, all moves with the evaluations that the file has.
    fn moves(&self) -> Vec<Move<'_>> {
        if let Some(review) = &self.review {
            return (review.skipped + 1..).zip(&review.moves).map(Move::reviewed).collect();
        }
        let mainline = self.pgn.mainline();
        let positions: Vec<_> = mainline.positions().collect();
        let plies = (1..).zip(mainline.plies()).zip(self.pgn.evals());
        let moves = plies.map(|((ply, played), eval)| Move {
            ply,
            san: Some(played.san(&positions[ply - 1]).into()),
            uci: Some(played.uci(mainline.mode())),
            fen: to_fen(&positions[ply]).into(),
            eval,
            ..Move::default()
        });
        moves.collect()
    }

    /// Of a reviewed game without moves, its start.
    fn lone_position(&self) -> Option<Move<'_>> {
        let PositionReview { fen, eval, pv } = self.review.as_ref()?.position.as_ref()?;
        Some(Move {
            fen: fen.into(),
            eval: *eval,
            best: pv.first().copied(),
            pv,
            ..Move::default()
        })
    }

    pub(super) fn analyst<'a>(&self, provenance: &'a Provenance) -> Analyst<'a> {
        provenance.analyst(self.review.as_ref().map(|review| review.reused))
    }

    /// Readers of CSV guess a column's type from its first rows, and would fail on `300+2` after
    /// `300`. So every value has one form.
    fn time_control(&self) -> Option<String> {
        let control = self.pgn.tag("TimeControl")?;
        Some(if control.parse::<f64>().is_ok() { format!("{control}+0") } else { control.into() })
    }
}

impl Rows for ChessGame {
    fn json(&self, record: &Record, provenance: &Provenance) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&GameJson {
            index: record.mark.index,
            tags: &self.pgn,
            analyst: self.analyst(provenance),
            position: (self.lone_position()).map(|Move { fen, eval, best, pv, .. }| PositionJson {
                fen,
                eval,
                best,
                pv,
            }),
            moves: self.moves(),
            white: self.review.as_ref().map(|review| review.white.into()),
            black: self.review.as_ref().map(|review| review.black.into()),
            flaws: PlacedFlaws::of(record),
        })
    }

    fn rows(
        &self,
        record: &Record,
        provenance: &Provenance,
        write: RowWriter<'_>,
    ) -> io::Result<()> {
        let tag = |name| self.pgn.tag(name);
        let [white_elo, black_elo] = self.ratings();
        let time_control = self.time_control();
        let game = GameRow {
            label: GameLabel::new(
                record,
                self.date(),
                ["Event", "Site", "White", "Black"].map(tag),
            ),
            white_elo,
            black_elo,
            result: tag("Result"),
            eco: tag("ECO"),
            opening: tag("Opening"),
            time_control: time_control.as_deref(),
            epd: tag("EPD"),
            plies: self.ply_count(),
            analyst: self.analyst(provenance),
            white: self.review.as_ref().map(|review| review.white.into()),
            black: self.review.as_ref().map(|review| review.black.into()),
            flaws: FlawColumns::of(record),
        };
        write(Table::Games, &game)?;

        let label = game.label.for_moves();
        let GameRow { result, eco, time_control, .. } = game;
        let mainline = self.pgn.mainline();
        let positions: Vec<_> = mainline.positions().collect();
        let phases = Phase::of_positions(&mainline);
        let clocks: Vec<_> = self.pgn.clocks().collect();
        for played in self.moves().into_iter().chain(self.lone_position()) {
            let before = played.ply.saturating_sub(1);
            let played = Move {
                move_number: positions[before].fullmoves().get(),
                side: Some(side_to_move(&positions[before])),
                phase: phases[before].name(),
                clock: clocks.get(before).copied().flatten(),
                ..played
            };
            let row = MoveRow { label, white_elo, black_elo, result, eco, time_control, played };
            write(Table::Moves, &row)?;
        }
        Ok(())
    }
}
