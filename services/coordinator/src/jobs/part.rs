//! Runs one part of a job as a batch, and stores its games as they finish.

use std::io::Cursor;
use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use plygrid_output::Totals;
use plygrid_records::part::{PartReader, PartWriter, StoredGame};
use plygrid_records::{GameOutcome, Record};
use tokio::time::{Instant, timeout_at};

use super::files::{self, numbered};
use super::job::{Job, JobTask};
use super::segments::{self, SavedGames, Segment};
use crate::batch::{Analyser, Batch, Event, GameCounts, InputGame, OutputOrder};
use crate::error::{Error, ErrorKind, Result};

/// How often finished games are stored, and so shown as done.
const SAVE_EVERY: Duration = Duration::from_secs(1);

/// The games of a part that a batch has taken in, and that are not stored yet.
#[derive(Debug)]
pub(super) struct UnderWay {
    counts: Arc<GameCounts>,
    saved: u64,
}

impl UnderWay {
    pub fn begun(&self) -> u64 {
        self.counts.submitted() - self.saved
    }

    pub fn finished(&self) -> u64 {
        self.counts.finished() - self.saved
    }
}

/// Goes on after the games that are stored, and returns all of the part's. On a coordinator that
/// is leaving, it stores those that are finished and fails.
pub(super) async fn analyse(
    job: &Arc<Job>,
    task: JobTask,
    part: u64,
    analyser: Arc<Analyser>,
) -> Result<SavedGames> {
    let name = numbered(files::INPUT, part);
    let input = PartReader::new(Cursor::new(job.files.require_bytes(&name).await?));
    let mut saved = segments::load(&job.files, part).await?;
    let had_analysed = saved.cost.positions > 0;
    let first = job.provenance().await?.engine;
    let newer = Some(analyser.provenance().engine).filter(|engine| *engine != first);
    let engine = analyser.engine.id.clone();
    let mut succeeded = pin!(job.context().engines.until_succeeded(&engine));
    let owner = Arc::clone(job);
    let entries = input.skip(saved.games as usize).map(move |stored| {
        stored.and_then(InputGame::restore).map_err(|cause| owner.files.damaged(&name, cause))
    });
    // Parts begin their games one after another. Side by side they would all end together, and the
    // fleet would idle while they are written.
    let in_turn = Arc::clone(&job.start_turn).lock_owned().map(|turn| {
        stream::iter(entries).map(move |entry| {
            let _held = &turn;
            entry
        })
    });
    // A part is in memory whole anyway.
    let order = OutputOrder::AsSubmitted { within_window: false };
    let mut batch = Batch::new(job.context(), analyser, stream::once(in_turn).flatten(), order);
    job.memory().under_way.insert(task, UnderWay { counts: Arc::clone(batch.counts()), saved: 0 });

    let mut unsaved = Unsaved::default();
    let mut save_at = Instant::now() + SAVE_EVERY;
    let leaving = &job.context().leaving;
    loop {
        // A game that the engine has failed on is not rejected for good until it has analysed
        // another: an engine that fails on everything will be mended, and the games wait for that.
        let is_worth_saving = unsaved.totals.games() > 0 && batch.failures().is_empty();
        tokio::select! {
            event = batch.next() => match event.map_err(Error::internal)? {
                Some(Event::Finished { outcome: (record, outcome), .. }) => {
                    if let GameOutcome::Analysed(..) = outcome {
                        job.memory().errors.remove(&task);
                    }
                    unsaved.push(&record, outcome, newer.as_deref())?;
                }
                Some(Event::Progress { .. } | Event::Notice(_)) => {}
                None => break,
            },
            () = &mut succeeded => {
                let cause = format!("a newer engine takes over from {engine}");
                return Err(Error::new(ErrorKind::Unavailable, cause));
            }
            () = leaving.begun(), if !is_worth_saving => return Err(Error::shutting_down()),
            _ = timeout_at(save_at, leaving.begun()), if is_worth_saving => {
                let first = saved.games;
                let segment = mem::take(&mut unsaved).move_to(&mut saved)?;
                segments::save(&job.files, part, first..saved.games, segment).await?;
                job.memory().under_way.entry(task).and_modify(|it| it.saved += saved.games - first);
                save_at = Instant::now() + SAVE_EVERY;
            }
        }
    }
    if let (false, [cause, _, ..]) = (had_analysed || batch.has_analysed(), batch.failures()) {
        return Err(Error::internal(format_args!("every game of a part: {cause}")));
    }
    unsaved.move_to(&mut saved)?;
    Ok(saved)
}

/// The finished games after those that are stored.
#[derive(Default)]
struct Unsaved {
    games: PartWriter,
    totals: Totals,
}

impl Unsaved {
    fn push(&mut self, record: &Record, outcome: GameOutcome, newer: Option<&str>) -> Result<()> {
        self.totals.count(record, &outcome);
        self.games
            .push(StoredGame::new(record, outcome).with_engine(newer))
            .map_err(Error::internal)
    }

    /// Returns the segment that the games make.
    fn move_to(self, saved: &mut SavedGames) -> Result<Segment> {
        let games = self.games.finish().map_err(Error::internal)?;
        let segment = Segment { games, cost: self.totals.cost };
        saved.append(&segment, self.totals.games()).map_err(Error::internal)?;
        Ok(segment)
    }
}
