//! Corrects each position's assessment by what the searches of its neighbours found.

use plygrid_model::{Line, Score};
use shakmaty::Move;

use super::{Aftermath, Assessment, pooling};
use crate::{Ply, move_text};

/// A move that gains this much on the engine's choice takes its place. It is in tenths of a point of
/// win percentage.
const DISCOVERY: i32 = 50;
/// The engine's own choice must gain this much for the later search to replace the earlier one.
const REVELATION: i32 = 120;
/// How many plies of the game can bear out a move that the engine dislikes.
const AFTERMATH: usize = 5;

/// `found` is of consecutive positions, and `plies` lead from each to the next. A position that is
/// `None` had one legal move, which is also its only line if the batch `has_lines`.
///
/// # Panics
/// If the last position is `None`, or one that is left by a pass.
pub fn look_back(
    found: Vec<Option<Assessment>>,
    plies: &[Ply],
    has_lines: bool,
) -> Vec<Assessment> {
    let mut game: Vec<Assessment> = Vec::with_capacity(found.len());
    for (index, own) in found.into_iter().enumerate().rev() {
        let played = game.last().and_then(|next| Some((plies[index].as_move()?, next)));
        game.push(match (own, played) {
            (Some(own), Some((played, next))) => own.or_better(played, next),
            (None, Some((played, next))) => Assessment::forced(played, next, has_lines),
            (own, None) => own.expect("a forced move leads to a position"),
        });
    }
    game.reverse();
    for (index, ply) in plies.iter().enumerate() {
        if let (Some(played), [this, next, ..]) = (ply.as_move(), &mut game[index..]) {
            next.inherit_mate(this, played);
        }
    }
    pooling::pool(&mut game, plies);
    for (index, &ply) in plies.iter().enumerate() {
        game[index].aftermath = aftermath(&game[index], ply, &game[index + 1..]);
    }
    game
}

fn aftermath(own: &Assessment, played: Ply, later: &[Assessment]) -> Option<Aftermath> {
    let scores = later.iter().take(AFTERMATH).map(|it| it.score).enumerate();
    let worst = scores.map(|(index, it)| if index.is_multiple_of(2) { -it } else { it }).min()?;
    Some(Aftermath { follows_the_line: own.is_first_choice(played), worst })
}

/// The line of the move `played`, which leads to `next`.
fn line_through(played: Move, next: &Assessment) -> Line {
    let pv = [&[move_text(played)], next.pv.as_slice()].concat();
    Line { score: next.score.before_move(), pv, wdl: next.wdl.map(|wdl| -wdl) }
}

impl Assessment {
    fn forced(played: Move, next: &Self, has_lines: bool) -> Self {
        let line = line_through(played, next);
        let [least, most] = next.opinions.map(Score::before_move);
        Self {
            wdl: line.wdl,
            lines: Vec::from_iter(has_lines.then(|| line.clone())),
            search: next.search,
            opinions: [most, least],
            is_forced: true,
            ..Self::new(line.score, line.pv)
        }
    }

    /// Makes the move `played` the best one if it has turned out far better than the engine's. A proof
    /// is not an opinion: a position is worth at least what the move played is.
    fn or_better(mut self, played: Move, next: &Self) -> Self {
        let score = next.score.before_move();
        let is_first_choice = self.is_first_choice(Ply::Move(played));
        let margin = if is_first_choice { REVELATION } else { DISCOVERY };
        let is_better =
            (score > self.score && score.is_proven()) || score.lead_over(self.score) >= margin;
        if is_better && !self.pv.is_empty() && !self.score.is_tablebase() {
            self.rival = if is_first_choice { self.rival } else { Some(self.score) };
            self.search = next.search.or(self.search);
            self.lead_with(line_through(played, next));
        }
        self
    }

    /// Takes over a mate that the search `before` it has found down the move that was `played`.
    fn inherit_mate(&mut self, before: &Self, played: Move) {
        let score = match before.score {
            // Other lines that escape the mate would contradict it.
            Score::Mate(moves) if self.lines.len() < 2 => Score::Mated(moves.saturating_sub(1)),
            Score::Mated(moves) => Score::Mate(moves),
            _ => return,
        };
        if let [first, pv @ ..] = &before.pv[..]
            && *first == move_text(played)
            && !(pv.is_empty() || self.pv.is_empty() || self.score.is_proven())
        {
            self.lead_with(Line { score, pv: pv.to_vec(), wdl: before.wdl.map(|wdl| -wdl) });
            self.search = before.search;
        }
    }

    fn lead_with(&mut self, best: Line) {
        let count = self.lines.len();
        self.lines.retain(|line| line.root_move() != best.root_move());
        self.lines.insert(0, best.clone());
        self.lines.truncate(count);
        self.opinions = [best.score; 2];
        (self.score, self.pv, self.wdl) = (best.score, best.pv, best.wdl);
    }
}
