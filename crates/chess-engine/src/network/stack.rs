//! The network's sums along the line that is being searched.
//!
//! A move only notes what it changes: many positions are left before they are evaluated.

use shakmaty::{Bitboard, CastlingSide, Color, Piece, Role, Square};

use super::{CENTIPAWNS, INPUT_ONE, Network, OUTPUT_ONE, Row, Viewpoint, WIDTH, bucket};
use crate::board::{Board, Kind, Move};

type Placed = (Piece, Square);

#[derive(Clone, Copy)]
enum Change {
    /// The root, of which nothing is known.
    Everything,
    Nothing,
    Move {
        from: Placed,
        to: Placed,
    },
    Capture {
        from: Placed,
        to: Placed,
        victim: Placed,
    },
    Castle {
        from: [Placed; 2],
        to: [Placed; 2],
    },
}

impl Change {
    #[inline(always)]
    fn of(board: &Board, m: Move) -> Self {
        let (us, role) = (board.turn(), board.mover(m));
        let (from, to) = ((role.of(us), m.from()), (role.of(us), m.to()));
        let to = match m.kind() {
            Kind::Normal => to,
            Kind::Promotion(role) => (role.of(us), m.to()),
            Kind::EnPassant => {
                let victim = ((!us).pawn(), Square::from_coords(m.to().file(), m.from().rank()));
                return Self::Capture { from, to, victim };
            }
            Kind::Castle => {
                let side = CastlingSide::from_king_side(m.from() < m.to());
                let to = [(us.king(), side.king_to(us)), (us.rook(), side.rook_to(us))];
                return Self::Castle { from: [from, (us.rook(), m.to())], to };
            }
        };
        match board.role_at(m.to()) {
            Some(victim) => Self::Capture { from, to, victim: (victim.of(!us), m.to()) },
            None => Self::Move { from, to },
        }
    }

    /// Whether all inputs are others for `viewer`, as they are once its king changes zone or wing.
    #[inline(always)]
    fn upsets(self, viewer: Color) -> bool {
        match self {
            Self::Everything => true,
            Self::Nothing => false,
            Self::Move { from, to }
            | Self::Capture { from, to, .. }
            | Self::Castle { from: [from, _], to: [to, _] } => {
                from.0 == viewer.king()
                    && Viewpoint::new(viewer, from.1) != Viewpoint::new(viewer, to.1)
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Level {
    /// By colour, as is `is_known`.
    sums: [Row; 2],
    is_known: [bool; 2],
    /// From the level before.
    change: Change,
}

/// The sums of the last position that was seen from one viewpoint. The next one seldom differs much.
#[derive(Clone, Copy)]
struct Cached {
    sums: Row,
    /// By colour and role.
    pieces: [[Bitboard; 6]; 2],
}

pub struct Stack {
    levels: Box<[Level]>,
    cache: Box<[Option<Cached>]>,
}

impl Stack {
    pub fn new(plies: usize) -> Self {
        let level =
            Level { sums: [Row([0; WIDTH]); 2], is_known: [false; 2], change: Change::Everything };
        Self { levels: vec![level; plies + 1].into(), cache: vec![None; Viewpoint::COUNT].into() }
    }

    /// Makes it ready for another position, and another network.
    pub fn forget_root(&mut self) {
        self.levels[0].is_known = [false; 2];
        self.cache.iter_mut().for_each(|cached| *cached = None);
    }

    /// Notes that `ply` is reached by `m`, or a null move, from `board`.
    #[inline(always)]
    pub fn record(&mut self, ply: usize, board: &Board, m: Option<Move>) {
        let level = &mut self.levels[ply];
        (level.is_known, level.change) =
            ([false; 2], m.map_or(Change::Nothing, |m| Change::of(board, m)));
    }

    /// Centipawns for the side to move in `board`, which is at `ply`. It is compiled into each
    /// kernel, where its loops become that kernel's vectors; `weigh` is the part that would not.
    #[inline(always)]
    pub(super) fn evaluate(
        &mut self,
        network: &Network,
        board: &Board,
        ply: usize,
        weigh: impl Fn([&Row; 2], &[Row; 2]) -> i32,
    ) -> i32 {
        for viewer in Color::ALL {
            self.catch_up(network, board, ply, viewer);
        }
        let (sums, us, bucket) =
            (&self.levels[ply].sums, board.turn(), bucket(board.occupied().count()));
        let squares = weigh([&sums[us as usize], &sums[!us as usize]], &network.outputs[bucket]);
        let [input_one, output_one] = [INPUT_ONE, OUTPUT_ONE].map(i64::from);
        let output =
            i64::from(squares) + i64::from(network.output_biases[bucket]) * input_one * input_one;
        (output * i64::from(CENTIPAWNS) / (input_one * input_one * output_one)) as i32
    }

    #[inline(always)]
    fn catch_up(&mut self, network: &Network, board: &Board, ply: usize, viewer: Color) {
        let (side, viewpoint) = (viewer as usize, Viewpoint::new(viewer, board.king(viewer)));
        let row = |(piece, square): Placed| &network.inputs[viewpoint.input(piece, square)];
        let mut known = ply;
        while !self.levels[known].is_known[side] {
            if self.levels[known].change.upsets(viewer) {
                let empty = || Cached { sums: network.biases, pieces: Default::default() };
                let cached = self.cache[viewpoint.index()].get_or_insert_with(empty);
                cached.follow(board, row);
                let level = &mut self.levels[ply];
                (level.sums[side], level.is_known[side]) = (cached.sums, true);
                return;
            }
            known -= 1;
        }
        for next in known + 1..=ply {
            let (earlier, later) = self.levels.split_at_mut(next);
            let (before, level) = (&earlier[next - 1].sums[side], &mut later[0]);
            let after = &mut level.sums[side];
            match level.change {
                Change::Everything | Change::Nothing => *after = *before,
                Change::Move { from, to } => update(after, before, [row(to)], [row(from)]),
                Change::Capture { from, to, victim } => {
                    update(after, before, [row(to)], [row(from), row(victim)])
                }
                Change::Castle { from, to } => update(after, before, to.map(row), from.map(row)),
            }
            level.is_known[side] = true;
        }
    }
}

impl Cached {
    #[inline(always)]
    fn follow<'a>(&mut self, board: &Board, row: impl Fn(Placed) -> &'a Row) {
        for color in Color::ALL {
            for (role, had) in Role::ALL.into_iter().zip(&mut self.pieces[color as usize]) {
                let has = board.pieces(color, role);
                for square in std::mem::replace(had, has) ^ has {
                    let sign = if has.contains(square) { 1 } else { -1 };
                    let Row(weights) = row((role.of(color), square));
                    self.sums.0 = std::array::from_fn(|lane| {
                        self.sums.0[lane].wrapping_add(weights[lane].wrapping_mul(sign))
                    });
                }
            }
        }
    }
}

/// Sums wrap, so that they do not depend on the order in which pieces came.
#[inline(always)]
fn update<const ADDED: usize, const REMOVED: usize>(
    after: &mut Row,
    before: &Row,
    added: [&Row; ADDED],
    removed: [&Row; REMOVED],
) {
    /// Each piece is read before any of it is written, so the compiler need not fear an overlap.
    const PIECE: usize = 64;
    for (index, after) in after.0.as_chunks_mut::<PIECE>().0.iter_mut().enumerate() {
        let mut sums = before.0.as_chunks::<PIECE>().0[index];
        for (lane, sum) in sums.iter_mut().enumerate() {
            let weight = |row: &&Row| row.0[PIECE * index + lane];
            *sum = added.iter().map(weight).fold(*sum, i16::wrapping_add);
            *sum = removed.iter().map(weight).fold(*sum, i16::wrapping_sub);
        }
        *after = sums;
    }
}
