//! Finds where games start and end, without playing their moves.

use super::lexer::{LOOKAHEAD, Lexer, Token, is_space, line_length, line_starts, opens_game};
use super::{moves, skim, tags};

/// A line of prose with this many moves is a game, so that it is reported and not passed over.
const MOVES_OF_A_GAME: usize = 4;
/// A repeated tag name is looked for among this many of a game's first tags.
const REMEMBERED_TAGS: usize = 64;

/// Where the first game of `text` starts: at a tag or, if it has none, at its moves.
pub(super) fn game_start(text: &str) -> Option<usize> {
    let unspaced = text.trim_ascii_start();
    if unspaced.starts_with("[Event \"") {
        return Some(text.len() - unspaced.len());
    }
    let mut lexer = Lexer::new(text, 0);
    let mut opening_comment = None;
    while let Some(token) = lexer.next() {
        let start = lexer.start;
        let is_game = match token {
            Token::Tag(_) => return Some(start),
            Token::BrokenTag if lexer.source().contains('"') => return Some(start),
            Token::Comment(_) => {
                opening_comment.get_or_insert(start);
                continue;
            }
            Token::LineComment(_) | Token::UnclosedComment => continue,
            Token::Result(_) => ends_line(&text[lexer.end..]),
            _ => starts_moves(text, start),
        };
        if is_game {
            return opening_comment.or(Some(start));
        }
        opening_comment = None;
        lexer.skip_line();
        // A file whose last line had no end may have been joined to the next.
        if let Some(tag) = lexer.source().find("[Event \"") {
            return Some(start + tag);
        }
    }
    None
}

fn ends_line(text: &str) -> bool {
    text.chars().take_while(|c| !matches!(c, '\n' | '\r')).all(is_space)
}

fn starts_moves(text: &str, start: usize) -> bool {
    let is_move = |token: &Token<'_>| matches!(token, Token::Word(word) if moves::is_move(word));
    let first = Lexer::new(text, start).take(4).find(|token| *token != Token::Number);
    first.as_ref().is_some_and(is_move) || {
        let line = &text[start..start + line_length(&text[start..])];
        Lexer::new(line, 0).filter(is_move).nth(MOVES_OF_A_GAME - 1).is_some()
    }
}

/// Where the game that starts at `start` ends, and whether it ends with a result.
pub(super) fn game_end(text: &str, start: usize) -> (usize, bool) {
    let mut lexer = Lexer::new(text, start + skim::tags(&text[start..]).unwrap_or(0));
    let mut names = Vec::new();
    let (mut end, mut depth) = (start, 0_usize);
    let mut skimmed = start;
    let (mut in_moves, mut finished) = (false, false);
    while let Some(token) = lexer.next() {
        let after_blank_line = lexer.line_ends > 1;
        let restarts =
            || lexer.source() == "1." && !text[lexer.end..].trim_start().starts_with(['.', '…']);
        match token {
            // Comments just below the result still belong to the game.
            Token::Comment(_) if finished && !after_blank_line => {}
            _ if finished && lexer.line_ends > 0 => break,
            Token::Tag(_) | Token::BrokenTag if in_moves => {
                if tags::starts_quoted(lexer.source()) || (finished && token != Token::BrokenTag) {
                    break;
                }
            }
            Token::Tag(tag) => {
                let (is_event, repeated) = (tag.name == "Event", names.contains(&tag.name));
                if (is_event && repeated) || (after_blank_line && (is_event || repeated)) {
                    break;
                }
                if names.len() < REMEMBERED_TAGS {
                    names.push(tag.name);
                }
            }
            Token::Number if in_moves && depth == 0 => {
                if (finished || after_blank_line) && restarts() {
                    break;
                }
            }
            Token::Number => in_moves = true,
            Token::Word(word) => in_moves = in_moves || moves::is_move(word),
            Token::Result(_) => (in_moves, finished) = (true, finished || depth == 0),
            Token::Open => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            Token::UnclosedComment => return (lexer.end, finished),
            Token::Comment(_) | Token::LineComment(_) | Token::BrokenTag => {}
        }
        if in_moves && !finished && lexer.end > skimmed {
            skimmed = pass_moves(text, &mut lexer);
        }
        end = lexer.end;
    }
    (end, finished)
}

/// Passes over plain moves and numbers, which are most of a file and cannot end a game. Returns
/// the first place that needs a closer look.
fn pass_moves(text: &str, lexer: &mut Lexer<'_>) -> usize {
    let stop = skim::moves(text, lexer.end);
    let plain = text.as_bytes()[lexer.end..stop].trim_ascii_end();
    let last_word = plain.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
    // That may be the start of a result.
    let is_number = plain.get(last_word).is_some_and(u8::is_ascii_digit);
    lexer.end += if is_number { plain[..last_word].trim_ascii_end().len() } else { plain.len() };
    stop
}

/// The last place where a game starts whatever came before: after a result and a blank line, and
/// far enough from the end to tell that no comment only quotes it.
pub(super) fn last_sure_start(text: &str) -> Option<usize> {
    let searched = &text.as_bytes()[..text.len().checked_sub(LOOKAHEAD)?];
    memchr::memmem::rfind_iter(searched, "\n[Event \"").map(|end| end + 1).find(|&start| {
        let game = text[..start].trim_ascii_end();
        let is_finished =
            ["1-0", "0-1", "1/2-1/2", "*"].iter().any(|result| game.ends_with(result));
        is_finished && text[game.len()..start].matches('\n').count() > 1 && opens_game(text, start)
    })
}

/// The first line of `text` that surely starts a game, when it is not known what `text` starts in.
pub(super) fn resume(text: &str) -> Option<usize> {
    let mut previous = 0;
    line_starts(text.as_bytes()).find(|&start| {
        let after_blank_line = previous > 0 && text[previous..start].trim().is_empty();
        previous = start;
        let line = text[start..].trim_start_matches([' ', '\t', '\u{feff}']);
        tags::starts_quoted(line) && (after_blank_line || line.starts_with("[Event "))
    })
}
