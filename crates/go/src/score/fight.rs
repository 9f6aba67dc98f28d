//! A tree search for the life of some stones, where playouts alone leave it in doubt.

use plygrid_model::{Code, MoveText};
use plygrid_search::{Game, Prior, Rng, Tree};

use super::regions::around;
use super::{Group, LifeAndDeath, Status};
use crate::point::CELLS;
use crate::{Board, Colour, Move, Point, PointMap};

/// The ownership, for their own side, above which stones that seem dead get a search.
const DOUBTFUL_ABOVE: f64 = -0.65;
/// Chains of one region whose ownership differs by less are taken to live or die together.
const SAME_FATE: f64 = 0.15;
/// The ownership at which a region in dispute ends.
const CERTAIN: f64 = 0.92;
const MOST_FIGHTS: usize = 4;
/// The survival that saves stones if the attacker begins, and if they do.
const HOLDS_OUT: f64 = 0.4;
const LIVES_FIRST: f64 = 0.85;
/// Players leave a few stones for dead that one move could save, but hardly this many.
const TOO_MANY_TO_GIVE_UP: usize = 6;
const TREE_BYTES: usize = 16 << 20;
/// A code that no move has, for the passes that end every playout.
const UNCOUNTED: Code = 1;

/// A game that `defender` wins by keeping most of `stones`. The tree's moves are those in `zone`.
#[derive(Clone)]
struct Fight<'a> {
    board: Board,
    defender: Colour,
    stones: &'a [Point],
    zone: &'a PointMap<bool>,
    passes: u8,
}

impl Game for Fight<'_> {
    const CODES: usize = CELLS;
    const EXPLORATION: f32 = 0.1;
    const RAVE_EQUIVALENCE: f32 = 1000.0;

    fn moves(&self, moves: &mut Vec<Prior>) {
        if self.passes < 2 {
            let empty = self.board.empties[..self.board.empty_count].iter();
            let points = empty.filter(|&&point| self.zone[point] && self.board.is_sensible(point));
            let all = points.map(|&point| Move::Play(point)).chain([Move::Pass]);
            moves.extend(all.map(|m| Prior { code: m.code(), visits: 4, wins: 2 }));
        }
    }

    fn play(&mut self, code: Code) {
        let m = Move::from_code(code);
        self.passes = if m == Move::Pass { self.passes.saturating_add(1) } else { 0 };
        self.board.play(m);
    }

    fn play_out(&mut self, rng: &mut Rng, played: &mut Vec<Code>) -> i32 {
        let side = self.board.turn();
        self.board.play_out_carefully(rng, |m| {
            played.push(if m == Move::Pass { UNCOUNTED } else { m.code() })
        });
        self.board.settle_bent_four();
        let kept = self.stones.iter().filter(|&&at| self.board.owner(at) == Some(self.defender));
        if (2 * kept.count() > self.stones.len()) == (side == self.defender) { 1 } else { -1 }
    }

    fn text(&self, code: Code) -> MoveText {
        Move::from_code(code).text()
    }
}

/// How often `stones`, all of one colour, survive after the best move of the side that is `first`.
fn survival(
    board: &Board,
    stones: &[Point],
    zone: &PointMap<bool>,
    first: Colour,
    playouts: u32,
    seed: u64,
) -> f64 {
    let Some(defender) = stones.first().and_then(|&stone| board.stone(stone)) else { return 0.0 };
    let fight = Fight { board: board.afresh(first), defender, stones, zone, passes: 0 };
    let mut priors = Vec::new();
    fight.moves(&mut priors);
    let moves: Vec<_> = priors.iter().map(|prior| prior.code).collect();
    let mut tree = Tree::new(fight, &moves, seed, TREE_BYTES);
    (0..playouts).for_each(|_| tree.play_out());
    let best = tree.candidates().into_iter().max_by_key(|candidate| candidate.tally.playouts);
    let won = best.map_or(0.5, |best| best.tally.value());
    if first == defender { won } else { 1.0 - won }
}

/// The points within three steps of `stones` by way of `region`, and the last liberties of the
/// chains there.
fn zone(board: &Board, stones: &[Point], region: &[Point]) -> PointMap<bool> {
    let (mut zone, mut frontier) = (PointMap::filled(false), stones.to_vec());
    for _ in 0..3 {
        frontier = around(&frontier);
        frontier.retain(|&at| !std::mem::replace(&mut zone[at], true) && region.contains(&at));
    }
    stones.iter().for_each(|&stone| zone[stone] = true);
    let near = zone;
    for (_, chain) in board.chains().filter(|(_, chain)| chain.iter().any(|&at| near[at])) {
        let mut liberties = around(&chain);
        liberties.retain(|&at| board.is_empty(at));
        if liberties.len() <= 3 {
            liberties.into_iter().for_each(|at| zone[at] = true);
        }
    }
    zone
}

/// The stones that die in most playouts, but which a search cannot kill.
pub(super) fn reprieved(
    board: &Board,
    life: &LifeAndDeath,
    playouts: u32,
    seed: u64,
) -> Vec<Point> {
    let ownership = life.ownership();
    let own = |group: &Group| f64::from(group.colour.sign()) * ownership[group.stones[0]];
    let is_doubtful = |group: &&Group| group.status == Status::Dead && own(group) > DOUBTFUL_ABOVE;
    let mut doubtful: Vec<_> = life.groups().iter().filter(is_doubtful).collect();
    doubtful.sort_by_key(|group| group.stones.len());
    let (regions, mut saved) = (board.regions(|at| ownership[at].abs() < CERTAIN), Vec::new());
    for _ in 0..MOST_FIGHTS {
        let Some(&largest) = doubtful.last() else { break };
        let region = regions.iter().find(|region| region.contains(&largest.stones[0]));
        let region = region.unwrap_or(&largest.stones);
        let is_ally = |group: &mut &Group| {
            group.colour == largest.colour
                && region.contains(&group.stones[0])
                && (own(group) - own(largest)).abs() < SAME_FATE
        };
        let allies = doubtful.extract_if(.., is_ally);
        let stones: Vec<_> = allies.flat_map(|group| group.stones.iter().copied()).collect();
        let zone = zone(board, &stones, region);
        let survives =
            |first| survival(board, &stones, &zone, first, playouts.saturating_mul(2), seed);
        if survives(!largest.colour) >= HOLDS_OUT
            || stones.len() >= TOO_MANY_TO_GIVE_UP && survives(largest.colour) >= LIVES_FIRST
        {
            saved.extend(stones);
        }
    }
    saved
}
