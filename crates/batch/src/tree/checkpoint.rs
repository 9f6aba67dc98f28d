//! A tree's log on disk, so that it can go on after any interruption.
//!
//! The file is a series of frames. The first says what the tree started from, and the others are the
//! pieces of its log.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use plygrid_model::Side;
use plygrid_records::frame::{self, Frames};
use plygrid_tree::{Aim, Exploration, Seed, Settings};

use crate::BatchError;
use crate::checkpoint::{LOCK, SYNC_EVERY, folder_of, lock};

const LOG: &str = "tree";

#[derive(Debug)]
pub struct TreeCheckpoint {
    folder: PathBuf,
    /// Held for as long as the run lives, so that a second one cannot write here too.
    lock: Option<File>,
    /// Tells apart the positions and the files that a tree can start from.
    origin: String,
    log: Option<File>,
    synced: Instant,
}

impl TreeCheckpoint {
    /// Takes the checkpoint that belongs to `output`, and empties it if the run is to start `afresh`.
    pub fn open(output: &Path, origin: String, afresh: bool) -> Result<Self, BatchError> {
        let folder = folder_of(output);
        let lock = lock(&folder)
            .map_err(|source| BatchError::Checkpoint { folder: folder.clone(), source })?;
        let mut checkpoint =
            Self { folder, lock: Some(lock), origin, log: None, synced: Instant::now() };
        if afresh {
            checkpoint.discard()?;
        }
        Ok(checkpoint)
    }

    /// The tree that an earlier run left, or else a new one. That run must have had the same origin,
    /// aim and settings, but for the width if the user has left that open.
    pub(super) fn resume(
        &mut self,
        seed: Seed,
        aim: Aim,
        settings: Settings,
        is_width_open: bool,
    ) -> Result<Exploration, BatchError> {
        let file = match File::options().read(true).append(true).open(self.folder.join(LOG)) {
            Err(absent) if absent.kind() == io::ErrorKind::NotFound => {
                return Ok(Exploration::start(seed, aim, settings));
            }
            file => file.map_err(|cause| self.error(cause))?,
        };
        let mut frames = Frames::new(BufReader::new(&file));
        // What follows a frame that is torn or damaged is searched again.
        let mut next = || match frames.next().transpose() {
            Err(torn) if torn.kind() == io::ErrorKind::InvalidData => Ok(None),
            frame => frame.map_err(|cause| self.error(cause)),
        };
        let (Some(origin), Some(first)) = (next()?, next()?) else {
            return Ok(Exploration::start(seed, aim, settings));
        };
        let stale = |cause: &dyn ToString| BatchError::Stale(cause.to_string());
        if origin != self.origin.as_bytes() {
            return Err(stale(&"it began with another position, or another --from"));
        }
        let mut exploration = Exploration::open(seed, &first).map_err(|cause| stale(&cause))?;
        if *exploration.aim() != aim {
            return Err(stale(&"it has other --moves or --only"));
        }
        let width = if is_width_open { exploration.settings().width } else { settings.width };
        if let Some(conflict) = conflict(exploration.settings(), &settings, width) {
            return Err(stale(&conflict));
        }
        while let Some(piece) = next()? {
            exploration.replay(&piece).map_err(|cause| stale(&cause))?;
        }
        file.set_len(frames.whole_bytes()).map_err(|cause| self.error(cause))?;
        self.log = Some(file);
        Ok(exploration)
    }

    /// A piece is safe from a crash at once, and from a power cut within seconds.
    pub(super) fn append(&mut self, piece: &[u8]) -> Result<(), BatchError> {
        self.write(piece).map_err(|cause| self.error(cause))
    }

    fn write(&mut self, piece: &[u8]) -> io::Result<()> {
        let log = match &mut self.log {
            Some(log) => log,
            None => {
                let log = self.log.insert(File::create(self.folder.join(LOG))?);
                log.write_all(&frame::pack(self.origin.as_bytes())?).map(|()| log)?
            }
        };
        log.write_all(&frame::pack(piece)?)?;
        if self.synced.elapsed() >= SYNC_EVERY {
            log.sync_data()?;
            self.synced = Instant::now();
        }
        Ok(())
    }

    /// Gives up the tree, as when the output holds it.
    pub fn discard(&mut self) -> Result<(), BatchError> {
        self.log = None;
        match fs::remove_file(self.folder.join(LOG)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(self.error(error)),
            _ => Ok(()),
        }
    }

    fn error(&self, source: io::Error) -> BatchError {
        BatchError::Checkpoint { folder: self.folder.clone(), source }
    }
}

impl Drop for TreeCheckpoint {
    /// Removes only what is ours, so a folder with anything else in it stays.
    fn drop(&mut self) {
        if !self.folder.join(LOG).exists() {
            self.lock = None;
            let _ = fs::remove_file(self.folder.join(LOCK));
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

fn conflict(was: &Settings, now: &Settings, width: u32) -> Option<String> {
    let described = |settings: &Settings, width: u32| {
        [
            ("the engine", settings.identity.clone()),
            ("the limit", settings.limit().to_string()),
            ("--width", width.to_string()),
            ("--shape", settings.shape.name().to_owned()),
            ("--side", settings.side.map_or("unset", Side::name).to_owned()),
        ]
    };
    let mut pairs = described(was, was.width).into_iter().zip(described(now, width));
    let ((name, was), (_, now)) = pairs.find(|(was, now)| was != now)?;
    Some(format!("{name} was {was:?} and is now {now:?}"))
}
