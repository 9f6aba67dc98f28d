//! Go behind the seam.

use plygrid_go::{Board, Colour, Move, Point, Position, Setup};
use plygrid_model::{Ending, GameKind, MoveText};

use crate::{GamePosition, Illegal};

impl GamePosition for Position {
    fn kind(&self) -> GameKind {
        GameKind::Go
    }

    fn is_first_players_turn(&self) -> bool {
        self.turn() == Colour::Black
    }

    /// Players who have passed may always go on.
    fn ending(&self) -> Option<Ending> {
        None
    }

    fn candidates(&self) -> Vec<MoveText> {
        Position::candidates(self).into_iter().map(Move::text).collect()
    }

    fn parse_move(&self, text: &str) -> Result<MoveText, Illegal> {
        Position::parse_move(self, text).map(Move::text).map_err(Illegal::new)
    }

    fn play_move(&mut self, text: &str) -> Result<(), Illegal> {
        self.play_named(text).map_err(Illegal::new)
    }

    /// Beyond the first move only the simple ko counts, as in the searches.
    fn legal_prefix(&self, line: &[MoveText]) -> Vec<MoveText> {
        let moves = line.iter().map_while(|text| Move::from_name(text.as_str()));
        Position::legal_prefix(self, moves).into_iter().map(Move::text).collect()
    }

    /// `19 7.5 chinese 0 B W|B D4,W Q16|B C3,AE D4,W pass`: the setup and whose turn it is now, the
    /// stones, and what happened since.
    fn encode(&self) -> String {
        let Setup { size, komi, rules, stones, handicap, first } = self.setup();
        let stones: Vec<_> =
            stones.iter().map(|(colour, point)| format!("{} {point}", colour.letter())).collect();
        format!(
            "{size} {komi} {} {handicap} {} {}|{}|{}",
            rules.name(),
            first.letter(),
            self.turn().letter(),
            stones.join(","),
            self.steps().join(",")
        )
    }

    fn cache_key(&self) -> String {
        format!("{} {}", plygrid_go::REVISION, Position::cache_key(self))
    }

    fn diagram(&self) -> String {
        let stones = draw_go_board(self.board(), |_| None);
        let Setup { rules, komi, .. } = self.setup();
        format!("{stones}\n{:?} to move; {rules} rules, komi {komi}\n", self.turn())
    }
}

pub(crate) fn decode(text: &str) -> Result<Position, Illegal> {
    let (start, steps) = text.rsplit_once('|').ok_or_else(Illegal::malformed)?;
    let (setup, turn) = decode_setup(start).ok_or_else(Illegal::malformed)?;
    let mut position = Position::new(setup).map_err(Illegal::new)?;
    let steps: Vec<_> = steps.split_terminator(',').collect();
    position.replay_steps(&steps).map_err(|(_, cause)| Illegal::new(cause))?;
    position.set_turn(turn);
    Ok(position)
}

fn decode_setup(text: &str) -> Option<(Setup, Colour)> {
    let (head, stones) = text.split_once('|')?;
    let [size, komi, rules, handicap, first, turn] = head.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let stone = |text: &str| {
        let (colour, point) = text.split_once(' ')?;
        Some((Colour::from_name(colour)?, Move::from_name(point)?.point()?))
    };
    let setup = Setup {
        size: size.parse().ok()?,
        komi: komi.parse().ok()?,
        rules: rules.parse().ok()?,
        stones: stones.split_terminator(',').map(stone).collect::<Option<_>>()?,
        handicap: handicap.parse().ok()?,
        first: Colour::from_name(first)?,
    };
    Some((setup, Colour::from_name(turn)?))
}

/// `X` is Black and `O` White, unless `mark` has something else for a point.
pub fn draw_go_board(board: &Board, mark: impl Fn(Point) -> Option<char>) -> String {
    let names = board
        .points()
        .take(board.width().into())
        .filter_map(|point| point.to_string().chars().next());
    let mut text = format!("   {}", names.flat_map(|name| [' ', name]).collect::<String>());
    for point in board.points() {
        if point.column() == 0 {
            text += &format!("\n{:>3}", point.row() + 1);
        }
        let stone = board
            .stone(point)
            .map_or('.', |colour| if colour == Colour::Black { 'X' } else { 'O' });
        text.extend([' ', mark(point).unwrap_or(stone)]);
    }
    text + "\n"
}
