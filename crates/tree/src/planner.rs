//! Plans a round: which moves to follow, and what each of them takes.

use std::collections::HashSet;

use plygrid_chess::{Ply, move_text, resolve};
use plygrid_model::Score;
use shakmaty::Move;

use crate::frontier::{Frontier, LAST_RESORT};
use crate::identity::{Identities, Key};
use crate::log::Action;
use crate::rounds::Rounds;
use crate::settings::{Aim, Settings};
use crate::tree::{Edge, Id, Target, Tree};

/// All that it holds follows from the tree and the rounds under way.
#[derive(Debug)]
pub(crate) struct Planner {
    identities: Identities,
    /// The place of the next position to be added.
    next: Id,
    /// The moves that the rounds under way follow, until there is a frontier to know them.
    taken: HashSet<(Id, Move)>,
    /// `None` until the tree has all the moves that the user has named.
    frontier: Option<Frontier>,
}

impl Planner {
    pub fn new(tree: &Tree, rounds: &Rounds) -> Self {
        let identities = Identities::of(tree);
        let mut planner =
            Self { identities, next: tree.len(), taken: HashSet::new(), frontier: None };
        for action in rounds.actions() {
            // A move that makes no sense is found out when its round joins the tree.
            let Some((from, m)) = action.step().filter(|&(from, _)| from < tree.len()) else {
                continue;
            };
            let mut root = tree.root_at(from);
            let Ok(m) = resolve(root.position(), m) else { continue };
            planner.taken.insert((from, m));
            if action.adds_position() {
                root.play(Ply::Move(m));
                planner.reserve(planner.identities.key(tree, Some((from, m)), &root));
            }
        }
        planner
    }

    pub fn update(&mut self, tree: &Tree, changed: &[Id]) {
        match &mut self.frontier {
            Some(frontier) => frontier.update(tree, changed),
            None => self.taken.retain(|&(from, m)| !is_followed(tree, from, m)),
        }
    }

    /// The next round, which adds no more positions than there is `room` for. It may be empty.
    pub fn round(
        &mut self,
        tree: &Tree,
        settings: &Settings,
        aim: &Aim,
        rounds: &Rounds,
        room: u32,
    ) -> Vec<Action> {
        let mut actions = Vec::new();
        if self.frontier.is_none() {
            let (focus, named) = next_named(tree, aim);
            if let Some(m) = named {
                // These go one at a time, or a search might choose one that is being followed.
                if rounds.is_empty() {
                    self.follow(tree, focus, m, &mut actions);
                }
                return actions;
            }
            let taken = std::mem::take(&mut self.taken);
            self.frontier = Some(Frontier::new(tree, settings, focus, &aim.only, taken));
        }
        let (full, mut searches) = (self.next + room, 0);
        // While other searches are under way, they may yet bring something better than a blunder.
        let is_last_resort = rounds.is_empty()
            && self.frontier.as_ref().and_then(Frontier::price) >= Some(LAST_RESORT);
        while searches < settings.width
            && self.next < full
            && let Some(frontier) = &mut self.frontier
            && frontier.price().is_some_and(|price| is_last_resort || price < LAST_RESORT)
            && let Some((from, m)) = frontier.take(tree)
        {
            searches += self.follow(tree, from, m, &mut actions);
        }
        actions
    }

    /// Adds the actions that follow a move, and returns how many of them are searches.
    fn follow(&mut self, tree: &Tree, from: Id, m: Move, actions: &mut Vec<Action>) -> u32 {
        let (node, mut root) = (tree.node(from), tree.root_at(from));
        let is_taken = |m| self.frontier.as_ref().is_some_and(|it| it.is_taken(from, m));
        let stays_open =
            |edge: &Edge| edge.target == Target::Open && edge.m != m && !is_taken(edge.m);
        let has_more = || tree.unlisted(from, root.position()).iter().any(|&other| other != m);
        let widens = !node.edges.iter().any(stays_open) && has_more();

        root.play(Ply::Move(m));
        let key = self.identities.key(tree, Some((from, m)), &root);
        let m = move_text(m);
        let action = match (self.identities.find(key), root.result_by_rule()) {
            (Some(to), _) => Action::Link { from, m, to },
            (None, Some(result)) => Action::End { from, m, is_mate: result != Score::DRAW },
            (None, None) => {
                self.reserve(key);
                Action::Add { from, m }
            }
        };
        actions.push(action);
        actions.extend(widens.then_some(Action::Widen { at: from }));
        u32::from(action.is_search()) + u32::from(widens)
    }

    fn reserve(&mut self, key: Key) {
        self.identities.add(key, self.next);
        self.next += 1;
    }
}

fn is_followed(tree: &Tree, from: Id, m: Move) -> bool {
    tree.node(from).edge(m).is_some_and(|edge| edge.target != Target::Open)
}

/// How far the tree has the user's line, and the next named move to follow there.
fn next_named(tree: &Tree, aim: &Aim) -> (Id, Option<Move>) {
    let (at, rest) = tree.follow(&aim.line);
    let named = if rest.is_empty() { &aim.only[..] } else { &rest[..1] };
    // An open move goes last, so that no search is spent on finding the others.
    let waiting = named.iter().copied().filter(|&m| !is_followed(tree, at, m));
    (at, waiting.min_by_key(|&m| tree.node(at).edge(m).is_some()))
}
