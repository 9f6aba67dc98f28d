//! Analyses a list of positions, as many at once as the fleet has slots for.

use std::collections::BTreeMap;
use std::num::NonZero;

use futures_util::stream::{FuturesUnordered, Stream, StreamExt};
use plygrid_api::convert::InvalidField;
use plygrid_api::{PositionQuery, Update};
use plygrid_model::EngineInfo;
use tokio::time::Instant;

use super::Positions;
use crate::access::Caller;
use crate::context::{Context, Sink};
use crate::error::{Error, ErrorKind, Result};
use crate::scheduler::slots_for;

const MAX_POSITIONS: usize = 1000;
/// Answers that may wait for a slow reader.
const WAITING_ANSWERS: usize = 16;

/// What became of one position of a list.
pub(crate) struct Listed {
    pub index: usize,
    pub query: PositionQuery,
    pub engine: EngineInfo,
    /// The final update.
    pub outcome: Result<Update>,
}

impl Positions {
    /// Refuses the whole list if any of its `requests` is at fault.
    pub async fn analyse_list<R: TryInto<PositionQuery, Error = InvalidField>>(
        &self,
        context: &Context,
        caller: &Caller,
        requests: Vec<R>,
        deadline: Option<Instant>,
    ) -> Result<impl Stream<Item = Result<Listed>> + use<R>> {
        if requests.len() > MAX_POSITIONS {
            let cause = format!("a list has {MAX_POSITIONS} at most");
            return Err(Error::new(ErrorKind::TooLarge, cause).in_field("positions"));
        }
        let (mut queries, mut engines) = (Vec::new(), BTreeMap::new());
        for (index, request) in requests.into_iter().enumerate() {
            let query = check(caller, request.try_into().map_err(Error::from));
            let query = query.map_err(|error| error.within(&format!("positions[{index}]")))?;
            let wanted = (query.capability(), query.engine.clone());
            if !engines.contains_key(&wanted) {
                let engine = context.engines.choose(wanted.0, &wanted.1, None, deadline).await?;
                engines.insert(wanted.clone(), engine);
            }
            queries.push((query, engines[&wanted].clone()));
        }
        let list = List {
            positions: self.clone(),
            context: context.clone(),
            caller: caller.clone(),
            deadline,
        };
        Ok(context.stream(WAITING_ANSWERS, |sink| list.run(queries, sink)))
    }
}

fn check(caller: &Caller, query: Result<PositionQuery>) -> Result<PositionQuery> {
    let mut query = query?;
    query.width.get_or_insert(NonZero::<u32>::MIN);
    let query = caller.admit(query)?;
    if query.limit.is_none() && !query.is_minimax() {
        return Err(Error::invalid("infinite", "such a search has no last answer"));
    }
    Ok(query)
}

struct List {
    positions: Positions,
    context: Context,
    caller: Caller,
    deadline: Option<Instant>,
}

impl List {
    async fn run(
        self,
        queries: Vec<(PositionQuery, EngineInfo)>,
        sink: Sink<Listed>,
    ) -> Result<()> {
        let width = |query: &PositionQuery| query.width.map_or(1, |width| width.get() as usize);
        let cap = self.caller.caps.width.map_or(usize::MAX, |cap| cap.get() as usize);
        let (mut waiting, mut running) =
            (queries.into_iter().enumerate().peekable(), FuturesUnordered::new());
        let mut taken = 0;
        loop {
            while let Some((index, (query, engine))) = waiting.next_if(|(_, (query, engine))| {
                let slots = slots_for(&self.context.slots.offers().borrow(), &engine.id);
                // One more than the fleet has lets an autoscaler see that there is more to do.
                taken == 0 || taken + width(query) <= cap.min(slots + 1)
            }) {
                taken += width(&query);
                running.push(self.answer(index, query, engine));
            }
            let Some(listed) = running.next().await else { return Ok(()) };
            taken -= width(&listed.query);
            match &listed.outcome {
                Err(error)
                    if matches!(error.kind, ErrorKind::TimedOut | ErrorKind::Unavailable) =>
                {
                    return Err(error.clone());
                }
                _ => sink.send(listed).await?,
            }
        }
    }

    async fn answer(&self, index: usize, query: PositionQuery, engine: EngineInfo) -> Listed {
        let last_update = async {
            let Self { positions, context, caller, deadline } = self;
            let analysis =
                positions.start(context, &caller.name, query.clone(), Some(&engine.id), *deadline);
            analysis.await?.finish().await
        };
        Listed { index, outcome: last_update.await, query, engine }
    }
}
