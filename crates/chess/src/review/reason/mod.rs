//! Says why a move is bad, where its refutation or the better line proves something simple.

mod material;
mod words;

use plygrid_model::{MoveText, Score};
use shakmaty::{Chess, Move, Position, Role};

use super::LINE_PLIES;
use super::judge::Case;
use crate::notation::{numbered, replay};
use crate::tactics::{Combination, Theme, value};
use crate::{Phase, uci_text};

const WON: Score = Score::Cp(250);
/// Engines give a draw that they see a score this near to 0.
const DRAWN: u32 = 30;
/// A perpetual check must begin within so many plies.
const FIRST_CHECK: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reason {
    /// `None` where the lines prove nothing simple.
    pub text: Option<String>,
    /// Of the part of a line that `text` rests on.
    pub themes: Vec<Theme>,
    /// The best play after the move.
    pub refutation: Vec<MoveText>,
}

/// A sentence, and the themes of the moves that prove it.
type Finding = (String, Vec<Theme>);

impl Reason {
    /// Whether it names a chance that the mover had, and not one that the move gave away.
    pub fn is_missed_chance(&self) -> bool {
        self.text.as_deref().is_some_and(|text| text.starts_with("Misses "))
    }

    pub(super) fn of(case: &Case) -> Self {
        let mut after = case.position.clone();
        after.play_unchecked(case.played);
        let lines = Lines {
            case,
            better: shown(case.previous, case.position, &case.assessments[0].pv),
            refutation: shown(Some(case.played), &after, &case.assessments[1].pv),
        };
        let found =
            lines.mate().or_else(|| lines.forced_draw()).or_else(|| match lines.material() {
                Some((found, size)) if size >= value(Role::Knight) => Some(found),
                // What becomes of an ending says more than a pawn or two.
                small => lines.spoilt_ending().or(small.map(|(found, _)| found)),
            });
        let (text, themes) = found.unzip();
        let mode = case.position.castles().mode();
        let refutation = lines.refutation.moves().iter().map(|&m| uci_text(m, mode)).collect();
        Self { text, themes: themes.unwrap_or_default(), refutation }
    }
}

/// As much of `pv` as users see, so that no reason rests on more.
pub(crate) fn shown(previous: Option<Move>, start: &Chess, pv: &[MoveText]) -> Combination {
    let mut line = Combination::new(previous, start, replay(start, pv).collect());
    if !line.end().is_checkmate() {
        line.truncate(LINE_PLIES);
    }
    line
}

struct Lines<'a> {
    case: &'a Case<'a>,
    /// From the position before the move.
    better: Combination,
    /// From the position after it.
    refutation: Combination,
}

impl Lines<'_> {
    fn mate(&self) -> Option<Finding> {
        let (line, verb, moves) = match self.case.scores() {
            (_, Score::Mated(moves)) => (&self.refutation, "Allows", moves),
            (Score::Mate(moves), _) => (&self.better, "Misses", moves),
            _ => return None,
        };
        let themes = Some(line.themes()).filter(|themes| themes.contains(&Theme::Mate))?;
        // A line that was searched in pieces may be faster or slower than the score says.
        let is_exact = line.moves().len().div_ceil(2) == usize::from(moves);
        let mate = if is_exact { format!("mate in {moves}") } else { "a forced mate".to_owned() };
        Some((format!("{verb} {mate}: {}", quote(line, 0)), themes))
    }

    fn forced_draw(&self) -> Option<Finding> {
        let (before, after) = self.case.scores();
        let text = match (drawn_by(&self.refutation), drawn_by(&self.better)) {
            (Some(_), _) if self.refutation.moves().is_empty() => "Gives stalemate".to_owned(),
            (Some((draw, ply)), _) if is_drawn(after) => {
                format!("Allows {draw}: {}", quote(&self.refutation, ply))
            }
            (_, Some((draw, ply))) if is_drawn(before) => {
                format!("Misses {draw}: {}", quote(&self.better, ply))
            }
            _ => return None,
        };
        Some((text, Vec::new()))
    }

    fn is_endgame(&self) -> bool {
        Phase::is_endgame(self.case.position.board())
    }

    fn spoilt_ending(&self) -> Option<Finding> {
        let text = match self.case.scores() {
            _ if !self.is_endgame() => return None,
            (before, after) if before >= WON && is_drawn(after) => "Lets a won ending be drawn",
            (before, after) if before >= WON && after <= -WON => "Turns a won ending into a loss",
            (before, after) if is_drawn(before) && after <= -WON => {
                "Turns a drawn ending into a loss"
            }
            _ => return None,
        };
        Some((text.to_owned(), Vec::new()))
    }
}

/// The draw that `line` ends in, if the side that begins it forces one, and the ply that shows it.
fn drawn_by(line: &Combination) -> Option<(&'static str, usize)> {
    let positions = line.positions();
    let repeats = |plies: &usize| positions[..*plies].contains(&positions[*plies]);
    let Some(plies) = (0..positions.len()).find(repeats) else {
        return line.end().is_stalemate().then_some(("stalemate", 0));
    };
    let first = positions.iter().position(|it| *it == positions[plies])?;
    let checks = |ply: &usize| positions[ply + 1].is_check();
    let start = line.attackers_plies().take_while(|&ply| ply < FIRST_CHECK).find(checks)?;
    let mut cycle = line.attackers_plies().filter(|ply| (first..plies).contains(ply));
    cycle.all(|ply| checks(&ply)).then_some(("perpetual check", start))
}

fn is_drawn(score: Score) -> bool {
    score.estimate().is_some_and(|cp| cp.unsigned_abs() <= DRAWN)
}

/// The moves of `line` up to the one at `ply`.
fn quote(line: &Combination, ply: usize) -> String {
    numbered(&line.positions()[0], &line.moves()[..=ply])
}
