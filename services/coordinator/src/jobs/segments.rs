//! The finished games of parts that are under way, which are stored before they are shown as done.
//!
//! A segment is some consecutive games of a part, and its name says which. One begins only where a
//! stored one ends, so segments have no gaps, though those of two coordinators can overlap.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use plygrid_api::Cost;
use plygrid_records::part::{PartReader, PartWriter};

use super::encoding::Stored;
use super::files::{self, Files, numbered};
use crate::error::{Error, Result};

/// A shorter segment takes less room when it is packed again with its neighbours.
const WELL_PACKED_BYTES: usize = 32 << 10;

pub(super) struct Segment {
    /// In the form of a part.
    pub games: Vec<u8>,
    pub cost: Cost,
}

/// The games of a part from its first.
#[derive(Debug, Default)]
pub(super) struct SavedGames {
    writer: PartWriter,
    pub games: u64,
    pub cost: Cost,
}

impl SavedGames {
    /// Adds the games that are new in a segment whose first game is the part's `first`.
    pub fn add(&mut self, first: u64, segment: &Segment) -> io::Result<()> {
        let known = self.games.checked_sub(first).ok_or(io::ErrorKind::NotFound)?;
        for game in PartReader::new(segment.games.as_slice()).skip(known as usize) {
            self.writer.push(game?)?;
            self.games += 1;
        }
        self.cost += segment.cost;
        Ok(())
    }

    /// Adds a segment of so many `games`, all of which are new.
    pub fn append(&mut self, segment: &Segment, games: u64) -> io::Result<()> {
        if segment.games.len() < WELL_PACKED_BYTES {
            return self.add(self.games, segment);
        }
        self.writer.append(&segment.games)?;
        self.games += games;
        self.cost += segment.cost;
        Ok(())
    }

    pub fn into_part(self) -> Result<Vec<u8>> {
        self.writer.finish().map_err(Error::internal)
    }
}

fn name(part: u64, games: &Range<u64>) -> String {
    format!("{}/{:04}-{:04}", numbered(files::SEGMENTS, part), games.start, games.end)
}

fn range(name: &str) -> Option<Range<u64>> {
    let (start, end) = name.split_once('-')?;
    Some(start.parse().ok()?..end.parse().ok()?)
}

pub(super) async fn save(
    files: &Files,
    part: u64,
    games: Range<u64>,
    segment: Segment,
) -> Result<()> {
    files.create(&name(part, &games), segment.encode()).await.map(drop)
}

/// Segments go once their part has a result, so a caller looks for that afterwards.
pub(super) async fn load(files: &Files, part: u64) -> Result<SavedGames> {
    let names = files.storage.list(&numbered(files::SEGMENTS, part)).await?.files;
    let mut saved = SavedGames::default();
    for games in names.keys().filter_map(|name| range(name)) {
        if games.start <= saved.games && saved.games < games.end {
            let name = name(part, &games);
            let Some(segment) = files.read(&name).await? else { break };
            saved.add(games.start, &segment).map_err(|cause| files.damaged(&name, cause))?;
        }
    }
    Ok(saved)
}

/// How many games of each part are in segments.
pub(super) async fn counts(files: &Files) -> Result<BTreeMap<u64, u64>> {
    let parse = |path: &str| {
        let (part, games) = path.split_once('/')?;
        Some((files::number(part)?, range(games)?))
    };
    let mut counts = BTreeMap::new();
    for (part, games) in files.storage.sizes(files::SEGMENTS).await?.keys().filter_map(|p| parse(p))
    {
        let count = counts.entry(part).or_default();
        *count = games.end.max(*count);
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use plygrid_records::part::StoredGame;
    use plygrid_records::{Flaw, GameOutcome, Mark, Record};

    use super::*;
    use crate::jobs::Storage;

    fn segment(games: Range<u64>) -> Segment {
        let mut writer = PartWriter::default();
        for index in games {
            let record = Record {
                mark: Mark { index, digest: fastrand::Rng::with_seed(index).u32(..) },
                ..Record::default()
            };
            let outcome = GameOutcome::Rejected(Flaw { line: 1, message: String::new() });
            writer.push(StoredGame::new(&record, outcome)).unwrap();
        }
        Segment { games: writer.finish().unwrap(), cost: Cost::default() }
    }

    #[test]
    fn long_and_short_segments_join_in_order() {
        let mut saved = SavedGames::default();
        for games in [0..3, 3..20_000, 20_000..20_002] {
            let segment = segment(games.clone());
            assert_eq!(segment.games.len() >= WELL_PACKED_BYTES, games.start == 3);
            saved.append(&segment, games.end - games.start).unwrap();
        }
        assert_eq!(saved.games, 20_002);
        let part = saved.into_part().unwrap();
        assert!(PartReader::new(part.as_slice()).map(|it| it.unwrap().mark().index).eq(0..20_002));
    }

    #[tokio::test]
    async fn the_segments_of_two_coordinators_give_each_game_once() {
        let folder = tempfile::tempdir().unwrap();
        let files = Files::new(Storage::open(folder.path().to_str().unwrap()).unwrap());
        files.storage.create(files::SPEC, Vec::new()).await.unwrap();
        for games in [0..3, 0..2, 2..7, 3..5, 5..12] {
            save(&files, 4, games.clone(), segment(games)).await.unwrap();
        }
        assert_eq!(counts(&files).await.unwrap(), BTreeMap::from([(4, 12)]));
        let part = load(&files, 4).await.unwrap().into_part().unwrap();
        let games = PartReader::new(part.as_slice()).map(|game| game.unwrap().mark().index);
        assert!(games.eq(0..12));
    }
}
