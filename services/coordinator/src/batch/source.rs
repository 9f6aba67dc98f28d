//! Turns a client's messages into games, one at a time.

use std::iter;

use plygrid_api::convert::InvalidField;
use plygrid_api::v1;
use plygrid_api::v1::analyse_games_request::Games;
use plygrid_go::sgf::Overrides;
use plygrid_records::Flaw;
use plygrid_records::sent::{self, SentGame};
use tonic::{Status, Streaming};

pub(crate) struct GameSource {
    requests: Streaming<v1::AnalyseGamesRequest>,
    unopened: Option<Games>,
    /// A message of text may hold many games, which are taken only as there is room for them.
    games: sent::Games,
    overrides: Overrides,
}

impl GameSource {
    pub fn new(
        first: Option<Games>,
        requests: Streaming<v1::AnalyseGamesRequest>,
        overrides: Overrides,
    ) -> Self {
        Self { requests, unopened: first, games: Box::new(iter::empty()), overrides }
    }

    /// The next game, or `None` once the client has closed its side. It is safe to cancel.
    pub(super) async fn next(&mut self) -> Result<Option<Result<SentGame, Flaw>>, Status> {
        loop {
            if let Some(game) = self.games.next() {
                return Ok(Some(game));
            }
            if let Some(games) = self.unopened.take() {
                self.games = sent::read(games, self.overrides);
                continue;
            }
            let Some(request) = self.requests.message().await? else { return Ok(None) };
            if request.settings.is_some() {
                let cause = "only the first message may have them";
                return Err(InvalidField::new("settings", cause).into());
            }
            self.unopened = request.games;
        }
    }
}
