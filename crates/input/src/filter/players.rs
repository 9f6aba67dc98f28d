//! Finds the wanted players among a game's names, and remembers who else may have been meant.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use plygrid_records::ReaderVersion;

use super::Words;

const NEAREST: usize = 3;
const MOST_ABBREVIATED: usize = 100;
/// Longer names are slow to compare, and nobody has mistyped them.
const LONGEST_NAME: usize = 100;

#[derive(Debug)]
pub(crate) struct Players<'a> {
    wanted: Vec<(&'a str, Words)>,
    version: ReaderVersion,
    any_found: AtomicBool,
    misses: Mutex<Misses>,
}

#[derive(Debug, Default)]
struct Misses {
    /// The names that may be a wanted one with initials, and the games that were left out for it.
    abbreviated: BTreeMap<String, u64>,
    /// Until a wanted name is found, the most similar ones, the best first.
    nearest: Vec<(f64, String)>,
}

impl<'a> Players<'a> {
    pub fn new(wanted: &'a [String], version: ReaderVersion) -> Self {
        let wanted = wanted.iter().map(|name| (name.as_str(), Words::of(name))).collect();
        Self { wanted, version, any_found: AtomicBool::new(false), misses: Mutex::default() }
    }

    /// Which of a game's two names are wanted.
    pub fn among(&self, names: [Option<Cow<'_, str>>; 2]) -> [bool; 2] {
        let found = names.each_ref().map(|name| name.as_ref().is_some_and(|it| self.is_wanted(it)));
        if found == [false; 2] {
            let names = names.iter().flatten().filter(|name| name.len() <= LONGEST_NAME);
            names.for_each(|name| self.note_miss(name));
        } else if !self.any_found.load(Ordering::Relaxed) {
            self.any_found.store(true, Ordering::Relaxed);
        }
        found
    }

    fn is_wanted(&self, name: &str) -> bool {
        self.wanted.iter().any(|(text, words)| {
            if self.version == ReaderVersion::First || words.is_empty() {
                name.to_lowercase().contains(&text.to_lowercase())
            } else {
                words.may_touch(name) && words.are_in(&Words::of(name))
            }
        })
    }

    fn note_miss(&self, name: &str) {
        let wanted = || self.wanted.iter().map(|(_, words)| words);
        if wanted().any(|it| it.may_touch(name) && it.are_abbreviated_in(&Words::of(name))) {
            let abbreviated = &mut self.misses().abbreviated;
            if abbreviated.len() < MOST_ABBREVIATED || abbreviated.contains_key(name) {
                *abbreviated.entry(name.to_owned()).or_default() += 1;
            }
        }
        if self.any_found.load(Ordering::Relaxed) {
            return;
        }
        let words = Words::of(name);
        let similarity = wanted().map(|wanted| wanted.similarity(&words)).fold(0.0, f64::max);
        let nearest = &mut self.misses().nearest;
        let place = nearest.partition_point(|(other, other_name)| {
            *other > similarity || (*other == similarity && other_name.as_str() < name)
        });
        if place < NEAREST && similarity > 0.0 && nearest.get(place).is_none_or(|it| it.1 != name) {
            nearest.insert(place, (similarity, name.to_owned()));
            nearest.truncate(NEAREST);
        }
    }

    /// Who else may have been meant.
    pub fn hint(&self) -> Option<String> {
        let Misses { abbreviated, nearest } = &*self.misses();
        if let Some((name, _)) = abbreviated.iter().max_by_key(|(_, games)| **games) {
            let words = Words::of(name);
            let taken = abbreviated.iter().filter(|(other, _)| words.are_in(&Words::of(other)));
            let games: u64 = taken.map(|(_, games)| games).sum();
            let plural = if games == 1 { " is" } else { "s are" };
            return Some(format!(
                "{games} game{plural} left out that --player {name:?} would take"
            ));
        }
        let names = Vec::from_iter(nearest.iter().map(|(_, name)| format!("{name:?}")));
        (!names.is_empty() && !self.any_found.load(Ordering::Relaxed))
            .then(|| format!("The nearest names are {}", names.join(", ")))
    }

    fn misses(&self) -> MutexGuard<'_, Misses> {
        self.misses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
