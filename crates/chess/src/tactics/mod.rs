//! What the moves of a line do on the board: the material that they win, and by which means.
//!
//! Nothing here asks an engine. A [`Combination`] is a line seen by the side that begins it, and its
//! [`Theme`]s follow from the moves alone.

mod combination;
mod material;
mod mates;
mod motifs;
mod obvious;
mod safety;
mod theme;

pub use self::combination::Combination;
pub(crate) use self::combination::Turn;
pub use self::material::is_sacrifice;
pub(crate) use self::material::{Trade, balance, best_capture, value};
pub(crate) use self::obvious::is_obvious;
pub(crate) use self::safety::is_exposed;
pub use self::theme::Theme;
