//! A record that is read without knowing its key.

use plygrid_model::{EngineId, GameKind, Statistics};

use crate::key::{Address, Kind};
use crate::{Entries, Key, record, statistics};

/// What a cache holds under one key.
#[derive(Clone, Debug)]
pub struct ListedRecord {
    pub game: GameKind,
    pub engine: EngineId,
    /// The record's own size, without what its store spends on it.
    pub bytes: usize,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// Under a [`Key::chess`] with this position.
    Searches { position: String, entries: Entries },
    /// Under a [`Key::chess_v1`] with this position.
    SearchesV1 { position: String, entries: Entries },
    /// Under a [`Key::sampled`].
    Playouts(Statistics),
    /// Under a [`Key::task`]. Its positions have records of their own.
    Task,
}

impl ListedRecord {
    /// `None` for a record that is damaged, which is any that no look-up could use.
    pub(crate) fn read(address: Address, bytes: &[u8]) -> Option<Self> {
        let (key, kind, engine, position) = Key::parse(record::claimed_key(bytes)?)?;
        let position = position.to_owned();
        let entries = || Some(record::decode(&key, bytes)).filter(|held| !held.is_empty());
        let (game, content) = match kind {
            Kind::Chess => (GameKind::Chess, Content::Searches { position, entries: entries()? }),
            Kind::ChessV1 => {
                (GameKind::Chess, Content::SearchesV1 { position, entries: entries()? })
            }
            Kind::Sampled(game) => (game, Content::Playouts(statistics::decode(&key, bytes)?)),
            Kind::Task(GameKind::Chess) => entries().map(|_| (GameKind::Chess, Content::Task))?,
            Kind::Task(game) => statistics::decode(&key, bytes).map(|_| (game, Content::Task))?,
        };
        (key.address() == address).then_some(Self { game, engine, bytes: bytes.len(), content })
    }
}
