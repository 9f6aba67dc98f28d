//! What a player decides and an engine does not, with no I/O.
//!
//! A [`Style`] or a [`SkillLevel`] says what to ask an engine and which of its lines to play, and an
//! [`Opponent`] has both. A [`Clock`] says how long to think in chess, and a [`GoTurn`] when to pass
//! or resign. All chance comes from the caller's generator.

mod clock;
mod go_turn;
mod opponent;
mod pace;
mod skill;
mod style;

pub use clock::{Allotment, Clock};
pub use go_turn::GoTurn;
pub use opponent::Opponent;
pub use pace::Pace;
pub use skill::SkillLevel;
pub use style::{Style, from_book};
