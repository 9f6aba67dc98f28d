//! The themes of a line that ends in the attacker's mate.

use shakmaty::{Bitboard, Chess, Position, Square, attacks};

use super::safety::attackers;
use super::{Combination, Theme};

const BY_LENGTH: [Theme; 5] =
    [Theme::MateIn1, Theme::MateIn2, Theme::MateIn3, Theme::MateIn4, Theme::MateIn5];

pub(super) fn themes(line: &Combination) -> Vec<Theme> {
    let end = line.end();
    let is_mate = end.turn() != line.attacker() && end.is_checkmate();
    let Some(king) = end.board().king_of(end.turn()).filter(|_| is_mate) else { return Vec::new() };
    let length = BY_LENGTH[(line.moves().len() / 2).min(BY_LENGTH.len() - 1)];
    let pattern = if is_smothered(end, king) {
        Some(Theme::SmotheredMate)
    } else {
        is_on_the_back_rank(end, king).then_some(Theme::BackRankMate)
    };
    [Theme::Mate, length].into_iter().chain(pattern).collect()
}

fn is_smothered(end: &Chess, king: Square) -> bool {
    end.checkers().intersects(end.board().knights())
        && attacks::king_attacks(king).is_subset(end.us())
}

/// The check comes along the king's first rank, and only his own men keep him there.
fn is_on_the_back_rank(end: &Chess, king: Square) -> bool {
    let rank = Bitboard::from_rank(end.turn().backrank());
    let is_wall = |square| {
        end.us().contains(square) && attackers(end.board(), square, !end.turn()).is_empty()
    };
    rank.contains(king)
        && end.checkers().intersects(rank)
        && (attacks::king_attacks(king) & !rank).into_iter().all(is_wall)
}
