//! Checks a table against the sixteen bytes at its end, since most damage decodes without an error.
//!
//! The format takes the CityHashCrc256 of each 16 MiB, and then the CityHash128 of those, both of
//! CityHash 1.0.3. No crate has the former.

use std::fs::File;
use std::io::{self, Read};
use std::num::Wrapping;
use std::path::Path;

const PIECE_BYTES: u64 = 1 << 24;
const SUM_BYTES: u64 = 16;

type Word = Wrapping<u64>;
const PRIME: Word = Wrapping(0xc3a5_c85c_97cb_3127);
const LANES: usize = 5;
const ROW_BYTES: usize = 8 * LANES;
const BLOCK_ROWS: usize = 6;
const BLOCK_BYTES: usize = BLOCK_ROWS * ROW_BYTES;

/// Holds for files of up to 448 MiB; the format sums larger ones in another way.
pub fn matches(path: &Path) -> io::Result<bool> {
    let file = File::open(path)?;
    let length = file.metadata()?.len().saturating_sub(SUM_BYTES);
    let (mut body, mut piece, mut digests) = (file.take(length), Vec::new(), Vec::new());
    while body.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? > 0 {
        digests.extend(digest(&piece).iter().flat_map(|word| word.0.to_le_bytes()));
        piece.clear();
    }
    let mut stored = [0; SUM_BYTES as usize];
    body.into_inner().read_exact(&mut stored)?;
    Ok(cityhash_rs::cityhash_103_128(&digests).rotate_left(64) == u128::from_le_bytes(stored))
}

fn digest(piece: &[u8]) -> [Word; 4] {
    let (mut padded, mut bytes, mut seed) = ([0; BLOCK_BYTES], piece, 0);
    if piece.len() < BLOCK_BYTES {
        padded[..piece.len()].copy_from_slice(piece);
        (bytes, seed) = (&padded, !(piece.len() as u32));
    }
    let (length, at) = (Wrapping(bytes.len() as u64), |offset| word(&bytes[offset..]));
    let head = [fold(at(96) + PRIME, length), at(120) * PRIME + length];
    let last = at(184) + Wrapping(u64::from(seed));
    let mut state = [at(56) + PRIME, at(96) + PRIME, head[0], head[1], last, head[0] + head[1]];

    // No CRC feeds back into the state, so each lane's words are collected and summed at once.
    let mut lanes: [Vec<u8>; LANES] = Default::default();
    let (rows, rest) = bytes.as_chunks::<ROW_BYTES>();
    let overlapping = bytes.last_chunk().filter(|_| !rest.is_empty());
    let in_blocks = rows.len() - rows.len() % BLOCK_ROWS;
    for (index, row) in rows.iter().chain(overlapping).enumerate() {
        let light = index < in_blocks && index % 2 == 0;
        let factor = if light { Wrapping(1) } else { PRIME };
        state.rotate_left(1);
        for (lane, turn) in [41, 27, 41, 33, 25].into_iter().enumerate() {
            let turned = Wrapping(state[lane].0.rotate_right(turn ^ u32::from(light)));
            state[lane] = turned * factor + word(&row[8 * lane..]);
            lanes[lane].extend(state[lane].0.to_le_bytes());
        }
    }
    let crcs = std::array::from_fn(|lane| {
        let start = if lane == 0 { seed } else { 0 };
        Wrapping(u64::from(!crc32c::crc32c_append(!start, &lanes[lane])))
    });
    finish(head, state, crcs)
}

fn finish(head: [Word; 2], state: [Word; LANES + 1], crcs: [Word; LANES]) -> [Word; 4] {
    let (early, late) = (crcs[2] + (crcs[1] << 32), crcs[4] + (crcs[3] << 32));
    let (a, b) = (fold(state[0], late), state[1] + early);
    let (c, d) = (fold(state[2], crcs[0]) + crcs[3], fold(state[3], state[4] + head[0]));
    let outer = fold(a, d) + late + state[4];
    let inner = fold(late + state[4], crcs[3] + fold(early, state[5])) + c;
    let scramble = |x: Word| spread(x * PRIME) * PRIME;
    let first = scramble(a + inner) + b;
    let second = scramble(first) + c;
    let steps =
        [outer + fold(b, c) + a + inner + early, head[1] + first, second, scramble(second + outer)];
    std::array::from_fn(|last| steps[..=last].iter().sum())
}

fn word(bytes: &[u8]) -> Word {
    Wrapping(u64::from_le_bytes(*bytes.first_chunk().expect("offsets lie within a block")))
}

fn spread(x: Word) -> Word {
    x ^ (x >> 47)
}

fn fold(low: Word, high: Word) -> Word {
    const FACTOR: Word = Wrapping(0x9ddf_ea08_eb38_2d69);
    spread((high ^ spread((low ^ high) * FACTOR)) * FACTOR) * FACTOR
}
