//! Gives up as little of a game as a bad token allows: the token itself, its variation, or the
//! rest of the main line. What is given up stays as text.

use std::mem;
use std::ops::Range;

use super::{Builder, Problem, quoted};
use crate::pgn::lexer::{Lexer, Token, is_dash, line_length};
use crate::pgn::tags::{self, is_quote};
use crate::pgn::{Leniency, unread};

const MAX_WARNINGS: usize = 100;
/// Variations that fail one inside the other are each gone through again.
const MAX_SET_ASIDE: usize = 64 << 20;

/// A mark that says nothing about a move. A figurine on its own is none: without it, the square
/// after it would pass for a pawn's move.
fn is_stray(c: char) -> bool {
    is_quote(c) || is_dash(c) || "}])<>|_\\/^&@•·".contains(c)
}

impl Builder<'_> {
    #[cold]
    pub(super) fn recover(&mut self, token: Token<'_>, problem: Problem) -> Result<(), Problem> {
        if self.movetext.leniency == Leniency::Strict {
            return Err(problem);
        }
        self.count_problem(problem.offset);
        if let Some(place) = self.stray_text(token) {
            let text = quoted(&self.movetext.text[place.clone()]);
            self.lexer.end = place.end;
            self.set_aside(Problem::new(place.start, format!("{text} is no part of a move")), place)
        } else if self.outer.is_empty() {
            self.stop(problem, self.turn_start())
        } else {
            self.skip_variation(problem)
        }
    }

    fn count_problem(&mut self, offset: usize) {
        if self.reading.problems == 0 {
            self.reading.first_problem = offset;
        }
        self.reading.problems += 1;
    }

    /// Marks that stand alone or cling to a move, which is then played; or a remark in brackets.
    fn stray_text(&mut self, token: Token<'_>) -> Option<Range<usize>> {
        let (start, source) = (self.lexer.start, self.lexer.source());
        match token {
            Token::Close => Some(start..self.lexer.end),
            // Among the tags it may have been meant as one, which could change the game.
            Token::Tag(_) | Token::BrokenTag
                if !tags::starts_quoted(source)
                    && (!self.is_at_start() || source.starts_with("[#]")) =>
            {
                let rest = &self.movetext.text[start..];
                let line = &rest[..line_length(rest)];
                self.set_aside += line.len();
                let mut depth = 0;
                let end = line.bytes().position(|byte| {
                    depth += i32::from(byte == b'[') - i32::from(byte == b']');
                    depth == 0
                })?;
                Some(start..start + end + 1)
            }
            // `--` is a move, if an illegal one.
            Token::Word(word) if word.trim_end_matches(['!', '?']) == "--" => None,
            Token::Word(word) if word.starts_with(is_stray) => {
                self.set_aside += word.len();
                Some(start..self.lexer.end - word.trim_start_matches(is_stray).len())
            }
            Token::Word(word) if self.reading.result.is_none() => {
                let bare = word.trim_end_matches(is_stray);
                let is_played = bare.len() < word.len() && self.word(bare).is_ok();
                is_played.then_some(start + bare.len()..self.lexer.end)
            }
            _ => None,
        }
    }

    fn set_aside(&mut self, problem: Problem, place: Range<usize>) -> Result<(), Problem> {
        self.set_aside += place.len();
        if self.set_aside > MAX_SET_ASIDE {
            return Err(self.problem("too much of the game cannot be read"));
        }
        let message = format!("{}; it stays as text", problem.message);
        self.current.comment(unread::comment(unread::ASIDE, &message, &self.movetext.text[place]));
        self.warn(Problem { message, ..problem });
        Ok(())
    }

    pub(super) fn warn(&mut self, warning: Problem) {
        let warnings = &mut self.reading.warnings;
        if warnings.len() < MAX_WARNINGS {
            warnings.push(warning);
        } else if warnings.len() == MAX_WARNINGS {
            warnings
                .push(Problem::new(warning.offset, "the game's further warnings are not listed"));
        }
    }

    fn skip_variation(&mut self, problem: Problem) -> Result<(), Problem> {
        let mut depth = 1;
        let closes = self.lexer.any(|token| {
            depth += i32::from(token == Token::Open) - i32::from(token == Token::Close);
            depth == 0
        });
        if !closes {
            // The end of the game will show that the variation is still open.
            return Ok(());
        }
        let offset = self.leave_variation();
        let message = format!("in a variation, {}", problem.message);
        self.set_aside(Problem { message, ..problem }, offset..self.lexer.end)
    }

    /// Drops the current variation with all that is in it, and returns where it opens.
    fn leave_variation(&mut self) -> usize {
        let outer = self.outer.pop().expect("a variation is open");
        let origin = mem::replace(&mut self.current, outer).origin;
        self.reading.variations.truncate(origin.variations);
        self.reading.warnings.truncate(origin.warnings);
        origin.offset
    }

    /// Nobody can tell where it was meant to close, and so which moves are the main line's.
    pub(super) fn stop_at_open_variation(&mut self) -> Result<(), Problem> {
        let mut offset = 0;
        while !self.outer.is_empty() {
            offset = self.leave_variation();
        }
        let problem = Problem::new(offset, "a variation opens here and is never closed");
        if self.movetext.leniency == Leniency::Strict {
            return Err(problem);
        }
        self.count_problem(offset);
        self.stop(problem, offset)
    }

    /// Ends the main line, and keeps the text from `from` on, but for the result.
    fn stop(&mut self, problem: Problem, from: usize) -> Result<(), Problem> {
        if self.current.line.nodes.is_empty() {
            return Err(problem);
        }
        let (text, mut end) = (self.movetext.text, self.movetext.text.len());
        let (mut lexer, mut last) = (Lexer::new(text, from), None);
        while let Some(token) = lexer.next() {
            match token {
                Token::Result(result) => last = Some((result, lexer.start..lexer.end)),
                Token::Comment(_) | Token::LineComment(_) => {}
                _ => last = None,
            }
        }
        if let (None, Some((result, place))) = (self.reading.result, last) {
            self.reading.result = Some(result);
            end = if place.end == end { place.start } else { end };
        }
        self.lexer = lexer;
        (self.reading.fault, self.reading.rest) = (Some(problem), Some(from..end));
        Ok(())
    }
}
