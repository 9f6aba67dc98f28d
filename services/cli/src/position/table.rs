//! A position and its best lines, for people.

use indicatif::HumanCount;
use plygrid_api::{Ending, PositionQuery, Update};
use plygrid_chess::{Ply, Root, to_fen};
use plygrid_model::{MoveText, Score, Side, WhiteScore};
use shakmaty::{File, Piece, Position, Rank, Square};

/// The rest of a line is mostly noise, and is in the JSON.
const PLIES_SHOWN: usize = 12;

pub struct Table {
    root: Root,
    /// A ranking of all moves shows what each makes of the evaluation.
    ranking: bool,
}

impl Table {
    pub fn new(query: &PositionQuery) -> Self {
        Self {
            root: query.game.end(),
            ranking: query.lines >= PositionQuery::ALL_LINES && query.only.is_empty(),
        }
    }

    pub fn board(&self) -> String {
        let position = self.root.position();
        let mut text = String::new();
        for rank in Rank::ALL.into_iter().rev() {
            text.extend([' ', rank.char(), ' ']);
            for file in File::ALL {
                let piece = position.board().piece_at(Square::from_coords(file, rank));
                text.extend([' ', piece.map_or('.', Piece::char)]);
            }
            text.push('\n');
        }
        let side = position.turn().fold_wb("White", "Black");
        format!("{text}    a b c d e f g h\n\n{side} to move: {}\n", to_fen(position))
    }

    pub fn render(&self, update: &Update) -> String {
        match update.ending {
            Some(Ending::Checkmate) => {
                let winner = self.root.position().turn().fold_wb("Black", "White");
                return format!("Checkmate: {winner} has won\n");
            }
            Some(_) => return "Stalemate: a draw\n".to_owned(),
            None => {}
        }
        let source = source(update.cached, update.slots);
        let (engine, depth) = (update.engine.as_deref().unwrap_or_default(), update.depth);
        let mut text =
            format!("{engine}, depth {depth}, {} nodes, {source}\n", HumanCount(update.nodes.0));
        text += if self.ranking {
            "  #  Move      Before    After  Line\n"
        } else {
            "  #  Move        Eval  Line\n"
        };
        for (rank, line) in (1..).zip(&update.lines) {
            let (first, play) = self.in_san(&line.pv);
            let before = if self.ranking {
                format!("{:>8} ", eval(update.lines[0].eval))
            } else {
                String::new()
            };
            text += &format!("{rank:>3}  {first:<7} {before}{:>8}  {play}\n", eval(line.eval));
        }
        text
    }

    /// The first move of `pv`, and all of it with move numbers.
    pub fn in_san(&self, pv: &[MoveText]) -> (String, String) {
        let mut position = self.root.position().clone();
        let (mut first, mut words) = (None, Vec::new());
        for m in self.root.legal_prefix(pv).into_iter().take(PLIES_SHOWN) {
            let (san, number) = (Ply::Move(m).san(&position), position.fullmoves());
            words.push(match (position.turn().is_white(), words.is_empty()) {
                (true, _) => format!("{number}. {san}"),
                (false, true) => format!("{number}... {san}"),
                (false, false) => san.clone(),
            });
            first.get_or_insert(san);
            position.play_unchecked(m);
        }
        (first.unwrap_or_default(), words.join(" "))
    }
}

pub fn source(cached: bool, slots: u32) -> String {
    match (cached, slots) {
        (true, _) => "from the cache".to_owned(),
        (false, 1) => "1 slot".to_owned(),
        (false, slots) => format!("{slots} slots"),
    }
}

/// `+0.31`, `#-3`, or `TB 1-0` for a win that tablebases prove.
fn eval(eval: WhiteScore) -> String {
    match eval.seen_by(Side::White) {
        score if score.is_tablebase() => {
            if score > Score::DRAW { "TB 1-0" } else { "TB 0-1" }.to_owned()
        }
        Score::Cp(1..) => format!("+{eval}"),
        _ => eval.to_string(),
    }
}
