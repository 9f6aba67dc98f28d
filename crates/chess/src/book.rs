//! Reads opening books in the Polyglot format.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use shakmaty::uci::UciMove;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Move, Position, Role, Square};

/// A key of 8 bytes, a move and a weight of 2, and 4 that few programs use; all big-endian.
const ENTRY_BYTES: usize = 16;
const PROMOTIONS: [Option<Role>; 5] =
    [None, Some(Role::Knight), Some(Role::Bishop), Some(Role::Rook), Some(Role::Queen)];

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct BookError {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("cannot read the book: {0}")]
    Unreadable(#[from] io::Error),
    #[error("not a Polyglot book: {0}")]
    NoBook(&'static str),
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: u64,
    packed_move: u16,
    weight: u16,
}

/// An opening book, held in memory.
#[derive(Debug)]
pub struct Book {
    /// Sorted by key.
    entries: Vec<Entry>,
}

impl Book {
    pub fn open(path: &Path) -> Result<Self, BookError> {
        let read = || {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            if !metadata.is_file() {
                return Err(Problem::NoBook("it is not a file"));
            }
            Self::read(BufReader::new(file), metadata.len())
        };
        read().map_err(|problem| BookError { path: path.to_owned(), problem })
    }

    /// The format has no signature, so only its size and its order tell a book from other files.
    fn read(mut source: impl Read, bytes: u64) -> Result<Self, Problem> {
        if !bytes.is_multiple_of(ENTRY_BYTES as u64) {
            return Err(Problem::NoBook("its size is not a multiple of 16 bytes"));
        }
        let mut entries: Vec<Entry> = Vec::new();
        for _ in 0..bytes / ENTRY_BYTES as u64 {
            let mut entry = [0; ENTRY_BYTES];
            source.read_exact(&mut entry)?;
            let entry = Entry::from(u128::from_be_bytes(entry));
            if entries.last().is_some_and(|last| last.key > entry.key) {
                return Err(Problem::NoBook("its entries are not sorted"));
            }
            entries.push(entry);
        }
        if entries.iter().all(|entry| entry.uci().is_none()) {
            return Err(Problem::NoBook("it holds no moves"));
        }
        Ok(Self { entries })
    }

    /// The book's legal moves in `position`, with their weights. Weight 0 marks a move as one to
    /// avoid, so those are left out.
    pub fn moves(&self, position: &Chess) -> Vec<(Move, u16)> {
        // Polyglot counts an en passant square whenever a pawn could take there, even a pinned one.
        let Zobrist64(key) = position.zobrist_hash(EnPassantMode::PseudoLegal);
        let first = self.entries.partition_point(|entry| entry.key < key);
        let entries = self.entries[first..].iter().take_while(|entry| entry.key == key);
        entries
            .filter(|entry| entry.weight > 0)
            .filter_map(|entry| Some((entry.uci()?.to_move(position).ok()?, entry.weight)))
            .collect()
    }
}

impl From<u128> for Entry {
    fn from(bits: u128) -> Self {
        Self {
            key: (bits >> 64) as u64,
            packed_move: (bits >> 48) as u16,
            weight: (bits >> 32) as u16,
        }
    }
}

impl Entry {
    /// Castling is king takes rook.
    fn uci(self) -> Option<UciMove> {
        let square = |shift: u16| Square::new(u32::from(self.packed_move >> shift & 63));
        let (from, to) = (square(6), square(0));
        let promotion = *PROMOTIONS.get(usize::from(self.packed_move >> 12))?;
        (from != to).then_some(UciMove::Normal { from, to, promotion })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mainline, Ply, parse_any_fen};

    fn read(bytes: &[u8]) -> Result<Book, Problem> {
        Book::read(bytes, bytes.len() as u64)
    }

    fn entry(key: u64, uci: &str, weight: u16) -> Vec<u8> {
        let square = |at: usize| u16::from(uci[at..at + 2].parse::<Square>().unwrap());
        let promotion = ["", "n", "b", "r", "q"].iter().position(|&role| role == &uci[4..]);
        let packed = (promotion.unwrap() as u16) << 12 | square(0) << 6 | square(2);
        [&key.to_be_bytes()[..], &packed.to_be_bytes(), &weight.to_be_bytes(), &[0; 4]].concat()
    }

    /// What a book with `moves` under `key`, between two other positions, has for `position`.
    fn found(position: &Chess, key: u64, moves: &[(&str, u16)]) -> Vec<String> {
        let mut bytes = entry(key - 1, moves[0].0, 9);
        bytes.extend(moves.iter().flat_map(|&(uci, weight)| entry(key, uci, weight)));
        bytes.extend(entry(key + 1, moves[0].0, 9));
        let moves = read(&bytes).unwrap().moves(position).into_iter();
        moves.map(|(m, weight)| format!("{} {weight}", Ply::Move(m).san(position))).collect()
    }

    #[test]
    fn illegal_and_weightless_entries_are_skipped() {
        let moves = [("e2e4", 7), ("e2e5", 5), ("a1a1", 5), ("d2d4", 0), ("g1f3", 300)];
        assert_eq!(found(&Chess::default(), 0x463b_9618_1691_fc9c, &moves), ["e4 7", "Nf3 300"]);
    }

    #[test]
    fn castling_and_promotions_are_understood() {
        let position = parse_any_fen("8/1P6/7k/8/8/8/7P/R3K2R w KQ -").unwrap();
        let Zobrist64(key) = position.zobrist_hash(EnPassantMode::Legal);
        let moves = ["e1h1", "e1a1", "b7b8n", "b7b8b", "b7b8r", "b7b8q", "b7b8"].map(|m| (m, 1));
        let expected = ["O-O 1", "O-O-O 1", "b8=N 1", "b8=B 1", "b8=R 1", "b8=Q 1"];
        assert_eq!(found(&position, key, &moves), expected);
    }

    #[test]
    fn an_en_passant_square_counts_if_a_pawn_stands_ready_even_a_pinned_one() {
        let after = |start, m| Mainline::parse(start, &[m]).unwrap().end().position().clone();
        let position = after(Chess::default(), "e4");
        assert_eq!(found(&position, 0x823c_9b50_fd11_4196, &[("c7c5", 1)]), ["c5 1"]);

        let position = after(parse_any_fen("4r2k/3p4/8/4P3/8/8/8/4K3 b - -").unwrap(), "d5");
        assert_eq!(found(&position, 0xccc1_0c96_ec17_72c4, &[("e5e6", 1)]), ["e6 1"]);
    }

    #[test]
    fn what_is_no_book_is_refused_with_the_reason() {
        let unsorted = [entry(2, "e2e4", 1), entry(1, "e2e4", 1)].concat();
        for (bytes, reason) in [
            (&b"1. e4 e5 *"[..], "multiple of 16"),
            (&unsorted, "not sorted"),
            (&[], "no moves"),
            (&[0; 64], "no moves"),
            (b"sixteen letters.", "no moves"),
        ] {
            let error = read(bytes).unwrap_err().to_string();
            assert!(error.contains(reason), "{error}");
        }
    }
}
