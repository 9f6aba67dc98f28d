//! JSON Lines: one object for each game of the input.

use std::io::{self, Write};

use plygrid_chess::pgn::Game;
use plygrid_chess::review::{PlayerReview, PositionReview};
use plygrid_model::{MoveText, WhiteScore};
use plygrid_records::{GameOutcome, Provenance, Record, Reviewed};
use serde::{Serialize, Serializer};

use crate::flaws::{Index, Line};
use crate::go;
use crate::plies::{PlyView, plies};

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

pub(crate) fn write(
    record: &Record,
    outcome: &GameOutcome,
    provenance: &Provenance,
    output: impl Write,
) -> io::Result<()> {
    let (index, line) = (record.mark.index, Line { record, outcome, output });
    match outcome {
        GameOutcome::Analysed(Reviewed::Go(game, review), _) => {
            line.write(go::GameJson::new(index, game, Some((review, provenance))))
        }
        GameOutcome::Kept(plygrid_records::Game::Go(game)) => {
            line.write(go::GameJson::new(index, game, None))
        }
        GameOutcome::Analysed(Reviewed::Chess(game, review), _) => line.write(GameJson {
            index,
            tags: game,
            engine: Some(&provenance.engine),
            effort: Some(&provenance.effort),
            position: review.position.as_ref().map(|PositionReview { fen, eval, pv }| {
                PositionJson { fen, eval: *eval, best: pv.first().copied(), pv }
            }),
            moves: plies(game, Some(review)),
            white: Some(review.white.into()),
            black: Some(review.black.into()),
        }),
        GameOutcome::Kept(plygrid_records::Game::Chess(game)) => line.write(GameJson {
            index,
            tags: game,
            engine: None,
            effort: None,
            position: None,
            moves: plies(game, None),
            white: None,
            black: None,
        }),
        GameOutcome::Rejected(_) => line.write(Index { index }),
    }
}

fn tags<S: Serializer>(game: &&Game, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(game.tags())
}

impl From<PlayerReview> for PlayerJson {
    fn from(PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder }: PlayerReview) -> Self {
        Self { accuracy, acpl, inaccuracy, mistake, blunder }
    }
}
