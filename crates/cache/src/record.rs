//! The stored form of a position: a format byte, its key and entries in postcard, and a checksum.
//!
//! Before the checksum there may be a second list: for chess, with an [`Extra`] for each entry.
//!
//! The types here repeat the model's, so that a change to the model cannot change the format.

use std::time::Duration;

use plygrid_model::{Effort, Evaluation, Finding, Limit, Line, MoveText, Nodes, Score, Wdl};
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

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum StoredScore {
    Cp(i32),
    Mate(u16),
    Mated(u16),
}

/// What an entry of release 53f9d60 has no place for.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Extra {
    /// One for each line, or none.
    wdl: Vec<Option<[u32; 3]>>,
    /// An entry's runner-up, or a finding's rival.
    rival: Option<StoredScore>,
    /// Of a finding, the earlier score and the nodes spent.
    finding: Option<(Option<StoredScore>, u64)>,
}

pub(crate) fn encode(key: &Key, entries: &Entries) -> Vec<u8> {
    let stored = entries.iter().map(|e| StoredEntry::new(e.asked, e.effort, &e.evaluation));
    seal(
        key,
        stored.collect(),
        entries.iter().map(|e| Extra::new(&e.evaluation, e.runner_up)).collect(),
    )
}

/// The second list is left out if all its `extras` have their default.
pub(crate) fn seal<T, E>(key: &Key, entries: Vec<T>, extras: Vec<E>) -> Vec<u8>
where
    T: Serialize,
    E: Serialize + Default + PartialEq,
{
    let record = Record { format: FORMAT, key: key.as_str(), entries };
    let bytes = if extras.iter().all(|extra| *extra == E::default()) {
        postcard::to_allocvec(&record)
    } else {
        postcard::to_allocvec(&(record, extras))
    };
    let mut bytes = bytes.expect("plain data fits in a growing buffer");
    let checksum: Checksum = sha256_prefix(&bytes);
    bytes.extend(checksum);
    bytes
}

/// The entries in `bytes`; none if the record is absent, damaged or another key's.
pub(crate) fn decode(key: &Key, bytes: &[u8]) -> Entries {
    try_decode(key, bytes).unwrap_or_default()
}

/// The findings of a run, as entries that were asked nothing.
pub(crate) fn encode_run(key: &Key, run: &[Finding]) -> Vec<u8> {
    let entries = run.iter().map(|it| StoredEntry::new(Limit::NONE, Effort::Even, &it.evaluation));
    let extra = |Finding { evaluation, earlier, rival, spent }: &Finding| Extra {
        finding: Some((earlier.map(Into::into), spent.0)),
        ..Extra::new(evaluation, *rival)
    };
    seal(key, entries.collect(), run.iter().map(extra).collect())
}

pub(crate) fn decode_run(key: &Key, bytes: &[u8]) -> Option<Vec<Finding>> {
    let finding = |(Entry { evaluation, runner_up: rival, .. }, extra): (Entry, Extra)| {
        let (earlier, spent) = extra.finding?;
        Some(Finding { evaluation, earlier: earlier.map(Into::into), rival, spent: Nodes(spent) })
    };
    entries_with_extras(key, bytes)?.into_iter().map(finding).collect()
}

/// The key that a record claims to have, before any check.
pub(crate) fn claimed_key(bytes: &[u8]) -> Option<&str> {
    let ((_format, key), _entries): ((u8, &str), _) = postcard::take_from_bytes(bytes).ok()?;
    Some(key)
}

fn try_decode(key: &Key, bytes: &[u8]) -> Option<Entries> {
    Entries::restore(entries_with_extras(key, bytes)?.into_iter().map(|(entry, _)| entry).collect())
}

fn entries_with_extras(key: &Key, bytes: &[u8]) -> Option<Vec<(Entry, Extra)>> {
    let (entries, extras) = unseal::<StoredEntry, Extra>(key, bytes)?;
    let extras = extras.into_iter().chain(std::iter::repeat_with(Extra::default));
    let restore = |(stored, extra): (StoredEntry, Extra)| {
        let mut entry = Entry { runner_up: extra.rival.map(Into::into), ..stored.restore()? };
        for (line, wdl) in entry.evaluation.lines.iter_mut().zip(&extra.wdl) {
            line.wdl = wdl.and_then(Wdl::new);
        }
        Some((entry, extra))
    };
    entries.into_iter().zip(extras).map(restore).collect()
}

/// A record's entries, and its second list.
pub(crate) fn unseal<'a, T, E>(key: &Key, bytes: &'a [u8]) -> Option<(Vec<T>, Vec<E>)>
where
    T: Deserialize<'a>,
    E: Deserialize<'a>,
{
    let (body, checksum): (_, &Checksum) = bytes.split_last_chunk()?;
    if *checksum != sha256_prefix(body) {
        return None;
    }
    let (record, rest): (Record<T>, _) = postcard::take_from_bytes(body).ok()?;
    let extras = if rest.is_empty() { Vec::new() } else { postcard::from_bytes(rest).ok()? };
    (record.format == FORMAT && record.key == key.as_str()).then_some((record.entries, extras))
}

impl Extra {
    fn new(Evaluation { lines, .. }: &Evaluation, rival: Option<Score>) -> Self {
        let has_wdl = lines.iter().any(|line| line.wdl.is_some());
        let wdl = lines.iter().filter(|_| has_wdl).map(|line| line.wdl.map(Wdl::thousandths));
        Self { wdl: wdl.collect(), rival: rival.map(Into::into), finding: None }
    }
}

impl From<Score> for StoredScore {
    fn from(score: Score) -> Self {
        match score {
            Score::Cp(cp) => Self::Cp(cp),
            Score::Mate(moves) => Self::Mate(moves),
            Score::Mated(moves) => Self::Mated(moves),
        }
    }
}

impl From<StoredScore> for Score {
    fn from(score: StoredScore) -> Self {
        match score {
            StoredScore::Cp(cp) => Self::Cp(cp),
            StoredScore::Mate(moves) => Self::Mate(moves),
            StoredScore::Mated(moves) => Self::Mated(moves),
        }
    }
}

impl<'a> StoredEntry<'a> {
    fn new(asked: Limit, effort: Effort, evaluation: &'a Evaluation) -> Self {
        let line =
            |line: &'a Line| (line.score.into(), line.pv.iter().map(MoveText::as_str).collect());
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
            let pv = pv.into_iter().map(|text| text.parse().ok()).collect::<Option<_>>()?;
            Some(Line::new(score.into(), pv))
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
            runner_up: None,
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
        let line =
            |score, pv: &str| Line::new(score, pv.split(' ').map(|m| m.parse().unwrap()).collect());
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
            runner_up: None,
        };
        let entries = Entries::restore(vec![entry]).unwrap();
        assert_eq!(encode(&key("8/8 w"), &entries), STORED);
        assert_eq!(decode(&key("8/8 w"), STORED), entries);
    }

    #[test]
    fn forecasts_and_all_of_a_runs_findings_are_kept() {
        let line = Line {
            wdl: Wdl::new([1, 2, 7]),
            ..Line::new(Score::Cp(-90), vec!["e2e4".parse().unwrap()])
        };
        let evaluation = Evaluation { depth: 9, nodes: Nodes(2001), lines: vec![line] };
        let entry = Entry {
            asked: Limit::NONE,
            effort: Effort::Even,
            evaluation: evaluation.clone(),
            runner_up: Some(Score::Cp(-300)),
        };
        let (key, entries) = (key("8/8 w"), Entries::restore(vec![entry]).unwrap());
        assert_eq!(decode(&key, &encode(&key, &entries)), entries);
        let (earlier, rival) = (Some(Score::Cp(5)), Some(Score::Mated(2)));
        let run = [Finding { evaluation, earlier, rival, spent: Nodes(3000) }];
        assert_eq!(decode_run(&key, &encode_run(&key, &run)).unwrap(), run);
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
