//! Reads what KataGo answers.

use plygrid_games::Position;
use plygrid_go::Move;
use plygrid_model::{Candidate, Ownership, Tally};
use serde::Deserialize;

/// One line of its output, of whatever kind.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    pub id: Option<String>,
    pub error: Option<String>,
    pub warning: Option<String>,
    pub field: String,
    pub version: String,
    models: Vec<Model>,
    pub is_during_search: bool,
    move_infos: Vec<MoveInfo>,
    /// For the side to move.
    ownership: Vec<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    internal_name: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MoveInfo {
    r#move: String,
    visits: u64,
    /// The visits that came by this move, without those by transpositions.
    edge_visits: Option<u64>,
    winrate: f64,
    score_lead: f64,
    pv: Vec<String>,
    is_symmetry_of: Option<String>,
}

impl Reply {
    /// A move that only mirrors another was not searched, but repeats the other's visits.
    fn searched(&self) -> impl Iterator<Item = (&MoveInfo, u64)> {
        (self.move_infos.iter().filter(|info| info.is_symmetry_of.is_none()))
            .map(|info| (info, info.edge_visits.unwrap_or(info.visits)))
            .filter(|&(_, visits)| visits > 0)
    }

    pub fn playouts(&self) -> u64 {
        self.searched().fold(0, |sum, (_, visits)| sum.saturating_add(visits))
    }

    /// The moves searched, each with its line as far as that is legal in `position`. `None` if
    /// there is none, or one that makes no sense.
    pub fn candidates(&self, position: &Position) -> Option<Vec<Candidate>> {
        let candidate = |(info, playouts): (&MoveInfo, u64)| {
            let tally = Tally {
                playouts,
                wins: playouts as f64 * info.winrate.clamp(0.0, 1.0),
                draws: 0.0,
                lead: playouts as f64 * info.score_lead,
            };
            // The line of a pass that ends the game can be empty.
            let names = [&info.r#move].into_iter().chain(info.pv.iter().skip(1));
            let pv: Vec<_> =
                names.map_while(|name| Move::from_name(name)).map(Move::text).collect();
            let pv = position.legal_prefix(&pv);
            (!pv.is_empty() && tally.is_possible()).then_some(Candidate { pv, tally })
        };
        self.searched().map(candidate).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    pub fn ownership(&self, position: &Position) -> Ownership {
        let sign = if position.is_first_players_turn() { 1.0 } else { -1.0 };
        Ownership::new(self.ownership.iter().map(|share| sign * share))
    }

    /// The names of its networks, shortened as KataGo does in its own version.
    pub fn networks(&self) -> impl Iterator<Item = String> {
        self.models.iter().map(|model| short_name(&model.internal_name))
    }
}

/// Rounds the count of training steps, and drops that of data rows.
fn short_name(network: &str) -> String {
    let shorten = |part: &str| {
        let count = |letter| part.strip_prefix(letter)?.parse::<u64>().ok();
        match count('s') {
            _ if part == "kata1" || count('d').is_some() => None,
            Some(steps @ 10_000_000..) => Some(format!("s{}M", steps / 1_000_000)),
            Some(steps @ 10_000..) => Some(format!("s{}K", steps / 1000)),
            _ => Some(part.to_owned()),
        }
    };
    network.split('-').filter_map(shorten).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_networks_name_is_shortened() {
        assert_eq!(short_name("kata1-b18c384nbt-s9996604416-d4316597426"), "b18c384nbt-s9996M");
        assert_eq!(short_name("small-s20500"), "small-s20K");
    }
}
