//! A tree's log in the storage: a numbered piece for each save, and a part for every 256 of those.
//!
//! Each is written once, so of two coordinators that both believe that they grow a tree, the second
//! to write a piece finds out. The log then goes on from the first one's.

use futures_util::stream::{self, StreamExt, TryStreamExt};
use plygrid_records::frame::{self, Frames};

use crate::error::{Error, Result};
use crate::jobs::files::{self, Files, numbered};

const PIECES_IN_A_PART: u64 = 256;
const READ_AT_ONCE: usize = 16;

fn part_name(part: u64) -> String {
    numbered(files::RESULTS, part)
}

fn piece_name(number: u64) -> String {
    numbered(&numbered(files::SEGMENTS, number / PIECES_IN_A_PART), number)
}

/// The pieces from `first` to the end of its part. None means that the log ends before it.
pub(super) async fn read(files: &Files, first: u64) -> Result<Vec<Vec<u8>>> {
    let part = first / PIECES_IN_A_PART;
    let loose = loose_pieces(files, first).await?;
    // Pieces go once their part is there, so it is looked for after them.
    let (frames, skipped) = match files.storage.read(&part_name(part)).await? {
        Some(frames) => (frames, first % PIECES_IN_A_PART),
        None => (loose.concat(), 0),
    };
    let pieces = Frames::new(&frames[..]).skip(skipped as usize).collect::<Result<_, _>>();
    pieces.map_err(|cause| files.damaged(&part_name(part), cause))
}

async fn loose_pieces(files: &Files, first: u64) -> Result<Vec<Vec<u8>>> {
    let present = files.numbers(&numbered(files::SEGMENTS, first / PIECES_IN_A_PART)).await?;
    let numbers = Vec::from_iter((first..).take_while(|number| present.contains(number)));
    let reads =
        stream::iter(numbers).map(|n| async move { files.storage.read(&piece_name(n)).await });
    let pieces: Vec<_> = reads.buffered(READ_AT_ONCE).try_collect().await?;
    Ok(pieces.into_iter().map_while(|piece| piece).collect())
}

/// Adds the piece of this `number`, which is the next.
pub(super) async fn append(files: &Files, number: u64, piece: &[u8]) -> Result<()> {
    let part = number / PIECES_IN_A_PART;
    if part > 0 && number.is_multiple_of(PIECES_IN_A_PART) {
        close(files, part - 1).await?;
    }
    let frame = frame::pack(piece).map_err(Error::internal)?;
    if !files.create(&piece_name(number), frame).await? || files.has(&part_name(part)).await? {
        return Err(Error::internal("another coordinator has grown the tree meanwhile"));
    }
    Ok(())
}

async fn close(files: &Files, part: u64) -> Result<()> {
    let pieces = loose_pieces(files, part * PIECES_IN_A_PART).await?;
    if pieces.len() as u64 == PIECES_IN_A_PART {
        files.create(&part_name(part), pieces.concat()).await?;
    } else if !files.has(&part_name(part)).await? {
        return Err(files.lost(&piece_name(part * PIECES_IN_A_PART + pieces.len() as u64)));
    }
    Ok(files.storage.clear(&numbered(files::SEGMENTS, part)).await?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jobs::Storage;

    #[tokio::test]
    async fn a_log_is_read_from_any_piece_and_a_second_writer_is_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let files = Files::new(Storage::open(folder.path().to_str().unwrap()).unwrap());
        files.storage.create(files::SPEC, Vec::new()).await.unwrap();
        let piece = |number: u64| number.to_le_bytes().to_vec();
        for number in 0..260 {
            append(&files, number, &piece(number)).await.unwrap();
        }
        assert_eq!(files.storage.sizes(files::SEGMENTS).await.unwrap().len(), 4);
        for late in [7, 256, 259] {
            assert!(append(&files, late, b"late").await.is_err());
        }
        for pieces in [0..256, 7..256, 256..260, 258..260, 260..260] {
            let read = read(&files, pieces.start).await.unwrap();
            assert_eq!(read, Vec::from_iter(pieces.map(piece)));
        }
    }
}
