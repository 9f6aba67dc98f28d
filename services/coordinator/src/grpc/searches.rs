//! `SearchService`: the searches of a tree that its client keeps.

use std::collections::VecDeque;

use futures_util::stream::{FuturesUnordered, StreamExt};
use plygrid_api::v1::search_service_server::SearchService;
use plygrid_api::{BatchSettings, v1};
use plygrid_model::GameKind;
use plygrid_tree::{ROUNDS_UNDER_WAY, Search};
use tokio::time::Instant;
use tonic::{Request, Response, Streaming};

use super::{Reply, Responses, caller, deadline, responses};
use crate::access::Caller;
use crate::batch::Analyser;
use crate::context::{Context, Sink};
use crate::error::{Error, Result};
use crate::scheduler::{Pace, slots_for};
use crate::services::Services;

/// Answers that may wait for a slow reader.
const WAITING_ANSWERS: usize = 256;
/// A call may have so many searches under way on any fleet, which tells an autoscaler to grow it.
const LEAST_ROOM: usize = 256;

#[tonic::async_trait]
impl SearchService for Services {
    type RunSearchesStream = Responses<v1::RunSearchesResponse>;

    async fn run_searches(
        &self,
        request: Request<Streaming<v1::RunSearchesRequest>>,
    ) -> Reply<Self::RunSearchesStream> {
        let (caller, deadline) = (caller(&request)?, deadline(&request));
        let replies = self.context.stream(WAITING_ANSWERS, |sink| {
            run(self.context.clone(), caller, deadline, request.into_inner(), sink)
        });
        Ok(Response::new(responses(replies, |reply| reply)))
    }
}

async fn run(
    context: Context,
    caller: Caller,
    deadline: Option<Instant>,
    mut requests: Streaming<v1::RunSearchesRequest>,
    sink: Sink<v1::RunSearchesResponse>,
) -> Result<()> {
    let first = requests.message().await?.unwrap_or_default();
    let settings = BatchSettings::try_from(first.settings.unwrap_or_default())?;
    if settings.game != GameKind::Chess {
        return Err(Error::invalid("settings.game", "these searches are for chess"));
    }
    caller.check_effort(settings.limit)?;
    let cap = caller.caps.width.map_or(u32::MAX, |cap| cap.get());
    let analyser =
        Analyser::open(&context, &caller.name, &settings, Pace::of_tree(cap), deadline).await?;
    let _turn = context.limits.begin_batch()?;
    let expected_slots = context.engines.expected_slots(&analyser.engine).min(cap);

    let mut offers = context.slots.offers();
    let mut slots = slots_for(&offers.borrow_and_update(), &analyser.engine.id);
    let reply = |slots: usize| v1::RunSearchesResponse {
        slots: slots.try_into().unwrap_or(u32::MAX).min(cap),
        expected_slots,
        ..Default::default()
    };
    let engine = Some((&analyser.engine).into());
    sink.send(v1::RunSearchesResponse { engine, ..reply(slots) }).await?;

    let (mut unread, mut running) = (VecDeque::from(first.searches), FuturesUnordered::new());
    let mut is_open = true;
    loop {
        let room = (LEAST_ROOM + 2 * ROUNDS_UNDER_WAY * slots).min(cap as usize);
        while running.len() < room
            && let Some(search) = unread.pop_front()
        {
            let search = Search::try_from(search).map_err(|error| error.within("searches"))?;
            running.push(analyser.search(search));
        }
        if running.is_empty() && !is_open {
            return Ok(());
        }
        tokio::select! {
            request = requests.message(), if is_open && unread.is_empty() => match request? {
                Some(request) => unread = request.searches.into(),
                None => is_open = false,
            },
            Some(found) = running.next() => {
                sink.send(v1::RunSearchesResponse { found: Some(found?.into()), ..reply(slots) }).await?;
            }
            Ok(()) = offers.changed() => {
                let now = slots_for(&offers.borrow_and_update(), &analyser.engine.id);
                if std::mem::replace(&mut slots, now) != now {
                    sink.send(reply(slots)).await?;
                }
            }
        }
    }
}
