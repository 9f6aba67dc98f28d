//! Draws games evenly from a stream of unknown length, and gives them back in their order.
//!
//! Each game draws a lot, and those with the lowest are the sample. A game is written to a temporary
//! file if its lot is among the lowest so far, as few are once the stream is long.

use std::collections::BinaryHeap;
use std::io::{self, BufReader, Seek, Write};

use plygrid_records::GameOutcome;
use plygrid_records::part::{PartReader, PartWriter, StoredGame};
use tempfile::SpooledTempFile;

use crate::found::{Body, Found};
use crate::threads::Take;

const IN_MEMORY_BYTES: usize = 16 << 20;
const GAMES_WRITTEN_TOGETHER: usize = 64;

#[derive(Debug)]
pub(crate) struct Sample {
    size: usize,
    seed: u64,
    lowest: BinaryHeap<u64>,
    file: SpooledTempFile,
    unwritten: (PartWriter, usize),
}

impl Sample {
    pub fn new(size: u64, seed: u64) -> Self {
        let (lowest, unwritten) = Default::default();
        let file = SpooledTempFile::new(IN_MEMORY_BYTES);
        Self { size: size as usize, seed, lowest, file, unwritten }
    }

    /// SplitMix64 of the game's place in the input. Users cite their seeds, so it never changes.
    fn lot(&self, index: u64) -> u64 {
        let mix = |mut z: u64| {
            z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            z ^ (z >> 31)
        };
        mix(mix(self.seed).wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    }

    fn is_drawn(&self, lot: u64) -> bool {
        self.lowest.len() < self.size || self.lowest.peek() >= Some(&lot)
    }

    /// What is no game at all is kept in any case, so that it is reported.
    pub fn offer(&mut self, found: Found, takes_place: bool) -> io::Result<()> {
        let lot = self.lot(found.mark().index);
        if !found.text().is_empty() && !self.is_drawn(lot) {
            return Ok(());
        }
        self.lowest.extend(takes_place.then_some(lot));
        if self.lowest.len() > self.size {
            self.lowest.pop();
        }
        let (record, game) = found.parse();
        let (part, games) = &mut self.unwritten;
        part.push(StoredGame::new(
            &record,
            game.map_or_else(GameOutcome::Rejected, GameOutcome::Kept),
        ))?;
        *games += 1;
        if *games == GAMES_WRITTEN_TOGETHER { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> io::Result<()> {
        self.file.write_all(&std::mem::take(&mut self.unwritten).0.finish()?)
    }

    pub fn finish(mut self, take: Take<'_, Found>) -> io::Result<()> {
        self.write()?;
        let mut file = std::mem::replace(&mut self.file, SpooledTempFile::new(0));
        file.rewind()?;
        for stored in PartReader::new(BufReader::new(file)) {
            let stored = stored?;
            if stored.has_text() && !self.is_drawn(self.lot(stored.mark().index)) {
                continue;
            }
            let (record, outcome) = stored.restore()?;
            let game = match outcome {
                GameOutcome::Analysed(game, _) | GameOutcome::Kept(game) => Ok(game),
                GameOutcome::Rejected(flaw) => Err(flaw),
            };
            if take(Found::new(record, Body::Read(game))).is_break() {
                break;
            }
        }
        Ok(())
    }
}
