//! Chooses a move as an opponent would: by a search at its level, and then in its style.

use std::num::NonZero;

use fastrand::Rng;
use plygrid_api::{PositionQuery, Update};
use plygrid_chess::{move_text, side_to_move};
use plygrid_games::{ChessGame, Position};
use plygrid_go::Move;
use plygrid_model::{Limit, MoveText};
use plygrid_player::{GoTurn, Opponent, SkillLevel, Style};

use super::Positions;
use crate::access::Caller;
use crate::context::Context;
use crate::error::{Error, Result};

/// A request for one move.
pub(crate) struct MoveQuery {
    pub position: Position,
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    pub opponent: Opponent,
    pub seed: u64,
}

impl Positions {
    /// The move as users write it, or `None` to resign.
    pub async fn play(
        &self,
        context: &Context,
        caller: &Caller,
        query: &MoveQuery,
    ) -> Result<Option<MoveText>> {
        if query.position.ending().is_some() {
            return Err(Error::invalid("position", "the game is over"));
        }
        let turn = Turn { positions: self, context, caller, query };
        match &query.position {
            Position::Chess(game) => turn.in_chess(game).await.map(Some),
            Position::Go(game) => turn.in_go(game).await,
            _ => Err(Error::invalid("position.game", "an opponent plays chess or Go")),
        }
    }
}

struct Turn<'a> {
    positions: &'a Positions,
    context: &'a Context,
    caller: &'a Caller,
    query: &'a MoveQuery,
}

impl Turn<'_> {
    async fn in_chess(&self, game: &ChessGame) -> Result<MoveText> {
        let (MoveQuery { opponent, seed, .. }, position) = (self.query, game.root().position());
        let only = opponent.style.candidates(position).into_iter().map(move_text).collect();
        let found = self.search(opponent.chess_limit(), only, opponent.lines()).await?;
        let lines = found.lines_seen_by(side_to_move(position));
        Ok(opponent.choose(&lines, &mut Rng::with_seed(*seed)).ok_or_else(no_move)?.root_move())
    }

    /// Passing and resigning are decided on all moves, so that no level ends a game by oversight.
    async fn in_go(&self, game: &plygrid_go::Position) -> Result<Option<MoveText>> {
        let MoveQuery { opponent, seed, .. } = *self.query;
        if opponent.style == Style::Longest {
            return Err(Error::invalid("style", "stones do not travel, so longest is for chess"));
        }
        let (limit, game, pass) = (opponent.go_limit(), game.clone(), Move::Pass.text());
        let survey = move || GoTurn::new(&game, false, limit.movetime);
        let turn = self.context.limits.counting.run(survey).await?;
        if turn.stones().is_empty() {
            return Ok(Some(pass));
        }
        let mut found = self.search(limit, turn.candidates(), 0).await?.into_candidates();
        let hopeless = f64::from(GoTurn::RESIGN_PERCENT) / 100.0;
        if opponent.level.resigns() && turn.resigns(&found, hopeless) {
            return Ok(None);
        }
        let best = GoTurn::best(&found).ok_or_else(no_move)?;
        if best == pass {
            return Ok(Some(pass));
        }
        let (stones, mut rng) = (turn.stones().iter().map(|m| m.text()), Rng::with_seed(seed));
        let noticed = opponent.level.notice(stones.collect(), &mut rng);
        if noticed.contains(&best) {
            found.retain(|candidate| noticed.contains(&candidate.pv[0]));
        } else {
            found = self.search(limit, noticed, 0).await?.into_candidates();
        }
        Ok(Some(opponent.style.choose_tried(&found, &mut rng).ok_or_else(no_move)?.pv[0]))
    }

    async fn search(&self, limit: Limit, only: Vec<MoveText>, lines: usize) -> Result<Update> {
        let MoveQuery { position, engine, opponent, seed } = self.query;
        let mut query = PositionQuery::new(position.clone());
        query.engine.clone_from(engine);
        query.limit = self.caller.within_caps(limit, position.kind());
        query.only = only;
        query.lines = lines.min(PositionQuery::ALL_LINES);
        query.seed = *seed;
        if opponent.level != SkillLevel::FULL {
            // A deeper answer from the cache, or another split, would change the level.
            (query.use_cache, query.width) = (false, NonZero::new(1));
        }
        self.positions.analyse(self.context, self.caller, query, None).await?.finish().await
    }
}

fn no_move() -> Error {
    Error::internal("the search found no move")
}
