//! What a tree's main line does on the board, before any rules are applied.

use std::collections::BTreeMap;

use super::tree::{Node, Property, Tree, UNREAD};
use super::{Flaw, dialect, excerpt};
use crate::{Colour, Move, Point, Position};

/// Enough for the longest game, its handicap, and a move that shows it to be longer.
const MOST_MOVES: usize = Position::MAX_MOVES + 19 * 19 + 1;

/// The stones that are set and removed between two moves.
#[derive(Debug, Default)]
pub(super) struct Changes {
    pub stones: BTreeMap<Point, Option<Colour>>,
    pub line: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Played {
    pub colour: Colour,
    pub m: Move,
    pub line: u64,
    /// Up to the next move.
    pub then: Changes,
}

/// Where the main line stops making sense.
#[derive(Debug)]
pub(super) enum Break {
    Move(Flaw),
    Stones(Flaw),
    /// At the node that has this text.
    Unread(usize, Flaw),
}

#[derive(Debug, Default)]
pub(super) struct Record {
    pub start: Changes,
    pub moves: Vec<Played>,
    /// The side to move at the end, if the file says.
    pub turn: Option<Colour>,
    pub broken: Option<Break>,
}

impl Record {
    pub fn of(tree: &Tree, size: u32) -> Self {
        let mut record = Self::default();
        for id in tree.main_line() {
            record.broken = record.follow(id, &tree.nodes[id], record.moves.is_empty(), size).err();
            if record.broken.is_some() || record.moves.len() == MOST_MOVES {
                break;
            }
        }
        record
    }

    /// Takes one node. Up to a line's first move, stones are set before a move in the same node.
    pub fn follow(
        &mut self,
        id: usize,
        node: &Node,
        is_start: bool,
        size: u32,
    ) -> Result<(), Break> {
        let mut properties: Vec<_> = node.properties.iter().collect();
        if is_start {
            properties.sort_by_key(|property| property.is_move());
        }
        properties.into_iter().try_for_each(|found| self.take(id, found, size))
    }

    fn take(&mut self, id: usize, property: &Property, size: u32) -> Result<(), Break> {
        match property.name.as_str() {
            "B" => self.play(property, Colour::Black, size).map_err(Break::Move),
            "W" => self.play(property, Colour::White, size).map_err(Break::Move),
            "AB" => self.set(property, Some(Colour::Black), size).map_err(Break::Stones),
            "AW" => self.set(property, Some(Colour::White), size).map_err(Break::Stones),
            "AE" => self.set(property, None, size).map_err(Break::Stones),
            "PL" => {
                self.turn = dialect::colour(&property.text());
                Ok(())
            }
            UNREAD => {
                let text = excerpt(&property.text());
                let message = format!("the record was cut off or damaged here: {UNREAD}[{text}]");
                Err(Break::Unread(id, Flaw::new(property.line, message)))
            }
            _ => Ok(()),
        }
    }

    fn set(&mut self, property: &Property, to: Option<Colour>, size: u32) -> Result<(), Flaw> {
        let changes = self.moves.last_mut().map_or(&mut self.start, |played| &mut played.then);
        changes.line = Some(property.line);
        for value in &property.values {
            let points = dialect::points(value, size);
            let points = points.ok_or_else(|| off_the_board(property, value, size))?;
            changes.stones.extend(points.into_iter().map(|point| (point, to)));
        }
        Ok(())
    }

    fn play(&mut self, property: &Property, colour: Colour, size: u32) -> Result<(), Flaw> {
        let Property { name, values, line } = property;
        self.turn = Some(colour);
        if values.len() > 1 {
            return Err(Flaw::new(*line, format!("{name} has more than one value")));
        }
        let text = property.text();
        let m = dialect::parse_move(&text, size);
        let m = m.ok_or_else(|| off_the_board(property, &text, size))?;
        self.moves.push(Played { colour, m, line: *line, then: Changes::default() });
        self.turn = None;
        Ok(())
    }

    /// The stones before the first move.
    pub fn stones(&self) -> Vec<(Colour, Point)> {
        self.start.stones.iter().filter_map(|(&point, &stone)| Some((stone?, point))).collect()
    }

    /// The side that moves first, if the file says.
    pub fn first(&self) -> Option<Colour> {
        self.moves.first().map(|played| played.colour).or(self.turn)
    }

    /// Makes a setup of the first moves, if they only place a handicap, and returns how many they
    /// were. `declared` is the handicap that the file names.
    pub fn lift_handicap(&mut self, declared: u32) -> usize {
        let mut stones = self.stones();
        if stones.iter().any(|stone| stone.0 == Colour::White) {
            return 0;
        }
        let run = self.moves.iter().take_while(|played| played.colour == Colour::Black).count();
        // A diagram that was entered as moves has all of White's stones next.
        let turns: Vec<_> = self.moves[run..].iter().take(2).map(|played| played.colour).collect();
        let is_game = matches!(turns[..], [_] | [_, Colour::Black]) && stones.is_empty();
        let wanted = (declared as usize).max(if is_game { run } else { 0 });
        let mut count = 0;
        for (index, Played { colour, m, then, .. }) in self.moves.iter().enumerate() {
            match (*colour, *m) {
                _ if stones.len() >= wanted || !then.stones.is_empty() => break,
                (Colour::White, Move::Pass) => {}
                (Colour::Black, Move::Play(point)) if !stones.contains(&(*colour, point)) => {
                    stones.push((*colour, point));
                    count = index + 1;
                }
                _ => break,
            }
        }
        if stones.len() < 2 || count == 0 {
            return 0;
        }
        self.start.line = Some(self.moves[0].line);
        self.start.stones = stones.into_iter().map(|(colour, at)| (at, Some(colour))).collect();
        self.moves.drain(..count);
        count
    }

    /// The stones that Black really has before White's first, set up or played as moves.
    pub fn handicap(&self, declared: u32) -> u32 {
        let stones = self.stones();
        if stones.iter().any(|stone| stone.0 == Colour::White) {
            return if declared >= 2 { declared } else { 0 };
        }
        let placed = self.moves.iter().filter(|played| played.m != Move::Pass);
        let played = placed.take_while(|played| played.colour == Colour::Black).count();
        let white_begins = self.moves.first().is_some_and(|played| played.colour == Colour::White);
        let count = match declared {
            2.. => stones.len().max((stones.len() + played).min(declared as usize)),
            _ if white_begins => stones.len(),
            _ => 0,
        };
        if count >= 2 { count as u32 } else { 0 }
    }

    /// Some servers take the dead stones off at the end, but a count needs them as prisoners.
    /// This leaves them on the board, and returns the line that removed them.
    pub fn keep_dead_stones(&mut self) -> Option<u64> {
        let last = self.moves.iter().rposition(|played| played.m != Move::Pass).unwrap_or(0);
        let ending = &mut self.moves[last..];
        let mut stones = ending.iter().flat_map(|played| played.then.stones.values());
        if self.broken.is_some() || stones.any(Option::is_some) {
            return None;
        }
        let removals = ending.iter_mut().map(|played| std::mem::take(&mut played.then));
        removals
            .filter(|removal| !removal.stones.is_empty())
            .filter_map(|removal| removal.line)
            .min()
    }
}

fn off_the_board(Property { name, line, .. }: &Property, value: &str, size: u32) -> Flaw {
    Flaw::new(*line, format!("{name}[{}] is not on the {size}x{size} board", excerpt(value)))
}
