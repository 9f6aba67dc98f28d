//! Builds a game from its tags, and from its moves in the language that reads them best.

use std::cmp::Ordering;

use super::game::{Game, Line, tidy};
use super::lexer::{self, Lexer, Token};
use super::moves::{ENGLISH, OTHER_LANGUAGES};
use super::movetext::{MAX_TOKENS, Movetext, Problem, Reading};
use super::tags::{self, Tag};
use super::{Flaw, Leniency, start};
use crate::{Mainline, Ply};

/// `line_at` gives the line of an offset in `text`.
pub(super) fn game(
    text: &str,
    leniency: Leniency,
    line_at: impl Fn(usize) -> u64,
) -> Result<Game, Flaw> {
    let error = |Problem { offset, message, .. }| Flaw { line: line_at(offset), message };
    let Header { mut tags, offsets, comments, end } =
        Header::read(text, leniency).map_err(error)?;
    let at_tag = |(index, message): (usize, String)| error(Problem::new(offsets[index], message));
    let count = tags.len() + comments.len();
    let (start, doubt) = start::position(&mut tags, leniency).map_err(at_tag)?;
    let tagged = tags.iter().find(|tag| tag.name == "Result").map(|tag| tag.value.trim());
    let movetext = Movetext { text, from: end, count, start: &start, tagged, leniency };
    let mut reading = best_reading(&movetext).map_err(error)?;

    let result = reading.result.or_else(|| Some(lexer::result(tagged?)?.0)).unwrap_or("*");
    if let Some(value) = reading.untagged_result.take() {
        tags.retain(|tag| tag.name != "Result");
        tags.push(Tag { name: "Result".to_owned(), value });
    }
    reading.keep_rest(text);
    let Reading { mut main, variations, fault, warnings, .. } = reading;
    main.intro.splice(..0, comments);
    Ok(Game {
        text_before: String::new(),
        text_after: String::new(),
        tags,
        start,
        main,
        variations,
        result,
        fault: fault.map(error),
        warnings: doubt.map(at_tag).into_iter().chain(warnings.into_iter().map(error)).collect(),
    })
}

/// A game's tags, and the comments before and between them.
struct Header {
    tags: Vec<Tag>,
    offsets: Vec<usize>,
    comments: Vec<String>,
    /// Where the last tag ends.
    end: usize,
}

impl Header {
    fn read(text: &str, leniency: Leniency) -> Result<Self, Problem> {
        let mut lexer = Lexer::new(text, 0);
        let (mut tags, mut offsets) = (Vec::with_capacity(16), Vec::with_capacity(16));
        let (mut comments, mut before_last_tag) = (Vec::new(), 0);
        let mut end = 0;
        while tags.len() + comments.len() <= MAX_TOKENS {
            match lexer.next() {
                Some(Token::Tag(tag)) if tag.is_mended && leniency == Leniency::Strict => {
                    return Err(Problem::new(lexer.start, tags::complaint(lexer.source())));
                }
                Some(Token::Tag(tag)) => {
                    tags.push(Tag::from(tag));
                    offsets.push(lexer.start);
                    (end, before_last_tag) = (lexer.end, comments.len());
                }
                Some(Token::Comment(text) | Token::LineComment(text)) => comments.push(text),
                _ => break,
            }
        }
        let comments = comments.into_iter().take(before_last_tag).map(tidy).collect();
        Ok(Self { tags, offsets, comments, end })
    }
}

/// Reads the moves in English or, failing that, in the one other language that gets furthest.
pub(super) fn best_reading(movetext: &Movetext<'_>) -> Result<Reading, Problem> {
    let english = movetext.read(ENGLISH);
    let (offset, mut best_merit) = match &english {
        Ok(reading) if reading.problems == 0 => return english,
        Ok(reading) => (reading.first_problem, reading.merit()),
        Err(problem) => (problem.offset, problem.merit()),
    };
    let (mut best, mut rival) = (None, None);
    for language in OTHER_LANGUAGES {
        let shows = |token| matches!(token, Token::Word(word) if language.shows_in(word));
        if !Lexer::new(movetext.text, 0).take(Mainline::MAX_PLIES).any(shows) {
            continue;
        }
        let outcome = movetext.read(language);
        let merit = outcome.as_ref().map_or_else(Problem::merit, Reading::merit);
        match (merit.cmp(&best_merit), &outcome, &best) {
            (Ordering::Greater, ..) => {
                (best_merit, best, rival) = (merit, Some((language, outcome)), None);
            }
            (Ordering::Equal, Ok(one), Some((_, Ok(other)))) if !plies(one).eq(plies(other)) => {
                rival = rival.or(Some(language));
            }
            _ => {}
        }
    }
    match (best, rival) {
        (None, _) => english,
        (Some((_, outcome)), None) => outcome,
        (Some((first, _)), Some(second)) => {
            let message = format!("the piece letters could be {} or {}", first.name, second.name);
            let mut english = english.map_err(|_| Problem::new(offset, message.clone()))?;
            english.fault.iter_mut().for_each(|fault| fault.message.clone_from(&message));
            Ok(english)
        }
    }
}

fn plies(reading: &Reading) -> impl Iterator<Item = Ply> {
    reading.variations.iter().chain([&reading.main]).flat_map(Line::plies)
}
