//! Finds the tables, leaves out the damaged ones, and probes the rest.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fmt, fs, io};

use shakmaty::{Chess, Position};
use shakmaty_syzygy::{Dtz, MaybeRounded, SyzygyError, Tablebase, Wdl};

use crate::{Outcome, checksum};

/// Up to here a whole set is under a gigabyte. One more piece makes it 150.
const MAX_SUMMED_PIECES: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum TablesError {
    #[error("cannot read the Syzygy folder {}: {cause}", folder.display())]
    Unreadable { folder: PathBuf, cause: io::Error },
    #[error("the Syzygy folder {} has no usable .rtbw or .rtbz file", .0.display())]
    Empty(PathBuf),
    #[error("the Syzygy folders have no usable .rtbw file, without which .rtbz files are no help")]
    NoWdl,
}

/// A set of tables that threads can share. It displays as which tables it has, not where they are.
#[derive(Debug)]
pub struct Tables {
    tablebase: Tablebase<Chess>,
    names: BTreeSet<String>,
    intact: bool,
    /// The tables that have failed a probe, and been reported.
    failed: Mutex<HashSet<String>>,
}

impl Tables {
    /// Reads every table of up to five pieces once, to check it. A damaged one is logged and left
    /// out.
    pub fn open(folders: &[PathBuf]) -> Result<Self, TablesError> {
        let (tablebase, names) = (Tablebase::new(), BTreeSet::new());
        let mut tables = Self { tablebase, names, intact: true, failed: Mutex::default() };
        for folder in folders {
            let unreadable = |cause| TablesError::Unreadable { folder: folder.clone(), cause };
            let mut usable = false;
            for entry in fs::read_dir(folder).map_err(unreadable)? {
                usable |= tables.add(&entry.map_err(unreadable)?.path());
            }
            if !usable {
                return Err(TablesError::Empty(folder.clone()));
            }
        }
        let has_wdl = tables.names.iter().any(|name| name.ends_with(".rtbw"));
        has_wdl.then_some(tables).ok_or(TablesError::NoWdl)
    }

    /// Whether `path` was a usable table.
    fn add(&mut self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let Some(pieces) = pieces_in_name(name) else { return false };
        let sound = if pieces <= MAX_SUMMED_PIECES { checksum::matches(path) } else { Ok(true) };
        let added = sound.and_then(|sound| match sound {
            true => self.tablebase.add_file(path),
            false => Err(io::Error::other("its checksum does not match")),
        });
        match &added {
            Ok(()) => drop(self.names.insert(name.to_owned())),
            Err(cause) => {
                tracing::warn!("ignoring the damaged Syzygy table {}: {cause}", path.display());
                self.intact = false;
            }
        }
        added.is_ok()
    }

    /// Whether no table was left out as damaged, so that another program can read the folders.
    pub fn is_intact(&self) -> bool {
        self.intact
    }

    /// The most pieces, kings included, that any table has.
    pub fn max_pieces(&self) -> usize {
        self.tablebase.max_pieces()
    }

    /// The outcome for the side to move, with the fifty-move clock at zero.
    pub fn after_zeroing(&self, position: &Chess) -> Option<Outcome> {
        if position.is_insufficient_material() {
            return Some(Outcome::Draw);
        }
        Some(match self.checked(self.tablebase.probe_wdl_after_zeroing(position))? {
            Wdl::Win => Outcome::Win,
            Wdl::Loss => Outcome::Loss,
            Wdl::CursedWin | Wdl::Draw | Wdl::BlessedLoss => Outcome::Draw,
        })
    }

    /// The plies to the next zeroing move with best play, or one fewer if the table rounds them.
    pub(crate) fn distance(&self, position: &Chess) -> Option<u32> {
        let dtz = self.checked(self.tablebase.probe_dtz(position));
        dtz.map(MaybeRounded::ignore_rounding).map(|Dtz(plies)| plies.unsigned_abs())
    }

    fn checked<T>(&self, probed: Result<T, SyzygyError>) -> Option<T> {
        if let Err(error @ SyzygyError::ProbeFailed { metric, material, .. }) = &probed {
            let mut failed = self.failed.lock().unwrap_or_else(PoisonError::into_inner);
            if failed.insert(format!("{metric} {material}")) {
                tracing::warn!("a Syzygy table is damaged: {error}");
            }
        }
        probed.ok()
    }
}

/// `70 Syzygy tables up to 4 pieces (1a2b3c4d)`.
impl fmt::Display for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.names.iter().fold(0, |crc, n| crc32c::crc32c_append(crc, n.as_bytes()));
        let (count, pieces) = (self.names.len(), self.max_pieces());
        write!(f, "{count} Syzygy tables up to {pieces} pieces ({names:08x})")
    }
}

/// Counts the pieces in a table's name, such as `KQvKR.rtbw`.
fn pieces_in_name(name: &str) -> Option<usize> {
    let stem = name.strip_suffix(".rtbw").or_else(|| name.strip_suffix(".rtbz"))?;
    let (white, black) = stem.split_once('v')?;
    let is_side = |side: &str| side.starts_with('K') && side.chars().all(|c| "KQRBNP".contains(c));
    (is_side(white) && is_side(black)).then_some(white.len() + black.len())
}
