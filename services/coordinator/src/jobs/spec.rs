//! What a job was asked to do, validated.

use std::fmt::Display;
use std::str::FromStr;

use plygrid_api::convert::InvalidField;
use plygrid_api::{BatchSettings, v1};
use plygrid_input::{Filter, Selection};
use plygrid_model::GameKind;
use plygrid_records::part::{GAMES_IN_A_PART, StoredGame};
use plygrid_records::{Flaw, Format, Game, GameOutcome, ReaderVersion, Record};

#[derive(Debug)]
pub(crate) struct Spec {
    pub message: v1::JobSpec,
    pub settings: BatchSettings,
    pub format: Format,
    pub selection: Selection,
    pub games_in_a_part: u64,
}

impl Spec {
    /// Fails if no worker could ever do the work, whichever comes.
    pub(super) fn check_can_run(&self) -> Result<(), String> {
        let (engine, skill) = (&self.settings.engine, self.settings.skill());
        if engine.contains(['/', '\\']) {
            return Err(format!("{engine} is a path; name an engine that the workers offer"));
        }
        if engine == "auto" || skill.is_held_by(&engine.to_ascii_lowercase()) {
            return Ok(());
        }
        Err(format!("the engine {engine} cannot {}", skill.describe()))
    }

    /// A game of the input as it is kept until its analysis.
    pub fn to_stored(&self, record: &Record, game: Result<Game, Flaw>) -> StoredGame {
        match game {
            Err(flaw) => StoredGame::new(record, GameOutcome::Rejected(flaw)),
            Ok(game) if self.message.keep_existing_evals && game.has_evals() => {
                StoredGame::new(record, GameOutcome::Kept(game))
            }
            Ok(game) => StoredGame::waiting(record, game),
        }
    }
}

impl TryFrom<v1::JobSpec> for Spec {
    type Error = InvalidField;

    fn try_from(message: v1::JobSpec) -> Result<Self, InvalidField> {
        let settings = BatchSettings::try_from(message.settings.clone().unwrap_or_default());
        let games_in_a_part = match u64::from(message.games_in_a_part) {
            0 => GAMES_IN_A_PART,
            games @ ..=GAMES_IN_A_PART => games,
            _ => {
                return Err(InvalidField::new(
                    "spec.games_in_a_part",
                    format_args!("over {GAMES_IN_A_PART}"),
                ));
            }
        };
        // Jobs read the storage for their users, but not each other's files.
        let is_ours =
            |file: &&String| file.split('/').find(|part| !part.is_empty()) == Some("jobs");
        if let Some(file) = message.stored_files.iter().find(is_ours) {
            return Err(InvalidField::new(
                "spec.stored_files",
                format_args!("{file} is inside jobs/"),
            ));
        }
        let v1::Selection { encoding, max_games, players, min_rating, max_rating, since, until } =
            message.selection.clone().unwrap_or_default();
        let (since, until) = (optional("since", &since)?, optional("until", &until)?);
        let filter = Filter { players, min_rating, max_rating, since, until };
        let settings = settings.map_err(|error| error.within("spec"))?;
        let BatchSettings { game, overrides, .. } = settings;
        Ok(Self {
            settings,
            format: format("spec.format", &message.format, game)?.unwrap_or(Format::Parquet),
            selection: Selection {
                game: Some(game),
                encoding: optional("encoding", &encoding)?,
                max_games,
                filter,
                overrides,
                version: ReaderVersion::from_number(message.reader_version)
                    .map_err(|cause| InvalidField::new("spec.reader_version", cause))?,
            },
            games_in_a_part,
            message,
        })
    }
}

pub(super) fn format(
    field: &str,
    name: &str,
    game: GameKind,
) -> Result<Option<Format>, InvalidField> {
    let parse = || {
        let format =
            Format::from_name(name).ok_or("expected pgn, sgf, jsonl, csv or parquet".to_owned())?;
        format.check_in_parts()?.check_holds(game)
    };
    (!name.is_empty()).then(parse).transpose().map_err(|cause| InvalidField::new(field, cause))
}

fn optional<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<Option<T>, InvalidField> {
    let parsed = (!text.is_empty()).then(|| text.parse()).transpose();
    parsed.map_err(|cause| InvalidField::new(field, cause).within("spec.selection"))
}
