//! The network's channels at one point, and the arithmetic on them.
//!
//! Each channel is worked out by itself with plain IEEE additions and multiplications, in an order
//! that is fixed here. The compiler may put channels into vector registers of any width, but may
//! neither fuse nor reorder operations, so every processor gets the same bits. All of it is inlined
//! into callers that are compiled once for each kind of processor.

use std::array;
use std::ops::{Add, AddAssign, Index, Mul, Sub};

pub const CHANNELS: usize = 48;
pub const LANES: usize = 16;
pub const PARTS: usize = CHANNELS / LANES;

/// As many channels as the widest registers hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Row(pub [Lanes; PARTS]);

impl Lanes {
    #[inline(always)]
    pub fn zip(mut self, other: Self, with: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = with(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl Row {
    pub const ZERO: Self = Self([Lanes([0.0; LANES]); PARTS]);

    pub fn from_fn(mut value: impl FnMut(usize) -> f32) -> Self {
        Self(array::from_fn(|part| Lanes(array::from_fn(|lane| value(part * LANES + lane)))))
    }

    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.0.iter().flat_map(|lanes| lanes.0)
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, with: impl Fn(f32, f32) -> f32 + Copy) -> Self {
        for part in 0..PARTS {
            self.0[part] = self.0[part].zip(other.0[part], with);
        }
        self
    }

    /// With 0 in place of what is negative.
    #[inline(always)]
    pub fn rectified(self) -> Self {
        self.zip(self, |value, _| if value > 0.0 { value } else { 0.0 })
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        let [first, second, third] = self.zip(other, |one, other| one * other).0;
        let Lanes(sums) = first + second + third;
        let sums: [f32; 4] =
            array::from_fn(|i| (sums[i] + sums[i + 8]) + (sums[i + 4] + sums[i + 12]));
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }
}

impl Index<usize> for Row {
    type Output = f32;

    #[inline(always)]
    fn index(&self, channel: usize) -> &f32 {
        &self.0[channel / LANES].0[channel % LANES]
    }
}

macro_rules! arithmetic {
    ($vector:ty) => {
        impl Add for $vector {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                self.zip(other, |one, other| one + other)
            }
        }

        impl AddAssign for $vector {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl Sub for $vector {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                self.zip(other, |one, other| one - other)
            }
        }

        impl Mul<f32> for $vector {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: f32) -> Self {
                self.zip(self, |value, _| value * factor)
            }
        }
    };
}

arithmetic!(Lanes);
arithmetic!(Row);
