//! Life, death and the count.
//!
//! A [`LifeAndDeath`] plays a board out many times to learn whose each point is, and from that which
//! stones are dead or in seki. It, [`flood`] and [`pass_alive`] each give every point an owner, and
//! [`margin`] turns such [`Owners`] into a result by the rules of the game.

mod benson;
mod careful;
mod count;
mod eyes;
mod fight;
mod flood;
mod life_and_death;
mod plan;
mod regions;
mod sample;

pub use self::benson::pass_alive;
pub use self::count::{Owners, Score, margin};
pub use self::eyes::{Eyes, Life};
pub use self::flood::flood;
pub use self::life_and_death::{Group, LifeAndDeath, Status};
pub use self::plan::Plan;
