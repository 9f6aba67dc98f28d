//! A game's nodes and properties, and their text. Nothing recurses, since some servers
//! open a variation for every move.

use std::fmt::{self, Write};

use crate::Edit;

/// Holds text that is no SGF, so that it is written back, and still ends a main line next time.
pub(super) const UNREAD: &str = "UNREAD";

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

    pub fn is_setup(&self) -> bool {
        Edit::NAMES.iter().any(|(name, _)| *name == self.name)
    }

    /// The first value without its escapes, on one line.
    pub fn text(&self) -> String {
        self.lines().replace('\n', " ")
    }

    /// The same with its line breaks.
    pub fn lines(&self) -> String {
        unescape(&self.values[0])
    }
}

/// Nothing for a charset, since all that is written is UTF-8.
impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name == "CA" {
            return Ok(());
        }
        f.write_str(&self.name)?;
        self.values.iter().try_for_each(|value| write!(f, "[{value}]"))
    }
}

pub(super) fn unescape(value: &str) -> String {
    let value = value.replace("\r\n", "\n");
    let (mut text, mut chars) = (String::new(), value.chars());
    while let Some(c) = chars.next() {
        let c = if c == '\\' { chars.next().filter(|c| !"\r\n".contains(*c)) } else { Some(c) };
        text.extend(c.map(|c| if c.is_ascii_whitespace() && c != '\n' { ' ' } else { c }));
    }
    text.trim().to_owned()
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
    pub fn main_line(&self) -> impl Iterator<Item = usize> {
        self.line_from(0)
    }

    pub fn line_from(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), |&id| self.nodes[id].children.first().copied())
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

    /// The node `first` and all that follows it, in parentheses.
    pub fn branch(&self, first: usize) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write_from(first, f))
    }

    fn write_from(&self, first: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A node and whether it opens a variation, or else the end of one.
        let mut pending = vec![None, Some((first, true))];
        while let Some(next) = pending.pop() {
            let Some((id, opens)) = next else {
                f.write_char(')')?;
                continue;
            };
            let Node { properties, children } = &self.nodes[id];
            f.write_str(match (id, opens) {
                (0, _) => "(;CA[UTF-8]",
                _ if id == first => "(;",
                (_, true) => "\n(;",
                (_, false) => "\n;",
            })?;
            properties.iter().try_for_each(|property| write!(f, "{property}"))?;
            match children[..] {
                [only] => pending.push(Some((only, false))),
                _ => pending.extend(children.iter().rev().flat_map(|&id| [None, Some((id, true))])),
            }
        }
        Ok(())
    }
}

/// A line for each node, and `CA[UTF-8]` in the root.
impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.branch(0))
    }
}
