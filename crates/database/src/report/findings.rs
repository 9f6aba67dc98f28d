//! Chooses what a coach should hear first, and says it in words.
//!
//! A *difference* between groups of games counts only if it stands out from the noise, given how
//! many were looked at. A *count* of what went wrong needs no such test, and fills any place left.

use plygrid_chess::Phase;
use plygrid_model::Side;
use serde::Serialize;
use utoipa::ToSchema;

use super::groups::Group;
use super::noise::{Difference, Mean};
use super::tally::{OPPONENTS, SHORT_OF_TIME, SIDES, Sums};
use super::{Games, RepeatedMistake, ThemeRow, Themes};

const SHOWN: usize = 3;
/// In about so many reports, chance alone makes one of the differences.
const FALSE_ALARMS: f64 = 0.05;
/// Smaller differences may be real, and are of no use: in the share of points, and in accuracy.
const LEAST_IN_SCORE: f64 = 0.05;
const LEAST_IN_ACCURACY: f64 = 1.0;
/// What a move's point of accuracy is worth in points of the game, near the best move.
const ACCURACY_IN_POINTS: f64 = 0.0022;
const FEWEST_TO_COUNT: u64 = 3;

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ReportFinding)]
pub struct Finding {
    /// `colour`, `opening`, `opponent`, `speed`, `phase`, `clock`, `advantages`, `missed`,
    /// `allowed` or `mistake`.
    about: &'static str,
    /// `weakness` or `strength` for a difference, and `count` otherwise.
    kind: &'static str,
    pub title: String,
    pub text: String,
    #[serde(flatten)]
    games: Games,
    /// About how many points hang on it.
    #[serde(skip)]
    stake: f64,
}

pub(super) fn most_important(
    sums: &Sums,
    themes: &Themes,
    repeated: &[RepeatedMistake],
) -> Vec<Finding> {
    let phases = Phase::ALL.into_iter().filter_map(|phase| by_phase(sums, phase));
    let tested = Vec::from_iter(by_score(sums).into_iter().chain(phases).chain(by_clock(sums)));
    let most_chance = FALSE_ALARMS / tested.len() as f64;
    let real = tested.into_iter().filter_map(|(chance, it)| it.filter(|_| chance < most_chance));
    let counts = [
        advantages(sums),
        theme("missed", "Missed", &themes.missed),
        theme("allowed", "Allowed", &themes.allowed),
        repeated.iter().find(|it| it.games.games >= FEWEST_TO_COUNT).map(mistake),
    ];
    let mut all = Vec::from_iter(real.chain(counts.into_iter().flatten()));
    // A weakness is something to work on, and a strength only good to know.
    let rank =
        |it: &Finding| ["weakness", "strength", "count"].iter().position(|kind| *kind == it.kind);
    all.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.stake.total_cmp(&a.stake)));
    let mut chosen: Vec<Finding> = Vec::new();
    for finding in all {
        // One group's weakness is the strength of the others.
        let repeats = |it: &Finding| {
            (it.about == finding.about && (it.about != "opening" || it.kind != finding.kind))
                || (it.kind == "strength" && finding.kind == "strength")
        };
        if chosen.len() < SHOWN && !chosen.iter().any(repeats) {
            chosen.push(finding);
        }
    }
    chosen
}

/// How often chance would give a difference, and the finding if it is large enough to matter.
type Tested = (f64, Option<Finding>);

fn kind(size: f64) -> (&'static str, &'static str) {
    if size < 0.0 { ("weakness", "Weaker") } else { ("strength", "Stronger") }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn by_score(sums: &Sums) -> Vec<Tested> {
    let colour = |side| if side == Side::White { "as White" } else { "as Black" };
    let mut tested = Vec::new();
    let mut test = |about, what: String, group, all, others: &str| {
        tested.extend(score(about, &what, group, all, others));
    };
    for ((side, all), openings) in SIDES.into_iter().zip(&sums.colours).zip(&sums.openings) {
        test("colour", colour(side).to_owned(), all, &sums.overall, colour(!side));
        for (name, group) in openings {
            let what = match name.starts_with("1.") {
                true => format!("{} after {name}", colour(side)),
                false => format!("{} in the {name}", colour(side)),
            };
            test("opening", what, group, all, &format!("in the other games {}", colour(side)));
        }
    }
    for ((name, _), group) in OPPONENTS.iter().zip(&sums.opponents) {
        let (gap, way) = name.rsplit_once(' ').filter(|it| it.0 != "within").unwrap_or((name, ""));
        let what = format!("against players {gap} points {way}").trim_end().to_owned();
        test("opponent", what, group, &sums.overall, "against the others");
    }
    for (speed, group) in &sums.speeds {
        test("speed", format!("in {}", speed.name()), group, &sums.overall, "at other speeds");
    }
    tested
}

/// Compares `group` with the rest of `all`, by the points beyond what the ratings promise.
fn score(
    about: &'static str,
    what: &str,
    group: &Group,
    all: &Group,
    others: &str,
) -> Option<Tested> {
    let Difference { size, chance } = group.surplus.against(all.surplus - group.surplus)?;
    let (own, rest) = (group.points.get()?, (all.points - group.points).get()?);
    let promised = group.expected_share().zip((all.expected - group.expected).get());
    let text = match promised.filter(|_| all.expected_share().is_some()) {
        Some((here, there)) => format!(
            "Scores {} {what}, where the ratings promise {}. The score {others} is {}, where they \
             promise {}.",
            percent(own),
            percent(here),
            percent(rest),
            percent(there)
        ),
        None => format!("Scores {} {what}, and {} {others}.", percent(own), percent(rest)),
    };
    let (kind, word) = (kind(size).0, if size < 0.0 { "Below par" } else { "Above par" });
    let (title, stake) = (format!("{word} {what}"), size.abs() * group.points.count);
    let finding = Finding { about, kind, title, text, games: group.games(), stake };
    Some((chance, (size.abs() >= LEAST_IN_SCORE).then_some(finding)))
}

/// Everybody is more accurate in some phases than in others, so the opponents are the measure.
fn by_phase(sums: &Sums, phase: Phase) -> Option<Tested> {
    let Difference { size, chance } = sums.phase_leads[phase as usize].against_zero()?;
    let group = &sums.phases[phase as usize];
    let elsewhere = |of: fn(&Group) -> Mean| (sum(&sums.phases, of) - of(group)).get();
    let (own, theirs) = (group.accuracy.get()?, group.opponents_accuracy.get()?);
    let (own_rest, their_rest) =
        (elsewhere(|it| it.accuracy)?, elsewhere(|it| it.opponents_accuracy)?);
    let shown = (own - theirs) - (own_rest - their_rest);
    let ((kind, word), name) = (kind(size), phase.name());
    let finding = Finding {
        about: "phase",
        kind,
        title: format!("{word} in the {name}"),
        text: format!(
            "Moves in the {name} have an accuracy of {own:.1}%, and the opponents' of {theirs:.1}%. \
             In the other phases it is {own_rest:.1}% against {their_rest:.1}%."
        ),
        games: group.games(),
        stake: shown.abs() * group.accuracy.count * ACCURACY_IN_POINTS,
    };
    // A lead that is only smaller than elsewhere, as any is in the opening, is no weakness.
    let matters =
        [shown, own - theirs].iter().all(|lead| lead * size.signum() >= LEAST_IN_ACCURACY);
    Some((chance, matters.then_some(finding)))
}

fn by_clock(sums: &Sums) -> Option<Tested> {
    let Difference { size, chance } = sums.in_time_trouble.against_zero()?;
    let (short, ample) = sums.clocks.split_at(SHORT_OF_TIME);
    let moves = sum(short, |it| it.accuracy);
    let (hurried, calm) = (moves.get()?, sum(ample, |it| it.accuracy).get()?);
    let finding = Finding {
        about: "clock",
        kind: "weakness",
        title: "Weaker when short of time".to_owned(),
        text: format!(
            "With under 30 seconds left, moves have an accuracy of {hurried:.1}%. With more time \
             it is {calm:.1}%."
        ),
        games: sums.short_of_time.clone(),
        stake: (calm - hurried) * moves.count * ACCURACY_IN_POINTS,
    };
    Some((chance, (size < 0.0 && calm - hurried >= LEAST_IN_ACCURACY).then_some(finding)))
}

fn sum(groups: &[Group], of: fn(&Group) -> Mean) -> Mean {
    groups.iter().map(of).fold(Mean::default(), |sum, mean| sum + mean)
}

fn advantages(sums: &Sums) -> Option<Finding> {
    let (all, drawn, lost) = (sums.advantages.games, &sums.advantages.drawn, &sums.advantages.lost);
    let mut places = [&drawn.places[..], &lost.places].concat();
    places.sort_unstable();
    let games = Games { games: drawn.games + lost.games, places };
    (games.games >= FEWEST_TO_COUNT).then(|| Finding {
        about: "advantages",
        kind: "count",
        title: "Advantages that slipped".to_owned(),
        text: format!(
            "Reached an evaluation of +2 or better in {all} games, but drew {} of them and lost {}.",
            drawn.games, lost.games
        ),
        stake: drawn.games as f64 / 2.0 + lost.games as f64,
        games,
    })
}

fn theme(about: &'static str, verb: &str, rows: &[ThemeRow]) -> Option<Finding> {
    let rows = rows.iter().filter(|row| row.games.games >= FEWEST_TO_COUNT);
    let ThemeRow { phrase, games, loss, .. } = rows.max_by(|a, b| a.loss.total_cmp(&b.loss))?;
    Some(Finding {
        about,
        kind: "count",
        title: format!("{verb} {phrase}"),
        text: format!(
            "This happened in {} games. By the engine, it cost {:.1} points in all, where a win is one.",
            games.games,
            loss / 100.0
        ),
        games: games.clone(),
        stake: loss / 100.0,
    })
}

fn mistake(mistake: &RepeatedMistake) -> Finding {
    let RepeatedMistake { r#move, better, loss, games, .. } = mistake;
    let better = better.as_ref().map(|it| format!(" Better is {it}.")).unwrap_or_default();
    Finding {
        about: "mistake",
        kind: "count",
        title: format!("The same mistake again: {move}"),
        text: format!(
            "Played {move} in the same position in {} games, which costs {loss:.0}% in winning \
             chances each time.{better}",
            games.games
        ),
        games: games.clone(),
        stake: loss * games.games as f64 / 100.0,
    }
}
