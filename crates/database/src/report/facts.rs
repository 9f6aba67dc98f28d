//! What one game says of the player.

use plygrid_chess::review::{MoveReview, Review, move_accuracy};
use plygrid_chess::tactics::Theme;
use plygrid_chess::{Mainline, Phase, Ply, numbered, resolve, side_to_move};
use plygrid_model::Side;
use plygrid_records::{Date, Game, Record, Speed};
use shakmaty::Chess;

use super::noise::Mean;
use super::{Games, RepeatedMistake};
use crate::openings::{Edge, Scope, Walk};

/// From this many centipawns on, a side stands to win.
const ADVANTAGE: i32 = 200;
/// The spans of time left, each with the seconds below which it lies.
pub(super) const CLOCKS: [(&str, f64); 6] = [
    ("under 10 s", 10.0),
    ("10 to 30 s", 30.0),
    ("30 to 60 s", 60.0),
    ("1 to 3 min", 180.0),
    ("3 to 10 min", 600.0),
    ("over 10 min", f64::INFINITY),
];
const LONGEST_TEXT: usize = 100;

/// The moves that are made in one phase, or with so much time left.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stretch {
    /// The player's first, from 1.
    pub first_ply: Option<usize>,
    /// The accuracy of the evaluated moves: the player's, and the opponent's.
    pub own: Mean,
    pub theirs: Mean,
}

/// A theme that an error of the player's has missed or allowed.
#[derive(Debug)]
pub(super) struct Lapse {
    pub is_missed: bool,
    pub theme: Theme,
    pub ply: usize,
    pub loss: f64,
}

#[derive(Debug)]
pub(super) struct Facts {
    pub index: u64,
    pub side: Side,
    pub points: Option<f64>,
    /// By how much the opponent's rating is higher.
    pub rating_gap: Option<f64>,
    pub date: Option<Date>,
    pub speed: Option<Speed>,
    pub opening: String,
    /// The player's and the opponent's.
    pub accuracy: [Option<f64>; 2],
    pub phases: [Stretch; 3],
    pub clocks: [Stretch; CLOCKS.len()],
    /// The first ply after which the player stood to win, and to lose.
    pub ahead_at: Option<usize>,
    pub behind_at: Option<usize>,
    pub lapses: Vec<Lapse>,
    /// The player's moves with a verdict, each with its ply.
    pub errors: Vec<(Edge, usize, RepeatedMistake)>,
    pub walk: Walk,
    pub game: Game,
    pub review: Option<Review>,
}

/// The part of the player's openings that a report shows.
pub(super) fn scope(side: Side) -> Scope {
    Scope { line: Mainline::new(Chess::default()), depth: 16, min_games: 2, player: Some(side) }
}

/// The value of a tag, unless it only says that it is not known.
pub(super) fn known(game: &Game, tag: &str) -> Option<String> {
    let value = format!("{:.LONGEST_TEXT$}", game.tag(tag)?.trim());
    (!matches!(value.as_str(), "" | "?" | "-")).then_some(value)
}

impl Facts {
    pub fn new(record: &Record, game: Game, side: Side) -> Option<Self> {
        let pgn = game.pgn()?;
        let (line, review, clocks) =
            (pgn.mainline(), pgn.recorded_review(), Vec::from_iter(pgn.clocks()));
        let ratings = game.ratings().map(|rating| rating.map(f64::from));
        let accuracy = |side| {
            let review = review.as_ref()?;
            if side == Side::White { review.white.accuracy } else { review.black.accuracy }
        };
        let mut facts = Self {
            index: record.mark.index,
            side,
            points: game.result().map(|result| result.points(side)),
            rating_gap: ratings[!side as usize].zip(ratings[side as usize]).map(|(a, b)| a - b),
            date: game.date(),
            speed: Speed::of(&*game),
            opening: opening(&game, &line),
            accuracy: [side, !side].map(accuracy),
            phases: Default::default(),
            clocks: Default::default(),
            ahead_at: None,
            behind_at: None,
            lapses: Vec::new(),
            errors: Vec::new(),
            walk: Walk::new(&*game, &line, review.as_ref(), &scope(side)),
            game,
            review: None,
        };
        let plies = line.positions().zip(line.plies()).zip(Phase::of_positions(&line)).zip(clocks);
        for (at, (((position, &played), phase), clock)) in plies.enumerate() {
            let reviewed = review.as_ref().and_then(|it| it.moves.get(at.checked_sub(it.skipped)?));
            // PGN has no evaluation before the first move.
            let is_first = review.as_ref().is_some_and(|review| review.skipped == at);
            let rated = reviewed.filter(|it| it.eval.is_some() && !is_first && played != Ply::Pass);
            let is_own = side_to_move(&position) == side;
            let span = clock.and_then(|left| CLOCKS.iter().position(|span| left < span.1));
            let by_clock = span.map(|span| &mut facts.clocks[span]);
            for stretch in by_clock.into_iter().chain([&mut facts.phases[phase as usize]]) {
                stretch.first_ply = stretch.first_ply.or(is_own.then_some(at + 1));
                let mean = if is_own { &mut stretch.own } else { &mut stretch.theirs };
                rated.into_iter().for_each(|it| mean.note(move_accuracy(it.loss)));
            }
            if let Some(reviewed) = reviewed {
                facts.note(&position, played, at + 1, reviewed);
            }
        }
        Some(Self { review, ..facts })
    }

    fn note(&mut self, position: &Chess, played: Ply, ply: usize, reviewed: &MoveReview) {
        let standing = reviewed.eval.map_or(0, |eval| eval.seen_by(self.side).clamped());
        self.ahead_at = self.ahead_at.or((standing >= ADVANTAGE).then_some(ply));
        self.behind_at = self.behind_at.or((standing <= -ADVANTAGE).then_some(ply));
        let is_error = reviewed.verdict.is_some() && side_to_move(position) == self.side;
        let Some(played) = played.as_move().filter(|_| is_error) else { return };
        if let Some(reason) = &reviewed.reason {
            let (is_missed, loss) = (reason.is_missed_chance(), reviewed.loss);
            let lapse = |&theme| Lapse { is_missed, theme, ply, loss };
            self.lapses.extend(reason.themes.iter().map(lapse));
        }
        let better = reviewed.pv.first().and_then(|&best| resolve(position, best).ok());
        let mistake = RepeatedMistake {
            fen: reviewed.fen_before.clone(),
            side: self.side,
            r#move: numbered(position, &[played]),
            uci: reviewed.uci.to_string(),
            better: better.map(|better| Ply::Move(better).san(position)),
            better_uci: reviewed.pv.first().map(ToString::to_string),
            loss: reviewed.loss,
            games: Games::default(),
        };
        let edge = Edge::new(position, Some(played));
        if self.errors.iter().all(|earlier| earlier.0 != edge) {
            self.errors.push((edge, ply, mistake));
        }
    }
}

/// The family of the tag `Opening`, or else the game's first moves, which say more than a code.
fn opening(game: &Game, line: &Mainline) -> String {
    if let Some(name) = known(game, "Opening") {
        return name.split([':', ',']).next().unwrap_or_default().trim().to_owned();
    }
    let moves = Vec::from_iter(line.plies().iter().take(3).map_while(|ply| ply.as_move()));
    match moves[..] {
        _ if line.mode().is_chess960() => "Chess960".to_owned(),
        _ if *line.start() != Chess::default() => "From a position".to_owned(),
        [] => "No moves".to_owned(),
        _ => numbered(line.start(), &moves),
    }
}
