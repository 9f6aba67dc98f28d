//! Stockfish's network, evaluated in this process: a hundred times as fast as asking Stockfish.
//!
//! It reads what `export_net` writes in versions 15.1 to 17.1. Each side has one row of weights for
//! each piece, square and place of its own king. The sums of the rows are multiplied in pairs, and
//! pass three small layers that are chosen by the number of pieces.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use multiversion::multiversion;
use shakmaty::{Board, Chess, Color, Piece, Position, Role, Square};

const VERSION: u32 = 0x7af3_2f20;
/// That of the inputs, into which the file mixes twice their width.
const INPUTS_HASH: u32 = 0x7f23_4cb8;
const PACKED: &[u8] = b"COMPRESSED_LEB128";
/// Both kings share their rows.
const PLACEMENTS: usize = 11 * 64;
const INPUTS: usize = 32 * PLACEMENTS;
const HEADS: usize = 8;
/// The first layer has one more output, which skips the others.
const HIDDEN: usize = 15;
/// What 1.0 is among the sums and the layers' outputs, and among their weights.
const ONE: i32 = 127;
const WEIGHT_ONE: i32 = 64;

pub struct Teacher {
    width: usize,
    biases: Vec<i16>,
    rows: Vec<i16>,
    /// For each input and head, what goes straight to the value.
    direct: Vec<i32>,
    heads: Vec<[Layer; 3]>,
    pub checksum: u32,
}

struct Layer {
    biases: Vec<i32>,
    weights: Vec<i16>,
}

impl Teacher {
    /// The larger network of the Stockfish `program`.
    pub fn of(program: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let [large, small] = ["large", "small"].map(|name| folder.path().join(name));
        let mut engine = Command::new(program);
        let engine = engine.stdin(Stdio::piped()).stdout(Stdio::null()).spawn();
        let mut engine = engine.with_context(|| format!("cannot run {program}"))?;
        let order = format!("isready\nexport_net {} {}\nquit\n", large.display(), small.display());
        engine.stdin.take().context("it has no input")?.write_all(order.as_bytes())?;
        engine.wait()?;
        let teacher = fs::read(large).map_err(Into::into).and_then(|file| Self::read(&file));
        teacher.with_context(|| format!("{program} has no network of Stockfish 15.1 to 17.1"))
    }

    fn read(file: &[u8]) -> Result<Self> {
        let mut reader = Reader(file);
        ensure!(reader.word()? == VERSION, "its format is unknown");
        let (_, description) = (reader.word()?, reader.word()?);
        reader.bytes(description as usize)?;
        let width = (reader.word()? ^ INPUTS_HASH) as usize / 2;
        ensure!((1..=4096).contains(&width), "its inputs are unknown");
        let biases = reader.numbers(width, 2, |it| it as i16)?;
        let rows = reader.numbers(INPUTS * width, 2, |it| it as i16)?;
        let direct = reader.numbers(INPUTS * HEADS, 4, |it| it)?;
        let mut head = |_| {
            reader.word()?;
            Ok([reader.layer(width, HIDDEN + 1)?, reader.layer(32, 32)?, reader.layer(32, 1)?])
        };
        let heads = (0..HEADS).map(&mut head).collect::<Result<_>>()?;
        ensure!(reader.0.is_empty(), "its layers are unknown");
        Ok(Self { width, biases, rows, direct, heads, checksum: crc32c::crc32c(file) })
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).context("it ends early")
    }

    fn word(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(self.bytes(4)?.try_into()?))
    }

    /// Signed numbers of `size` bytes each, or else of seven bits in each byte.
    fn numbers<T>(&mut self, count: usize, size: usize, narrow: fn(i32) -> T) -> Result<Vec<T>> {
        let signed = |bytes: &[u8], bits: u32| {
            let digits = bytes.iter().rev().map(|&byte| i64::from(byte) & ((1 << bits) - 1));
            let spare = 64_u32.saturating_sub(bits * bytes.len() as u32);
            narrow((digits.fold(0, |sum, digit| sum << bits | digit) << spare >> spare) as i32)
        };
        let Some(packed) = self.0.strip_prefix(PACKED) else {
            return Ok(self.bytes(count * size)?.chunks(size).map(|it| signed(it, 8)).collect());
        };
        self.0 = packed;
        let length = self.word()? as usize;
        let each = self.bytes(length)?.split_inclusive(|&byte| byte < 0x80);
        match Vec::from_iter(each.map(|it| signed(it, 7))) {
            numbers if numbers.len() == count => Ok(numbers),
            _ => bail!("its sizes are unknown"),
        }
    }

    fn layer(&mut self, inputs: usize, outputs: usize) -> Result<Layer> {
        let biases = self.numbers(outputs, 4, |it| it)?;
        Ok(Layer { biases, weights: self.numbers(inputs * outputs, 1, |it| it as i16)? })
    }
}

impl Layer {
    #[inline(always)]
    fn apply<const N: usize>(&self, inputs: &[i16]) -> [i32; N] {
        let mut outputs = [0; N];
        for (index, weights) in self.weights.chunks_exact(inputs.len()).enumerate() {
            let products = weights.iter().zip(inputs).map(|(&a, &b)| i32::from(a) * i32::from(b));
            outputs[index] = self.biases[index] + products.sum::<i32>();
        }
        outputs
    }
}

/// One side's sums of the last position that had its king on some square.
struct Sums {
    board: Board,
    sums: Vec<i16>,
    direct: [i32; HEADS],
}

/// Evaluates positions one after another, the faster the more they are alike.
pub struct Lesson<'a> {
    teacher: &'a Teacher,
    /// By side and king's square.
    known: Vec<Sums>,
    products: Vec<i16>,
}

impl<'a> Lesson<'a> {
    pub fn new(teacher: &'a Teacher) -> Self {
        let empty =
            |_| Sums { board: Board::empty(), sums: teacher.biases.clone(), direct: [0; HEADS] };
        Self { teacher, known: (0..128).map(empty).collect(), products: vec![0; teacher.width] }
    }

    /// For the side to move, in Stockfish's internal units.
    pub fn value(&mut self, position: &Chess) -> i32 {
        value(self, position)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+popcnt", "x86_64+avx2+popcnt"))]
fn value(lesson: &mut Lesson<'_>, position: &Chess) -> i32 {
    let (teacher, board, turn) = (lesson.teacher, position.board(), position.turn());
    let (head, mut direct) = ((board.occupied().count() - 1) / 4, 0);
    let halves = lesson.products.chunks_mut(teacher.width / 2);
    for (viewer, products) in [turn, !turn].into_iter().zip(halves) {
        let king = board.king_of(viewer).expect("a legal position has kings");
        let known = &mut lesson.known[64 * viewer as usize + king as usize];
        known.follow(teacher, board, viewer, king);
        direct += if viewer == turn { known.direct[head] } else { -known.direct[head] };
        let (first, second) = known.sums.split_at(products.len());
        for ((product, &a), &b) in products.iter_mut().zip(first).zip(second) {
            *product = (a.clamp(0, ONE as i16) * b.clamp(0, ONE as i16)) >> 7;
        }
    }
    let [first, second, last] = &teacher.heads[head];
    let hidden: [_; HIDDEN + 1] = first.apply(&lesson.products);
    let clip = |sum: i32| (sum / WEIGHT_ONE).clamp(0, ONE) as i16;
    let mut both = [0; 32];
    for (index, &sum) in hidden[..HIDDEN].iter().enumerate() {
        both[index] = (i64::from(sum).pow(2) >> 19).min(ONE.into()) as i16;
        both[HIDDEN + index] = clip(sum);
    }
    let [output] = last.apply(&second.apply::<32>(&both).map(clip));
    // The output that skips the layers counts 600 for 1.0, and all count sixteenths.
    let skipped = (i64::from(hidden[HIDDEN]) * 600 * 16 / i64::from(ONE * WEIGHT_ONE)) as i32;
    (direct / 2 + output + skipped) / 16
}

impl Sums {
    #[inline(always)]
    fn follow(&mut self, teacher: &Teacher, board: &Board, viewer: Color, king: Square) {
        for piece in Role::ALL.into_iter().flat_map(|role| Color::ALL.map(|side| role.of(side))) {
            let has = board.by_piece(piece);
            for square in self.board.by_piece(piece) ^ has {
                let (input, sign) = (input(viewer, king, piece, square), has.contains(square));
                let sign = if sign { 1 } else { -1 };
                let row = &teacher.rows[input * teacher.width..][..teacher.width];
                for (sum, weight) in self.sums.iter_mut().zip(row) {
                    *sum = sum.wrapping_add(weight.wrapping_mul(sign));
                }
                for (sum, weight) in self.direct.iter_mut().zip(&teacher.direct[input * HEADS..]) {
                    *sum += i32::from(sign) * weight;
                }
            }
        }
        self.board.clone_from(board);
    }
}

/// A side sees the board from its own end, with its king on the right. The king's places count from
/// the far corner.
#[inline(always)]
fn input(viewer: Color, king: Square, piece: Piece, square: Square) -> usize {
    let flips = viewer.fold_wb(0, 56) | if king as usize & 4 == 0 { 7 } else { 0 };
    let from_the_corner = 63 - (king as usize ^ flips);
    let place = 4 * (from_the_corner / 8) + from_the_corner % 8;
    let is_theirs = piece.color != viewer && piece.role != Role::King;
    let kind = 2 * (piece.role as usize - 1) + usize::from(is_theirs);
    PLACEMENTS * place + 64 * kind + (square as usize ^ flips)
}

#[cfg(test)]
mod tests {
    use plygrid_chess::to_fen;

    use super::*;

    /// What Stockfish 15.1 shows as a pawn.
    const PAWN: f64 = 361.0;

    #[test]
    fn the_values_are_those_that_stockfish_gives() {
        let stockfish = plygrid_testkit::program("stockfish");
        let teacher = Teacher::of(stockfish.to_str().unwrap()).unwrap();
        let (mut lesson, mut rng) = (Lesson::new(&teacher), fastrand::Rng::with_seed(1));
        let (mut position, mut orders, mut values) = (Chess::default(), String::new(), Vec::new());
        while let Some(m) = rng.choice(position.legal_moves()).filter(|_| values.len() < 200) {
            position.play_unchecked(m);
            if !position.is_check() {
                orders += &format!("position fen {}\neval\n", to_fen(&position));
                values.push(position.turn().fold_wb(1, -1) * lesson.value(&position));
            }
        }
        let mut input = tempfile::NamedTempFile::new().unwrap();
        input.write_all(orders.as_bytes()).unwrap();
        let said = Command::new(stockfish).stdin(input.reopen().unwrap()).output().unwrap().stdout;
        let said = String::from_utf8(said).unwrap();
        let pawns = said.lines().filter_map(|line| {
            line.strip_prefix("NNUE evaluation")?.split_whitespace().next()?.parse::<f64>().ok()
        });
        let errors = pawns.zip(&values).map(|(theirs, &ours)| f64::from(ours) / PAWN - theirs);
        let errors = Vec::from_iter(errors);
        assert!(errors.len() > 100 && errors.iter().all(|it| it.abs() < 0.011), "{errors:?}");
    }

    #[test]
    fn packed_numbers_have_their_signs() {
        let file = [PACKED, &[6, 0, 0, 0, 0x02, 0x7e, 0xff, 0x00, 0x80, 0x7f]].concat();
        assert_eq!(Reader(&file).numbers(4, 2, |it| it).unwrap(), [2, -2, 127, -128]);
    }
}
