//! The dates of games, which files often give only in part.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A year, a month or a day. A year sorts before its months, and a month before its days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Date {
    year: u16,
    month: Option<u8>,
    day: Option<u8>,
}

#[derive(Debug, thiserror::Error)]
#[error("expected a date with the year first: 2021, 2021-06 or 2021-06-18")]
pub struct InvalidDate;

impl Date {
    pub fn year(self) -> u16 {
        self.year
    }

    /// The same without its day, unless it is only a year.
    pub fn month(self) -> Option<Self> {
        self.month.map(|_| Self { day: None, ..self })
    }

    /// Whether it is one day, and one that the calendar has.
    pub(crate) fn is_a_day(self) -> bool {
        let is_leap = self.year.is_multiple_of(if self.year.is_multiple_of(100) { 400 } else { 4 });
        let days = match self.month {
            Some(2) => 28 + u8::from(is_leap),
            Some(4 | 6 | 9 | 11) => 30,
            _ => 31,
        };
        self.year > 0 && self.day.is_some_and(|day| day <= days)
    }

    pub fn first_day(self) -> (u16, u8, u8) {
        (self.year, self.month.unwrap_or(1), self.day.unwrap_or(1))
    }

    pub fn last_day(self) -> (u16, u8, u8) {
        (self.year, self.month.unwrap_or(12), self.day.unwrap_or(31))
    }
}

/// Also reads PGN's `2021.06.??`.
impl FromStr for Date {
    type Err = InvalidDate;

    fn from_str(text: &str) -> Result<Self, InvalidDate> {
        let mut fields = text.trim().split(['.', '-', '/']);
        let year = fields.next().filter(|year| year.len() == 4).and_then(|year| year.parse().ok());
        let mut up_to = |max: u8| match fields.next() {
            None | Some("??" | "00") => Ok(None),
            Some(field) => {
                field.parse().ok().filter(|n| (1..=max).contains(n)).map(Some).ok_or(InvalidDate)
            }
        };
        let (month, day) = (up_to(12)?, up_to(31)?);
        let year = year.filter(|_| fields.next().is_none()).ok_or(InvalidDate)?;
        Ok(Self { year, month, day: month.and(day) })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}", self.year)?;
        [self.month, self.day].into_iter().flatten().try_for_each(|field| write!(f, "-{field:02}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_whole_and_in_the_calendar() {
        let dates = ["2000.02.29", "1900.02.29", "2021.04.31", "2021.06.??", "0000.01.01"];
        let is_a_day = dates.map(|date| date.parse::<Date>().unwrap().is_a_day());
        assert_eq!(is_a_day, [true, false, false, false, false]);
    }
}
