//! Chess positions, cache keys, PGN and verdicts.
//!
//! The rules come from shakmaty. A [`Mainline`] is a validated game, and a [`Root`] is one of its
//! positions together with the history that can still change its value.
//! [`pgn`] reads and writes games, and [`review`] judges their moves, with the
//! help of [`tactics`]. A [`study`] is how one slot searches a part of a game, and a [`puzzle`] an
//! exercise from one. A [`Book`] holds openings.

mod book;
mod ending;
mod fen;
mod mainline;
mod notation;
mod openings;
mod pasted;
pub mod pgn;
mod phase;
pub mod puzzle;
pub mod review;
mod root;
pub mod study;
mod table;
pub mod tactics;

pub use book::{Book, BookError};
pub use ending::GameEnd;
pub use fen::{FenError, parse_any_fen, parse_fen, to_fen};
pub use mainline::{Mainline, MainlineError, Ply};
pub use notation::{MoveError, move_text, numbered, parse_move, resolve, side_to_move, uci_text};
pub use openings::{Opening, Openings, OpeningsError};
pub use pasted::read_position;
pub use phase::Phase;
pub use root::{Root, RootError, has_one_move};
pub use table::NamedRows;
