//! A game of chess in JSON Lines and in the tables.

use std::borrow::Cow;
use std::io;

use plygrid_chess::review::{MoveReview, PlayerReview};
use plygrid_chess::{Phase, side_to_move, to_fen};
use plygrid_model::{MoveText, Side, WhiteScore};
use serde::Serialize;
use shakmaty::Position;

use super::ChessGame;
use super::details::Details;
use crate::columns::columns;
use crate::flaw::PlacedFlaws;
use crate::rows::{FlawColumns, GameJson, GameLabel, Grade, MoveLabel, RowWriter, Tags};
use crate::{Analyst, Record, RecordedGame, Rows, Table, Tagged, repeated};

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
        #[serde(flatten)]
        assessed as "": Assessed<'a>,
        loss: Option<f64>,
        #[serde(flatten)]
        grade: Grade,
        #[serde(flatten)]
        details as "": Details<'a>,
    }

    /// What a move shares with a position on its own.
    #[derive(Default, Serialize)]
    struct Assessed<'a> {
        fen: Cow<'a, str>,
        #[serde(skip)]
        phase: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        clock: Option<f64>,
        eval: Option<WhiteScore>,
        best: Option<MoveText>,
        pv: &'a [MoveText],
    }

    #[derive(Serialize)]
    struct Player {
        accuracy: Option<f64>,
        acpl: Option<u32>,
        inaccuracy as "inaccuracies": u32,
        mistake as "mistakes": u32,
        blunder as "blunders": u32,
    }

    /// How often a player agreed with the engine.
    #[derive(Serialize)]
    struct Agreement {
        choices: u64,
        first_choice: Option<f64>,
        top_three: Option<f64>,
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
        white_agreement as "white": Option<Agreement>,
        black_agreement as "black": Option<Agreement>,
    }
}

/// The fields of two structs in one object of JSON.
#[derive(Serialize)]
struct Both<A, B> {
    #[serde(flatten)]
    first: A,
    #[serde(flatten)]
    second: B,
}

impl<'a> Assessed<'a> {
    fn new(fen: impl Into<Cow<'a, str>>, eval: Option<WhiteScore>, pv: &'a [MoveText]) -> Self {
        Self { fen: fen.into(), eval, best: pv.first().copied(), pv, ..Self::default() }
    }
}

impl<'a> Move<'a> {
    fn reviewed((ply, review): (usize, &'a MoveReview)) -> Self {
        Self {
            ply,
            san: Some(Cow::from(&review.san)),
            uci: Some(review.uci),
            assessed: Assessed::new(&review.fen, review.eval, &review.pv),
            loss: Some(review.loss),
            grade: Grade { uncertain: review.uncertain, verdict: review.verdict },
            details: Details::of_move(review),
            ..Self::default()
        }
    }
}

impl ChessGame {
    /// The reviewed moves; or, without a review, all moves with the evaluations that the file has.
    fn moves(&self) -> Vec<Move<'_>> {
        let (mut moves, clocks) = (self.moves_without_clocks(), Vec::from_iter(self.pgn.clocks()));
        moves.iter_mut().for_each(|played| played.assessed.clock = clocks[played.ply - 1]);
        moves
    }

    fn moves_without_clocks(&self) -> Vec<Move<'_>> {
        if let Some(review) = &self.review {
            return (review.skipped + 1..).zip(&review.moves).map(Move::reviewed).collect();
        }
        let mainline = self.pgn.mainline();
        let positions: Vec<_> = mainline.positions().collect();
        let plies = (1..).zip(mainline.plies()).zip(self.pgn.evals()).zip(self.pgn.seconds());
        let moves = plies.map(|(((ply, played), eval), seconds)| Move {
            ply,
            san: Some(played.san(&positions[ply - 1]).into()),
            uci: Some(played.uci(mainline.mode())),
            assessed: Assessed::new(to_fen(&positions[ply]), eval, &[]),
            details: Details::unreviewed(to_fen(&positions[ply - 1]), seconds),
            ..Move::default()
        });
        moves.collect()
    }

    /// Of a reviewed game without moves, its start.
    fn lone_position(&self) -> Option<Move<'_>> {
        let review = self.review.as_ref()?.position.as_ref()?;
        let assessed = Assessed::new(&review.fen, review.eval, &review.pv);
        Some(Move { assessed, details: Details::of_position(review), ..Move::default() })
    }

    fn player(&self, side: Side) -> Option<(Player, Agreement)> {
        let review = self.review.as_ref()?;
        let PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder, choices } =
            if side == Side::White { review.white } else { review.black };
        let agreement = Agreement {
            choices: choices.moves,
            first_choice: choices.first_share(),
            top_three: choices.top_three_share(),
        };
        Some((Player { accuracy, acpl, inaccuracy, mistake, blunder }, agreement))
    }

    /// Readers of CSV guess a column's type from its first rows, and would fail on `300+2` after
    /// `300`. So every value has one form.
    fn time_control(&self) -> Option<String> {
        let control = self.pgn.tag("TimeControl")?;
        Some(if control.parse::<f64>().is_ok() { format!("{control}+0") } else { control.into() })
    }
}

impl Rows for ChessGame {
    fn json(&self, record: &Record, analyst: Analyst<'_>) -> serde_json::Result<Vec<u8>> {
        let player = |side| self.player(side).map(|(first, second)| Both { first, second });
        let position = self.lone_position();
        serde_json::to_vec(&GameJson {
            index: record.mark.index,
            tags: Tags::new(self.pgn.tags()),
            conditions: (),
            analyst,
            position: position.map(|it| Both { first: it.assessed, second: it.details.searched }),
            moves: self.moves(),
            white: player(Side::White),
            black: player(Side::Black),
            flaws: PlacedFlaws::of(record),
        })
    }

    fn rows(&self, record: &Record, analyst: Analyst<'_>, write: RowWriter<'_>) -> io::Result<()> {
        let tag = |name| self.pgn.tag(name);
        let [white_elo, black_elo] = self.ratings();
        let time_control = self.time_control();
        let (white, white_agreement) = self.player(Side::White).unzip();
        let (black, black_agreement) = self.player(Side::Black).unzip();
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
            analyst,
            white,
            black,
            flaws: FlawColumns::of(record),
            white_agreement,
            black_agreement,
        };
        write(Table::Games, &game)?;

        let label = game.label.for_moves();
        let [result, eco, time_control] =
            [game.result, game.eco, game.time_control].map(|tag| tag.map(repeated));
        let mainline = self.pgn.mainline();
        let positions: Vec<_> = mainline.positions().collect();
        let phases = Phase::of_positions(&mainline);
        for mut played in self.moves().into_iter().chain(self.lone_position()) {
            let before = played.ply.saturating_sub(1);
            played.move_number = positions[before].fullmoves().get();
            played.side = Some(side_to_move(&positions[before]));
            played.assessed.phase = phases[before].name();
            let row = MoveRow { label, white_elo, black_elo, result, eco, time_control, played };
            write(Table::Moves, &row)?;
        }
        Ok(())
    }
}
