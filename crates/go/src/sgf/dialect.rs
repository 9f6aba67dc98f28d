//! What programs and servers mean by their sizes, rules, komi and points.

use super::excerpt;
use crate::{Colour, GoError, Move, Point, Rules, Setup};

/// `None` for rules that are not known.
pub(super) fn rules(text: &str, has_handicap: bool) -> Option<Rules> {
    let name: String = plain(text).to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    // KataGo spells its rules out: `koPOSITIONALscoreAREAtaxNONEsui0whbN`.
    if name.contains("scorearea") {
        return Some(match (name.contains("whbn"), name.contains("sui1")) {
            _ if name.contains("whbn1") => Rules::Aga,
            (true, true) => Rules::Ing,
            (false, true) => Rules::TrompTaylor,
            (false, false) if has_handicap => Rules::TrompTaylor,
            (_, false) => Rules::Chinese,
        });
    }
    let by_territory = ["japan", "korea", "territory", "nihon", "日", "韩", "韓", "한국", "일본"];
    let known: [(_, &[_], &[_]); 6] = [
        (Rules::Japanese, &["jp", "jpn", "ja", "kr", "ko", "igs"], &by_territory),
        (Rules::Chinese, &["cn", "zh"], &["chin", "area", "中", "중국"]),
        (Rules::Aga, &[], &["aga", "bga", "american", "british", "french"]),
        (Rules::NewZealand, &["nz"], &["newzealand"]),
        (Rules::TrompTaylor, &["tt", "cgos"], &["tromp"]),
        (Rules::Ing, &["ing", "goe"], &["ings", "ingr", "inggoe", "应", "應", "응씨"]),
    ];
    let named = known.into_iter().find(|(_, codes, words)| {
        codes.contains(&name.as_str()) || words.iter().any(|word| name.starts_with(word))
    });
    named.map(|(rules, ..)| rules).or(name.contains("scoreterritory").then_some(Rules::Japanese))
}

/// With ASCII for what word processors and East Asian keyboards put in its place.
fn plain(text: &str) -> String {
    let ascii = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        '\u{2010}'..='\u{2015}' | '−' => Some('-'),
        '×' => Some('x'),
        '。' => Some('.'),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => None,
        '"' | '\'' | '\u{2018}'..='\u{201f}' => None,
        _ => Some(if c.is_whitespace() { ' ' } else { c }),
    };
    text.chars().filter_map(ascii).collect::<String>().trim().to_owned()
}

/// `3`, `3.0` or `3 stones`.
pub(super) fn handicap(text: &str) -> Option<u32> {
    plain(text).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

pub(super) fn size(text: &str) -> Result<u32, String> {
    let text = &plain(text);
    let (width, height) = text.split_once([':', 'x', 'X', '*']).unwrap_or((text, text));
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

/// A number as people write a komi: `6.5`, `6,5`, `6½ points`, `6目半` or `3又3/4子`.
pub(super) fn number(text: &str) -> Option<f64> {
    let text = plain(text).to_lowercase().replace(',', ".");
    let text = text.trim_start_matches(['黒', '黑', '贴', '貼', ' ']);
    if let Ok(number) = text.parse() {
        return Some(number);
    }
    let (whole, rest) = text.split_at(text.find(|c: char| !"+-.0123456789".contains(c))?);
    let units = ["points", "point", "pts", "moku", "目", "子", "点", "點", "집", "又", " "];
    let fraction =
        match units.iter().fold(rest.to_owned(), |rest, unit| rest.replace(unit, "")).as_str() {
            "" => 0.0,
            "½" | "1/2" | "半" | "반" => 0.5,
            "¾" | "3/4" => 0.75,
            _ => return None,
        };
    let whole = if whole.is_empty() && fraction > 0.0 { 0.0 } else { whole.parse::<f64>().ok()? };
    Some(whole + f64::copysign(fraction, whole))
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
    // Mail wraps lines anywhere.
    let mut letters = text.chars().filter(|c| !c.is_whitespace()).map(u8::try_from);
    match [letters.next(), letters.next(), letters.next()] {
        [Some(Ok(column)), Some(Ok(row)), None] => Some((index(column)?, index(row)?)),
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
