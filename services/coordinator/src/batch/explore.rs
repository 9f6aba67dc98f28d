//! Grows a tree for a client that watches it, and keeps nothing once that has left.

use std::num::NonZero;
use std::time::{Duration, Instant};

use futures_util::Stream;
use plygrid_api::{BatchSettings, TreeOrigin, TreeQuery};
use plygrid_model::Limit;
use plygrid_tree::{Exploration, Goal, Search, Seed, Summary, TreeFormat, TreePosition};
use tokio::task::spawn_blocking;

use super::{Analyser, Answers, TreeSearches, headroom};
use crate::access::{Caller, Room, Turn};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::scheduler::Pace;

/// A larger tree is too much to send whole, and is a job.
const MAX_POSITIONS: NonZero<u32> = NonZero::new(100_000).expect("it is not 0");
const REPORT_EVERY: Duration = Duration::from_millis(500);
/// A tree takes so many times its own memory, with the copies that are on their way to the client.
const COPIES: u32 = 8;

/// How far a tree has come.
pub(crate) struct Growth {
    pub summary: Summary,
    pub is_last: bool,
    /// The whole tree, if it is the first, the last, or a quarter larger than when it last came.
    pub positions: Option<Vec<TreePosition>>,
    /// With `positions`, so that a client that leaves early has it too.
    pub pgn: Option<String>,
}

/// Starts a tree within the caller's caps. Dropping the stream ends it.
pub(crate) async fn explore(
    context: &Context,
    caller: &Caller,
    TreeQuery { origin, mut options, engine, use_cache }: TreeQuery,
) -> Result<impl Stream<Item = Result<Growth>> + use<>> {
    let TreeOrigin::Position(game) = origin else {
        return Err(Error::invalid("from", "only a job grows an earlier tree; see /api/trees"));
    };
    if options.positions.is_none() && options.time.is_none() {
        return Err(Error::invalid("positions", "give the tree a size, or a time to grow for"));
    }
    if *options.positions.get_or_insert(MAX_POSITIONS) > MAX_POSITIONS {
        let cause = format!("a tree of over {MAX_POSITIONS} positions has to be a job");
        return Err(Error::invalid("positions", cause));
    }
    let limit = options.limit;
    caller.check_effort(if limit.is_none() { Limit::BATCH_DEFAULT } else { limit })?;
    let most_slots = caller.caps.width.map_or(u32::MAX, NonZero::get);
    let (settings, pace) =
        (BatchSettings::for_searches(&engine, limit, use_cache), Pace::of_tree(most_slots));
    let analyser = Analyser::open(context, &caller.name, &settings, pace, None).await?;

    let seed = Seed::new(*game);
    let aim = seed.tree().aim(&options)?;
    let settings = seed.settings(&options, &analyser.fleet(context, most_slots))?;
    let mut watched = Box::new(WatchedTree {
        tree: Exploration::start(seed, aim, settings),
        goal: Goal::from(&options),
        room: context.limits.trees.room(),
        _turn: context.limits.begin_batch()?,
        reported: None,
        sent: 0,
    });
    watched.take_room()?;
    let own_context = context.clone();
    Ok(context.stream(1, |sink| async move {
        let mut searches = TreeSearches::new(&own_context, &analyser, most_slots);
        let mut answers = Answers::default();
        loop {
            let advanced;
            (advanced, watched) =
                spawn_blocking(move || (watched.advance(answers), watched)).await?;
            let (new, growth) = advanced?;
            if let Some(growth) = growth {
                sink.send(growth).await?;
            }
            let Some(new) = new else { return Ok(()) };
            answers = searches.run(new, REPORT_EVERY).await?;
        }
    }))
}

/// A tree, and what its client has been told of it.
struct WatchedTree {
    tree: Exploration,
    goal: Goal,
    room: Room,
    _turn: Turn,
    reported: Option<Instant>,
    /// Its size when it was last sent whole.
    sent: u32,
}

impl WatchedTree {
    /// The new searches, unless the tree is done, and what there is to report.
    fn advance(&mut self, answers: Answers) -> Result<(Option<Vec<Search>>, Option<Growth>)> {
        let new = answers.advance(&mut self.tree, self.goal)?;
        // Nobody will open this tree again.
        drop(self.tree.take_log());
        self.take_room()?;
        let is_due = self.reported.is_none_or(|at| at.elapsed() >= REPORT_EVERY);
        let reports = new.is_none() || (is_due && self.tree.size() > 0);
        let growth = reports.then(|| self.report(new.is_none())).transpose()?;
        Ok((new, growth))
    }

    fn take_room(&self) -> Result<()> {
        self.room.fit(COPIES * self.tree.size() + headroom(self.tree.settings().width))
    }

    fn report(&mut self, is_last: bool) -> Result<Growth> {
        let Self { tree, sent, .. } = self;
        // In this way all that is sent is at most six times the last tree.
        let positions = (is_last || 4 * tree.size() >= 5 * *sent).then(|| {
            *sent = tree.size();
            tree.read().positions().collect()
        });
        let pgn = positions.is_some().then(|| {
            let mut text = Vec::new();
            tree.write(TreeFormat::Pgn, &mut text).map_err(Error::internal)?;
            String::from_utf8(text).map_err(Error::internal)
        });
        self.reported = Some(Instant::now());
        Ok(Growth { summary: tree.summary(), is_last, positions, pgn: pgn.transpose()? })
    }
}
