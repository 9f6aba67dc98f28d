//! Comments that hold text which could not be played: `{ [%fault 9. Ke3 is illegal] 9. Ke3 Nc6 }`.
//!
//! Other programs see a legal game, and the command tells a later reading what this one found.

use super::game::{commands, tidy};

/// The rest of a main line.
pub(super) const FAULT: &str = "fault";
/// A variation or a stray mark.
pub(super) const ASIDE: &str = "unread";

pub(super) fn comment(command: &str, cause: &str, text: &str) -> String {
    let cause = cause.replace('[', "(").replace(']', ")");
    // The clocks and evaluations in `text` must not pass for those of the move before it.
    tidy(&format!("[%{command} {cause}] {}", text.replace("[%", "[ %")))
}

pub(super) fn cause<'a>(command: &str, comment: &'a str) -> Option<&'a str> {
    commands(comment, command).next().map(|found| found.1)
}
