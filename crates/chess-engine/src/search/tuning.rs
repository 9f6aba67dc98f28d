//! The search's constants, in one place so that `lab tune` can vary them.
//!
//! Margins are in the network's centipawns, and reductions in sixteenths of a ply.

/// One constant, and by how much it has to move for games to show a difference.
#[derive(Debug)]
pub struct Knob<'a> {
    pub name: &'static str,
    pub value: &'a mut i32,
    pub step: i32,
}

macro_rules! tuning {
    ($($(#[$comment:meta])* $name:ident = $value:literal, step $step:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Tuning {
            $($(#[$comment])* pub(super) $name: i32,)*
        }

        impl Default for Tuning {
            fn default() -> Self {
                Self { $($name: $value,)* }
            }
        }

        impl Tuning {
            pub fn knobs(&mut self) -> Vec<Knob<'_>> {
                vec![$(Knob { name: stringify!($name), value: &mut self.$name, step: $step },)*]
            }
        }
    };
}

tuning! {
    /// How far above beta a node has to stand, for each ply of depth, to need no search.
    lead_per_ply = 45, step 12;
    /// So much less if it is improving.
    lead_if_improving = 29, step 14;
    /// So many sixty-fourths of what the opponent threatens to win are added.
    lead_for_threats = 40, step 32;
    /// And so many of the evaluation's correction.
    lead_for_doubt = 28, step 24;
    /// How far below alpha a node has to stand for its captures alone to be tried.
    razor = 82, step 45;
    razor_per_ply_squared = 61, step 25;
    null_reduction = 59, step 14;
    null_reduction_per_ply = 5, step 2;
    /// For each 256 by which the node stands above beta.
    null_reduction_for_lead = 46, step 20;
    /// By how much a capture has to pass beta in a shallow search to stand for a deep one.
    probcut_margin = 98, step 25;

    /// In sixteenths, how many moves are tried before the quiet ones are given up.
    enough_moves = 69, step 24;
    enough_moves_per_ply_squared = 17, step 5;
    /// What a quiet move may gain.
    futility = 27, step 18;
    futility_per_ply = 41, step 13;
    /// What a capture may gain beyond its victim.
    capture_futility = 79, step 40;
    capture_futility_per_ply = 79, step 30;
    /// The record, for each ply of depth, below which a quiet move is skipped.
    disgrace_per_ply = 2108, step 900;
    /// What a capture, and a quiet move, may lose in the exchange.
    capture_loss_per_ply = 112, step 30;
    quiet_loss_per_ply_squared = 24, step 9;
    /// What a capture may gain in quiescence, beyond its victim.
    settling_margin = 112, step 45;
    /// In sixteenths, what a piece is worth to the network beside its price in an exchange.
    booty_worth = 26, step 6;

    reduction = 16, step 6;
    /// In 1024ths of the product of the logarithms of depth and move number.
    reduction_for_lateness = 15, step 3;
    /// For each [`History::MAX`](super::History::MAX) of its record, a move is reduced so much less.
    reduction_for_record = 27, step 9;
    reduction_unless_improving = 12, step 8;
    reduction_if_cut_expected = 19, step 9;
    reduction_beside_capture = 12, step 8;
    /// Where the replies have been refuting everything, they will do so again.
    reduction_if_bleak = 13, step 8;
    relief_on_pv = 12, step 8;
    relief_if_once_on_pv = 8, step 8;
    relief_for_check = 14, step 9;
    /// For each 64 of the evaluation's correction.
    relief_for_doubt = 11, step 14;
    /// A quiet sacrifice has a bad record everywhere, and must still be found at the root.
    most_reduction_at_root = 24, step 8;
    /// A reduced move that has lost so much is reduced by another ply.
    disappointment = 56, step 25;
    /// A reduced move that passes alpha by so much is searched a ply deeper.
    surprise = 21, step 12;

    /// In sixteenths for each ply, how far below the remembered move all others must stay.
    singular_margin_per_ply = 13, step 4;
    /// So much further below, and it is extended by two plies.
    double_margin = 9, step 5;
    aspiration_margin = 9, step 3;

    bonus_per_ply = 207, step 55;
    most_bonus = 1084, step 450;
    /// In sixteenths of the bonus, what the moves that failed before a refutation lose.
    penalty = 18, step 6;
    /// The same for the remembered move, when its entry ends a search.
    bonus_if_remembered = 11, step 8;
    /// The same for a move that has stood up to every reply.
    bonus_if_unrefuted = 16, step 8;
    /// For each centipawn that a quiet move adds to the evaluation.
    bonus_for_gain = 12, step 7;
    /// What a quiet move's rank gains by a check, and by flight from a lesser piece.
    rank_for_check = 3844, step 3000;
    rank_for_flight = 6184, step 3000;

    /// The weights of the corrections, in 1024ths.
    correction_by_pawns = 37, step 16;
    correction_by_pieces = 23, step 12;
    correction_by_moves = 20, step 14;
}
