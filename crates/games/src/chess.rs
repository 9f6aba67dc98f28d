//! Chess behind the seam.

use std::sync::OnceLock;

use plygrid_chess::{Mainline, Ply, Root, move_text, parse_fen, parse_move, to_fen, uci_text};
use plygrid_model::{Ending, GameKind, MoveText, Score};
use shakmaty::{CastlingMode, File, Piece, Position, Rank, Square};

use crate::{GamePosition, Illegal};

/// A game of chess so far.
#[derive(Clone, Debug)]
pub struct ChessGame {
    mainline: Mainline,
    /// It takes a replay to find, and a batch never asks for it.
    root: OnceLock<Root>,
}

impl ChessGame {
    pub(crate) fn new(mainline: Mainline) -> Self {
        Self { mainline, root: OnceLock::new() }
    }

    pub fn mainline(&self) -> &Mainline {
        &self.mainline
    }

    /// The position after the last move, with its history.
    pub fn root(&self) -> &Root {
        self.root.get_or_init(|| self.mainline.end())
    }
}

pub(crate) fn decode(text: &str) -> Result<Mainline, Illegal> {
    let (fen, moves) = text.split_once('|').ok_or_else(Illegal::malformed)?;
    let start = parse_fen(fen, CastlingMode::Chess960).map_err(Illegal::new)?;
    let moves: Vec<_> = moves.split_terminator(',').collect();
    Mainline::parse(start, &moves).map_err(Illegal::new)
}

impl GamePosition for ChessGame {
    fn kind(&self) -> GameKind {
        GameKind::Chess
    }

    fn is_first_players_turn(&self) -> bool {
        self.root().position().turn().is_white()
    }

    fn ending(&self) -> Option<Ending> {
        let score = self.root().settled()?;
        Some(if score == Score::DRAW { Ending::Stalemate } else { Ending::Checkmate })
    }

    fn candidates(&self) -> Vec<MoveText> {
        self.root().position().legal_moves().into_iter().map(move_text).collect()
    }

    fn parse_move(&self, text: &str) -> Result<MoveText, Illegal> {
        parse_move(self.root().position(), text).map(move_text).map_err(Illegal::new)
    }

    fn play_move(&mut self, text: &str) -> Result<(), Illegal> {
        self.mainline.push(self.parse_move(text)?).map_err(Illegal::new)?;
        self.root.take();
        Ok(())
    }

    fn legal_prefix(&self, line: &[MoveText]) -> Vec<MoveText> {
        let mode = self.mainline.mode();
        self.root().legal_prefix(line).into_iter().map(|m| uci_text(m, mode)).collect()
    }

    /// With the history and the clock, as a playout can repeat a position or run the clock out.
    fn encode(&self) -> String {
        let moves: Vec<_> = self.root().moves().iter().map(|&m| move_text(m).to_string()).collect();
        format!("{}|{}", to_fen(self.root().anchor()), moves.join(","))
    }

    fn diagram(&self) -> String {
        let position = self.root().position();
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

    /// In SAN, with move numbers.
    fn spell_out(&self, line: &[MoveText]) -> (String, String) {
        let mut position = self.root().position().clone();
        let mut first = None;
        let mut words = Vec::new();
        for m in self.root().legal_prefix(line) {
            let san = Ply::Move(m).san(&position);
            let number = position.fullmoves();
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
