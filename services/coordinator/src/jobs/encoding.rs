//! The stored format of a job's files, which is that of the messages in `jobs.proto`.
//!
//! The gRPC adapter uses the same conversions. Nothing else about jobs knows protobuf.

use std::fmt::Display;
use std::num::NonZero;
use std::str::FromStr;

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::job_spec::Deep;
use plygrid_api::{BatchSettings, BatchTotals, EncodedSpec, EngineLabel, JobSize, JobStatus, v1};
use plygrid_input::Selection;
use plygrid_model::{Basis, GameKind, Side};
use plygrid_records::part::GAMES_IN_A_PART;
use plygrid_records::{ExistingEvals, ReaderVersion};
use prost::{DecodeError, Message};

use super::chunks::Chunk;
use super::ending::Ending;
use super::segments::Segment;
use super::spec::{DeepQuery, DeepSpec, GamesSpec, JobSpec, JobWork, part_format};
use crate::batch::{BatchSpec, FilterOptions};

/// A value that is stored as one message.
pub(super) trait Stored: From<Self::Message> + Into<Self::Message> {
    type Message: Message + Default;

    fn encode(self) -> Vec<u8> {
        self.into().encode_to_vec()
    }

    fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::Message::decode(bytes).map(Self::from)
    }
}

macro_rules! stored_as {
    ($($value:ty => $message:ty,)*) => { $(impl Stored for $value { type Message = $message; })* };
}

stored_as! {
    EncodedSpec => v1::JobSpec,
    EngineLabel => v1::Engine,
    JobSize => v1::JobSize,
    Ending => v1::Job,
    JobStatus => v1::Job,
    Chunk => v1::Chunk,
    BatchTotals => v1::BatchTotals,
    Segment => SegmentMessage,
}

#[derive(Message)]
pub(super) struct SegmentMessage {
    #[prost(bytes, tag = "1")]
    games: Vec<u8>,
    #[prost(message, optional, tag = "2")]
    cost: Option<v1::Cost>,
}

impl From<Segment> for SegmentMessage {
    fn from(Segment { games, cost }: Segment) -> Self {
        Self { games, cost: Some(cost.into()) }
    }
}

impl From<SegmentMessage> for Segment {
    fn from(SegmentMessage { games, cost }: SegmentMessage) -> Self {
        Self { games, cost: cost.unwrap_or_default().into() }
    }
}

impl From<Ending> for v1::Job {
    fn from(Ending { state, reason }: Ending) -> Self {
        Self { state: state as i32, reason, ..Self::default() }
    }
}

impl From<v1::Job> for Ending {
    fn from(job: v1::Job) -> Self {
        let JobStatus { state, reason, .. } = job.into();
        Self { state, reason }
    }
}

impl From<Chunk> for v1::Chunk {
    fn from(Chunk { file, data, zstd, last }: Chunk) -> Self {
        Self { file, data, zstd, last }
    }
}

impl From<v1::Chunk> for Chunk {
    fn from(v1::Chunk { file, data, zstd, last }: v1::Chunk) -> Self {
        Self { file, data, zstd, last }
    }
}

impl JobSpec {
    pub(super) fn encode(&self) -> Vec<u8> {
        v1::JobSpec::from(self).encode_to_vec()
    }

    pub(crate) fn decode(spec: EncodedSpec) -> Result<Self, InvalidField> {
        decode_spec(spec.into()).map_err(|error| error.within("spec"))
    }

    fn is_by_playouts(&self) -> bool {
        let JobWork::Games(games) = &self.work else { return false };
        games.batch.settings.basis == Basis::Playouts
    }
}

/// A stored spec of Go says what it is searched by, unless there were only playouts. This one says
/// so in any case, for the coordinator and for its clients.
pub(super) fn with_basis(stored: EncodedSpec) -> EncodedSpec {
    let is_go = stored.game() == GameKind::Go.name();
    let mut message = v1::JobSpec::from(stored);
    if let Some(settings) = message.settings.as_mut().filter(|_| is_go) {
        settings.by_playouts.get_or_insert(true);
    }
    message.into()
}

impl From<&JobSpec> for v1::JobSpec {
    fn from(JobSpec { owner, work }: &JobSpec) -> Self {
        let spec = match work {
            JobWork::Games(games) => (&**games).into(),
            JobWork::Deep(deep) => (&**deep).into(),
        };
        Self { owner: owner.to_string(), ..spec }
    }
}

impl From<&DeepSpec> for v1::JobSpec {
    fn from(DeepSpec { name, query, most_slots, input_digest }: &DeepSpec) -> Self {
        Self {
            name: name.clone(),
            deep: Some(match query {
                DeepQuery::Tree(query) => Deep::Tree(query.into()),
                DeepQuery::Position(query) => Deep::Position((&**query).into()),
            }),
            most_slots: most_slots.map_or(0, NonZero::get),
            input_digest: input_digest.clone(),
            // No job of games has this format, so a coordinator that knows only those leaves it be.
            format: "json".to_owned(),
            ..Self::default()
        }
    }
}

impl From<&GamesSpec> for v1::JobSpec {
    fn from(spec: &GamesSpec) -> Self {
        let BatchSpec { name, settings, selection, existing_evals } = &spec.batch;
        Self {
            name: name.clone(),
            settings: Some(settings.into()),
            stored_files: spec.stored_files.clone(),
            format: spec.format.name().to_owned(),
            selection: Some(encode_selection(selection)),
            keep_existing_evals: *existing_evals == ExistingEvals::Keep,
            games_in_a_part: spec.games_in_a_part as u32,
            input_digest: spec.input_digest.clone(),
            reader_version: selection.version.number(),
            ..Self::default()
        }
    }
}

fn decode_spec(mut message: v1::JobSpec) -> Result<JobSpec, InvalidField> {
    let owner = std::mem::take(&mut message.owner).into();
    let query = match message.deep.take() {
        None => return Ok(JobSpec { owner, ..decode_games(message)?.into() }),
        Some(Deep::Tree(tree)) => DeepQuery::Tree(tree.try_into().map_err(within("tree"))?),
        Some(Deep::Position(position)) => {
            DeepQuery::Position(Box::new(position.try_into().map_err(within("position"))?))
        }
    };
    if message.settings.is_some() || message.selection.is_some() || !message.stored_files.is_empty()
    {
        return Err(InvalidField::new(
            "settings",
            "a tree or a search takes none of those for games",
        ));
    }
    let v1::JobSpec { name, most_slots, input_digest, .. } = message;
    let name = if name.is_empty() { query.name() } else { name };
    let deep = DeepSpec { name, query, most_slots: NonZero::new(most_slots), input_digest };
    Ok(JobSpec { owner, work: JobWork::Deep(Box::new(deep)) })
}

fn within(parent: &str) -> impl Fn(InvalidField) -> InvalidField {
    move |error| error.within(parent)
}

fn decode_games(message: v1::JobSpec) -> Result<GamesSpec, InvalidField> {
    let settings = BatchSettings::try_from(message.settings.unwrap_or_default())?;
    let version = ReaderVersion::from_number(message.reader_version)
        .map_err(|cause| InvalidField::new("reader_version", cause))?;
    let selection =
        decode_selection(message.selection.unwrap_or_default()).map_err(within("selection"))?;
    let existing_evals =
        if message.keep_existing_evals { ExistingEvals::Keep } else { ExistingEvals::Replace };
    let selection = Selection { version, ..selection };
    let mut spec = GamesSpec {
        stored_files: message.stored_files,
        input_digest: message.input_digest,
        ..GamesSpec::new(BatchSpec { name: message.name, settings, selection, existing_evals })
    };
    if !message.format.is_empty() {
        spec.format = part_format(&message.format, &spec.batch.settings)?;
    }
    match u64::from(message.games_in_a_part) {
        0 => {}
        games @ ..=GAMES_IN_A_PART => spec.games_in_a_part = games,
        _ => return Err(InvalidField::new("games_in_a_part", format!("over {GAMES_IN_A_PART}"))),
    }
    // Jobs read the storage for their users, but not each other's files.
    let is_ours = |file: &&String| file.split('/').find(|part| !part.is_empty()) == Some("jobs");
    match spec.stored_files.iter().find(is_ours) {
        Some(file) => Err(InvalidField::new("stored_files", format!("{file} is inside jobs/"))),
        None => Ok(spec),
    }
}

fn encode_selection(Selection { encoding, max_games, filter, .. }: &Selection) -> v1::Selection {
    v1::Selection {
        encoding: text(*encoding),
        max_games: *max_games,
        players: filter.players.clone(),
        min_rating: filter.min_rating,
        max_rating: filter.max_rating,
        since: text(filter.since),
        until: text(filter.until),
        colour: text(filter.colour.map(Side::name)),
        results: texts(&filter.results),
        time_controls: filter.time_controls.clone(),
        speeds: texts(filter.speeds.iter().map(|speed| speed.name())),
        ecos: texts(&filter.ecos),
        tags: texts(&filter.tags),
        min_plies: filter.min_plies,
        max_plies: filter.max_plies,
        positions: texts(&filter.positions),
        dedupe: filter.dedupe,
        sample: filter.sample,
        seed: filter.seed,
        limit: filter.limit,
    }
}

fn decode_selection(message: v1::Selection) -> Result<Selection, InvalidField> {
    let colour = [Side::White, Side::Black].into_iter().find(|side| side.name() == message.colour);
    if colour.is_none() && !message.colour.is_empty() {
        return Err(InvalidField::new("colour", "expected white or black"));
    }
    let options = FilterOptions {
        player: message.players,
        colour,
        min_rating: message.min_rating,
        max_rating: message.max_rating,
        since: Some(message.since),
        until: Some(message.until),
        result: message.results,
        time_control: message.time_controls,
        speed: message.speeds,
        eco: message.ecos,
        tag: message.tags,
        min_plies: message.min_plies,
        max_plies: message.max_plies,
        position: message.positions,
        dedupe: Some(message.dedupe),
        sample: message.sample,
        seed: Some(message.seed),
        limit: message.limit,
    };
    let (encoding, max_games) = (optional("encoding", &message.encoding)?, message.max_games);
    Ok(Selection { encoding, max_games, filter: options.resolve()?, ..Selection::default() })
}

fn text(value: Option<impl ToString>) -> String {
    texts(value).concat()
}

fn texts(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

fn optional<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<Option<T>, InvalidField> {
    let parsed = (!text.is_empty()).then(|| text.parse()).transpose();
    parsed.map_err(|cause| InvalidField::new(field, cause))
}

/// One client names the limit and another leaves it to the default, and an earlier release with
/// another reader and no network may have made the job that is `stored`.
pub(super) fn is_same_request(stored: &JobSpec, asked: &JobSpec) -> bool {
    let spelt_out = |spec: &JobSpec| {
        let mut message = v1::JobSpec { reader_version: 0, most_slots: 0, ..spec.into() };
        if let JobWork::Games(games) = &spec.work {
            let settings = games.batch.settings.clone();
            let mut settings =
                if stored.is_by_playouts() { settings.by_playouts() } else { settings };
            settings.is_default_limit = false;
            message.settings = Some((&settings).into());
        }
        message
    };
    spelt_out(stored) == spelt_out(asked)
}

#[cfg(test)]
mod tests {
    use plygrid_api::{BatchOptions, GameReview};

    use super::*;

    /// A spec that is stored and cannot be read back would be a job that nobody can cancel.
    #[test]
    fn whatever_spec_is_accepted_is_read_back_as_the_same_request() {
        for (game, first_ply, last_ply) in [("", 0, 0), ("go", 3, 9), ("chess", 90_000, u32::MAX)] {
            let settings =
                v1::BatchSettings { game: game.into(), first_ply, last_ply, ..Default::default() };
            let selection = v1::Selection {
                encoding: "cp1251".into(),
                since: "2021.06".into(),
                until: "2022".into(),
                players: vec!["Tal".into()],
                colour: "black".into(),
                results: vec!["WIN".into(), "1/2-1/2".into()],
                speeds: vec!["Blitz".into()],
                ecos: vec!["b2".into()],
                tags: vec!["Event!~Blitz=".into()],
                positions: vec!["e4 c5".into(), "8/8/8/8/8/8/8/K6k".into()],
                dedupe: true,
                sample: Some(5),
                seed: 3,
                ..Default::default()
            };
            let (settings, selection) = (Some(settings), Some(selection));
            let spec = v1::JobSpec { settings, selection, ..Default::default() };
            let spec = decode_games(spec).unwrap();
            let read = decode_games((&spec).into()).unwrap();
            assert_eq!(read.batch.selection, spec.batch.selection);
            assert!(is_same_request(&read.into(), &spec.into()));
        }
    }

    #[test]
    fn a_spec_of_go_from_before_the_network_keeps_its_search_and_its_default() {
        let settings = Some(v1::BatchSettings { game: "go".to_owned(), ..Default::default() });
        let message = v1::JobSpec { settings, ..Default::default() };
        let stored = JobSpec::decode(with_basis(message.clone().into())).unwrap();
        let asked = decode_spec(message).unwrap();
        let stored_again = JobSpec::decode(with_basis(v1::JobSpec::from(&asked).into())).unwrap();
        let search = |spec: &JobSpec| match &spec.work {
            JobWork::Games(games) => {
                (games.batch.settings.basis, games.batch.settings.limit.playouts)
            }
            JobWork::Deep(_) => panic!("it has games"),
        };
        assert_eq!(search(&stored), (Basis::Playouts, Some(2000)));
        assert_eq!(search(&stored_again), (Basis::Network, Some(90)));
        assert!(is_same_request(&stored, &asked));
    }

    /// Earlier releases stored a spec as it was sent, with its defaults left out.
    #[test]
    fn a_spec_stored_without_its_defaults_is_the_same_request_as_one_with_them() {
        for game in GameReview::KINDS {
            let settings = v1::BatchSettings {
                game: game.name().to_owned(),
                limit: Some(v1::Limit::default()),
                ..Default::default()
            };
            let stored = v1::JobSpec { settings: Some(settings), ..Default::default() };
            let stored = decode_spec(stored).unwrap();
            let mut again = GamesSpec::new(BatchSpec {
                name: String::new(),
                settings: BatchOptions::default().resolve(game).unwrap(),
                selection: Selection::default(),
                existing_evals: ExistingEvals::Replace,
            });
            assert!(is_same_request(&stored, &again.clone().into()), "{stored:?} {again:?}");
            again.games_in_a_part = 2;
            assert!(!is_same_request(&stored, &again.into()));
        }
    }
}
