//! The ways in which input has been read and chosen.

/// Stored work goes on as it began, since another version finds other games in the same input.
/// Checkpoints, jobs and stored games hold its number, which is 0 where they have none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReaderVersion {
    /// Any fault rejects its game, a record of Go is taken at its word, and a player is found by any part of a name.
    First = 0,
    #[default]
    Second = 1,
}

impl ReaderVersion {
    pub fn number(self) -> u32 {
        self as u32
    }

    pub fn from_number(number: u32) -> Result<Self, &'static str> {
        let mut all = [Self::First, Self::Second].into_iter();
        all.find(|version| version.number() == number).ok_or("a newer plygrid has read its games")
    }
}
