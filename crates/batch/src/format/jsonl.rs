//! JSON Lines: one object for each game of the input.

use std::io::{self, Write};

use plygrid_chess::pgn::Game;
use plygrid_chess::review::{PlayerReview, PositionReview};
use plygrid_model::{MoveText, WhiteScore};
use serde::{Serialize, Serializer};

use super::plies::{PlyView, plies};
use super::{Credit, go};
use crate::{Fate, Record, Reviewed};

#[derive(Serialize)]
struct GameJson<'a> {
    index: u64,
    #[serde(serialize_with = "tags")]
    tags: &'a Game,
    /// `None` for a game that keeps its evaluations, whose engine is not known.
    engine: Option<&'a str>,
    effort: Option<&'a str>,
    #[serde(flatten)]
    position: Option<PositionJson<'a>>,
    moves: Vec<PlyView<'a>>,
    white: Option<PlayerJson>,
    black: Option<PlayerJson>,
}

#[derive(Serialize)]
struct PositionJson<'a> {
    fen: &'a str,
    eval: Option<WhiteScore>,
    best: Option<MoveText>,
    pv: &'a [MoveText],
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
pub(super) struct Rejected {
    index: u64,
    error: ErrorJson,
}

#[derive(Serialize)]
struct ErrorJson {
    file: String,
    line: u64,
    message: String,
}

impl Rejected {
    pub fn new(index: u64, file: &str, line: u64, message: &str) -> Self {
        Self { index, error: ErrorJson { file: file.into(), line, message: message.into() } }
    }
}

pub(super) fn write(
    record: &Record,
    fate: &Fate,
    credit: &Credit,
    mut output: impl Write,
) -> io::Result<()> {
    let index = record.mark.index;
    match fate {
        Fate::Analysed(Reviewed::Go(game, review), _) => serde_json::to_writer(
            &mut output,
            &go::GameJson::new(index, game, Some((review, credit))),
        ),
        Fate::Kept(crate::Game::Go(game)) => {
            serde_json::to_writer(&mut output, &go::GameJson::new(index, game, None))
        }
        Fate::Analysed(Reviewed::Chess(game, review), _) => {
            let json = GameJson {
                index,
                tags: game,
                engine: Some(&credit.engine),
                effort: Some(&credit.effort),
                position: review.position.as_ref().map(|PositionReview { fen, eval, pv }| {
                    PositionJson { fen, eval: *eval, best: pv.first().copied(), pv }
                }),
                moves: plies(game, Some(review)),
                white: Some(review.white.into()),
                black: Some(review.black.into()),
            };
            serde_json::to_writer(&mut output, &json)
        }
        Fate::Kept(crate::Game::Chess(game)) => {
            let (moves, engine, effort) = (plies(game, None), None, None);
            let json = GameJson {
                index,
                tags: game,
                engine,
                effort,
                position: None,
                moves,
                white: None,
                black: None,
            };
            serde_json::to_writer(&mut output, &json)
        }
        Fate::Rejected { line, message } => {
            serde_json::to_writer(&mut output, &Rejected::new(index, &record.file, *line, message))
        }
    }?;
    output.write_all(b"\n")
}

fn tags<S: Serializer>(game: &&Game, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(game.tags())
}

impl From<PlayerReview> for PlayerJson {
    fn from(PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder }: PlayerReview) -> Self {
        Self { accuracy, acpl, inaccuracy, mistake, blunder }
    }
}
