//! The built-in playouts, tree search and minimax, for whichever game a step is about.

mod chess;

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering};

use plygrid_chess_engine::Judge;
use plygrid_games::Position;
use plygrid_model::{
    Candidate, Code, Found, Growth, MoveText, Policy, SearchStep, Solution, Statistics,
};
use plygrid_search::{Game, Minimax, Rng, Tree, play_out_after, tally_playouts};

use self::chess::ChessPlayer;
use crate::EngineError;

/// A `Tree` of whichever game was searched last.
type AnyTree = Option<Box<dyn Any + Send>>;

/// One slot's memory between steps.
pub struct StepRunner {
    tree_bytes: usize,
    tree: AnyTree,
    /// What guides playouts in chess.
    judge: Judge,
    chess: Option<ChessPlayer>,
}

fn refuse(cause: impl ToString) -> EngineError {
    EngineError::Query(cause.to_string())
}

impl StepRunner {
    pub fn new(tree_bytes: usize, judge: Judge) -> Self {
        Self { tree_bytes, tree: None, judge, chess: None }
    }

    pub fn run(
        &mut self,
        position: &Position,
        step: &SearchStep,
        stop: &AtomicBool,
    ) -> Result<Found, EngineError> {
        let bytes = self.tree_bytes;
        match position {
            Position::Chess(game) => {
                let SearchStep::Playouts { seed, policy, batches } = step else {
                    return Err(refuse("chess has only playouts and its own search"));
                };
                let player = self.chess.get_or_insert_with(|| ChessPlayer::new(self.judge.clone()));
                let root = game.root();
                statistics(batches.iter().map(|(first, numbers)| {
                    let m = plygrid_chess::resolve(root.position(), *first).map_err(refuse)?;
                    batch(*seed, *first, numbers, stop, |rng| {
                        player.play_out_after(root, m, *policy, rng)
                    })
                }))
            }
            Position::Go(go) => {
                let game = go.state(match step.policy() {
                    Policy::Guided => plygrid_go::Policy::Shapes,
                    Policy::Uniform => plygrid_go::Policy::Uniform,
                });
                let code =
                    |text: MoveText| go.parse_move(text.as_str()).map(|m| m.code()).map_err(refuse);
                Searchable { position, game, code, bytes, stop }.run(step, &mut self.tree)
            }
            &Position::TicTacToe(game) => {
                let code = |text: MoveText| game.parse_move(text.as_str()).map_err(refuse);
                Searchable { position, game, code, bytes, stop }.run(step, &mut self.tree)
            }
        }
    }
}

fn batch(
    seed: u64,
    first: MoveText,
    numbers: &std::ops::Range<u64>,
    stop: &AtomicBool,
    mut play_out: impl FnMut(&mut Rng) -> i32,
) -> Result<Candidate, EngineError> {
    let tally = tally_playouts(seed, first, numbers.clone(), |rng| {
        (!stop.load(Ordering::Relaxed)).then(|| play_out(rng))
    });
    Ok(Candidate { pv: vec![first], tally: tally.ok_or(EngineError::Stopped)? })
}

fn statistics(
    candidates: impl Iterator<Item = Result<Candidate, EngineError>>,
) -> Result<Found, EngineError> {
    Ok(Found::Statistics(Statistics {
        candidates: candidates.collect::<Result<_, _>>()?,
        branches: Vec::new(),
    }))
}

/// A position of a game that the general searches can play.
struct Searchable<'a, G, F> {
    position: &'a Position,
    game: G,
    /// Checks that a move is legal, and gives its code.
    code: F,
    bytes: usize,
    stop: &'a AtomicBool,
}

impl<G, F> Searchable<'_, G, F>
where
    G: Game + Send + 'static,
    F: Fn(MoveText) -> Result<Code, EngineError>,
{
    fn run(self, step: &SearchStep, tree: &mut AnyTree) -> Result<Found, EngineError> {
        match step {
            SearchStep::Playouts { seed, batches, .. } => {
                statistics(batches.iter().map(|(first, numbers)| {
                    let play_out = play_out_after(&self.game, (self.code)(*first)?);
                    batch(*seed, *first, numbers, self.stop, play_out)
                }))
            }
            SearchStep::Grow(growth) => self.grow(growth, tree).map(Found::Statistics),
            &SearchStep::Solve { first, depth, pruning } => {
                let mut after = self.game.clone();
                after.play((self.code)(first)?);
                let solved = Minimax { depth: depth.saturating_sub(1), pruning }.solve(&after);
                let pv = [first]
                    .into_iter()
                    .chain(solved.line.iter().map(|&code| after.text(code)))
                    .collect();
                Ok(Found::Solutions(vec![Solution {
                    value: -solved.value,
                    pv,
                    nodes: solved.nodes,
                    games: solved.games,
                }]))
            }
        }
    }

    fn grow(self, growth: &Growth, tree: &mut AnyTree) -> Result<Statistics, EngineError> {
        if let Some(seed) = growth.fresh {
            // The old tree goes first, so that there are never two.
            *tree = None;
            let moves = if growth.only.is_empty() {
                self.position.candidates()
            } else {
                growth.only.clone()
            };
            let moves = moves.into_iter().map(&self.code).collect::<Result<Vec<_>, _>>()?;
            if !moves.is_empty() {
                *tree = Some(Box::new(Tree::new(self.game, &moves, seed, self.bytes)));
            }
        }
        let tree = tree.as_mut().and_then(|tree| tree.downcast_mut::<Tree<G>>());
        let tree = tree.ok_or_else(|| refuse("there is no tree to grow"))?;
        growth.heard.iter().for_each(|branch| tree.hear(branch));
        for _ in 0..growth.playouts {
            if self.stop.load(Ordering::Relaxed) {
                return Err(EngineError::Stopped);
            }
            tree.play_out();
        }
        Ok(Statistics { candidates: tree.candidates(), branches: tree.branches(growth.branches) })
    }
}
