//! What programs and servers mean by their sizes, rules, komi and points.

use super::excerpt;
use crate::{Colour, GoError, Komi, Move, Point, Rules, Setup};

/// A rule set, as the nearer of the two that are played here.
#[derive(Clone, Copy, Debug)]
pub(super) struct RuleSet {
    pub rules: Rules,
    /// How many of the handicap stones White gets no point for.
    pub free_stones: u32,
}

impl From<Rules> for RuleSet {
    fn from(rules: Rules) -> Self {
        Self { rules, free_stones: 0 }
    }
}

pub(super) fn rule_set(text: &str) -> Result<RuleSet, GoError> {
    let name: String = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let is = |codes: &[&str], words: &[&str]| {
        codes.contains(&name.as_str()) || words.iter().any(|word| name.starts_with(word))
    };
    let by_area = |free_stones| Ok(RuleSet { rules: Rules::Chinese, free_stones });
    let by_territory = ["japan", "korea", "territory", "nihon", "日", "韩", "韓", "한국", "일본"];
    // KataGo spells its rules out: `koPOSITIONALscoreAREAtaxNONEsui0`.
    if name.contains("scorearea") {
        by_area(if name.contains("whbn") { u32::from(name.contains("whbn1")) } else { u32::MAX })
    } else if name.contains("scoreterritory")
        || is(&["", "jp", "jpn", "ja", "kr", "ko", "igs"], &by_territory)
    {
        Ok(Rules::Japanese.into())
    } else if is(
        &["cn", "zh", "ing", "goe"],
        &["chin", "area", "ings", "ingr", "中", "应", "應", "중국"],
    ) {
        by_area(0)
    } else if is(&[], &["aga", "bga", "american", "british", "french"]) {
        by_area(1)
    } else if is(&["nz", "tt", "cgos"], &["newzealand", "tromp"]) {
        by_area(u32::MAX)
    } else {
        Err(GoError::Rules(excerpt(text)))
    }
}

pub(super) fn size(text: &str) -> Result<u32, String> {
    let (width, height) = text.split_once([':', 'x']).unwrap_or((text, text));
    match (width.trim().parse(), height.trim().parse::<u32>()) {
        _ if text.is_empty() => Ok(Setup::USUAL_SIZE),
        (Ok(width), Ok(height)) if width != height => {
            Err(format!("the size {width}x{height} is not supported; a board is square"))
        }
        (Ok(side), Ok(_)) if Setup::SIZES.contains(&side) => Ok(side),
        (Ok(side), Ok(_)) => Err(GoError::Size(side).to_string()),
        _ => Err(format!("SZ[{}] is no size", excerpt(text))),
    }
}

/// Fox writes hundredths, and Chinese records count in stones, each worth two points: 375, 750
/// and 3.75 all mean 7.5.
pub(super) fn komi(text: &str, is_fox: bool, rules: Rules) -> Result<Komi, GoError> {
    let invalid = || GoError::Komi(excerpt(text));
    let written = match text.replace(',', ".").parse::<f64>() {
        Ok(number) => number,
        Err(_) if text.is_empty() => 0.0,
        Err(_) => in_words(text).ok_or_else(invalid)?,
    };
    let in_hundredths = written % 25.0 == 0.0 && (is_fox || written.abs() > 200.0);
    let number = if in_hundredths { written / 100.0 } else { written };
    let in_stones = (number.abs() % 0.5 == 0.25 && number.abs() < 5.0)
        || (in_hundredths && rules == Rules::Chinese && number == 3.5);
    Komi::from_points(if in_stones { 2.0 * number } else { number }).map_err(|_| invalid())
}

/// `6目半`, as the Nihon Ki-in has it.
pub(super) fn in_words(text: &str) -> Option<f64> {
    let (number, rest) = text.trim_start_matches(['黒', '黑']).split_once('目')?;
    Some(number.parse::<f64>().ok()? + if rest.starts_with('半') { 0.5 } else { 0.0 })
}

pub(super) fn colour(text: &str) -> Option<Colour> {
    match text {
        "1" => Some(Colour::Black),
        "2" => Some(Colour::White),
        _ => Colour::from_name(text),
    }
}

/// The column and the row, from the top left.
fn coordinates(text: &str, size: u32) -> Option<(u8, u8)> {
    let index = |letter: u8| {
        letter.to_ascii_lowercase().checked_sub(b'a').filter(|&index| u32::from(index) < size)
    };
    match *text.trim().as_bytes() {
        [column, row] => Some((index(column)?, index(row)?)),
        _ => None,
    }
}

fn point((column, row): (u8, u8), size: u32) -> Option<Point> {
    Point::new(column, size as u8 - 1 - row)
}

pub(super) fn parse_move(text: &str, size: u32) -> Option<Move> {
    if ["", "tt", "pass"].iter().any(|pass| text.eq_ignore_ascii_case(pass)) {
        return Some(Move::Pass);
    }
    point(coordinates(text, size)?, size).map(Move::Play)
}

pub(super) fn move_text(m: Move, size: u32) -> String {
    let Move::Play(point) = m else { return String::new() };
    let from_top = (size as u8 - 1).saturating_sub(point.row());
    [point.column(), from_top].map(|index| char::from(b'a' + index)).into_iter().collect()
}

/// A point, or the rectangle between two.
pub(super) fn points(text: &str, size: u32) -> Option<Vec<Point>> {
    if text.trim().is_empty() {
        return Some(Vec::new());
    }
    let (from, to) = text.split_once(':').unwrap_or((text, text));
    let (from, to) = (coordinates(from, size)?, coordinates(to, size)?);
    let between = |a: u8, b: u8| a.min(b)..=a.max(b);
    let row = |row| between(from.0, to.0).map(move |column| point((column, row), size));
    between(from.1, to.1).flat_map(row).collect()
}
