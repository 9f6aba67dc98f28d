//! Finds the material that a move loses or fails to win, where that accounts for its verdict.

use shakmaty::{Move, Position, Role};

use super::{Finding, Lines, quote, words};
use crate::review::accuracy::cp_loss;
use crate::tactics::{Combination, Theme, Trade, Turn, best_capture, is_exposed, value};

/// Material explains a loss only if each pawn's worth of it, up to a rook, costs at least so many
/// centipawns. What its owner gives up of his own accord may be a sound sacrifice, and must cost more.
const LEAST_FOR_A_PAWN: u32 = 35;
const LEAST_FOR_AN_OFFERED_PAWN: u32 = 100;

/// Material that the side which begins a line wins in it.
struct Haul {
    /// Up to the point at which it is won.
    line: Combination,
    trade: Trade,
}

/// What the side that begins a line has won, at a point where no capture is pending.
#[derive(Clone, Copy)]
struct Rest {
    plies: usize,
    trade: Trade,
}

impl Lines<'_> {
    /// The reason, and how many pawns' worth it is about.
    pub(super) fn material(&self) -> Option<(Finding, i32)> {
        let played = self.case.played;
        // To take back a piece is to win nothing.
        let taken = self.case.previous.filter(|m| m.to() == played.to()).and_then(|m| m.capture());
        let taken_back = played.capture().filter(|&back| taken.map(value) == Some(value(back)));
        let better = rests(&self.better, |moves| Trade::of(moves, taken_back));
        let refutation =
            rests(&self.refutation, |moves| -Trade::of(&[&[played], moves].concat(), taken_back));
        let end = |rests: &[Rest]| rests.last().map(|rest| rest.trade.gain());
        let (better_end, refutation_end) = (end(&better)?, end(&refutation)?);

        let lost =
            Haul::of(&self.refutation, &refutation).filter(|it| self.explains(it, better_end));
        let missed = Haul::of(&self.better, &better).filter(|it| {
            let has_taken_it =
                played.capture().is_some_and(|role| it.trade.won().first() == Some(&role));
            self.explains(it, refutation_end) && !has_taken_it
        });
        match (lost, missed) {
            (Some(lost), missed) if missed.as_ref().is_none_or(|it| it.size() <= lost.size()) => {
                Some(((lost.as_loss()?, lost.line.themes()), lost.size()))
            }
            (_, missed) => {
                let missed = missed?;
                Some(((missed.as_miss(self.case.previous)?, missed.line.themes()), missed.size()))
            }
        }
    }

    /// Whether the two lines differ by the `haul`, and their scores by about as much as it is worth.
    /// `other` is what the side that begins the other line wins there.
    fn explains(&self, haul: &Haul, other: i32) -> bool {
        let (before, after) = self.case.scores();
        let (cost, difference) = (cp_loss(before, after), haul.size() + other);
        let price = if haul.was_offered() { LEAST_FOR_AN_OFFERED_PAWN } else { LEAST_FOR_A_PAWN };
        let least = price * haul.size().min(value(Role::Rook)).unsigned_abs();
        // In an endgame a pawn can decide the game.
        let most = match difference {
            1 if !self.is_endgame() => 330,
            2 if !self.is_endgame() => 550,
            _ => u32::MAX,
        };
        difference >= (haul.size() - 1).max(1) && (least..=most).contains(&cost)
    }
}

impl Haul {
    /// The first of the `rests` at which a piece is won, or about as much as ever is. It must come by
    /// force, and the rest of the line must leave it so.
    fn of(line: &Combination, rests: &[Rest]) -> Option<Self> {
        let size = |rest: &Rest| rest.trade.gain();
        let most = rests.iter().filter(|rest| rest.is_forced(line)).map(size).max()?;
        let enough = if most <= 2 { most.max(1) } else { (most - 1).min(value(Role::Knight)) };
        let first = rests.iter().position(|rest| rest.is_forced(line) && size(rest) >= enough)?;
        let Rest { plies, trade } = rests[first];
        let lasts = rests[first..].iter().all(|rest| size(rest) >= (trade.gain() - 1).max(1));
        let mut line = line.clone();
        line.truncate(plies);
        lasts.then_some(Self { line, trade })
    }

    fn size(&self) -> i32 {
        self.trade.gain()
    }

    /// The ply at which the greatest piece is won. Earlier captures of such a piece may be trades.
    fn blow(&self) -> Option<usize> {
        let role = *self.trade.won().first()?;
        self.line
            .attackers_plies()
            .filter(|&ply| self.line.moves()[ply].capture() == Some(role))
            .last()
    }

    /// Whether that piece was safe, and went to where it is taken.
    fn was_offered(&self) -> bool {
        let offer = self
            .blow()
            .and_then(|ply| self.line.turn(ply.checked_sub(1)?).zip(self.line.turn(ply)));
        offer.is_some_and(|(Turn { before, played, .. }, blow)| {
            let was_safe = played.from().is_some_and(|from| !is_exposed(before.board(), from));
            played.to() == blow.played.to() && was_safe && !before.is_check()
        })
    }

    fn as_loss(&self) -> Option<String> {
        let Self { line, trade } = self;
        if trade.promoted > 0 {
            let ply = line.attackers_plies().find(|&ply| line.moves()[ply].is_promotion())?;
            return Some(format!("Lets a pawn promote: {}", quote(line, ply)));
        }
        let (lost, blow) = (words::trade(&trade.won(), &trade.lost())?, self.blow()?);
        let is_for_nothing = trade.lost().is_empty();
        let (sentence, ply) = match line.means(blow) {
            Some((Theme::HangingPiece, ply)) if is_for_nothing => (format!("Hangs {lost}"), ply),
            Some((Theme::TrappedPiece, ply)) if is_for_nothing => {
                (format!("Lets {lost} be trapped"), ply)
            }
            Some((theme, ply)) if let Some(means) = words::means(theme) => {
                (format!("Loses {lost} to {means}"), ply)
            }
            _ => (format!("Loses {lost}"), blow),
        };
        Some(format!("{sentence}: {}", quote(line, ply)))
    }

    /// `previous` is the opponent's move before the line.
    fn as_miss(&self, previous: Option<Move>) -> Option<String> {
        let Self { line, trade } = self;
        let effect = if trade.promoted > 0 {
            "promotes a pawn".to_owned()
        } else {
            let (won, blow) = (words::trade(&trade.won(), &trade.lost())?, self.blow()?);
            let is_answered = |m: Move| m.is_capture() && m.to() == line.moves()[blow].to();
            match line.means(blow).and_then(|(theme, _)| words::means(theme)) {
                _ if blow == 0 && previous.is_some_and(is_answered) => format!("takes back {won}"),
                Some(means) => format!("wins {won} with {means}"),
                None => format!("wins {won}"),
            }
        };
        Some(format!("Misses {}, which {effect}", quote(line, 0)))
    }
}

impl Rest {
    /// Whether it comes soon, and after few moves that neither capture nor check. Engines' lines win
    /// pawns in passing, so those must come sooner still.
    fn is_forced(self, line: &Combination) -> bool {
        let is_only_pawns =
            self.trade.promoted <= 0 && self.trade.won().iter().all(|&it| it == Role::Pawn);
        let (most_plies, most_quiet) = if is_only_pawns { (7, 1) } else { (10, 3) };
        let own = line.attackers_plies().take_while(|&ply| ply < self.plies);
        self.plies <= most_plies
            && own.filter(|&ply| line.turn(ply).is_some_and(is_quiet)).count() <= most_quiet
    }
}

/// The points of `line` at which the material can be counted, each with the `trade` of the moves so far.
fn rests(line: &Combination, trade: impl Fn(&[Move]) -> Trade) -> Vec<Rest> {
    let is_at_rest = |&plies: &usize| {
        let position = &line.positions()[plies];
        !position.is_check()
            && line.turn(plies).map_or_else(|| best_capture(position) == 0, is_quiet)
    };
    let rest = |plies| Rest { plies, trade: trade(&line.moves()[..plies]) };
    (1..=line.moves().len()).filter(is_at_rest).map(rest).collect()
}

fn is_quiet(turn: Turn) -> bool {
    !(turn.played.is_capture() || turn.played.is_promotion() || turn.after.is_check())
}
