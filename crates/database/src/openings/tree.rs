//! The tree as it is shown: the most played moves first, and each position once.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io;

use plygrid_chess::{Ply, numbered, side_to_move, to_fen, uci_text};
use plygrid_model::{MoveText, Score, Side, WhiteScore};
use serde::Serialize;
use shakmaty::{Chess, Move, Position};
use utoipa::ToSchema;

use super::counts::Figures;
use super::walk::code;
use super::{Counts, Edge, Scope};
use crate::report::Place;
use crate::to_one_decimal;

/// With more moves, the rarest lines end sooner.
const MOST_MOVES: usize = 100_000;

#[derive(Debug, Serialize, ToSchema)]
pub struct OpeningTree {
    pub fen: String,
    /// Those that come to the position, with their results.
    pub games: u64,
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    /// Whether some lines end early because the tree is full.
    pub truncated: bool,
    /// The games that were left out because they cannot be read to their end.
    pub rejected: u64,
    pub moves: Vec<Branch>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = OpeningBranch)]
pub struct Branch {
    pub san: String,
    #[schema(value_type = String)]
    pub uci: MoveText,
    /// After the move.
    pub fen: String,
    pub games: u64,
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    /// The points of the side that makes the move.
    pub score: f64,
    /// That side's mean, or in a player's tree the opponents'.
    pub rating: Option<u64>,
    pub last_played: Option<String>,
    /// The games that have an evaluation after the move, and the means over those.
    pub analysed: u64,
    pub eval: Option<WhiteScore>,
    pub loss: Option<f64>,
    /// The games in which the move has a verdict, and a better move in SAN.
    pub errors: u64,
    pub better: Option<String>,
    /// The line under which the position after the move has its moves, if that is another one.
    pub transposes_to: Option<String>,
    /// In a report, where the games have it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<[u64; 2]>)]
    pub places: Vec<Place>,
    #[schema(no_recursion)]
    pub moves: Vec<Branch>,
    #[serde(skip)]
    pub(crate) played: Move,
    #[serde(skip)]
    pub(crate) edge: Edge,
}

/// For each position that is shown, by its hash, the line that it stands under and its moves.
type Shown = HashMap<i64, (Vec<Move>, Vec<(Move, Figures)>)>;

fn hash(position: &Chess) -> i64 {
    Edge::new(position, None).position
}

fn after(position: &Chess, m: Move) -> Chess {
    let mut after = position.clone();
    after.play_unchecked(m);
    after
}

impl OpeningTree {
    pub(crate) fn new(counts: &mut Counts, scope: &Scope, rejected: u64) -> io::Result<Self> {
        let root = scope.line.end().position().clone();
        let (mut shown, mut size) = (Shown::new(), 0);
        let (mut lines, mut most_played) = (vec![Vec::new()], BinaryHeap::from([(0, Reverse(0))]));
        while size < MOST_MOVES
            && let Some((_, Reverse(next))) = most_played.pop()
        {
            let line: Vec<Move> = std::mem::take(&mut lines[next]);
            let position = line.iter().fold(root.clone(), |position, &m| after(&position, m));
            if shown.contains_key(&hash(&position)) {
                continue;
            }
            let counted = counts.moves_in(hash(&position))?;
            let legal = position.legal_moves().into_iter();
            let mut moves =
                Vec::from_iter(legal.filter_map(|m| Some((m, *counted.get(&code(m))?))));
            moves.retain(|(_, figures)| line.is_empty() || figures.games >= scope.min_games);
            moves.sort_by_key(|&(m, figures)| (Reverse(figures.games), code(m)));
            for &(m, Figures { games, .. }) in &moves {
                if games >= scope.min_games && line.len() + 1 < scope.depth {
                    most_played.push((games, Reverse(lines.len())));
                    lines.push([&line[..], &[m]].concat());
                }
            }
            size += moves.len();
            shown.insert(hash(&position), (line, moves));
        }
        let mut all = Figures::default();
        counts.moves_in(hash(&root))?.into_values().for_each(|figures| all += figures);
        let Figures { games, white, draws, black, .. } = all;
        let (fen, truncated) = (to_fen(&root), !most_played.is_empty());
        Ok(Self {
            fen,
            games,
            white,
            draws,
            black,
            truncated,
            rejected,
            moves: branches(&shown, &root, &root),
        })
    }

    /// The moves that have a verdict at least twice and in half of their analysed games, each after
    /// its line. The costliest come first.
    pub fn going_wrong(&self, scope: &Scope) -> Vec<(String, &Branch)> {
        let root = scope.line.end().position().clone();
        let (mut found, mut open) = (Vec::new(), vec![(Vec::new(), &self.moves)]);
        while let Some((line, moves)) = open.pop() {
            let mover =
                if line.len() % 2 == 0 { side_to_move(&root) } else { !side_to_move(&root) };
            for branch in moves {
                let line: Vec<Move> = [&line[..], &[branch.played]].concat();
                if branch.goes_wrong() && scope.player.is_none_or(|player| player == mover) {
                    found.push((numbered(&root, &line), branch));
                }
                open.push((line, &branch.moves));
            }
        }
        let cost = |branch: &Branch| branch.analysed as f64 * branch.loss.unwrap_or(0.0);
        found.sort_by(|one, other| cost(other.1).total_cmp(&cost(one.1)));
        found
    }
}

fn branches(shown: &Shown, root: &Chess, position: &Chess) -> Vec<Branch> {
    let (line, moves) = &shown[&hash(position)];
    let branch = |&(m, figures): &(Move, Figures)| {
        let (mut branch, next) = (Branch::new(position, m, figures), after(position, m));
        match shown.get(&hash(&next)) {
            Some((its, _)) if its.split_last() == Some((&m, line)) => {
                branch.moves = branches(shown, root, &next);
            }
            Some((its, moves)) if !moves.is_empty() => {
                branch.transposes_to = Some(numbered(root, its))
            }
            _ => {}
        }
        branch
    };
    moves.iter().map(branch).collect()
}

impl Branch {
    fn new(position: &Chess, played: Move, figures: Figures) -> Self {
        let Figures { games, white, draws, black, rated, analysed, errors, .. } = figures;
        let mean = |sum: f64| (analysed > 0).then(|| sum / analysed as f64);
        let san = |m| Ply::Move(m).san(position);
        let better = position.legal_moves().into_iter().find(|&m| code(m) == figures.better);
        Self {
            san: san(played),
            uci: uci_text(played, position.castles().mode()),
            fen: to_fen(&after(position, played)),
            games,
            white,
            draws,
            black,
            score: position.turn().fold_wb(white, black) as f64 + draws as f64 / 2.0,
            rating: (figures.ratings + rated / 2).checked_div(rated),
            last_played: figures.last_played.map(|date| date.to_string()),
            analysed,
            eval: mean(figures.evals as f64).map(|cp| Score::Cp(cp.round() as i32).of(Side::White)),
            loss: mean(figures.losses as f64 / 10.0).map(to_one_decimal),
            errors,
            better: better.map(san),
            transposes_to: None,
            places: Vec::new(),
            moves: Vec::new(),
            played,
            edge: Edge::new(position, Some(played)),
        }
    }

    pub fn goes_wrong(&self) -> bool {
        self.errors >= 2 && 2 * self.errors >= self.analysed
    }

    /// The share of the points that `side` has made, if any game is finished.
    pub fn share_of(&self, side: Side) -> Option<f64> {
        let wins = if side == Side::White { self.white } else { self.black };
        let finished = self.white + self.draws + self.black;
        (finished > 0).then(|| (wins as f64 + self.draws as f64 / 2.0) / finished as f64)
    }
}
