//! Goes through the games of an input that can be read to their end.

use std::collections::BTreeMap;
use std::io;
use std::ops::ControlFlow::{Break, Continue};

use plygrid_input::{Found, Input};
use plygrid_model::Side;
use plygrid_records::{Game, Record};

use crate::DatabaseError;

const MOST_NAMES: usize = 100;

/// What a question has been answered from.
#[derive(Clone, Debug, Default)]
pub struct Counted {
    pub games: u64,
    /// Those that were reported and left out.
    pub rejected: u64,
    /// The names that the filter's player has in the games, each with the number of those.
    pub names: BTreeMap<String, u64>,
}

/// Has threads `boil` each game down, given the player's side in it, and `add` the results in order.
pub(crate) fn fold<T: Send>(
    input: &Input,
    is_wanted: &dyn Fn() -> bool,
    boil: impl Fn(&Record, Game, Side) -> Option<T> + Sync,
    mut add: impl FnMut(Record, T) -> io::Result<()>,
) -> Result<Counted, DatabaseError> {
    let filter = &input.selection.filter;
    let work = |found: Found| {
        let (record, game) = found.parse();
        let boiled = game.and_then(|game| record.flaws.fault.clone().map_or(Ok(game), Err));
        let boiled = boiled.map(|game| {
            let side = filter.side_in(&*game)?;
            let name = game.names()[side as usize].take().filter(|_| !filter.players.is_empty());
            let name = name.map(|name| format!("{name:.100}"));
            Some((name, boil(&record, game, side)?))
        });
        (record, boiled)
    };
    let (mut counted, mut added) = (Counted::default(), Ok(()));
    let mut first_fault = None;
    let chosen = input.map(is_wanted, work, |(record, boiled)| {
        match boiled {
            Ok(Some((name, facts))) => {
                counted.count(name);
                added = add(record, facts);
            }
            Ok(None) => {}
            Err(flaw) => {
                counted.rejected += 1;
                let describe = || format!("{}: {}", record.place(flaw.line), flaw.message);
                first_fault.get_or_insert_with(describe);
                if input.is_own() {
                    record.warn(Some(&flaw));
                }
            }
        }
        if added.is_ok() { Continue(()) } else { Break(()) }
    })?;
    added?;
    if counted.games == 0 {
        let fault = first_fault.map(|fault| format!("no game can be read: {fault}"));
        return Err(DatabaseError::NoGames { cause: chosen.notice.or(fault) });
    }
    Ok(counted)
}

impl Counted {
    fn count(&mut self, name: Option<String>) {
        self.games += 1;
        let names = &mut self.names;
        if let Some(name) = name.filter(|name| names.len() < MOST_NAMES || names.contains_key(name))
        {
            *names.entry(name).or_default() += 1;
        }
    }
}
