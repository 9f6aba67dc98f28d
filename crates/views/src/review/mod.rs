//! A game and its analysis, with all that it takes to show them without knowing the rules.

pub mod chess;
pub mod go;

use plygrid_model::Verdict;
use serde::{Serialize, Serializer};

/// The engine that analysed a game, and how hard.
#[derive(Clone, Copy, Debug)]
pub struct Analyst<'a> {
    pub engine: &'a str,
    pub effort: &'a str,
}

/// What a list of games says of one.
#[derive(Debug, Serialize)]
pub struct Heading {
    index: u64,
    white: Player,
    black: Player,
    result: Option<String>,
    event: Option<String>,
    date: Option<String>,
}

impl Heading {
    /// With no text longer than `bytes`.
    pub fn shortened(mut self, bytes: usize) -> Self {
        let Self { white, black, result, event, date, .. } = &mut self;
        let players =
            [white, black].into_iter().flat_map(|Player { name, rating, .. }| [name, rating]);
        for text in players.chain([result, event, date]).flatten() {
            *text = text[..text.floor_char_boundary(bytes)].to_owned();
        }
        self
    }
}

#[derive(Debug, Serialize)]
struct Player {
    name: Option<String>,
    rating: Option<String>,
    accuracy: Option<f64>,
    /// In centipawns, or in Go in points.
    mean_loss: Option<f64>,
    inaccuracy: u32,
    mistake: u32,
    blunder: u32,
}

/// What reviews of all kinds of game have.
#[derive(Debug, Serialize)]
struct Front<'a> {
    game: &'static str,
    #[serde(flatten)]
    heading: Heading,
    #[serde(serialize_with = "as_object")]
    tags: Vec<(&'a str, String)>,
    /// `None` for a game that keeps its evaluations, whose engine is not known.
    engine: Option<&'a str>,
    effort: Option<&'a str>,
    comment: Option<String>,
}

/// What the engine and the file say of a move.
#[derive(Debug, Serialize)]
struct Judgement {
    loss: Option<f64>,
    verdict: Option<Verdict>,
    uncertain: bool,
    comment: Option<String>,
}

impl Judgement {
    /// The part of the engine's line that is shown. Lines beside good moves would be most of a
    /// report's bytes.
    fn shown<'a, M>(&self, line: &'a [M]) -> &'a [M] {
        if self.verdict.is_some() { line } else { &line[..line.len().min(1)] }
    }
}

/// A move with a verdict, as a list of the worst shows it.
#[derive(Debug, Serialize)]
pub struct Mistake {
    /// The game's.
    pub index: u64,
    /// From 1.
    pub ply: usize,
    /// As a score sheet counts.
    number: u32,
    side: &'static str,
    #[serde(rename = "move")]
    played: String,
    best: Option<String>,
    pub loss: f64,
    verdict: Verdict,
}

/// A tag's value, unless it stands for "unknown", as `?`, `-`, `*` and `????.??.??` do.
fn known(value: Option<impl AsRef<str>>) -> Option<String> {
    let value = value?;
    let value = value.as_ref().trim();
    value.contains(|c| !"?-*.".contains(c)).then(|| value.to_owned())
}

fn as_object<S: Serializer>(tags: &[(&str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(tags.iter().map(|(name, value)| (name, value)))
}
