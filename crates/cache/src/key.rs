//! What the cache files a result under.

use std::sync::Arc;

use plygrid_model::{EngineId, GameKind};
use ring::digest::{SHA256, digest};

use crate::FORMAT;

/// A game, an engine's identity and a position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key(Arc<str>);

/// Where a store keeps a key's record. The record repeats the whole key, so two keys with one
/// address could displace each other but never answer for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Chess,
    ChessV1,
    Sampled(GameKind),
    Task(GameKind),
}

impl Key {
    /// `position` must be equal for two positions only if the engine is told the same of them.
    pub fn chess(engine: &EngineId, position: &str) -> Self {
        Self::new("chess2", engine, position)
    }

    /// Where version 1 of the chess entries has a position. They are read, and never written: their
    /// limits cannot be trusted, and their engines have no fingerprint.
    pub fn chess_v1(engine: &EngineId, position: &str) -> Self {
        Self::new("chess", engine, position)
    }

    /// For what a whole task found. `task` must hold all that the engine is told.
    pub fn task(game: GameKind, engine: &EngineId, task: &str) -> Self {
        let digest = u128::from_be_bytes(sha256_prefix(task.as_bytes()));
        Self::new(
            &format!("task-{}", game.name()),
            &engine.for_game(game),
            &format!("{digest:032x}"),
        )
    }

    /// For statistics. `question` holds the position, and all else that changes them.
    pub fn sampled(game: GameKind, engine: &EngineId, question: &str) -> Self {
        Self::new(&format!("sampled-{}", game.name()), &engine.for_game(game), question)
    }

    fn new(kind: &str, engine: &EngineId, text: &str) -> Self {
        // The length says where the identity ends, whatever characters it holds.
        let length = engine.as_str().len();
        Self(format!("{FORMAT} {kind} {length}:{engine} {text}").into())
    }

    /// The key that `text` spells, with its kind, its engine and the rest.
    pub(crate) fn parse(text: &str) -> Option<(Self, Kind, EngineId, &str)> {
        let (name, rest) = text.split_once(' ')?.1.split_once(' ')?;
        let (length, rest) = rest.split_once(':')?;
        let (engine, rest) = rest.split_at_checked(length.parse().ok()?)?;
        let (engine, rest) = (EngineId::new(engine), rest.strip_prefix(' ')?);
        let kind = match name {
            "chess2" => Kind::Chess,
            "chess" => Kind::ChessV1,
            _ => match name.split_once('-')? {
                ("sampled", game) => Kind::Sampled(GameKind::from_name(game)?),
                ("task", game) => Kind::Task(GameKind::from_name(game)?),
                _ => return None,
            },
        };
        Some((Self::new(name, &engine, rest), kind, engine, rest))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn address(&self) -> Address {
        Address(i64::from_be_bytes(sha256_prefix(self.0.as_bytes())))
    }
}

pub(crate) fn sha256_prefix<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *digest(&SHA256, bytes).as_ref().first_chunk().expect("no more than a digest is asked for")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_an_identity_is_not_taken_for_the_start_of_a_position() {
        assert_ne!(Key::chess(&EngineId::new("a b"), "c"), Key::chess(&EngineId::new("a"), "b c"));
    }

    #[test]
    fn a_key_is_read_back_whatever_its_identity_holds() {
        let engine = EngineId::new("Échec 2: a b");
        let key = Key::sampled(GameKind::Go, &engine, "9 x:y");
        let parts = (key.clone(), Kind::Sampled(GameKind::Go), engine, "9 x:y");
        assert_eq!(Key::parse(key.as_str()), Some(parts));
        for text in ["", "1 chess 9:E 1", "1 chess 1:É x", "1 sampled-shogi 1:E x"] {
            assert_eq!(Key::parse(text), None, "{text}");
        }
    }

    #[test]
    fn the_text_and_address_of_a_key_are_pinned() {
        assert_eq!(Key::chess(&EngineId::new("E 1"), "8/8 w").as_str(), "1 chess2 3:E 1 8/8 w");
        let key = Key::chess_v1(&EngineId::new("E 1"), "8/8 w");
        assert_eq!(key.as_str(), "1 chess 3:E 1 8/8 w");
        assert_eq!(key.address().0.cast_unsigned(), 0x21af8815fe361856);
    }
}
