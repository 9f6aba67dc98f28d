//! A game's nodes and properties, from text and to text. Nothing recurses, since some servers
//! open a variation for every move.

use std::fmt::{self, Write};

use super::bytes::ends_line;
use super::{SgfError, excerpt};

const MAX_NODES: usize = 250_000;

#[derive(Clone, Debug)]
pub(super) struct Property {
    pub name: String,
    /// As they stood, with their escapes. There is at least one.
    pub values: Vec<String>,
    pub line: u64,
}

impl Property {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), values: vec![escape(text)], line: 0 }
    }

    pub fn is_move(&self) -> bool {
        self.name == "B" || self.name == "W"
    }

    /// The first value without its escapes, on one line.
    pub fn text(&self) -> String {
        self.lines().replace('\n', " ")
    }

    /// The same with its line breaks.
    pub fn lines(&self) -> String {
        let value = self.values[0].replace("\r\n", "\n");
        let (mut text, mut chars) = (String::new(), value.chars());
        while let Some(c) = chars.next() {
            let c = if c == '\\' { chars.next().filter(|c| !"\r\n".contains(*c)) } else { Some(c) };
            text.extend(c.map(|c| if c.is_ascii_whitespace() && c != '\n' { ' ' } else { c }));
        }
        text.trim().to_owned()
    }
}

pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace(']', "\\]")
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub properties: Vec<Property>,
    /// The main line goes on in the first.
    pub children: Vec<usize>,
}

/// The first node is the root.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    /// `text` begins with its parenthesis, on `line`.
    pub fn parse(text: &str, line: u64) -> Result<Self, SgfError> {
        let tree = Self { nodes: Vec::new() };
        let (forks, current, has_move) = (Vec::new(), None, false);
        Parser { text, index: 0, line, tree, forks, current, has_move, last: b' ' }.run()
    }

    pub fn main_line(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), |&id| self.nodes[id].children.first().copied())
    }

    /// The first such property of the main line.
    pub fn find(&self, name: &str) -> Option<&Property> {
        let mut properties = self.main_line().flat_map(|id| &self.nodes[id].properties);
        properties.find(|property| property.name == name)
    }

    pub fn add(&mut self, parent: Option<usize>) -> usize {
        let id = self.nodes.len();
        self.nodes.push(Node::default());
        parent.into_iter().for_each(|parent| self.nodes[parent].children.push(id));
        id
    }
}

struct Parser<'a> {
    text: &'a str,
    index: usize,
    line: u64,
    tree: Tree,
    /// The node from which each open parenthesis branches.
    forks: Vec<Option<usize>>,
    current: Option<usize>,
    has_move: bool,
    /// The latest of `(`, `;` and `)`.
    last: u8,
}

impl Parser<'_> {
    fn run(mut self) -> Result<Tree, SgfError> {
        let first_line = self.line;
        while let Some(sign) = self.peek() {
            match sign {
                b'(' if self.forks.is_empty() || self.current.is_some() => {
                    self.forks.push(self.current);
                }
                b')' if self.current.is_some() => {
                    self.current = self.forks.pop().flatten();
                    if self.forks.is_empty() {
                        return Ok(self.tree);
                    }
                }
                b';' if !self.forks.is_empty() => self.begin_node()?,
                _ if sign.is_ascii_alphabetic() && !self.forks.is_empty() => {
                    self.property()?;
                    continue;
                }
                _ => return Err(self.unexpected()),
            }
            self.last = sign;
            self.step();
        }
        let message = format!("the game from line {first_line} is cut off: a \")\" is missing");
        Err(SgfError::new(self.line, message))
    }

    fn unexpected(&self) -> SgfError {
        let text = excerpt(&self.text[self.index..]);
        SgfError::new(self.line, format_args!("expected a property or a node at {text:?}"))
    }

    fn step(&mut self) {
        self.line += u64::from(ends_line(self.text.as_bytes(), self.index));
        self.index += 1;
    }

    /// The next byte that is no white space. Fox writes line ends as `\r\n`, in four characters.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes()[self.index..] {
                [..=b' ', ..] => self.step(),
                [b'\\', b'r' | b'n', ..] | [0xc2, 0xa0, ..] => self.index += 2,
                [0xe3, 0x80, 0x80, ..] => self.index += 3,
                ref rest => return rest.first().copied(),
            }
        }
    }

    fn begin_node(&mut self) -> Result<(), SgfError> {
        if self.last == b')' {
            return Err(SgfError::new(
                self.line,
                "a node follows a variation; is a \"(\" missing?",
            ));
        }
        if self.tree.nodes.len() == MAX_NODES {
            let message = format!("the game has more than {MAX_NODES} nodes");
            return Err(SgfError::new(self.line, message));
        }
        (self.current, self.has_move, self.last) = (Some(self.tree.add(self.current)), false, b';');
        Ok(())
    }

    fn property(&mut self) -> Result<(), SgfError> {
        let (rest, line) = (&self.text[self.index..], self.line);
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let written = &rest[..rest.bytes().take_while(is_in_name).count()];
        self.index += written.len();
        // Before FF[4], lower-case letters only helped the reader: `KoMi` is `KM`.
        let name = if written.contains(|c: char| c.is_ascii_uppercase()) {
            written.replace(|c: char| c.is_ascii_lowercase(), "")
        } else {
            written.to_ascii_uppercase()
        };
        let mut values = Vec::new();
        while self.peek() == Some(b'[') {
            values.push(self.value(written)?);
        }
        if values.is_empty() || !name.starts_with(|c: char| c.is_ascii_uppercase()) {
            let message = format!("{:?} is no property with a value", excerpt(written));
            return Err(SgfError::new(line, message));
        }
        let property = Property { name, values, line };
        // The semicolon is left out at times, after a parenthesis or between two moves.
        if self.last != b';' || (self.has_move && property.is_move()) {
            self.begin_node()?;
        }
        self.has_move |= property.is_move();
        let node = self.current.expect("a node has begun");
        self.tree.nodes[node].properties.push(property);
        Ok(())
    }

    fn value(&mut self, name: &str) -> Result<String, SgfError> {
        self.step();
        let (start, line, mut escaped) = (self.index, self.line, false);
        while let Some(&byte) = self.text.as_bytes().get(self.index) {
            self.step();
            if byte == b']' && !escaped {
                return Ok(self.text[start..self.index - 1].to_owned());
            }
            escaped = byte == b'\\' && !escaped;
        }
        let message = format!("the value of {} is cut off: a \"]\" is missing", excerpt(name));
        Err(SgfError::new(line, message))
    }
}

/// A line for each node, and `CA[UTF-8]` in the root.
impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A node and whether it opens a variation, or else the end of one.
        let mut pending = vec![None, Some((0, true))];
        while let Some(next) = pending.pop() {
            let Some((id, opens)) = next else {
                f.write_char(')')?;
                continue;
            };
            let Node { properties, children } = &self.nodes[id];
            f.write_str(match (id, opens) {
                (0, _) => "(;CA[UTF-8]",
                (_, true) => "\n(;",
                (_, false) => "\n;",
            })?;
            for Property { name, values, .. } in properties.iter().filter(|p| p.name != "CA") {
                f.write_str(name)?;
                values.iter().try_for_each(|value| write!(f, "[{value}]"))?;
            }
            match children[..] {
                [only] => pending.push(Some((only, false))),
                _ => pending.extend(children.iter().rev().flat_map(|&id| [None, Some((id, true))])),
            }
        }
        f.write_char('\n')
    }
}
