//! Turns a client's messages into games, one at a time.

use std::io::Cursor;

use plygrid_api::convert::InvalidField;
use plygrid_api::v1;
use plygrid_api::v1::analyse_games_request::Games;
use plygrid_chess::{Mainline, pgn};
use tonic::{Status, Streaming};

/// A readable game, with all that it had if it came as PGN.
#[derive(Debug)]
pub(super) struct Submitted {
    pub mainline: Mainline,
    pub pgn: Option<pgn::Game>,
}

/// Why a game is not analysed.
#[derive(Debug)]
pub(super) struct Rejection {
    pub line: Option<u64>,
    pub message: String,
}

pub(crate) struct GameSource {
    requests: Streaming<v1::AnalyseGamesRequest>,
    unopened: Option<Games>,
    /// A message of PGN may hold many games, which are taken only as there is room for them.
    text: Option<pgn::Reader<Cursor<String>>>,
}

impl GameSource {
    pub fn new(first: Option<Games>, requests: Streaming<v1::AnalyseGamesRequest>) -> Self {
        Self { requests, unopened: first, text: None }
    }

    /// The next game, or `None` once the client has closed its side. It is safe to cancel.
    pub(super) async fn next(&mut self) -> Result<Option<Result<Submitted, Rejection>>, Status> {
        loop {
            if let Some(raw) = self.text.as_mut().and_then(Iterator::next) {
                let raw = raw.map_err(|cause| InvalidField::new("pgn", cause))?;
                return Ok(Some(from_pgn(&raw)));
            }
            self.text = None;
            match self.unopened.take() {
                Some(Games::Pgn(text)) => self.text = Some(pgn::Reader::new(Cursor::new(text))),
                Some(Games::Chess(chess)) => return Ok(Some(from_moves(&chess))),
                None => {
                    let Some(request) = self.requests.message().await? else { return Ok(None) };
                    if request.settings.is_some() {
                        let cause = "only the first message may have them";
                        return Err(InvalidField::new("settings", cause).into());
                    }
                    self.unopened = request.games;
                }
            }
        }
    }
}

fn from_pgn(raw: &pgn::RawGame) -> Result<Submitted, Rejection> {
    let game = raw.parse().map_err(|e| Rejection { line: Some(e.line), message: e.message })?;
    Ok(Submitted { mainline: game.mainline(), pgn: Some(game) })
}

fn from_moves(chess: &v1::Chess) -> Result<Submitted, Rejection> {
    let mainline = Mainline::try_from(chess);
    let mainline = mainline.map_err(|e| Rejection { line: None, message: e.to_string() })?;
    Ok(Submitted { mainline, pgn: None })
}
