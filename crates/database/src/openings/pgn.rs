//! The tree as one game with variations.

use plygrid_chess::pgn::Writer;
use plygrid_chess::{Ply, to_fen};
use plygrid_model::Side;
use shakmaty::{Chess, Position};

use super::{Branch, OpeningTree, Scope};

/// `?`, as PGN numbers it.
const MISTAKE: u8 = 2;

impl OpeningTree {
    /// The most played move is the main line, and each move's figures are its comment.
    pub fn to_pgn(&self, scope: &Scope, title: &str) -> String {
        let start = scope.line.start();
        let mut tags = vec![("Event", title.to_owned()), ("Result", "*".to_owned())];
        if scope.line.mode().is_chess960() {
            tags.push(("Variant", "Chess960".to_owned()));
        }
        if *start != Chess::default() {
            tags.extend([("SetUp", "1".to_owned()), ("FEN", to_fen(start))]);
        }
        let mut text = String::new();
        let mut writer = Writer::new(&tags, &mut text);
        for (position, &ply) in scope.line.positions().zip(scope.line.plies()) {
            writer.ply(&position, ply);
        }
        write_moves(&mut writer, scope.line.end().position(), &self.moves, scope);
        writer.finish();
        text
    }
}

fn write_moves(writer: &mut Writer<'_>, position: &Chess, moves: &[Branch], scope: &Scope) {
    let Some((main, others)) = moves.split_first() else { return };
    let go_on = |writer: &mut Writer<'_>, branch: &Branch| {
        let mut after = position.clone();
        after.play_unchecked(branch.played);
        write_moves(writer, &after, &branch.moves, scope);
    };
    write_move(writer, position, main, scope);
    for other in others {
        writer.begin_variation();
        write_move(writer, position, other, scope);
        go_on(writer, other);
        writer.end_variation();
    }
    go_on(writer, main);
}

fn write_move(writer: &mut Writer<'_>, position: &Chess, branch: &Branch, scope: &Scope) {
    let Branch { games, white, draws, black, errors, analysed, .. } = branch;
    writer.ply(position, Ply::Move(branch.played));
    let plural = if *games == 1 { "" } else { "s" };
    let side = scope.player.unwrap_or(Side::White);
    let name = if side == Side::White { "White" } else { "Black" };
    let rated = if scope.player.is_some() { "opponents rated" } else { "rated" };
    let figures = [
        Some(format!("{games} game{plural}: +{white} ={draws} -{black}")),
        branch.share_of(side).map(|share| format!("{:.0}% for {name}", 100.0 * share)),
        branch.rating.map(|rating| format!("{rated} {rating}")),
        branch.last_played.as_ref().map(|date| format!("last {date}")),
    ];
    let mut comment = Vec::from_iter(figures.into_iter().flatten()).join(", ") + ".";
    if branch.goes_wrong() {
        writer.glyph(MISTAKE);
        comment += &format!(" An error in {errors} of {analysed} analysed games.");
        comment.extend(branch.better.as_ref().map(|better| format!(" Better is {better}.")));
    }
    comment.extend(branch.transposes_to.as_ref().map(|line| match line.as_str() {
        "" => " Back to the first position.".to_owned(),
        line => format!(" Transposes to {line}."),
    }));
    comment.extend(branch.eval.map(|eval| format!(" [%eval {eval}]")));
    writer.comment(&comment);
}
