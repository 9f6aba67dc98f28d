//! Reads the commonest moves, such as `e4`, `exd5` and `Nxf3+`, without making a list of moves.

use shakmaty::{Bitboard, Chess, File, Move, Position, Rank, Role, Square, attacks};

/// The move that the whole word is. `None` leaves the word to the general reader.
#[inline]
pub(super) fn read(position: &Chess, word: &str) -> Option<Move> {
    let text = word.strip_suffix('+').unwrap_or(word);
    let [ref prefix @ .., file @ b'a'..=b'h', rank @ b'1'..=b'8'] = *text.as_bytes() else {
        return None;
    };
    let file_of = |letter: u8| File::new(u32::from(letter - b'a'));
    let to = Square::from_coords(file_of(file), Rank::new(u32::from(rank - b'1')));
    let (board, us) = (position.board(), position.turn());
    let (occupied, capture) = (board.occupied(), board.role_at(to));
    let (role, origins) = match *prefix {
        [b'N'] | [b'N', b'x'] => (Role::Knight, attacks::knight_attacks(to)),
        [b'B'] | [b'B', b'x'] => (Role::Bishop, attacks::bishop_attacks(to, occupied)),
        [b'R'] | [b'R', b'x'] => (Role::Rook, attacks::rook_attacks(to, occupied)),
        [b'Q'] | [b'Q', b'x'] => (Role::Queen, attacks::queen_attacks(to, occupied)),
        [b'K'] | [b'K', b'x'] => (Role::King, attacks::king_attacks(to)),
        _ if Bitboard::BACKRANKS.contains(to) => return None,
        [file @ b'a'..=b'h', b'x'] if capture.is_some() => {
            (Role::Pawn, attacks::pawn_attacks(!us, to) & Bitboard::from_file(file_of(file)))
        }
        [] if capture.is_none() => {
            let step_back = |square: Square| square.offset(us.fold_wb(-8, 8));
            let behind = step_back(to)?;
            let is_double =
                to.rank() == us.relative_rank(Rank::Fourth) && !occupied.contains(behind);
            (Role::Pawn, Bitboard::from(if is_double { step_back(behind)? } else { behind }))
        }
        _ => return None,
    };
    let from = (origins & position.our(role)).single_square()?;
    let king = if role == Role::King { to } else { board.king_of(us)? };
    let (theirs, occupied) = (position.them().without(to), occupied.without(from).with(to));
    let leapers = (attacks::knight_attacks(king) & board.knights())
        | (attacks::king_attacks(king) & board.kings())
        | (attacks::pawn_attacks(us, king) & board.pawns());
    // On an empty board, the look-ups stay in the processor's cache.
    let sliders = (attacks::rook_attacks(king, Bitboard::EMPTY) & board.rooks_and_queens())
        | (attacks::bishop_attacks(king, Bitboard::EMPTY) & board.bishops_and_queens());
    let is_legal = !position.us().contains(to)
        && (leapers & theirs).is_empty()
        && (sliders & theirs).into_iter().all(|it| (attacks::between(it, king) & occupied).any());
    is_legal.then_some(Move::Normal { role, from, capture, to, promotion: None })
}

#[cfg(test)]
mod tests {
    use super::super::moves::{self, ENGLISH};
    use super::*;
    use crate::Ply;

    #[test]
    fn whatever_it_reads_the_general_reader_reads_the_same() {
        let (mut rng, mut position, mut agreed) = (fastrand::Rng::with_seed(1), Chess::new(), 0);
        for ply in 1..1500 {
            for prefix in ["", "N", "Bx", "R", "Qx", "K", "ax", "dx", "ex", "hx"] {
                for word in Square::ALL.map(|to| format!("{prefix}{to}")) {
                    if let Some(m) = read(&position, &word) {
                        let general = moves::read(&position, &word, ENGLISH).ok();
                        assert_eq!(general, Some((Ply::Move(m), "")), "{word} in {position:?}");
                        agreed += 1;
                    }
                }
            }
            match rng.choice(position.legal_moves()).filter(|_| ply % 150 != 0) {
                Some(m) => position.play_unchecked(m),
                None => position = Chess::new(),
            }
        }
        assert!(agreed > 20_000, "{agreed}");
    }
}
