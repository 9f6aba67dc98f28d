//! Exhaustive search with four values: win, draw, loss, and unknown past the depth limit.
//!
//! A value is known if it is the same whoever wins the games that the limit cuts off. Every node
//! therefore has two numbers, one for each case, and alpha-beta bounds each of them.

use plygrid_model::{Code, Value};

use crate::{Game, Prior, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Minimax {
    /// In plies.
    pub depth: u32,
    /// Whether to leave out, by alpha-beta, what cannot change the value.
    pub pruning: bool,
}

/// For the side to move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solved {
    pub value: Value,
    pub line: Vec<Code>,
    pub nodes: u64,
    /// The nodes at which the game was over.
    pub games: u64,
}

/// The least and the most that the side to move gets: -1, 0 or 1.
type Span = [i32; 2];

fn flipped([least, most]: Span) -> Span {
    [-most, -least]
}

fn larger(one: Span, other: Span) -> Span {
    [one[0].max(other[0]), one[1].max(other[1])]
}

/// Each move and its position, in the order in which people would look at them.
fn endings_first<G: Game>(game: &G, moves: &[Prior]) -> Vec<(Code, G)> {
    let mut children: Vec<_> = moves.iter().map(|prior| (prior.code, game.clone())).collect();
    children.iter_mut().for_each(|(code, next)| next.play(*code));
    let mut replies = Vec::new();
    children.sort_by_cached_key(|(_, next)| {
        replies.clear();
        next.moves(&mut replies);
        !replies.is_empty()
    });
    children
}

impl Minimax {
    pub fn solve<G: Game>(self, game: &G) -> Solved {
        let mut solved = Solved { value: Value::Unknown, line: Vec::new(), nodes: 0, games: 0 };
        let ([least, most], line) = self.search(game, [-1; 2], [1; 2], &mut solved);
        let value = if least == most { Value::of_margin(least) } else { Value::Unknown };
        Solved { value, line, ..solved }
    }

    fn search<G: Game>(
        self,
        game: &G,
        alpha: Span,
        beta: Span,
        counts: &mut Solved,
    ) -> (Span, Vec<Code>) {
        counts.nodes += 1;
        let mut moves = Vec::new();
        game.moves(&mut moves);
        if moves.is_empty() {
            counts.games += 1;
            let margin = game.clone().play_out(&mut Rng::from_words([]), &mut Vec::new());
            return ([margin.signum(); 2], Vec::new());
        }
        let Some(depth) = self.depth.checked_sub(1) else { return ([-1, 1], Vec::new()) };
        let (mut best, mut line) = ([-2; 2], Vec::new());
        for (code, next) in endings_first(game, &moves) {
            let (span, reply) = Self { depth, ..self }.search(
                &next,
                flipped(beta),
                flipped(larger(alpha, best)),
                counts,
            );
            if flipped(span) > best {
                line = [vec![code], reply].concat();
            }
            best = larger(best, flipped(span));
            if self.pruning && best[0] >= beta[0] && best[1] >= beta[1] {
                break;
            }
        }
        (best, line)
    }
}
