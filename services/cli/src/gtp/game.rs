//! The commands that set a game up, as functions from one position to another.

use anyhow::{Context, Result, anyhow, bail, ensure};
use plygrid_go::{Colour, Move, Point, Position, Rules, Setup, sgf};
use plygrid_input::read_to_string;
use plygrid_model::GameKind;

use super::protocol::Command;

/// An empty board with the same komi and rules.
pub fn cleared(position: &Position, size: u32) -> Result<Position> {
    let Setup { komi, rules, .. } = *position.setup();
    Position::new(Setup { komi, ..Setup::new(size, rules) }).ok().context("unacceptable size")
}

/// The same moves from a changed setup.
pub fn replayed(position: &Position, change: impl FnOnce(&mut Setup)) -> Result<Position> {
    let mut setup = position.setup().clone();
    change(&mut setup);
    Ok(position.with_setup(setup)?)
}

/// KGS's other rule sets count by area too.
pub fn rules(command: &mut Command) -> Result<Rules> {
    match command.value::<String>("a rule set")?.to_lowercase().as_str() {
        "aga" | "new_zealand" => Ok(Rules::Chinese),
        name => Ok(name.parse()?),
    }
}

/// The setup of an empty board that is to get `count` handicap stones.
pub fn before_handicap(position: &Position, count: u32) -> Result<Setup> {
    let (board, size) = (position.board(), position.setup().size);
    ensure!(board.points().all(|point| board.is_empty(point)), "board not empty");
    ensure!((2..size * size).contains(&count), "invalid number of stones");
    Ok(Setup { handicap: count, first: Colour::White, ..position.setup().clone() })
}

pub fn fixed_handicap(position: &Position, count: u32) -> Result<Position> {
    let setup = before_handicap(position, count)?.with_fixed_handicap(count);
    Ok(Position::new(setup.ok().context("invalid number of stones")?)?)
}

/// The fixed places as far as they go, and then the most open points off the edge. There may be
/// fewer stones than were asked for, as the protocol allows.
pub fn free_handicap(position: &Position, count: u32) -> Result<Position> {
    let mut setup = before_handicap(position, count)?;
    let fixed = (2..=count.min(9)).rev().find_map(|n| setup.clone().with_fixed_handicap(n).ok());
    setup.stones = fixed.map_or(Vec::new(), |fixed| fixed.stones);
    let last = position.board().width() - 1;
    let line = |at: Point| at.column().min(at.row()).min(last - at.column()).min(last - at.row());
    while setup.stones.len() < count as usize {
        let room = |at: Point| {
            let squared = |one: u8, other: u8| u32::from(one.abs_diff(other)).pow(2);
            let stones = setup.stones.iter().map(|(_, stone)| {
                squared(at.column(), stone.column()) + squared(at.row(), stone.row())
            });
            stones.fold(u32::from(line(at) + 1).pow(2), u32::min)
        };
        let points = position.board().points().filter(|&at| room(at) > 1);
        let Some(point) = points.max_by_key(|&at| room(at)) else { break };
        setup.stones.push((Colour::Black, point));
    }
    setup.handicap = setup.stones.len() as u32;
    Ok(Position::new(setup)?)
}

pub fn given_handicap(position: &Position, command: &mut Command) -> Result<Position> {
    let mut stones = Vec::new();
    while command.peek().is_some() {
        let Ok(Move::Play(point)) = command.vertex() else { bail!("bad vertex list") };
        stones.push((Colour::Black, point));
    }
    let setup = before_handicap(position, 2)?;
    ensure!(stones.len() >= 2, "bad vertex list");
    let setup = Setup { handicap: stones.len() as u32, stones, ..setup };
    Position::new(setup).ok().context("bad vertex list")
}

/// The position before the numbered move, or at the end.
pub fn load(command: &mut Command) -> Result<Position> {
    let file: String = command.value("a file")?;
    let number: usize =
        if command.peek().is_some() { command.value("a move number")? } else { usize::MAX };
    let text =
        read_to_string(&file, GameKind::Go).with_context(|| format!("cannot load file: {file}"))?;
    let refusal = |error: &sgf::Flaw| anyhow!("cannot load file: {file}:{}: {error}", error.line);
    let game = sgf::read_first(&text).map_err(|error| refusal(&error))?;
    let count = number.saturating_sub(1);
    if let Some(fault) = game.fault().filter(|_| count > game.position().moves().len()) {
        return Err(refusal(fault));
    }
    for warning in game.warnings() {
        tracing::warn!("{file}:{}: {warning}", warning.line);
    }
    Ok(game.position().after_moves(count))
}
