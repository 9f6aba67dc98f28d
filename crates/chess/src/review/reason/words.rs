//! Material and themes as a sentence names them.

use shakmaty::Role;

use crate::tactics::Theme;

/// A trade of more men than this is nothing simple.
const MOST_MEN: usize = 4;

/// `the queen for a rook and a pawn`. Both lists have their greatest piece first.
pub(super) fn trade(given: &[Role], in_return: &[Role]) -> Option<String> {
    Some(match (given, in_return) {
        ([], _) => return None,
        _ if given.len() + in_return.len() > MOST_MEN => return None,
        ([Role::Rook], [Role::Knight | Role::Bishop]) => "the exchange".to_owned(),
        ([Role::Rook], [Role::Knight | Role::Bishop, Role::Pawn]) => {
            "the exchange for a pawn".to_owned()
        }
        (_, []) => men(given, "the"),
        _ => format!("{} for {}", men(given, "the"), men(in_return, "a")),
    })
}

/// Only the first piece gets the `article`, and no pawn does.
fn men(roles: &[Role], article: &str) -> String {
    let group = |(index, alike): (usize, &[Role])| {
        let name = ["pawn", "knight", "bishop", "rook", "queen", "king"][alike[0] as usize - 1];
        match alike.len() {
            1 if index == 0 && alike[0] != Role::Pawn => format!("{article} {name}"),
            1 => format!("a {name}"),
            count => format!("{} {name}s", ["two", "three", "four"][count - 2]),
        }
    };
    let groups: Vec<_> = roles.chunk_by(|a, b| a == b).enumerate().map(group).collect();
    match &groups[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => groups.concat(),
    }
}

/// What a piece is lost to, or won with.
pub(super) fn means(theme: Theme) -> Option<&'static str> {
    Some(match theme {
        Theme::Deflection => "a deflection",
        Theme::DiscoveredAttack => "a discovered attack",
        Theme::DoubleCheck => "a double check",
        Theme::Fork => "a fork",
        Theme::Pin => "a pin",
        Theme::Skewer => "a skewer",
        _ => return None,
    })
}
