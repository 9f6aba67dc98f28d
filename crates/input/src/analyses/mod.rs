//! Reads our own JSON Lines, tables and reports, as the PGN that the same analysis would have been.

mod json;
mod table;

use std::io::{self, Read};

use plygrid_chess::review::{MoveReview, Outlook, PlayerReview, Reason, Review};
use plygrid_chess::{Mainline, parse_any_fen, pgn};
use plygrid_model::{MoveText, Verdict, WhiteScore};
use plygrid_records::Text;
use shakmaty::Chess;

pub(crate) use self::table::parquet;
use crate::Filter;
use crate::bounds::Meter;

/// Each game's line or row in its file, with its PGN or with why it has none.
pub(crate) type Games<'a> =
    Box<dyn Iterator<Item = io::Result<(u64, Result<String, String>)>> + 'a>;

/// The games of the file called `name`, or its text again if it is none of our outputs.
pub(crate) fn games<'a>(
    name: &str,
    text: Text<'a>,
    filter: &Filter,
    meter: &'a Meter<'a>,
) -> io::Result<Result<Games<'a>, Text<'a>>> {
    let mut text = text.peekable();
    let head = text.peek().and_then(|piece| piece.as_ref().ok()).cloned().unwrap_or_default();
    let start = head.trim_start_matches('\u{feff}').trim_start();
    let text: Text<'a> = Box::new(text);
    if start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        Ok(Ok(json::lines(text)))
    } else if start.starts_with("<!doctype html>") {
        Ok(Ok(json::report(text, meter)))
    } else {
        table::csv(name, head, text, filter, meter)
    }
}

pub(crate) fn is_parquet(head: &[u8]) -> bool {
    head.starts_with(b"PAR1")
}

/// What every format says of a game.
#[derive(Default)]
struct Analysis {
    tags: Vec<(String, String)>,
    /// `None` for a game that kept the evaluations which it came with.
    engine: Option<String>,
    effort: Option<String>,
    /// White's and Black's.
    accuracy: [Option<f64>; 2],
    /// The position before the first of `moves`, unless it is the usual start.
    fen: Option<String>,
    moves: Vec<AnalysedMove>,
}

struct AnalysedMove {
    uci: MoveText,
    before: Option<WhiteScore>,
    eval: Option<WhiteScore>,
    clock: Option<f64>,
    verdict: Option<Verdict>,
    uncertain: bool,
    pv: Vec<MoveText>,
    refutation: Vec<MoveText>,
}

impl Analysis {
    fn into_pgn(self) -> Result<String, String> {
        let start = self.fen.as_deref().map_or(Ok(Chess::default()), parse_any_fen);
        let moves: Vec<_> = self.moves.iter().map(|played| played.uci.as_str()).collect();
        let line = Mainline::parse(start.map_err(|cause| cause.to_string())?, &moves);
        let line = line.map_err(|cause| cause.to_string())?;
        let tags = self.tags.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let tags: Vec<_> =
            tags.filter(|(name, _)| !matches!(*name, "FEN" | "SetUp" | "Variant")).collect();
        let evals: Vec<_> = self.moves.iter().map(|played| played.eval).collect();
        let mut game = pgn::Game::record(&tags, &line, &evals);
        game.add_clocks(self.moves.iter().map(|played| played.clock));
        if let Some(engine) = &self.engine {
            let [white, black] =
                self.accuracy.map(|accuracy| PlayerReview { accuracy, ..PlayerReview::default() });
            let mut last = None;
            let review = |played: AnalysedMove| {
                let before = std::mem::replace(&mut last, played.eval);
                played.into_review(before)
            };
            let moves = self.moves.into_iter().map_while(review).collect();
            let review = Review { moves, white, black, ..Review::default() };
            game.annotate(&review, engine, &self.effort.unwrap_or_default());
        }
        let mut text = String::new();
        game.write(&mut text);
        Ok(text)
    }
}

impl AnalysedMove {
    /// As much of its review as PGN holds. `last` is the evaluation after the move before.
    fn into_review(self, last: Option<WhiteScore>) -> Option<MoveReview> {
        let Self { uci, before, eval, verdict, uncertain, pv, refutation, .. } = self;
        Some(MoveReview {
            san: String::new(),
            uci,
            fen_before: String::new(),
            fen: String::new(),
            before: before.or(last).or(eval)?,
            eval,
            outlook: Outlook::default(),
            pv,
            lines: Vec::new(),
            loss: 0.0,
            cp_loss: None,
            seconds: None,
            verdict,
            uncertain,
            reason: Some(Reason { refutation, ..Reason::default() }),
            praise: None,
        })
    }
}

/// Text in pieces, as bytes again.
struct Bytes<'a> {
    pieces: Text<'a>,
    piece: io::Cursor<String>,
}

impl Read for Bytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.piece.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(piece) = self.pieces.next() else { return Ok(0) };
            self.piece = io::Cursor::new(piece?);
        }
    }
}
