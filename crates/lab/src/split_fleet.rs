//! Runs the real planner and a real engine on simulated slots, with nodes as the clock.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use plygrid_chess::{Root, move_text, resolve, to_fen};
use plygrid_drivers::{Driver, Installed, Query, Settings};
use plygrid_model::{Evaluation, Found, Limit, MoveText, Nodes, Share, Work};
use plygrid_plan::{Planner, SlotKey, Split, SplitSpec};
use shakmaty::{Chess, Position};

use crate::epd::{self, Record};
use crate::split_memo::Memo;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The positions
    epd: PathBuf,
    /// Use only this many of them, evenly spread
    #[arg(long)]
    positions: Option<NonZero<usize>>,
    /// The sizes of fleet to try
    #[arg(long, value_delimiter = ',', default_value = "1,2,4,8,16")]
    pub slots: Vec<NonZero<usize>>,
    #[arg(long, default_value = "stockfish")]
    engine: String,
    /// Keep every search in this file, and take those that it has from it
    #[arg(long)]
    memo: Option<PathBuf>,
}

impl Args {
    /// Measures each position, on all cores.
    pub fn measure<T: Send>(
        &self,
        measure: impl Fn(&mut Fleet, &Record) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let records = epd::read(&self.epd)?;
        let count = self.positions.map_or(records.len(), |count| count.get().min(records.len()));
        let engine = Installed::find(&self.engine, &Settings::default())?;
        let memo = self.memo.as_deref().map_or_else(|| Ok(Memo::default()), Memo::open)?;
        let next = AtomicUsize::new(0);
        let work = || -> Result<Vec<(usize, T)>> {
            let mut fleet = Fleet { engine: &engine, memo: &memo, slots: Vec::new() };
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let results = indices.take_while(|&index| index < count).map(|index| {
                let record = &records[index * records.len() / count];
                Ok((index, measure(&mut fleet, record).with_context(|| record.place.clone())?))
            });
            results.collect()
        };
        thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, NonZero::get);
            let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            let mut results = BTreeMap::new();
            for thread in threads {
                results.extend(thread.join().expect("no search panics")?);
            }
            Ok(results.into_values().collect())
        })
    }
}

/// A slot has an engine of its own, and so sees no other's hash.
struct Slot {
    driver: Box<dyn Driver>,
    /// The memo's key for its last task.
    key: String,
    /// The tasks that the memo answered, which the engine must catch up on before it searches.
    skipped: Vec<Share>,
}

pub struct Fleet<'a> {
    engine: &'a Installed,
    memo: &'a Memo,
    slots: Vec<Slot>,
}

impl Fleet<'_> {
    /// The final answer of a split, and the nodes along its critical path.
    pub fn split(
        &mut self,
        position: &Chess,
        lines: usize,
        limit: Limit,
        slots: usize,
    ) -> Result<(Evaluation, Nodes)> {
        let moves = all_moves(position);
        let mut split = Split::new(SplitSpec {
            position: (&Root::new(position.clone())).into(),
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
                let found = self.search(slot, position, share)?;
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
    pub fn plain(&mut self, position: &Chess, lines: usize, limit: Limit) -> Result<Evaluation> {
        let only = all_moves(position);
        let lines = lines.min(only.len());
        let found = self.search(0, position, Share { only, lines, limit, fresh: true })?;
        ensure!(found.nodes > Nodes(0), "the engine counts no nodes");
        Ok(found)
    }

    fn search(&mut self, slot: usize, position: &Chess, share: Share) -> Result<Evaluation> {
        while self.slots.len() <= slot {
            let driver = self.engine.driver();
            self.slots.push(Slot { driver, key: String::new(), skipped: Vec::new() });
        }
        let slot = &mut self.slots[slot];
        let before = if share.fresh {
            slot.skipped.clear();
            format!("{}|{}", self.engine.info().id, to_fen(position))
        } else {
            let mut hasher = DefaultHasher::new();
            slot.key.hash(&mut hasher);
            format!("{:016x}", hasher.finish())
        };
        let only: Vec<_> = share.only.iter().map(MoveText::as_str).collect();
        slot.key = format!("{before}|{}|{}|{}", share.limit, share.lines, only.join(" "));
        if let Some(found) = self.memo.get(&slot.key) {
            slot.skipped.push(share);
            return Ok(found);
        }
        for share in slot.skipped.drain(..) {
            run(&mut *slot.driver, position, &share)?;
        }
        let found = run(&mut *slot.driver, position, &share)?;
        self.memo.insert(slot.key.clone(), found.clone())?;
        Ok(found)
    }
}

fn all_moves(position: &Chess) -> Vec<MoveText> {
    position.legal_moves().into_iter().map(move_text).collect()
}

fn run(driver: &mut dyn Driver, position: &Chess, share: &Share) -> Result<Evaluation> {
    if share.fresh {
        driver.clear()?;
    }
    let only = share.only.iter().map(|&m| resolve(position, m)).collect::<Result<Vec<_>, _>>()?;
    let root = Root::new(position.clone());
    let query = Query { lines: share.lines, only: &only, ..Query::best(&root, share.limit) };
    Ok(driver.search(&query, &AtomicBool::new(false), &mut |_| ())?)
}
