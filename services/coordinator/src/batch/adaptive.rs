//! Puts a chess game in the terms of adaptive effort's decisions.

use plygrid_chess::review::Assessment;
use plygrid_chess::{Ply, Root, move_text};
use plygrid_model::Limit;
use plygrid_plan::{Outline, budgets, hindsight};
use shakmaty::{Position, Role};

/// Whether the game went on with the only legal move, so that the next position says it all.
pub(super) fn is_forced(root: &Root, played: Option<&Ply>) -> bool {
    matches!(played, Some(Ply::Move(_))) && root.position().legal_moves().len() == 1
}

/// The limit for each of the `open` positions among `roots`.
pub(super) fn limits(roots: &[Root], open: &[usize], mean: Limit) -> Vec<Limit> {
    let leads: Vec<_> = roots.iter().map(material_lead).collect();
    let outline = |&ply: &usize| Outline {
        move_number: roots[ply].position().fullmoves().get(),
        lasting_lead: leads[ply..].iter().take(3).copied().min().unwrap_or(0),
    };
    budgets(&open.iter().map(outline).collect::<Vec<_>>(), mean)
}

fn material_lead(root: &Root) -> u32 {
    let material = root.position().board().material().map(|men| {
        let worth = |role, pawns| pawns * u32::from(men[role]);
        worth(Role::Pawn, 1)
            + worth(Role::Knight, 3)
            + worth(Role::Bishop, 3)
            + worth(Role::Rook, 5)
            + worth(Role::Queen, 9)
    });
    material.white.abs_diff(material.black)
}

/// Goes back through a game, filling in forced positions and applying hindsight to the others.
pub(super) fn look_back(assessments: &mut [Option<Assessment>], plies: &[Ply]) {
    for (ply, played) in plies.iter().enumerate().rev() {
        let (Ply::Move(played), [this, Some(next), ..]) = (played, &mut assessments[ply..]) else {
            continue;
        };
        let (played, score) = (move_text(*played), next.score.before_move());
        match this {
            Some(own) => own.score = hindsight(own.score, score, own.pv.first() == Some(&played)),
            None => {
                *this = Some(Assessment { score, pv: [&[played], next.pv.as_slice()].concat() })
            }
        }
    }
}
