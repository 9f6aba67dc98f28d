//! A Go board, as text.

use plygrid_go::{Board, Colour, Point};

/// `X` is Black and `O` White, unless `mark` has something else for a point.
pub fn draw(board: &Board, mark: impl Fn(Point) -> Option<char>) -> String {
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
