//! Reads KataGo's analysis: one line with an `info` for each move.

use plygrid_go::Move;
use plygrid_model::{Candidate, Tally};

/// `None` if the line makes no sense. A move that only mirrors another repeats its visits, and so
/// is left out unless the `mirrored` are wanted.
pub(super) fn candidates(line: &str, mirrored: bool) -> Option<Vec<Candidate>> {
    let moves = line
        .strip_prefix("info ")?
        .split(" info ")
        .filter(|info| mirrored || !info.contains("isSymmetryOf"));
    let mut candidates = moves.map(candidate).collect::<Option<Vec<_>>>()?;
    candidates.retain(|candidate| candidate.tally.playouts > 0);
    Some(candidates).filter(|all| !all.is_empty())
}

fn candidate(info: &str) -> Option<Candidate> {
    let after = |name: &'static str| info.split(' ').skip_while(move |word| *word != name).skip(1);
    let number = |name| after(name).next()?.parse::<f64>().ok();
    let visits = number("edgeVisits").or(number("visits"))?;
    let tally = Tally {
        playouts: visits as u64,
        wins: visits * number("winrate")?.clamp(0.0, 1.0),
        draws: 0.0,
        lead: visits * number("scoreLead")?,
    };
    let pv: Vec<_> = after("pv").map_while(Move::from_name).map(Move::text).collect();
    (!pv.is_empty() && tally.is_possible()).then_some(Candidate { pv, tally })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_become_sums_and_mirrored_moves_are_dropped() {
        let line = "info move E5 visits 9 edgeVisits 8 winrate 0.25 scoreLead -1.5 order 0 pv E5 pass \
                    info move D5 visits 3 winrate 0.4 scoreLead 0 isSymmetryOf F5 pv D5";
        let [only] = &candidates(line, false).unwrap()[..] else { panic!("not one") };
        assert_eq!(only.tally, Tally { playouts: 8, wins: 2.0, draws: 0.0, lead: -12.0 });
        assert_eq!(format!("{:?}", only.pv), "[E5, pass]");
        assert_eq!(candidates("info move E5 visits 1 winrate nan scoreLead 0 pv E5", false), None);
    }
}
