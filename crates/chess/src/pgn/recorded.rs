//! Reads the analysis that a game already has, ours or Lichess's, back into a review.

use std::ops::Range;

use plygrid_model::{MoveText, Score, Side, WhiteScore};
use shakmaty::{Chess, Position};

use super::earlier::{EFFORT_TAG, ENGINE_TAG, LICHESS_START, Remark};
use super::game::{Game, Node, Note};
use super::receipt::Receipt;
use super::typed;
use crate::review::{Assessment, Choices, LINE_PLIES, Review, Verdict, verdict_between};
use crate::{Mainline, Ply, move_text, side_to_move};

/// A verdict in words, and what stands with it.
struct Mark {
    verdict: Option<Verdict>,
    before: Option<WhiteScore>,
    better: Vec<MoveText>,
    /// Only ours have these.
    refutation: Vec<MoveText>,
    is_uncertain: bool,
}

impl Game {
    /// The engine and the effort that our own analysis has written into the tags.
    pub fn analyst(&self) -> Option<(&str, &str)> {
        Some((self.tag(ENGINE_TAG)?, self.tag(EFFORT_TAG).unwrap_or_default()))
    }

    /// The review that its evaluations amount to. Verdicts are those in its comments or, if there
    /// are none, those that follow from the evaluations. Only a verdict has the engine's line.
    pub fn recorded_review(&self) -> Option<Review> {
        let evals: Vec<_> = self.evals().collect();
        let first = evals.iter().position(Option::is_some)?;
        let game = self.mainline();
        let positions: Vec<_> = game.positions().collect();
        let mut end = first + evals[first..].iter().take_while(|eval| eval.is_some()).count();
        end += usize::from(positions.get(end + 1).is_some_and(Chess::is_checkmate));
        let is_ours = self.analyst().is_some();
        // A few evaluations among an annotator's notes are no analysis.
        if !is_ours && 2 * (end - first) < evals.len() {
            return None;
        }

        let marks: Vec<_> = (first..end).map(|ply| self.mark(ply, &positions)).collect();
        let usual = (positions[first] == Chess::default()).then(|| LICHESS_START.of(Side::White));
        let start = marks[0].as_ref().and_then(|mark| mark.before).or(usual).or(evals[first])?;
        let assessment = |ply: usize| {
            let eval = if ply == first { Some(start) } else { evals[ply - 1] };
            let eval = eval.filter(|_| !positions[ply].is_checkmate());
            let score =
                eval.map_or(Score::Mated(0), |it| it.seen_by(side_to_move(&positions[ply])));
            Assessment::new(score, best_line(&marks, ply - first, &game.plies()[first..end]))
        };
        let assessments: Vec<_> = (first..=end).map(assessment).collect();
        Some(self.judged(&game, first..end, &assessments, &marks))
    }

    fn judged(
        &self,
        game: &Mainline,
        plies: Range<usize>,
        assessments: &[Assessment],
        marks: &[Option<Mark>],
    ) -> Review {
        let is_ours = self.analyst().is_some();
        let mut mover = side_to_move(game.slice(plies.clone()).start());
        let mut review = match is_ours {
            true => Review::of_searches(game, plies, assessments),
            false => Review::as_lichess(game, plies, assessments),
        };
        for (player, tag) in [(&mut review.white, "White"), (&mut review.black, "Black")] {
            (player.inaccuracy, player.mistake, player.blunder) = (0, 0, 0);
            player.choices = Choices::default();
            // It was worked out with the start's evaluation, which PGN has no place for.
            let stated = self.tag(&format!("{tag}Accuracy")).and_then(|it| it.parse().ok());
            let stated = stated.filter(|stated| is_ours && (0.0..=100.0).contains(stated));
            player.accuracy = stated.or(player.accuracy);
        }
        let is_worded = marks.iter().any(Option::is_some);
        for ((played, mark), pair) in review.moves.iter_mut().zip(marks).zip(assessments.windows(2))
        {
            let by_scores = verdict_between(pair[0].score, -pair[1].score);
            played.verdict = match mark {
                Some(mark) => mark.verdict.or(by_scores),
                None => by_scores.filter(|_| !is_worded && played.loss > 0.0),
            };
            played.uncertain = mark.as_ref().is_some_and(|mark| mark.is_uncertain);
            played.praise = None;
            if mark.is_none() {
                (played.pv, played.reason) = (Vec::new(), None);
            }
            // The moves that were really played may prove a reason, but are nobody's best play.
            if let Some(reason) = played.reason.as_mut().filter(|_| !is_ours) {
                reason.refutation.clear();
            }
            let player = if mover == Side::White { &mut review.white } else { &mut review.black };
            player.count(played.verdict);
            mover = !mover;
        }
        review
    }

    fn mark(&self, ply: usize, positions: &[Chess]) -> Option<Mark> {
        let node = &self.main.nodes[ply];
        let remark = node.comments().find_map(|text| Remark::find(text, true))?;
        let best = remark.best?.san.to_move(&positions[ply]).ok()?;
        let variation = node.notes.iter().find_map(|note| match note {
            Note::Variation(index) => Some(&self.variations[*index])
                .filter(|line| line.plies().next() == Some(Ply::Move(best))),
            Note::Comment(_) => None,
        });
        let words = our_words(node).unwrap_or_default();
        let (words, doubt) = words.split_once(" The verdict").unwrap_or((words, ""));
        // A refutation comes last, by itself or as the end of the reason.
        let quoted = words.rsplit_once(": ").map(|(_, moves)| moves.trim_end_matches('.'));
        let refutation = typed::read(&positions[ply + 1], quoted.as_slice()).unwrap_or_default();
        Some(Mark {
            verdict: remark.verdict,
            before: remark.before,
            better: variation.map_or_else(|| vec![move_text(best)], |line| texts(line.plies())),
            refutation: texts(refutation),
            is_uncertain: !doubt.is_empty(),
        })
    }
}

fn our_words(node: &Node) -> Option<&str> {
    let receipt = Receipt::of(node)?;
    node.comments().find_map(|text| Some(&text[receipt.find_words(text)?]))
}

fn texts(plies: impl IntoIterator<Item = Ply>) -> Vec<MoveText> {
    plies.into_iter().map_while(Ply::as_move).map(move_text).collect()
}

/// The best play from the position before `played[at]`, if a verdict needs it. Lichess gives no
/// refutation, so the game stands in for one up to its next error.
fn best_line(marks: &[Option<Mark>], at: usize, played: &[Ply]) -> Vec<MoveText> {
    let refuted = at.checked_sub(1).and_then(|before| marks[before].as_ref());
    match (marks.get(at).and_then(Option::as_ref), refuted) {
        (Some(mark), _) => mark.better.clone(),
        (None, None) => Vec::new(),
        (None, Some(refuted)) if !refuted.refutation.is_empty() => refuted.refutation.clone(),
        (None, Some(_)) => {
            let sound = marks[at..].iter().take(LINE_PLIES).take_while(|it| it.is_none()).count();
            let mut line = texts(played[at..at + sound].iter().copied());
            line.extend(marks.get(at + sound).into_iter().flatten().flat_map(|mark| &mark.better));
            line
        }
    }
}
