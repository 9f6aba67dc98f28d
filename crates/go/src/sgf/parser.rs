//! Makes a tree of a game's text, and of as much as there is of a damaged one.

use super::brackets::Brackets;
use super::extent::LONG_NODE;
use super::reader::ends_line;
use super::tree::{Property, Tree, UNREAD};
use super::{Flaw, excerpt};

const MAX_NODES: usize = 250_000;
/// Their values are points and numbers, so a spare `]` after them is only a stray mark.
const NOT_TEXT: [&str; 10] = ["B", "W", "AB", "AW", "AE", "GM", "SZ", "KM", "HA", "PL"];

pub(super) struct Parsed {
    pub tree: Tree,
    /// The nodes that were given an [`UNREAD`], and why.
    pub unread: Vec<(usize, Flaw)>,
    /// The first words that belong to no property, which are left out.
    pub stray: Option<Flaw>,
    /// The first stray mark, which only a literal reading minds.
    pub mark: Option<Flaw>,
}

/// `text` begins with its parenthesis, on `line`.
pub(super) fn parse(text: &str, line: u64) -> Result<Parsed, Flaw> {
    let parsed =
        Parsed { tree: Tree { nodes: Vec::new() }, unread: Vec::new(), stray: None, mark: None };
    let parser = Parser {
        text,
        index: 0,
        line,
        parsed,
        brackets: Brackets::default(),
        forks: Vec::new(),
        current: None,
        has_move: false,
        last: b' ',
    };
    parser.run()
}

struct Parser<'a> {
    text: &'a str,
    index: usize,
    line: u64,
    parsed: Parsed,
    brackets: Brackets,
    /// The node from which each open parenthesis branches.
    forks: Vec<Option<usize>>,
    current: Option<usize>,
    has_move: bool,
    /// The latest of `(`, `;` and `)`.
    last: u8,
}

impl<'a> Parser<'a> {
    fn run(mut self) -> Result<Parsed, Flaw> {
        let first_line = self.line;
        while let Some(sign) = self.peek() {
            let start = self.index;
            let is_node = sign == b';' || self.name().is_some();
            match sign {
                b'(' if self.forks.is_empty() || self.current.is_some() => {
                    self.forks.push(self.current);
                }
                b')' if self.current.is_some() => {
                    self.current = self.forks.pop().flatten();
                    if self.forks.is_empty() {
                        return Ok(self.parsed);
                    }
                }
                _ if self.forks.is_empty() || matches!(sign, b'(' | b')') => {
                    return Err(self.unexpected());
                }
                _ if is_node && self.last == b')' => {
                    let message = "a node follows a variation; is a \"(\" missing?";
                    let cause = Flaw::new(self.line, message);
                    return self.give_up(start, cause, true);
                }
                b';' => self.begin_node()?,
                _ if is_node => match self.property() {
                    Ok(property) => {
                        self.push(property)?;
                        continue;
                    }
                    Err(cause) => return self.give_up(start, cause, false),
                },
                _ => {
                    self.stray_words();
                    continue;
                }
            }
            self.last = sign;
            self.step();
        }
        let message = format!("the game from line {first_line} is cut off: a \")\" is missing");
        let (end, cause) = (self.index, Flaw::new(self.line, message));
        self.give_up(end, cause, false)
    }

    /// Keeps the text from `start` on in a node of its own. With `is_first`, that is where the
    /// line goes on, before the variations that have been read.
    fn give_up(mut self, start: usize, cause: Flaw, is_first: bool) -> Result<Parsed, Flaw> {
        let tree = &mut self.parsed.tree;
        let has_moves = tree.nodes.iter().flat_map(|node| &node.properties).any(Property::is_move);
        let Some(parent) = self.current.filter(|_| has_moves) else { return Err(cause) };
        let id = tree.add(Some(parent));
        tree.nodes[parent].children.rotate_right(usize::from(is_first));
        self.keep_unread(id, &self.text[start..], cause);
        Ok(self.parsed)
    }

    fn keep_unread(&mut self, id: usize, text: &str, cause: Flaw) {
        self.parsed.tree.nodes[id].properties.push(Property::new(UNREAD, text));
        self.parsed.unread.push((id, cause));
    }

    /// Passes over what is neither a node nor a property, unless it stands where a move should.
    fn stray_words(&mut self) {
        let (start, line) = (self.index, self.line);
        let mut end = start;
        while let Some(sign) = self.peek().filter(|sign| !b"();".contains(sign)) {
            let rest = &self.text[self.index..];
            let length = match sign {
                b'[' => rest.find(']').map_or(rest.len(), |end| end + 1),
                _ if self.name().is_some() => break,
                _ if sign.is_ascii_alphabetic() => word(rest).len(),
                _ => rest.chars().next().map_or(1, char::len_utf8),
            };
            (0..length).for_each(|_| self.step());
            end = self.index;
        }
        let text = &self.text[start..end];
        let is_like_move = text.contains(|c: char| c.is_ascii_alphabetic())
            && text.chars().filter(|c| c.is_alphanumeric()).count() <= 4;
        let is_empty = |&id: &usize| id > 0 && self.parsed.tree.nodes[id].properties.is_empty();
        let has_own_move = matches!(self.name(), Some("B" | "W"));
        match self.current.filter(is_empty).filter(|_| self.last == b';') {
            Some(id) if is_like_move && !has_own_move => {
                let message = format!("{:?} is no move such as B[pd]", excerpt(text));
                self.keep_unread(id, text, Flaw::new(line, message));
            }
            _ => {
                let message = format!("{:?} is in no property, and is left out", excerpt(text));
                self.parsed.stray.get_or_insert(Flaw::new(line, message));
            }
        }
    }

    fn unexpected(&self) -> Flaw {
        let text = excerpt(&self.text[self.index..]);
        Flaw::new(self.line, format_args!("expected a property or a node at {text:?}"))
    }

    fn step(&mut self) {
        self.line += u64::from(ends_line(self.text.as_bytes(), self.index));
        self.index += 1;
    }

    /// The next byte that can mean something.
    fn peek(&mut self) -> Option<u8> {
        let rest = &self.text[self.index..];
        for c in rest[..marks(rest)].chars() {
            let is_space = c <= ' ' || c.is_whitespace() || matches!(c, '\\' | 'r' | 'n');
            if !is_space && self.parsed.mark.is_none() {
                self.parsed.mark = Some(self.unexpected());
            }
            (0..c.len_utf8()).for_each(|_| self.step());
        }
        self.text.as_bytes().get(self.index).copied()
    }

    /// The name as it is written, if a property begins here.
    fn name(&self) -> Option<&'a str> {
        let rest = &self.text[self.index..];
        if !rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let (name, rest) = rest.split_at(word(rest).len());
        let has_value = rest[marks(rest)..].starts_with('[');
        let initial = name.trim_start_matches(|c: char| c.is_ascii_lowercase()).bytes().next();
        let is_name = initial.is_some_and(|initial| initial.is_ascii_uppercase())
            || !name.contains(|c: char| c.is_ascii_uppercase());
        (has_value && is_name).then_some(name)
    }

    fn begin_node(&mut self) -> Result<(), Flaw> {
        if self.parsed.tree.nodes.len() == MAX_NODES {
            let message = format!("the game has more than {MAX_NODES} nodes");
            return Err(Flaw::new(self.line, message));
        }
        self.current = Some(self.parsed.tree.add(self.current));
        (self.has_move, self.last) = (false, b';');
        Ok(())
    }

    fn push(&mut self, property: Property) -> Result<(), Flaw> {
        // The semicolon is left out at times, after a parenthesis or between two moves.
        if self.last != b';' || (self.has_move && property.is_move()) {
            self.begin_node()?;
        }
        self.has_move |= property.is_move();
        let node = self.current.expect("a node has begun");
        self.parsed.tree.nodes[node].properties.push(property);
        Ok(())
    }

    fn property(&mut self) -> Result<Property, Flaw> {
        let (written, line) = (word(&self.text[self.index..]), self.line);
        self.index += written.len();
        // Before FF[4], lower-case letters only helped the reader: `KoMi` is `KM`.
        let name = if written.contains(|c: char| c.is_ascii_uppercase()) {
            written.replace(|c: char| c.is_ascii_lowercase(), "")
        } else {
            written.to_ascii_uppercase()
        };
        let mut values = Vec::new();
        while self.peek() == Some(b'[') {
            let line = self.line;
            let value = self.value(!NOT_TEXT.contains(&name.as_str())).ok_or_else(|| {
                let name = excerpt(written);
                Flaw::new(line, format!("the value of {name} is cut off: a \"]\" is missing"))
            });
            values.push(value?);
        }
        Ok(Property { name, values, line })
    }

    /// With every `]` in it escaped.
    fn value(&mut self, is_text: bool) -> Option<String> {
        self.step();
        let (mut value, mut start, mut escaped) = (String::new(), self.index, false);
        let bytes = self.text.as_bytes();
        loop {
            let (at, byte) = (self.index, *bytes.get(self.index)?);
            self.step();
            match byte {
                _ if escaped => {}
                b'[' if is_text => self.brackets.open(),
                b']' => {
                    value += &self.text[start..at];
                    let rest = &bytes[at + 1..bytes.len().min(at + 1 + LONG_NODE)];
                    if !is_text || self.brackets.close(at, rest) {
                        return Some(value);
                    }
                    value.push('\\');
                    start = at;
                }
                _ => {}
            }
            escaped = byte == b'\\' && !escaped;
        }
    }
}

fn word(text: &str) -> &str {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    &text[..text.bytes().take_while(is_in_word).count()]
}

/// The length of the white space and stray marks that `text` begins with, such as a server's
/// dashes or a mail's `>`. Fox writes line ends as `\r\n`, in four characters.
fn marks(text: &str) -> usize {
    let mut before = ' ';
    let is_meant = |c: char| {
        let is_line_end = std::mem::replace(&mut before, c) == '\\' && matches!(c, 'r' | 'n');
        matches!(c, '(' | ')' | ';' | '[') || (c.is_alphanumeric() && !is_line_end)
    };
    text.find(is_meant).unwrap_or(text.len())
}
