//! A main line or a variation that is still being read.

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use super::{Problem, Reading, quoted};
use crate::MoveError;
use crate::Ply;
use crate::notation::MoveNumber;
use crate::pgn::game::{Line, Node, Note};
use crate::pgn::glyph::Glyph;
use crate::pgn::moves::{self, ENGLISH, Failure, Language};
use crate::pgn::plain;

pub(super) struct OpenLine {
    pub line: Line,
    position: Chess,
    /// The position before the last move, from which a variation starts.
    previous: Chess,
    /// Glyphs that came before the first move, and go to it.
    early_glyphs: Vec<Glyph>,
    pub origin: Origin,
}

/// Where a variation opens, and how many variations and warnings the game had by then.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub offset: usize,
    pub variations: usize,
    pub warnings: usize,
}

impl OpenLine {
    pub fn new(line: Line, position: Chess) -> Self {
        let previous = position.clone();
        Self { line, previous, position, early_glyphs: Vec::new(), origin: Origin::default() }
    }

    /// An alternative to the last move, which opens at `offset`.
    pub fn variation(&self, offset: usize, game: &Reading) -> Self {
        let origin =
            Origin { offset, variations: game.variations.len(), warnings: game.warnings.len() };
        Self { origin, ..Self::new(Line::default(), self.previous.clone()) }
    }

    pub fn is_whites_turn(&self) -> bool {
        self.position.turn().is_white()
    }

    pub fn comment(&mut self, text: String) {
        match self.line.nodes.last_mut() {
            Some(node) => node.notes.push(Note::Comment(text)),
            None => self.line.intro.push(text),
        }
    }

    pub fn finish(mut self) -> Line {
        match self.line.nodes.first_mut() {
            Some(first) => first.glyphs.append(&mut self.early_glyphs),
            None => {
                self.line.intro.extend(self.early_glyphs.iter().map(|g| format!("${}", g.code)))
            }
        }
        self.line
    }

    /// Takes a move, signs or both. After an error, the line's moves are as they were.
    #[inline]
    pub fn word(&mut self, word: &str, language: Language, offset: usize) -> Result<(), Problem> {
        if language.name == ENGLISH.name
            && let Some(m) = plain::read(&self.position, word)
        {
            self.play(Ply::Move(m));
            return Ok(());
        }
        let (ply, rest) = match moves::read(&self.position, word, language) {
            Ok(found) => found,
            Err(Failure::NoMove) => {
                return self.signs(word).ok_or_else(|| self.unknown(word, offset));
            }
            Err(failure) => return Err(self.bad_move(word, failure, offset)),
        };
        self.play(ply);
        if rest.is_empty() || rest == "+" {
            return Ok(());
        }
        // In `Qh5+=` the plus is the check if there is one, and otherwise half of `+=`.
        let rest = rest.strip_prefix('+').filter(|_| self.position.is_check()).unwrap_or(rest);
        if self.signs(rest).is_none() {
            self.take_back();
            return Err(self.unknown(word, offset));
        }
        Ok(())
    }

    #[inline(always)]
    fn play(&mut self, ply: Ply) {
        self.line.nodes.push(Node::new(ply));
        self.previous.clone_from(&self.position);
        ply.play(&mut self.position);
    }

    /// Until the next move, no variation can start.
    fn take_back(&mut self) {
        self.line.nodes.pop();
        self.position.clone_from(&self.previous);
    }

    /// Takes glyphs, and marks that only repeat what the position shows.
    fn signs(&mut self, text: &str) -> Option<()> {
        const MARKS: [&str; 11] =
            ["e.p.", "e.p", "ep.", "ep", "++", "+", "#", "†", "‡", "mate", ":"];
        let mut text = text.trim_end_matches([',', '.']);
        for _ in 0..3 {
            if let Some(glyphs) = Glyph::parse(text) {
                let last = self.line.nodes.last_mut();
                last.map_or(&mut self.early_glyphs, |node| &mut node.glyphs).extend(glyphs);
                return Some(());
            }
            text = match MARKS.iter().find_map(|mark| text.strip_prefix(mark)) {
                Some(rest) => rest,
                None => text.strip_suffix(['+', '#'])?,
            };
        }
        None
    }

    pub fn unknown(&self, text: &str, offset: usize) -> Problem {
        let number = MoveNumber::of(&self.position);
        Problem::new(offset, format!("{number} {} is not a move", quoted(text)))
    }

    fn bad_move(&self, word: &str, failure: Failure, offset: usize) -> Problem {
        let (number, word) = (MoveNumber::of(&self.position), format!("{word:.40}"));
        let (message, cause) = if let Failure::Ambiguous(moves) = failure {
            let san = |m| SanPlus::from_move(self.position.clone(), m).to_string();
            let mut choices: Vec<_> = moves.into_iter().map(san).collect();
            choices.sort();
            let choices = choices.join(" or ");
            (format!("{number} {word} is ambiguous ({choices})"), MoveError::Ambiguous(word))
        } else {
            (format!("{number} {word} is illegal"), MoveError::Illegal(word))
        };
        Problem { offset, message, bad_move: Some(cause) }
    }
}
