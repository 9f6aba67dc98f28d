//! Hands out a position's moves, likeliest best first, generating each stage only when it is reached.

use arrayvec::ArrayVec;

use super::Tuning;
use super::history::{History, Setting};
use crate::board::{Board, Kind, MAX_MOVES, Move, Targets};

/// Which moves the search still wants. Each includes the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    SoundCaptures,
    CapturesAndChecks,
    All,
}

#[derive(Clone, Copy)]
enum Stage {
    Hashed,
    ListNoisy,
    Noisy,
    Killer(usize),
    ListQuiet,
    Quiet,
    Unsound,
}

pub struct Picker {
    pub wanted: Wanted,
    stage: Stage,
    hashed: Option<Move>,
    killers: [Option<Move>; 2],
    setting: Setting,
    /// A rank in the high half and a move in the low half, so that the greatest is the best.
    ranked: ArrayVec<i32, MAX_MOVES>,
    unsound: ArrayVec<Move, MAX_MOVES>,
}

impl Picker {
    #[inline(always)]
    pub fn new(
        wanted: Wanted,
        hashed: Option<Move>,
        killers: [Option<Move>; 2],
        setting: Setting,
    ) -> Self {
        let (ranked, unsound) = (ArrayVec::new(), ArrayVec::new());
        Self { wanted, stage: Stage::Hashed, hashed, killers, setting, ranked, unsound }
    }

    /// One that knows nothing of the line that led here.
    #[inline(always)]
    pub fn plain(wanted: Wanted, hashed: Option<Move>) -> Self {
        Self::new(wanted, hashed, [None; 2], Setting::default())
    }

    /// Whether the last move was a capture that loses material, or an underpromotion.
    pub fn is_at_unsound(&self) -> bool {
        matches!(self.stage, Stage::Unsound)
    }

    /// The next legal move.
    #[inline(always)]
    pub fn next(&mut self, board: &Board, history: &History, tuning: &Tuning) -> Option<Move> {
        loop {
            let candidate = match self.stage {
                Stage::Hashed => {
                    self.stage = Stage::ListNoisy;
                    self.hashed.filter(|&m| board.is_candidate(m))
                }
                Stage::ListNoisy => {
                    self.stage = Stage::Noisy;
                    board.noisy_moves(|m| {
                        self.push(
                            m,
                            noisy_rank(board, m) + history.of_noisy(board, m, self.setting) / 2,
                        )
                    });
                    None
                }
                Stage::Noisy => match self.pop_best() {
                    Some(m) if Some(m) == self.hashed => None,
                    Some(m) if !self.is_sound(board, history, m) => {
                        self.unsound.push(m);
                        None
                    }
                    None if self.wanted == Wanted::SoundCaptures => return None,
                    None => {
                        self.stage = Stage::Killer(0);
                        self.unsound.reverse();
                        None
                    }
                    sound => sound,
                },
                Stage::Killer(index) => {
                    self.stage = if index == 0 { Stage::Killer(1) } else { Stage::ListQuiet };
                    let killer = self.killers[index].filter(|&m| Some(m) != self.hashed);
                    killer.filter(|&m| board.is_quiet(m) && board.is_candidate(m))
                }
                Stage::ListQuiet => {
                    self.stage = Stage::Quiet;
                    self.list_quiet(board, history, tuning);
                    None
                }
                Stage::Quiet => match self.pop_best() {
                    None => {
                        self.stage = Stage::Unsound;
                        None
                    }
                    m => m.filter(|_| m != self.hashed && !self.killers.contains(&m)),
                },
                Stage::Unsound => Some(self.unsound.pop()?),
            };
            if candidate.is_some_and(|m| board.is_safe(m)) {
                return candidate;
            }
        }
    }

    /// Gives up the quiet moves that are left, except for direct checks.
    pub fn skip_quiet(&mut self, board: &Board) {
        if self.wanted == Wanted::All && matches!(self.stage, Stage::Quiet) {
            let checks = board.checking_squares();
            self.ranked.retain(|ranked| {
                Move::from_bits(*ranked as u16)
                    .is_some_and(|m| checks.of(board.mover(m)).contains(m.to()))
            });
        }
        self.wanted = Wanted::CapturesAndChecks;
    }

    /// Unless only sound ones are wanted, a capture that has done well elsewhere may lose a little.
    #[inline(always)]
    fn is_sound(&self, board: &Board, history: &History, m: Move) -> bool {
        let is_strict = self.wanted == Wanted::SoundCaptures;
        let credit = if is_strict { 0 } else { history.of_noisy(board, m, self.setting) / 64 };
        !m.is_underpromotion() && board.wins_at_least(m, -credit.max(0))
    }

    #[inline(always)]
    fn list_quiet(&mut self, board: &Board, history: &History, tuning: &Tuning) {
        let checks = board.checking_squares();
        let targets = if self.wanted == Wanted::All { &Targets::ALL } else { &checks };
        board.quiet_moves(targets, |m| {
            let role = board.mover(m);
            let threats = self.setting.threats.to(role);
            let flight =
                i32::from(threats.contains(m.from())) - i32::from(threats.contains(m.to()));
            let rank = history.of_quiet(board, m, self.setting)
                + tuning.rank_for_check * i32::from(checks.of(role).contains(m.to()))
                + tuning.rank_for_flight * flight;
            self.push(m, rank / 2);
        });
    }

    #[inline(always)]
    fn push(&mut self, m: Move, rank: i32) {
        self.ranked.push(rank << 16 | i32::from(m.bits()));
    }

    /// Most nodes need one or two moves, so selecting beats sorting.
    #[inline(always)]
    fn pop_best(&mut self) -> Option<Move> {
        let mut best = self.ranked.pop()?;
        for other in &mut self.ranked {
            (best, *other) = (best.max(*other), best.min(*other));
        }
        Move::from_bits(best as u16)
    }
}

/// The most valuable victim first, taken by the least valuable piece.
#[inline(always)]
fn noisy_rank(board: &Board, m: Move) -> i32 {
    let promotion = if let Kind::Promotion(role) = m.kind() { 150 * role as i32 } else { 0 };
    12 * (board.booty(m) + promotion) - 32 * board.mover(m) as i32
}
