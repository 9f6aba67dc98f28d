//! The finished games of parts that are under way, which are stored before they are shown as done.
//!
//! A piece is a run of a part's games, and its name says which. One is begun only where a stored
//! one ends, so pieces have no gaps, though those of two coordinators can overlap.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use plygrid_api::{Cost, v1};
use plygrid_records::part::{PartReader, PartWriter};
use prost::Message;

use super::Trouble;
use super::files::{self, Files, numbered};

#[derive(Clone, Message)]
pub(super) struct Piece {
    /// In the form of a part.
    #[prost(bytes, tag = "1")]
    pub games: Vec<u8>,
    #[prost(message, optional, tag = "2")]
    pub cost: Option<v1::Cost>,
}

/// The games of a part from its first.
#[derive(Debug, Default)]
pub(super) struct Finished {
    writer: PartWriter,
    pub games: u64,
    pub cost: Cost,
}

impl Finished {
    /// Adds the games that are new in a piece whose first game is the part's `first`.
    pub fn add(&mut self, first: u64, piece: &Piece) -> io::Result<()> {
        let known = self.games.checked_sub(first).ok_or(io::ErrorKind::NotFound)?;
        for game in PartReader::new(piece.games.as_slice()).skip(known as usize) {
            self.writer.push(game?)?;
            self.games += 1;
        }
        self.cost += piece.cost.unwrap_or_default().into();
        Ok(())
    }

    pub fn into_part(self) -> Result<Vec<u8>, Trouble> {
        self.writer.finish().map_err(Trouble::other)
    }
}

fn name(part: u64, games: &Range<u64>) -> String {
    format!("{}/{:04}-{:04}", numbered(files::PIECES, part), games.start, games.end)
}

fn range(name: &str) -> Option<Range<u64>> {
    let (start, end) = name.split_once('-')?;
    Some(start.parse().ok()?..end.parse().ok()?)
}

pub(super) async fn save(
    files: &Files,
    part: u64,
    games: Range<u64>,
    piece: &Piece,
) -> Result<(), Trouble> {
    files.create(&name(part, &games), piece.encode_to_vec()).await.map(drop)
}

/// Pieces go once their part has a result, so a caller looks for that afterwards.
pub(super) async fn load(files: &Files, part: u64) -> Result<Finished, Trouble> {
    let names = files.storage.list(&numbered(files::PIECES, part)).await?.files;
    let mut finished = Finished::default();
    for games in names.keys().filter_map(|name| range(name)) {
        if games.start <= finished.games && finished.games < games.end {
            let name = name(part, &games);
            let Some(piece) = files.read(&name).await? else { break };
            finished.add(games.start, &piece).map_err(|cause| files.damaged(&name, cause))?;
        }
    }
    Ok(finished)
}

/// How many games of each part are in pieces.
pub(super) async fn counts(files: &Files) -> Result<BTreeMap<u64, u64>, Trouble> {
    let parse = |path: &str| {
        let (part, games) = path.split_once('/')?;
        Some((files::number(part)?, range(games)?))
    };
    let mut counts = BTreeMap::new();
    for (part, games) in files.storage.sizes(files::PIECES).await?.keys().filter_map(|p| parse(p)) {
        let count = counts.entry(part).or_default();
        *count = games.end.max(*count);
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use plygrid_jobs::Storage;
    use plygrid_records::part::StoredGame;
    use plygrid_records::{Flaw, GameOutcome, Mark, Record};

    use super::*;

    fn piece(games: Range<u64>) -> Piece {
        let mut writer = PartWriter::default();
        for index in games {
            let record = Record { mark: Mark { index, digest: 0 }, ..Record::default() };
            let outcome = GameOutcome::Rejected(Flaw { line: 1, message: String::new() });
            writer.push(StoredGame::new(&record, outcome)).unwrap();
        }
        Piece { games: writer.finish().unwrap(), cost: None }
    }

    #[tokio::test]
    async fn the_pieces_of_two_coordinators_give_each_game_once() {
        let folder = tempfile::tempdir().unwrap();
        let files = Files::new(Storage::open(folder.path().to_str().unwrap()).unwrap());
        files.begin(&v1::JobSpec::default()).await.unwrap();
        for games in [0..3, 0..2, 2..7, 3..5, 5..12] {
            save(&files, 4, games.clone(), &piece(games)).await.unwrap();
        }
        assert_eq!(counts(&files).await.unwrap(), BTreeMap::from([(4, 12)]));
        let part = load(&files, 4).await.unwrap().into_part().unwrap();
        let games = PartReader::new(part.as_slice()).map(|game| game.unwrap().mark().index);
        assert!(games.eq(0..12));
    }
}
