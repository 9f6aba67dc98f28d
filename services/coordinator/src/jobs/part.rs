//! Analyses the games of one part, as many at once as the fleet can use.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use plygrid_output::Totals;
use plygrid_records::part::{PartReader, PartWriter, StoredGame};
use plygrid_records::{GameOutcome, Record};
use tokio::time::{Instant, sleep_until};

use super::Trouble;
use super::files::{self, numbered};
use super::job::{Hand, Job, UnderWay};
use super::pieces::{self, Finished, Piece};
use crate::batch::{Analyser, Streak, games_in_flight};
use crate::scheduler::slots_for;

/// How often finished games are stored, and so shown as done.
const SAVE_EVERY: Duration = Duration::from_secs(1);

/// Goes on after the games that are stored.
pub(super) async fn analyse(
    job: &Job,
    hand: Hand,
    part: u64,
    analyser: &Analyser,
) -> Result<Finished, Trouble> {
    let name = &numbered(files::INPUT, part);
    let input = job.files.storage.read(name).await?.ok_or_else(|| job.files.gone(name))?;
    let saved = pieces::load(&job.files, part).await?;
    let unread = PartReader::new(input.as_slice()).fuse().zip(0..).skip(saved.games as usize);
    let mut games = unread.map(|(stored, index)| async move {
        let stored = stored.and_then(|stored| Ok((stored.is_waiting(), stored.restore()?)));
        let (waiting, (record, outcome)) =
            stored.map_err(|cause| job.files.damaged(name, cause))?;
        Ok::<_, Trouble>((index, settle(analyser, waiting, record, outcome).await?))
    });
    let (mut offers, mut in_flight) = (job.coordinator.scheduler.offers(), FuturesUnordered::new());
    let is_any_analysed = saved.cost.positions > 0;
    let mut result = PartResult { saved, is_any_analysed, ..Default::default() };
    let mut finished = BTreeMap::new();
    let mut save_at = Instant::now() + SAVE_EVERY;
    loop {
        let room = games_in_flight(slots_for(&offers.borrow_and_update(), &analyser.engine.id));
        in_flight.extend(games.by_ref().take(room.saturating_sub(in_flight.len())));
        let unsaved = result.unsaved.games() + finished.len() as u64;
        let under_way = UnderWay { games: unsaved + in_flight.len() as u64, finished: unsaved };
        job.memory().under_way.insert(hand, under_way);
        let (index, game): (u64, _) = tokio::select! {
            next = in_flight.next() => match next {
                Some(game) => game?,
                None => return result.finish(),
            },
            () = sleep_until(save_at), if result.is_worth_saving() => {
                let (games, piece) = result.close_piece()?;
                pieces::save(&job.files, part, games, &piece).await?;
                save_at = Instant::now() + SAVE_EVERY;
                continue;
            }
            Ok(()) = offers.changed() => continue,
        };
        if let (_, GameOutcome::Analysed(..), _) = game {
            job.memory().troubles.remove(&hand);
        }
        finished.insert(index, game);
        while let Some((record, outcome, engine_failed)) = finished.remove(&result.games()) {
            result.push(&record, outcome, engine_failed)?;
        }
    }
}

#[derive(Default)]
struct PartResult {
    saved: Finished,
    /// The games after those, and their count.
    games: PartWriter,
    unsaved: Totals,
    is_any_analysed: bool,
    streak: Streak,
}

impl PartResult {
    fn games(&self) -> u64 {
        self.saved.games + self.unsaved.games()
    }

    fn push(
        &mut self,
        record: &Record,
        outcome: GameOutcome,
        engine_failed: bool,
    ) -> Result<(), Trouble> {
        // An engine that fails on everything will be mended, and the games should wait for that.
        self.streak.note(&outcome, engine_failed).map_err(Trouble::other)?;
        self.unsaved.count(record, &outcome);
        self.is_any_analysed |= matches!(outcome, GameOutcome::Analysed(..));
        self.games.push(StoredGame::new(record, outcome)).map_err(Trouble::other)
    }

    /// A game that the engine has failed on is not rejected for good until it has analysed another.
    fn is_worth_saving(&self) -> bool {
        self.unsaved.games() > 0 && self.streak.causes().is_empty()
    }

    /// The unsaved games as a piece, with their places in the part.
    fn close_piece(&mut self) -> Result<(Range<u64>, Piece), Trouble> {
        let places = self.saved.games..self.games();
        let games = mem::take(&mut self.games).finish().map_err(Trouble::other)?;
        let piece = Piece { games, cost: Some(mem::take(&mut self.unsaved).cost.into()) };
        self.saved.add(places.start, &piece).map_err(Trouble::other)?;
        Ok((places, piece))
    }

    fn finish(mut self) -> Result<Finished, Trouble> {
        if let (false, [cause, _, ..]) = (self.is_any_analysed, self.streak.causes()) {
            return Err(Trouble::other(format!("every game of a part: {cause}")));
        }
        self.close_piece()?;
        Ok(self.saved)
    }
}

/// A game's outcome, and whether it is the engine's fault.
async fn settle(
    analyser: &Analyser,
    waiting: bool,
    record: Record,
    outcome: GameOutcome,
) -> Result<(Record, GameOutcome, bool), Trouble> {
    let game = match outcome {
        GameOutcome::Kept(game) if waiting => game,
        settled => return Ok((record, settled, false)),
    };
    let (outcome, engine_failed) =
        analyser.settle(game, record.line).await.map_err(Trouble::other)?;
    Ok((record, outcome, engine_failed))
}
