//! The rounds that are planned, and wait for their searches before they join the tree in order.

use std::collections::VecDeque;

use plygrid_chess::{Ply, Root, move_text, resolve};
use plygrid_model::{Evaluation, MoveText, Nodes, Score};
use shakmaty::{Chess, Move, Position};

use crate::log::{Action, DamagedLog, Found};
use crate::tree::{Edge, Id, ROOT, Target, Tree};

/// A search for the best move, from a cleared hash and on one thread.
#[derive(Clone, Debug)]
pub struct Search {
    /// What to answer it under.
    pub number: u64,
    pub root: Root,
    /// The moves to choose from; empty means all.
    pub only: Vec<MoveText>,
}

impl Search {
    /// Whether `found` could be its answer.
    pub fn admits(&self, found: &Evaluation) -> bool {
        self.root.admits_among(&self.only, found)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the answer to search {0} is about other moves")]
pub struct WrongAnswer(pub u64);

#[derive(Debug, Default)]
pub(crate) struct Rounds {
    /// The actions of all rounds under way, each with its answer once that has come.
    actions: VecDeque<(Action, Option<Found>)>,
    /// The number of the first of them.
    pub first: u64,
    rounds: VecDeque<Round>,
    /// How many positions the rounds under way will add.
    pub adding: u32,
}

#[derive(Debug)]
struct Round {
    /// The number after that of its last action.
    end: u64,
    unanswered: usize,
}

impl Rounds {
    pub fn len(&self) -> usize {
        self.rounds.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rounds.is_empty()
    }

    pub fn actions(&self) -> impl Iterator<Item = Action> {
        self.actions.iter().map(|&(action, _)| action)
    }

    /// The number of the next action to be planned.
    pub fn end(&self) -> u64 {
        self.first + self.actions.len() as u64
    }

    pub fn push(&mut self, actions: &[Action]) {
        self.actions.extend(actions.iter().map(|&action| (action, None)));
        self.adding += actions.iter().filter(|action| action.adds_position()).count() as u32;
        let unanswered = actions.iter().filter(|action| action.is_search()).count();
        self.rounds.push_back(Round { end: self.end(), unanswered });
    }

    /// The action of this number, if it is a search that has no answer yet.
    fn unanswered(&self, number: u64) -> Option<Action> {
        let &(action, found) = self.actions.get(number.checked_sub(self.first)? as usize)?;
        (action.is_search() && found.is_none()).then_some(action)
    }

    /// The search of this number, unless it is answered.
    pub fn search(&self, tree: &Tree, number: u64) -> Option<Search> {
        let choose_among_unlisted = |id| {
            let root = tree.root_at(id);
            let moves = tree.unlisted(id, root.position());
            let is_all = moves.len() == root.position().legal_moves().len();
            let only = moves.into_iter().filter(|_| !is_all).map(move_text).collect();
            Some(Search { number, root, only })
        };
        match self.unanswered(number)? {
            Action::Start => choose_among_unlisted(ROOT),
            Action::Widen { at } => choose_among_unlisted(at),
            Action::Add { from, m } => {
                let mut root = tree.root_at(from);
                root.play(Ply::Move(resolve(root.position(), m).ok()?));
                Some(Search { number, root, only: Vec::new() })
            }
            Action::Link { .. } | Action::End { .. } => None,
        }
    }

    /// Says whether the answer was waited for.
    pub fn answer(&mut self, number: u64, found: Found) -> bool {
        let is_new = self.unanswered(number).is_some();
        if is_new {
            self.actions[(number - self.first) as usize].1 = Some(found);
            let round = self.rounds.partition_point(|round| round.end <= number);
            self.rounds[round].unanswered -= 1;
        }
        is_new
    }

    /// Adds the oldest round to the tree if all of its searches have ended, and says whether it did.
    pub fn join_oldest(&mut self, tree: &mut Tree) -> Result<bool, DamagedLog> {
        let Some(Round { end, .. }) = self.rounds.pop_front_if(|round| round.unanswered == 0)
        else {
            return Ok(false);
        };
        for (action, found) in self.actions.drain(..(end - self.first) as usize) {
            self.adding -= u32::from(action.adds_position());
            apply(tree, action, found)
                .ok_or_else(|| DamagedLog::new("it has an impossible move"))?;
        }
        self.first = end;
        Ok(true)
    }
}

/// `None` if the action makes no sense in this tree.
fn apply(tree: &mut Tree, action: Action, found: Option<Found>) -> Option<()> {
    let locate = |tree: &Tree, id: Id| (id < tree.len()).then(|| tree.position(id));
    let step = |tree: &Tree, from, m| -> Option<(Chess, Move)> {
        let mut position = locate(tree, from)?;
        let m = resolve(&position, m).ok()?;
        position.play_unchecked(m);
        Some((position, m))
    };
    let (searched, position) = match action {
        Action::Start if tree.is_empty() => {
            (tree.push(None, found?.score, found?.depth), tree.root().position().clone())
        }
        Action::Start => return None,
        Action::Widen { at } => (at, locate(tree, at)?),
        Action::Add { from, m } => {
            let (position, m) = step(tree, from, m)?;
            let to = tree.push(Some((from, m)), found?.score, found?.depth);
            tree.link(from, m, to);
            (to, position)
        }
        Action::Link { from, m, to } => {
            let (_, m) = step(tree, from, m)?;
            return (to < tree.len()).then(|| tree.link(from, m, to));
        }
        Action::End { from, m, is_mate } => {
            let (_, m) = step(tree, from, m)?;
            let found = if is_mate { Score::Mate(1) } else { Score::DRAW };
            tree.put(from, Edge { m, found, target: Target::End });
            return Some(());
        }
    };
    let Found { m, score, nodes, .. } = found?;
    let m = resolve(&position, m).ok()?;
    tree.put(searched, Edge { m, found: score, target: Target::Open });
    tree.spent += Nodes(nodes);
    Some(())
}
