//! Adds a review to a game as evaluations, verdicts, better lines and tags.

use plygrid_model::{Score, Side, WhiteScore};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use super::earlier::{self, ENGINE_TAG, Receipt};
use super::game::{Game, Line, Node, Note};
use super::glyph::Glyph;
use super::tags::Tag;
use crate::review::{MoveReview, Review, Verdict};
use crate::{Ply, resolve, side_to_move};

const BETTER_LINE_PLIES: usize = 12;

impl Game {
    /// Replaces earlier engine annotations by `review`, which is of this game's main line.
    pub fn annotate(&mut self, review: &Review, engine: &str, effort: &str) {
        earlier::remove(self);
        let mut position = self.start.clone();
        self.main.plies().take(review.skipped).for_each(|ply| ply.play(&mut position));
        for (node, reviewed) in self.main.nodes.iter_mut().skip(review.skipped).zip(&review.moves) {
            annotate_move(node, &position, reviewed, &mut self.variations);
            node.ply.play(&mut position);
        }
        if let Some(position) = review.position.as_ref().filter(|_| self.tag("FEN").is_some()) {
            earlier::remove_evals(&mut self.main.intro);
            self.main.intro.splice(..0, position.eval.map(|eval| format!("[%eval {eval}]")));
        }
        let percent = |accuracy: f64| format!("{accuracy:.1}");
        let tags = [
            ("WhiteAccuracy", review.white.accuracy.map(percent)),
            ("BlackAccuracy", review.black.accuracy.map(percent)),
            ("WhiteACPL", review.white.acpl.map(|acpl| acpl.to_string())),
            ("BlackACPL", review.black.acpl.map(|acpl| acpl.to_string())),
            (ENGINE_TAG, Some(engine.to_owned())),
            ("AnalysisEffort", Some(effort.to_owned())),
        ];
        self.tags.retain(|tag| tags.iter().all(|(name, _)| tag.name != *name));
        let known = |(name, value): (&str, _)| Some(Tag { name: name.to_owned(), value: value? });
        self.tags.extend(tags.into_iter().filter_map(known));
    }
}

fn annotate_move(node: &mut Node, position: &Chess, review: &MoveReview, lines: &mut Vec<Line>) {
    let Some(eval) = review.eval else { return };
    let judged = review.verdict.and_then(|verdict| Some((verdict, better_line(position, review)?)));
    let Some((verdict, (best, line))) = judged else {
        return add_commands(node, format!("[%eval {eval}]"));
    };
    let is_free = !node.glyphs.iter().any(|glyph| glyph.judges_move());
    let receipt = Receipt::new(is_free.then(|| Glyph::from(verdict)), &line);
    node.glyphs.splice(..0, receipt.glyph);
    add_commands(node, format!("[%eval {eval}] {receipt}"));

    let mover = side_to_move(position);
    let remark = match (review.before.seen_by(mover), eval.seen_by(mover), verdict) {
        (Score::Mate(_), ..) => "Lost forced checkmate sequence",
        (_, Score::Mated(_), _) => "Checkmate is now unavoidable",
        (.., Verdict::Inaccuracy) => "Inaccuracy",
        (.., Verdict::Mistake) => "Mistake",
        (.., Verdict::Blunder) => "Blunder",
    };
    let (before, after) = (in_words(review.before), in_words(eval));
    node.notes.insert(0, Note::Comment(format!("({before} → {after}) {remark}. {best} was best.")));
    node.notes.push(Note::Variation(lines.len()));
    lines.push(line);
}

/// Joins the comment with the clock if that comes first, as programs expect of Lichess's files.
fn add_commands(node: &mut Node, commands: String) {
    match node.notes.first_mut() {
        Some(Note::Comment(text)) if text.starts_with("[%") => *text = format!("{commands} {text}"),
        _ => node.notes.insert(0, Note::Comment(commands)),
    }
}

/// The engine's first choice, and its line.
fn better_line(position: &Chess, review: &MoveReview) -> Option<(SanPlus, Line)> {
    let best = SanPlus::from_move(position.clone(), resolve(position, *review.pv.first()?).ok()?);
    let mut position = position.clone();
    let play = |&text| {
        let m = resolve(&position, text).ok()?;
        position.play_unchecked(m);
        Some(Node::new(Ply::Move(m)))
    };
    let nodes = review.pv.iter().take(BETTER_LINE_PLIES).map_while(play).collect();
    Some((best, Line { intro: Vec::new(), nodes }))
}

fn in_words(score: WhiteScore) -> String {
    match score.seen_by(Side::White) {
        Score::Cp(_) => score.to_string(),
        Score::Mate(moves) | Score::Mated(moves) => format!("Mate in {moves}"),
    }
}
