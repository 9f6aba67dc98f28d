//! A game reduced to what analysis needs: a start position and legal moves.

use std::ops::Range;

use plygrid_model::MoveText;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

use crate::notation::uci_move;
use crate::pgn::typed;
use crate::{MoveError, Root, resolve, uci_text};

/// One turn of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ply {
    Move(Move),
    /// A null move, with which annotators show a threat or fill a gap in a score sheet.
    Pass,
}

impl Ply {
    pub fn as_move(self) -> Option<Move> {
        if let Self::Move(m) = self { Some(m) } else { None }
    }

    /// The ply in UCI, where a pass is `0000`.
    pub fn uci(self, mode: CastlingMode) -> MoveText {
        match self {
            Self::Move(m) => uci_text(m, mode),
            Self::Pass => "0000".parse().expect("digits are move text"),
        }
    }

    /// The ply in SAN, where a pass is `--`. It must be legal in `position`.
    pub fn san(self, position: &Chess) -> String {
        match self {
            Self::Move(m) => SanPlus::from_move(position.clone(), m).to_string(),
            Self::Pass => "--".to_owned(),
        }
    }

    /// Plays a ply that is known to be legal in `position`.
    pub fn play(self, position: &mut Chess) {
        match self {
            Self::Move(m) => position.play_unchecked(m),
            Self::Pass => *position = after_pass(position).expect("the pass was checked"),
        }
    }
}

/// The position after a pass, or `None` in check. A pass counts on both move counters.
pub(crate) fn after_pass(position: &Chess) -> Option<Chess> {
    let mut setup = position.to_setup(shakmaty::EnPassantMode::Legal);
    setup.halfmoves = setup.halfmoves.saturating_add(1);
    setup.fullmoves = setup.fullmoves.saturating_add(u32::from(setup.turn.is_black()));
    setup.swap_turn();
    setup.position(position.castles().mode()).ok()
}

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum MainlineError {
    #[error("moves[{index}]: {cause}")]
    Move { index: usize, cause: MoveError },
    #[error("moves: a game may have {} plies at most", Mainline::MAX_PLIES)]
    TooLong,
}

/// A start position and the legal plies that follow it.
#[derive(Clone, Debug)]
pub struct Mainline {
    start: Chess,
    plies: Vec<Ply>,
}

impl Mainline {
    pub const MAX_PLIES: usize = 20_000;

    pub fn new(start: Chess) -> Self {
        Self::from_legal(start, Vec::new())
    }

    /// The caller has checked that every ply is legal in its turn.
    pub(crate) fn from_legal(start: Chess, plies: Vec<Ply>) -> Self {
        Self { start, plies }
    }

    /// Plays moves given in UCI, or in any way that a game may have them: with numbers, signs and
    /// comments, and several to an item. `0000` and `--` pass. An error's index is the item's.
    pub fn parse(start: Chess, moves: &[impl AsRef<str>]) -> Result<Self, MainlineError> {
        if moves.len() > Self::MAX_PLIES {
            return Err(MainlineError::TooLong);
        }
        let mut position = start.clone();
        let play = |text| {
            let m = uci_move(&position, AsRef::as_ref(text))?;
            position.play_unchecked(m);
            Some(Ply::Move(m))
        };
        let mut plies: Vec<_> = moves.iter().map_while(play).collect();
        let played = plies.len();
        let rest = typed::read(&position, &moves[played..]);
        plies.extend(rest.map_err(|error| error.at(played + error.piece))?);
        Self::from_legal(start, plies).checked()
    }

    /// Plays on with moves that are written as in a game. An error's index is the ply's in `text`.
    pub fn followed_by(mut self, text: &str) -> Result<Self, MainlineError> {
        let more = typed::read(self.end().position(), &[text]);
        self.plies.extend(more.map_err(|error| error.at(error.plies))?);
        self.checked()
    }

    fn checked(self) -> Result<Self, MainlineError> {
        if self.plies.len() > Self::MAX_PLIES { Err(MainlineError::TooLong) } else { Ok(self) }
    }

    /// Adds a move at the end. To check it, the whole game is replayed.
    pub fn push(&mut self, text: MoveText) -> Result<(), MainlineError> {
        let index = self.plies.len();
        if index == Self::MAX_PLIES {
            return Err(MainlineError::TooLong);
        }
        let m = resolve(self.end().position(), text);
        self.plies.push(Ply::Move(m.map_err(|cause| MainlineError::Move { index, cause })?));
        Ok(())
    }

    pub fn start(&self) -> &Chess {
        &self.start
    }

    pub fn plies(&self) -> &[Ply] {
        &self.plies
    }

    /// Whether users expect this game's castling as `e1g1` or as king takes rook.
    pub fn mode(&self) -> CastlingMode {
        self.start.castles().mode()
    }

    /// The game from the position after `plies.start` plies, for as many of `plies` as it has.
    pub fn slice(&self, plies: Range<usize>) -> Self {
        let end = plies.end.min(self.plies.len());
        let (before, within) = self.plies[..end].split_at(plies.start.min(end));
        let mut start = self.start.clone();
        before.iter().for_each(|ply| ply.play(&mut start));
        Self::from_legal(start, within.to_vec())
    }

    /// The position after the last ply, with its history.
    pub fn end(&self) -> Root {
        let mut root = Root::new(self.start.clone());
        self.plies.iter().for_each(|&ply| root.play(ply));
        root
    }

    /// The start and the position after each ply.
    pub fn positions(&self) -> impl Iterator<Item = Chess> + '_ {
        self.walk(self.start.clone(), Ply::play)
    }

    /// The same positions as [`Self::positions`], each with its history.
    pub fn roots(&self) -> impl Iterator<Item = Root> + '_ {
        self.walk(Root::new(self.start.clone()), |ply, root| root.play(ply))
    }

    fn walk<T: Clone>(&self, first: T, step: fn(Ply, &mut T)) -> impl Iterator<Item = T> {
        let later = self.plies.iter().scan(first.clone(), move |state, &ply| {
            step(ply, state);
            Some(state.clone())
        });
        std::iter::once(first).chain(later)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::to_fen;

    #[test]
    fn a_pass_hands_over_the_turn_and_counts_as_a_ply() {
        let game = Mainline::parse(Chess::default(), &["e4", "--", "g1f3"]).unwrap();
        assert_eq!(
            to_fen(&game.positions().last().unwrap()),
            "rnbqkbnr/pppppppp/8/8/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 2 2"
        );
    }

    #[test]
    fn a_pass_in_check_is_illegal() {
        let error = Mainline::parse(Chess::default(), &["e4", "f5", "Qh5+", "0000"]).unwrap_err();
        assert_eq!(error.to_string(), "moves[3]: 0000 is illegal");
    }
}
