//! A labelled position, in 26 bytes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shakmaty::{Bitboard, CastlingMode, Chess, Color, Piece, Position, Role, Setup, Square};

const BYTES: usize = 26;
pub const MOST_CENTIPAWNS: i32 = 2000;

/// Colours are swapped where need be, so that White is to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    occupied: u64,
    /// Four bits for each occupied square, lowest first: the role, plus 8 for Black.
    pieces: [u64; 2],
    pub centipawns: i16,
}

impl Sample {
    pub fn new(position: &Chess, centipawns: i16) -> Self {
        let mut board = position.board().clone();
        if position.turn().is_black() {
            board.mirror();
        }
        let mut pieces = [0; 2];
        for (index, (_, piece)) in board.iter().enumerate() {
            pieces[index / 16] |=
                (piece.role as u64 | piece.color.fold_wb(0, 8)) << (index % 16 * 4);
        }
        Self { occupied: board.occupied().0, pieces, centipawns }
    }

    /// All but the label.
    pub fn position(&self) -> (u64, [u64; 2]) {
        (self.occupied, self.pieces)
    }

    #[inline(always)]
    pub fn pieces(&self) -> impl Iterator<Item = (Square, Piece)> {
        Bitboard(self.occupied).into_iter().enumerate().map(|(index, square)| {
            let code = self.pieces[index / 16] >> (index % 16 * 4);
            (square, Role::ALL[(code & 7) as usize - 1].of(Color::from_white(code & 8 == 0)))
        })
    }

    pub fn to_chess(self) -> Result<Chess> {
        Ok(Setup { board: self.pieces().collect(), ..Setup::empty() }
            .position(CastlingMode::Standard)?)
    }

    pub fn file(samples: &[Self]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(BYTES * samples.len());
        for &Self { occupied, pieces: [low, high], centipawns } in samples {
            bytes.extend([occupied, low, high].map(u64::to_le_bytes).as_flattened());
            bytes.extend(centipawns.to_le_bytes());
        }
        bytes
    }

    /// How many are in `files`.
    pub fn count(files: &[PathBuf]) -> Result<usize> {
        files.iter().map(|file| Ok(fs::metadata(file)?.len() as usize / BYTES)).sum()
    }

    pub fn read(file: &Path) -> Result<Vec<Self>> {
        let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let (records, rest) = bytes.as_chunks::<BYTES>();
        let samples: Vec<_> = records.iter().map_while(Self::from_bytes).collect();
        ensure!(
            samples.len() == records.len() && rest.is_empty(),
            "{}: position {} is damaged; delete the file to have it made again",
            file.display(),
            samples.len() + 1
        );
        Ok(samples)
    }

    fn from_bytes([words @ .., low, high]: &[u8; BYTES]) -> Option<Self> {
        let [occupied, first, second] =
            [0, 1, 2].map(|index| u64::from_le_bytes(words.as_chunks().0[index]));
        let (pieces, count) = ([first, second], occupied.count_ones() as usize);
        let is_role =
            |index: usize| (1..=6).contains(&(pieces[index / 16] >> (index % 16 * 4) & 7));
        (count <= 32 && (0..count).all(is_role)).then_some(Self {
            occupied,
            pieces,
            centipawns: i16::from_le_bytes([*low, *high]),
        })
    }
}

#[cfg(test)]
mod tests {
    use plygrid_chess::{parse_any_fen, to_fen};

    use super::*;

    #[test]
    fn a_position_comes_back_from_its_file_with_white_to_move() {
        let (file, position) = (
            tempfile::NamedTempFile::new().unwrap(),
            parse_any_fen("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b - -").unwrap(),
        );
        let bytes = Sample::file(&[Sample::new(&position, -31)]);
        fs::write(&file, &bytes).unwrap();
        let [sample] = Sample::read(file.path()).unwrap()[..] else { panic!("not one sample") };
        let fen = to_fen(&sample.to_chess().unwrap());
        assert_eq!(
            (&*fen, sample.centipawns),
            ("rnbqkbnr/pppp1ppp/8/4p3/8/8/PPPPPPPP/RNBQKBNR w - - 0 1", -31)
        );
        fs::write(&file, [&bytes[..], &[255; BYTES]].concat()).unwrap();
        assert!(
            Sample::read(file.path()).unwrap_err().to_string().contains("position 2 is damaged")
        );
    }
}
