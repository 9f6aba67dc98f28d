//! A game's nodes and properties, and their text. Nothing recurses, since some servers
//! open a variation for every move.

use std::fmt::{self, Write};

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
