//! Plays a game's moves, token by token. What cannot be played is left to [`recover`].

mod line;
mod recover;
mod result;

use std::cmp::Reverse;
use std::mem;
use std::ops::Range;

use shakmaty::Chess;

use self::line::OpenLine;
use super::game::{Line, Note, tidy};
use super::lexer::{Lexer, Token};
use super::moves::Language;
use super::{Leniency, tags, unread};
use crate::{Mainline, MoveError};

const MAX_DEPTH: usize = 1000;
/// A parsed token takes far more room than its text, so the size limit alone bounds too little.
pub(super) const MAX_TOKENS: usize = 500_000;

/// What is wrong, and where in the game's text.
#[derive(Debug)]
pub(super) struct Problem {
    pub offset: usize,
    pub message: String,
    /// The cause, if it is a move that is illegal or ambiguous.
    pub bad_move: Option<MoveError>,
}

/// Orders the readings of one text: how far the main line got, and how little was left out.
type Merit = (usize, Reverse<usize>);

impl Problem {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), bad_move: None }
    }

    pub fn merit(&self) -> Merit {
        (self.offset, Reverse(1))
    }
}

/// The part of a game that follows its tags.
pub(super) struct Movetext<'a> {
    /// The whole game, whose moves start at `from`, after `count` tokens.
    pub text: &'a str,
    pub from: usize,
    pub count: usize,
    pub start: &'a Chess,
    /// The value of the tag `Result`.
    pub tagged: Option<&'a str>,
    pub leniency: Leniency,
}

/// The moves as one language reads them.
#[derive(Default)]
pub(super) struct Reading {
    pub main: Line,
    pub variations: Vec<Line>,
    pub result: Option<&'static str>,
    /// A result that PGN has no spelling for, and that no tag holds yet.
    pub untagged_result: Option<String>,
    pub fault: Option<Problem>,
    /// The text from the fault on.
    rest: Option<Range<usize>>,
    pub warnings: Vec<Problem>,
    /// How often this language failed, and where it first did.
    pub problems: usize,
    pub first_problem: usize,
}

impl Reading {
    pub fn merit(&self) -> Merit {
        let fault = self.fault.as_ref().filter(|_| self.rest.is_some());
        (fault.map_or(usize::MAX, |fault| fault.offset), Reverse(self.problems))
    }

    /// Puts what follows the fault in `text` into a comment on the last move.
    pub fn keep_rest(&mut self, text: &str) {
        if let (Some(fault), Some(rest), Some(last)) =
            (&self.fault, self.rest.clone(), self.main.nodes.last_mut())
        {
            let comment = unread::comment(unread::FAULT, &fault.message, &text[rest]);
            last.notes.push(Note::Comment(comment));
        }
    }
}

impl Movetext<'_> {
    /// Fails if the game is past a limit, or if not even its first move can be played.
    pub fn read(&self, language: Language) -> Result<Reading, Problem> {
        let nodes = Vec::with_capacity((self.text.len() / 6).min(256));
        let mut builder = Builder {
            movetext: self,
            language,
            lexer: Lexer::new(self.text, self.from),
            current: OpenLine::new(Line { intro: Vec::new(), nodes }, self.start.clone()),
            outer: Vec::new(),
            reading: Reading::default(),
            number: None,
            white_is_numbered: false,
            set_aside: 0,
        };
        let mut count = self.count;
        while let Some(token) = builder.lexer.next() {
            count += 1;
            builder.check_limits(token, count)?;
            if let Err(problem) = builder.push(token) {
                builder.recover(token, problem)?;
            }
            builder.number = matches!(token, Token::Number).then(|| builder.turn_start());
        }
        if !builder.outer.is_empty() {
            builder.stop_at_open_variation()?;
        }
        Ok(Reading { main: builder.current.finish(), ..builder.reading })
    }
}

struct Builder<'a> {
    movetext: &'a Movetext<'a>,
    language: Language,
    lexer: Lexer<'a>,
    current: OpenLine,
    outer: Vec<OpenLine>,
    reading: Reading,
    /// Where the move number starts that stands just before the latest token.
    number: Option<usize>,
    /// Whether White's latest move in the main line had a number.
    white_is_numbered: bool,
    /// The bytes that have been gone through to keep them as text.
    set_aside: usize,
}

impl Builder<'_> {
    #[inline]
    fn check_limits(&self, token: Token<'_>, count: usize) -> Result<(), Problem> {
        let limit = if count > MAX_TOKENS {
            "500,000 tags, moves and annotations"
        } else if self.outer.len() == MAX_DEPTH && token == Token::Open {
            "1,000 levels of variations"
        } else if self.current.line.nodes.len() == Mainline::MAX_PLIES
            && self.outer.is_empty()
            && matches!(token, Token::Word(word) if super::moves::is_ply(word))
        {
            "20,000 plies"
        } else {
            return Ok(());
        };
        Err(self.problem(format!("the game has more than {limit}")))
    }

    #[inline]
    fn push(&mut self, token: Token<'_>) -> Result<(), Problem> {
        let is_over = self.reading.result.is_some();
        match token {
            Token::Comment(text) | Token::LineComment(text) => self.comment(tidy(text)),
            Token::UnclosedComment => {
                return Err(self.problem("a comment opens here and is never closed"));
            }
            _ if self.take_odd_result(token) => {}
            Token::Result(result) if !self.outer.is_empty() => self.current.comment(result.into()),
            Token::Result(result) if self.reading.result.is_none_or(|first| first == result) => {
                self.reading.result = Some(result);
            }
            Token::Number if !is_over || self.lexer.source() == "." => {}
            _ if is_over => {
                let source = quoted(self.lexer.source());
                return Err(self.problem(format!("{source} follows the result")));
            }
            Token::Word(word) => return self.word(word),
            Token::Open => return self.open(),
            Token::Close => return self.close(),
            Token::BrokenTag if self.is_at_start() => {
                return Err(self.problem(tags::complaint(self.lexer.source())));
            }
            _ => return Err(self.current.unknown(self.lexer.source(), self.lexer.start)),
        }
        Ok(())
    }

    #[inline]
    fn word(&mut self, word: &str) -> Result<(), Problem> {
        let plies = self.current.line.nodes.len();
        let is_whites = self.current.is_whites_turn();
        self.current.word(word, self.language, self.lexer.start)?;
        if self.outer.is_empty() && self.current.line.nodes.len() > plies {
            // Somebody has played on after the fault that an earlier output recorded.
            self.reading.fault = None;
            if is_whites {
                self.white_is_numbered = self.number.is_some();
            }
        }
        Ok(())
    }

    fn comment(&mut self, text: String) {
        let recorded = |name| Some(self.problem(unread::cause(name, &text)?));
        let (fault, warning) = (recorded(unread::FAULT), recorded(unread::ASIDE));
        if fault.is_some() && self.outer.is_empty() {
            self.reading.fault = fault;
        }
        if let Some(warning) = warning {
            self.warn(warning);
        }
        self.current.comment(text);
    }

    fn open(&mut self) -> Result<(), Problem> {
        let has_move = !self.current.line.nodes.is_empty();
        let inner = self.current.variation(self.lexer.start, &self.reading);
        self.outer.push(mem::replace(&mut self.current, inner));
        let message = "\"(\" opens before there is a move to replace";
        if has_move { Ok(()) } else { Err(self.problem(message)) }
    }

    fn close(&mut self) -> Result<(), Problem> {
        let outer = self.outer.pop().ok_or_else(|| self.problem("\")\" closes no variation"))?;
        let line = mem::replace(&mut self.current, outer).finish();
        if line.nodes.is_empty() {
            // Standard PGN has no variation without moves.
            line.intro.into_iter().for_each(|text| self.current.comment(text));
        } else if let Some(node) = self.current.line.nodes.last_mut() {
            node.notes.push(Note::Variation(self.reading.variations.len()));
            self.reading.variations.push(line);
        }
        Ok(())
    }

    fn is_at_start(&self) -> bool {
        self.outer.is_empty() && self.current.line.nodes.is_empty()
    }

    /// Where the latest token starts, or the move number before it.
    fn turn_start(&self) -> usize {
        self.number.unwrap_or(self.lexer.start)
    }

    fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.lexer.start, message)
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(60)])
}
