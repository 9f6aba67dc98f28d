//! The review of a game of Go.

use plygrid_go::review::{self, Choice, MoveReview, PlayerReview};
use plygrid_go::score::Survey;
use plygrid_go::sgf::Game;
use plygrid_go::{Colour, Position};
use serde::Serialize;

use super::{Analyst, Front, Heading, Judgement, Mistake, Player, known};
use crate::score;

/// From Black's view.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Eval {
    pub win: f64,
    /// Some editors record only the win rate.
    pub lead: Option<f64>,
}

impl Eval {
    /// From the win rate and the lead as far as a file gives them.
    pub fn recorded((win, lead): (Option<f64>, Option<f64>)) -> Option<Self> {
        win.map(|win| Self { win, lead })
    }
}

impl From<review::Eval> for Eval {
    fn from(review::Eval { win, lead }: review::Eval) -> Self {
        Self { win, lead: Some(lead) }
    }
}

/// A move that the engine weighed.
#[derive(Debug, Serialize)]
pub struct Candidate {
    #[serde(rename = "move")]
    play: String,
    eval: Eval,
    playouts: u64,
}

impl From<&Choice> for Candidate {
    fn from(&Choice { play, eval, playouts }: &Choice) -> Self {
        Self { play: play.to_string(), eval: eval.into(), playouts }
    }
}

pub fn side(colour: Colour) -> &'static str {
    if colour == Colour::Black { "black" } else { "white" }
}

#[derive(Debug, Serialize)]
pub struct Review<'a> {
    #[serde(flatten)]
    front: Front<'a>,
    setup: Setup,
    /// Of the start.
    eval: Option<Eval>,
    /// Of a game without moves, the best line.
    line: Vec<Step>,
    moves: Vec<Move>,
    /// After the last move.
    score: score::ScoreJson,
}

#[derive(Debug, Serialize)]
struct Setup {
    size: u32,
    komi: f64,
    rules: &'static str,
    black: Vec<String>,
    white: Vec<String>,
    handicap: u32,
    first: &'static str,
}

#[derive(Debug, Serialize)]
struct Step {
    side: &'static str,
    #[serde(rename = "move")]
    played: String,
    captured: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Edit {
    point: String,
    stone: Option<&'static str>,
}

#[derive(Debug, Serialize)]
struct Move {
    #[serde(flatten)]
    step: Step,
    /// The stones that were set or removed after it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<Edit>,
    #[serde(flatten)]
    judgement: Judgement,
    eval: Option<Eval>,
    lead_loss: Option<f64>,
    /// The engine's choice in its place.
    line: Vec<Step>,
    candidates: Vec<Candidate>,
}

impl Setup {
    fn of(setup: &plygrid_go::Setup) -> Self {
        let [black, white] = Colour::BOTH.map(|colour| {
            let own = setup.stones.iter().filter(|stone| stone.0 == colour);
            own.map(|(_, point)| point.to_string()).collect()
        });
        Self {
            size: setup.size,
            komi: setup.komi.points(),
            rules: setup.rules.name(),
            black,
            white,
            handicap: setup.handicap,
            first: side(setup.first),
        }
    }
}

impl Step {
    /// `None` if the move is illegal.
    fn play(position: &mut Position, colour: Colour, m: plygrid_go::Move) -> Option<Self> {
        let before = position.board().clone();
        position.replay(colour, m).ok()?;
        // A suicide takes the stone that was played, too.
        let was_held = |point| !before.is_empty(point) || m == plygrid_go::Move::Play(point);
        let is_taken = |&point: &_| was_held(point) && position.board().is_empty(point);
        let captured = before.points().filter(is_taken).map(|point| point.to_string()).collect();
        Some(Self { side: side(colour), played: m.to_string(), captured })
    }

    /// An engine's `line`, which `first` begins, for as long as it is legal.
    fn along(position: &Position, first: Colour, line: &[plygrid_go::Move]) -> Vec<Self> {
        let (mut position, turns) = (position.clone(), [first, !first].into_iter().cycle());
        turns.zip(line).map_while(|(colour, &m)| Self::play(&mut position, colour, m)).collect()
    }
}

impl<'a> Review<'a> {
    /// Without an `analysis`, the game shows the evaluations that it has. Scoring the last
    /// position takes a thousand playouts.
    pub fn new(index: u64, game: &Game, analysis: Option<(&review::Review, Analyst<'a>)>) -> Self {
        let ((review, analyst), end) = (analysis.unzip(), game.position());
        let mut comments = game.comments().into_iter();
        let front = Front {
            game: "go",
            heading: heading(index, game, review),
            tags: game.tags(),
            engine: analyst.map(|analyst| analyst.engine),
            effort: analyst.map(|analyst| analyst.effort),
            comment: comments.next().flatten(),
        };
        let reviewed = |ply: usize| review?.moves.get(ply.checked_sub(review?.skipped)?);
        let mut position = end.after_moves(0);
        let plies = end.moves().iter().zip(game.evals()).zip(comments).enumerate();
        let moves = plies.map(|(ply, ((&(colour, played), own_eval), comment))| {
            let reviewed = reviewed(ply);
            let judgement = Judgement {
                loss: reviewed.map(|reviewed| reviewed.loss),
                verdict: reviewed.and_then(|reviewed| reviewed.verdict),
                uncertain: reviewed.is_some_and(|reviewed| reviewed.uncertain),
                comment,
            };
            let line = reviewed.map_or(&[][..], |reviewed| judgement.shown(&reviewed.pv));
            let line = Step::along(&position, colour, line);
            let candidates = reviewed.iter().flat_map(|reviewed| &reviewed.candidates);
            let step = Step::play(&mut position, colour, played).expect("it was accepted before");
            position.follow_edits(end).expect("they were accepted before");
            let edits = end.edits_after(ply + 1).iter();
            let edits = edits
                .map(|edit| Edit { point: edit.point.to_string(), stone: edit.stone.map(side) });
            Move {
                step,
                edits: edits.collect(),
                judgement,
                eval: review.map_or(Eval::recorded(own_eval), |_| Some(reviewed?.eval.into())),
                lead_loss: reviewed.map(|reviewed| reviewed.lead_loss),
                line,
                candidates: candidates.map(Candidate::from).collect(),
            }
        });
        let alone = review.and_then(|review| review.position.as_ref());
        let start = alone.map(|(eval, _)| *eval).or(reviewed(0).map(|first| first.before));
        Self {
            front,
            setup: Setup::of(end.setup()),
            eval: review.map_or(Eval::recorded(game.start_eval()), |_| start.map(Eval::from)),
            line: alone.map(|(_, line)| Step::along(end, end.turn(), line)).unwrap_or_default(),
            moves: moves.collect(),
            score: score::Report::new(end, Survey::PLAYOUTS, 0).json(),
        }
    }
}

pub fn heading(index: u64, game: &Game, review: Option<&review::Review>) -> Heading {
    let tag = |name| known(game.tag(name));
    let player = |name, rank, colour| {
        let PlayerReview { accuracy, mean_lead_loss: mean_loss, inaccuracy, mistake, blunder } =
            review.map(|review| review.player(colour)).unwrap_or_default();
        let (name, rating) = (tag(name), tag(rank));
        Player { name, rating, accuracy, mean_loss, inaccuracy, mistake, blunder }
    };
    Heading {
        index,
        white: player("PW", "WR", Colour::White),
        black: player("PB", "BR", Colour::Black),
        result: tag("RE"),
        event: tag("EV"),
        date: tag("DT"),
    }
}

/// In the order of the game.
pub fn mistakes(index: u64, review: &review::Review) -> Vec<Mistake> {
    let mistake = |(ply, reviewed): (usize, &MoveReview)| {
        Some(Mistake {
            verdict: reviewed.verdict?,
            index,
            ply,
            number: ply as u32,
            side: side(reviewed.colour),
            played: reviewed.played.to_string(),
            best: reviewed.pv.first().map(ToString::to_string),
            loss: reviewed.loss,
        })
    };
    (review.skipped + 1..).zip(&review.moves).filter_map(mistake).collect()
}
