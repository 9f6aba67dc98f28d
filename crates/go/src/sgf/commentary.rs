//! A game's own comments, marks, clocks and variations, as a viewer shows them.

use std::collections::BTreeMap;
use std::rc::Rc;

use plygrid_model::{Fork, Notes};

use super::stretch::{Changes, Cutter, Span, Stretch, add_words, node_text};
use super::tree::Property;
use super::{Game, clocks, dialect};
use crate::{Colour, Edit, Move, Point, Position, Setup};

/// The marks, set stones and captures of one game that are listed, which bounds their memory.
const MOST_POINTS: usize = 500_000;
/// A line goes by its first node, and so the main line by the root.
const MAIN: usize = 0;

/// All of a game but the moves of its main line. With those, the written parts make the whole game.
#[derive(Debug)]
pub struct Commentary<S> {
    pub start: Notes,
    /// For each move of the main line.
    pub moves: Vec<Notes>,
    /// In the order of the file.
    pub variations: Vec<Variation<S>>,
}

#[derive(Debug)]
pub struct Variation<S> {
    pub fork: Fork,
    /// What makes its start of the parent's position.
    pub edits: Vec<Edit>,
    /// Each with the stones that are set after it.
    pub moves: Vec<(S, Notes, Vec<Edit>)>,
}

/// A variation that has yet to be played.
#[derive(Clone)]
struct Pending {
    first: usize,
    parent: usize,
    after: usize,
    /// The position after the last move, and the changes to it up to the variation.
    position: Rc<Position>,
    changes: Changes,
    /// What a viewer has at this place: the position with all changes up to the parent's next move.
    shown: Rc<Position>,
}

struct Walk<'a, S> {
    cutter: Cutter<'a>,
    play: fn(&mut Position, Colour, Move) -> Option<S>,
    /// The latest is taken first, so that only the positions along one path are held.
    pending: Vec<Pending>,
    /// Of the start, and then of each move.
    main: Vec<Notes>,
    /// By their first nodes, which also stand for their parents until all are known.
    variations: BTreeMap<usize, Variation<S>>,
}

impl Game {
    /// `play` plays a variation's move if it is legal, and says what a viewer needs to know of it.
    pub fn commentary<S>(
        &self,
        play: fn(&mut Position, Colour, Move) -> Option<S>,
    ) -> Commentary<S> {
        let size = self.position.setup().size;
        let cutter = Cutter { tree: &self.tree, size, room: MOST_POINTS };
        let (pending, main, variations) = Default::default();
        let mut walk = Walk { cutter, play, pending, main, variations };
        walk.main_line(self);
        while let Some(pending) = walk.pending.pop() {
            walk.variation(pending);
        }
        let mut start = walk.main.remove(0);
        if walk.cutter.room == 0 {
            add_words(&mut start, "This game has too many marks and set stones to show them all.");
        }
        let firsts: Vec<_> = walk.variations.keys().copied().collect();
        let mut variations: Vec<_> = walk.variations.into_values().collect();
        for Variation { fork, .. } in &mut variations {
            fork.parent = fork.parent.and_then(|first| firsts.binary_search(&first).ok());
        }
        Commentary { start, moves: walk.main, variations }
    }
}

impl<S> Walk<'_, S> {
    fn main_line(&mut self, game: &Game) {
        let moves = game.position.moves().len();
        let span = Span { handicap: game.handicap_moves, moves, is_checked: true };
        let (mut stretches, rest) = self.cutter.cut(MAIN, Changes::default(), span);
        clocks::add_seconds(game, &mut stretches);
        // The first stretch has the setup among its changes.
        let empty = Setup { stones: Vec::new(), ..game.position.setup().clone() };
        let empty = Position::new(empty).expect("it was accepted with stones");
        let mut position = game.position.after_moves(0);
        for (after, stretch) in stretches.into_iter().enumerate() {
            if let Some((colour, m)) = stretch.play {
                position.replay(colour, m).expect("it was accepted before");
            }
            let moved = if after == 0 { &empty } else { &position };
            let moved = (!stretch.forks.is_empty()).then(|| moved.clone());
            position.follow_edits(&game.position).expect("they were accepted before");
            self.fork(&stretch, (MAIN, after), moved, &position);
            self.main.push(stretch.notes);
        }
        // The fault is told elsewhere, so only the text needs a place.
        if let Some(rest) = rest {
            let last = self.main.last_mut().expect("there is the start");
            keep_text(last, &self.cutter.tree.branch(rest).to_string());
        }
    }

    /// Takes note of the variations that leave `stretch`, whose move has led to `moved`.
    fn fork(
        &mut self,
        stretch: &Stretch,
        (parent, after): (usize, usize),
        moved: Option<Position>,
        shown: &Position,
    ) {
        let Some(position) = moved.map(Rc::new) else { return };
        let (changes, shown) = (Changes::default(), Rc::new(shown.clone()));
        self.postpone(stretch, &Pending { first: MAIN, parent, after, position, changes, shown });
    }

    fn postpone(&mut self, stretch: &Stretch, place: &Pending) {
        let forks = stretch.forks.iter().rev().cloned();
        self.pending.extend(forks.map(|(first, changes)| Pending {
            first,
            changes,
            ..place.clone()
        }));
    }

    fn variation(&mut self, pending: Pending) {
        let Pending { first, parent, after, .. } = pending;
        let span = Span { handicap: 0, moves: Position::MAX_MOVES, is_checked: false };
        let (stretches, mut rest) = self.cutter.cut(first, Rc::clone(&pending.changes), span);
        let mut stretches = stretches.into_iter();
        let intro = stretches.next().expect("a line begins with a stretch");
        let mut position = Position::clone(&pending.position);
        if self.cutter.room == 0 || position.edit(stones(&intro.changes)).is_err() {
            return self.cannot_play(parent, after, first);
        }
        // What leaves it before its first move is as much an alternative in its parent.
        self.postpone(&intro, &pending);
        let edits = pending.edits(&intro.changes);
        let mut moves = Vec::new();
        for stretch in stretches {
            let Some((step, edits)) = self.play(&mut position, &stretch, (first, moves.len() + 1))
            else {
                rest = Some(stretch.first);
                break;
            };
            moves.push((step, stretch.notes, edits));
        }

        let Notes { comment, written, .. } = intro.notes;
        let mut last = (parent, after);
        if !moves.is_empty() {
            last = (first, moves.len());
            let undone = pending.edits(&pending.changes);
            let written = setup_node(&undone, self.cutter.size) + &written;
            let fork = Fork { parent: Some(parent), after, intro: comment, written };
            self.cutter.room = self.cutter.room.saturating_sub(edits.len() + undone.len());
            self.variations.insert(first, Variation { fork, edits, moves });
        } else if written.contains('[') {
            let (notes, text) = (self.notes(parent, after), format!("({written})"));
            let words = comment.as_ref().unwrap_or(&text);
            add_words(notes, &format!("A variation without moves: {words}"));
            keep_text(notes, &text);
        }
        if let Some(rest) = rest {
            self.cannot_play(last.0, last.1, rest);
        }
    }

    /// Plays the stretch that ends at this `place` in a variation, unless it is illegal.
    fn play(
        &mut self,
        position: &mut Position,
        stretch: &Stretch,
        place: (usize, usize),
    ) -> Option<(S, Vec<Edit>)> {
        let prisoners = |position: &Position| Colour::BOTH.map(|it| position.prisoners(it));
        let before: u32 = prisoners(position).iter().sum();
        let (colour, m) = stretch.play?;
        let step = (self.play)(position, colour, m)?;
        let moved = (!stretch.forks.is_empty()).then(|| position.clone());
        position.edit(stones(&stretch.changes)).ok()?;
        self.fork(stretch, place, moved, position);
        let edits = position.edits_after(position.moves().len()).to_vec();
        let captured = prisoners(position).iter().sum::<u32>() - before;
        self.cutter.room = self.cutter.room.saturating_sub(edits.len() + captured as usize);
        Some((step, edits))
    }

    /// Keeps the node `first` and all after it as text, after so many moves of `line`.
    fn cannot_play(&mut self, line: usize, after: usize, first: usize) {
        let text = self.cutter.tree.branch(first).to_string().replace("\n;", ";");
        let notes = self.notes(line, after);
        add_words(notes, &format!("What follows cannot be played: {text}"));
        keep_text(notes, &text);
    }

    fn notes(&mut self, line: usize, after: usize) -> &mut Notes {
        match self.variations.get_mut(&line) {
            Some(variation) => &mut variation.moves[after - 1].1,
            None => &mut self.main[after],
        }
    }
}

impl Pending {
    /// What turns the position that is shown into that with `changes` since the last move.
    fn edits(&self, changes: &Changes) -> Vec<Edit> {
        let (board, after) = (self.position.board(), self.position.moves().len());
        let edit = |point| {
            let stone = changes.get(&point).copied().unwrap_or_else(|| board.stone(point));
            (stone != self.shown.board().stone(point)).then_some(Edit { after, point, stone })
        };
        board.points().filter_map(edit).collect()
    }
}

fn stones(changes: &Changes) -> impl Iterator<Item = (Point, Option<Colour>)> {
    changes.iter().map(|(&point, &stone)| (point, stone))
}

/// The node that makes these edits, or nothing without any.
fn setup_node(edits: &[Edit], size: u32) -> String {
    let property = |(name, stone): (&str, _)| {
        let own = edits.iter().filter(|edit| edit.stone == stone);
        let values = own.map(|edit| dialect::move_text(Move::Play(edit.point), size)).collect();
        Some(Property { name: name.to_owned(), values, line: 0 }).filter(|it| !it.values.is_empty())
    };
    let properties: Vec<_> = Edit::NAMES.into_iter().filter_map(property).collect();
    if properties.is_empty() { String::new() } else { node_text(&properties, false) }
}

/// Text that is no move or variation to a viewer is written as a comment, so that it is not lost.
fn keep_text(notes: &mut Notes, text: &str) {
    notes.written += &node_text(&[Property::new("C", text)], false);
}
