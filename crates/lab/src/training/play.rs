//! The positions that are labelled, with their neighbours.
//!
//! People's games have natural positions, and few of the lopsided and absurd ones in which a search
//! spends most of its time. So most come from games that branch off from one of theirs, and go on
//! in hasty self-play. A branch has to get far from its game, or the network learns the games.

use std::fmt;

use anyhow::{Result, ensure};
use fastrand::Rng;
use plygrid_chess::{Mainline, Ply, resolve};
use plygrid_chess_engine::{Engine, Request};
use plygrid_model::{Limit, Score};
use shakmaty::{
    Bitboard, CastlingMode, Chess, Color, EnPassantMode, MoveList, Position, Rank, attacks,
};

/// The part that is never trained on. It comes from games of its own.
pub const HELD_OUT: u64 = 0;
const HELD_OUT_SHARE: usize = 50;
/// A branch's length in plies, unless it is decided or stuck sooner.
const BRANCH: std::ops::Range<usize> = 24..90;
/// So many plies without a capture or a pawn's move end a branch.
const STUCK: u32 = 16;
const RANDOM_EVERY: u32 = 24;
/// A branch ends after this many plies at which one side has led by this much.
const DECIDED: (u32, i32) = (4, 650);
/// An ending that is made by trading pieces has at most so many men.
const ENDING_MEN: std::ops::RangeInclusive<usize> = 5..=14;

/// Where in a game a branch starts.
#[derive(Clone, Copy)]
enum Start {
    Anywhere,
    /// People resign before the endings that a search must know.
    Late,
    UnderAttack,
}

/// What is done to the position there.
type Change = fn(Chess, &mut Rng) -> Chess;

/// Each is as likely as the others.
const BRANCHES: [(Start, Change); 10] = [
    (Start::Late, trade),
    (Start::Late, unbalance),
    (Start::UnderAttack, expose),
    (Start::UnderAttack, unbalance),
    (Start::UnderAttack, unbalance),
    (Start::Anywhere, expose),
    (Start::Anywhere, unbalance),
    (Start::Anywhere, unbalance),
    (Start::Anywhere, unbalance),
    (Start::Anywhere, unbalance),
];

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

    /// The positions of a part, without end. Each branch's follow each other.
    pub fn part(&self, part: u64) -> impl Iterator<Item = Chess> {
        let (held_out, others) = self.games.split_at(self.games.len().div_ceil(HELD_OUT_SHARE));
        let seeds = if part == HELD_OUT { held_out } else { others };
        let (mut engine, mut rng) = (Engine::new(1), Rng::with_seed(part));
        let some = move || {
            let (start, change) = BRANCHES[rng.usize(..BRANCHES.len())];
            let original = start.pick(seeds, &mut rng);
            let changed = change(original.clone(), &mut rng);
            let mut positions = vec![original];
            branch(changed, &mut engine, &mut rng, &mut positions);
            positions
        };
        std::iter::repeat_with(some).flatten()
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plies: usize = self.games.iter().map(|game| game.plies().len()).sum();
        write!(f, "{} games of {plies} plies", self.games.len())
    }
}

impl Start {
    fn pick(self, games: &[Mainline], rng: &mut Rng) -> Chess {
        let mut after_percent = |percent: usize| {
            let game = &games[rng.usize(..games.len())];
            let plies = game.plies().len();
            game.positions().nth(rng.usize(plies * percent / 100..=plies))
        };
        let position = match self {
            Self::Anywhere => after_percent(0),
            Self::Late => after_percent(75),
            Self::UnderAttack => (0..6).filter_map(|_| after_percent(25)).max_by_key(attack),
        };
        position.expect("a game has a position after each ply")
    }
}

/// How hard the more endangered king is pressed.
fn attack(position: &Chess) -> usize {
    let board = position.board();
    let pressure = |side: Color| {
        let around = board.king_of(side).map_or(Bitboard::EMPTY, attacks::king_attacks);
        let has_queen = board.by_piece((!side).queen()).any();
        let attackers = |square| board.attacks_to(square, !side, board.occupied()).count();
        usize::from(has_queen) * around.into_iter().map(attackers).sum::<usize>()
    };
    pressure(Color::White).max(pressure(Color::Black))
}

/// Takes a piece from one position in four, which makes for material that people rarely have.
fn unbalance(position: Chess, rng: &mut Rng) -> Chess {
    let board = position.board();
    let square = rng.choice(board.occupied() & !board.kings()).filter(|_| rng.u8(..4) == 0);
    without(position, square.into_iter().collect())
}

/// Puts the king of the side to move in the open, as if up to three sacrifices had driven it there.
fn expose(position: Chess, rng: &mut Rng) -> Chess {
    let (board, prey) = (position.board(), position.turn());
    let ranks = [Rank::Second, Rank::Third, Rank::Fourth, Rank::Fifth];
    let open = Bitboard::from(prey.relative_rank(ranks[rng.usize(..ranks.len())]));
    let Some(square) = rng.choice(open & !board.occupied()) else { return position };
    let mut setup = position.to_setup(EnPassantMode::Legal);
    setup.board.discard_piece_at(board.king_of(prey).expect("a legal position has kings"));
    setup.board.set_piece_at(square, prey.king());
    setup.castling_rights = Bitboard::EMPTY;
    let offered = board.by_color(!prey) & (board.knights() | board.bishops() | board.rooks());
    let count = rng.usize(..=3);
    let given = Bitboard::from_iter(rng.choose_multiple(offered, count));
    setup.position(CastlingMode::Standard).map_or(position, |exposed| without(exposed, given))
}

/// Takes men of about equal worth from both sides, until an ending is left.
fn trade(position: Chess, rng: &mut Rng) -> Chess {
    let (board, most) = (position.board(), rng.usize(ENDING_MEN));
    let mut left = board.occupied();
    while left.count() > most
        && let Some(first) = rng.choice(left & !board.kings())
    {
        let minors = board.knights() | board.bishops();
        let kinds = [board.pawns(), minors, board.rooks(), board.queens()];
        let kind = kinds.into_iter().find(|kind| kind.contains(first)).unwrap_or_default();
        let others = if board.white().contains(first) { board.black() } else { board.white() };
        left &= !Bitboard::from_iter(rng.choice(left & kind & others)).with(first);
    }
    let gone = board.occupied() & !left;
    without(position, gone)
}

/// The same position, if it would be illegal without the men on `squares`.
fn without(position: Chess, squares: Bitboard) -> Chess {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    squares.into_iter().for_each(|square| setup.board.discard_piece_at(square));
    setup.castling_rights &= !squares;
    setup.position(CastlingMode::Standard).unwrap_or(position)
}

fn branch(mut position: Chess, engine: &mut Engine, rng: &mut Rng, taken: &mut Vec<Chess>) {
    let (mut lead, mut decided, mut idle) = (0, 0, 0);
    for ply in 0..rng.usize(BRANCH) {
        let is_random = ply == 0 || rng.u32(..RANDOM_EVERY) == 0;
        let only = &candidates(&position, (!is_random).then_some(lead), rng);
        let request = Request { only, ..Request::new(&position, Limit::depth(1)) };
        let Some(found) = engine.answer(&request) else { return };
        let (Score::Cp(score), Ok(m)) =
            (found.best().score, resolve(&position, found.best().root_move()))
        else {
            return;
        };
        position.play_unchecked(m);
        lead = -score;
        decided = if lead.abs() < DECIDED.1 { 0 } else { decided + 1 };
        idle = if m.is_zeroing() { 0 } else { idle + 1 };
        if decided >= DECIDED.0 || idle >= STUCK || position.is_insufficient_material() {
            return;
        }
        taken.push(position.clone());
    }
}

/// The moves that a player with a `lead` looks at: all captures, and the fewer others the better it
/// stands, which keeps a game open. Without one, it is a single move at random.
fn candidates(position: &Chess, lead: Option<i32>, rng: &mut Rng) -> MoveList {
    let mut moves = position.legal_moves();
    rng.shuffle(&mut moves);
    let mut quiet = match lead {
        None => return moves.into_iter().take(1).collect(),
        Some(..-150) => 20,
        Some(-150..=150) => 10,
        Some(_) => 4,
    };
    moves.retain(|m| {
        let is_quiet = !m.is_capture() && !m.is_promotion();
        quiet -= i32::from(is_quiet);
        !is_quiet || quiet >= 0
    });
    moves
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
    }
}
