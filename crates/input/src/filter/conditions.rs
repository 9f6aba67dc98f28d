//! The conditions that users spell out as text. Each is shown as text that reads the same.

use std::fmt;
use std::str::FromStr;

use plygrid_chess::{Mainline, read_position};
use plygrid_model::Side;
use plygrid_records::{GameResult, Speed, Tagged};
use shakmaty::{Board, Chess, Color, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WantedResult {
    Is(GameResult),
    Unfinished,
    /// For the player who is asked for.
    Win,
    Loss,
}

impl WantedResult {
    /// The first name of each is the one that is shown.
    const NAMES: [(Self, &[&str]); 6] = [
        (Self::Is(GameResult::Win(Side::White)), &["1-0", "white"]),
        (Self::Is(GameResult::Win(Side::Black)), &["0-1", "black"]),
        (Self::Is(GameResult::Draw), &["draw", "1/2-1/2", "1/2", "½-½"]),
        (Self::Unfinished, &["unfinished", "*"]),
        (Self::Win, &["win"]),
        (Self::Loss, &["loss"]),
    ];

    pub(super) fn is_personal(self) -> bool {
        matches!(self, Self::Win | Self::Loss)
    }

    pub(super) fn fits(self, result: Option<GameResult>, player: Side) -> bool {
        result
            == match self {
                Self::Is(wanted) => Some(wanted),
                Self::Unfinished => None,
                Self::Win => Some(GameResult::Win(player)),
                Self::Loss => Some(GameResult::Win(!player)),
            }
    }
}

impl FromStr for WantedResult {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let found = Self::NAMES.into_iter().find(|(_, names)| names.contains(&text.as_str()));
        Ok(found.ok_or("expected 1-0, 0-1, draw, unfinished, or a player's win or loss")?.0)
    }
}

impl fmt::Display for WantedResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = Self::NAMES.iter().filter(|(result, _)| result == self);
        names.try_for_each(|(_, names)| f.write_str(names[0]))
    }
}

pub fn parse_speed(text: &str) -> Result<Speed, &'static str> {
    let found = Speed::ALL.into_iter().find(|speed| speed.name().eq_ignore_ascii_case(text.trim()));
    found.ok_or("expected ultrabullet, bullet, blitz, rapid, classical or correspondence")
}

/// Codes of openings, each as its letter and two digits: `B`, `B2`, `B22` or `B20-B99`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EcoRange([[u8; 3]; 2]);

impl EcoRange {
    /// `fill` stands for the digits that are left out.
    fn code(text: &[u8], fill: u8) -> Option<[u8; 3]> {
        let (letter, digits) = text.split_first()?;
        let digit = |at| digits.get(at).copied().unwrap_or(fill);
        let code = [letter.to_ascii_uppercase(), digit(0), digit(1)];
        matches!(code, [b'A'..=b'E', b'0'..=b'9', b'0'..=b'9']).then_some(code)
    }

    /// Scid adds letters to a code, as in `B20a`.
    pub(super) fn contains(self, tag: &str) -> bool {
        let [first, last] = self.0;
        Self::code(tag.trim().as_bytes(), b'?').is_some_and(|code| (first..=last).contains(&code))
    }
}

impl FromStr for EcoRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        let code = |text: &str, fill| Self::code(text.as_bytes(), fill).filter(|_| text.len() <= 3);
        let first = code(first.trim(), b'0');
        // `B20-99` stays within its letter.
        let in_letter = || code(&format!("{}{}", char::from(first?[0]), last.trim()), b'9');
        let range = first.zip(code(last.trim(), b'9').or_else(in_letter));
        let range = range.filter(|(first, last)| first <= last);
        Ok(Self(range.ok_or("expected a code or a range, such as B, B2, B22 or B20-B99")?.into()))
    }
}

impl fmt::Display for EcoRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, last] = &self.0;
        write!(f, "{}-{}", first.escape_ascii(), last.escape_ascii())
    }
}

/// `Event=Linares`, `Event~olympiad`, `Termination!=Abandoned` or `Event!~blitz`, case aside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagCondition {
    name: String,
    is_negated: bool,
    /// Whether a part of the value is enough.
    is_partial: bool,
    text: String,
}

impl TagCondition {
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    fn holds(&self, game: &dyn Tagged) -> bool {
        let value = game.tag(&self.name).map(|value| value.trim().to_lowercase());
        let fits =
            |it: String| if self.is_partial { it.contains(&self.text) } else { it == self.text };
        value.is_some_and(fits) != self.is_negated
    }

    pub(super) fn all_hold(all: &[Self], game: &dyn Tagged) -> bool {
        let tags = all.iter().filter(|it| !it.is_negated);
        let met: Vec<_> = tags.filter(|it| it.holds(game)).map(|it| &it.name).collect();
        let is_met = |it: &Self| met.iter().any(|name| name.eq_ignore_ascii_case(&it.name));
        all.iter().all(|it| if it.is_negated { it.holds(game) } else { is_met(it) })
    }
}

impl FromStr for TagCondition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected NAME=VALUE, NAME~PART, NAME!=VALUE or NAME!~PART";
        let (before, value) = text.split_once(['=', '~']).ok_or(EXPECTED)?;
        let name = before.strip_suffix('!').unwrap_or(before).trim();
        if name.is_empty() || name.contains(['<', '>', ' ']) {
            return Err(EXPECTED);
        }
        Ok(Self {
            name: name.to_owned(),
            is_negated: before.ends_with('!'),
            is_partial: text[before.len()..].starts_with('~'),
            text: value.trim().to_lowercase(),
        })
    }
}

impl fmt::Display for TagCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = if self.is_negated { "!" } else { "" };
        write!(f, "{}{not}{}{}", self.name, if self.is_partial { '~' } else { '=' }, self.text)
    }
}

/// A position of chess that a main line comes to, in any order of moves. Rights to castle and to
/// capture en passant do not count, since people seldom give them correctly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reached {
    board: Board,
    turn: Option<Color>,
}

impl Reached {
    pub(super) fn is_in(&self, game: &Mainline) -> bool {
        let men = self.board.occupied().count();
        let mut positions = game.positions().take_while(|it| it.board().occupied().count() >= men);
        positions.any(|it| *it.board() == self.board && self.turn.is_none_or(|to| to == it.turn()))
    }
}

/// A FEN, its first field for either side to move, or moves from the start.
impl FromStr for Reached {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(board) = text.trim().parse() {
            return Ok(Self { board, turn: None });
        }
        let position = if text.matches('/').count() >= 2 {
            read_position(text, false).map_err(|cause| cause.to_string())?
        } else {
            let line = Mainline::new(Chess::default()).followed_by(text);
            line.map_err(|cause| cause.to_string())?.end().position().clone()
        };
        Ok(Self { board: position.board().clone(), turn: Some(position.turn()) })
    }
}

impl fmt::Display for Reached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.board)?;
        self.turn.map_or(Ok(()), |turn| write!(f, " {}", turn.char()))
    }
}
