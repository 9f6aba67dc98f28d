//! Runs the real planner and a real engine on simulated slots, with nodes as the clock.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use plygrid_chess::{Root, move_text, resolve};
use plygrid_drivers::{Driver, Installed, Query, Settings};
use plygrid_model::{Evaluation, Found, Limit, MoveText, Nodes, Share, Work};
use plygrid_plan::{Planner, SlotKey, Split, SplitSpec};
use shakmaty::Position;

use crate::epd::{self, Record};
use crate::puzzles;
use crate::split_memo::Memo;
use crate::threads::on_all_cores;

/// So many slots have an engine each. More take turns on these, as an engine takes over 100 MB.
const MOST_ENGINES: usize = 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The positions: EPD, or puzzles in Lichess's CSV
    suite: PathBuf,
    /// Use only the puzzles of at least this rating
    #[arg(long, default_value_t = 0)]
    min_rating: u32,
    /// Use only the first or the second of every two positions
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=2))]
    half: Option<u8>,
    /// Use only this many of them, evenly spread
    #[arg(long)]
    positions: Option<NonZero<usize>>,
    /// The sizes of fleet to try
    #[arg(long, value_delimiter = ',', default_value = "1,2,4,8,16")]
    pub slots: Vec<NonZero<usize>>,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Debug, clap::Args)]
pub struct EngineArgs {
    #[arg(long, default_value = "stockfish")]
    engine: String,
    /// Keep every search in this file, and take those that it has from it
    #[arg(long)]
    memo: Option<PathBuf>,
}

impl Args {
    /// Measures each position.
    pub fn measure<T: Send>(
        &self,
        measure: impl Fn(&mut Fleet, &Record) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let is_table = self.suite.extension().is_some_and(|extension| extension == "csv");
        let all = match is_table {
            true => puzzles::read(&self.suite, self.min_rating)?,
            false => epd::read(&self.suite)?,
        };
        let is_taken =
            |index: &usize| self.half.is_none_or(|half| index % 2 + 1 == usize::from(half));
        let records = Vec::from_iter((0..all.len()).filter(is_taken).map(|index| &all[index]));
        let count = self.positions.map_or(records.len(), |count| count.get().min(records.len()));
        self.engine.on_all_cores(count, |fleet, index| {
            let record = records[index * records.len() / count];
            measure(fleet, record).with_context(|| record.place.clone())
        })
    }
}

impl EngineArgs {
    /// Does `count` numbered pieces of work, with a fleet for each core.
    pub fn on_all_cores<T: Send>(
        &self,
        count: usize,
        measure: impl Fn(&mut Fleet, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let engine = Installed::find(&self.engine, &Settings::default())?;
        let memo = self.memo.as_deref().map_or_else(|| Ok(Memo::default()), Memo::open)?;
        let fleet =
            || Fleet { engine: &engine, memo: &memo, slots: Vec::new(), drivers: Vec::new() };
        on_all_cores(count, fleet, measure)
    }
}

/// A slot sees no other's hash.
#[derive(Default)]
struct Slot {
    /// The memo's key for its last task.
    key: String,
    /// Its tasks since its hash was cleared.
    tasks: Vec<Share>,
}

/// An engine, and the key of the last task that its hash has seen.
struct Engine {
    driver: Box<dyn Driver>,
    key: String,
}

pub struct Fleet<'a> {
    engine: &'a Installed,
    memo: &'a Memo,
    slots: Vec<Slot>,
    drivers: Vec<Engine>,
}

impl Fleet<'_> {
    /// The final answer of a split, and the nodes along its critical path.
    pub fn split(
        &mut self,
        root: &Root,
        lines: usize,
        limit: Limit,
        slots: usize,
    ) -> Result<(Evaluation, Nodes)> {
        let moves = all_moves(root);
        let mut split = Split::new(SplitSpec {
            position: root.into(),
            lines: lines.min(moves.len()),
            moves,
            limit,
            slots,
            width: slots,
            searchmoves: self.engine.info().searchmoves,
            multipv: self.engine.info().multipv,
        });
        let (mut now, mut running) = (Nodes(0), BTreeMap::new());
        // The slot that has just finished is asked first.
        let mut idle: Vec<_> = (0..slots).rev().collect();
        while !split.is_done() {
            while let Some(&slot) = idle.last()
                && let Some(Work::Share(_, share)) =
                    split.next_task(SlotKey(slot as u64), slots, Duration::ZERO)
            {
                idle.pop();
                let found = self.search(slot, root, share)?;
                running.insert((now + found.nodes, slot), found);
            }
            idle.iter().for_each(|&slot| split.lose(SlotKey(slot as u64)));
            let ((end, slot), found) = running.pop_first().context("the split is stuck")?;
            let found = Found::Evaluations(vec![found]);
            ensure!(
                split.finish(SlotKey(slot as u64), found, Duration::ZERO),
                "the engine answered with the wrong moves"
            );
            now = end;
            idle.push(slot);
        }
        Ok((split.evaluation().context("the split has no answer")?, now))
    }

    /// What one engine finds with no planner.
    pub fn plain(&mut self, root: &Root, lines: usize, limit: Limit) -> Result<Evaluation> {
        let only = all_moves(root);
        let lines = lines.min(only.len());
        let found = self.search(0, root, Share { only, lines, limit, fresh: true })?;
        ensure!(found.nodes > Nodes(0), "the engine counts no nodes");
        Ok(found)
    }

    fn search(&mut self, index: usize, root: &Root, share: Share) -> Result<Evaluation> {
        self.slots.resize_with(self.slots.len().max(index + 1), Slot::default);
        let slot = &mut self.slots[index];
        let before = if share.fresh {
            slot.tasks.clear();
            format!("{}|{}", self.engine.info().id, root.cache_key())
        } else {
            let mut hasher = DefaultHasher::new();
            slot.key.hash(&mut hasher);
            format!("{:016x}", hasher.finish())
        };
        let only: Vec<_> = share.only.iter().map(MoveText::as_str).collect();
        let key = format!("{before}|{}|{}|{}", share.limit, share.lines, only.join(" "));
        let last_key = std::mem::replace(&mut slot.key, key.clone());
        slot.tasks.push(share.clone());
        if let Some(found) = self.memo.get(&key) {
            return Ok(found);
        }
        // A search that leaves nothing for a later one can have the engine that is warmest.
        let place = if slot.tasks.len() == 1 && share.limit.depth.is_none() {
            0
        } else {
            index % MOST_ENGINES
        };
        let start = || Engine { driver: self.engine.driver(), key: String::new() };
        self.drivers.resize_with(self.drivers.len().max(place + 1), start);
        let engine = &mut self.drivers[place];
        // The memo may have answered the slot's earlier tasks, or another slot had the engine.
        if std::mem::replace(&mut engine.key, key.clone()) != last_key {
            for earlier in &slot.tasks[..slot.tasks.len() - 1] {
                run(&mut *engine.driver, root, earlier)?;
            }
        }
        let found = run(&mut *engine.driver, root, &share)?;
        self.memo.insert(key, found.clone())?;
        Ok(found)
    }
}

fn all_moves(root: &Root) -> Vec<MoveText> {
    root.position().legal_moves().into_iter().map(move_text).collect()
}

fn run(driver: &mut dyn Driver, root: &Root, share: &Share) -> Result<Evaluation> {
    if share.fresh {
        driver.clear()?;
    }
    let only = share.only.iter().map(|&m| resolve(root.position(), m));
    let only = only.collect::<Result<Vec<_>, _>>()?;
    let query = Query { lines: share.lines, only: &only, ..Query::best(root, share.limit) };
    Ok(driver.search(&query, &AtomicBool::new(false), &mut |_| ())?)
}
