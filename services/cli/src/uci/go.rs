//! Reads the arguments of `go`.

use std::time::Duration;

use plygrid_model::{Limit, Nodes};
use plygrid_player::{Allotment, Clock};
use shakmaty::{ByColor, Color};

const KEYWORDS: [&str; 12] = [
    "searchmoves",
    "ponder",
    "wtime",
    "btime",
    "winc",
    "binc",
    "movestogo",
    "depth",
    "nodes",
    "mate",
    "movetime",
    "infinite",
];
/// For a `go` that was meant to end by itself, but has no limit that can be used.
const LAST_RESORT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct Go {
    pub searchmoves: Vec<String>,
    pub ponder: bool,
    /// Whether the answer waits for `stop`, as it also does after a bare `go`.
    pub infinite: bool,
    pub mate: Option<u16>,
    /// What could not be understood.
    pub complaints: Vec<String>,
    depth: Option<u32>,
    nodes: Option<Nodes>,
    movetime: Option<Duration>,
    remaining: ByColor<Option<Duration>>,
    increment: ByColor<Option<Duration>>,
    moves_to_go: Option<u32>,
}

impl Go {
    pub fn parse(text: &str) -> Self {
        let mut go = Self::default();
        let mut words = text.split_whitespace().peekable();
        let mut has_numbers = false;
        while let Some(word) = words.next() {
            let mut value = || words.next_if(|word| !KEYWORDS.contains(word));
            match word {
                "searchmoves" => go.searchmoves.extend(std::iter::from_fn(value).map(String::from)),
                "ponder" => go.ponder = true,
                "infinite" => go.infinite = true,
                _ if !KEYWORDS.contains(&word) => {
                    go.complaints.push(format!("go: unknown word {word:.40}"));
                }
                _ => match value().map(str::parse) {
                    Some(Ok(number)) => {
                        go.set(word, number);
                        has_numbers = true;
                    }
                    _ => go.complaints.push(format!("go: {word} needs a whole number")),
                },
            }
        }
        go.infinite |= !has_numbers && !go.ponder && go.complaints.is_empty();
        go
    }

    /// Numbers are brought into range: a GUI whose clock has run out sends a negative time.
    fn set(&mut self, keyword: &str, number: i128) {
        let within = |least: u64, most: u64| number.clamp(least.into(), most.into()) as u64;
        let time = Some(Duration::from_millis(within(0, Limit::MAX_MOVETIME_MS)));
        match keyword {
            "wtime" => self.remaining.white = time,
            "btime" => self.remaining.black = time,
            "winc" => self.increment.white = time,
            "binc" => self.increment.black = time,
            "movetime" => self.movetime = time,
            "movestogo" => self.moves_to_go = (number > 0).then(|| within(1, 1000) as u32),
            "nodes" => self.nodes = Some(Nodes(within(1, Limit::MAX_NODES))),
            "depth" => self.depth = Some(within(1, Limit::MAX_DEPTH.into()) as u32),
            _ => self.mate = Some(within(1, 1000) as u16),
        }
    }

    /// The bounds other than time. The search for a mate that is not there must end, too.
    pub fn limit(&self) -> Limit {
        let give_up = self.mate.map(|moves| (2 * u32::from(moves) + 14).min(Limit::MAX_DEPTH));
        Limit { nodes: self.nodes, depth: self.depth.or(give_up), ..Limit::NONE }
    }

    /// The time that `mover` has, if time matters.
    pub fn allotment(&self, mover: Color, overhead: Duration) -> Option<Allotment> {
        let (increment, moves_to_go) =
            (self.increment[mover].unwrap_or_default(), self.moves_to_go);
        let clock =
            self.remaining[mover].map(|remaining| Clock { remaining, increment, moves_to_go });
        let is_aimless = clock.is_none() && self.limit().is_none();
        let fixed = self.movetime.or(is_aimless.then_some(LAST_RESORT));
        let fixed = fixed.map(|time| Allotment::fixed(time, overhead));
        let allotments = fixed.into_iter().chain(clock.map(|clock| clock.allot(overhead)));
        allotments.reduce(Allotment::min).filter(|_| !self.infinite)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deadline(text: &str, mover: Color) -> Option<u128> {
        let allotment = Go::parse(text).allotment(mover, Duration::ZERO);
        allotment.map(|allotment| allotment.deadline.as_millis())
    }

    #[test]
    fn each_side_thinks_by_its_own_clock() {
        let go = "wtime 28000 btime -5 winc 400 binc 9000";
        assert_eq!(deadline(go, Color::White), Some(4399));
        assert_eq!(deadline(go, Color::Black), Some(0));
        assert_eq!(deadline(&format!("{go} movetime 70"), Color::White), Some(70));
    }

    #[test]
    fn only_a_go_that_asks_for_it_is_endless() {
        for text in ["", "infinite", "searchmoves e2e4", "infinite wtime 5"] {
            assert!(Go::parse(text).infinite && deadline(text, Color::White).is_none(), "{text}");
        }
        for text in ["depth", "depth x", "dept 5", "btime 100"] {
            assert_eq!(deadline(text, Color::White), Some(1000), "{text}");
        }
    }

    #[test]
    fn searchmoves_leaves_the_limits_after_it_alone() {
        let go = Go::parse("searchmoves e2e4 d2d4 depth 0 nodes 7");
        assert_eq!(go.searchmoves, ["e2e4", "d2d4"]);
        assert_eq!(go.limit(), Limit { depth: Some(1), ..Limit::nodes(7) });
    }
}
