//! Fractional eyes, after The Many Faces of Go: a heuristic that explains why a chain lives.

use super::regions::around;
use crate::{Board, Point, PointMap};

/// The shape by which a chain lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    TwoEyes,
    /// It has an eye, and shares another with a chain that also has one.
    EyeAndShared,
    /// It shares two eyes with one other chain.
    TwoShared,
    /// It is in a ring of chains, in which each shares an eye with the next.
    Ring,
}

impl Life {
    pub fn name(self) -> &'static str {
        match self {
            Self::TwoEyes => "two eyes",
            Self::EyeAndShared => "an eye and a shared eye",
            Self::TwoShared => "two shared eyes",
            Self::Ring => "a ring of shared eyes",
        }
    }
}

/// A liberty is a quarter of an eye for each side that the chain or the edge covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Eyes {
    /// The sum over all liberties.
    pub fraction: f64,
    /// The liberties that are a whole eye.
    pub whole: u32,
    /// Those that are a whole eye together with one other chain.
    pub shared: u32,
    pub life: Option<Life>,
}

/// The eyes of each chain, at its head.
pub(super) fn eyes(board: &Board) -> PointMap<Eyes> {
    let (mut eyes, mut links) = (PointMap::filled(Eyes::default()), Vec::new());
    let chains: Vec<_> = board.chains().collect();
    for (colour, stones) in &chains {
        let head = board.heads[stones[0]];
        for liberty in around(stones).into_iter().filter(|&point| board.is_empty(point)) {
            let is_open = |&side: &Point| board.contains(side) && board.heads[side] != head;
            let open: Vec<_> = liberty.neighbours().into_iter().filter(is_open).collect();
            eyes[head].fraction += 1.0 - open.len() as f64 / 4.0;
            match open.first().map(|&side| (board.stone(side), board.heads[side])) {
                None => eyes[head].whole += 1,
                Some((stone, other)) => {
                    if stone == Some(*colour) && open.iter().all(|&at| board.heads[at] == other) {
                        eyes[head].shared += 1;
                        links.push((head, other));
                    }
                }
            }
        }
    }
    for head in chains.iter().map(|(_, stones)| board.heads[stones[0]]) {
        let partners: Vec<_> = partners(&links, head).collect();
        eyes[head].life = if eyes[head].whole >= 2 {
            Some(Life::TwoEyes)
        } else if eyes[head].whole == 1 && partners.iter().any(|&other| eyes[other].whole >= 1) {
            Some(Life::EyeAndShared)
        } else if (1..partners.len()).any(|index| partners[..index].contains(&partners[index])) {
            Some(Life::TwoShared)
        } else {
            is_in_ring(&links, head, &partners).then_some(Life::Ring)
        };
    }
    eyes
}

fn partners(links: &[(Point, Point)], head: Point) -> impl Iterator<Item = Point> {
    links.iter().filter(move |link| link.0 == head).map(|link| link.1)
}

/// Whether two of a chain's partners are linked by way of other chains.
fn is_in_ring(links: &[(Point, Point)], head: Point, own_partners: &[Point]) -> bool {
    let mut seen = PointMap::filled(false);
    seen[head] = true;
    own_partners.iter().any(|&first| {
        let (was_reached, mut waiting) = (seen[first], vec![first]);
        while let Some(chain) = waiting.pop() {
            if !std::mem::replace(&mut seen[chain], true) {
                waiting.extend(partners(links, chain));
            }
        }
        was_reached
    })
}
