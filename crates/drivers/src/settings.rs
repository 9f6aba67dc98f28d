//! What the operator decides about an engine.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub hash_mb: u32,
    /// UCI options by name. Unknown ones, and those that the driver manages, are an error.
    pub options: Vec<(String, String)>,
    /// Folders of Syzygy endgame tables.
    pub syzygy: Vec<PathBuf>,
    pub katago: Option<KataGoFiles>,
    pub timeouts: Timeouts,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KataGoFiles {
    pub model: PathBuf,
    pub config: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            hash_mb: 16,
            options: Vec::new(),
            syzygy: Vec::new(),
            katago: None,
            timeouts: Timeouts::default(),
        }
    }
}

/// When a UCI engine counts as hung. No search is cut short for being slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeouts {
    /// How long it may take to answer `uci`, `isready` or `stop`.
    pub reply: Duration,
    /// How long a search may answer `isready` yet show no progress. The allowance grows with the
    /// time that the search has already worked, as its iterations do.
    pub stall: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { reply: Duration::from_secs(60), stall: Duration::from_secs(600) }
    }
}
