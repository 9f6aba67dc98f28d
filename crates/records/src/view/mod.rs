//! A game as the web page, the report and the table of players show it.

#[cfg(test)]
mod tests;

use plygrid_chess::Phase;
use plygrid_chess::review::Choices;
use plygrid_model::{Notes, Side, Verdict};
use serde::Serialize;
use utoipa::ToSchema;

use crate::rows::Tags;
use crate::{Analyst, Record};

/// What a view has besides the game.
#[derive(Debug)]
pub struct ViewOptions<'a> {
    pub analyst: Analyst<'a>,
    /// Whether it lists the game's puzzles.
    pub puzzles: bool,
    /// The game's stored form, as text.
    pub stored: Option<String>,
}

/// What is shown of a game to people. `index` is the game's place in the input. A game without a
/// review shows that which its file's evaluations amount to.
pub trait View {
    /// JSON with all that it takes to replay the game without knowing its rules.
    fn view(&self, record: &Record, options: ViewOptions<'_>) -> serde_json::Result<Vec<u8>>;

    fn heading(&self, index: u64) -> Heading;

    /// The moves with a verdict, in the order of the game.
    fn mistakes(&self, index: u64) -> Vec<Mistake>;

    /// Of the players who have a name and a reviewed move.
    fn performances(&self) -> Vec<Performance>;
}

/// What a list of games says of one.
#[derive(Debug, Serialize, ToSchema)]
pub struct Heading {
    /// The game's place in the input, from 0.
    pub(crate) index: u64,
    pub(crate) white: Player,
    pub(crate) black: Player,
    pub(crate) result: Option<String>,
    pub(crate) event: Option<String>,
    pub(crate) date: Option<String>,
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

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Player {
    pub name: Option<String>,
    /// A rating or a rank.
    pub rating: Option<String>,
    /// From 0 to 100.
    pub accuracy: Option<f64>,
    /// In centipawns, or in Go in points.
    pub mean_loss: Option<f64>,
    pub inaccuracy: u32,
    pub mistake: u32,
    pub blunder: u32,
    /// In chess, the share of the engine's first choices, outside the opening and forced moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub first_choice: Option<f64>,
    /// The same for its first three, if so many lines were searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub top_three: Option<f64>,
}

/// What the reviews of all kinds of game have.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Review)]
pub(crate) struct ViewHeader<'a> {
    #[serde(flatten)]
    pub heading: Heading,
    #[schema(value_type = HashMap<String, String>)]
    pub tags: Tags<'a>,
    #[serde(flatten)]
    pub analyst: Analyst<'a>,
    /// Before the first move.
    #[serde(flatten)]
    pub notes: Notes,
    /// With `stored=true`, what `/api/render` takes for this game.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub stored: Option<String>,
}

/// What the engine says of a move.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Judgement {
    /// In points of win percentage.
    pub loss: Option<f64>,
    pub verdict: Option<Verdict>,
    /// More effort could well give another verdict.
    pub uncertain: bool,
}

impl Judgement {
    /// The part of the engine's line that is shown. Lines beside good moves would be most of a
    /// report's bytes.
    pub fn shown<'a, M>(&self, line: &'a [M]) -> &'a [M] {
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
    pub number: u32,
    pub side: Side,
    #[serde(rename = "move")]
    pub played: String,
    pub best: Option<String>,
    pub loss: f64,
    /// In points on the board, where they count for the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_loss: Option<f64>,
    /// Both losses on the scale of `loss`, by which mistakes are ranked.
    #[serde(skip)]
    pub severity: f64,
    pub verdict: Verdict,
}

/// How one player did in one game.
#[derive(Debug)]
pub struct Performance {
    pub name: String,
    pub accuracy: f64,
    /// In centipawns, or in Go in points.
    pub mean_loss: f64,
    /// Inaccuracies, mistakes and blunders, for each [`Phase`].
    pub errors: [[u64; 3]; 3],
    /// In chess.
    pub choices: Choices,
}

impl Performance {
    pub(crate) fn new(
        name: String,
        accuracy: f64,
        mean_loss: f64,
        verdicts: impl Iterator<Item = (Phase, Verdict)>,
    ) -> Self {
        let mut errors = [[0; 3]; 3];
        verdicts.for_each(|(phase, verdict)| errors[phase as usize][verdict as usize] += 1);
        Self { name, accuracy, mean_loss, errors, choices: Choices::default() }
    }
}

/// The `moves` that solve an exercise, each once and without the one that was `played`.
pub(crate) fn answers<M: PartialEq>(moves: impl Iterator<Item = M>, played: Option<M>) -> Vec<M> {
    let mut answers = Vec::new();
    for m in moves {
        if !answers.contains(&m) && played.as_ref() != Some(&m) {
            answers.push(m);
        }
    }
    answers
}

/// A tag's value, unless it stands for "unknown", as `?`, `-`, `*` and `????.??.??` do.
pub(crate) fn known(value: Option<impl AsRef<str>>) -> Option<String> {
    let value = value?;
    let value = value.as_ref().trim();
    value.contains(|c| !"?-*.".contains(c)).then(|| value.to_owned())
}
