//! Writes a game as standard PGN in wrapped lines.

use std::fmt::{self, Write};
use std::slice;

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use super::game::{Game, Line, Node, Note};
use super::glyph::Glyph;
use super::lexer::is_space;
use crate::Ply;
use crate::notation::MoveNumber;

const WIDTH: usize = 79;

/// How far a line has been written.
struct Cursor<'a> {
    nodes: slice::Iter<'a, Node>,
    notes: slice::Iter<'a, Note>,
    position: Chess,
    previous: Chess,
    /// Whether something stands between the last move and the next, which then needs its number.
    interrupted: bool,
}

impl Game {
    /// Appends the game and a blank line.
    pub fn write(&self, out: &mut String) {
        self.write_tags(out);
        self.write_moves(&mut Wrapper { line_start: out.len(), gap: None, out });
        out.push_str("\n\n");
        write_outside_text(&self.text_after, out);
    }

    fn write_tags(&self, out: &mut String) {
        write_outside_text(&self.text_before, out);
        self.tags().for_each(|(name, value)| write_tag(name, value, out));
        if !self.tags.is_empty() {
            out.push('\n');
        }
    }

    /// What [`Self::write`] puts before the moves, and after them.
    pub(super) fn around_moves(&self) -> (String, String) {
        let (mut before, mut after) = (String::new(), format!("{}\n\n", self.result));
        self.write_tags(&mut before);
        write_outside_text(&self.text_after, &mut after);
        (before, after)
    }

    fn write_moves(&self, text: &mut Wrapper<'_>) {
        let mut open = vec![text.begin(&self.main, self.start.clone())];
        while let Some(cursor) = open.last_mut() {
            if let Some(note) = cursor.notes.next() {
                cursor.interrupted = true;
                match note {
                    Note::Comment(comment) => text.comment(comment),
                    Note::Variation(index) => {
                        text.word("(");
                        let inner = text.begin(&self.variations[*index], cursor.previous.clone());
                        open.push(inner);
                    }
                }
            } else if let Some(node) = cursor.nodes.next() {
                text.ply(node, cursor);
            } else {
                open.pop();
                if open.is_empty() { text.word(self.result) } else { text.attach(")") }
            }
        }
        text.wrap();
    }
}

/// A move's glyphs and comments on one line. Glyphs are numbers, which may stand apart from it.
pub(super) fn annotations<'a>(glyphs: &[Glyph], comments: impl Iterator<Item = &'a str>) -> String {
    let mut out = String::new();
    let mut text = Wrapper { line_start: 0, gap: None, out: &mut out };
    glyphs.iter().for_each(|glyph| text.word(&format!("${}", glyph.code)));
    comments.for_each(|comment| text.comment(comment));
    out.replace('\n', " ")
}

/// Writes a game move by move, for one that is too large to build first.
#[derive(Debug)]
pub struct Writer<'a>(Wrapper<'a>);

impl<'a> Writer<'a> {
    pub fn new(tags: &[(&str, String)], out: &'a mut String) -> Self {
        tags.iter().for_each(|(name, value)| write_tag(name, value, out));
        out.push('\n');
        Self(Wrapper { line_start: out.len(), gap: None, out })
    }

    /// A legal ply with its number.
    pub fn ply(&mut self, position: &Chess, ply: Ply) {
        self.0.item("");
        self.0.display(format_args!("{} {}", MoveNumber::of(position), ply.san(position)));
    }

    pub fn comment(&mut self, text: &str) {
        self.0.comment(&text.replace(['{', '}'], ""));
    }

    /// A sign such as `$2` for the last ply.
    pub fn glyph(&mut self, code: u8) {
        self.0.word(&format!("${code}"));
    }

    /// Begins an alternative to the last ply.
    pub fn begin_variation(&mut self) {
        self.0.word("(");
    }

    pub fn end_variation(&mut self) {
        self.0.attach(")");
    }

    /// Ends a game that has no result.
    pub fn finish(mut self) {
        self.0.word("*");
        self.0.wrap();
        self.0.attach("\n\n");
    }
}

fn write_tag(name: &str, value: &str, out: &mut String) {
    out.extend(["[", name, " \""]);
    for c in value.chars() {
        if matches!(c, '"' | '\\') {
            out.push('\\');
        }
        out.push(if c.is_ascii_control() && c != '\t' { ' ' } else { c });
    }
    out.push_str("\"]\n");
}

/// A few of these would make the output pass for a binary file, or for UTF-16.
fn is_unprintable(c: char) -> bool {
    c.is_ascii_control() && !c.is_ascii_whitespace()
}

/// Text between games becomes `%` lines, the one form that every reader passes over.
fn write_outside_text(text: &str, out: &mut String) {
    let text = text.replace("\r\n", "\n").replace(is_unprintable, " ");
    let mut in_paragraph = false;
    for line in text.split(['\n', '\r']).chain([""]).map(|line| line.trim_matches(is_space)) {
        if !line.is_empty() {
            out.extend([if line.starts_with('%') { "" } else { "% " }, line, "\n"]);
        } else if in_paragraph {
            out.push('\n');
        }
        in_paragraph = !line.is_empty();
    }
}

/// Joins words with spaces, and turns a space into a line end once the word after it overruns.
#[derive(Debug)]
struct Wrapper<'a> {
    out: &'a mut String,
    line_start: usize,
    /// The space before the word that is being written.
    gap: Option<usize>,
}

impl Wrapper<'_> {
    fn wrap(&mut self) {
        if let Some(gap) = self.gap.take().filter(|_| self.out.len() - self.line_start > WIDTH) {
            self.out.replace_range(gap..=gap, "\n");
            self.line_start = gap + 1;
        }
    }

    fn word(&mut self, word: &str) {
        self.wrap();
        if self.out.len() > self.line_start {
            self.gap = Some(self.out.len());
            self.out.push(' ');
        }
        self.attach(word);
    }

    /// Starts a word, unless it is the first of a variation and clings to the parenthesis.
    fn item(&mut self, word: &str) {
        if self.out.ends_with('(') { self.attach(word) } else { self.word(word) }
    }

    fn attach(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn display(&mut self, value: impl fmt::Display) {
        write!(self.out, "{value}").expect("a string takes any text");
    }

    fn begin<'a>(&mut self, line: &'a Line, position: Chess) -> Cursor<'a> {
        line.intro.iter().for_each(|comment| self.comment(comment));
        let (nodes, previous) = (line.nodes.iter(), position.clone());
        Cursor { nodes, notes: [].iter(), position, previous, interrupted: true }
    }

    fn comment(&mut self, comment: &str) {
        self.item("{");
        let mut after_command_name = false;
        for word in comment.split(|c| c == ' ' || is_unprintable(c)).filter(|word| !word.is_empty())
        {
            // At the start of a line these pass for a tag, an escape, a comment or a game's end.
            let first = word.chars().find(|&c| !is_space(c));
            if after_command_name || matches!(first, None | Some('[' | '%' | ';')) {
                self.out.extend([" ", word]);
            } else {
                self.word(word);
            }
            after_command_name = word.starts_with("[%");
        }
        self.attach(" }");
    }

    fn ply<'a>(&mut self, node: &'a Node, cursor: &mut Cursor<'a>) {
        self.item("");
        if cursor.interrupted || cursor.position.turn().is_white() {
            self.display(MoveNumber::of(&cursor.position));
            self.attach(" ");
        }
        cursor.previous.clone_from(&cursor.position);
        match node.ply {
            Ply::Move(m) => SanPlus::from_move_and_play_unchecked(&mut cursor.position, m)
                .append_to_string(self.out),
            Ply::Pass => {
                node.ply.play(&mut cursor.position);
                self.attach("--");
            }
        }
        for (index, glyph) in node.glyphs.iter().enumerate() {
            match glyph.suffix().filter(|_| index == 0) {
                Some(suffix) => self.attach(suffix),
                None => {
                    self.word("$");
                    self.display(glyph.code);
                }
            }
        }
        (cursor.notes, cursor.interrupted) = (node.notes.iter(), false);
    }
}
