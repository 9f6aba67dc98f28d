//! What a checkpoint's games were analysed with, and from.

use std::collections::BTreeMap;

use plygrid_go::Rules;
use plygrid_input::{Filter, Selection, Source};
use plygrid_model::{Basis, EngineId};
use plygrid_records::ReaderVersion;
use serde::{Deserialize, Serialize};

use crate::{BatchError, BatchRequest};

const FORMAT: u32 = 1;
const ENGINE: &str = "the engine";
/// In Go. Manifests without it are of runs that searched by playouts.
const NETWORK: &str = "the built-in network";
const UNSET: &str = "unset";
/// Manifests without these, or without a filter's flag, are of runs that could not set them.
const LATER_FLAGS: [&str; 4] = ["--komi", "--rules", "--multipv", "puzzles"];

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
    pub fn new(request: &BatchRequest, engine: &EngineId) -> Result<Self, BatchError> {
        fn shown(value: Option<impl ToString>) -> String {
            value.map_or_else(|| UNSET.to_owned(), |value| value.to_string())
        }
        let Selection { encoding, max_games, filter, overrides, .. } = &request.input.selection;
        let settings = [
            (ENGINE, engine.to_string()),
            ("--existing-evals", format!("{:?}", request.existing_evals).to_lowercase()),
            ("--encoding", shown(*encoding)),
            ("--komi", shown(overrides.komi)),
            ("--rules", shown(overrides.rules.map(Rules::name))),
            ("--games", shown(*max_games)),
        ];
        let conditions = filter.flags().into_iter().map(|(flag, values)| {
            let is_unset = values.is_empty() && flag != "--player";
            (flag, if is_unset { UNSET.to_owned() } else { values.join(" or ") })
        });
        let settings = settings.into_iter().chain(conditions);
        let settings = request.settings.for_engine(engine).described().into_iter().chain(settings);
        let has_network =
            request.settings.game.takes_playouts() && request.settings.basis == Basis::Network;
        let network = has_network.then(|| {
            (NETWORK, shown(engine.is_called("builtin").then_some(plygrid_go::NETWORK_REVISION)))
        });
        let settings = settings.chain(network);
        let inputs = request.input.sources.iter().map(Source::fingerprint);
        Ok(Self {
            format: FORMAT,
            settings: settings.map(|(name, value)| (name.to_owned(), value)).collect(),
            inputs: inputs.collect::<Result<_, _>>()?,
            reader_version: ReaderVersion::default().number(),
        })
    }

    pub fn engine(&self) -> Option<EngineId> {
        self.settings.get(ENGINE).map(|identity| EngineId::new(identity.as_str()))
    }

    pub fn names_a_network(&self) -> bool {
        self.settings.contains_key(NETWORK)
    }

    /// Why a run with the manifest `now` cannot go on from this one.
    pub fn conflict(&self, now: &Self) -> Option<String> {
        if self.format != FORMAT {
            return Some(format!("it has format {}, and this plygrid knows {FORMAT}", self.format));
        }
        let changed = now.settings.iter().find_map(|(name, now)| {
            let is_same = |was: &str| match name.as_str() {
                ENGINE => {
                    let [now, was] = [now.as_str(), was].map(EngineId::new);
                    now.continues(&was) || now.succeeds(&was)
                }
                _ => was == now,
            };
            let is_filter = Filter::default().flags().iter().any(|(flag, _)| flag == name);
            let unset = (is_filter || LATER_FLAGS.contains(&name.as_str())).then_some(UNSET);
            let was = self.settings.get(name).map(String::as_str).or(unset);
            let was = was.filter(|was| !is_same(was))?;
            Some(format!("{name} was {was:?} and is now {now:?}"))
        });
        changed.or_else(|| (self.inputs != now.inputs).then(|| "the input has changed".to_owned()))
    }
}
