//! How far a job has come.

use std::ops::AddAssign;
use std::sync::Arc;

use plygrid_model::GameKind;

use crate::{Cost, EngineLabel, v1};

/// A job at one moment. `Job` in `jobs.proto` describes each field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobStatus {
    pub id: String,
    pub spec: EncodedSpec,
    pub state: JobState,
    /// Why it is paused or has ended early; otherwise empty.
    pub reason: String,
    /// The one that analyses every game, once it is chosen.
    pub engine: Option<EngineLabel>,
    /// `None` once the input is whole.
    pub next_chunk: Option<u64>,
    /// `None` until all of the input has been read.
    pub size: Option<JobSize>,
    pub parts_done: u64,
    /// Of the finished parts.
    pub totals: BatchTotals,
    pub games_done: u64,
    pub games_under_way: f64,
    /// In seconds since 1970, like `expires`.
    pub created: i64,
    pub expires: Option<i64>,
    pub output: String,
}

impl JobStatus {
    /// Whether it has ended, and its figures are final.
    pub fn has_ended(&self) -> bool {
        self.expires.is_some()
    }

    /// Its size, if all of its games are done.
    pub fn size_if_done(&self) -> Option<JobSize> {
        self.size.filter(|_| self.state == JobState::Done)
    }

    /// The share that is evaluated, by positions. `None` until its size is known.
    pub fn progress(&self) -> Option<f64> {
        let games = self.size?.games.max(1) as f64;
        Some(((self.games_done as f64 + self.games_under_way) / games).min(1.0))
    }

    /// `paused (no worker is connected)`
    pub fn describe_state(&self) -> String {
        let state = self.state.name();
        if self.reason.is_empty() { state.to_owned() } else { format!("{state} ({})", self.reason) }
    }
}

/// What a job was asked to do. It is not validated, so that a client can show a job whose settings
/// it does not know.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EncodedSpec(pub(crate) Arc<v1::JobSpec>);

impl EncodedSpec {
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The name of the token that made the job; empty on a coordinator without tokens.
    pub fn owner(&self) -> &str {
        &self.0.owner
    }

    pub fn game(&self) -> &str {
        let named = self.0.settings.as_ref().map(|settings| settings.game.as_str());
        named.filter(|game| !game.is_empty()).unwrap_or(GameKind::default().name())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JobState {
    /// A state of a newer coordinator.
    #[default]
    Unknown = v1::JobState::Unspecified as isize,
    Running = v1::JobState::Running as isize,
    Paused = v1::JobState::Paused as isize,
    Done = v1::JobState::Done as isize,
    Cancelled = v1::JobState::Cancelled as isize,
    Failed = v1::JobState::Failed as isize,
}

impl JobState {
    pub const ALL: [Self; 6] =
        [Self::Running, Self::Paused, Self::Done, Self::Cancelled, Self::Failed, Self::Unknown];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Done => "done",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobSize {
    pub parts: u64,
    pub games: u64,
}

/// The count of some finished games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BatchTotals {
    /// Those that were not rejected.
    pub games: u64,
    pub rejected: u64,
    pub cost: Cost,
}

impl AddAssign for BatchTotals {
    fn add_assign(&mut self, other: Self) {
        self.games += other.games;
        self.rejected += other.rejected;
        self.cost += other.cost;
    }
}
