//! The means by which a line wins material: forks, pins, skewers and the like.
//!
//! Each test is about one of the attacker's plies. The definitions follow the tags of Lichess's
//! puzzles, against which docs/benchmarks.md measures them.

use shakmaty::{Bitboard, Board, Move, Position, Role, Square, attacks};

use super::combination::Turn;
use super::material::balance;
use super::safety::{attackers, is_exposed, is_loose, is_trapped, pinner};
use super::{Combination, Theme, value};

type Test = fn(&Combination, usize) -> bool;

const TESTS: [(Theme, Test); 11] = [
    (Theme::Attraction, attracts),
    (Theme::Deflection, takes_after_a_deflection),
    (Theme::DiscoveredAttack, |line, ply| {
        uncovers_check(line, ply) || takes_along_an_uncovered_line(line, ply)
    }),
    (Theme::DoubleCheck, gives_double_check),
    (Theme::Fork, |line, ply| forked(line, ply).any()),
    (Theme::HangingPiece, takes_a_loose_piece),
    (Theme::Pin, |line, ply| pinned(line, ply).any()),
    (Theme::Promotion, |line, ply| line.moves()[ply].is_promotion()),
    (Theme::Sacrifice, stays_material_down),
    (Theme::Skewer, takes_behind_a_skewer),
    (Theme::TrappedPiece, takes_a_trapped_piece),
];

pub(super) fn themes(line: &Combination) -> Vec<Theme> {
    let shows = |test: Test| line.attackers_plies().any(|ply| test(line, ply));
    TESTS.into_iter().filter(|&(_, test)| shows(test)).map(|(theme, _)| theme).collect()
}

impl Combination {
    /// The theme to which the attacker owes his capture at `ply`, and the ply that sets it up.
    pub(crate) fn means(&self, ply: usize) -> Option<(Theme, usize)> {
        let Some(setup) = ply.checked_sub(2) else {
            return takes_a_loose_piece(self, ply).then_some((Theme::HangingPiece, ply));
        };
        let [first, _, capture] = self.follow_up(ply)?;
        let square = capture.played.to();
        let is_same_piece = capture.played.from() == Some(first.played.to());
        let means = [
            (Theme::DoubleCheck, gives_double_check(self, setup) && is_same_piece),
            (Theme::DiscoveredAttack, uncovers_check(self, setup) && is_same_piece),
            (Theme::DiscoveredAttack, takes_along_an_uncovered_line(self, ply)),
            (Theme::Skewer, takes_behind_a_skewer(self, ply)),
            (Theme::Fork, forked(self, setup).contains(square) && is_same_piece),
            (Theme::Pin, pinned(self, setup).contains(square)),
            (Theme::TrappedPiece, takes_a_trapped_piece(self, ply)),
            (Theme::Deflection, takes_after_a_deflection(self, ply)),
        ];
        means.into_iter().find(|&(_, holds)| holds).map(|(theme, _)| (theme, setup))
    }
}

/// The value of what stands on `square`.
fn worth(board: &Board, square: Square) -> i32 {
    board.role_at(square).map_or(0, value)
}

/// The squares that a move passes over.
fn path(m: Move) -> Bitboard {
    m.from().map_or(Bitboard::EMPTY, |from| attacks::between(from, m.to()))
}

fn leaves(m: Move, squares: Bitboard) -> bool {
    m.from().is_some_and(|from| squares.contains(from))
}

/// The pieces that the move attacks with gain from a safe square, if there are two or more and the
/// line goes on.
fn forked(line: &Combination, ply: usize) -> Bitboard {
    let Some([Turn { played, after, .. }, ..]) = line.follow_up(ply + 2) else {
        return Bitboard::EMPTY;
    };
    let (board, post) = (after.board(), played.to());
    if played.role() == Role::King || is_exposed(board, post) {
        return Bitboard::EMPTY;
    }
    let is_prey = |&square: &Square| {
        worth(board, square) > value(played.role())
            || (is_loose(board, square) && !board.attacks_from(square).contains(post))
    };
    let attacked = board.attacks_from(post) & after.us() & !board.pawns();
    let prey: Bitboard = attacked.into_iter().filter(is_prey).collect();
    if prey.more_than_one() { prey } else { Bitboard::EMPTY }
}

/// The pieces that a pin keeps from fleeing, or from making a capture that they would like.
fn pinned(line: &Combination, ply: usize) -> Bitboard {
    let position = &line.positions()[ply + 1];
    let board = position.board();
    let is_hindered = |&square: &Square| {
        let Some(pinner) = pinner(board, square) else { return false };
        let off_the_pin = !attacks::ray(square, pinner);
        let reach = board.attacks_from(square);
        let is_tempting = |prey| worth(board, prey) > worth(board, square) || is_loose(board, prey);
        let would_flee = worth(board, square) > worth(board, pinner)
            || (is_loose(board, square)
                && !reach.contains(pinner)
                && (unpinned_moves(board, square) & off_the_pin).any());
        would_flee || (reach & position.them() & off_the_pin).into_iter().any(is_tempting)
    };
    position.us().into_iter().filter(is_hindered).collect()
}

/// Where the piece on `square` could go but for its king.
fn unpinned_moves(board: &Board, square: Square) -> Bitboard {
    let Some(piece) = board.piece_at(square) else { return Bitboard::EMPTY };
    let reach = board.attacks_from(square) & !board.by_color(piece.color);
    if piece.role != Role::Pawn {
        return reach;
    }
    let ahead = Bitboard::from(square).shift(piece.color.fold_wb(8, -8));
    (reach & board.occupied()) | (ahead & !board.occupied())
}

fn gives_double_check(line: &Combination, ply: usize) -> bool {
    line.positions()[ply + 1].checkers().more_than_one()
}

/// A double check is a theme of its own.
fn uncovers_check(line: &Combination, ply: usize) -> bool {
    let (played, checkers) = (line.moves()[ply], line.positions()[ply + 1].checkers());
    checkers.any() && !checkers.contains(played.to()) && !played.is_castle()
}

/// The attacker's last move got out of this capture's way, and the victim was there already.
fn takes_along_an_uncovered_line(line: &Combination, ply: usize) -> bool {
    line.follow_up(ply).map(|turns| turns.map(|turn| turn.played)).is_some_and(
        |[first, reply, capture]| {
            capture.is_capture()
                && leaves(first, path(capture))
                && !first.is_castle()
                && capture.from() != Some(first.to())
                && ![first.to(), reply.to()].contains(&capture.to())
        },
    )
}

/// A greater piece has stepped out of this capture's way.
fn takes_behind_a_skewer(line: &Combination, ply: usize) -> bool {
    line.follow_up(ply).is_some_and(|[_, reply, capture]| {
        let square = capture.played.to();
        capture.played.capture().is_some_and(|victim| value(victim) < value(reply.played.role()))
            && leaves(reply.played, path(capture.played))
            && reply.played.to() != square
            && is_exposed(capture.before.board(), square)
            && !capture.after.is_checkmate()
    })
}

fn takes_a_trapped_piece(line: &Combination, ply: usize) -> bool {
    line.follow_up(ply).is_some_and(|[_, reply, capture]| {
        let has_run = reply.played.to() == capture.played.to();
        let home = if has_run { reply.played.from() } else { Some(capture.played.to()) };
        capture.played.is_capture() && home.is_some_and(|home| is_trapped(reply.before, home))
    })
}

/// The line's first move takes an undefended piece, not in return for one, and keeps the gain.
fn takes_a_loose_piece(line: &Combination, ply: usize) -> bool {
    let Some(Turn { before, played, after }) = line.turn(ply).filter(|_| ply == 0) else {
        return false;
    };
    let Some(victim) = played.capture().filter(|&victim| victim != Role::Pawn) else {
        return false;
    };
    let has_traded =
        |m: Move| m.to() == played.to() && m.capture().map_or(0, value) >= value(victim);
    let lead = |position| balance(position, line.attacker());
    is_loose(before.board(), played.to())
        && !line.invitation.is_some_and(has_traded)
        && line.turn(2).is_none_or(|next| lead(next.after) >= lead(after))
}

/// The attacker has moved again, and still has two pawns' worth less than he began with.
fn stays_material_down(line: &Combination, ply: usize) -> bool {
    let lead = |plies: usize| balance(&line.positions()[plies], line.attacker());
    let defender_promotes = || line.moves().iter().skip(1).step_by(2).any(|m| m.is_promotion());
    ply > 0 && lead(ply + 1) <= lead(0) - 2 && !defender_promotes()
}

/// The king, queen or rook took what was offered, and this move attacks it there. Unless it is the
/// king, it is then captured.
fn attracts(line: &Combination, ply: usize) -> bool {
    line.follow_up(ply).is_some_and(|[offer, reply, attack]| {
        let square = offer.played.to();
        let is_taken = line.moves().get(ply + 2).is_some_and(|m| m.to() == square);
        let is_lured = match reply.played.role() {
            Role::King => true,
            Role::Queen | Role::Rook => is_taken,
            _ => false,
        };
        is_lured
            && reply.played.to() == square
            && attackers(attack.after.board(), square, line.attacker()).contains(attack.played.to())
    })
}

/// A check or an offer has drawn a defender from the square where this move captures or promotes.
fn takes_after_a_deflection(line: &Combination, ply: usize) -> bool {
    line.follow_up(ply).is_some_and(|[lure, reply, blow]| {
        let (square, Some(post)) = (blow.played.to(), reply.played.from()) else { return false };
        let guarded = reply.before.board().attacks_from(post);
        let stopped_the_pawn = blow.played.is_promotion()
            && post.file() == square.file()
            && leaves(blow.played, guarded);
        let needed_no_help = blow.played.capture().map_or(0, value) > value(blow.played.role());
        let was_a_trade = lure.played.capture().map_or(0, value) >= value(lure.played.role());
        (blow.played.is_capture() || blow.played.is_promotion())
            && (reply.played.to() == lure.played.to() || lure.after.is_check())
            && (guarded.contains(square) || stopped_the_pawn)
            && !reply.after.board().attacks_from(reply.played.to()).contains(square)
            && ![lure.played.to(), reply.played.to()].contains(&square)
            && !needed_no_help
            && !was_a_trade
    })
}
