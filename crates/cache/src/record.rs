//! The stored form of a position: a format byte, its key and entries in postcard, and a checksum.
//!
//! The types here repeat the model's, so that a change to the model cannot change the format.

use std::time::Duration;

use plygrid_model::{Effort, Evaluation, Limit, Line, MoveText, Nodes, Score};
use serde::{Deserialize, Serialize};

use crate::key::sha256_prefix;
use crate::{Entries, Entry, FORMAT, Key};

type Checksum = [u8; 4];

#[derive(Serialize, Deserialize)]
struct Record<'a, T> {
    format: u8,
    key: &'a str,
    entries: Vec<T>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry<'a> {
    asked_nodes: Option<u64>,
    asked_depth: Option<u32>,
    asked_movetime: Option<Duration>,
    adaptive: bool,
    depth: u32,
    nodes: u64,
    #[serde(borrow)]
    lines: Vec<(StoredScore, Vec<&'a str>)>,
}

#[derive(Serialize, Deserialize)]
enum StoredScore {
    Cp(i32),
    Mate(u16),
    Mated(u16),
}

pub(crate) fn encode(key: &Key, entries: &Entries) -> Vec<u8> {
    seal(key, entries.iter().map(|e| StoredEntry::new(e.asked, e.effort, &e.evaluation)).collect())
}

pub(crate) fn seal<T: Serialize>(key: &Key, entries: Vec<T>) -> Vec<u8> {
    let record = Record { format: FORMAT, key: key.as_str(), entries };
    let mut bytes = postcard::to_allocvec(&record).expect("plain data fits in a growing buffer");
    let checksum: Checksum = sha256_prefix(&bytes);
    bytes.extend(checksum);
    bytes
}

/// The entries in `bytes`; none if the record is absent, damaged or another key's.
pub(crate) fn decode(key: &Key, bytes: &[u8]) -> Entries {
    try_decode(key, bytes).unwrap_or_default()
}

/// The evaluations of a run, as entries that were asked nothing.
pub(crate) fn encode_run(key: &Key, run: &[Evaluation]) -> Vec<u8> {
    seal(key, run.iter().map(|found| StoredEntry::new(Limit::NONE, Effort::Even, found)).collect())
}

pub(crate) fn decode_run(key: &Key, bytes: &[u8]) -> Option<Vec<Evaluation>> {
    Some(try_decode(key, bytes)?.into_iter().map(|entry| entry.evaluation).collect())
}

/// The key that a record claims to have, before any check.
pub(crate) fn claimed_key(bytes: &[u8]) -> Option<&str> {
    let ((_format, key), _entries): ((u8, &str), _) = postcard::take_from_bytes(bytes).ok()?;
    Some(key)
}

fn try_decode(key: &Key, bytes: &[u8]) -> Option<Entries> {
    Entries::restore(
        unseal(key, bytes)?.into_iter().map(StoredEntry::restore).collect::<Option<_>>()?,
    )
}

pub(crate) fn unseal<'a, T: Deserialize<'a>>(key: &Key, bytes: &'a [u8]) -> Option<Vec<T>> {
    let (body, checksum): (_, &Checksum) = bytes.split_last_chunk()?;
    if *checksum != sha256_prefix(body) {
        return None;
    }
    let record: Record<T> = postcard::from_bytes(body).ok()?;
    (record.format == FORMAT && record.key == key.as_str()).then_some(record.entries)
}

impl<'a> StoredEntry<'a> {
    fn new(asked: Limit, effort: Effort, evaluation: &'a Evaluation) -> Self {
        let line = |line: &'a Line| {
            let score = match line.score {
                Score::Cp(cp) => StoredScore::Cp(cp),
                Score::Mate(moves) => StoredScore::Mate(moves),
                Score::Mated(moves) => StoredScore::Mated(moves),
            };
            (score, line.pv.iter().map(MoveText::as_str).collect())
        };
        Self {
            asked_nodes: asked.nodes.map(|nodes| nodes.0),
            asked_depth: asked.depth,
            asked_movetime: asked.movetime,
            adaptive: effort == Effort::Adaptive,
            depth: evaluation.depth,
            nodes: evaluation.nodes.0,
            lines: evaluation.lines.iter().map(line).collect(),
        }
    }

    fn restore(self) -> Option<Entry> {
        let line = |(score, pv): (StoredScore, Vec<&str>)| {
            let score = match score {
                StoredScore::Cp(cp) => Score::Cp(cp),
                StoredScore::Mate(moves) => Score::Mate(moves),
                StoredScore::Mated(moves) => Score::Mated(moves),
            };
            let pv = pv.into_iter().map(|text| text.parse().ok()).collect::<Option<_>>()?;
            Some(Line { score, pv })
        };
        let lines = self.lines.into_iter().map(line).collect::<Option<_>>()?;
        Some(Entry {
            asked: Limit {
                nodes: self.asked_nodes.map(Nodes),
                depth: self.asked_depth,
                movetime: self.asked_movetime,
                playouts: None,
            },
            effort: if self.adaptive { Effort::Adaptive } else { Effort::Even },
            evaluation: Evaluation { depth: self.depth, nodes: Nodes(self.nodes), lines },
        })
    }
}

#[cfg(test)]
mod tests {
    use plygrid_model::EngineId;

    use super::*;

    const STORED: &[u8] = b"\x01\x131 chess 3:E 1 8/8 w\x01\
        \x01\xd0\x0f\x01\x0c\x01\x02\x05\x01\x09\xd1\x0f\x03\
        \x01\x03\x02\x05a7a8q\x04h8h7\
        \x00\x3d\x01\x04e2e4\
        \x02\x02\x01\x04f2f3\
        \xe6\x48\xea\x30";

    fn key(position: &str) -> Key {
        Key::chess_v1(&EngineId::new("E 1"), position)
    }

    #[test]
    fn the_stored_format_is_pinned() {
        let line = |score, pv: &str| Line {
            score,
            pv: pv.split(' ').map(|m| m.parse().unwrap()).collect(),
        };
        let lines = vec![
            line(Score::Mate(3), "a7a8q h8h7"),
            line(Score::Cp(-31), "e2e4"),
            line(Score::Mated(2), "f2f3"),
        ];
        let movetime = Some(Duration::new(2, 5));
        let entry = Entry {
            asked: Limit { nodes: Some(Nodes(2000)), depth: Some(12), movetime, playouts: None },
            effort: Effort::Adaptive,
            evaluation: Evaluation { depth: 9, nodes: Nodes(2001), lines },
        };
        let entries = Entries::restore(vec![entry]).unwrap();
        assert_eq!(encode(&key("8/8 w"), &entries), STORED);
        assert_eq!(decode(&key("8/8 w"), STORED), entries);
    }

    #[test]
    fn a_record_with_any_bit_flipped_or_its_end_cut_off_is_a_miss() {
        for bit in 0..STORED.len() * 8 {
            let mut damaged = STORED.to_vec();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(decode(&key("8/8 w"), &damaged).is_empty());
            assert!(decode(&key("8/8 w"), &STORED[..bit / 8]).is_empty());
        }
    }

    #[test]
    fn the_record_of_another_key_is_a_miss() {
        assert!(decode(&key("8/8 b"), STORED).is_empty());
    }
}
