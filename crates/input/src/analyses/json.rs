//! Reads JSON Lines, and the much alike JSON within a report.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::iter;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use plygrid_model::{MoveText, Verdict, WhiteScore};
use plygrid_records::Text;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{AnalysedMove, Analysis, Bytes, Games};
use crate::bounds::Meter;

/// The longest game with the most lines comes to less.
const LONGEST_LINE: u64 = 64 << 20;

/// `M` is how a line has each of its moves.
#[derive(Deserialize)]
#[serde(bound = "M: DeserializeOwned")]
struct GameJson<M> {
    #[serde(default)]
    tags: BTreeMap<String, String>,
    engine: Option<String>,
    effort: Option<String>,
    white: Option<Player>,
    black: Option<Player>,
    /// In a report, the first position and its evaluation.
    start: Option<Start>,
    eval: Option<WhiteScore>,
    moves: Option<Vec<MoveJson<M>>>,
    error: Option<Error>,
}

#[derive(Deserialize)]
struct Player {
    accuracy: Option<f64>,
}

#[derive(Deserialize)]
struct Start {
    fen: String,
}

#[derive(Deserialize)]
struct Error {
    message: String,
}

#[derive(Deserialize)]
#[serde(bound = "M: DeserializeOwned")]
struct MoveJson<M> {
    uci: MoveText,
    fen_before: Option<String>,
    eval_before: Option<WhiteScore>,
    eval: Option<WhiteScore>,
    clock: Option<f64>,
    verdict: Option<Verdict>,
    #[serde(default)]
    uncertain: bool,
    #[serde(default, alias = "line")]
    pv: Vec<M>,
    reason: Option<Reason<M>>,
}

#[derive(Deserialize)]
struct Reason<M> {
    refutation: Vec<M>,
}

/// A move of a line in a report.
#[derive(Deserialize)]
struct Step {
    uci: MoveText,
}

impl From<Step> for MoveText {
    fn from(step: Step) -> Self {
        step.uci
    }
}

fn pgn<M: DeserializeOwned + Into<MoveText>>(json: &[u8]) -> Result<String, String> {
    const NOT_OURS: &str = "this is no game of chess as `plygrid analyse` writes it";
    let game: GameJson<M> =
        serde_json::from_slice(json).map_err(|cause| format!("{NOT_OURS}: {cause}"))?;
    if let Some(Error { message }) = game.error {
        return Err(message);
    }
    let mut moves = game.moves.ok_or(NOT_OURS)?;
    let mut fen = game.start.map(|start| start.fen).or_else(|| game.tags.get("FEN").cloned());
    if let Some(first) = moves.first_mut() {
        fen = first.fen_before.take().filter(|fen| !fen.is_empty()).or(fen);
        first.eval_before = first.eval_before.or(game.eval);
    }
    let line = |moves: Vec<M>| moves.into_iter().map(Into::into).collect();
    let played = |played: MoveJson<M>| AnalysedMove {
        uci: played.uci,
        before: played.eval_before,
        eval: played.eval,
        clock: played.clock,
        verdict: played.verdict,
        uncertain: played.uncertain,
        pv: line(played.pv),
        refutation: played.reason.map(|reason| line(reason.refutation)).unwrap_or_default(),
    };
    let analysis = Analysis {
        tags: game.tags.into_iter().collect(),
        engine: game.engine,
        effort: game.effort,
        accuracy: [game.white, game.black].map(|player| player?.accuracy),
        fen,
        moves: moves.into_iter().map(played).collect(),
    };
    analysis.into_pgn()
}

/// The lines of `text` that are not blank, each with its number.
fn numbered(text: Text<'_>) -> impl Iterator<Item = io::Result<(u64, String)>> {
    let mut text = BufReader::new(Bytes { pieces: text, piece: io::Cursor::default() });
    let mut number = 0;
    let next = move || {
        let mut line = String::new();
        number += 1;
        match text.by_ref().take(LONGEST_LINE).read_line(&mut line)? as u64 {
            0 => Ok(None),
            LONGEST_LINE => Err(io::Error::other(format!("line {number} is over 64 MiB"))),
            _ => Ok(Some((number, line))),
        }
    };
    let lines = iter::repeat_with(next).map_while(Result::transpose);
    lines.filter(|line| !line.as_ref().is_ok_and(|(_, line)| line.trim().is_empty()))
}

pub(super) fn lines(text: Text<'_>) -> Games<'_> {
    let game = |line: String| pgn::<MoveText>(line.trim_start_matches('\u{feff}').as_bytes());
    Box::new(numbered(text).map(move |line| line.map(|(number, line)| (number, game(line)))))
}

/// The games in the blocks of an HTML report, and a fault if they are not all that it was made of.
pub(super) fn report<'a>(text: Text<'a>, meter: &'a Meter<'a>) -> Games<'a> {
    #[derive(Deserialize)]
    struct Overview {
        games: usize,
    }
    let (mut lines, mut held, mut all, mut last) = (Some(numbered(text)), 0, None, 1);
    Box::new(iter::from_fn(move || {
        for line in lines.as_mut()? {
            let (number, line) = match line {
                Ok(line) => line,
                Err(cause) => return Some(Err(cause)),
            };
            last = number;
            match block(&line) {
                Some(("report", json)) => all = serde_json::from_str::<Overview>(json).ok(),
                Some((id, packed)) if id.starts_with("game-") => {
                    held += 1;
                    return Some(Ok((number, game(packed, meter))));
                }
                _ => {}
            }
        }
        lines = None;
        let cause = match all {
            Some(Overview { games }) if held >= games => return None,
            Some(Overview { games }) => {
                format!("this report holds {held} of its {games} games; any other format has all")
            }
            None => "this page is no whole report of `plygrid analyse`".to_owned(),
        };
        Some(Ok((last, Err(cause))))
    }))
}

/// The id and the content of the block that is on `line`.
fn block(line: &str) -> Option<(&str, &str)> {
    let (opening, rest) = line.trim().strip_prefix("<script ")?.split_once('>')?;
    let id = opening.split_once("id=\"")?.1.split_once('"')?.0;
    Some((id, rest.strip_suffix("</script>")?))
}

fn game(packed: &str, meter: &Meter<'_>) -> Result<String, String> {
    let unpacked = || {
        let (packed, mut json) = (BASE64_STANDARD.decode(packed).ok()?, Vec::new());
        let unpacker = meter.unpacked(flate2::read::GzDecoder::new(&packed[..]));
        unpacker.take(LONGEST_LINE).read_to_end(&mut json).ok()?;
        Some(json)
    };
    pgn::<Step>(&unpacked().ok_or("this game of the report is damaged")?)
}
