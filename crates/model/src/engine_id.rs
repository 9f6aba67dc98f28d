//! How engines are told apart, and which may go on with another's work.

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
        both.is_some_and(|(new, old)| new.release() > old.release() && new.settings == old.settings)
    }

    /// Leaves out each of `engines` that another of them succeeds.
    pub fn keep_newest<T: Borrow<Self> + Clone>(engines: &mut Vec<T>) {
        let all = engines.clone();
        engines.retain(|it| !all.iter().any(|other| other.borrow().succeeds(it.borrow())));
    }

    fn builtin(&self) -> Option<Builtin<'_>> {
        let (title, rest) =
            self.0.split_once(REVISION_PREFIX).filter(|_| self.is_called("builtin"))?;
        let (revision, settings) = rest.split_once("; ")?;
        Some(Builtin { title, revision: revision.parse().ok()?, settings })
    }

    /// How an output names the built-in engine for a `game`. `None` for any other engine.
    pub fn builtin_title(&self, game: GameKind) -> Option<String> {
        Some(match self.for_game(game).builtin()? {
            Builtin { title, revision: ..=FIRST_REVISION, .. } => title.to_owned(),
            Builtin { title, revision, .. } => format!("{title} revision {revision}"),
        })
    }

    /// Without what cannot change a result in `game`. Other games have revisions of their own, so
    /// what the cache has of them outlasts a new chess engine.
    pub fn for_game(&self, game: GameKind) -> Self {
        match self.builtin().filter(|_| game != GameKind::Chess) {
            Some(Builtin { title, settings, .. }) => {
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

/// The parts of the built-in engine's identity.
struct Builtin<'a> {
    /// `plygrid 0.1.0`.
    title: &'a str,
    revision: u32,
    settings: &'a str,
}

impl Builtin<'_> {
    /// Its revision and then plygrid's version, by which a later release sorts after an earlier one.
    fn release(&self) -> (u32, Vec<u32>) {
        let numbers = self.title.split([' ', '.']).skip(1).map_while(|it| it.parse().ok());
        (self.revision, numbers.collect())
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
    fn a_later_version_succeeds_one_of_the_same_revision() {
        let [ninth, tenth] =
            [9, 10].map(|it| EngineId::new(format!("plygrid 0.{it}.0; revision 5; hash 16 MB")));
        assert!(tenth.succeeds(&ninth) && !ninth.succeeds(&tenth));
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
