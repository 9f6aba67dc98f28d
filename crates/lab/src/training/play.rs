//! The positions whose moves are labelled.
//!
//! People's games have natural positions, and few of the lopsided and absurd ones in which a search
//! spends most of its time. So most come from games that branch off from one of theirs, and go on
//! in hasty self-play with random moves among it.

use std::fmt;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};
use fastrand::Rng;
use plygrid_chess::{Mainline, Ply, Root, resolve};
use plygrid_chess_engine::{Engine, Judge, Request};
use plygrid_model::{Limit, Score};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, Role};

/// The part that is never trained on. It comes from games of its own.
pub const HELD_OUT: u64 = 0;
const HELD_OUT_SHARE: usize = 50;
/// So many of people's positions go with each branch.
const ORIGINALS: usize = 3;
const LONGEST_BRANCH: usize = 48;
/// Neighbours teach much the same, so only one position in so many of a branch is taken.
const TAKEN_EVERY: u32 = 6;
const HASTY: Limit = Limit::depth(2);
const RANDOM_EVERY: u32 = 14;
/// A branch ends after this many plies at which one side has led by this much.
const DECIDED: (u32, i32) = (5, 650);

pub struct Seeds {
    /// Shuffled, with the held-out ones first.
    games: Vec<Mainline>,
}

impl Seeds {
    pub fn new(mut games: Vec<Mainline>) -> Result<Self> {
        games.retain(|game| {
            !game.plies().is_empty()
                && !game.plies().contains(&Ply::Pass)
                && !game.mode().is_chess960()
        });
        // Collections repeat games, which must not be on both sides.
        let mut seen = std::collections::HashSet::new();
        games.retain(|game| {
            seen.insert(Vec::from_iter(game.plies().iter().map(|ply| ply.uci(game.mode()))))
        });
        ensure!(games.len() >= 2, "training needs at least two games of standard chess");
        Rng::with_seed(0).shuffle(&mut games);
        Ok(Self { games })
    }

    /// The positions of a part, without end.
    pub fn part(&self, part: u64) -> impl Iterator<Item = Chess> {
        let (held_out, others) = self.games.split_at(self.games.len().div_ceil(HELD_OUT_SHARE));
        let seeds = if part == HELD_OUT { held_out } else { others };
        // The hand-written evaluation plays, so that the data does not depend on the last network.
        let (mut engine, mut rng) =
            (Engine::new(1).with_judge(Judge::HandWritten), Rng::with_seed(part));
        let some = move || {
            let mut positions = Vec::from_iter((0..ORIGINALS).map(|_| pick(seeds, 0, &mut rng)));
            // People resign before the endings that a search must know, so a third start late.
            let start = pick(seeds, if rng.u8(..3) == 0 { 80 } else { 0 }, &mut rng);
            branch(unbalance(start, &mut rng), &mut engine, &mut rng, &mut positions);
            positions
        };
        std::iter::repeat_with(some).flatten().filter_map(without_clock)
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plies: usize = self.games.iter().map(|game| game.plies().len()).sum();
        write!(f, "{} games of {plies} plies", self.games.len())
    }
}

/// A position from after the first `percent` of a game.
fn pick(games: &[Mainline], percent: usize, rng: &mut Rng) -> Chess {
    let game = &games[rng.usize(..games.len())];
    let plies = game.plies().len();
    game.slice(rng.usize(plies * percent / 100..plies)..Mainline::MAX_PLIES).start().clone()
}

/// Takes a piece from one position in four, which makes for material that people rarely have.
fn unbalance(position: Chess, rng: &mut Rng) -> Chess {
    let board = position.board();
    let square = rng.choice(board.occupied() & !board.by_role(Role::King));
    let Some(square) = square.filter(|_| rng.u8(..4) == 0) else { return position };
    let mut setup = position.to_setup(EnPassantMode::Legal);
    setup.board.discard_piece_at(square);
    setup.position(CastlingMode::Standard).unwrap_or(position)
}

/// Engines shrink their scores as the fifty-move rule nears, which a network cannot see.
fn without_clock(position: Chess) -> Option<Chess> {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    setup.halfmoves = 0;
    setup.position(CastlingMode::Standard).ok()
}

fn branch(start: Chess, engine: &mut Engine, rng: &mut Rng, taken: &mut Vec<Chess>) {
    let (mut root, mut decided) = (Root::new(start), 0);
    engine.clear();
    for ply in 0..LONGEST_BRANCH {
        let m = if ply == 0 || rng.u32(..RANDOM_EVERY) == 0 {
            rng.choice(root.position().legal_moves())
        } else {
            let request = Request {
                anchor: root.anchor(),
                moves: root.moves(),
                limit: HASTY,
                lines: 1,
                only: &[],
            };
            engine.search(&request, &AtomicBool::new(false), &mut |_| {}).and_then(|found| {
                let is_open =
                    matches!(found.best().score, Score::Cp(lead) if lead.abs() < DECIDED.1);
                decided = if is_open { 0 } else { decided + 1 };
                resolve(root.position(), found.best().root_move()).ok()
            })
        };
        let Some(m) = m else { return };
        root.play(Ply::Move(m));
        if decided >= DECIDED.0 || root.position().is_insufficient_material() {
            return;
        }
        if rng.u32(..TAKEN_EVERY) == 0 {
            taken.push(root.position().clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_depends_on_its_number_alone() {
        let games = [["e4", "c5", "Nf3"], ["d4", "Nf6", "c4"], ["c4", "e5", "g3"]];
        let seeds = Seeds::new(
            games.map(|moves| Mainline::parse(Chess::default(), &moves).unwrap()).into(),
        )
        .unwrap();
        let [first, second, again] =
            [1, 2, 1].map(|part| Vec::from_iter(seeds.part(part).take(30)));
        assert!(first == again && first != second);
        assert!(first.iter().all(|position| position.halfmoves() == 0));
    }
}
