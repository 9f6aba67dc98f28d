//! Searches that are each a task of their own: those of a tree, and of a puzzle.

use plygrid_cache::Entry;
use plygrid_chess::Root;
use plygrid_model::{Effort, Evaluation, Finding, Found, Limit, MoveText, Run, Work};
use plygrid_tree::{Fleet, Search};

use super::memo::{Answered, Task};
use super::{Analyser, GameError};
use crate::context::Context;
use crate::engines::check_can_play;
use crate::error::{Error, ErrorKind, Result};
use crate::scheduler::WRONG_MOVES;
use crate::stored;

impl Analyser {
    /// Who is to search for a tree that may have so many slots.
    pub fn fleet(&self, context: &Context, most_slots: u32) -> Fleet {
        Fleet {
            title: self.engine.title.clone(),
            identity: self.engine.id.clone(),
            slots: context.engines.expected_slots(&self.engine).min(most_slots),
        }
    }

    /// The answer to `search`, with its number.
    pub async fn search(&self, search: Search) -> Result<(u64, Evaluation)> {
        check_can_play(&self.engine, &search.root)
            .map_err(|cause| Error::invalid("engine", cause))?;
        let (root, only) = (&search.root, &search.only[..]);
        let single = Single { analyser: self, root, only, limit: self.settings.limit, lines: 1 };
        let (found, is_cached) = single.ask().await.map_err(|error| match error {
            GameError::Halt(error) => error,
            GameError::Engine(cause) | GameError::Unsupported(cause) => {
                let fen = plygrid_chess::to_fen(search.root.position());
                Error::new(ErrorKind::Aborted, format_args!("{fen}: {cause}"))
            }
        })?;
        if !is_cached {
            self.metrics.searched(found.nodes);
        }
        if self.uses_cache() {
            self.metrics.looked_up(is_cached.into(), (!is_cached).into());
        }
        Ok((search.number, found))
    }
}

pub(super) struct Single<'a> {
    pub analyser: &'a Analyser,
    pub root: &'a Root,
    /// The moves to choose from; empty means all.
    pub only: &'a [MoveText],
    pub limit: Limit,
    pub lines: usize,
}

impl Single<'_> {
    /// What the search finds, and whether the cache had it.
    pub async fn ask(self) -> Result<(Evaluation, bool), GameError> {
        let Answered { mut answer, is_cached } =
            self.analyser.memo.answer(&[self]).await?.remove(0);
        Ok((answer.remove(0).evaluation, is_cached))
    }
}

impl Task for Single<'_> {
    type Answer = Vec<Finding>;

    fn describe(&self) -> String {
        let Self { root, only, limit, lines, .. } = self;
        format!("single, {lines} lines; {limit}: {} {only:?}", root.cache_key())
    }

    fn admits(&self, answer: &Self::Answer) -> bool {
        matches!(&answer[..], [found] if self.root.admits_among(self.only, &found.evaluation))
    }

    async fn search(&self) -> Result<Self::Answer, GameError> {
        let &Self { analyser: Analyser { engine, cache, .. }, root, only, limit, lines } = self;
        let search = plygrid_model::Search::new(root.into(), limit);
        let searches = vec![plygrid_model::Search { only: only.to_vec(), ..search }];
        let run = Run { searches, lines, mean: limit, ..Run::default() };
        let found = match self.analyser.run(Work::Run(run).into(), None).await? {
            Found::Findings(found) if self.admits(&found) => found,
            _ => return Err(GameError::Engine(WRONG_MOVES.to_owned())),
        };
        // A position's entries are about all of its moves.
        if only.is_empty() && self.analyser.uses_cache() {
            let evaluation = found[0].evaluation.clone();
            let entry = Entry { asked: limit, effort: Effort::Even, evaluation, runner_up: None };
            cache.store(vec![(stored::key(&engine.id, root), entry)]).await;
        }
        Ok(found)
    }

    fn skip(&self) {}
}
