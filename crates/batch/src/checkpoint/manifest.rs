//! What a checkpoint's games were analysed with, and from.

use std::collections::BTreeMap;

use plygrid_model::EngineId;
use serde::{Deserialize, Serialize};

use crate::{BatchError, ReaderVersion, Run, Selection, Source};

const FORMAT: u32 = 1;
const ENGINE: &str = "the engine";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u32,
    /// All that changes results, by the name that a user knows it under.
    #[serde(default)]
    settings: BTreeMap<String, String>,
    #[serde(default)]
    inputs: Vec<String>,
    #[serde(default)]
    pub reader_version: u32,
}

impl Manifest {
    pub fn new(run: &Run, engine_identity: &str) -> Result<Self, BatchError> {
        fn shown(value: Option<impl ToString>) -> String {
            value.map_or_else(|| "unset".to_owned(), |value| value.to_string())
        }
        let Selection { encoding, max_games, filter, .. } = &run.input.selection;
        let plies = &run.settings.plies;
        let settings = [
            (ENGINE, engine_identity.to_owned()),
            (
                "the limit",
                run.settings.for_engine(&EngineId::new(engine_identity)).limit.to_string(),
            ),
            ("--effort", format!("{:?}", run.settings.effort).to_lowercase()),
            ("--reuse", format!("{:?}", run.settings.reuse).to_lowercase()),
            ("--existing-evals", format!("{:?}", run.existing_evals).to_lowercase()),
            ("--plies", format!("{}-{}", plies.start + 1, plies.end)),
            ("--encoding", shown(*encoding)),
            ("--games", shown(*max_games)),
            ("--player", filter.players.join(" or ")),
            ("--min-rating", shown(filter.min_rating)),
            ("--max-rating", shown(filter.max_rating)),
            ("--since", shown(filter.since)),
            ("--until", shown(filter.until)),
        ];
        Ok(Self {
            format: FORMAT,
            settings: settings.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
            inputs: run.input.sources.iter().map(Source::fingerprint).collect::<Result<_, _>>()?,
            reader_version: ReaderVersion::default().number(),
        })
    }

    /// Why a run with the manifest `now` cannot go on from this one.
    pub fn conflict(&self, now: &Self) -> Option<String> {
        if self.format != FORMAT {
            return Some(format!("it has format {}, and this plygrid knows {FORMAT}", self.format));
        }
        let changed = now.settings.iter().find_map(|(name, now)| {
            let is_same = |was: &String| match name.as_str() {
                ENGINE => EngineId::new(now.as_str()).continues(&EngineId::new(was.as_str())),
                _ => was == now,
            };
            let was = self.settings.get(name).filter(|was| !is_same(was))?;
            Some(format!("{name} was {was:?} and is now {now:?}"))
        });
        changed.or_else(|| (self.inputs != now.inputs).then(|| "the input has changed".to_owned()))
    }
}
