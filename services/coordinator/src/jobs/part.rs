//! Analyses the games of one part, as many at once as the fleet can use.

use std::collections::BTreeMap;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use plygrid_batch::part::{PartReader, PartWriter, Stored};
use plygrid_batch::{Fate, Record, Totals};

use super::Trouble;
use super::files::{self, numbered};
use super::job::{Hand, Job, UnderWay};
use crate::batch::{Analyser, Streak, games_in_flight};
use crate::scheduler::slots_for;

pub(super) async fn analyse(
    job: &Job,
    hand: Hand,
    part: u64,
    analyser: &Analyser,
) -> Result<(Vec<u8>, Totals), Trouble> {
    let name = &numbered(files::INPUT, part);
    let input = job.files.storage.read(name).await?.ok_or_else(|| job.files.gone(name))?;
    let mut games =
        PartReader::new(input.as_slice()).fuse().zip(0..).map(|(stored, index)| async move {
            let stored = stored.and_then(|stored| Ok((stored.is_waiting(), stored.restore()?)));
            let (waiting, (record, fate)) =
                stored.map_err(|cause| job.files.damaged(name, cause))?;
            Ok::<_, Trouble>((index, settle(analyser, waiting, record, fate).await?))
        });
    let (mut offers, mut in_flight) = (job.coordinator.scheduler.offers(), FuturesUnordered::new());
    let (mut finished, mut result) = (BTreeMap::new(), PartResult::default());
    loop {
        let room = games_in_flight(slots_for(&offers.borrow_and_update(), &analyser.engine.id));
        in_flight.extend(games.by_ref().take(room.saturating_sub(in_flight.len())));
        let done = result.totals.games() + finished.len() as u64;
        job.memory()
            .under_way
            .insert(hand, UnderWay { begun: done + in_flight.len() as u64, finished: done });
        let (index, game): (u64, _) = tokio::select! {
            next = in_flight.next() => match next {
                Some(game) => game?,
                None => return result.finish(),
            },
            Ok(()) = offers.changed() => continue,
        };
        if let (_, Fate::Analysed(..), _) = game {
            job.memory().troubles.remove(&hand);
        }
        finished.insert(index, game);
        while let Some((record, fate, engine_failed)) = finished.remove(&result.totals.games()) {
            result.push(&record, fate, engine_failed)?;
        }
    }
}

#[derive(Default)]
struct PartResult {
    games: PartWriter,
    totals: Totals,
    streak: Streak,
}

impl PartResult {
    fn push(&mut self, record: &Record, fate: Fate, engine_failed: bool) -> Result<(), Trouble> {
        // An engine that fails on everything will be mended, and the games should wait for that.
        self.streak.note(&fate, engine_failed).map_err(Trouble::other)?;
        self.totals.count(record, &fate);
        self.games.push(Stored::new(record, fate)).map_err(Trouble::other)
    }

    fn finish(self) -> Result<(Vec<u8>, Totals), Trouble> {
        if let (0, [cause, _, ..]) = (self.totals.analysed, self.streak.causes()) {
            return Err(Trouble::other(format!("every game of a part: {cause}")));
        }
        Ok((self.games.finish().map_err(Trouble::other)?, self.totals))
    }
}

/// A game's fate, and whether it is the engine's fault.
async fn settle(
    analyser: &Analyser,
    waiting: bool,
    record: Record,
    fate: Fate,
) -> Result<(Record, Fate, bool), Trouble> {
    let game = match fate {
        Fate::Kept(game) if waiting => game,
        settled => return Ok((record, settled, false)),
    };
    let (fate, engine_failed) = analyser.settle(game, record.line).await.map_err(Trouble::other)?;
    Ok((record, fate, engine_failed))
}
