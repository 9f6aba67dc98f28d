//! Removes the annotations of an earlier analysis, ours or Lichess's, and leaves a person's.

use std::ops::Range;

use plygrid_model::{MoveText, Score, Side, WhiteScore};
use shakmaty::CastlingMode::{Chess960, Standard};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move};

use super::game::{Game, Line, Node, Note, commands, parse_eval, tidy};
use super::receipt::{self, Receipt, line_checksum};
use crate::review::{Review, Verdict, verdict_between};
use crate::{Ply, side_to_move, uci_text};

pub(super) const ENGINE_TAG: &str = "AnalysisEngine";
pub(super) const EFFORT_TAG: &str = "AnalysisEffort";
/// The commands that every analysis replaces, and those that one with several lines adds.
const COMMANDS: [&str; 2] = ["eval", receipt::COMMAND];
pub(super) const COMMANDS_WITH_LINES: [&str; 2] = ["wdl", "rank"];
/// What Lichess takes the start position to be worth.
pub(super) const LICHESS_START: Score = Score::Cp(15);

const REMARKS: [(&str, Option<Verdict>); 6] = [
    ("Inaccuracy.", Some(Verdict::Inaccuracy)),
    ("Mistake.", Some(Verdict::Mistake)),
    ("Blunder.", Some(Verdict::Blunder)),
    ("Checkmate is now unavoidable.", None),
    ("Lost forced checkmate sequence.", None),
    ("Not the best checkmate sequence.", None),
];

pub(super) fn remove(game: &mut Game) {
    remove_analysis(game, |_| true, |_, _| true);
}

/// The same, but of Lichess's verdicts and lines only those that the `recorded` review repeats.
pub(super) fn remove_recorded(game: &mut Game, recorded: Option<&Review>) {
    let judged = |ply: usize| {
        let reviewed = recorded?.moves.get(ply.checked_sub(recorded?.skipped)?)?;
        reviewed.verdict.map(|_| reviewed)
    };
    let is_same = |(m, text): (Move, &MoveText)| {
        [Standard, Chess960].map(|mode| uci_text(m, mode)).contains(text)
    };
    let repeats = |ply, line: &Line| {
        let mut shown = judged(ply).into_iter().flat_map(|reviewed| &reviewed.pv);
        line.plies().all(|ply| ply.as_move().zip(shown.next()).is_some_and(is_same))
    };
    remove_analysis(game, |ply| judged(ply).is_some(), repeats);
}

/// Ours goes everywhere. The two tests say at which plies Lichess's verdict goes, and its line.
fn remove_analysis(
    game: &mut Game,
    drops_verdict: impl Fn(usize) -> bool,
    drops_line: impl Fn(usize, &Line) -> bool,
) {
    let ours = game.tag(ENGINE_TAG).is_some();
    let has_lines = game.tag(EFFORT_TAG).is_some_and(|effort| effort.contains(" line"));
    let from_lichess = |site: &str| site.contains("lichess.org") && !site.contains("/study/");
    let worded = |node: &Node| node.comments().any(|text| Remark::find(text, true).is_some());
    // Lichess's database has its verdicts as glyphs alone.
    let bare_glyphs =
        !ours && game.tag("Site").is_some_and(from_lichess) && !game.main.nodes.iter().any(worded);

    let mut position = game.start.clone();
    let mut before = Some(LICHESS_START.of(Side::White));
    for (ply, node) in game.main.nodes.iter_mut().enumerate() {
        let after = node.command("eval").and_then(parse_eval);
        let receipt = Receipt::of(node);
        let is_bare_verdict = bare_glyphs && drops_verdict(ply);
        if let Some(receipt) = &receipt {
            remove_receipted(node, receipt, &game.variations);
        } else if let (true, Some(before), Some(after)) = (is_bare_verdict, before, after) {
            let mover = side_to_move(&position);
            let verdicts = lichess_verdicts(before.seen_by(mover), after.seen_by(mover));
            remove_glyph(node, |verdict| verdicts.contains(&Some(verdict)));
        }
        let is_ours = ours || receipt.is_some();
        if is_ours || drops_verdict(ply) {
            let line = |note: &Note| {
                bare_line(note, &game.variations).filter(|line| is_ours || drops_line(ply, line))
            };
            remove_worded(node, &position, line, !ours && after.is_some());
        }
        node.notes.retain(|note| !is_ranked_line(note, &game.variations));
        remove_commands(node, COMMANDS);
        if has_lines {
            remove_commands(node, COMMANDS_WITH_LINES);
        }
        node.ply.play(&mut position);
        before = after;
    }
}

/// Removes every `[%eval]` from comments that belong to no move.
pub(super) fn remove_evals(comments: &mut Vec<String>) {
    let mut node = Node::new(Ply::Pass);
    node.notes.extend(comments.drain(..).map(Note::Comment));
    remove_commands(&mut node, ["eval"]);
    comments.extend(node.comments().map(str::to_owned));
}

pub(super) fn remove_commands<const N: usize>(node: &mut Node, names: [&str; N]) {
    for name in names {
        cut(node, |text| commands(text, name).map(|found| found.0).collect());
    }
}

fn remove_receipted(node: &mut Node, receipt: &Receipt, lines: &[Line]) {
    let glyph = receipt.glyph.map(|glyph| glyph.code);
    if let Some(index) = node.glyphs.iter().position(|other| Some(other.code) == glyph) {
        node.glyphs.remove(index);
    }
    let is_ours = |note: &Note| {
        bare_line(note, lines).is_some_and(|l| Some(line_checksum(l)) == receipt.line)
    };
    if let Some(index) = node.notes.iter().rposition(is_ours) {
        node.notes.remove(index);
    }
    cut_words(node, receipt);
}

/// Whether it is one of our several best lines, whose first move has its score and its own receipt.
fn is_ranked_line(note: &Note, lines: &[Line]) -> bool {
    let Note::Variation(index) = note else { return false };
    let line = &lines[*index];
    let receipt = line.nodes.first().and_then(Receipt::of);
    receipt.is_some_and(|receipt| receipt.line == Some(line_checksum(line))) && {
        let mut rest = line.clone();
        remove_commands(&mut rest.nodes[0], COMMANDS);
        rest.is_bare()
    }
}

fn cut_words(node: &mut Node, receipt: &Receipt) {
    // A person may have written the same words, so they are cut only once.
    let mut receipt = Some(receipt);
    cut(node, |text| {
        let place = receipt.and_then(|receipt| receipt.find_words(text));
        Vec::from_iter(place.inspect(|_| receipt = None))
    });
    cut(node, |text| Remark::find(text, false).map(|remark| remark.place).into_iter().collect());
}

/// Removes a verdict in Lichess's words, with the glyph and the line that it speaks of.
fn remove_worded<'a>(
    node: &mut Node,
    position: &Chess,
    removable: impl Fn(&Note) -> Option<&'a Line>,
    without_scores: bool,
) {
    let find = |text: &str| Remark::find(text, without_scores);
    let Some(remark) = node.comments().find_map(find) else { return };
    remove_glyph(node, |verdict| remark.verdict.is_none_or(|named| named == verdict));
    let best = remark.best.and_then(|best| best.san.to_move(position).ok()).map(Ply::Move);
    let is_best = |note: &Note| removable(note).is_some_and(|line| line.plies().next() == best);
    if let Some(index) = node.notes.iter().position(is_best) {
        node.notes.remove(index);
    }
    cut(node, |text| find(text).map(|remark| remark.place).into_iter().collect());
}

fn bare_line<'a>(note: &Note, lines: &'a [Line]) -> Option<&'a Line> {
    match note {
        Note::Variation(index) => Some(&lines[*index]).filter(|line| line.is_bare()),
        Note::Comment(_) => None,
    }
}

fn remove_glyph(node: &mut Node, is_engines: impl Fn(Verdict) -> bool) {
    if let Some(index) = node.glyphs.iter().position(|g| g.verdict().is_some_and(&is_engines)) {
        node.glyphs.remove(index);
    }
}

/// Cuts the places that `find` names, in order, out of each comment, and drops those it empties.
fn cut(node: &mut Node, mut find: impl FnMut(&str) -> Vec<Range<usize>>) {
    node.notes.retain_mut(|note| {
        let Note::Comment(text) = note else { return true };
        let (mut kept, mut from) = (String::new(), 0);
        for place in find(text) {
            kept.extend([&text[from..place.start], " "]);
            from = place.end;
        }
        if from > 0 {
            *text = tidy(&(kept + &text[from..]));
        }
        from == 0 || !text.is_empty()
    });
}

/// Lichess's verdict by today's rule, and by the centipawn rule of its older games.
fn lichess_verdicts(before: Score, after: Score) -> [Option<Verdict>; 2] {
    let older = match (before, after) {
        (Score::Cp(before), Score::Cp(after)) => match before.saturating_sub(after) {
            300.. => Some(Verdict::Blunder),
            100.. => Some(Verdict::Mistake),
            50.. => Some(Verdict::Inaccuracy),
            _ => None,
        },
        (Score::Mate(before), Score::Mate(after)) if after >= before => Some(Verdict::Inaccuracy),
        _ => None,
    };
    [verdict_between(before, after), older]
}

/// `(0.01 → 2.51) Blunder. Ne4 was best.` within a comment, which editors may have joined to others.
pub(super) struct Remark {
    place: Range<usize>,
    /// `None` where the words speak of mate and name no verdict.
    pub verdict: Option<Verdict>,
    pub best: Option<SanPlus>,
    /// The first score, unless it is a mate, which the words give without its winner.
    pub before: Option<WhiteScore>,
}

impl Remark {
    /// With `without_scores`, also the form that lacks the part in parentheses.
    pub fn find(comment: &str, without_scores: bool) -> Option<Self> {
        let mut found = REMARKS.iter().flat_map(|&(words, verdict)| {
            comment.match_indices(words).map(move |(at, _)| (at..at + words.len(), verdict))
        });
        found.find_map(|(words, verdict)| {
            let scores = scores_start(&comment[..words.start]);
            let advice = advice(&comment[words.end..]);
            let start = scores.or((without_scores && advice.is_some()).then_some(words.start))?;
            let place = start..words.end + advice.map_or(0, |found| found.1);
            let before = scores.and_then(|at| parse_eval(comment[at + 1..].split(' ').next()?));
            Some(Self { place, verdict, best: advice.map(|found| found.0), before })
        })
    }
}

/// Where the `(0.01 → Mate in 3) ` that `text` ends with starts.
fn scores_start(text: &str) -> Option<usize> {
    let near = text.ceil_char_boundary(text.len().saturating_sub(48));
    let start = near + text[near..].rfind('(')?;
    let (before, after) = text[start + 1..].strip_suffix(") ")?.split_once(" → ")?;
    let is_score = |score: &str| parse_eval(score.trim_start_matches("Mate in ")).is_some();
    (is_score(before) && is_score(after)).then_some(start)
}

/// The move in the ` Ne4 was best.` that `text` starts with, and the length of that sentence.
fn advice(text: &str) -> Option<(SanPlus, usize)> {
    let forms = [(" ", " was best."), (" Best move was ", "."), (" The best move was ", ".")];
    forms.into_iter().find_map(|(opening, closing)| {
        let rest = text.strip_prefix(opening)?;
        let (best, length) = SanPlus::from_ascii_prefix(rest.as_bytes()).ok()?;
        Some((best, text.len() - rest.get(length..)?.strip_prefix(closing)?.len()))
    })
}
