//! One game's way through the tree.

use plygrid_chess::review::Review;
use plygrid_chess::{Mainline, resolve, side_to_move};
use plygrid_model::Side;
use plygrid_records::{GameResult, Tagged};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Move, Position};

use super::Scope;
use super::counts::Figures;

/// A position may be reached so many plies later than on the shortest way, by a loss of time.
const SLACK: usize = 12;

/// A move in a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub position: i64,
    /// 0 where the game ends.
    pub code: u16,
}

impl Edge {
    pub fn new(position: &Chess, played: Option<Move>) -> Self {
        let Zobrist64(hash) = position.zobrist_hash(EnPassantMode::Legal);
        Self { position: hash.cast_signed(), code: played.map_or(0, code) }
    }
}

pub(super) fn code(m: Move) -> u16 {
    let (from, promotion) = (m.from().map_or(0, u16::from), m.promotion().map_or(0, u16::from));
    promotion << 12 | from << 6 | u16::from(m.to())
}

/// What a game adds to each of its first moves, with the move's ply from 1.
#[derive(Debug)]
pub(crate) struct Walk(pub Vec<(Edge, usize, Figures)>);

impl Walk {
    pub fn new(tags: &dyn Tagged, game: &Mainline, review: Option<&Review>, scope: &Scope) -> Self {
        let root = Edge::new(scope.line.end().position(), None).position;
        let men = scope.line.end().position().board().occupied().count();
        let mut end = scope.line.plies().len() + scope.depth + SLACK;
        let (result, ratings) = (tags.result(), tags.ratings());
        let of_game = Figures {
            games: 1,
            white: (result == Some(GameResult::Win(Side::White))).into(),
            draws: (result == Some(GameResult::Draw)).into(),
            black: (result == Some(GameResult::Win(Side::Black))).into(),
            last_played: tags.date(),
            ..Figures::default()
        };
        let mut steps: Vec<(Edge, usize, Figures)> = Vec::new();
        for (ply, position) in game.positions().enumerate() {
            // Until it has too few men, the game may yet come to the first position.
            if ply >= end && position.board().occupied().count() < men {
                break;
            }
            let edge = Edge::new(&position, game.plies().get(ply).and_then(|it| it.as_move()));
            // A game counts once in a position, however often it comes back.
            if (ply >= end && edge.position != root)
                || steps.iter().any(|it| it.0.position == edge.position)
            {
                continue;
            }
            if edge.position == root {
                end = end.max(ply + scope.depth + SLACK);
            }
            let rating = ratings[scope.player.map_or(side_to_move(&position), |it| !it) as usize];
            let mut figures = of_game;
            (figures.rated, figures.ratings) =
                (rating.is_some().into(), rating.unwrap_or(0).into());
            if let Some(played) = review.and_then(|it| it.moves.get(ply.checked_sub(it.skipped)?))
                && let Some(eval) = played.eval
            {
                let better = played.pv.first().and_then(|&best| resolve(&position, best).ok());
                figures.analysed = 1;
                figures.evals = eval.seen_by(Side::White).clamped().into();
                figures.losses = (10.0 * played.loss).round() as u64;
                figures.errors = played.verdict.is_some().into();
                figures.better = better.map_or(0, code);
            }
            steps.push((edge, ply + 1, figures));
        }
        Self(steps)
    }
}
