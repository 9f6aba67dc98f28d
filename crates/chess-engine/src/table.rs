//! The transposition table, which threads can share without locks.
//!
//! A slot is two atomic words, the data and a label sealed with it, so that a slot torn by two
//! writers matches no position. The label carries the number of the search that wrote it, which
//! lets the table forget everything by moving a threshold.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::board::Move;
use crate::value::{Value, seen_from};

/// How an entry's value relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Upper,
    Lower,
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub best: Option<Move>,
    pub value: Value,
    pub depth: i32,
    pub bound: Bound,
    /// Whether the position has ever been on the principal variation.
    pub was_pv: bool,
}

impl Entry {
    /// Whether the true value is known to be on the same side of `threshold` as this one.
    pub fn decides(&self, threshold: Value) -> bool {
        self.bound != if self.value >= threshold { Bound::Upper } else { Bound::Lower }
    }

    /// Proven results are stored by their distance from the position, which may recur at any other ply.
    #[inline(always)]
    fn pack(self, ply: usize) -> u64 {
        u64::from(self.best.map_or(0, Move::bits))
            | u64::from(seen_from(self.value, ply as i32) as u16) << 16
            | u64::from(self.depth as u8) << 32
            | (self.bound as u64) << 40
            | u64::from(self.was_pv) << 42
    }

    fn unpack(data: u64, ply: usize) -> Self {
        Self {
            best: Move::from_bits(data as u16),
            value: seen_from(Value::from((data >> 16) as i16), -(ply as i32)),
            depth: i32::from((data >> 32) as u8),
            bound: match data >> 40 & 3 {
                0 => Bound::Upper,
                1 => Bound::Lower,
                _ => Bound::Exact,
            },
            was_pv: data >> 42 != 0,
        }
    }
}

#[derive(Debug, Default)]
struct Slot {
    sealed_label: AtomicU64,
    data: AtomicU64,
}

impl Slot {
    /// The key's low 48 bits (its high ones chose the bucket), the search's number, and the data.
    fn read(&self) -> (u64, u16, u64) {
        let data = self.data.load(Relaxed);
        let label = self.sealed_label.load(Relaxed) ^ seal(data);
        (label >> 16, label as u16, data)
    }
}

/// Leaves the search's number alone, or a torn slot could outlive a clear and change later results.
fn seal(data: u64) -> u64 {
    data.wrapping_mul(0x9e37_79b9_7f4a_7c15) & !u64::from(u16::MAX)
}

/// Starts to load `_item` into the processor's cache, where stable Rust can.
#[inline(always)]
pub fn prefetch<T>(_item: &T) {
    #[cfg(target_arch = "x86_64")]
    safe_arch::prefetch_t0(_item);
}

/// One cache line.
#[derive(Debug, Default)]
#[repr(align(64))]
struct Bucket([Slot; 4]);

const KEY_BITS: u64 = (1 << 48) - 1;
const HALF_THE_NUMBERS: u16 = u16::MAX / 2;

pub struct Table {
    buckets: Box<[Bucket]>,
    /// The number of the running search.
    search: u16,
    /// Slots written by this search or an earlier one count as empty.
    forgotten: u16,
}

impl Table {
    pub fn new(megabytes: usize) -> Self {
        let buckets = megabytes.saturating_mul((1 << 20) / size_of::<Bucket>()).max(1);
        Self { buckets: (0..buckets).map(|_| Bucket::default()).collect(), search: 0, forgotten: 0 }
    }

    pub fn clear(&mut self) {
        self.forgotten = self.search;
        if self.search >= HALF_THE_NUMBERS {
            self.buckets.fill_with(Bucket::default);
            (self.search, self.forgotten) = (0, 0);
        }
    }

    pub fn begin_search(&mut self) {
        // Counted from the last clear, so that what came before it cannot change any result.
        if self.search - self.forgotten == HALF_THE_NUMBERS {
            self.clear();
        }
        self.search += 1;
    }

    fn bucket(&self, key: u64) -> &Bucket {
        &self.buckets[((u128::from(key) * self.buckets.len() as u128) >> 64) as usize]
    }

    /// Starts to load the memory that a probe for `key` will read.
    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub fn probe(&self, key: u64, ply: usize) -> Option<Entry> {
        self.bucket(key).0.iter().find_map(|slot| {
            let (owner, search, data) = slot.read();
            (owner == key & KEY_BITS && search > self.forgotten).then(|| Entry::unpack(data, ply))
        })
    }

    /// Replaces the position's own entry, or else the shallowest and oldest of its bucket.
    #[inline(always)]
    pub fn store(&self, key: u64, ply: usize, mut entry: Entry) {
        let slots = &self.bucket(key).0;
        let (mut target, mut least) = (&slots[0], i32::MAX);
        for slot in slots {
            let (owner, search, data) = slot.read();
            // Slots fill in order, so the position cannot be in a later one.
            if search <= self.forgotten {
                target = slot;
                break;
            }
            let old = Entry::unpack(data, ply);
            if owner == key & KEY_BITS {
                if entry.bound != Bound::Exact
                    && search == self.search
                    && old.depth > entry.depth + 3
                {
                    return;
                }
                entry.best = entry.best.or(old.best);
                target = slot;
                break;
            }
            let worth = old.depth - 4 * i32::from(self.search.wrapping_sub(search));
            if worth < least {
                (target, least) = (slot, worth);
            }
        }
        let data = entry.pack(ply);
        target.sealed_label.store((key << 16 | u64::from(self.search)) ^ seal(data), Relaxed);
        target.data.store(data, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::mated_at;

    const ENTRY: Entry =
        Entry { best: None, value: -7, depth: 9, bound: Bound::Lower, was_pv: true };

    #[test]
    fn a_mate_keeps_its_distance_from_the_position_at_another_ply() {
        let mut table = Table::new(1);
        table.begin_search();
        for sign in [1, -1] {
            table.store(5, 4, Entry { value: sign * mated_at(7), ..ENTRY });
            assert_eq!(table.probe(5, 2), Some(Entry { value: sign * mated_at(5), ..ENTRY }));
        }
    }

    #[test]
    fn nothing_survives_a_clear_even_when_search_numbers_start_again() {
        let mut table = Table::new(0);
        for key in 0..140_000 {
            table.begin_search();
            table.store(key, 0, ENTRY);
            assert_eq!(table.probe(key, 0), Some(ENTRY));
            if key < 70_000 {
                table.clear();
                assert_eq!(table.probe(key, 0), None);
            }
        }
    }

    #[test]
    fn a_torn_slot_is_forgotten_like_any_other() {
        let mut table = Table::new(0);
        table.begin_search();
        table.store(5, 0, ENTRY);
        let slot = &table.buckets[0].0[0];
        slot.data.fetch_xor(0x8123, Relaxed);
        assert_eq!((table.probe(5, 0), slot.read().1), (None, table.search));
    }

    #[test]
    fn threads_never_read_another_positions_entry() {
        let mut table = Table::new(0);
        table.begin_search();
        let work = || {
            for value in (0..100_000).map(|n| n % 7) {
                table.store(value as u64, 0, Entry { value, ..ENTRY });
                assert!(table.probe(3, 0).is_none_or(|entry| entry.value == 3));
            }
        };
        std::thread::scope(|scope| drop([scope.spawn(work), scope.spawn(work)]));
    }
}
