//! Adds a review to a game as evaluations, glyphs, comments, lines and tags.

use plygrid_model::{MoveText, Score, Side, WhiteScore, WhiteWdl};
use shakmaty::Chess;

use super::earlier::{self, COMMANDS_WITH_LINES, EFFORT_TAG, ENGINE_TAG};
use super::game::{Game, Line, Node, Note};
use super::glyph::Glyph;
use super::receipt::{Receipt, line_checksum, words_checksum};
use super::tags::Tag;
use crate::notation::{numbered, replay};
use crate::review::{MoveReview, Praise, RankedLine, Review, Verdict, shown};
use crate::{Ply, side_to_move};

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
        let share = |share: f64| percent(100.0 * share);
        let (white, black) = (review.white.choices, review.black.choices);
        let tags = [
            ("WhiteAccuracy", review.white.accuracy.map(percent)),
            ("BlackAccuracy", review.black.accuracy.map(percent)),
            ("WhiteACPL", review.white.acpl.map(|acpl| acpl.to_string())),
            ("BlackACPL", review.black.acpl.map(|acpl| acpl.to_string())),
            ("WhiteFirstChoice", white.first_share().map(share)),
            ("BlackFirstChoice", black.first_share().map(share)),
            ("WhiteTopThree", white.top_three_share().map(share)),
            ("BlackTopThree", black.top_three_share().map(share)),
            (ENGINE_TAG, Some(engine.to_owned())),
            (EFFORT_TAG, Some(effort.to_owned())),
        ];
        self.tags.retain(|tag| tags.iter().all(|(name, _)| tag.name != *name));
        let known = |(name, value): (&str, _)| Some(Tag { name: name.to_owned(), value: value? });
        self.tags.extend(tags.into_iter().filter_map(known));
    }
}

fn annotate_move(node: &mut Node, position: &Chess, review: &MoveReview, lines: &mut Vec<Line>) {
    let Some(eval) = review.eval else { return };
    let verdict = review.verdict.filter(|_| !review.pv.is_empty());
    let better = verdict.map(|_| variation(position, &review.pv));
    let words = explanation(position, node.ply, review);
    let glyph = verdict.map(Glyph::from).or(review.praise.map(Glyph::from));

    let mut commands = format!("[%eval {eval}]");
    if !review.lines.is_empty() {
        earlier::remove_commands(node, COMMANDS_WITH_LINES);
        let wdl = |WhiteWdl { white, draw, black }| format!(" [%wdl {white},{draw},{black}]");
        commands.extend(review.outlook.wdl.map(wdl));
        commands.extend(review.rank().map(|rank| format!(" [%rank {rank}]")));
    }
    if glyph.is_some() {
        let receipt = Receipt {
            line: better.as_ref().map(line_checksum),
            glyph: glyph.filter(|_| !node.glyphs.iter().any(|glyph| glyph.judges_move())),
            words: words.as_deref().map(words_checksum),
        };
        node.glyphs.splice(..0, receipt.glyph);
        commands = format!("{commands} {receipt}");
    }
    add_commands(node, commands);

    let remark = verdict.zip(better.as_ref()).and_then(|(verdict, better)| {
        Some(remark(position, verdict, [review.before, eval], better.plies().next()?))
    });
    node.notes.splice(..0, remark.into_iter().chain(words).map(Note::Comment));
    let is_new = |line: &&RankedLine| {
        line.pv[0] != review.uci && (verdict.is_none() || line.pv[0] != review.pv[0])
    };
    let others = review.lines.iter().filter(is_new).map(|line| ranked_variation(position, line));
    for line in better.into_iter().chain(others).filter(|line| !line.nodes.is_empty()) {
        node.notes.push(Note::Variation(lines.len()));
        lines.push(line);
    }
}

/// A verdict in Lichess's words, which programs know.
fn remark(position: &Chess, verdict: Verdict, scores: [WhiteScore; 2], best: Ply) -> String {
    let [before, after] = scores.map(|score| score.seen_by(side_to_move(position)));
    let remark = match (before, after, verdict) {
        (Score::Mate(_), ..) => "Lost forced checkmate sequence",
        (_, Score::Mated(_), _) => "Checkmate is now unavoidable",
        (.., Verdict::Inaccuracy) => "Inaccuracy",
        (.., Verdict::Mistake) => "Mistake",
        (.., Verdict::Blunder) => "Blunder",
    };
    let [before, after] = scores.map(in_words);
    format!("({before} → {after}) {remark}. {} was best.", best.san(position))
}

/// Why the move has its glyph.
fn explanation(position: &Chess, played: Ply, review: &MoveReview) -> Option<String> {
    let mut sentences = Vec::from_iter(review.praise.map(|praise| match praise {
        Praise::Only => "The only good move".to_owned(),
        Praise::Brilliant => "A sound sacrifice".to_owned(),
    }));
    if let Some(reason) = review.reason.as_ref().filter(|_| review.verdict.is_some()) {
        let mut after = position.clone();
        played.play(&mut after);
        let refutation = numbered(&after, &Vec::from_iter(replay(&after, &reason.refutation)));
        // A short refutation may be all in the reason.
        let is_news = !reason.text.as_deref().unwrap_or_default().ends_with(&refutation);
        sentences.extend(reason.text.clone());
        sentences.extend(is_news.then(|| format!("Refutation: {refutation}")));
        sentences.extend(review.uncertain.then(|| "The verdict is uncertain".into()));
    }
    (!sentences.is_empty()).then(|| sentences.join(". ") + ".")
}

/// Joins the comment with the clock if that comes first, as programs expect of Lichess's files.
fn add_commands(node: &mut Node, commands: String) {
    match node.notes.first_mut() {
        Some(Note::Comment(text)) if text.starts_with("[%") => *text = format!("{commands} {text}"),
        _ => node.notes.insert(0, Note::Comment(commands)),
    }
}

fn variation(position: &Chess, pv: &[MoveText]) -> Line {
    let nodes =
        shown(None, position, pv).moves().iter().map(|&m| Node::new(Ply::Move(m))).collect();
    Line { intro: Vec::new(), nodes }
}

fn ranked_variation(position: &Chess, RankedLine { eval, pv }: &RankedLine) -> Line {
    let mut line = variation(position, pv);
    let receipt = Receipt { line: Some(line_checksum(&line)), ..Receipt::default() };
    // A mate's distance is counted after the move, as on the main line.
    let mover = side_to_move(position);
    let eval = match eval.seen_by(mover) {
        Score::Mate(1) => String::new(),
        Score::Mate(moves) => {
            format!("[%eval {}] ", Score::Mate(moves.saturating_sub(1)).of(mover))
        }
        _ => format!("[%eval {eval}] "),
    };
    if let Some(first) = line.nodes.first_mut() {
        first.notes.push(Note::Comment(format!("{eval}{receipt}")));
    }
    line
}

fn in_words(score: WhiteScore) -> String {
    match score.seen_by(Side::White) {
        Score::Cp(_) => score.to_string(),
        Score::Mate(moves) | Score::Mated(moves) => format!("Mate in {moves}"),
    }
}
