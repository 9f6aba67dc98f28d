//! Plays a game of chess to its end, quickly and never twice the same.
//!
//! Cached playouts are continued, so a change here needs a new revision of the chess engine.

use plygrid_chess::{Ply, Root, resolve};
use plygrid_chess_engine::{Engine, Judge, Request};
use plygrid_model::{Limit, Policy, Score};
use plygrid_search::Rng;
use shakmaty::{Move, Position};

/// Enough to take what hangs and to mate with a rook.
const MEAN_NODES: usize = 600;
/// A move is chosen among this many of the best, if they are within `SLACK` centipawns of the best.
const CHOICE: usize = 3;
const SLACK: i32 = 20;
/// After so many plies, the games have parted for good.
const VARIED_PLIES: usize = 16;

pub(super) struct ChessPlayer(Engine);

impl ChessPlayer {
    pub fn new(judge: Judge) -> Self {
        Self(Engine::new(1).with_judge(judge))
    }

    /// 1, 0 or -1 for the player of `first`. Games end by the rules, never by a score, and a draw
    /// that can be claimed is.
    pub fn play_out_after(
        &mut self,
        root: &Root,
        first: Move,
        policy: Policy,
        rng: &mut Rng,
    ) -> i32 {
        self.0.clear();
        let (mut game, mut next) = (root.clone(), first);
        for ply in 0.. {
            game.play(Ply::Move(next));
            match game.result_by_rule() {
                Some(Score::Mated(_)) => return if ply % 2 == 0 { 1 } else { -1 },
                None => {}
                Some(_) => break,
            }
            let chosen = match policy {
                Policy::Guided => self.choose(&game, ply < VARIED_PLIES, rng),
                Policy::Uniform => rng.choose(&game.position().legal_moves()),
            };
            next = chosen.expect("a game that is not over has a move");
        }
        0
    }

    fn choose(&mut self, game: &Root, varied: bool, rng: &mut Rng) -> Option<Move> {
        // A budget that varies changes the choice now and then, at no cost in strength.
        let limit = Limit::nodes((MEAN_NODES / 2 + rng.below(MEAN_NODES)) as u64);
        let lines = if varied { CHOICE } else { 1 };
        let request = Request { moves: game.moves(), lines, ..Request::new(game.anchor(), limit) };
        let found = self.0.answer(&request)?;
        let worst = match found.best().score {
            Score::Cp(cp) => Score::Cp(cp - SLACK),
            mate => mate,
        };
        let good = found.lines.iter().take_while(|line| line.score >= worst).count();
        resolve(game.position(), found.lines[rng.below(good)].root_move()).ok()
    }
}
