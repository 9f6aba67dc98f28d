//! The moves that each voter chooses from.
//!
//! Large groups make the searches of the good moves diverge. Small ones give every move a deep
//! search somewhere, which finds the combinations that pruning hides. So sizes are mixed, and the
//! small ones come as the fleet grows.

use std::collections::BTreeSet;

use plygrid_model::MoveText;

use self::Deal::{AllBut, Into};

/// Some groups that are cut from one shuffle of the moves.
#[derive(Clone, Copy)]
enum Deal {
    /// So many groups, of which each leaves out another seventh.
    AllBut(usize),
    /// So many groups, which together have each move once.
    Into(usize),
}

/// A line for each doubling of the slots, from 8 to 64.
#[rustfmt::skip]
const FIRST: &[Deal] = &[
    AllBut(3), Into(2), Into(2),
    Into(4), Into(2), Into(2),
    Into(8), Into(4), Into(2), Into(2),
    Into(16), Into(8), Into(4), Into(4),
];
const LATER: &[Deal] = &[Into(2), Into(4), Into(2), Into(8), Into(4), Into(2), Into(2), Into(8)];
/// Few moves make only so many different groups.
const MOST_DEALS: usize = 128;

/// Up to `count` different groups, none of which has all `moves`. More of them only add to the list.
pub fn groups(moves: &[MoveText], count: usize) -> Vec<Vec<MoveText>> {
    let deals = FIRST.iter().chain(LATER.iter().cycle()).take(MOST_DEALS);
    let dealt = deals.zip(0..).flat_map(|(&deal, seed)| {
        let places = shuffled(moves.len(), seed);
        let (AllBut(hands) | Into(hands)) = deal;
        (0..hands).map(move |hand| {
            let holds = |place: usize| match deal {
                AllBut(_) => place % 7 != hand,
                Into(hands) => place % hands == hand,
            };
            Vec::from_iter(moves.iter().zip(&places).filter(|it| holds(*it.1)).map(|it| *it.0))
        })
    });
    let mut seen = BTreeSet::new();
    let is_new =
        |group: &Vec<_>| (1..moves.len()).contains(&group.len()) && seen.insert(group.clone());
    dealt.filter(is_new).take(count).collect()
}

/// The first shuffle changes nothing, and the others are the same on every machine.
fn shuffled(count: usize, seed: u64) -> Vec<usize> {
    let mut places = Vec::from_iter(0..count);
    let mut rng = fastrand::Rng::with_seed(seed);
    for last in (1..count as u32).rev().filter(|_| seed > 0) {
        places.swap(last as usize, rng.u32(..=last) as usize);
    }
    places
}
