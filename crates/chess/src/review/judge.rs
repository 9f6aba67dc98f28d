//! Turns the assessments of a game's positions into its review.

use std::ops::Range;

use plygrid_model::{Line, MoveText, Score, Side};
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::{
    Assessment, Choices, MoveReview, Outlook, PositionReview, RankedLine, Reason, Review, accuracy,
    doubt, praise, to_one_decimal, verdict,
};
use crate::notation::replay;
use crate::{Mainline, Phase, Ply, has_one_move, side_to_move, to_fen, uci_text};

/// Whether a move from a position is free of blame, given the mover's scores before and after it.
type Excuse = fn(&Chess, Score, Score) -> bool;

/// A move, with all that is known around it.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub position: &'a Chess,
    /// The opponent's move before it.
    pub previous: Option<Move>,
    pub played: Move,
    /// Of the position before the move and of the one after it.
    pub assessments: &'a [Assessment],
}

impl Case<'_> {
    /// The mover's scores before and after the move.
    pub fn scores(&self) -> (Score, Score) {
        (self.assessments[0].score, -self.assessments[1].score)
    }

    pub fn is_first_choice(&self) -> bool {
        self.assessments[0].is_first_choice(Ply::Move(self.played))
    }
}

impl Review {
    /// Judges `game` from the assessments of its start and of the position after each ply, taking
    /// each at its word, as Lichess does.
    ///
    /// # Panics
    /// If there are no more assessments than plies.
    pub fn new(game: &Mainline, assessments: &[Assessment]) -> Self {
        Self::as_lichess(game, 0..game.plies().len(), assessments)
    }

    /// The same for only some `plies`. The assessments begin before the first of them.
    pub(crate) fn as_lichess(
        game: &Mainline,
        plies: Range<usize>,
        assessments: &[Assessment],
    ) -> Self {
        Self::judge(game, plies, assessments, |_, _, _| false)
    }

    /// The same, but a move costs nothing if the game is decided before and after it, and only what
    /// the search sees of the mate has changed.
    pub fn of_searches(game: &Mainline, plies: Range<usize>, assessments: &[Assessment]) -> Self {
        Self::judge(game, plies, assessments, verdict::stays_decided)
    }

    fn judge(
        game: &Mainline,
        plies: Range<usize>,
        assessments: &[Assessment],
        is_excused: Excuse,
    ) -> Self {
        let span = game.slice(plies.clone());
        let mut position = span.start().clone();
        let mut previous = game.plies()[..plies.start].last().and_then(|ply| ply.as_move());
        let mut moves: Vec<MoveReview> = Vec::with_capacity(plies.len());
        let mut excused = Vec::new();
        let mut choices = [Choices::default(); 2];
        let middlegame = Phase::end_of_opening(game);
        for (index, &ply) in span.plies().iter().enumerate() {
            let before = position.clone();
            let assessments = &assessments[index..];
            let fen_before = moves.last().map_or_else(|| to_fen(&before), |last| last.fen.clone());
            let mut review = describe(&mut position, ply, fen_before, assessments);
            let is_free = is_excused(&before, assessments[0].score, -assessments[1].score);
            if let Ply::Move(played) = ply {
                let case = Case { position: &before, previous, played, assessments };
                review.praise = praise::award(&case);
                if review.eval.is_some() && !is_free {
                    blame(&case, &mut review);
                }
                if plies.start + index >= middlegame {
                    choices[before.turn() as usize].add(choice(&case, &review));
                }
            }
            previous = ply.as_move();
            moves.push(review);
            excused.push(is_free);
        }
        let [black, white] = choices;
        let player = |side, choices| accuracy::player(&span, &moves, &excused, side, choices);
        Self {
            skipped: plies.start,
            position: moves.is_empty().then(|| lone_position(&position, &assessments[0]).into()),
            white: player(Side::White, white),
            black: player(Side::Black, black),
            moves,
            ..Self::default()
        }
    }
}

/// Plays `ply`, and reports what was found before and after it, with no judgement.
fn describe(
    position: &mut Chess,
    ply: Ply,
    fen_before: String,
    assessments: &[Assessment],
) -> MoveReview {
    let (from, to) = (&assessments[0], &assessments[1]);
    let mover = side_to_move(position);
    let pv = line_for_users(position, &from.pv);
    let lines = ranked_lines(position, from);
    let san = match ply {
        Ply::Move(m) => SanPlus::from_move_and_play_unchecked(position, m).to_string(),
        Ply::Pass => {
            ply.play(position);
            "--".to_owned()
        }
    };
    MoveReview {
        uci: ply.uci(position.castles().mode()),
        fen_before,
        fen: to_fen(position),
        before: from.score.of(mover),
        eval: (!san.ends_with('#')).then(|| to.score.of(!mover)),
        outlook: outlook(to, !mover),
        san,
        pv,
        lines,
        loss: 0.0,
        cp_loss: Some(0),
        seconds: None,
        verdict: None,
        uncertain: false,
        reason: None,
        praise: None,
    }
}

/// Adds what the move has lost, and unless it is the engine's own choice, the verdict on that.
fn blame(case: &Case, review: &mut MoveReview) {
    let (before, after) = case.scores();
    review.loss = to_one_decimal(accuracy::loss(before, after));
    review.cp_loss = Some(accuracy::cp_loss(before, after));
    if case.is_first_choice() || review.pv.is_empty() {
        return;
    }
    review.verdict = verdict::verdict_between(before, after);
    review.reason = review.verdict.map(|_| Reason::of(case));
    review.uncertain = doubt::is_uncertain(case, review);
}

/// How the move counts among its player's choices.
fn choice(case: &Case, review: &MoveReview) -> Choices {
    if has_one_move(case.position) || review.pv.is_empty() {
        return Choices::default();
    }
    let lines = review.lines.len();
    let has_three = lines >= 3 || (lines > 0 && lines >= case.position.legal_moves().len());
    let is_among_three = review.rank().is_some_and(|rank| rank <= 3);
    let top_three = has_three.then_some(is_among_three.into());
    Choices { moves: 1, first: case.is_first_choice().into(), top_three }
}

fn lone_position(position: &Chess, assessment: &Assessment) -> PositionReview {
    let (score, mover) = (assessment.score, side_to_move(position));
    PositionReview {
        fen: to_fen(position),
        eval: (score != Score::Mated(0)).then(|| score.of(mover)),
        outlook: outlook(assessment, mover),
        pv: line_for_users(position, &assessment.pv),
        lines: ranked_lines(position, assessment),
    }
}

fn outlook(assessment: &Assessment, to_move: Side) -> Outlook {
    let (depth, nodes) = assessment.search.unzip();
    Outlook { depth, nodes, wdl: assessment.wdl.map(|wdl| wdl.of(to_move)) }
}

fn ranked_lines(position: &Chess, assessment: &Assessment) -> Vec<RankedLine> {
    let ranked = |line: &Line| RankedLine {
        eval: line.score.of(side_to_move(position)),
        pv: line_for_users(position, &line.pv),
    };
    assessment.lines.iter().map(ranked).collect()
}

/// `line` with castling as users expect it. Only a line that may castle has to be replayed.
fn line_for_users(position: &Chess, line: &[MoveText]) -> Vec<MoveText> {
    let may_castle =
        |text: &MoveText| matches!(text.as_bytes(), b"e1h1" | b"e1a1" | b"e8h8" | b"e8a8");
    if position.castles().mode() == CastlingMode::Chess960 || !line.iter().any(may_castle) {
        return line.to_vec();
    }
    replay(position, line).map(|m| uci_text(m, CastlingMode::Standard)).collect()
}
