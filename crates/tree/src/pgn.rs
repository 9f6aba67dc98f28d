//! Writes a tree as one game with variations and evaluations.
//!
//! PGN cannot share a position. Each is written out in the best line that reaches it, and the other
//! lines stop there with a comment that names that one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use plygrid_chess::pgn::Writer;
use plygrid_chess::{Ply, numbered, side_to_move, to_fen};
use plygrid_model::Side;
use shakmaty::{Chess, Move, Position};

use crate::frontier::loss;
use crate::repertoire::Repertoire;
use crate::settings::{Aim, Settings};
use crate::tree::{Edge, Id, ROOT, Target, Tree, played};

/// What a line pays for leaving best play, beside what it gives away, in plies.
const DETOUR: u64 = 1000;

struct Layout<'a> {
    tree: &'a Tree,
    repertoire: Repertoire,
    /// The moves that the user has named, which a repertoire shows too.
    named: Vec<(Id, Move)>,
    /// For each position, the move after which it is written out.
    homes: Vec<Option<(Id, Move)>>,
}

enum Piece<'a> {
    /// All moves of a position, and what follows them.
    Moves(Id, Chess),
    Variation(Id, Chess, &'a Edge),
    EndOfVariation,
}

pub(crate) fn text(tree: &Tree, settings: &Settings, aim: &Aim) -> String {
    let layout = Layout::new(tree, settings.side, aim);
    let mut text = String::new();
    let mut writer = Writer::new(&tags(tree, settings), &mut text);
    for (position, &ply) in tree.start.positions().zip(tree.start.plies()) {
        writer.ply(&position, ply);
    }
    let mut pieces = vec![Piece::Moves(ROOT, tree.root().position().clone())];
    while let Some(piece) = pieces.pop() {
        match piece {
            Piece::Moves(id, position) => {
                let moves = layout.shown(id);
                pieces.extend(layout.write_move(&mut writer, id, &position, moves[0]));
                let others = moves[1..].iter().rev();
                pieces.extend(others.map(|edge| Piece::Variation(id, position.clone(), edge)));
            }
            Piece::Variation(id, position, edge) => {
                writer.begin_variation();
                pieces.push(Piece::EndOfVariation);
                pieces.extend(layout.write_move(&mut writer, id, &position, edge));
            }
            Piece::EndOfVariation => writer.end_variation(),
        }
    }
    writer.finish();
    text
}

fn tags(tree: &Tree, settings: &Settings) -> Vec<(&'static str, String)> {
    let roster = [
        ("Event", "Explored tree"),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", "?"),
        ("White", "?"),
        ("Black", "?"),
        ("Result", "*"),
    ];
    let mut tags = Vec::from(roster.map(|(name, value)| (name, value.to_owned())));
    let (fen, is_chess960) = (to_fen(tree.start.start()), tree.start.mode().is_chess960());
    tags.extend(is_chess960.then(|| ("Variant", "Chess960".to_owned())));
    if is_chess960 || fen != to_fen(&Chess::default()) {
        tags.extend([("SetUp", "1".to_owned()), ("FEN", fen)]);
    }
    let Settings { engine, width, shape, .. } = settings;
    let (positions, limit, shape) = (tree.len(), settings.limit(), shape.name());
    let effort = format!("{positions} positions, {limit}, {shape}, width {width}");
    tags.extend([("AnalysisEngine", engine.clone()), ("AnalysisEffort", effort)]);
    tags
}

impl<'a> Layout<'a> {
    /// Finds each position's best line by Dijkstra's method.
    fn new(tree: &'a Tree, side: Option<Side>, aim: &Aim) -> Self {
        let after = |plies| tree.follow(&aim.line[..plies]).0;
        let mut named = Vec::from_iter(tree.first_moves.iter().map(|&m| (ROOT, m)));
        named.extend(aim.line.iter().enumerate().map(|(plies, &m)| (after(plies), m)));
        named.extend(aim.only.iter().map(|&m| (after(aim.line.len()), m)));
        let homes = vec![None; tree.nodes.len()];
        let mut layout = Self { tree, repertoire: Repertoire::new(tree, side), named, homes };
        let mut queue = BinaryHeap::from([Reverse((0, ROOT, ROOT, 0))]);
        let mut is_placed = vec![false; tree.nodes.len()];
        while let Some(Reverse((price, id, from, rank))) = queue.pop() {
            if std::mem::replace(&mut is_placed[id as usize], true) {
                continue;
            }
            layout.homes[id as usize] = (id != ROOT).then(|| (from, layout.shown(from)[rank].m));
            for (rank, edge) in layout.shown(id).into_iter().enumerate() {
                let Target::Position(child) = edge.target else { continue };
                let lost = loss(tree.score(id), tree.move_score(edge));
                let toll = if rank == 0 { 1 } else { (1 + lost) * DETOUR };
                queue.push(Reverse((price + toll, child, id, rank)));
            }
        }
        layout
    }

    /// Best first. Open moves that are worse than all others are only there as a bound.
    fn shown(&self, id: Id) -> Vec<&'a Edge> {
        let mut moves = self.tree.ranked_moves(id);
        let last = moves.iter().rposition(|edge| edge.target != Target::Open).unwrap_or(0);
        moves.truncate(last + 1);
        if let Some(choice) = self.repertoire.choice(self.tree, id) {
            moves.retain(|edge| edge.m != choice.m && self.named.contains(&(id, edge.m)));
            moves.insert(0, choice);
        }
        moves
    }

    /// Writes a move with its comment, and returns what is to follow it.
    fn write_move(
        &self,
        writer: &mut Writer<'_>,
        id: Id,
        position: &Chess,
        edge: &Edge,
    ) -> Option<Piece<'a>> {
        let after = played(position, &[edge.m]);
        // As everywhere in PGN, the evaluation is that of the position after the move.
        let eval = self.tree.move_score(edge).after_move().of(side_to_move(&after));
        let mut words = Vec::from_iter((!after.is_checkmate()).then(|| format!("[%eval {eval}]")));
        let mut next = None;
        match edge.target {
            Target::Position(child) if self.homes[child as usize] == Some((id, edge.m)) => {
                next = Some(Piece::Moves(child, after));
            }
            Target::Position(child) => words.push(self.reference(id, child)),
            Target::End if !after.is_checkmate() => {
                words.extend(self.tree.ending(id, edge).map(|ending| format!("Draw: {ending}.")));
            }
            Target::End | Target::Open => {}
        }
        writer.ply(position, Ply::Move(edge.m));
        if !words.is_empty() {
            writer.comment(&words.join(" "));
        }
        next
    }

    /// The positions before this one in its line, each with its move, nearest first.
    fn way_to(&self, id: Id) -> impl Iterator<Item = (Id, Move)> {
        std::iter::successors(self.homes[id as usize], |&(from, _)| self.homes[from as usize])
    }

    /// Says where the position `to` is written out, for a line that reaches it `from` another.
    fn reference(&self, from: Id, to: Id) -> String {
        let mut line = Vec::from_iter(self.way_to(to).map(|(_, m)| m));
        line.reverse();
        let root = self.tree.root().position();
        match (self.way_to(from).any(|(earlier, _)| earlier == to), line.split_last()) {
            (_, None) => "Repeats the first position.".to_owned(),
            (true, Some((&last, before))) => {
                format!("Repeats the position after {}.", numbered(&played(root, before), &[last]))
            }
            (false, _) => format!("Transposes to {}.", numbered(root, &line)),
        }
    }
}
