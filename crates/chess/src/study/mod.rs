//! How one slot spends a run's nodes.
//!
//! Every position gets a first look. The run's reserve then goes where the review hangs on it: to the
//! `rivals` of a move that may deserve praise, and to a `second_look` at each move that stands
//! accused. Last, the `lines` that a verdict will show are made whole. The engine's hash is kept
//! throughout, and each step depends only on what the engine has answered before it.

mod lines;
mod rivals;
mod second_look;
#[cfg(test)]
mod tests;

use plygrid_model::{Evaluation, Finding, Limit, Nodes, Run, RunKind, Score, Search};
use shakmaty::{Move, Position};

use crate::{Ply, Root, RootError, move_text, resolve};

/// From this loss on, in tenths of a point of win percentage, a move may well end with a verdict.
pub const SUSPECT: i32 = 35;

/// One search that a study wants.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub root: &'a Root,
    pub limit: Limit,
    pub lines: usize,
    /// The root moves to choose from; empty means all.
    pub only: &'a [Move],
}

/// Carries out `run` with an engine that has just been cleared, and that `ask` consults.
pub fn study<E: From<RootError>>(
    run: &Run,
    ask: &mut dyn FnMut(Question) -> Result<Evaluation, E>,
) -> Result<Vec<Finding>, E> {
    let mut study =
        Study { run, ask, positions: Vec::with_capacity(run.searches.len()), spent: Nodes(0) };
    for search in &run.searches {
        study.first_look(search)?;
    }
    if let RunKind::Adaptive { reserve } = run.kind {
        study.look_for_rivals(reserve)?;
        study.look_again(reserve)?;
    }
    if run.kind != RunKind::Bare {
        study.complete_lines()?;
    }
    Ok(study.positions.into_iter().map(|studied| studied.finding).collect())
}

struct Study<'a, E> {
    run: &'a Run,
    ask: &'a mut dyn FnMut(Question) -> Result<Evaluation, E>,
    /// In the run's order: the game's next position comes just before each.
    positions: Vec<Studied>,
    /// Since the first looks.
    spent: Nodes,
}

/// A position of the run, and what is known of it so far.
struct Studied {
    root: Root,
    played: Option<Move>,
    sequel: Sequel,
    finding: Finding,
}

/// Where the score of the move played comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sequel {
    Unknown,
    /// The rules give the mover this.
    Settled(Score),
    /// From the position before this one, to which so many plies lead. All but the first are forced.
    Searched(u32),
}

impl Studied {
    fn score(&self) -> Score {
        self.finding.evaluation.best().score
    }

    fn is_first_choice(&self) -> bool {
        self.played.map(move_text) == Some(self.finding.evaluation.best().root_move())
    }
}

impl<E: From<RootError>> Study<'_, E> {
    fn first_look(&mut self, search: &Search) -> Result<(), E> {
        let root = Root::try_from(&search.position)?;
        let played = search.played.map(|text| resolve(root.position(), text));
        let played = played.transpose().map_err(RootError::from)?;
        let sequel = played.map_or(Sequel::Unknown, |played| self.sequel(&root, played));
        let only = search.only.iter().map(|&text| resolve(root.position(), text));
        let only = only.collect::<Result<Vec<_>, _>>().map_err(RootError::from)?;
        let question =
            Question { root: &root, limit: search.limit, lines: self.run.lines, only: &only };
        let finding = Finding::from((self.ask)(question)?);
        self.positions.push(Studied { root, played, sequel, finding });
        Ok(())
    }

    fn sequel(&self, root: &Root, played: Move) -> Sequel {
        /// Positions with a single legal move can follow each other for ever.
        const MOST_FORCED: u32 = 8;
        let next = self.positions.last().map(|next| next.root.position());
        let (mut root, mut m) = (root.clone(), played);
        for plies in 1..=MOST_FORCED {
            root.play(Ply::Move(m));
            let position = root.position();
            if next.is_some_and(|next| {
                next.board() == position.board() && next.turn() == position.turn()
            }) {
                return Sequel::Searched(plies);
            }
            match (root.final_result(), &position.legal_moves()[..]) {
                (Some(score), _) => return Sequel::Settled(plies_before(score, plies)),
                (None, &[forced]) => m = forced,
                _ => break,
            }
        }
        Sequel::Unknown
    }
}

impl<E> Study<'_, E> {
    /// Searches `root` on account of the position at `index`.
    fn search(&mut self, index: usize, question: Question) -> Result<Evaluation, E> {
        let found = (self.ask)(question)?;
        self.positions[index].finding.spent += found.nodes;
        self.spent += found.nodes;
        Ok(found)
    }

    /// What is left of `reserve`.
    fn left(&self, reserve: Nodes) -> u64 {
        reserve.0.saturating_sub(self.spent.0)
    }

    /// The score of the move played at a position, for its mover.
    fn played_score(&self, index: usize) -> Option<Score> {
        match self.positions[index].sequel {
            Sequel::Unknown => None,
            Sequel::Settled(score) => Some(score),
            Sequel::Searched(plies) => Some(plies_before(self.positions[index - 1].score(), plies)),
        }
    }

    /// What that move seems to lose, in tenths of a point of win percentage. The engine's own
    /// choice loses nothing.
    fn loss(&self, index: usize) -> Option<i32> {
        let studied = self.positions.get(index)?;
        if studied.is_first_choice() {
            return Some(0);
        }
        Some(studied.score().lead_over(self.played_score(index)?))
    }

    /// The position whose move leads to the one at `index`, if the run has it.
    fn previous(&self, index: usize) -> Option<usize> {
        Some(index + 1).filter(|&it| {
            self.positions.get(it).is_some_and(|it| matches!(it.sequel, Sequel::Searched(_)))
        })
    }
}

/// `score` as it stood so many plies earlier, for the side to move there.
fn plies_before(score: Score, plies: u32) -> Score {
    (0..plies).fold(score, |score, _| score.before_move())
}
