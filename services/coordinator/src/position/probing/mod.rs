//! Analyses one position by playouts, tree search or minimax.

mod crew;
mod question;

use plygrid_api::{Position, ProbeQuery, v1};
use plygrid_model::{Found, Nodes, Score, Statistics};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use tonic::Status;

use self::crew::Crew;
use self::question::Question;
pub(crate) use self::question::Terms;
use super::search::{UPDATE_GAP, deserted, keep_storing};
use super::searches::Entry;
use super::stream::{self, News, Responses};
use crate::scheduler::{Origin, Owner};
use crate::server::shutting_down;
use crate::{Coordinator, engines};

type Response = v1::AnalysePositionResponse;

pub(crate) async fn analyse(
    coordinator: &Coordinator,
    owner: &Owner,
    query: ProbeQuery,
    deadline: Option<Instant>,
) -> Result<Responses, Status> {
    if let Some(ending) = ending(&query.position) {
        return Ok(stream::once(Response {
            r#final: true,
            ending: ending.into(),
            ..Default::default()
        }));
    }
    let engine = engines::choose(coordinator, query.skill(), &query.engine, None, deadline).await?;
    let question = Question::new(query, engine);
    let (known, is_enough) = question.look_up(&coordinator.cache).await;
    if question.is_cacheable() && coordinator.cache.is_up().is_some() {
        coordinator.metrics.looked_up(is_enough.into(), (!is_enough).into());
    }
    if let Some(found) = known.clone().filter(|_| is_enough) {
        return Ok(stream::once(Response {
            r#final: true,
            cached: true,
            ..question.render(&Found::Statistics(found), 0)
        }));
    }
    let (terms, origin) = (question.terms(), Origin::new(&question.engine.id, owner));
    let news = coordinator.in_flight.probings.join(&terms, |entry| {
        let coordinator = coordinator.clone();
        async move { run(&coordinator, Crew::new(&question, known), origin, entry).await }
    })?;
    Ok(stream::follow(None, news, Some, deadline))
}

fn ending(position: &Position) -> Option<v1::Ending> {
    match position {
        Position::Chess(game) => game.end().settled().map(|score| {
            if score == Score::DRAW { v1::Ending::Stalemate } else { v1::Ending::Checkmate }
        }),
        &Position::TicTacToe(grid) if grid.is_over() => {
            Some(if grid.is_lost() { v1::Ending::ThreeInARow } else { v1::Ending::FullGrid })
        }
        // Players who have passed may always go on.
        Position::TicTacToe(_) | Position::Go(_) => None,
    }
}

async fn run(
    coordinator: &Coordinator,
    mut crew: Crew<'_>,
    origin: Origin,
    entry: Entry<Terms, Response>,
) {
    let question = crew.question;
    let (reached, to_store) = watch::channel(None);
    let store = |found| question.store(&coordinator.cache, found);
    let result = tokio::select! {
        result = work(coordinator, &mut crew, origin, &entry.publish, reached) => result,
        never = keep_storing(to_store, store) => match never {},
        status = deserted(coordinator, &question.engine) => Err(status),
        () = entry.abandoned() => Err(Status::cancelled("nobody listens")),
        () = coordinator.shutdown.cancelled() => Err(shutting_down()),
    };
    coordinator.metrics.searched(Nodes(crew.playouts));
    // Storing comes first, so that whoever has seen the final update finds it in the cache.
    for found in crew.planner.worth_keeping() {
        question.store(&coordinator.cache, found).await;
    }
    let last = |found| Response { r#final: true, ..question.render(&found, crew.most_slots) };
    entry.publish.send_replace(Some(result.map(last)));
}

async fn work(
    coordinator: &Coordinator,
    crew: &mut Crew<'_>,
    origin: Origin,
    publish: &watch::Sender<News<Response>>,
    reached: watch::Sender<Option<Statistics>>,
) -> Result<Found, Status> {
    let mut claim = coordinator.scheduler.open_search(origin).await?;
    // The clock starts with the first slot: time spent waiting for one is not search time.
    let (mut started, mut due, mut has_answered): (Option<Instant>, _, _) =
        (None, Instant::now(), false);
    loop {
        let end = started.zip(crew.question.query.limit.movetime).map(|(at, time)| at + time);
        let is_over = crew.planner.is_done() || end.is_some_and(|end| end <= Instant::now());
        if let Some(found) =
            (is_over || due <= Instant::now()).then(|| crew.planner.answer()).flatten()
        {
            if is_over {
                return Ok(found);
            }
            publish.send_replace(Some(Ok(crew.question.render(&found, crew.slots()))));
            reached.send_replace(crew.planner.worth_keeping().pop());
            (due, has_answered) = (Instant::now() + UPDATE_GAP, true);
        }
        claim.follow(crew.plan(Instant::now()).map_err(Status::aborted)?).await?;
        tokio::select! {
            events = claim.events() => {
                started.get_or_insert_with(Instant::now);
                events?.into_iter().for_each(|(lease, event)| crew.hear(lease, event, Instant::now()));
            }
            () = sleep_until(end.unwrap_or_else(Instant::now)), if end.is_some() && has_answered => {}
        }
    }
}
