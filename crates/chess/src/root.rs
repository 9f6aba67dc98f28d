//! A position to search, with the history that can still change its value.

mod dead;

use plygrid_model::{ChessPosition, Evaluation, MoveText, Score};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position, Role, attacks};

use self::dead::is_dead;
use crate::fen::{fen_with_counters, to_epd};
use crate::notation::replay;
use crate::{FenError, MoveError, Ply, move_text, parse_fen, resolve};

/// Below this half-move clock, no search of a position outside the endgame tables comes near the
/// fifty-move draw. Engines are told 0, so that move orders and FENs without a clock share work.
const NEGLIGIBLE_CLOCK: u32 = 10;
/// Keys of version 1 have the clock from here on.
const V1_CLOCK: u32 = 60;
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

    /// Whether a position has occurred twice since the last capture or pawn move.
    pub fn has_repeated(&self) -> bool {
        self.repeated
    }

    /// The mode that an engine needs: Chess960 only while a king or rook may castle from an
    /// unusual square, so that the same position is always searched in the same way.
    pub fn castling_mode(&self) -> CastlingMode {
        CastlingMode::detect(&self.anchor.to_setup(EnPassantMode::Legal))
    }

    /// The score of a checkmate or stalemate, which no engine is asked about.
    pub fn settled(&self) -> Option<Score> {
        let over = free_pawns(&self.position) == 0 && self.position.legal_moves().is_empty();
        over.then(|| if self.position.is_check() { Score::Mated(0) } else { Score::DRAW })
    }

    /// Whether this is the position's third occurrence, or fifty moves have passed. An engine sees
    /// these draws inside its search, but plays on when one is its root.
    fn is_claimable_draw(&self) -> bool {
        let now = self.position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal);
        self.position.halfmoves() >= 100
            || self.earlier.iter().filter(|&&hash| hash == now).count() >= 2
    }

    /// The score of a position that no play can change: a checkmate, a stalemate, or a dead
    /// position, in which neither side can ever mate.
    pub fn final_result(&self) -> Option<Score> {
        self.settled().or_else(|| is_dead(&self.position).then_some(Score::DRAW))
    }

    /// The score of a game that ends here by the rules.
    pub fn result_by_rule(&self) -> Option<Score> {
        self.final_result().or_else(|| self.is_claimable_draw().then_some(Score::DRAW))
    }

    /// The same after the legal move `m`. Every search asks this of every move, so most are ruled
    /// out at a glance.
    pub fn result_after(&self, m: Move) -> Option<Score> {
        let mut position = self.position.clone();
        position.play_unchecked(m);
        let may_be_drawn = position.halfmoves() >= 100 || self.repeated;
        if !may_be_drawn && free_pawns(&position) > 0 {
            return None;
        }
        let mut after = self.clone();
        after.play(Ply::Move(m));
        after.result_by_rule()
    }

    /// Text that is equal for two roots only if an engine is told the same of them: the first four
    /// fields of the FEN, followed by `|` and the clock and the history where those matter.
    pub fn cache_key(&self) -> String {
        self.key(self.repeated || self.clock() > 0)
    }

    /// The key under which version 1 of the cache's chess entries has this root.
    pub fn cache_key_v1(&self, tablebases: bool) -> String {
        let is_clocked = self.position.halfmoves() >= V1_CLOCK || (tablebases && self.is_ending());
        self.key(self.repeated || is_clocked)
    }

    fn key(&self, with_clock: bool) -> String {
        let mut key = to_epd(&self.position);
        if with_clock {
            key.push_str(&format!("|{}", self.position.halfmoves()));
        }
        if self.repeated {
            key.extend(["|", &to_epd(&self.anchor)]);
            for &m in &self.moves {
                key.extend([" ", move_text(m).as_str()]);
            }
        }
        key
    }

    /// Whether endgame tables may have it. Their wins can be too long for the clock that is left.
    fn is_ending(&self) -> bool {
        self.position.board().occupied().count() <= MAX_TABLE_MEN
    }

    /// The half-move clock as an engine is told it.
    fn clock(&self) -> u32 {
        let clock = self.position.halfmoves();
        if clock < NEGLIGIBLE_CLOCK && !self.is_ending() { 0 } else { clock }
    }

    /// The longest start of `line` that can be played from here.
    pub fn legal_prefix(&self, line: &[MoveText]) -> Vec<Move> {
        replay(&self.position, line).collect()
    }

    /// The same as [`Self::admits`], for a search of `only` some moves, or of all if that is empty.
    pub fn admits_among(&self, only: &[MoveText], found: &Evaluation) -> bool {
        self.admits(found) && (only.is_empty() || only.contains(&found.best().root_move()))
    }

    /// Whether `evaluation` could be about this position: it has lines, and all are legal.
    pub fn admits(&self, evaluation: &Evaluation) -> bool {
        let legal =
            |pv: &[MoveText]| !pv.is_empty() && replay(&self.position, pv).count() == pv.len();
        !evaluation.lines.is_empty() && evaluation.lines.iter().all(|line| legal(&line.pv))
    }
}

/// Whether the side to move has exactly one legal move.
pub fn has_one_move(position: &Chess) -> bool {
    free_pawns(position) < 2 && position.legal_moves().len() == 1
}

/// How many pawns the side to move can surely advance, which is far quicker to tell than its moves.
/// With one, the position is neither finished nor dead.
fn free_pawns(position: &Chess) -> usize {
    let board = position.board();
    let Some(king) = board.king_of(position.turn()).filter(|_| !position.is_check()) else {
        return 0;
    };
    let unpinned = position.our(Role::Pawn) & !attacks::queen_attacks(king, board.occupied());
    (unpinned.shift(position.turn().fold_wb(8, -8)) & !board.occupied()).count()
}

/// Exactly what is in the [`Root::cache_key`], so that nothing else can change a result.
impl From<&Root> for ChessPosition {
    fn from(root: &Root) -> Self {
        let (start, clock, moves) = if root.repeated {
            (&root.anchor, root.anchor.halfmoves(), root.moves.as_slice())
        } else {
            (&root.position, root.clock(), [].as_slice())
        };
        Self {
            fen: fen_with_counters(start, clock, 1),
            moves: moves.iter().map(|&m| move_text(m)).collect(),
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
        root(fen, moves).cache_key()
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
    fn roots_share_a_key_exactly_if_an_engine_is_told_the_same() {
        let boards = ["k7/8/8/8/8/8/8/KR6 w - -", "k7/ppp5/8/8/8/8/PPP5/KR6 w - -"];
        let mut roots = vec![root(START, "Nf3 Nf6 Nc3"), root(START, "Nc3 Nf6 Nf3")];
        for (board, clock) in boards.iter().flat_map(|b| [0, 1, 9, 10, 59, 60].map(|c| (b, c))) {
            let fen = format!("{board} {clock} {}", 40 + clock);
            roots.extend(["", "Rc1 Kb8 Rb1 Ka8"].map(|moves| root(&fen, moves)));
        }
        for (a, b) in roots.iter().flat_map(|a| roots.iter().map(move |b| (a, b))) {
            let is_told_the_same = ChessPosition::from(a) == ChessPosition::from(b);
            assert_eq!(a.cache_key() == b.cache_key(), is_told_the_same, "{a:?} {b:?}");
        }
    }

    #[test]
    fn any_clock_is_in_an_endings_key_and_from_ten_in_others() {
        let at = |board, clock| key(&format!("{board} w - - {clock} 90"), "");
        let (ending, other) = ("k7/8/8/8/8/8/8/KR6", "k7/ppp5/8/8/8/8/PPP5/KR6");
        assert_ne!(at(ending, 0), at(ending, 1));
        assert_eq!(at(other, 0), at(other, 9));
        assert_ne!(at(other, 0), at(other, 10));
    }

    #[test]
    fn keys_of_version_1_are_pinned() {
        let at = |clock, tablebases| {
            let fen = format!("k7/8/8/8/8/8/8/KBN5 w - - {clock} 90");
            root(&fen, "").cache_key_v1(tablebases).replace("k7/8/8/8/8/8/8/KBN5 w - -", "")
        };
        assert_eq!([at(59, false), at(60, false), at(0, true)], ["", "|60", "|0"]);
    }

    #[test]
    fn finished_positions_are_settled_without_an_engine() {
        assert_eq!(root(START, "f3 e5 g4 Qh4#").settled(), Some(Score::Mated(0)));
        assert_eq!(root("k7/2Q5/8/8/8/8/8/K7 b - -", "").settled(), Some(Score::DRAW));
        assert_eq!(root(START, "").settled(), None);
    }

    #[test]
    fn the_result_after_a_move_is_that_of_the_position_that_it_leads_to() {
        let mut rng = fastrand::Rng::with_seed(1);
        for fen in [START, "k7/p1p5/P1K5/8/8/7p/8/6R1 w - - 90 60"].repeat(40) {
            let mut before = root(fen, "");
            while before.result_by_rule().is_none() {
                let m = rng.choice(before.position().legal_moves()).unwrap();
                let foreseen = before.result_after(m);
                before.play(Ply::Move(m));
                assert_eq!(foreseen, before.result_by_rule(), "{before:?}");
                let moves = before.position().legal_moves().len();
                assert_eq!(before.settled().is_some(), moves == 0, "{before:?}");
                assert_eq!(has_one_move(before.position()), moves == 1, "{before:?}");
            }
        }
        let shuffled = root(START, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1");
        let back = resolve(shuffled.position(), "f6g8".parse().unwrap()).unwrap();
        assert_eq!(shuffled.result_after(back), Some(Score::DRAW));
    }

    #[test]
    fn a_root_in_transit_keeps_its_key_however_long_its_history() {
        for shuffles in [0, 1, 60] {
            let sent = root(START, &format!("e4 e5 {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(shuffles)));
            let in_transit = ChessPosition::from(&sent);
            assert!(in_transit.moves.len() <= MAX_HISTORY);
            assert_eq!(Root::try_from(&in_transit).unwrap().cache_key(), sent.cache_key());
        }
    }

    #[test]
    fn chess960_is_needed_only_for_unusual_castling() {
        assert_eq!(root(START, "").castling_mode(), CastlingMode::Standard);
        assert_eq!(root("k7/8/8/8/8/8/8/1RK5 w B -", "").castling_mode(), CastlingMode::Chess960);
    }
}
