//! Turns a client's messages into games, one at a time.

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::analyse_games_request::Games;
use plygrid_api::{Played, v1};
use plygrid_chess::{Mainline, pgn};
use plygrid_go::sgf;
use plygrid_records::{Flaw, Game};
use tonic::{Status, Streaming};

/// A readable game, with all that it had if it came as PGN or SGF.
#[derive(Debug)]
pub(super) struct Submitted {
    pub played: Played,
    pub record: Option<Game>,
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
    /// A message of text may hold many games, which are taken only as there is room for them.
    pgn: Option<pgn::Reader>,
    sgf: Option<sgf::Reader>,
    overrides: sgf::Overrides,
}

impl GameSource {
    pub fn new(
        first: Option<Games>,
        requests: Streaming<v1::AnalyseGamesRequest>,
        overrides: sgf::Overrides,
    ) -> Self {
        Self { requests, unopened: first, pgn: None, sgf: None, overrides }
    }

    /// The next game, or `None` once the client has closed its side. It is safe to cancel.
    pub(super) async fn next(&mut self) -> Result<Option<Result<Submitted, Rejection>>, Status> {
        loop {
            if let Some(raw) = self.pgn.as_mut().and_then(Iterator::next) {
                let raw = raw.map_err(|cause| InvalidField::new("pgn", cause))?;
                return Ok(Some(from_text(raw.parse().map(Game::Chess))));
            }
            if let Some(raw) = self.sgf.as_mut().and_then(Iterator::next) {
                let raw = raw.map_err(|cause| InvalidField::new("sgf", cause))?;
                return Ok(Some(from_text(raw.parse_with(self.overrides).map(Game::Go))));
            }
            (self.pgn, self.sgf) = (None, None);
            match self.unopened.take() {
                Some(Games::Pgn(text)) => self.pgn = Some(pgn::Reader::new(text)),
                Some(Games::Chess(chess)) => {
                    return Ok(Some(from_moves(Mainline::try_from(&chess))));
                }
                Some(Games::Sgf(text)) => self.sgf = Some(sgf::Reader::new(text)),
                Some(Games::Go(go)) => {
                    return Ok(Some(from_moves(plygrid_go::Position::try_from(&go))));
                }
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

fn from_text(game: Result<Game, impl Into<Flaw>>) -> Result<Submitted, Rejection> {
    let rejection = |Flaw { line, message }| Rejection { line: Some(line), message };
    let game = game.map_err(Into::into).map_err(rejection)?;
    Ok(Submitted { played: game.played(), record: Some(game) })
}

fn from_moves(game: Result<impl Into<Played>, InvalidField>) -> Result<Submitted, Rejection> {
    let game = game.map_err(|e| Rejection { line: None, message: e.to_string() })?;
    Ok(Submitted { played: game.into(), record: None })
}
