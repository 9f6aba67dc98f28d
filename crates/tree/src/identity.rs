//! Says when two lines have reached the same position, and can share it.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use plygrid_chess::Root;
use shakmaty::zobrist::Zobrist128;
use shakmaty::{EnPassantMode, Position};

use crate::tree::{Id, Tree};

/// From this half-move clock on, a line of the tree may run into the fifty-move rule.
const LATE_CLOCK: u32 = 50;

/// Two halves, as a `u128` would pad every entry of the table.
type Key = [u64; 2];

#[derive(Debug)]
pub(crate) struct Identities {
    known: HashMap<Key, Id>,
    histories: RandomState,
    has_tablebases: bool,
    /// Whether the game had a position twice before the root, so that the next time is a draw.
    has_repeated: bool,
    /// The root's half-move clock.
    first_clock: u32,
}

impl Identities {
    pub fn of(tree: &Tree, has_tablebases: bool) -> Self {
        let mut all = Self {
            known: HashMap::with_capacity(tree.nodes.len()),
            histories: RandomState::new(),
            has_tablebases,
            has_repeated: tree.root().has_repeated(),
            first_clock: tree.root().position().halfmoves(),
        };
        (0..tree.len()).for_each(|id| all.add(&tree.root_at(id), tree.node(id).plies, id));
        all
    }

    /// `root` lies so many `plies` below the tree's.
    pub fn find(&self, root: &Root, plies: u32) -> Option<Id> {
        self.known.get(&self.key(root, plies)).copied()
    }

    pub fn add(&mut self, root: &Root, plies: u32, id: Id) {
        self.known.entry(self.key(root, plies)).or_insert(id);
    }

    /// Mostly the board is all that counts. Where the clock or the game so far can change the
    /// result, they count too, and a repetition is played out until the rules end it.
    fn key(&self, root: &Root, plies: u32) -> Key {
        let clock = root.position().halfmoves();
        let is_unbroken = clock == self.first_clock.saturating_add(plies);
        let history_counts = clock >= LATE_CLOCK
            || (self.has_tablebases && root.is_ending())
            || (self.has_repeated && is_unbroken);
        let history = if history_counts { self.histories.hash_one(root.cache_key()) } else { 0 };
        let Zobrist128(board) = root.position().zobrist_hash(EnPassantMode::Legal);
        [(board >> 64) as u64, board as u64 ^ history]
    }
}
