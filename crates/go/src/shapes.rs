//! The 3x3 shapes in which a move is usually right for either side: MoGo's hanes, cuts and
//! exchanges on the edge (Gelly, Wang, Munos and Teytaud, 2006).

use std::sync::LazyLock;

use crate::board::{EMPTY, RIM, Ring};

/// Rows from the top, with the move in the middle. `X` and `O` are the colours either way round,
/// `x` and `o` anything on the board but that colour, `?` anything on the board, and `#` the rim.
const SHAPES: [&str; 13] = [
    // Hanes.
    "XOX ... ???",
    "XO. ... ?.?",
    "XO? X.. x.?",
    ".O. X.. ...",
    // Cuts.
    "XO? O.o ?o?",
    "XO? O.X ???",
    "?X? O.O ooo",
    "OX? o.O ???",
    // On the edge.
    "X.? O.? ###",
    "OX? X.O ###",
    "?X? x.O ###",
    "?XO x.x ###",
    "?OX X.O ###",
];

/// A bit for each ring.
#[derive(Debug)]
pub(crate) struct Shapes([u64; 1 << 10]);

pub(crate) static GOOD: LazyLock<Shapes> = LazyLock::new(Shapes::new);

impl Shapes {
    fn new() -> Self {
        let mut shapes = Self([0; 1 << 10]);
        for (shape, symmetry) in
            SHAPES.iter().flat_map(|shape| (0..16).map(move |symmetry| (shape, symmetry)))
        {
            for ring in rings(shape.as_bytes(), symmetry) {
                shapes.0[usize::from(ring >> 6)] |= 1 << (ring & 63);
            }
        }
        shapes
    }

    #[inline]
    pub fn contains(&self, ring: Ring) -> bool {
        self.0[usize::from(ring.0 >> 6)] >> (ring.0 & 63) & 1 == 1
    }
}

/// The four bits of `symmetry` mirror the shape in each direction, turn it and swap its colours.
fn rings(shape: &[u8], symmetry: u8) -> Vec<u16> {
    const AROUND: [(usize, usize); 8] =
        [(1, 0), (2, 1), (1, 2), (0, 1), (2, 0), (2, 2), (0, 2), (0, 0)];
    let is_set = |bit: u8| symmetry >> bit & 1 == 1;
    let (x, o) = if is_set(3) { (2, 1) } else { (1, 2) };
    AROUND.iter().rev().fold(vec![0], |rings, &(column, row)| {
        let (column, row) =
            (if is_set(0) { 2 - column } else { column }, if is_set(1) { 2 - row } else { row });
        let cells = match shape[if is_set(2) { 4 * column + row } else { 4 * row + column }] {
            b'X' => vec![x],
            b'O' => vec![o],
            b'x' => vec![EMPTY, o],
            b'o' => vec![EMPTY, x],
            b'?' => vec![EMPTY, x, o],
            b'#' => vec![RIM],
            _ => vec![EMPTY],
        };
        rings
            .iter()
            .flat_map(|ring| cells.iter().map(move |&cell| ring << 2 | u16::from(cell)))
            .collect()
    })
}
