//! The network's sums along the line that is being searched.
//!
//! A move only notes what it changes: many positions are left before they are evaluated.

use shakmaty::{CastlingSide, Color, Piece, Role, Square};

use super::{CENTIPAWNS, INPUT_ONE, Network, OUTPUT_ONE, Row, WIDTH, bucket, input, is_mirrored};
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

    /// Whether all inputs are others for `viewer`, as they are once its king crosses the middle.
    #[inline(always)]
    fn upsets(self, viewer: Color) -> bool {
        match self {
            Self::Everything => true,
            Self::Nothing => false,
            Self::Move { from, to }
            | Self::Capture { from, to, .. }
            | Self::Castle { from: [from, _], to: [to, _] } => {
                from.0 == viewer.king() && is_mirrored(from.1) != is_mirrored(to.1)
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

pub struct Stack(Box<[Level]>);

impl Stack {
    pub fn new(plies: usize) -> Self {
        let level =
            Level { sums: [Row([0; WIDTH]); 2], is_known: [false; 2], change: Change::Everything };
        Self(vec![level; plies + 1].into())
    }

    pub fn forget_root(&mut self) {
        self.0[0].is_known = [false; 2];
    }

    /// Notes that `ply` is reached by `m`, or a null move, from `board`.
    #[inline(always)]
    pub fn record(&mut self, ply: usize, board: &Board, m: Option<Move>) {
        let level = &mut self.0[ply];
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
            (&self.0[ply].sums, board.turn(), bucket(board.occupied().count()));
        let squares = weigh([&sums[us as usize], &sums[!us as usize]], &network.outputs[bucket]);
        let [input_one, output_one] = [INPUT_ONE, OUTPUT_ONE].map(i64::from);
        let output =
            i64::from(squares) + i64::from(network.output_biases[bucket]) * input_one * input_one;
        (output * i64::from(CENTIPAWNS) / (input_one * input_one * output_one)) as i32
    }

    #[inline(always)]
    fn catch_up(&mut self, network: &Network, board: &Board, ply: usize, viewer: Color) {
        let (side, king) = (viewer as usize, board.king(viewer));
        let row = |(piece, square): Placed| &network.inputs[input(viewer, king, piece, square)];
        let mut known = ply;
        while !self.0[known].is_known[side] {
            if self.0[known].change.upsets(viewer) {
                let mut sums = network.biases;
                for piece in
                    Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| role.of(color)))
                {
                    for square in board.pieces(piece.color, piece.role) {
                        let weights = sums.0.iter_mut().zip(&row((piece, square)).0);
                        weights.for_each(|(sum, &weight)| *sum = sum.wrapping_add(weight));
                    }
                }
                (self.0[ply].sums[side], self.0[ply].is_known[side]) = (sums, true);
                return;
            }
            known -= 1;
        }
        for next in known + 1..=ply {
            let (earlier, later) = self.0.split_at_mut(next);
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
