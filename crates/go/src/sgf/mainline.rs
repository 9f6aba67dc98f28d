//! Plays a tree's main line by its rules.

use std::collections::BTreeMap;

use super::dialect::{self, RuleSet};
use super::tree::{Property, Tree};
use super::{Overrides, SgfError, excerpt};
use crate::{Colour, Komi, Move, Point, Position, Rules, Setup};

/// A move and the line that it is on.
type Played = (Colour, Move, u64);

/// What the main line does on the board.
#[derive(Default)]
struct Record {
    stones: BTreeMap<Point, Colour>,
    stones_line: Option<u64>,
    first: Option<Colour>,
    moves: Vec<Played>,
}

pub(super) fn replay(tree: &Tree, overrides: Overrides) -> Result<Position, SgfError> {
    if let Some(game) = tree.find("GM").filter(|game| !["", "1"].contains(&game.text().as_str())) {
        let message = format!("GM[{}] is another game than Go", excerpt(&game.text()));
        return Err(SgfError::new(game.line, message));
    }
    let size = read(tree, "SZ", dialect::size)?.unwrap_or(Setup::USUAL_SIZE);
    let RuleSet { rules, free_stones } = match overrides.rules {
        Some(rules) => rules.into(),
        None => read(tree, "RU", dialect::rule_set)?.unwrap_or(Rules::Japanese.into()),
    };
    let komi = overrides.komi.map_or_else(|| komi(tree, rules), Ok)?;
    let record = Record::of(tree, size)?;
    let at_stones = |cause| {
        let handicap = tree.find("HA").map(|handicap| handicap.line);
        SgfError::new(record.stones_line.or(handicap).unwrap_or(1), cause)
    };
    let stones = record.stones.iter().map(|(&point, &colour)| (colour, point)).collect();
    let mut setup = Setup { size, komi, rules, stones, handicap: 0, first: Colour::Black };
    let declared = tree.find("HA").and_then(|count| count.text().parse().ok()).unwrap_or(0);
    let first = record.moves.first().map(|played| played.0).or(record.first);
    if declared >= 2 && setup.stones.is_empty() && first != Some(Colour::Black) {
        setup = setup.with_fixed_handicap(declared).map_err(at_stones)?;
    } else {
        setup.handicap = record.handicap(declared);
    }
    let white_begins = setup.handicap > 0 && !setup.stones.is_empty();
    setup.first = first.unwrap_or(if white_begins { Colour::White } else { Colour::Black });
    setup.handicap = setup.handicap.saturating_sub(free_stones);

    let mut position = Position::new(setup).map_err(at_stones)?;
    for (number, &(colour, m, line)) in (1..).zip(&record.moves) {
        let illegal = |cause| SgfError::new(line, format!("move {number} ({colour:?}): {cause}"));
        position.play(colour, m).map_err(illegal)?;
    }
    Ok(position)
}

fn read<T, E: std::fmt::Display>(
    tree: &Tree,
    name: &str,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>, SgfError> {
    let parse = |found: &Property| parse(&found.text()).map_err(|e| SgfError::new(found.line, e));
    tree.find(name).map(parse).transpose()
}

fn komi(tree: &Tree, rules: Rules) -> Result<Komi, SgfError> {
    let is_fox = (tree.nodes[0].properties.iter())
        .any(|property| property.name == "AP" && property.text().starts_with("foxwq"));
    let in_words = || Komi::from_points(dialect::in_words(&tree.find("KO")?.text())?).ok();
    let komi = read(tree, "KM", |text| dialect::komi(text, is_fox, rules))?;
    Ok(komi.or_else(in_words).unwrap_or_default())
}

impl Record {
    fn of(tree: &Tree, size: u32) -> Result<Self, SgfError> {
        let mut record = Self::default();
        // Some servers take the dead stones off after the last move.
        let mut removal = None;
        for id in tree.main_line() {
            let properties = &tree.nodes[id].properties;
            for property in properties {
                let is_early = record.moves.is_empty();
                match property.name.as_str() {
                    "AB" if is_early => record.set(property, Some(Colour::Black), size)?,
                    "AW" if is_early => record.set(property, Some(Colour::White), size)?,
                    "AE" if is_early => record.set(property, None, size)?,
                    "PL" if is_early => record.first = dialect::colour(&property.text()),
                    "AB" | "AW" | "AE" if property.values == [""] => {}
                    "AB" | "AW" => return Err(record.edited(property)),
                    "AE" => removal = removal.or(Some(record.edited(property))),
                    _ => {}
                }
            }
            if let Some(property) = properties.iter().find(|property| property.is_move()) {
                removal.take().map_or(Ok(()), Err)?;
                record.play(property, size)?;
            }
        }
        Ok(record)
    }

    fn edited(&self, Property { name, line, .. }: &Property) -> SgfError {
        let count = self.moves.len();
        let message =
            format!("{name} changes the board after move {count}, which is not supported");
        SgfError::new(*line, message)
    }

    fn set(&mut self, property: &Property, to: Option<Colour>, size: u32) -> Result<(), SgfError> {
        self.stones_line = Some(property.line);
        for value in &property.values {
            let points = dialect::points(value, size);
            for point in points.ok_or_else(|| off_the_board(property, value, size))? {
                match to {
                    Some(colour) => self.stones.insert(point, colour),
                    None => self.stones.remove(&point),
                };
            }
        }
        Ok(())
    }

    fn play(&mut self, property: &Property, size: u32) -> Result<(), SgfError> {
        let (text, number) = (property.text(), self.moves.len() + 1);
        let numbered =
            |cause: &str| SgfError::new(property.line, format!("move {number}: {cause}"));
        if property.values.len() > 1 {
            return Err(numbered(&format!("{} has more than one value", property.name)));
        }
        let m = dialect::parse_move(&text, size)
            .ok_or_else(|| numbered(&off_the_board(property, &text, size).message))?;
        let colour = if property.name == "B" { Colour::Black } else { Colour::White };
        self.moves.push((colour, m, property.line));
        Ok(())
    }

    /// The stones that Black really has before White's first, set up or played as moves.
    fn handicap(&self, declared: u32) -> u32 {
        if self.stones.values().any(|&colour| colour == Colour::White) {
            return if declared >= 2 { declared } else { 0 };
        }
        let stones = self.moves.iter().filter(|played| played.1 != Move::Pass);
        let played = stones.take_while(|played| played.0 == Colour::Black).count();
        let white_begins = self.moves.first().is_some_and(|played| played.0 == Colour::White);
        let count = match declared {
            2.. if self.stones.is_empty() => played.min(declared as usize),
            2.. => self.stones.len().max((self.stones.len() + played).min(declared as usize)),
            _ if white_begins => self.stones.len(),
            _ => 0,
        };
        if count >= 2 { count as u32 } else { 0 }
    }
}

fn off_the_board(Property { name, line, .. }: &Property, value: &str, size: u32) -> SgfError {
    SgfError::new(*line, format!("{name}[{}] is not on the {size}x{size} board", excerpt(value)))
}
