//! Adds up what games say of each move, in bounded memory.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::ops::AddAssign;

use plygrid_records::Date;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::{Edge, Walk};

/// So many moves are added up in memory, about 100 MB, before they go to the table.
const MOST_PENDING: usize = 400_000;

/// Sums over the games that have a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Figures {
    pub games: u64,
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    pub rated: u64,
    pub ratings: u64,
    pub last_played: Option<Date>,
    pub analysed: u64,
    /// In centipawns for White, and in tenths of a point of win percentage.
    pub evals: i64,
    pub losses: u64,
    /// The games in which the move has a verdict, and the code of the latest better move.
    pub errors: u64,
    pub better: u16,
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        self.games += other.games;
        self.white += other.white;
        self.draws += other.draws;
        self.black += other.black;
        self.rated += other.rated;
        self.ratings += other.ratings;
        self.last_played = self.last_played.max(other.last_played);
        self.analysed += other.analysed;
        self.evals += other.evals;
        self.losses += other.losses;
        self.errors += other.errors;
        self.better = if other.better == 0 { self.better } else { other.better };
    }
}

#[derive(Debug)]
pub(crate) struct Counts {
    pending: HashMap<Edge, Figures>,
    /// It has a row for each time that a move was stored, and those times are numbered.
    table: Connection,
    stores: u32,
}

impl Counts {
    pub fn new() -> io::Result<Self> {
        let table = "moves(position, code, store, figures, PRIMARY KEY(position, code, store))";
        let table = plygrid_input::scratch_table(table)?;
        Ok(Self { pending: HashMap::new(), table, stores: 0 })
    }

    pub fn add(&mut self, walk: &Walk) -> io::Result<()> {
        for &(edge, _, figures) in &walk.0 {
            *self.pending.entry(edge).or_default() += figures;
        }
        if self.pending.len() >= MOST_PENDING { self.store() } else { Ok(()) }
    }

    fn store(&mut self) -> io::Result<()> {
        let mut edges = Vec::from_iter(self.pending.keys().copied());
        // In this order the table is gone through once.
        edges.sort_unstable();
        self.stores += 1;
        let insert = self.table.prepare_cached("INSERT INTO moves VALUES(?, ?, ?, ?)");
        let mut insert = insert.map_err(io::Error::other)?;
        for edge in edges {
            let figures = postcard::to_allocvec(&self.pending[&edge]).map_err(io::Error::other)?;
            let row = params![edge.position, edge.code, self.stores, figures];
            insert.execute(row).map_err(io::Error::other)?;
        }
        self.pending.clear();
        Ok(())
    }

    /// The moves that were played in the position with this hash, by their codes.
    pub fn moves_in(&mut self, position: i64) -> io::Result<BTreeMap<u16, Figures>> {
        if !self.pending.is_empty() {
            self.store()?;
        }
        let rows = || {
            let query = "SELECT code, figures FROM moves WHERE position = ? ORDER BY code, store";
            let mut query = self.table.prepare_cached(query)?;
            let rows = query.query_map([position], |row| row.try_into())?;
            rows.collect::<Result<Vec<(u16, Vec<u8>)>, _>>()
        };
        let mut moves = BTreeMap::<_, Figures>::new();
        for (code, figures) in rows().map_err(io::Error::other)? {
            *moves.entry(code).or_default() +=
                postcard::from_bytes(&figures).map_err(io::Error::other)?;
        }
        Ok(moves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_stored_at_different_times_adds_up() {
        let mut counts = Counts::new().unwrap();
        let edge = Edge { position: -7, code: 3 };
        let game =
            |year: &str| Figures { games: 1, last_played: year.parse().ok(), ..Figures::default() };
        for year in ["2001", "1999"] {
            counts.add(&Walk(vec![(edge, 1, game(year))])).unwrap();
            counts.store().unwrap();
        }
        assert_eq!(
            counts.moves_in(-7).unwrap(),
            [(3, Figures { games: 2, ..game("2001") })].into()
        );
    }
}
