//! How far a job has come.

use std::ops::AddAssign;
use std::sync::Arc;
use std::time::Duration;

use plygrid_tree::Summary;

use crate::v1::job_spec::Deep;
use crate::{Cost, EngineLabel, PositionQuery, Update, v1};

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
    /// What a tree has stored so far.
    pub tree: Option<Summary>,
    /// What a search has stored so far.
    pub best: Option<Update>,
    /// How long either has run.
    pub elapsed: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    Games,
    Tree,
    /// One long search.
    Position,
}

impl JobKind {
    pub const ALL: [Self; 3] = [Self::Games, Self::Tree, Self::Position];

    pub fn name(self) -> &'static str {
        match self {
            Self::Games => "games",
            Self::Tree => "tree",
            Self::Position => "position",
        }
    }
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

    /// The share that is done. `None` for games until their number is known, and for a tree or a
    /// search that has no end in sight.
    pub fn progress(&self) -> Option<f64> {
        let share = |done: f64, all: f64| (all > 0.0).then(|| (done / all).min(1.0));
        let of_time = |millis: u64| share(self.elapsed.as_millis() as f64, millis as f64);
        match &self.spec.0.deep {
            None => {
                let games = self.size?.games.max(1) as f64;
                share(self.games_done as f64 + self.games_under_way, games)
            }
            Some(_) if self.state == JobState::Done => Some(1.0),
            Some(Deep::Tree(tree)) => {
                let size = self.tree.as_ref().map_or(0, |tree| tree.positions);
                let shares = [share(size.into(), tree.positions.into()), of_time(tree.time_ms)];
                shares.into_iter().flatten().reduce(f64::max)
            }
            Some(Deep::Position(search)) => of_time(search.limit?.movetime_ms?.into()),
        }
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
        let searched = || self.search().map(|query| query.position.kind()).unwrap_or_default();
        named.filter(|game| !game.is_empty()).unwrap_or_else(|| searched().name())
    }

    pub fn kind(&self) -> JobKind {
        match self.0.deep {
            None => JobKind::Games,
            Some(Deep::Tree(_)) => JobKind::Tree,
            Some(Deep::Position(_)) => JobKind::Position,
        }
    }

    /// What a job about one position asks.
    pub fn search(&self) -> Option<PositionQuery> {
        let Some(Deep::Position(request)) = &self.0.deep else { return None };
        request.clone().try_into().ok()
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
