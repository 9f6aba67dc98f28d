//! Reads PGN as people write it, adds analysis to it, and writes it as the standard asks.
//!
//! A [`Reader`] cuts text into [`RawGame`]s, which is cheap and cannot fail on
//! content. [`RawGame::parse`] checks every token and gives a [`Game`] or a [`Flaw`], so one
//! broken game costs no other, and games can be parsed on any thread.

mod annotate;
mod clocks;
mod commentary;
mod earlier;
mod game;
mod glyph;
mod lexer;
mod moves;
mod movetext;
mod parse;
mod plain;
mod positions;
mod reader;
mod receipt;
mod record;
mod recorded;
mod skim;
mod split;
mod start;
mod tags;
pub(crate) mod typed;
mod unread;
mod write;

pub use commentary::{Commentary, Variation};
pub use game::Game;
pub(crate) use lexer::{is_dash, is_space};
pub use plygrid_model::Flaw;
pub use reader::{RawGame, Reader, pass_through, whole_games};
pub(crate) use start::variant;
pub use tags::Tags;
pub(crate) use tags::is_quote;
pub use write::Writer;

/// How much a [`Reader`] makes of faulty text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leniency {
    /// A game is read up to its fault, what cannot be played stays as text, and tables are lists.
    Lenient,
    /// Any fault rejects its game, and a final `0-0` is castling. Stored games of the first
    /// version were read so, and their reviews fit no other reading.
    Strict,
}
