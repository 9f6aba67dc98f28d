//! Counts what a cache holds, and finds the engines that a user means.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{bail, ensure};
use plygrid_cache::{Admin, Content, ListedRecord, Location};
use plygrid_model::{EngineId, GameKind, Method};

use crate::terminal::counted;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    pub game: &'static str,
    /// Tree searches count as playouts.
    pub method: Method,
    pub engine: EngineId,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub positions: u64,
    /// Whole tasks of batches, whose positions are counted apart.
    pub tasks: u64,
    pub bytes: u64,
    /// Nodes, or playouts.
    pub work: u64,
    /// Of each position's deepest search.
    pub depth_sum: u64,
    pub max_depth: u32,
}

#[derive(Debug, Default)]
pub struct Census {
    pub groups: BTreeMap<Group, Totals>,
    pub damaged: u64,
}

impl Census {
    pub async fn take(admin: &Admin) -> anyhow::Result<Self> {
        let mut census = Self::default();
        admin.visit(|record| census.count(record)).await?;
        Ok(census)
    }

    pub fn count(&mut self, record: Option<ListedRecord>) {
        let Some(ListedRecord { game, engine, bytes, content }) = record else {
            return self.damaged += 1;
        };
        let (method, work, depth) = match &content {
            Content::Searches { entries, .. } | Content::SearchesV1 { entries, .. } => {
                let depth = entries.best(1).map_or(0, |entry| entry.evaluation.depth);
                (Method::Search, entries.nodes().0, depth)
            }
            Content::Playouts(found) => (Method::Playouts, found.playouts(), 0),
            Content::Task if game == GameKind::Chess => (Method::Search, 0, 0),
            Content::Task => (Method::Playouts, 0, 0),
        };
        let totals = self.groups.entry(Group { game: game.name(), method, engine }).or_default();
        match content {
            Content::Task => totals.tasks += 1,
            _ => totals.positions += 1,
        }
        totals.bytes += bytes as u64;
        totals.work = totals.work.saturating_add(work);
        totals.depth_sum += u64::from(depth);
        totals.max_depth = totals.max_depth.max(depth);
    }

    pub fn positions(&self) -> u64 {
        self.groups.values().map(|totals| totals.positions).sum()
    }

    pub fn check_intact(&self, location: &Location) -> anyhow::Result<()> {
        ensure!(
            self.damaged == 0,
            "the cache {location} has {}, which `plygrid cache clear --damaged` removes",
            counted(self.damaged, "damaged record")
        );
        Ok(())
    }

    /// The engines that have positions by this method, or by any.
    pub fn engines(&self, method: Option<Method>) -> Vec<&EngineId> {
        let groups = self.groups.keys().filter(|group| method.is_none_or(|it| it == group.method));
        Vec::from_iter(BTreeSet::from_iter(groups.map(|group| &group.engine)))
    }
}

/// The engine with the identity `choice`, or else all whose identities start with its words. A
/// cache does not know the names under which engines were offered.
pub fn choose<'a>(engines: &[&'a EngineId], choice: &str) -> anyhow::Result<Vec<&'a EngineId>> {
    if let Some(exact) = engines.iter().find(|engine| engine.as_str() == choice) {
        return Ok(vec![exact]);
    }
    let is_meant = |engine: &&EngineId| engine.is_called(choice);
    let meant: Vec<_> = engines.iter().copied().filter(is_meant).collect();
    match (meant.is_empty(), engines.is_empty()) {
        (false, _) => Ok(meant),
        (true, true) => bail!("--engine {choice:?}: the cache has no engine to choose from"),
        (true, false) => bail!("--engine {choice:?} is none of these:{}", listed(engines)),
    }
}

/// Each on a line of its own, in quotes for a command line.
pub fn listed(engines: &[&EngineId]) -> String {
    engines.iter().map(|engine| format!("\n  {:?}", engine.as_str())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identity_means_itself_and_a_name_all_that_start_with_it() {
        let engines = ["Fish 1; hash 16 MB", "Fish 1; hash 16 MB; tables", "Fish 17", "Fishy 2"]
            .map(EngineId::new);
        let engines = engines.each_ref();
        assert_eq!(choose(&engines, "Fish 1; hash 16 MB").unwrap(), engines[..1]);
        assert_eq!(choose(&engines, "fish 1").unwrap(), engines[..2]);
        assert_eq!(choose(&engines, "fish").unwrap(), engines[..3]);
        for choice in ["", "fis", "hash"] {
            assert!(choose(&engines, choice).unwrap_err().to_string().contains("\"Fishy 2\""));
        }
    }
}
