//! The players' clocks, and the time that each move took.

use shakmaty::{Chess, Position};

use super::game::{Game, Node, Note};

/// Clocks are written in whole seconds, so a move can seem to take this much less than none.
const ROUNDING: f64 = 1.0;

/// A part of a time control, such as `40/5400+30`.
#[derive(Clone, Copy)]
struct Period {
    /// `None` for the rest of the game.
    moves: Option<u32>,
    seconds: f64,
    increment: f64,
}

impl Period {
    fn parse(text: &str) -> Option<Self> {
        let (moves, time) = text.split_once('/').map_or((None, text), |(m, time)| (Some(m), time));
        let (seconds, increment) = time.split_once('+').unwrap_or((time, "0"));
        let moves = moves.map(str::parse).transpose().ok()?;
        Some(Self { moves, seconds: number(seconds)?, increment: number(increment)? })
    }
}

impl Game {
    /// The `[%clk]` that each ply of the main line has, in seconds.
    pub fn clocks(&self) -> impl Iterator<Item = Option<f64>> {
        self.main.nodes.iter().map(|node| duration(node, "clk"))
    }

    /// Gives the plies of the main line these clocks, in seconds.
    pub fn add_clocks(&mut self, clocks: impl IntoIterator<Item = Option<f64>>) {
        for (node, clock) in self.main.nodes.iter_mut().zip(clocks) {
            node.notes.extend(clock.map(|seconds| Note::Comment(format!("[%clk {seconds}]"))));
        }
    }

    /// The seconds that each ply of the main line took: its `[%emt]`, or what the clocks show.
    pub fn seconds(&self) -> Vec<Option<f64>> {
        let clocks: Vec<_> = self.clocks().collect();
        let periods = self.periods(&clocks);
        let by_clock = |ply: usize| {
            let (periods, now) = (periods.as_deref()?, clocks[ply]?);
            let number = self.start.fullmoves().get() as usize
                + (ply + usize::from(self.start.turn().is_black())) / 2;
            let (period, next) = period_of(periods, number);
            // A Lichess player may halve his time and give up the increment.
            let is_berserk = clocks[ply % 2] == Some(periods[0].seconds / 2.0) && self.is_lichess();
            // Nor is there one for a move that ends the game.
            let ends = || self.is_lichess() && self.mainline().end().final_result().is_some();
            let is_final = ply + 1 == clocks.len() && period.increment > 0.0 && ends();
            let increment = if is_berserk || is_final { 0.0 } else { period.increment };
            let spent = match ply.checked_sub(2) {
                Some(last) => clocks[last]? + increment - now,
                None if self.start != Chess::default() || period.seconds == 0.0 => return None,
                // Servers start a player's clock after his first move.
                None if is_berserk || now == period.seconds => 0.0,
                None => period.seconds + increment - now,
            };
            let spent = if spent < -ROUNDING { spent + next?.seconds } else { spent };
            (spent >= -ROUNDING).then(|| (spent.max(0.0) * 1000.0).round() / 1000.0)
        };
        let plies = self.main.nodes.iter().enumerate();
        plies.map(|(ply, node)| duration(node, "emt").or_else(|| by_clock(ply))).collect()
    }

    /// Without a time control, the increment is known only if no clock ever goes up.
    fn periods(&self, clocks: &[Option<f64>]) -> Option<Vec<Period>> {
        let named =
            self.tag("TimeControl").and_then(|tag| tag.split(':').map(Period::parse).collect());
        let goes_up = |plies: &[Option<f64>]| plies[0].zip(plies[2]).is_some_and(|(a, b)| b > a);
        let plain = Period { moves: None, seconds: 0.0, increment: 0.0 };
        named.or_else(|| (!clocks.windows(3).any(goes_up)).then(|| vec![plain]))
    }

    fn is_lichess(&self) -> bool {
        self.tag("Site").is_some_and(|site| site.contains("lichess.org"))
    }
}

/// The period in which the move with this `number` is played, and the one whose time the clock may
/// add at it. Some add it when a period's moves are made, and some when its time is used up.
fn period_of(periods: &[Period], number: usize) -> (Period, Option<Period>) {
    let mut end = 0;
    for (index, &period) in periods.iter().enumerate() {
        end += period.moves.map_or(number + 1, |moves| moves as usize);
        if number < end {
            return (period, (index > 0).then_some(period));
        } else if number == end {
            return (period, periods.get(index + 1).copied().or(Some(period)));
        }
    }
    let last = periods[periods.len() - 1];
    (last, Some(last))
}

/// The seconds in a command such as `[%clk 1:29:58.5]`.
pub(super) fn duration(node: &Node, command: &str) -> Option<f64> {
    let add = |sum: f64, field: &str| Some(60.0 * sum + number(field)?);
    node.command(command)?.split(':').try_fold(0.0, add).filter(|seconds| seconds.is_finite())
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}
