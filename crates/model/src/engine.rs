//! How engines are named and told apart, and what they can do.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use crate::GameKind;

const FINGERPRINT: &str = "; fingerprint ";
/// In the built-in engine's identity, what comes before the revision of its chess.
const REVISION_PREFIX: &str = "; revision ";
/// That of release 53f9d60, whose outputs name none.
const FIRST_REVISION: u32 = 4;

/// An engine's name, version and every setting that changes its results, as readable text:
/// `Stockfish 15.1; hash 16 MB; fingerprint 5e1f03c2`. The last part, which the built-in engine
/// lacks, tells apart programs of one name. Results with different identities are never mixed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EngineId(Arc<str>);

impl EngineId {
    /// In the fingerprint of an engine such as Lc0, what comes before the name of its network.
    pub const WEIGHTS: &str = ", weights ";

    pub fn new(identity: impl Into<Arc<str>>) -> Self {
        Self(identity.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn with_fingerprint(&self, fingerprint: &str) -> Self {
        Self::new(format!("{self}{FINGERPRINT}{fingerprint}"))
    }

    /// The name and the settings alone, which is all that older caches, checkpoints and jobs have.
    pub fn without_fingerprint(&self) -> Self {
        self.0.rsplit_once(FINGERPRINT).map_or_else(|| self.clone(), |(rest, _)| Self::new(rest))
    }

    /// Whether each of its nodes is an evaluation of a large network, as Lc0's are.
    pub fn has_slow_nodes(&self) -> bool {
        self.0.rsplit_once(FINGERPRINT).is_some_and(|(_, last)| last.contains(Self::WEIGHTS))
    }

    /// Whether its settings include endgame tables, plygrid's or the engine's own `SyzygyPath`.
    pub fn uses_tablebases(&self) -> bool {
        self.0.contains("Syzygy")
    }

    /// Whether this engine may go on with work that is `pinned` to an identity.
    pub fn continues(&self, pinned: &Self) -> bool {
        self == pinned || self.without_fingerprint() == *pinned
    }

    /// Whether it is a newer built-in engine than `earlier`, with the same settings. A job or a
    /// checkpoint goes on with such a one, since no release can bring the earlier one back.
    pub fn succeeds(&self, earlier: &Self) -> bool {
        let both = self.builtin().zip(earlier.builtin());
        both.is_some_and(|((_, revision, settings), (_, earlier_revision, earlier_settings))| {
            revision > earlier_revision && settings == earlier_settings
        })
    }

    /// Leaves out each of `engines` that another of them succeeds.
    pub fn keep_newest<T: Borrow<Self> + Clone>(engines: &mut Vec<T>) {
        let all = engines.clone();
        engines.retain(|it| !all.iter().any(|other| other.borrow().succeeds(it.borrow())));
    }

    /// The built-in engine's title, revision and settings.
    fn builtin(&self) -> Option<(&str, u32, &str)> {
        let (title, rest) =
            self.0.split_once(REVISION_PREFIX).filter(|_| self.is_called("builtin"))?;
        let (revision, settings) = rest.split_once("; ")?;
        Some((title, revision.parse().ok()?, settings))
    }

    /// How an output names the built-in engine for a `game`. `None` for any other engine.
    pub fn builtin_title(&self, game: GameKind) -> Option<String> {
        Some(match self.for_game(game).builtin()? {
            (title, ..=FIRST_REVISION, _) => title.to_owned(),
            (title, revision, _) => format!("{title} revision {revision}"),
        })
    }

    /// Without what cannot change a result in `game`. Other games have revisions of their own, so
    /// what the cache has of them outlasts a new chess engine.
    pub fn for_game(&self, game: GameKind) -> Self {
        match self.builtin().filter(|_| game != GameKind::Chess) {
            Some((title, _, settings)) => {
                Self::new(format!("{title}{REVISION_PREFIX}{FIRST_REVISION}; {settings}"))
            }
            None => self.clone(),
        }
    }

    /// The name under which a worker would offer it.
    pub fn usual_name(&self) -> String {
        let first_word = self.0.split([' ', ';']).next().unwrap_or_default();
        if self.is_called("builtin") { "builtin".to_owned() } else { first_word.to_lowercase() }
    }

    /// Whether it starts with the words of `name`, in any case. `builtin` is plygrid's own engine.
    pub fn is_called(&self, name: &str) -> bool {
        let words = |text: &str| {
            let words = text.split([' ', ';']).filter(|word| !word.is_empty());
            Vec::from_iter(words.map(str::to_lowercase))
        };
        let start = words(if name == "builtin" { "plygrid" } else { name });
        !start.is_empty() && words(&self.0).starts_with(&start)
    }
}

impl fmt::Display for EngineId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// An engine that a worker offers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineInfo {
    /// What clients ask for: `builtin`, `stockfish`.
    pub name: String,
    /// What the engine calls itself: `Stockfish 15.1`.
    pub title: String,
    pub id: EngineId,
    pub capabilities: Capabilities,
    /// Whether it can castle from Chess960 squares.
    pub chess960: bool,
    /// Whether it restricts a search to some root moves itself. If not, its driver searches the
    /// position after each of them, which costs more.
    pub searchmoves: bool,
    /// Whether it finds several lines in one search itself. If not, its driver searches repeatedly.
    pub multipv: bool,
}

/// Which requests an engine can serve. Its driver declares them, and its worker announces them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    pub chess_search: bool,
    pub go_search: bool,
    /// Whether it plays out random games, which is then also how it judges a position of Go.
    pub playouts: bool,
    /// Whether its tree search can take in what other slots have found.
    pub shares_trees: bool,
    /// Whether its chess search gives the chances of a win, a draw and a loss.
    pub forecasts: bool,
    pub preference: Preference,
}

impl Capabilities {
    /// The built-in engine's.
    pub const ALL: Self = Self {
        chess_search: true,
        go_search: true,
        playouts: true,
        shares_trees: true,
        forecasts: true,
        preference: Preference::Last,
    };

    /// A stand-in for as long as no worker has announced an engine of this name, as when its pool
    /// is not up: the capabilities of the driver that `--engine NAME` chooses.
    pub fn expected_of(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "builtin" => Self::ALL,
            name if name.starts_with("katago") => Self { go_search: true, ..Self::default() },
            name => {
                Self { chess_search: true, preference: Preference::of(name), ..Self::default() }
            }
        }
    }

    /// What either of two engines can do.
    pub fn union(self, other: Self) -> Self {
        Self {
            chess_search: self.chess_search || other.chess_search,
            go_search: self.go_search || other.go_search,
            playouts: self.playouts || other.playouts,
            shares_trees: self.shares_trees || other.shares_trees,
            forecasts: self.forecasts || other.forecasts,
            preference: self.preference.min(other.preference),
        }
    }

    pub fn has(self, capability: Capability) -> bool {
        match capability {
            Capability::ChessSearch => self.chess_search,
            Capability::GoSearch => self.go_search,
            Capability::Builtin => self.playouts,
        }
    }
}

/// The order in which `auto` takes engines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preference {
    First,
    #[default]
    Ordinary,
    /// After any engine that an operator took the trouble to install.
    Last,
}

impl Preference {
    /// For a program of this name. `auto` is documented to mean Stockfish wherever that is installed.
    pub fn of(program: &str) -> Self {
        if program.starts_with("stockfish") { Self::First } else { Self::Ordinary }
    }
}

/// What a request needs an engine to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capability {
    ChessSearch,
    GoSearch,
    /// Also minimax and tic-tac-toe, which come with them.
    Builtin,
}

impl Capability {
    /// Completes `stockfish cannot ...`.
    pub fn describe(self) -> &'static str {
        match self {
            Self::ChessSearch => "play chess",
            Self::GoSearch => "play Go",
            Self::Builtin => "do what only builtin does: playouts and tic-tac-toe",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn builtin(revision: u32, hash: u32) -> EngineId {
        EngineId::new(format!("plygrid 0.1.0; revision {revision}; hash {hash} MB"))
    }

    #[test]
    fn only_a_newer_builtin_engine_with_the_same_settings_succeeds_another() {
        let candidates = [builtin(5, 16), builtin(4, 16), builtin(3, 16), builtin(5, 32)];
        assert_eq!(
            candidates.each_ref().map(|it| it.succeeds(&builtin(4, 16))),
            [true, false, false, false]
        );
        let mut newest = candidates.to_vec();
        EngineId::keep_newest(&mut newest);
        assert_eq!(newest, [builtin(5, 16), builtin(5, 32)]);
        let other = |revision| EngineId::new(format!("Other 1; revision {revision}; hash 16 MB"));
        assert!(!other(5).succeeds(&other(4)));
    }

    #[test]
    fn a_new_revision_is_named_in_chess_and_changes_nothing_in_go() {
        let credit = |revision, game| builtin(revision, 16).builtin_title(game).unwrap();
        assert_eq!(credit(4, GameKind::Chess), "plygrid 0.1.0");
        assert_eq!(credit(5, GameKind::Chess), "plygrid 0.1.0 revision 5");
        assert_eq!(credit(5, GameKind::Go), "plygrid 0.1.0");
        let called = [5, 4, 50].map(|it| builtin(it, 16).is_called(&credit(5, GameKind::Chess)));
        assert_eq!(called, [true, false, false]);
        assert_eq!(builtin(5, 16).for_game(GameKind::Go), builtin(4, 16));
    }
}
