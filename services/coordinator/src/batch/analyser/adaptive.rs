//! Puts a chess game in the terms of adaptive effort's decisions.

use plygrid_chess::review::Assessment;
use plygrid_chess::{Ply, Root, move_text};
use plygrid_model::{Limit, Score};
use plygrid_plan::{Outline, budgets, foresight, hindsight};
use shakmaty::Position;

/// Whether the game went on with the only legal move, so that the next position says it all.
pub(super) fn is_forced(root: &Root, played: Option<&Ply>) -> bool {
    matches!(played, Some(Ply::Move(_))) && root.position().legal_moves().len() == 1
}

/// The limit for each of the `open` positions among `roots`, of which some `scores` are known
/// and the first are the `opening`.
pub(super) fn limits(
    roots: &[Root],
    scores: &[Option<Score>],
    open: &[usize],
    opening: usize,
    mean: Limit,
) -> Vec<Limit> {
    let outline = |(ply, root): (usize, &Root)| Outline {
        men: root.position().board().occupied().count() as u32,
        score: scores[ply],
        is_open: open.binary_search(&ply).is_ok(),
        is_opening: ply < opening,
    };
    budgets(&roots.iter().enumerate().map(outline).collect::<Vec<_>>(), mean)
}

/// Goes back through a game, filling in forced positions and applying hindsight to the others.
pub(super) fn look_back(assessments: &mut [Option<Assessment>], plies: &[Ply]) {
    let is_first_choice = |own: &Assessment, played| own.pv.first() == Some(&move_text(played));
    for (ply, &played) in plies.iter().enumerate().rev() {
        // A position without a line is settled by the rules.
        if let (Ply::Move(played), [Some(this), Some(next), ..]) = (played, &mut assessments[ply..])
            && is_first_choice(this, played)
            && !next.pv.is_empty()
        {
            next.score = foresight(next.score, -this.score);
        }
    }
    for (ply, &played) in plies.iter().enumerate().rev() {
        let (Ply::Move(played), [this, Some(next), ..]) = (played, &mut assessments[ply..]) else {
            continue;
        };
        let score = next.score.before_move();
        match this {
            Some(own) => own.score = hindsight(own.score, score, is_first_choice(own, played)),
            None => {
                let pv = [&[move_text(played)], next.pv.as_slice()].concat();
                *this = Some(Assessment { score, pv });
            }
        }
    }
}
