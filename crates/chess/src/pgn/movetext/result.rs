//! Knows the results that PGN has no spelling for, such as a double forfeit's `0-0`, from moves.

use super::Builder;
use crate::pgn::Leniency;
use crate::pgn::lexer::{self, Lexer, Token, is_dash, is_space};
use crate::pgn::moves::is_ply;

const DOUBLE_FORFEIT: &str = "0-0";
const LONGEST_RESULT: usize = 16;
/// So many tokens without a move show that the moves are over.
const TOKENS_WEIGHED: usize = 64;

impl Builder<'_> {
    /// Whether `token` starts such a result, which is then taken. It has to end the game, and to be
    /// what the tag says; without a tag, `0-0` is one where a move would have a number.
    #[inline]
    pub(super) fn take_odd_result(&mut self, token: Token<'_>) -> bool {
        let text = self.movetext.text;
        // No result starts with a letter, and nearly every move does.
        if text.as_bytes()[self.lexer.start].is_ascii_alphabetic() || self.number.is_some() {
            return false;
        }
        let spelling = match self.movetext.tagged {
            Some("1-0" | "0-1" | "1/2-1/2") => return false,
            Some(tagged) if tagged.len() > LONGEST_RESULT => return false,
            Some(tagged) if tagged.contains(|c| !"*?".contains(c)) => tagged,
            _ if matches!(token, Token::Word(_)) && self.lacks_number() => DOUBLE_FORFEIT,
            _ => return false,
        };
        let ends_game = |end: &usize| {
            let stands_alone = !text[*end..].starts_with(|c| !is_space(c) && c != '{');
            stands_alone && !Lexer::new(text, *end).take(TOKENS_WEIGHED).any(goes_on)
        };
        let is_open = self.outer.is_empty() && self.reading.result.is_none();
        let Some(end) = after(&text[self.lexer.start..], spelling)
            .map(|rest| text.len() - rest.len())
            .filter(|_| is_open && self.movetext.leniency == Leniency::Lenient)
            .filter(ends_game)
        else {
            return false;
        };
        self.lexer.end = end;
        self.reading.result = Some(lexer::result(spelling).map_or("*", |found| found.0));
        if self.movetext.tagged != Some(spelling) {
            self.reading.untagged_result = Some(spelling.to_owned());
            self.warn(self.problem("0-0 has no move number, and is read as the result"));
        }
        true
    }

    /// Whether a move here would be White's, and the only one without a number.
    fn lacks_number(&self) -> bool {
        self.white_is_numbered && self.current.is_whites_turn()
    }
}

fn goes_on(token: Token<'_>) -> bool {
    matches!(token, Token::Result(_)) || matches!(token, Token::Word(word) if is_ply(word))
}

/// What follows `spelling` at the start of `text`, with any dash for another.
fn after<'a>(text: &'a str, spelling: &str) -> Option<&'a str> {
    spelling.chars().try_fold(text, |rest, wanted| {
        rest.strip_prefix(|c| c == wanted || (is_dash(c) && is_dash(wanted)))
    })
}
