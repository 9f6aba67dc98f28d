//! A game with everything that its PGN had: tags, moves, glyphs, comments and variations.

use plygrid_model::{Score, Side, WhiteScore};
use shakmaty::Chess;

use super::Flaw;
use super::glyph::Glyph;
use super::tags::Tag;
use crate::{Mainline, Ply};

/// A game whose moves are all legal. What was not is among its comments.
#[derive(Clone, Debug)]
pub struct Game {
    /// Text outside any game: before this one and, at the end of a file, after it.
    pub(super) text_before: String,
    pub(super) text_after: String,
    pub(super) tags: Vec<Tag>,
    pub(super) start: Chess,
    pub(super) main: Line,
    /// Variations of every depth lie side by side, so that nothing about a game recurses.
    pub(super) variations: Vec<Line>,
    pub(super) result: &'static str,
    pub(super) fault: Option<Flaw>,
    pub(super) warnings: Vec<Flaw>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    /// Comments before the first move.
    pub intro: Vec<String>,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub ply: Ply,
    pub glyphs: Vec<Glyph>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug)]
pub(super) enum Note {
    /// Words with single spaces between them, and no braces.
    Comment(String),
    /// An alternative to the move, as an index into [`Game::variations`].
    Variation(usize),
}

impl Game {
    /// Names and unescaped values, in the order of the file.
    pub fn tags(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tags.iter().map(|tag| (tag.name.as_str(), tag.value.as_str()))
    }

    pub fn mainline(&self) -> Mainline {
        Mainline::from_legal(self.start.clone(), self.main.plies().collect())
    }

    /// `1-0`, `0-1`, `1/2-1/2` or `*`, also of a game without tags.
    pub fn result(&self) -> &'static str {
        self.result
    }

    /// Why the main line stops before the game does. The rest is a comment on its last move.
    pub fn fault(&self) -> Option<&Flaw> {
        self.fault.as_ref()
    }

    /// What was assumed, or left as text, without cutting the main line short.
    pub fn warnings(&self) -> &[Flaw] {
        &self.warnings
    }

    pub fn ply_count(&self) -> usize {
        self.main.nodes.len()
    }

    /// Whether a move of the main line has an `[%eval]`.
    pub fn has_evals(&self) -> bool {
        self.main.nodes.iter().any(|node| node.command("eval").is_some())
    }

    /// The `[%eval]` that each ply of the main line has.
    pub fn evals(&self) -> impl Iterator<Item = Option<WhiteScore>> {
        self.main.nodes.iter().map(|node| parse_eval(node.command("eval")?))
    }

    /// Gives the tag `name` a value, unless it has a real one.
    pub fn fill_tag(&mut self, name: &str, value: &str) {
        match self.tags.iter_mut().find(|tag| tag.name == name) {
            Some(tag) if matches!(tag.value.trim(), "" | "?") => value.clone_into(&mut tag.value),
            Some(_) => {}
            None => self.tags.push(Tag { name: name.to_owned(), value: value.to_owned() }),
        }
    }

    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags().find(|tag| tag.0 == name).map(|tag| tag.1)
    }
}

impl Line {
    pub fn plies(&self) -> impl Iterator<Item = Ply> {
        self.nodes.iter().map(|node| node.ply)
    }

    /// Whether the line is only moves, as an engine's is.
    pub fn is_bare(&self) -> bool {
        let bare = |node: &Node| node.glyphs.is_empty() && node.notes.is_empty();
        self.intro.is_empty() && self.nodes.iter().all(bare)
    }
}

impl Node {
    pub fn new(ply: Ply) -> Self {
        Self { ply, glyphs: Vec::new(), notes: Vec::new() }
    }

    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().filter_map(|note| match note {
            Note::Comment(text) => Some(text.as_str()),
            Note::Variation(_) => None,
        })
    }

    /// The argument of the first `[%name argument]` in the move's comments.
    pub fn command(&self, name: &str) -> Option<&str> {
        self.comments().find_map(|text| commands(text, name).next()).map(|found| found.1)
    }
}

/// `0.31`, `#-3`, or either with a depth after a comma.
pub(super) fn parse_eval(argument: &str) -> Option<WhiteScore> {
    let value = argument.split(',').next()?;
    let score = match (value.strip_prefix("#-"), value.strip_prefix('#')) {
        (Some(moves), _) => Score::Mated(moves.parse().ok()?),
        (None, Some(moves)) => Score::Mate(moves.parse().ok()?),
        (None, None) => Score::Cp((value.parse::<f64>().ok()? * 100.0).round() as i32),
    };
    Some(score.of(Side::White))
}

/// The place and argument of each `[%name argument]` in `comment`.
pub(super) fn commands<'a>(
    comment: &'a str,
    name: &str,
) -> impl Iterator<Item = (std::ops::Range<usize>, &'a str)> {
    let starts =
        comment.match_indices('[').filter(|&(start, _)| comment[start + 1..].starts_with('%'));
    starts.filter_map(move |(start, _)| {
        let rest = comment[start + 2..].strip_prefix(name)?.strip_prefix(' ')?;
        let (argument, rest) = rest.split_at(rest.find(['[', ']'])?);
        Some((start..comment.len() - rest.strip_prefix(']')?.len(), argument.trim()))
    })
}

/// `text` in the form of a [`Note::Comment`]. Standard PGN cannot hold a brace in a comment.
pub(super) fn tidy(text: &str) -> String {
    let mut tidy = String::with_capacity(text.len());
    for word in text.split(|c| c <= ' ').filter(|word| !word.is_empty()) {
        if !tidy.is_empty() {
            tidy.push(' ');
        }
        tidy.push_str(word);
    }
    if tidy.contains(['{', '}']) { tidy.replace('{', "(").replace('}', ")") } else { tidy }
}
