//! Says why a move is bad, where its refutation or the better line proves something simple.

mod words;

use plygrid_model::{MoveText, Score};
use shakmaty::{Chess, Move, Position, Role};

use super::LINE_PLIES;
use super::accuracy::cp_loss;
use super::judge::Case;
use crate::notation::{numbered, replay};
use crate::tactics::{Combination, Theme, Trade, Turn, best_capture, value};
use crate::{Phase, uci_text};

/// Material must change hands within so many plies to count as a simple reason.
const SIMPLE_PLIES: usize = 10;
/// Material explains a loss only if each pawn's worth of it, up to a rook, comes to at least so many
/// centipawns.
const LEAST_FOR_A_PAWN: u32 = 35;
/// Before the endgame, one pawn and two pawns' worth explain no more than so many.
const MOST_FOR_PAWNS: [u32; 2] = [400, 650];
/// How many moves that neither capture nor check may prepare the win of a pawn, and of more.
const QUIET_MOVES: [usize; 2] = [1, 3];
const WON: Score = Score::Cp(250);
/// Engines give a draw that they see a score this near to 0.
const DRAWN: u32 = 20;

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
    pub(super) fn of(case: &Case) -> Self {
        let mut after = case.position.clone();
        after.play_unchecked(case.played);
        let lines = Lines {
            case,
            better: shown(case.previous, case.position, &case.assessments[0].pv),
            refutation: shown(Some(case.played), &after, &case.assessments[1].pv),
        };
        let found = lines.mate().or_else(|| lines.forced_draw()).or_else(|| lines.material());
        let (text, themes) = found.or_else(|| lines.spoilt_ending()).unzip();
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

/// What the mover has won or lost at a point of a line where no capture is pending.
#[derive(Clone, Copy)]
struct Rest {
    plies: usize,
    trade: Trade,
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
            (Some(draw), _) if is_drawn(after) => {
                format!("Allows {draw}: {}", quote(&self.refutation, 0))
            }
            (_, Some(draw)) if is_drawn(before) => {
                format!("Misses {draw}: {}", quote(&self.better, 0))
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

    /// The two lines must differ in material by about as much as their scores do.
    fn material(&self) -> Option<Finding> {
        let Case { played, previous, .. } = *self.case;
        // To take back a piece is to win nothing.
        let taken = previous.filter(|m| m.to() == played.to()).and_then(|m| m.capture());
        let owed = played.capture().filter(|&back| taken.map(value) == Some(value(back)));
        let kept = rests(&self.better, None, owed);
        let left = rests(&self.refutation, Some(played), owed);
        let gain = |rests: &[Rest]| rests.last().map(|rest| rest.trade.gain());
        let (before, after) = self.case.scores();
        let explains = |size: i32, difference: i32| {
            let cost = cp_loss(before, after);
            let most = MOST_FOR_PAWNS.get(difference.unsigned_abs().saturating_sub(1) as usize);
            difference >= (size - 1).max(1)
                && cost >= LEAST_FOR_A_PAWN * size.min(value(Role::Rook)).unsigned_abs()
                && (most.is_none_or(|&most| cost <= most) || self.is_endgame())
        };
        let (with_best, with_played) = (gain(&kept)?, gain(&left)?);
        let size = |rest: &Rest| rest.trade.gain().abs();
        let loss = lasting(&self.refutation, &left, -1)
            .filter(|it| explains(size(it), with_best + size(it)));
        let win =
            lasting(&self.better, &kept, 1).filter(|it| explains(size(it), size(it) - with_played));
        match (loss, win) {
            (Some(loss), Some(win)) if size(&win) > size(&loss) => self.misses(win),
            (Some(loss), _) => self.loses(loss),
            (None, win) => self.misses(win?),
        }
    }

    fn loses(&self, Rest { plies, trade }: Rest) -> Option<Finding> {
        let mut line = self.refutation.clone();
        line.truncate(plies);
        let text = if trade.promoted < 0 {
            let ply = line.attackers_plies().find(|&ply| line.moves()[ply].is_promotion())?;
            format!("Lets a pawn promote: {}", quote(&line, ply))
        } else {
            let lost = words::trade(&trade.lost(), &trade.won())?;
            let blow = capture_of(&line, *trade.lost().first()?)?;
            match line.means(blow) {
                Some((Theme::HangingPiece, ply)) if trade.won().is_empty() => {
                    format!("Hangs {lost}: {}", quote(&line, ply))
                }
                Some((Theme::TrappedPiece, ply)) if trade.won().is_empty() => {
                    format!("Lets {lost} be trapped: {}", quote(&line, ply))
                }
                Some((theme, ply)) if let Some(means) = words::means(theme) => {
                    format!("Loses {lost} to {means}: {}", quote(&line, ply))
                }
                _ => format!("Loses {lost}: {}", quote(&line, blow)),
            }
        };
        Some((text, line.themes()))
    }

    fn misses(&self, Rest { plies, trade }: Rest) -> Option<Finding> {
        let mut line = self.better.clone();
        line.truncate(plies);
        let effect = if trade.promoted > 0 {
            "promotes a pawn".to_owned()
        } else {
            let won = words::trade(&trade.won(), &trade.lost())?;
            let blow = capture_of(&line, *trade.won().first()?)?;
            let takes_back = |m: Move| m.is_capture() && m.to() == line.moves()[blow].to();
            match line.means(blow).and_then(|(theme, _)| words::means(theme)) {
                _ if blow == 0 && self.case.previous.is_some_and(takes_back) => {
                    format!("takes back {won}")
                }
                Some(means) => format!("wins {won} with {means}"),
                None => format!("wins {won}"),
            }
        };
        Some((format!("Misses {}, which {effect}", quote(&line, 0)), line.themes()))
    }
}

/// The draw that `line` ends in, if the side that begins it forces one.
fn drawn_by(line: &Combination) -> Option<&'static str> {
    let positions = line.positions();
    let repeats = |plies: &usize| positions[..*plies].contains(&positions[*plies]);
    let Some(plies) = (0..positions.len()).find(repeats) else {
        return line.end().is_stalemate().then_some("stalemate");
    };
    let first = positions.iter().position(|it| *it == positions[plies])?;
    let checks =
        (first..plies).filter(|ply| ply.is_multiple_of(2)).all(|ply| positions[ply + 1].is_check());
    checks.then_some("perpetual check")
}

fn is_drawn(score: Score) -> bool {
    score.estimate().is_some_and(|cp| cp.unsigned_abs() <= DRAWN)
}

/// The moves of `line` up to the one at `ply`.
fn quote(line: &Combination, ply: usize) -> String {
    numbered(&line.positions()[0], &line.moves()[..=ply])
}

/// The attacker's last capture of such a piece. Earlier ones may have been trades.
fn capture_of(line: &Combination, role: Role) -> Option<usize> {
    line.attackers_plies().filter(|&ply| line.moves()[ply].capture() == Some(role)).last()
}

/// The points of `line` at which the material can be counted. If it begins after the mover's move,
/// that is `played`. The capture of the `owed` piece counts for nothing.
fn rests(line: &Combination, played: Option<Move>, owed: Option<Role>) -> Vec<Rest> {
    let is_at_rest = |&plies: &usize| {
        let position = &line.positions()[plies];
        !position.is_check()
            && line.turn(plies).map_or_else(|| best_capture(position) == 0, is_quiet)
    };
    let moves: Vec<_> = played.iter().chain(line.moves()).copied().collect();
    let rest =
        |plies| Rest { plies, trade: Trade::of(&moves[..played.iter().len() + plies], owed) };
    (1..=line.moves().len()).filter(is_at_rest).map(rest).collect()
}

/// The first point of `line` at which the mover has won, or with a `sign` of -1 lost, a piece or about
/// as much as he ever does. It must come by force, and the rest of the line must leave it so.
fn lasting(line: &Combination, rests: &[Rest], sign: i32) -> Option<Rest> {
    let size = |rest: &Rest| sign * rest.trade.gain();
    let is_forcing = |rest: &&Rest| {
        let turns = line.attackers_plies().take_while(|&ply| ply < rest.plies);
        let quiet = turns.filter(|&ply| line.turn(ply).is_some_and(is_quiet)).count();
        rest.plies <= SIMPLE_PLIES && quiet <= QUIET_MOVES[usize::from(size(rest) > 1)]
    };
    let most = rests.iter().filter(is_forcing).map(size).max()?;
    let enough = if most <= 2 { most.max(1) } else { (most - 1).min(value(Role::Knight)) };
    let first = rests.iter().position(|rest| is_forcing(&rest) && size(rest) >= enough)?;
    let least = (size(&rests[first]) - 1).max(1);
    rests[first..].iter().all(|rest| size(rest) >= least).then_some(rests[first])
}

fn is_quiet(turn: Turn) -> bool {
    !(turn.played.is_capture() || turn.played.is_promotion() || turn.after.is_check())
}
