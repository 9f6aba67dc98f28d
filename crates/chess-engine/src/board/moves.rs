//! A move in sixteen bits, as the search and the hash table keep it.

use std::num::NonZeroU16;

use plygrid_model::MoveText;
use shakmaty::{Role, Square};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Normal,
    EnPassant,
    /// The king moves onto its own rook, which also covers Chess960.
    Castle,
    Promotion(Role),
}

/// Six bits each for the squares, three for the kind, and one that is always set so that
/// `Option<Move>` is no larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(NonZeroU16);

const PRESENT: NonZeroU16 = NonZeroU16::new(1 << 15).expect("a bit is set");

impl Move {
    #[inline]
    pub fn new(from: Square, to: Square, kind: Kind) -> Self {
        let kind = match kind {
            Kind::Normal => 0,
            Kind::EnPassant => 1,
            Kind::Castle => 2,
            Kind::Promotion(role) => role as u16 + 2,
        };
        Self(PRESENT | (from as u16 | (to as u16) << 6 | kind << 12))
    }

    pub fn from_bits(bits: u16) -> Option<Self> {
        NonZeroU16::new(bits).map(Self)
    }

    pub fn bits(self) -> u16 {
        self.0.get()
    }

    pub fn from(self) -> Square {
        Square::new(u32::from(self.bits() & 63))
    }

    pub fn to(self) -> Square {
        Square::new(u32::from(self.bits() >> 6 & 63))
    }

    /// Both squares as one number below 4096.
    pub fn squares(self) -> usize {
        usize::from(self.bits() & 4095)
    }

    pub fn is_normal(self) -> bool {
        self.bits() >> 12 & 7 == 0
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.bits() >> 12 & 7 {
            0 => Kind::Normal,
            1 => Kind::EnPassant,
            2 => Kind::Castle,
            4 => Kind::Promotion(Role::Knight),
            5 => Kind::Promotion(Role::Bishop),
            6 => Kind::Promotion(Role::Rook),
            _ => Kind::Promotion(Role::Queen),
        }
    }

    pub fn is_underpromotion(self) -> bool {
        matches!(self.kind(), Kind::Promotion(role) if role != Role::Queen)
    }

    pub fn text(self) -> MoveText {
        let mut text = String::with_capacity(5);
        self.from().append_to_string(&mut text);
        self.to().append_to_string(&mut text);
        if let Kind::Promotion(role) = self.kind() {
            text.push(role.char());
        }
        text.parse().expect("a chess move is four or five letters and digits")
    }

    /// `None` for a drop, which only chess variants have.
    pub fn from_shakmaty(m: shakmaty::Move) -> Option<Self> {
        let kind = match m {
            shakmaty::Move::EnPassant { .. } => Kind::EnPassant,
            shakmaty::Move::Castle { .. } => Kind::Castle,
            _ => m.promotion().map_or(Kind::Normal, Kind::Promotion),
        };
        Some(Self::new(m.from()?, m.to(), kind))
    }
}
