//! A position to search, with the history that can still change its value.

use plygrid_model::{ChessPosition, Evaluation, MoveText, Score};
use shakmaty::fen::Epd;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position};

use crate::{FenError, MoveError, Ply, move_text, parse_fen, resolve, to_fen};

/// From this half-move clock on, a search can reach the fifty-move draw.
const CLOCK_IN_SIGHT: u32 = 60;
const MAX_TABLE_MEN: usize = 7;
/// Older moves no longer matter: the fifty-move rule has drawn the game by then.
const MAX_HISTORY: usize = 100;

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum RootError {
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error(transparent)]
    Move(#[from] MoveError),
}

/// A legal position, and the moves that led to it since the last capture, pawn move or pass.
#[derive(Clone, Debug)]
pub struct Root {
    anchor: Chess,
    moves: Vec<Move>,
    position: Chess,
    /// Hashes of the positions before each of `moves`.
    earlier: Vec<Zobrist64>,
    /// Whether a position has occurred twice since `anchor`.
    repeated: bool,
}

impl Root {
    pub fn new(position: Chess) -> Self {
        let anchor = position.clone();
        Self { anchor, moves: Vec::new(), position, earlier: Vec::new(), repeated: false }
    }

    /// Plays a ply that is known to be legal.
    pub fn play(&mut self, ply: Ply) {
        let before = self.position.zobrist_hash(EnPassantMode::Legal);
        ply.play(&mut self.position);
        match ply {
            Ply::Move(m) if !m.is_zeroing() => {
                if self.moves.len() == MAX_HISTORY {
                    self.anchor.play_unchecked(self.moves.remove(0));
                    self.earlier.remove(0);
                }
                self.moves.push(m);
                self.earlier.push(before);
                let now = self.position.zobrist_hash(EnPassantMode::Legal);
                self.repeated |= self.earlier.contains(&now);
            }
            _ => *self = Self::new(self.position.clone()),
        }
    }

    pub fn position(&self) -> &Chess {
        &self.position
    }

    /// The position from which [`Self::moves`] lead to [`Self::position`].
    pub fn anchor(&self) -> &Chess {
        &self.anchor
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The mode that an engine needs: Chess960 only while a king or rook may castle from an
    /// unusual square, so that the same position is always searched in the same way.
    pub fn castling_mode(&self) -> CastlingMode {
        CastlingMode::detect(&self.anchor.to_setup(EnPassantMode::Legal))
    }

    /// The score of a checkmate or stalemate, which no engine is asked about.
    pub fn settled(&self) -> Option<Score> {
        let over = self.position.legal_moves().is_empty();
        over.then(|| if self.position.is_check() { Score::Mated(0) } else { Score::DRAW })
    }

    /// Whether this is the position's third occurrence, or fifty moves have passed. An engine sees
    /// these draws inside its search, but plays on when one is its root.
    fn is_claimable_draw(&self) -> bool {
        let now = self.position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal);
        self.position.halfmoves() >= 100
            || self.earlier.iter().filter(|&&hash| hash == now).count() >= 2
    }

    /// The score of a game that ends here by the rules.
    pub fn result_by_rule(&self) -> Option<Score> {
        self.settled().or(self.is_claimable_draw().then_some(Score::DRAW))
    }

    /// Text that is equal for two roots only if they have the same value: the first four fields
    /// of the FEN, followed by `|` and the history where that matters. To an engine with
    /// `tablebases` the clock always matters in an ending: a win can be too long for what is left.
    pub fn cache_key(&self, tablebases: bool) -> String {
        let epd = |position| Epd::from_position(position, EnPassantMode::Legal);
        let mut key = String::with_capacity(80);
        epd(&self.position).append_to_string(&mut key);
        let clock = self.position.halfmoves();
        let in_tables = tablebases && self.position.board().occupied().count() <= MAX_TABLE_MEN;
        if self.repeated || in_tables || clock >= CLOCK_IN_SIGHT {
            key.push_str(&format!("|{clock}"));
        }
        if self.repeated {
            key.push('|');
            epd(&self.anchor).append_to_string(&mut key);
            for &m in &self.moves {
                key.push(' ');
                key.push_str(move_text(m).as_str());
            }
        }
        key
    }

    /// The longest start of `line` that can be played from here.
    pub fn legal_prefix(&self, line: &[MoveText]) -> Vec<Move> {
        self.replay(line).collect()
    }

    fn replay(&self, line: &[MoveText]) -> impl Iterator<Item = Move> {
        let mut position = self.position.clone();
        let play = move |&text| {
            let m = resolve(&position, text).ok()?;
            position.play_unchecked(m);
            Some(m)
        };
        line.iter().map_while(play)
    }

    /// Whether `evaluation` could be about this position: it has lines, and all are legal.
    pub fn admits(&self, evaluation: &Evaluation) -> bool {
        let legal = |pv: &[MoveText]| !pv.is_empty() && self.replay(pv).count() == pv.len();
        !evaluation.lines.is_empty() && evaluation.lines.iter().all(|line| legal(&line.pv))
    }
}

impl From<&Root> for ChessPosition {
    fn from(root: &Root) -> Self {
        Self {
            fen: to_fen(&root.anchor),
            moves: root.moves.iter().map(|&m| move_text(m)).collect(),
        }
    }
}

impl TryFrom<&ChessPosition> for Root {
    type Error = RootError;

    fn try_from(position: &ChessPosition) -> Result<Self, RootError> {
        let mut root = Self::new(parse_fen(&position.fen, CastlingMode::Chess960)?);
        for &text in &position.moves {
            root.play(Ply::Move(resolve(&root.position, text)?));
        }
        Ok(root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mainline;

    const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

    fn root(fen: &str, moves: &str) -> Root {
        let start = parse_fen(fen, CastlingMode::Chess960).unwrap();
        let moves: Vec<_> = moves.split_whitespace().collect();
        Mainline::parse(start, &moves).unwrap().roots().last().unwrap()
    }

    fn key(fen: &str, moves: &str) -> String {
        root(fen, moves).cache_key(false)
    }

    #[test]
    fn transpositions_share_a_key() {
        assert_eq!(key(START, "Nf3 Nf6 d4"), key(START, "d4 Nf6 Nf3"));
    }

    #[test]
    fn an_en_passant_square_is_in_the_key_only_if_the_capture_is_legal() {
        assert!(key(START, "e4").ends_with("b KQkq -"));
        assert!(key(START, "e4 a6 e5 d5").ends_with("w KQkq d6"));
    }

    #[test]
    fn a_repetition_is_in_the_key_until_a_pawn_moves() {
        assert_ne!(key(START, "Nf3 Nf6 Ng1 Ng8"), key(START, ""));
        assert_ne!(key(START, "Nf3 Nf6 Ng1 Ng8 Nc3"), key(START, "Nc3"));
        assert_eq!(key(START, "Nf3 Nf6 Ng1 Ng8 e4"), key(START, "e4"));
    }

    #[test]
    fn the_clock_is_in_the_key_from_sixty() {
        let at = |clock| key(&format!("k7/8/8/8/8/8/8/KR6 w - - {clock} 90"), "");
        assert_eq!(at(0), at(59));
        assert_ne!(at(59), at(60));
        assert_ne!(at(60), at(61));
    }

    #[test]
    fn with_tablebases_any_clock_is_in_an_endings_key() {
        let at = |clock| root(&format!("k7/8/8/8/8/8/8/KBN5 w - - {clock} 90"), "").cache_key(true);
        assert_ne!(at(0), at(50));
        assert_eq!(root(START, "Nf3").cache_key(true), key(START, "Nf3"));
    }

    #[test]
    fn finished_positions_are_settled_without_an_engine() {
        assert_eq!(root(START, "f3 e5 g4 Qh4#").settled(), Some(Score::Mated(0)));
        assert_eq!(root("k7/2Q5/8/8/8/8/8/K7 b - -", "").settled(), Some(Score::DRAW));
        assert_eq!(root(START, "").settled(), None);
    }

    #[test]
    fn a_root_in_transit_keeps_its_key_however_long_its_history() {
        for shuffles in [0, 1, 60] {
            let sent = root(START, &format!("e4 e5 {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(shuffles)));
            let in_transit = ChessPosition::from(&sent);
            assert!(in_transit.moves.len() <= MAX_HISTORY);
            assert_eq!(
                Root::try_from(&in_transit).unwrap().cache_key(false),
                sent.cache_key(false)
            );
        }
    }

    #[test]
    fn chess960_is_needed_only_for_unusual_castling() {
        assert_eq!(root(START, "").castling_mode(), CastlingMode::Standard);
        assert_eq!(root("k7/8/8/8/8/8/8/1RK5 w B -", "").castling_mode(), CastlingMode::Chess960);
    }
}
