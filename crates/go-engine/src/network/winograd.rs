//! 3x3 convolutions by Winograd's F(4x4, 3x3), as Lavin and Gray describe it.
//!
//! Boards are cut into tiles of 4x4 points. Each tile with its border, and each filter, is changed
//! into 36 *planes*, in which the convolution is one product of matrices each. That takes a quarter
//! of the multiplications.

use multiversion::multiversion;

use super::row::{CHANNELS, LANES, Lanes, PARTS, Row};

pub const PLANES: usize = 36;
/// So many tiles are multiplied at once, which fills sixteen registers.
const TILES_AT_ONCE: usize = 5;
/// In a tile, what is not on the board.
const OUTSIDE: u32 = u32::MAX;

/// What each of a filter's three taps adds to each of the six planes, along one side.
pub const TAPS: [[f32; 3]; 6] = [
    [1.0 / 4.0, 0.0, 0.0],
    [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
    [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
    [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
    [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
    [0.0, 0.0, 1.0],
];

/// For each input channel, what it adds to the output's.
pub type Matrix = [Row; CHANNELS];

/// A filter in planes, each cut into its parts of the output. That is the order in which it is read,
/// which lets the processor fetch ahead.
#[derive(Debug)]
pub struct Filter(Vec<[[Lanes; CHANNELS]; PARTS]>);

impl Filter {
    /// `taps` has a matrix for each of the nine points, row by row.
    pub fn new(taps: &[Row]) -> Self {
        let plane = |plane: usize| {
            let mut matrix = [Row::ZERO; CHANNELS];
            for (tap, rows) in taps.chunks(CHANNELS).enumerate() {
                let share = TAPS[plane / 6][tap / 3] * TAPS[plane % 6][tap % 3];
                if share != 0.0 {
                    matrix.iter_mut().zip(rows).for_each(|(sum, &row)| *sum += row * share);
                }
            }
            std::array::from_fn(|part| matrix.map(|row| row.0[part]))
        };
        Self((0..PLANES).map(plane).collect())
    }
}

/// The tiles of some boards whose points lie one after the other, and room to convolve them.
#[derive(Debug, Default)]
pub struct Tiling {
    /// The points of each tile with its border, row by row.
    tiles: Vec<[[u32; 6]; 6]>,
    /// Each plane in turn, with a row for each tile.
    inputs: Vec<Row>,
    products: Vec<Row>,
}

impl Tiling {
    pub fn cover(&mut self, sizes: impl Iterator<Item = usize>) {
        self.tiles.clear();
        let mut first = 0;
        for size in sizes {
            // Counted from the border, so that the board's own lines are 1 to `size`.
            let point = |y, x| {
                let is_inside = (1..=size).contains(&y) && (1..=size).contains(&x);
                if is_inside { (first + (y - 1) * size + x - 1) as u32 } else { OUTSIDE }
            };
            for top in (0..size).step_by(4) {
                self.tiles.extend((0..size).step_by(4).map(|left| {
                    std::array::from_fn(|y| std::array::from_fn(|x| point(top + y, left + x)))
                }));
            }
            first += size * size;
        }
        let count = self.tiles.len().next_multiple_of(TILES_AT_ONCE);
        self.tiles.resize(count, [[OUTSIDE; 6]; 6]);
        self.inputs.resize(PLANES * count, Row::ZERO);
        self.products.resize(PLANES * count, Row::ZERO);
    }

    /// Adds the convolution of `input` with `filter` to `output`.
    pub fn convolve(&mut self, input: &[Row], filter: &Filter, output: &mut [Row]) {
        to_planes(&self.tiles, input, &mut self.inputs);
        multiply(&self.inputs, filter, &mut self.products);
        add_from_planes(&self.tiles, &self.products, output);
    }

    /// For training: each tile's points, which are out of range where there is no board, and the
    /// planes of `input`.
    pub fn planes_of(&mut self, input: &[Row]) -> (&[[[u32; 6]; 6]], &[Row]) {
        to_planes(&self.tiles, input, &mut self.inputs);
        (&self.tiles, &self.inputs)
    }
}

#[inline(always)]
fn spread([a, b, c, d, e, f]: [Lanes; 6]) -> [Lanes; 6] {
    let (even, odd) = (e - c * 4.0, d - b * 4.0);
    let (near_even, near_odd) = (e - c, (d - b) * 2.0);
    let (first, last) = ((a - c) * 4.0 + near_even, (f - d) - near_odd * 2.0);
    [first, even + odd, even - odd, near_even + near_odd, near_even - near_odd, last]
}

#[inline(always)]
fn gather([a, b, c, d, e, f]: [Lanes; 6]) -> [Lanes; 4] {
    let (sum, difference, far_sum, far_difference) = (b + c, b - c, d + e, d - e);
    [
        a + sum + far_sum,
        difference + far_difference * 2.0,
        sum + far_sum * 4.0,
        difference + far_difference * 8.0 + f,
    ]
}

/// `[value(0), ..., value(5)]`. Unlike `array::from_fn`, this is always inlined.
#[inline(always)]
pub fn six<T>(value: impl Fn(usize) -> T) -> [T; 6] {
    [value(0), value(1), value(2), value(3), value(4), value(5)]
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn to_planes(tiles: &[[[u32; 6]; 6]], input: &[Row], planes: &mut [Row]) {
    let mut half = [[Row::ZERO; 6]; 6];
    for (index, tile) in tiles.iter().enumerate() {
        for (points, half) in tile.iter().zip(&mut half) {
            let rows = six(|x| input.get(points[x] as usize).unwrap_or(&Row::ZERO));
            for part in 0..PARTS {
                let spread = spread(six(|x| rows[x].0[part]));
                (0..6).for_each(|x| half[x].0[part] = spread[x]);
            }
        }
        for x in 0..6 {
            for part in 0..PARTS {
                let spread = spread(six(|y| half[y][x].0[part]));
                (0..6).for_each(|y| planes[(6 * y + x) * tiles.len() + index].0[part] = spread[y]);
            }
        }
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn multiply(inputs: &[Row], filter: &Filter, products: &mut [Row]) {
    let count = inputs.len() / PLANES;
    for ((inputs, products), parts) in
        inputs.chunks(count).zip(products.chunks_mut(count)).zip(&filter.0)
    {
        for (part, matrix) in parts.iter().enumerate() {
            let inputs = inputs.as_chunks::<TILES_AT_ONCE>().0;
            for (inputs, products) in inputs.iter().zip(products.as_chunks_mut::<TILES_AT_ONCE>().0)
            {
                let mut sums = [Lanes::default(); TILES_AT_ONCE];
                for (from, weights) in matrix.as_chunks::<LANES>().0.iter().enumerate() {
                    for (lane, &weights) in weights.iter().enumerate() {
                        for tile in 0..TILES_AT_ONCE {
                            sums[tile] += weights * inputs[tile].0[from].0[lane];
                        }
                    }
                }
                (0..TILES_AT_ONCE).for_each(|tile| products[tile].0[part] = sums[tile]);
            }
        }
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_from_planes(tiles: &[[[u32; 6]; 6]], planes: &[Row], output: &mut [Row]) {
    let mut half = [[Row::ZERO; 6]; 4];
    for (index, tile) in tiles.iter().enumerate() {
        for x in 0..6 {
            let rows = six(|y| &planes[(6 * y + x) * tiles.len() + index]);
            for part in 0..PARTS {
                let gathered = gather(six(|y| rows[y].0[part]));
                (0..4).for_each(|y| half[y][x].0[part] = gathered[y]);
            }
        }
        for (points, half) in tile[1..].iter().zip(&half) {
            for part in 0..PARTS {
                let gathered = gather(six(|x| half[x].0[part]));
                for x in 0..4 {
                    if let Some(row) = output.get_mut(points[x + 1] as usize) {
                        row.0[part] += gathered[x];
                    }
                }
            }
        }
    }
}
