//! Judges a game's moves and players from the evaluations of its positions, as Lichess does.

mod accuracy;
#[cfg(test)]
mod tests;
mod verdict;

pub use plygrid_model::Verdict;
use plygrid_model::{MoveText, Reused, Score, Side, WhiteScore};
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Position};

pub(crate) use self::verdict::verdict_between;
use crate::{Mainline, Ply, resolve, side_to_move, to_fen, uci_text};

/// What is known about one position of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    /// For the side to move.
    pub score: Score,
    /// The engine's best line, all legal. Empty where the game is over.
    pub pv: Vec<MoveText>,
}

/// The analysis of one ply. Moves are in UCI as users expect it for the game's castling mode.
#[derive(Clone, Debug, PartialEq)]
pub struct MoveReview {
    pub san: String,
    pub uci: MoveText,
    /// The position after the move.
    pub fen: String,
    /// The evaluation before the move.
    pub before: WhiteScore,
    /// The evaluation after the move, or `None` if it mates.
    pub eval: Option<WhiteScore>,
    /// The engine's best line before the move.
    pub pv: Vec<MoveText>,
    /// The mover's loss in points of win percentage, to one decimal and never negative.
    pub loss: f64,
    pub verdict: Option<Verdict>,
    /// Whether a slightly different search could well give another verdict.
    pub uncertain: bool,
}

/// One player's figures. Accuracy and ACPL are `None` without an evaluated move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerReview {
    /// In percent, to one decimal.
    pub accuracy: Option<f64>,
    pub acpl: Option<u32>,
    pub inaccuracy: u32,
    pub mistake: u32,
    pub blunder: u32,
}

/// The analysis of a position on its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PositionReview {
    pub fen: String,
    /// `None` for a checkmate.
    pub eval: Option<WhiteScore>,
    pub pv: Vec<MoveText>,
}

/// The analysis of a game's main line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// How many plies at the start of the game come before `moves`.
    pub skipped: usize,
    pub moves: Vec<MoveReview>,
    /// Of a game without moves, its start.
    pub position: Option<PositionReview>,
    pub white: PlayerReview,
    pub black: PlayerReview,
    pub reused: Reused,
}

/// Whether a move from a position is free of blame, given the mover's scores before and after it.
type Excuse = fn(&Chess, Score, Score) -> bool;

impl Review {
    /// Judges `game` from the assessments of its start and of the position after each ply, taking
    /// each at its word, as Lichess does.
    ///
    /// # Panics
    /// If there is not exactly one assessment more than there are plies.
    pub fn new(game: &Mainline, assessments: &[Assessment]) -> Self {
        Self::judge(game, assessments, |_, _, _| false)
    }

    /// The same, except that a move costs nothing if the game is decided before and after it, and
    /// only what the search sees of the mate has changed.
    pub fn of_searches(game: &Mainline, assessments: &[Assessment]) -> Self {
        Self::judge(game, assessments, verdict::stays_decided)
    }

    fn judge(game: &Mainline, assessments: &[Assessment], is_excused: Excuse) -> Self {
        assert_eq!(assessments.len(), game.plies().len() + 1, "one assessment for each position");
        let mut position = game.start().clone();
        let review = |(&ply, pair): (&Ply, &[Assessment])| {
            let excused = is_excused(&position, pair[0].score, -pair[1].score);
            (review_ply(&mut position, ply, &pair[0], &pair[1], excused), excused)
        };
        let (moves, excused): (Vec<_>, Vec<_>) =
            game.plies().iter().zip(assessments.windows(2)).map(review).unzip();
        let player = |side| accuracy::player(game, &moves, &excused, side);
        let position = moves.is_empty().then(|| {
            let Assessment { score, pv } = &assessments[0];
            let eval = (*score != Score::Mated(0)).then(|| score.of(side_to_move(&position)));
            PositionReview { fen: to_fen(&position), eval, pv: line_for_users(&position, pv) }
        });
        Self {
            skipped: 0,
            position,
            white: player(Side::White),
            black: player(Side::Black),
            moves,
            reused: Reused::default(),
        }
    }
}

/// Judges `ply` and plays it.
fn review_ply(
    position: &mut Chess,
    ply: Ply,
    from: &Assessment,
    to: &Assessment,
    is_excused: bool,
) -> MoveReview {
    let mover = side_to_move(position);
    let mode = position.castles().mode();
    let best = from.pv.first().and_then(|&text| resolve(position, text).ok());
    let pv = line_for_users(position, &from.pv);
    let san = match ply {
        Ply::Move(m) => SanPlus::from_move_and_play_unchecked(position, m).to_string(),
        Ply::Pass => {
            ply.play(position);
            "--".to_owned()
        }
    };
    let mates = san.ends_with('#');
    let (before, after) = (from.score, -to.score);
    let played = match ply {
        Ply::Move(m) if !mates && !is_excused => Some(m),
        _ => None,
    };
    let loss = played.map_or(0.0, |_| accuracy::loss(before, after));
    let is_judged = played.zip(best).is_some_and(|(played, best)| played != best);
    MoveReview {
        san,
        uci: ply.uci(mode),
        fen: to_fen(position),
        before: before.of(mover),
        eval: (!mates).then(|| after.of(mover)),
        pv,
        loss: to_one_decimal(loss),
        verdict: verdict_between(before, after).filter(|_| is_judged),
        uncertain: is_judged && verdict::is_close_call(before, after),
    }
}

/// `line` with castling as users expect it. Only a line that may castle has to be replayed.
fn line_for_users(position: &Chess, line: &[MoveText]) -> Vec<MoveText> {
    let may_castle =
        |text: &MoveText| matches!(text.as_bytes(), b"e1h1" | b"e1a1" | b"e8h8" | b"e8a8");
    if position.castles().mode() == CastlingMode::Chess960 || !line.iter().any(may_castle) {
        return line.to_vec();
    }
    let mut position = position.clone();
    let convert = |&text| {
        let m = resolve(&position, text).ok()?;
        position.play_unchecked(m);
        Some(uci_text(m, CastlingMode::Standard))
    };
    line.iter().map_while(convert).collect()
}

fn to_one_decimal(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
