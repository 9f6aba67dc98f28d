//! A job's status.

use plygrid_api::tree::{LeadingLine, Summary};
use plygrid_api::{JobKind, JobState, JobStatus};
use plygrid_model::{GameKind, MoveText, WhiteScore};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::Object;

use crate::schema::one_of;
use crate::update::UpdateJson;

// The keys are written in this order, which is alphabetical.
#[derive(Debug, Serialize, ToSchema)]
pub struct Job<'a> {
    /// Of a job about one position, its best answer so far.
    best: Option<UpdateJson<'a>>,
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
    #[schema(schema_with = kinds)]
    kind: &'a str,
    name: &'a str,
    nodes: u64,
    output: &'a str,
    owner: Option<&'a str>,
    parts: Option<u64>,
    parts_done: u64,
    /// From 0 to 1, with the evaluated positions of games under way. `null` while `games` is,
    /// and for a tree or a search whose end cannot be foreseen.
    progress: Option<f64>,
    reason: Option<&'a str>,
    rejected: u64,
    /// How long a tree or a search has run.
    seconds: Option<f64>,
    #[schema(schema_with = states)]
    state: &'a str,
    tree: Option<Tree<'a>>,
    uploaded: bool,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = TreeStatus)]
pub struct Tree<'a> {
    positions: u32,
    /// The searches in a round.
    width: u32,
    /// From the position below which the tree grows, best first.
    lines: Vec<TreeLine<'a>>,
}

#[derive(Debug, Serialize, ToSchema)]
struct TreeLine<'a> {
    eval: WhiteScore,
    #[schema(value_type = Vec<String>)]
    pv: &'a [MoveText],
    /// `1. e4 e5 2. Nf3`
    text: &'a str,
}

impl<'a> From<&'a Summary> for Tree<'a> {
    fn from(Summary { positions, width, lines, .. }: &'a Summary) -> Self {
        let line = |LeadingLine { eval, pv, text }: &'a _| TreeLine { eval: *eval, pv, text };
        Self { positions: *positions, width: *width, lines: lines.iter().map(line).collect() }
    }
}

fn kinds() -> Object {
    one_of(JobKind::ALL.map(JobKind::name))
}

fn states() -> Object {
    one_of(JobState::ALL.map(JobState::name))
}

fn game_names() -> Object {
    one_of(GameKind::ALL.map(GameKind::name))
}

impl<'a> From<&'a JobStatus> for Job<'a> {
    fn from(job: &'a JobStatus) -> Self {
        let (kind, search) = (job.spec.kind(), job.spec.search());
        let best = search.zip(job.best.as_ref());
        Self {
            best: best.map(|(query, best)| UpdateJson::new(&query, best, best.is_final)),
            kind: kind.name(),
            seconds: (kind != JobKind::Games).then_some(job.elapsed.as_secs_f64()),
            tree: job.tree.as_ref().map(Tree::from),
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
