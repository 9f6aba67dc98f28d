//! Cuts a line of the tree at its moves, and reads what the nodes from one to the next say.

use std::collections::BTreeMap;
use std::rc::Rc;

use plygrid_model::{Notes, Shape, ShapeKind};

use super::dialect;
use super::record::Record;
use super::tree::{Node, Property, Tree, unescape};
use crate::{Colour, Move, Point};

pub(super) type Changes = Rc<BTreeMap<Point, Option<Colour>>>;

/// A move and the nodes up to the next one, or the nodes before a line's first move.
#[derive(Debug, Default)]
pub(super) struct Stretch {
    /// The node that it begins with.
    pub first: usize,
    pub play: Option<(Colour, Move)>,
    pub notes: Notes,
    /// The stones that are set and removed in it.
    pub changes: Changes,
    /// The first node of each variation that leaves it, with the changes up to there.
    pub forks: Vec<(usize, Changes)>,
    pub is_in_overtime: bool,
}

/// How the moves of a line count.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// So many only place a handicap.
    pub handicap: usize,
    /// After those, so many at most are taken.
    pub moves: usize,
    /// Whether they are known to be playable, whatever else their nodes have.
    pub is_checked: bool,
}

#[derive(Debug)]
pub(super) struct Cutter<'a> {
    pub tree: &'a Tree,
    pub size: u32,
    /// How many more points may be listed. A rectangle has hundreds in a few bytes.
    pub room: usize,
}

impl Cutter<'_> {
    /// The stretches from the node `first` on, and the node from which the line cannot be read.
    pub fn cut(
        &mut self,
        first: usize,
        changes: Changes,
        mut span: Span,
    ) -> (Vec<Stretch>, Option<usize>) {
        let (tree, mut done) = (self.tree, Vec::new());
        let mut stretch = Stretch { first, changes, ..Stretch::default() };
        let mut rest = None;
        for id in tree.line_from(first) {
            let node = &tree.nodes[id];
            let mut record = Record::default();
            let is_broken = record.follow(id, node, done.is_empty(), self.size).is_err();
            let played = record.moves.pop();
            let is_too_long = played.is_some() && span.handicap == 0 && done.len() == span.moves;
            if is_too_long || (is_broken && !(span.is_checked && played.is_some())) {
                rest = Some(id);
                break;
            }
            stretch.change(record.start.stones);
            match played {
                Some(played) if span.handicap == 0 => {
                    let (before, own) = split(node, id == 0, done.is_empty());
                    stretch.notes.written += &before;
                    let play = Some((played.colour, played.m));
                    done.push(stretch);
                    stretch = Stretch { first: id, play, ..Stretch::default() };
                    stretch.notes.written = own;
                    stretch.change(played.then.stones);
                }
                _ => {
                    span.handicap -= played.iter().len();
                    let stone = played.and_then(|it| Some((it.m.point()?, Some(it.colour))));
                    stretch.change(stone);
                    stretch.notes.written += &node_text(&node.properties, id == 0);
                }
            }
            self.note(node, &mut stretch);
            let variations = node.children.iter().skip(1).filter(|&&id| !tree.is_our_line(id));
            for &id in variations {
                // Each sets these stones anew. Once there is no room, it is not played at all.
                self.room = self.room.saturating_sub(stretch.changes.len());
                let changes = (self.room > 0).then(|| Rc::clone(&stretch.changes));
                stretch.forks.push((id, changes.unwrap_or_default()));
            }
        }
        done.push(stretch);
        (done, rest)
    }

    fn note(&mut self, node: &Node, stretch: &mut Stretch) {
        let mut own = Node { properties: node.properties.clone(), children: Vec::new() };
        own.remove_annotations();
        let notes = &mut stretch.notes;
        for property in &own.properties {
            let signs = |once: &str| once.repeat(1 + usize::from(property.text() == "2"));
            match (property.name.as_str(), stretch.play.map(|(colour, _)| colour)) {
                ("C", _) => {
                    property.values.iter().for_each(|value| add_words(notes, &unescape(value)));
                }
                ("TE", _) => notes.glyphs.push(signs("!")),
                ("BM", _) => notes.glyphs.push(signs("?")),
                ("DO", _) => notes.glyphs.push("?!".to_owned()),
                ("IT", _) => notes.glyphs.push("!?".to_owned()),
                ("BL", Some(Colour::Black)) | ("WL", Some(Colour::White)) => {
                    notes.clock = property.text().parse().ok().filter(|it: &f64| it.is_finite());
                }
                ("OB", Some(Colour::Black)) | ("OW", Some(Colour::White)) => {
                    stretch.is_in_overtime = property.text() != "0";
                }
                (name, _) => {
                    let Some(kind) = shape_kind(name) else { continue };
                    for value in &property.values {
                        if self.room > 0 {
                            let shapes = shapes(kind, &unescape(value), self.size);
                            self.room = self.room.saturating_sub(shapes.iter().flatten().count());
                            notes.shapes.extend(shapes.into_iter().flatten());
                        }
                    }
                }
            }
        }
    }
}

impl Stretch {
    fn change(&mut self, stones: impl IntoIterator<Item = (Point, Option<Colour>)>) {
        for (point, stone) in stones {
            Rc::make_mut(&mut self.changes).insert(point, stone);
        }
    }
}

pub(super) fn add_words(notes: &mut Notes, words: &str) {
    match &mut notes.comment {
        _ if words.is_empty() => {}
        Some(comment) => comment.extend(["\n", words]),
        None => notes.comment = Some(words.to_owned()),
    }
}

/// The text of a node with a move: what must stand before the move, as a node, and the rest.
fn split(node: &Node, is_root: bool, is_first_move: bool) -> (String, String) {
    let place = node.properties.iter().position(Property::is_move).unwrap_or_default();
    let (mut before, mut own) = (Vec::new(), String::new());
    for (index, property) in node.properties.iter().enumerate().filter(|it| it.0 != place) {
        if is_root || (property.is_setup() && (is_first_move || index < place)) {
            before.push(property.clone());
        } else {
            own += &property.to_string();
        }
    }
    (if is_root || !before.is_empty() { node_text(&before, is_root) } else { String::new() }, own)
}

pub(super) fn node_text(properties: &[Property], is_root: bool) -> String {
    let start = if is_root { ";CA[UTF-8]" } else { ";" };
    properties.iter().fold(start.to_owned(), |text, property| text + &property.to_string())
}

fn shape_kind(name: &str) -> Option<ShapeKind> {
    Some(match name {
        "AR" => ShapeKind::Arrow,
        "LN" => ShapeKind::Line,
        "CR" => ShapeKind::Circle,
        "SQ" | "SL" => ShapeKind::Square,
        "TR" => ShapeKind::Triangle,
        "MA" => ShapeKind::Cross,
        "LB" => ShapeKind::Label,
        _ => return None,
    })
}

/// `None` if `value` names no points of the board.
fn shapes(kind: ShapeKind, value: &str, size: u32) -> Option<Vec<Shape>> {
    let point = |text| dialect::parse_move(text, size)?.point();
    if !matches!(kind, ShapeKind::Arrow | ShapeKind::Line | ShapeKind::Label) {
        let points = dialect::points(value, size)?;
        return Some(points.into_iter().map(|at| Shape::new(kind, at)).collect());
    }
    let (at, second) = value.split_once(':')?;
    let shape = Shape::new(kind, point(at)?);
    Some(vec![match kind {
        ShapeKind::Label => Shape { text: Some(second.to_owned()), ..shape },
        _ => Shape { to: Some(point(second)?.to_string()), ..shape },
    }])
}
