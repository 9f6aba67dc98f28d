//! A game's own comments, glyphs, arrows, clocks and variations, as a viewer shows them.

use std::collections::VecDeque;

use plygrid_model::{Fork, Notes, Shape, ShapeColour, ShapeKind};
use shakmaty::{Chess, Square};

use super::game::{Game, Line, Node, Note, commands, tidy};
use super::{clocks, earlier, write};
use crate::Ply;
use crate::review::Review;

/// All of a game but the moves of its main line. With those, the written parts make the whole game.
#[derive(Debug)]
pub struct Commentary {
    /// The tags and any text before them, as they are written.
    pub written_tags: String,
    /// The result and any text after it.
    pub written_end: String,
    pub start: Notes,
    /// For each ply of the main line.
    pub moves: Vec<Notes>,
    /// Parents come before their children.
    pub variations: Vec<Variation>,
}

#[derive(Debug)]
pub struct Variation {
    pub fork: Fork,
    pub start: Chess,
    pub moves: Vec<(Ply, Notes)>,
}

impl Game {
    /// The commentary of a game that keeps its evaluations. What is shown as its `recorded` review
    /// is only among the written parts.
    pub fn commentary(&self, recorded: Option<&Review>) -> Commentary {
        let mut own = self.clone();
        earlier::remove_recorded(&mut own, recorded);
        own.commentary_written_as(self)
    }

    /// The commentary of the game as [`Self::annotate`] would leave it.
    pub fn commentary_with(&self, review: &Review, engine: &str, effort: &str) -> Commentary {
        let (mut own, mut annotated) = (self.clone(), self.clone());
        earlier::remove(&mut own);
        annotated.annotate(review, engine, effort);
        own.commentary_written_as(&annotated)
    }

    /// `output` is the same game, with an analysis on its main line.
    fn commentary_written_as(&self, output: &Self) -> Commentary {
        let nodes = self.main.nodes.iter().zip(&output.main.nodes).zip(self.seconds());
        let moves = nodes.map(|((own, output), seconds)| Notes {
            seconds,
            written: write::annotations(&output.glyphs, output.comments()),
            ..shown(own)
        });
        let (written_tags, written_end) = output.around_moves();
        let start = Notes {
            comment: prose(intro(&self.main)),
            shapes: intro(&self.main).flat_map(shapes).collect(),
            written: write::annotations(&[], intro(&output.main)),
            ..Notes::default()
        };
        let variations = self.listed_variations();
        Commentary { written_tags, written_end, start, moves: moves.collect(), variations }
    }

    fn listed_variations(&self) -> Vec<Variation> {
        let mut listed = Vec::new();
        let mut pending = VecDeque::from([(None, &self.main, self.start.clone())]);
        while let Some((parent, line, mut position)) = pending.pop_front() {
            for (after, node) in line.nodes.iter().enumerate() {
                for note in &node.notes {
                    let Note::Variation(index) = note else { continue };
                    let inner = &self.variations[*index];
                    pending.push_back((Some(listed.len()), inner, position.clone()));
                    listed.push(Variation::new(parent, after, position.clone(), inner));
                }
                node.ply.play(&mut position);
            }
        }
        listed
    }
}

impl Variation {
    fn new(parent: Option<usize>, after: usize, start: Chess, line: &Line) -> Self {
        let written = write::annotations(&[], intro(line));
        let fork = Fork { parent, after, intro: prose(intro(line)), written };
        let noted = |node: &Node| {
            let written = write::annotations(&node.glyphs, node.comments());
            (node.ply, Notes { written, ..shown(node) })
        };
        Self { fork, start, moves: line.nodes.iter().map(noted).collect() }
    }
}

fn intro(line: &Line) -> impl Iterator<Item = &str> {
    line.intro.iter().map(String::as_str)
}

fn shown(node: &Node) -> Notes {
    Notes {
        comment: prose(node.comments()),
        glyphs: node.glyphs.iter().map(|glyph| glyph.symbol()).collect(),
        shapes: node.comments().flat_map(shapes).collect(),
        clock: clocks::duration(node, "clk"),
        seconds: clocks::duration(node, "emt"),
        written: String::new(),
    }
}

/// The circles of `[%csl Ge4,Rd5]` and the arrows of `[%cal Ge2e4]`.
fn shapes(comment: &str) -> impl Iterator<Item = Shape> {
    let lists = commands(comment, "csl").chain(commands(comment, "cal"));
    lists.flat_map(|(_, list)| list.split(',')).filter_map(|item| shape(item.trim().as_bytes()))
}

fn shape(text: &[u8]) -> Option<Shape> {
    let (letter, squares) = text.split_first()?;
    let colour = match letter.to_ascii_uppercase() {
        b'G' => Some(ShapeColour::Green),
        b'R' => Some(ShapeColour::Red),
        b'B' => Some(ShapeColour::Blue),
        b'Y' => Some(ShapeColour::Yellow),
        _ => None,
    };
    let square = |name| Square::from_ascii(name).ok();
    let (at, to) = squares.split_at_checked(2)?;
    let (at, to) = (square(at)?, if to.is_empty() { square(at)? } else { square(to)? });
    let kind = if at == to { ShapeKind::Circle } else { ShapeKind::Arrow };
    Some(Shape { to: (at != to).then(|| to.to_string()), colour, ..Shape::new(kind, at) })
}

fn prose<'a>(comments: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut words = String::new();
    for mut rest in comments {
        while let Some((before, command)) = rest.split_once("[%")
            && let Some((_, after)) = command.split_once(']')
        {
            words.extend([before, " "]);
            rest = after;
        }
        words.extend([rest, " "]);
    }
    Some(tidy(&words)).filter(|words| !words.is_empty())
}
