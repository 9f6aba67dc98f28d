//! Works out one puzzle's solution, a search at a time.

use plygrid_model::{Evaluation, Score};
use shakmaty::{Chess, Move, Position};

use super::{Puzzle, lead, themes};
use crate::{Ply, Root, to_fen, uci_text};

/// Lichess asks for 200 centipawns, a swing of 0.6 and a lead of 0.7, on a scale of centipawns that
/// is about half as large again as that of today's engines.
const WINNING: Score = Score::Cp(150);
const SWING: f64 = 0.45;
/// By so much a solver's move leads the second best, in winning chances. That must not win too.
const CLEAR: f64 = 0.45;
/// With less than this at the first look, the deep search is not worth its nodes.
const WORTH_CONFIRMING: f64 = 0.25;
const MOST_SOLVER_MOVES: usize = 8;

/// How hard a position is to be searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Care {
    /// As a position of the review was.
    Look,
    Confirm,
}

/// A search that a draft needs.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub root: &'a Root,
    pub care: Care,
    /// The position has at least so many legal moves.
    pub lines: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Solve(Care),
    Defend,
    Solved,
    Refuted,
}

/// A chance in a game, and as much of its solution as is known.
#[derive(Clone, Debug)]
pub struct Draft {
    ply: usize,
    /// The position before the opponent's move, and the solver's score there.
    start: Chess,
    before: Score,
    /// How the game went on after that move.
    played: Option<Move>,
    /// The opponent's move and the solution so far, and where they lead.
    moves: Vec<Move>,
    root: Root,
    /// How many of `moves` lead up to the last one that the solver had to find.
    solved: usize,
    /// Whether the first move is to lead to mate.
    promises_mate: bool,
    stage: Stage,
}

impl Draft {
    pub(super) fn new(
        ply: usize,
        root: Root,
        invitation: Move,
        before: Score,
        played: Option<Move>,
    ) -> Self {
        let mut draft = Self {
            ply,
            start: root.position().clone(),
            before,
            played,
            moves: Vec::new(),
            root,
            solved: 0,
            promises_mate: false,
            stage: Stage::Refuted,
        };
        draft.play(invitation);
        draft
    }

    pub(super) fn root(&self) -> &Root {
        &self.root
    }

    pub(super) fn begun(mut self) -> Self {
        self.stage = self.solver_turn();
        self
    }

    /// `None` once it is finished.
    pub fn question(&self) -> Option<Question<'_>> {
        let (care, lines) = match self.stage {
            Stage::Solve(care) => (care, 2),
            Stage::Defend => (Care::Look, 1),
            Stage::Solved | Stage::Refuted => return None,
        };
        Some(Question { root: &self.root, care, lines })
    }

    /// Takes what the engine has found for [`Self::question`], with as many lines as that asked for.
    pub fn answer(&mut self, found: &Evaluation) {
        let line = self.root.legal_prefix(&found.best().pv);
        self.stage = match (self.stage, &found.lines[..], &line[..]) {
            (Stage::Defend, _, &[reply, ..]) => self.defend(Some(reply)),
            (Stage::Solve(Care::Look), [best, second, ..], _) => {
                let is_promising = lead(best.score, second.score) >= WORTH_CONFIRMING;
                if is_promising { Stage::Solve(Care::Confirm) } else { self.no_only_move() }
            }
            (Stage::Solve(Care::Confirm), [best, second, ..], &[m, ..]) => {
                self.confirm(best.score, second.score, m, line.get(1).copied())
            }
            _ => Stage::Refuted,
        };
    }

    fn confirm(&mut self, best: Score, second: Score, m: Move, reply: Option<Move>) -> Stage {
        let (is_first, is_mate) = (self.moves.len() == 1, matches!(best, Score::Mate(_)));
        if best < WINNING || (is_first && !is_mate && lead(best, self.before) < SWING) {
            return Stage::Refuted;
        }
        if lead(best, second) < CLEAR || second >= WINNING {
            return self.no_only_move();
        }
        self.promises_mate |= is_first && is_mate;
        self.play(m);
        self.solved = self.moves.len();
        self.defend(reply)
    }

    /// The solution ends before this position.
    fn no_only_move(&self) -> Stage {
        // To win something in one move is no exercise.
        if self.promises_mate || self.solved < 4 { Stage::Refuted } else { Stage::Solved }
    }

    fn defend(&mut self, reply: Option<Move>) -> Stage {
        match (reply, &self.root.position().legal_moves()[..]) {
            (_, []) => Stage::Refuted,
            (Some(reply), _) | (None, &[reply]) => {
                self.play(reply);
                self.solver_turn()
            }
            (None, _) => Stage::Defend,
        }
    }

    fn solver_turn(&mut self) -> Stage {
        let legal = self.root.position().legal_moves();
        let mates = |&m: &Move| {
            let mut after = self.root.position().clone();
            after.play_unchecked(m);
            after.is_checkmate()
        };
        // Any mate in one is right, so the game's own comes first.
        let own = self.played.filter(|m| self.moves.len() == 1 && legal.contains(m));
        if let Some(mate) = own.into_iter().chain(legal.iter().copied()).find(mates) {
            self.play(mate);
            self.solved = self.moves.len();
            return Stage::Solved;
        }
        let is_repeated = self.moves.len() > 1 && self.root.has_repeated();
        match legal[..] {
            _ if is_repeated || self.root.result_by_rule().is_some() => Stage::Refuted,
            _ if self.moves.len() > 2 * MOST_SOLVER_MOVES => self.no_only_move(),
            [forced] => {
                self.play(forced);
                self.defend(None)
            }
            _ => Stage::Solve(Care::Look),
        }
    }

    fn play(&mut self, m: Move) {
        self.root.play(Ply::Move(m));
        self.moves.push(m);
    }

    pub(super) fn into_puzzle(self) -> Option<Puzzle> {
        let moves = &self.moves[..self.solved];
        let mode = self.start.castles().mode();
        (self.stage == Stage::Solved).then(|| Puzzle {
            ply: self.ply,
            fen: to_fen(&self.start),
            moves: moves.iter().map(|&m| uci_text(m, mode)).collect(),
            themes: themes(&self.start, moves).into_iter().map(str::to_owned).collect(),
            was_found: self.played == Some(moves[1]),
        })
    }
}
