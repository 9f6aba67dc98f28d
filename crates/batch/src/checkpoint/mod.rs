//! A run's finished games on disk, so that it can go on after any interruption.
//!
//! The folder holds `manifest.json` and numbered parts, to the last of which games are appended.

mod manifest;
#[cfg(test)]
mod tests;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use plygrid_api::BatchSettings;
use plygrid_model::EngineId;
use plygrid_output::{Sink, WriteError};
use plygrid_records::folder::CHECKPOINT_SUFFIX;
use plygrid_records::part::{GAMES_IN_A_PART, PartReader, PartWriter, StoredGame, damaged};
use plygrid_records::{GameOutcome, Mark, ReaderVersion, Record};

use self::manifest::Manifest;
use crate::{BatchError, BatchRequest};

const MANIFEST: &str = "manifest.json";
pub(crate) const LOCK: &str = "lock";
const STAGED: &str = "staging";
/// A coordinator gives up on an engine before it has failed on more games in a row.
const MOST_HELD_BACK: usize = 10;
/// A game is safe from a crash once it is put, and from a power cut after about this long.
pub(crate) const SYNC_EVERY: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub struct Checkpoint {
    folder: PathBuf,
    /// Held for as long as the run lives, so that a second one cannot write here too.
    lock: Option<File>,
    games: u64,
    part: Option<File>,
    /// The latest games, if all were rejected. Should that be the fault of a broken engine, which
    /// ends the run, they must not stay rejected once it is mended.
    held_back: Vec<StoredGame>,
    synced: Instant,
    /// Whether the folder is known to hold no game, and so can go when the run does.
    empty: bool,
    succession: Option<Succession>,
}

/// The engine that the manifest names, and a newer one that goes on, as outputs credit them. Only
/// the newer one's games are stored with its name.
#[derive(Debug)]
struct Succession {
    first: Arc<str>,
    now: Arc<str>,
}

impl Checkpoint {
    /// Takes the checkpoint that belongs to `output`, making its folder if there is none.
    pub fn open(output: &Path) -> Result<Self, BatchError> {
        let folder = folder_of(output);
        let lock = lock(&folder)
            .map_err(|source| BatchError::Checkpoint { folder: folder.clone(), source })?;
        let empty = !part_path(&folder, 0).exists();
        Ok(Self {
            folder,
            lock: Some(lock),
            games: 0,
            part: None,
            held_back: Vec::new(),
            synced: Instant::now(),
            empty,
            succession: None,
        })
    }

    /// `settings`, with the kind of search that the games in the checkpoint were given.
    pub fn adapt(&self, settings: BatchSettings) -> BatchSettings {
        let is_by_playouts =
            !self.empty && self.manifest().is_some_and(|was| !was.names_a_network());
        if is_by_playouts { settings.by_playouts() } else { settings }
    }

    fn manifest(&self) -> Option<Manifest> {
        serde_json::from_slice(&fs::read(self.folder.join(MANIFEST)).ok()?).ok()
    }

    /// Has `request` go on after the games that an earlier run left, and returns how many there
    /// are. Unless `afresh`, that run must have had the same input and settings.
    pub(crate) fn begin(
        &mut self,
        request: &mut BatchRequest,
        engine: &EngineId,
        afresh: bool,
    ) -> Result<u64, BatchError> {
        let now = Manifest::new(request, engine)?;
        if afresh || self.empty {
            self.start_afresh(&now).map_err(|cause| self.error(cause))?;
            return Ok(0);
        }
        let was =
            self.manifest().ok_or_else(|| BatchError::Stale("its manifest is damaged".into()))?;
        if let Some(conflict) = was.conflict(&now) {
            return Err(BatchError::Stale(conflict));
        }
        let credit = |engine: &EngineId| engine.builtin_title(request.settings.game).map(Arc::from);
        let credits = was.engine().as_ref().and_then(credit).zip(credit(engine));
        let succession = credits.map(|(first, now)| Succession { first, now });
        self.succession = succession.filter(|it| it.first != it.now);
        let selection = &mut request.input.selection;
        selection.version = ReaderVersion::from_number(was.reader_version)
            .map_err(|cause| BatchError::Stale(cause.into()))?;
        selection.after = self.recover().map_err(|cause| self.error(cause))?;
        Ok(self.games)
    }

    fn start_afresh(&mut self, manifest: &Manifest) -> io::Result<()> {
        self.remove_parts_from(0)?;
        self.empty = true;
        let mut file = File::create(self.folder.join(MANIFEST))?;
        file.write_all(&serde_json::to_vec_pretty(manifest)?)?;
        file.sync_all()
    }

    /// Keeps the games up to the first that is torn or damaged; the rest are analysed again.
    /// Returns the mark of the last.
    fn recover(&mut self) -> io::Result<Option<Mark>> {
        let mut last = None;
        for number in 0.. {
            let path = part_path(&self.folder, number);
            let Some(file) = path.exists().then(|| File::open(&path)).transpose()? else { break };
            let mut games = PartReader::new(BufReader::new(file));
            for stored in games.by_ref() {
                match stored {
                    Ok(stored) => (self.games, last) = (self.games + 1, Some(stored.mark())),
                    Err(cause) if cause.kind() == io::ErrorKind::InvalidData => break,
                    Err(cause) => return Err(cause),
                }
            }
            if self.games < (number + 1) * GAMES_IN_A_PART {
                File::options().write(true).open(&path)?.set_len(games.whole_bytes())?;
                break;
            }
        }
        self.remove_parts_from(self.games.div_ceil(GAMES_IN_A_PART)).map(|()| last)
    }

    fn remove_parts_from(&self, first: u64) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.strip_prefix("part-").and_then(|n| n.parse::<u64>().ok()) >= Some(first) {
                fs::remove_file(&path)?;
            }
        }
        Ok(())
    }

    fn append(&mut self, stored: StoredGame) -> io::Result<()> {
        let mut part = match self.part.take() {
            Some(part) => part,
            None => {
                let path = part_path(&self.folder, self.games / GAMES_IN_A_PART);
                File::options().create(true).append(true).open(path)?
            }
        };
        let mut frame = PartWriter::default();
        frame.push(stored)?;
        part.write_all(&frame.finish()?)?;
        self.games += 1;
        self.empty = false;
        let is_full = self.games.is_multiple_of(GAMES_IN_A_PART);
        if is_full || self.synced.elapsed() >= SYNC_EVERY {
            part.sync_data()?;
            self.synced = Instant::now();
        }
        self.part = (!is_full).then_some(part);
        Ok(())
    }

    /// Appends the games that are held back, but for the latest `kept`.
    fn append_all_but(&mut self, kept: usize) -> Result<(), BatchError> {
        while self.held_back.len() > kept {
            let oldest = self.held_back.remove(0);
            self.append(oldest).map_err(|cause| self.error(cause))?;
        }
        Ok(())
    }

    /// Hands all games to `put`, those of earlier runs too.
    pub fn replay(
        &mut self,
        mut put: impl FnMut(&Record, GameOutcome) -> Result<(), WriteError>,
    ) -> Result<(), BatchError> {
        self.append_all_but(0)?;
        let mut games = 0;
        for number in 0..self.games.div_ceil(GAMES_IN_A_PART) {
            let part = File::open(part_path(&self.folder, number)).map(BufReader::new);
            for stored in PartReader::new(part.map_err(|cause| self.error(cause))?) {
                let (mut record, outcome) =
                    stored.and_then(StoredGame::restore).map_err(|cause| self.error(cause))?;
                if let Some(Succession { first, .. }) = &self.succession {
                    record.engine.get_or_insert_with(|| Arc::clone(first));
                }
                put(&record, outcome)?;
                games += 1;
            }
        }
        if games != self.games {
            return Err(self.error(damaged("a part is damaged; run again to mend it")));
        }
        Ok(())
    }

    /// Where the output can be built before it takes its place.
    pub fn staging_folder(&self) -> PathBuf {
        self.folder.join(STAGED)
    }

    /// Gives up the games, which the output now holds.
    pub fn discard(mut self) -> Result<(), BatchError> {
        self.part = None;
        self.remove_parts_from(0).map_err(|cause| self.error(cause))?;
        self.empty = true;
        Ok(())
    }

    fn error(&self, source: io::Error) -> BatchError {
        BatchError::Checkpoint { folder: self.folder.clone(), source }
    }
}

impl Sink for Checkpoint {
    type Error = BatchError;

    fn put(&mut self, record: &Record, outcome: GameOutcome) -> Result<(), BatchError> {
        let is_rejected = matches!(outcome, GameOutcome::Rejected(_));
        let newer = self.succession.as_ref().map(|it| &*it.now);
        self.held_back.push(StoredGame::new(record, outcome).with_engine(newer));
        self.append_all_but(if is_rejected { MOST_HELD_BACK } else { 0 })
    }
}

impl Drop for Checkpoint {
    /// Removes only what is ours, so a folder with anything else in it stays.
    fn drop(&mut self) {
        if self.empty {
            self.lock = None;
            let _ = fs::remove_dir_all(self.staging_folder());
            let ours = [MANIFEST, LOCK].map(|name| self.folder.join(name));
            for file in ours.into_iter().chain([part_path(&self.folder, 0)]) {
                let _ = fs::remove_file(file);
            }
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

pub(crate) fn folder_of(output: &Path) -> PathBuf {
    let mut folder = output.as_os_str().to_owned();
    folder.push(CHECKPOINT_SUFFIX);
    folder.into()
}

fn part_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("part-{number:06}"))
}

pub(crate) fn lock(folder: &Path) -> io::Result<File> {
    if !folder.is_dir() {
        fs::create_dir(folder)?;
    }
    let file = File::create(folder.join(LOCK))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(io::Error::other("another run is writing this output"))
        }
        // Some network file systems have no locks, which is no reason to refuse the work.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
