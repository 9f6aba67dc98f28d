//! Says when two lines have reached the same position, and can share it.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use plygrid_chess::Root;
use shakmaty::zobrist::Zobrist128;
use shakmaty::{EnPassantMode, Move, Position};

use crate::tree::{Id, Tree};

/// From this half-move clock on, a line of the tree may run into the fifty-move rule.
const LATE_CLOCK: u32 = 50;

/// Two halves, as a `u128` would pad every entry of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key([u64; 2]);

#[derive(Debug, Default)]
pub(crate) struct Identities {
    known: HashMap<Key, Id>,
    histories: RandomState,
}

impl Identities {
    pub fn of(tree: &Tree) -> Self {
        let mut all = Self::default();
        all.known.reserve(tree.nodes.len());
        for id in 0..tree.len() {
            all.add(all.key(tree, tree.node(id).origin, &tree.root_at(id)), id);
        }
        all
    }

    pub fn find(&self, key: Key) -> Option<Id> {
        self.known.get(&key).copied()
    }

    pub fn add(&mut self, key: Key, id: Id) {
        self.known.entry(key).or_insert(id);
    }

    /// The key of the position `reached` by a `step`, or of the root.
    ///
    /// Mostly the board is all that counts. Where the clock or the game so far can change the
    /// result, so do all moves since the last capture or pawn move. Such a line shares no position
    /// until the next, and plays a repetition out until the rules end it.
    pub fn key(&self, tree: &Tree, step: Option<(Id, Move)>, reached: &Root) -> Key {
        let clock = reached.position().halfmoves();
        let history_counts = step.is_some_and(|(from, m)| {
            let (parent, root) = (tree.node(from), tree.root());
            let is_unbroken = clock == root.position().halfmoves().saturating_add(parent.plies + 1);
            let is_in_tables = parent.own.is_tablebase()
                || parent.edge(m).is_some_and(|it| it.found.is_tablebase());
            clock >= LATE_CLOCK
                || (is_in_tables && clock > 0)
                || (is_unbroken && root.has_repeated())
        });
        let history =
            if history_counts { self.histories.hash_one((clock, reached.moves())) } else { 0 };
        let Zobrist128(board) = reached.position().zobrist_hash(EnPassantMode::Legal);
        Key([(board >> 64) as u64, board as u64 ^ history])
    }
}
