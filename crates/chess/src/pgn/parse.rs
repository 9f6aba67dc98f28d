//! Builds a game from its tokens, playing every move and refusing whatever it cannot place.

use std::mem;

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use super::game::{Game, Line, Node, Note, tidy};
use super::glyph::Glyph;
use super::lexer::{self, Lexer, Token};
use super::moves::{self, ENGLISH, Failure, Language, OTHER_LANGUAGES};
use super::tags::{self, Tag};
use super::write::MoveNumber;
use crate::Mainline;

const MAX_DEPTH: usize = 1000;
/// A parsed token takes far more room than its text, so the size limit alone bounds too little.
const MAX_TOKENS: usize = 500_000;

/// What is wrong, and where in the game's text.
pub(super) struct Fault {
    pub offset: usize,
    pub message: String,
}

/// Reads `text` in English or, failing that, in the one other language in which it is legal.
pub(super) fn game(text: &str) -> Result<Game, Fault> {
    let mut furthest = match in_language(text, ENGLISH) {
        Ok(game) => return Ok(game),
        Err(fault) => fault,
    };
    let offset = furthest.offset;
    let mut reading: Option<(Language, Game)> = None;
    for language in OTHER_LANGUAGES {
        let shows = |token| matches!(token, Token::Word(word) if language.shows_in(word));
        if !Lexer::new(text, 0).take(Mainline::MAX_PLIES).any(shows) {
            continue;
        }
        match (in_language(text, language), &reading) {
            (Ok(game), None) => reading = Some((language, game)),
            (Ok(game), Some((first, other))) if !all_plies(&game).eq(all_plies(other)) => {
                let (first, second) = (first.name, language.name);
                let message = format!("the piece letters could be {first} or {second}");
                return Err(Fault { offset, message });
            }
            (Err(fault), _) if fault.offset > furthest.offset => furthest = fault,
            _ => {}
        }
    }
    reading.map(|(_, game)| game).ok_or(furthest)
}

fn all_plies(game: &Game) -> impl Iterator<Item = crate::Ply> {
    game.variations.iter().chain([&game.main]).flat_map(Line::plies)
}

fn in_language(text: &str, language: Language) -> Result<Game, Fault> {
    let mut lexer = Lexer::new(text, 0);
    let (mut tags, mut offsets) = (Vec::with_capacity(16), Vec::with_capacity(16));
    let mut intro = Vec::new();
    let mut token = lexer.next();
    while tags.len() + intro.len() <= MAX_TOKENS {
        match token {
            Some(Token::Tag(tag)) => {
                tags.push(Tag::from(tag));
                offsets.push(lexer.start);
            }
            Some(Token::Comment(text) | Token::LineComment(text)) => intro.push(tidy(text)),
            _ => break,
        }
        token = lexer.next();
    }
    let start = tags::start_position(&tags)
        .map_err(|(index, message)| Fault { offset: offsets[index], message })?;

    let mut count = tags.len() + intro.len();
    let main = Line { intro, nodes: Vec::with_capacity((text.len() / 6).min(256)) };
    let mut builder = Builder {
        language,
        current: OpenLine::new(main, start.clone(), 0),
        outer: Vec::new(),
        variations: Vec::new(),
        result: None,
    };
    while let Some(current) = token {
        count += 1;
        let outcome = match count {
            ..=MAX_TOKENS => builder.push(current, &lexer),
            _ => Err("the game has more than 500,000 tags, moves and annotations".to_owned()),
        };
        outcome.map_err(|message| Fault { offset: lexer.start, message })?;
        token = lexer.next();
    }
    if !builder.outer.is_empty() {
        let message = "a variation opens here and is never closed".to_owned();
        return Err(Fault { offset: builder.current.offset, message });
    }
    let tagged = || lexer::result(&tags.iter().find(|tag| tag.name == "Result")?.value);
    let result = builder.result.or_else(|| Some(tagged()?.0)).unwrap_or("*");
    let (main, variations) = (builder.current.finish(), builder.variations);
    let (text_before, text_after) = Default::default();
    Ok(Game { text_before, text_after, tags, start, main, variations, result })
}

/// A line that is still being read.
struct OpenLine {
    line: Line,
    position: Chess,
    /// The position before the last move, from which a variation starts.
    previous: Chess,
    /// Glyphs that came before the first move, and go to it.
    early_glyphs: Vec<Glyph>,
    offset: usize,
}

impl OpenLine {
    fn new(line: Line, position: Chess, offset: usize) -> Self {
        Self { line, previous: position.clone(), position, early_glyphs: Vec::new(), offset }
    }

    fn comment(&mut self, text: String) {
        match self.line.nodes.last_mut() {
            Some(node) => node.notes.push(Note::Comment(text)),
            None => self.line.intro.push(text),
        }
    }

    fn glyphs(&mut self) -> &mut Vec<Glyph> {
        self.line.nodes.last_mut().map_or(&mut self.early_glyphs, |node| &mut node.glyphs)
    }

    fn finish(mut self) -> Line {
        match self.line.nodes.first_mut() {
            Some(first) => first.glyphs.append(&mut self.early_glyphs),
            None => {
                self.line.intro.extend(self.early_glyphs.iter().map(|g| format!("${}", g.code)))
            }
        }
        self.line
    }
}

struct Builder {
    language: Language,
    current: OpenLine,
    outer: Vec<OpenLine>,
    variations: Vec<Line>,
    result: Option<&'static str>,
}

impl Builder {
    #[inline]
    fn push(&mut self, token: Token<'_>, lexer: &Lexer<'_>) -> Result<(), String> {
        match token {
            Token::Comment(text) | Token::LineComment(text) => self.current.comment(tidy(text)),
            Token::UnclosedComment => return Err("a comment opens here and is never closed".into()),
            Token::Result(result) if !self.outer.is_empty() => self.current.comment(result.into()),
            Token::Result(result) if self.result.is_none_or(|first| first == result) => {
                self.result = Some(result);
            }
            Token::Number if self.result.is_none() || lexer.source() == "." => {}
            Token::Word(word) if self.result.is_none() => return self.word(word),
            _ if self.result.is_some() => {
                return Err(format!("{} follows the result", quoted(lexer.source())));
            }
            Token::Open => return self.open(lexer.start),
            Token::Close => return self.close(),
            Token::BrokenTag if self.current.line.nodes.is_empty() => {
                return Err(format!(
                    "{} is not a tag like [Name \"value\"]",
                    quoted(lexer.source())
                ));
            }
            _ => return Err(self.unknown(lexer.source())),
        }
        Ok(())
    }

    fn open(&mut self, offset: usize) -> Result<(), String> {
        if self.current.line.nodes.is_empty() {
            return Err("a variation opens before there is a move for it to replace".to_owned());
        }
        if self.outer.len() == MAX_DEPTH {
            return Err("the game has more than 1,000 levels of variations".to_owned());
        }
        let inner = OpenLine::new(Line::default(), self.current.previous.clone(), offset);
        self.outer.push(mem::replace(&mut self.current, inner));
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        let outer = self.outer.pop().ok_or("\")\" closes no variation")?;
        let line = mem::replace(&mut self.current, outer).finish();
        if line.nodes.is_empty() {
            // Standard PGN has no variation without moves.
            line.intro.into_iter().for_each(|text| self.current.comment(text));
        } else if let Some(node) = self.current.line.nodes.last_mut() {
            node.notes.push(Note::Variation(self.variations.len()));
            self.variations.push(line);
        }
        Ok(())
    }

    #[inline]
    fn word(&mut self, word: &str) -> Result<(), String> {
        let current = &mut self.current;
        let (ply, rest) = match moves::read(&current.position, word, self.language) {
            Ok(found) => found,
            Err(Failure::NoMove) => return self.signs(word).ok_or_else(|| self.unknown(word)),
            Err(Failure::Illegal) => {
                return Err(format!("{} {word:.40} is illegal", MoveNumber::of(&current.position)));
            }
            Err(Failure::Ambiguous(moves)) => {
                let san = |m| SanPlus::from_move(current.position.clone(), m).to_string();
                let mut choices: Vec<_> = moves.into_iter().map(san).collect();
                choices.sort();
                let number = MoveNumber::of(&current.position);
                return Err(format!("{number} {word:.40} is ambiguous ({})", choices.join(" or ")));
            }
        };
        if self.outer.is_empty() && current.line.nodes.len() == Mainline::MAX_PLIES {
            return Err("the game has more than 20,000 plies".to_owned());
        }
        current.previous.clone_from(&current.position);
        ply.play(&mut current.position);
        current.line.nodes.push(Node::new(ply));
        if rest.is_empty() || rest == "+" {
            return Ok(());
        }
        // In `Qh5+=` the plus is the check if there is one, and otherwise half of `+=`.
        let rest = rest.strip_prefix('+').filter(|_| current.position.is_check()).unwrap_or(rest);
        self.signs(rest).ok_or_else(|| unknown(word, &self.current.previous))
    }

    /// Takes glyphs, and marks that only repeat what the position shows.
    fn signs(&mut self, text: &str) -> Option<()> {
        const MARKS: [&str; 11] =
            ["e.p.", "e.p", "ep.", "ep", "++", "+", "#", "†", "‡", "mate", ":"];
        let mut text = text.trim_end_matches([',', '.']);
        for _ in 0..3 {
            if let Some(glyphs) = Glyph::parse(text) {
                self.current.glyphs().extend(glyphs);
                return Some(());
            }
            text = match MARKS.iter().find_map(|mark| text.strip_prefix(mark)) {
                Some(rest) => rest,
                None => text.strip_suffix(['+', '#'])?,
            };
        }
        None
    }

    fn unknown(&self, text: &str) -> String {
        unknown(text, &self.current.position)
    }
}

fn unknown(text: &str, position: &Chess) -> String {
    format!("{} {} is not a move", MoveNumber::of(position), quoted(text))
}

fn quoted(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(60)])
}
