//! The built-in playouts, tree search and minimax, for whichever game a step is about.

mod chess;
mod trees;

use std::sync::atomic::{AtomicBool, Ordering};

use plygrid_chess_engine::Judge;
use plygrid_games::Position;
use plygrid_model::{
    Basis, Candidate, Code, Found, MoveText, Policy, SearchStep, Solution, Statistics,
};
use plygrid_search::{Game, Minimax, Rng, Tree, play_out_after, tally_playouts};

use self::chess::ChessPlayer;
use self::trees::GrowingTree;
use crate::EngineError;

/// One slot's memory between steps.
pub struct StepRunner {
    tree_bytes: usize,
    /// Of the latest tree search.
    tree: Option<Box<dyn GrowingTree>>,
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
                let searchable = Searchable { position, game, code, stop };
                searchable.run(step, &mut self.tree, |basis, game, moves, seed| match basis {
                    Basis::Playouts => Box::new(Tree::new(game, moves, seed, bytes)),
                    Basis::Network => {
                        Box::new(plygrid_go_engine::Tree::new(game, moves, seed, bytes))
                    }
                })
            }
            &Position::TicTacToe(game) => {
                let code = |text: MoveText| game.parse_move(text.as_str()).map_err(refuse);
                let searchable = Searchable { position, game, code, stop };
                searchable.run(step, &mut self.tree, |_, game, moves, seed| {
                    Box::new(Tree::new(game, moves, seed, bytes))
                })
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
    Ok(Found::Statistics(Statistics::new(candidates.collect::<Result<_, _>>()?)))
}

/// A position of a game that the general searches can play.
struct Searchable<'a, G, F> {
    position: &'a Position,
    game: G,
    /// Checks that a move is legal, and gives its code.
    code: F,
    stop: &'a AtomicBool,
}

impl<G, F> Searchable<'_, G, F>
where
    G: Game,
    F: Fn(MoveText) -> Result<Code, EngineError>,
{
    /// `plant` makes a tree from its basis, its root, the moves to choose from and a seed.
    fn run(
        self,
        step: &SearchStep,
        tree: &mut Option<Box<dyn GrowingTree>>,
        plant: impl FnOnce(Basis, G, &[Code], u64) -> Box<dyn GrowingTree>,
    ) -> Result<Found, EngineError> {
        match step {
            SearchStep::Playouts { seed, batches, .. } => {
                statistics(batches.iter().map(|(first, numbers)| {
                    let play_out = play_out_after(&self.game, (self.code)(*first)?);
                    batch(*seed, *first, numbers, self.stop, play_out)
                }))
            }
            SearchStep::Grow(growth) => {
                if let Some(seed) = growth.fresh {
                    // The old tree goes first, so that there are never two.
                    *tree = None;
                    let moves = self.root_moves(&growth.only)?;
                    *tree =
                        (!moves.is_empty()).then(|| plant(growth.basis, self.game, &moves, seed));
                }
                let tree = tree.as_deref_mut().ok_or_else(|| refuse("there is no tree to grow"))?;
                trees::grow(tree, growth, self.stop).map(Found::Statistics)
            }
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

    /// Those in `only`, or all that are worth trying if that is empty.
    fn root_moves(&self, only: &[MoveText]) -> Result<Vec<Code>, EngineError> {
        let moves = if only.is_empty() { self.position.candidates() } else { only.to_vec() };
        moves.into_iter().map(&self.code).collect()
    }
}
