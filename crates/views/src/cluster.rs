//! A coordinator's status, and that of its jobs.

use plygrid_api::v1::{CacheStatus, Engine, GetStatusResponse, Job, JobState};
use serde_json::{Value, json};

pub fn job_state(job: &Job) -> &'static str {
    match job.state() {
        JobState::Running => "running",
        JobState::Paused => "paused",
        JobState::Done => "done",
        JobState::Cancelled => "cancelled",
        JobState::Failed => "failed",
        JobState::Unspecified => "unknown",
    }
}

pub fn job_name(job: &Job) -> &str {
    job.spec.as_ref().map_or("", |spec| &spec.name)
}

/// The share of a job that is evaluated, by positions. `None` until its size is known.
pub fn job_progress(job: &Job) -> Option<f64> {
    let games = job.size?.games.max(1) as f64;
    Some(((job.games_done as f64 + job.games_under_way) / games).min(1.0))
}

pub fn job(job: &Job) -> Value {
    let totals = job.totals.unwrap_or_default();
    let settings = job.spec.as_ref().and_then(|spec| spec.settings.as_ref());
    json!({
        "id": job.id,
        "name": job_name(job),
        "game": settings.map(|settings| &*settings.game).filter(|game| !game.is_empty()).unwrap_or("chess"),
        "owner": job.spec.as_ref().map(|spec| &spec.owner).filter(|owner| !owner.is_empty()),
        "state": job_state(job),
        "reason": Some(&job.reason).filter(|reason| !reason.is_empty()),
        "engine": job.engine.as_ref().map(|engine| &engine.identity),
        "uploaded": job.next_chunk.is_none(),
        "games": job.size.map(|size| size.games),
        "games_done": job.games_done,
        "progress": job_progress(job),
        "rejected": totals.rejected,
        "parts": job.size.map(|size| size.parts),
        "parts_done": job.parts_done,
        "nodes": totals.cost.unwrap_or_default().nodes,
        "created": job.created,
        "expires": job.expires,
        "output": job.output,
    })
}

/// All slots, and the busy ones.
pub fn load(status: &GetStatusResponse) -> (u32, u32) {
    status
        .workers
        .iter()
        .fold((0, 0), |(slots, busy), worker| (slots + worker.slots, busy + worker.busy_slots))
}

pub fn engine_names(engines: &[Engine]) -> Vec<&str> {
    engines.iter().map(|engine| engine.name.as_str()).collect()
}

pub fn status(status: &GetStatusResponse) -> Value {
    let workers = status.workers.iter().map(|worker| {
        json!({
            "name": worker.name,
            "pool": Some(&worker.pool).filter(|pool| !pool.is_empty()),
            "slots": worker.slots,
            "busy_slots": worker.busy_slots,
            "engines": engine_names(&worker.engines),
            "set_aside": worker.set_aside,
        })
    });
    let engines = status.engines.iter().map(|load| {
        let Engine { name, identity, .. } = load.engine.clone().unwrap_or_default();
        json!({
            "name": name,
            "identity": identity,
            "slots": load.slots,
            "running_tasks": load.running_tasks,
            "waiting_tasks": load.waiting_tasks,
        })
    });
    let pools = status.pools.iter().map(|pool| {
        json!({ "name": pool.name, "engine": pool.engine, "slots": pool.slots, "demand_slots": pool.demand_slots })
    });
    let cache = status.cache.map(
        |CacheStatus { up, hits, misses }| json!({ "up": up, "hits": hits, "misses": misses }),
    );
    let (slots, busy_slots) = load(status);
    json!({
        "version": status.version,
        "slots": slots,
        "busy_slots": busy_slots,
        "workers": Value::from_iter(workers),
        "engines": Value::from_iter(engines),
        "pools": Value::from_iter(pools),
        "cache": cache,
        "jobs": Value::from_iter(status.jobs.iter().map(job)),
    })
}
