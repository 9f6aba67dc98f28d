//! A game in progress: asks for each move, and keeps the record.

use std::num::NonZero;

use anyhow::Context;
use fastrand::Rng;
use plygrid_api::PositionQuery;
use plygrid_chess::{Book, GameEnd, Mainline, move_text, pgn, side_to_move};
use plygrid_model::{Limit, Score, WhiteScore};
use plygrid_player::{Style, from_book};
use shakmaty::{ByColor, Chess, Position};

use crate::backend::Backend;

#[derive(Clone, Copy, Debug)]
pub struct Player {
    pub style: Style,
    /// The depth of each search.
    pub level: u32,
}

pub struct Game {
    players: ByColor<Player>,
    book: Option<Book>,
    seed: u64,
    rng: Rng,
    moves: Mainline,
    /// After each ply; none after a mate.
    evals: Vec<Option<WhiteScore>>,
    engine: Option<String>,
}

impl Game {
    pub fn new(start: Chess, players: ByColor<Player>, book: Option<Book>, seed: u64) -> Self {
        let (rng, moves) = (Rng::with_seed(seed), Mainline::new(start));
        Self { players, book, seed, rng, moves, evals: Vec::new(), engine: None }
    }

    pub fn plies(&self) -> usize {
        self.moves.plies().len()
    }

    pub fn ending(&self) -> Option<GameEnd> {
        GameEnd::of(&self.moves.end())
    }

    /// The engine's title, once it has been asked.
    pub fn engine(&self) -> Option<&str> {
        self.engine.as_deref()
    }

    pub async fn make_move(&mut self, backend: &Backend) -> anyhow::Result<()> {
        let root = self.moves.end();
        let (position, mover) = (root.position(), side_to_move(root.position()));
        let Player { style, level } = *self.players.get(position.turn());
        let booked =
            self.book.as_ref().and_then(|book| from_book(book, position, &[], &mut self.rng));

        let mut query = PositionQuery::new(self.moves.clone());
        query.engine.clone_from(&backend.engine);
        query.limit = Limit::depth(level);
        let only = booked.map_or_else(|| style.candidates(position), |m| vec![m]);
        query.only = only.into_iter().map(move_text).collect();
        query.lines = style.lines();
        // A deeper answer from the cache, or another split, would change the level and the game.
        (query.use_cache, query.width) = (false, NonZero::new(1));
        let answer = backend.client.analyse_position(&query).await?.finish().await?;

        let lines = answer.lines_seen_by(mover);
        let line = style.choose(&lines, &mut self.rng).context("the coordinator named no move")?;
        self.moves.push(line.root_move())?;
        let score = match (self.ending(), line.score) {
            (Some(GameEnd::Checkmate { .. }), _) => None,
            (Some(_), _) => Some(Score::DRAW),
            (None, Score::Mate(moves)) => Some(Score::Mate(moves.max(2) - 1)),
            (None, score) => Some(score),
        };
        self.evals.push(score.map(|score| score.of(mover)));
        self.engine = answer.engine;
        Ok(())
    }

    pub fn pgn(&self) -> String {
        let name = |Player { style, level }| format!("{} (level {level})", style.name());
        let names = self.players.map(name);
        let (ending, seed) = (self.ending(), self.seed.to_string());
        let mut tags = vec![
            ("Event", "plygrid play"),
            ("Site", "?"),
            // With no date, the same game is the same text.
            ("Date", "????.??.??"),
            ("Round", "-"),
            ("White", &names.white),
            ("Black", &names.black),
            ("Result", ending.map_or("*", GameEnd::result)),
            ("Termination", ending.map_or("unterminated", GameEnd::reason)),
            ("Seed", &seed),
        ];
        tags.extend(self.engine().map(|title| ("Engine", title)));
        let mut text = String::new();
        pgn::Game::record(&tags, &self.moves, &self.evals).write(&mut text);
        text
    }
}
