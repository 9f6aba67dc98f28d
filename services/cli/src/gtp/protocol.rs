//! The syntax of GTP 2: commands, their arguments and replies.

use std::io::{self, Write};
use std::str::FromStr;

use anyhow::{Result, anyhow};
use plygrid_go::{Colour, Move};

#[derive(Debug)]
pub struct Command {
    /// Empty if there is none.
    id: String,
    pub name: String,
    words: std::vec::IntoIter<String>,
}

impl Command {
    /// `None` for a line with nothing but blanks and a comment.
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.split('#').next()?.replace('\t', " ").replace(char::is_control, "");
        let mut words = Vec::from_iter(line.split_whitespace().map(str::to_owned)).into_iter();
        let first = words.next()?;
        Some(if first.bytes().all(|byte| byte.is_ascii_digit()) {
            Self { id: first, name: words.next().unwrap_or_default(), words }
        } else {
            Self { id: String::new(), name: first, words }
        })
    }

    pub fn peek(&self) -> Option<&str> {
        self.words.as_slice().first().map(String::as_str)
    }

    /// The next argument, which `read` must accept as `what`.
    pub fn take<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let word = self.words.next().ok_or_else(|| anyhow!("syntax error: expected {what}"))?;
        read(&word).ok_or_else(|| anyhow!("syntax error: expected {what}, not {word:.40}"))
    }

    pub fn value<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.take(what, |word| word.parse().ok())
    }

    pub fn colour(&mut self) -> Result<Colour> {
        self.take("a colour", Colour::from_name)
    }

    pub fn vertex(&mut self) -> Result<Move> {
        self.take("a vertex", Move::from_name)
    }

    /// An empty line ends a reply, so an error is kept to one line.
    pub fn reply(&self, answer: Result<String>) -> io::Result<()> {
        let (sign, text) = match answer {
            Ok(text) => ('=', text),
            Err(error) => ('?', format!("{error:#}").replace(char::is_control, " ")),
        };
        writeln!(io::stdout(), "{sign}{} {}\n", self.id, text.trim_end())
    }

    /// Begins a reply whose lines follow one by one.
    pub fn begin_reply(&self) -> io::Result<()> {
        writeln!(io::stdout(), "={}", self.id)
    }
}

pub fn list(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}
