//! Numbered playouts, which come out the same wherever and in whatever order they are played.

use std::ops::Range;

use plygrid_model::{Code, MoveText, Tally};

use crate::{Game, Rng};

/// Adds up the margins that `play_out` gives for the playouts `numbers` of the move `first`, until
/// it gives none.
pub fn tally_playouts(
    seed: u64,
    first: MoveText,
    numbers: Range<u64>,
    mut play_out: impl FnMut(&mut Rng) -> Option<i32>,
) -> Option<Tally> {
    let name = first.as_str().bytes().fold(0, |name, byte| name << 8 | u64::from(byte));
    let mut tally = Tally::default();
    for number in numbers {
        tally += Tally::of(play_out(&mut Rng::from_words([seed, name, number]))?);
    }
    Some(tally)
}

/// A function that plays `first` and then on to the end, and gives the margin for its player.
pub fn play_out_after<G: Game>(game: &G, first: Code) -> impl FnMut(&mut Rng) -> i32 + use<G> {
    let (mut after, mut scratch, mut played) = (game.clone(), game.clone(), Vec::new());
    after.play(first);
    move |rng| {
        scratch.clone_from(&after);
        played.clear();
        -scratch.play_out(rng, &mut played)
    }
}
