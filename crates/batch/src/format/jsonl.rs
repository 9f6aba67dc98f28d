//! JSON Lines: one object for each game of the input.

use std::io::{self, Write};

use plygrid_chess::pgn::Game;
use plygrid_chess::review::{MoveReview, PlayerReview, Verdict};
use plygrid_chess::to_fen;
use plygrid_model::{MoveText, WhiteScore};
use serde::{Serialize, Serializer};

use super::Credit;
use crate::record::{Fate, Record};

#[derive(Serialize)]
struct GameJson<'a> {
    index: u64,
    #[serde(serialize_with = "tags")]
    tags: &'a Game,
    /// `None` for a game that keeps its evaluations, whose engine is not known.
    engine: Option<&'a str>,
    effort: Option<&'a str>,
    moves: Vec<MoveJson<'a>>,
    white: Option<PlayerJson>,
    black: Option<PlayerJson>,
}

#[derive(Serialize)]
struct MoveJson<'a> {
    ply: usize,
    san: String,
    uci: MoveText,
    fen: String,
    eval: Option<WhiteScore>,
    best: Option<MoveText>,
    pv: &'a [MoveText],
    loss: Option<f64>,
    uncertain: bool,
    verdict: Option<&'static str>,
}

#[derive(Serialize)]
struct PlayerJson {
    accuracy: Option<f64>,
    acpl: Option<u32>,
    inaccuracy: u32,
    mistake: u32,
    blunder: u32,
}

#[derive(Serialize)]
struct RejectJson<'a> {
    index: u64,
    error: ErrorJson<'a>,
}

#[derive(Serialize)]
struct ErrorJson<'a> {
    file: &'a str,
    line: u64,
    message: &'a str,
}

pub(super) fn write(
    record: &Record,
    fate: &Fate,
    credit: &Credit,
    mut output: impl Write,
) -> io::Result<()> {
    let index = record.index;
    match fate {
        Fate::Analysed { game, review, .. } => {
            let json = GameJson {
                index,
                tags: game,
                engine: Some(&credit.engine),
                effort: Some(&credit.effort),
                moves: (1..).zip(&review.moves).map(analysed_move).collect(),
                white: Some(review.white.into()),
                black: Some(review.black.into()),
            };
            serde_json::to_writer(&mut output, &json)
        }
        Fate::Kept(game) => {
            let (moves, engine, effort) = (kept_moves(game), None, None);
            let json =
                GameJson { index, tags: game, engine, effort, moves, white: None, black: None };
            serde_json::to_writer(&mut output, &json)
        }
        Fate::Rejected { line, message } => {
            let error = ErrorJson { file: &record.file, line: *line, message };
            serde_json::to_writer(&mut output, &RejectJson { index, error })
        }
    }?;
    output.write_all(b"\n")
}

fn tags<S: Serializer>(game: &&Game, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(game.tags())
}

fn analysed_move((ply, review): (usize, &MoveReview)) -> MoveJson<'_> {
    MoveJson {
        ply,
        san: review.san.clone(),
        uci: review.uci,
        fen: review.fen.clone(),
        eval: review.eval,
        best: review.pv.first().copied(),
        pv: &review.pv,
        loss: Some(review.loss),
        uncertain: review.uncertain,
        verdict: review.verdict.map(Verdict::name),
    }
}

fn kept_moves(game: &Game) -> Vec<MoveJson<'static>> {
    let mainline = game.mainline();
    let positions: Vec<_> = mainline.positions().collect();
    let moves = (1..).zip(mainline.plies()).zip(game.evals());
    let json = moves.map(|((ply, played), eval)| MoveJson {
        ply,
        san: played.san(&positions[ply - 1]),
        uci: played.uci(mainline.mode()),
        fen: to_fen(&positions[ply]),
        eval,
        best: None,
        pv: &[],
        loss: None,
        uncertain: false,
        verdict: None,
    });
    json.collect()
}

impl From<PlayerReview> for PlayerJson {
    fn from(PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder }: PlayerReview) -> Self {
        Self { accuracy, acpl, inaccuracy, mistake, blunder }
    }
}
