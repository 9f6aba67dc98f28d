//! The evaluation in each processor's vector instructions. All give the same integers.
//!
//! A sum is clipped to at most 255, so its product with an output weight fits sixteen bits. One
//! instruction then multiplies that by the sum again, and adds into 32.

#![allow(unsafe_code, reason = "vector instructions that not every processor has")]

use super::{INPUT_ONE, Network, Row, Stack};
use crate::board::Board;

/// A way to evaluate that this processor is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Kernel {
    /// The slowest first, which is the portable one.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [
            (Instructions::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (
                Instructions::Avx2,
                is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt"),
            ),
            // The first processors with AVX-512 slow down for it. They are those without VBMI2.
            #[cfg(target_arch = "x86_64")]
            (
                Instructions::Avx512,
                is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512vbmi2")
                    && is_x86_feature_detected!("popcnt"),
            ),
            #[cfg(target_arch = "aarch64")]
            (Instructions::Neon, std::arch::is_aarch64_feature_detected!("neon")),
        ];
        all.into_iter()
            .filter_map(|(instructions, is_there)| is_there.then_some(Self(instructions)))
    }

    pub fn fastest() -> Self {
        Self::available().last().unwrap_or(Self(Instructions::Portable))
    }

    pub fn name(self) -> String {
        format!("{:?}", self.0)
    }

    /// Centipawns for the side to move in `board`, which is at `ply` of `stack`.
    #[inline]
    pub(crate) fn evaluate(
        self,
        network: &Network,
        stack: &mut Stack,
        board: &Board,
        ply: usize,
    ) -> i32 {
        match self.0 {
            Instructions::Portable => portable(network, stack, board, ply),
            // SAFETY: only `available` makes this kernel, and it has found the features.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { avx2(network, stack, board, ply) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { avx512(network, stack, board, ply) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => unsafe { neon(network, stack, board, ply) },
        }
    }
}

/// Both sides' sums in pieces of `LANES`, each with its weights.
#[inline(always)]
fn pieces<'a, const LANES: usize>(
    sums: [&'a Row; 2],
    weights: &'a [Row; 2],
    mut visit: impl FnMut(&'a [i16; LANES], &'a [i16; LANES]),
) {
    for (sums, weights) in sums.into_iter().zip(weights) {
        for (sums, weights) in sums.0.as_chunks().0.iter().zip(weights.0.as_chunks().0) {
            visit(sums, weights);
        }
    }
}

#[inline(never)]
fn portable(network: &Network, stack: &mut Stack, board: &Board, ply: usize) -> i32 {
    stack.evaluate(network, board, ply, |sums, weights| {
        let mut total = 0_i32;
        pieces(sums, weights, |&[sum], &[weight]| {
            let clipped = sum.clamp(0, INPUT_ONE);
            total =
                total.wrapping_add(i32::from(clipped.wrapping_mul(weight)) * i32::from(clipped));
        });
        total
    })
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt")]
fn avx2(network: &Network, stack: &mut Stack, board: &Board, ply: usize) -> i32 {
    use std::arch::x86_64::*;
    // SAFETY: the reference is to the 32 bytes that are read, and any alignment will do.
    let load = |lanes: &[i16; 16]| unsafe { _mm256_loadu_si256(lanes.as_ptr().cast()) };
    stack.evaluate(network, board, ply, |sums, weights| {
        let (zero, one) = (_mm256_setzero_si256(), _mm256_set1_epi16(INPUT_ONE));
        let mut total = zero;
        pieces(sums, weights, |sums, weights| {
            let clipped = _mm256_min_epi16(_mm256_max_epi16(load(sums), zero), one);
            let weighted = _mm256_mullo_epi16(clipped, load(weights));
            total = _mm256_add_epi32(total, _mm256_madd_epi16(weighted, clipped));
        });
        let four =
            _mm_add_epi32(_mm256_castsi256_si128(total), _mm256_extracti128_si256::<1>(total));
        let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
        _mm_cvtsi128_si32(two).wrapping_add(_mm_extract_epi32::<1>(two))
    })
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,popcnt")]
fn avx512(network: &Network, stack: &mut Stack, board: &Board, ply: usize) -> i32 {
    use std::arch::x86_64::*;
    // SAFETY: the reference is to the 64 bytes that are read, and any alignment will do.
    let load = |lanes: &[i16; 32]| unsafe { _mm512_loadu_si512(lanes.as_ptr().cast()) };
    stack.evaluate(network, board, ply, |sums, weights| {
        let (zero, one) = (_mm512_setzero_si512(), _mm512_set1_epi16(INPUT_ONE));
        let mut total = zero;
        pieces(sums, weights, |sums, weights| {
            let clipped = _mm512_min_epi16(_mm512_max_epi16(load(sums), zero), one);
            let weighted = _mm512_mullo_epi16(clipped, load(weights));
            total = _mm512_add_epi32(total, _mm512_madd_epi16(weighted, clipped));
        });
        _mm512_reduce_add_epi32(total)
    })
}

#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
fn neon(network: &Network, stack: &mut Stack, board: &Board, ply: usize) -> i32 {
    use std::arch::aarch64::*;
    // SAFETY: the reference is to the eight lanes that are read.
    let load = |lanes: &[i16; 8]| unsafe { vld1q_s16(lanes.as_ptr()) };
    stack.evaluate(network, board, ply, |sums, weights| {
        let (zero, one) = (vdupq_n_s16(0), vdupq_n_s16(INPUT_ONE));
        let (mut low, mut high) = (vdupq_n_s32(0), vdupq_n_s32(0));
        pieces(sums, weights, |sums, weights| {
            let clipped = vminq_s16(vmaxq_s16(load(sums), zero), one);
            let weighted = vmulq_s16(clipped, load(weights));
            low = vmlal_s16(low, vget_low_s16(weighted), vget_low_s16(clipped));
            high = vmlal_high_s16(high, weighted, clipped);
        });
        vaddvq_s32(vaddq_s32(low, high))
    })
}
