//! What a player decides and an engine does not, with no I/O.
//!
//! A [`Style`] or a [`SkillLevel`] says what to ask an engine and which of its lines to play, a
//! [`Clock`] how long to think, and [`GameEnd`] when the game is over. All chance comes from the
//! caller's generator.

mod clock;
mod ending;
mod pace;
mod skill;
mod style;

pub use clock::{Allotment, Clock};
pub use ending::GameEnd;
pub use pace::Pace;
pub use skill::SkillLevel;
pub use style::{Style, from_book};
