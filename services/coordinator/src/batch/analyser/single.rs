//! The searches of a tree, each of which is a task of its own.

use plygrid_cache::Entry;
use plygrid_model::{Effort, Evaluation, Finding, Found, Run, Work};
use plygrid_tree::Search;

use super::memo::{Answered, Task};
use super::{Analyser, GameError};
use crate::engines::check_can_play;
use crate::error::{Error, ErrorKind, Result};
use crate::scheduler::WRONG_MOVES;
use crate::stored;

impl Analyser {
    /// The answer to `search`, with its number.
    pub async fn search(&self, search: Search) -> Result<(u64, Evaluation)> {
        check_can_play(&self.engine, &search.root)
            .map_err(|cause| Error::invalid("engine", cause))?;
        let task = [Single { analyser: self, search: &search }];
        let mut answers = self.memo.answer(&task).await.map_err(|error| match error {
            GameError::Halt(error) => error,
            GameError::Engine(cause) | GameError::Unsupported(cause) => {
                let fen = plygrid_chess::to_fen(search.root.position());
                Error::new(ErrorKind::Aborted, format_args!("{fen}: {cause}"))
            }
        })?;
        let Answered { mut answer, is_cached } = answers.remove(0);
        let found = answer.remove(0).evaluation;
        if !is_cached {
            self.metrics.searched(found.nodes);
        }
        if self.uses_cache() {
            self.metrics.looked_up(is_cached.into(), (!is_cached).into());
        }
        Ok((search.number, found))
    }
}

struct Single<'a> {
    analyser: &'a Analyser,
    search: &'a Search,
}

impl Task for Single<'_> {
    type Answer = Vec<Finding>;

    fn describe(&self) -> String {
        let Search { root, only, .. } = self.search;
        format!("single; {}: {} {only:?}", self.analyser.settings.limit, root.cache_key())
    }

    fn admits(&self, answer: &Self::Answer) -> bool {
        matches!(&answer[..], [found] if self.search.admits(&found.evaluation))
    }

    async fn search(&self) -> Result<Self::Answer, GameError> {
        let (Analyser { settings, engine, cache, .. }, Search { root, only, .. }) =
            (self.analyser, self.search);
        let search = plygrid_model::Search::new(root.into(), settings.limit);
        let searches = vec![plygrid_model::Search { only: only.clone(), ..search }];
        let run = Run { searches, lines: 1, mean: settings.limit, ..Run::default() };
        let found = match self.analyser.run(Work::Run(run), None).await? {
            Found::Findings(found) if self.admits(&found) => found,
            _ => return Err(GameError::Engine(WRONG_MOVES.to_owned())),
        };
        // A position's entries are about all of its moves.
        if only.is_empty() && self.analyser.uses_cache() {
            let evaluation = found[0].evaluation.clone();
            let entry =
                Entry { asked: settings.limit, effort: Effort::Even, evaluation, runner_up: None };
            cache.store(vec![(stored::key(&engine.id, root), entry)]).await;
        }
        Ok(found)
    }

    fn skip(&self) {}
}
