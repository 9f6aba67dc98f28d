//! A job's status.

use plygrid_api::{GameReview, JobState, JobStatus};
use plygrid_model::GameKind;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::Object;

use crate::schema::one_of;

// The keys are written in this order, which is alphabetical.
#[derive(Debug, Serialize, ToSchema)]
pub struct Job<'a> {
    /// In seconds since 1970.
    created: i64,
    engine: Option<&'a str>,
    expires: Option<i64>,
    #[schema(schema_with = game_names)]
    game: &'a str,
    /// `null` until all input has been read.
    games: Option<u64>,
    /// Those that are stored. It never goes down.
    games_done: u64,
    id: &'a str,
    name: &'a str,
    nodes: u64,
    output: &'a str,
    owner: Option<&'a str>,
    parts: Option<u64>,
    parts_done: u64,
    /// From 0 to 1, with the evaluated positions of games under way. `null` while `games` is.
    progress: Option<f64>,
    reason: Option<&'a str>,
    rejected: u64,
    #[schema(schema_with = states)]
    state: &'a str,
    uploaded: bool,
}

fn states() -> Object {
    one_of(JobState::ALL.map(JobState::name))
}

fn game_names() -> Object {
    one_of(GameReview::KINDS.map(GameKind::name))
}

impl<'a> From<&'a JobStatus> for Job<'a> {
    fn from(job: &'a JobStatus) -> Self {
        Self {
            created: job.created,
            engine: job.engine.as_ref().map(|engine| engine.id.as_str()),
            expires: job.expires,
            game: job.spec.game(),
            games: job.size.map(|size| size.games),
            games_done: job.games_done,
            id: &job.id,
            name: job.spec.name(),
            nodes: job.totals.cost.nodes.0,
            output: &job.output,
            owner: Some(job.spec.owner()).filter(|owner| !owner.is_empty()),
            parts: job.size.map(|size| size.parts),
            parts_done: job.parts_done,
            progress: job.progress(),
            reason: Some(job.reason.as_str()).filter(|reason| !reason.is_empty()),
            rejected: job.totals.rejected,
            state: job.state.name(),
            uploaded: job.next_chunk.is_none(),
        }
    }
}
