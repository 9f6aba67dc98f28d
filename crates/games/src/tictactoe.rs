//! Tic-tac-toe behind the seam, and the example for a new game.

use plygrid_model::{Ending, GameKind, MoveText};
use plygrid_search::Game;
use plygrid_search::tictactoe::Grid;

use crate::{GamePosition, Illegal};

pub(crate) fn decode(text: &str) -> Result<Grid, Illegal> {
    if text.is_empty() { Ok(Grid::default()) } else { text.parse().map_err(Illegal::new) }
}

impl GamePosition for Grid {
    fn kind(&self) -> GameKind {
        GameKind::TicTacToe
    }

    fn is_first_players_turn(&self) -> bool {
        self.is_x_to_move()
    }

    fn ending(&self) -> Option<Ending> {
        let ending = if self.is_lost() { Ending::ThreeInARow } else { Ending::FullGrid };
        self.is_over().then_some(ending)
    }

    fn candidates(&self) -> Vec<MoveText> {
        let mut moves = Vec::new();
        self.moves(&mut moves);
        moves.iter().map(|prior| self.text(prior.code)).collect()
    }

    fn parse_move(&self, text: &str) -> Result<MoveText, Illegal> {
        Ok(self.text(Grid::parse_move(*self, text).map_err(Illegal::new)?))
    }

    fn play_move(&mut self, text: &str) -> Result<(), Illegal> {
        self.play(Grid::parse_move(*self, text).map_err(Illegal::new)?);
        Ok(())
    }

    fn legal_prefix(&self, line: &[MoveText]) -> Vec<MoveText> {
        let mut grid = *self;
        line.iter().copied().take_while(|text| grid.play_move(text.as_str()).is_ok()).collect()
    }

    fn encode(&self) -> String {
        self.to_string()
    }

    fn diagram(&self) -> String {
        let cells: Vec<_> = self.to_string().chars().collect();
        let mut text = "    a b c\n".to_owned();
        for (row, number) in cells.chunks(3).zip(1..) {
            text += &format!(" {number}  {} {} {}\n", row[0], row[1], row[2]);
        }
        format!("{text}\n{} to move\n", if self.is_x_to_move() { 'X' } else { 'O' })
    }
}
