//! Corrects each position's score by what the searches of its neighbours found.
//!
//! Where the move played was the engine's own choice, or turned out better than that, the positions
//! before and after it are worth the same, and their searches are two opinions on one question. Each
//! score becomes the mean of all opinions on it, weighted by their nodes. A move that loses something
//! links nothing, so that no loss is smoothed away.

use plygrid_model::{Curve, Line, Score};
use shakmaty::Move;

use super::{Assessment, Sequel};
use crate::{Ply, move_text};

/// Opinions count from so many plies away.
const REACH: usize = 3;
/// In percent, how much an opinion counts across a move: towards the position before it, and towards
/// the one after. Both go by the move's seeming loss, in tenths of a point of win percentage. A large
/// gain is a discovery that the earlier search has missed. Otherwise that one knows more, as it had
/// the later one's hash.
const FIRST_CHOICE: [Curve; 2] = [
    Curve(&[(-150, 350), (-40, 100), (0, 35), (40, 25), (150, 40)]),
    Curve(&[(-150, 20), (-40, 130), (0, 150), (40, 150), (150, 80)]),
];
const OTHER_MOVE: [Curve; 2] = [
    Curve(&[(-150, 600), (-40, 140), (-10, 100), (0, 8), (80, 0)]),
    Curve(&[(-150, 5), (-40, 50), (-10, 100), (0, 4), (80, 0)]),
];
/// Each further ply away leaves this much of an opinion, from later and from earlier positions.
const FADING: [f64; 2] = [0.8, 0.55];
/// A move that gains this much on the engine's choice, in the same tenths, takes its place.
const DISCOVERY: i32 = 50;
/// The engine's own choice must gain this much for the later search to replace the earlier one.
const REVELATION: i32 = 120;
/// Of a position's two searches, the earlier counts for this percentage, up to so many centipawns
/// from the later.
const EARLIER_SEARCH: (i32, i32) = (30, 100);
/// How many plies of the game can bear out a move that the engine dislikes.
const SEQUEL: usize = 5;
/// Scores beyond this are no estimates to average.
const DECIDED: i32 = 1500;

/// `assessments` are of consecutive positions, and `plies` lead on from them. A position that is
/// `None` had one legal move, and is filled in from the next.
pub fn look_back(assessments: &mut [Option<Assessment>], plies: &[Ply]) {
    for (index, &ply) in plies.iter().enumerate().rev() {
        if let (Ply::Move(played), [this, Some(next), ..]) = (ply, &mut assessments[index..]) {
            let pv = [&[move_text(played)], next.pv.as_slice()].concat();
            let line = Line { score: next.score.before_move(), pv, wdl: next.wdl.map(|wdl| -wdl) };
            match this {
                Some(own) if is_outdone(own, &line) => own.prefer(line, next),
                Some(_) => {}
                None => *this = Some(Assessment::forced(line, next)),
            }
        }
    }
    for (index, &ply) in plies.iter().enumerate() {
        if let (Ply::Move(played), [Some(this), Some(next), ..]) = (ply, &mut assessments[index..])
        {
            next.inherit_mate(this, played);
        }
    }
    let scores: Vec<_> = (0..assessments.len()).map(|at| pooled(assessments, plies, at)).collect();
    for (assessment, score) in assessments.iter_mut().zip(scores) {
        if let (Some(assessment), Some(score)) = (assessment, score) {
            assessment.score = score;
        }
    }
    for (index, &ply) in plies.iter().enumerate() {
        if let [Some(this), later @ ..] = &mut assessments[index..] {
            this.sequel = sequel(this, ply, later);
        }
    }
}

fn sequel(own: &Assessment, played: Ply, later: &[Option<Assessment>]) -> Option<Sequel> {
    let scores = later.iter().flatten().take(SEQUEL).map(|it| it.score).enumerate();
    let worst = scores.map(|(index, it)| if index.is_multiple_of(2) { -it } else { it }).min()?;
    Some(Sequel {
        follows_the_line: own.pv.first().copied() == played.as_move().map(move_text),
        worst,
    })
}

/// Whether the `played` line is so much better than the engine's that it takes its place. A proof is
/// not an opinion: a position is worth at least what the move played is.
fn is_outdone(own: &Assessment, played: &Line) -> bool {
    let is_proof = played.score > own.score && played.score.is_proven();
    let margin = if own.pv.first() == played.pv.first() { REVELATION } else { DISCOVERY };
    !own.pv.is_empty()
        && !own.score.is_tablebase()
        && (is_proof || played.score.lead_over(own.score) >= margin)
}

impl Assessment {
    fn forced(line: Line, next: &Self) -> Self {
        let lines = Vec::from_iter((!next.lines.is_empty()).then(|| line.clone()));
        let Line { score, pv, wdl } = line;
        let opinions = [1, 0].map(|side| next.opinions[side].before_move());
        Self { wdl, lines, search: next.search, opinions, is_forced: true, ..Self::new(score, pv) }
    }

    /// Makes the `played` line, which goes on with `next`, the best one.
    fn prefer(&mut self, played: Line, next: &Self) {
        if self.pv.first() != played.pv.first() {
            self.rival = Some(self.score);
        }
        self.search = next.search.or(self.search);
        self.lead_with(played);
    }

    /// Takes over a mate that the search `before` it has found down the move that was `played`.
    fn inherit_mate(&mut self, before: &Self, played: Move) {
        let score = match before.score {
            Score::Mate(moves) => Score::Mated(moves.saturating_sub(1)),
            Score::Mated(moves) => Score::Mate(moves),
            Score::Cp(_) => return,
        };
        if let [first, pv @ ..] = &before.pv[..]
            && *first == move_text(played)
            && !(pv.is_empty() || self.pv.is_empty() || self.score.is_proven())
        {
            self.lead_with(Line { score, pv: pv.to_vec(), wdl: before.wdl.map(|wdl| -wdl) });
            self.search = before.search;
        }
    }

    fn lead_with(&mut self, best: Line) {
        let count = self.lines.len();
        self.lines.retain(|line| line.root_move() != best.root_move());
        self.lines.insert(0, best.clone());
        self.lines.truncate(count);
        self.opinions = [best.score; 2];
        (self.score, self.pv, self.wdl) = (best.score, best.pv, best.wdl);
    }

    /// The centipawns that its own searches give, and the nodes behind them.
    fn opinion(&self) -> Option<(i32, f64)> {
        let cp = self.score.estimate().filter(|cp| cp.abs() < DECIDED)?;
        let (_, nodes) = self.search?;
        let (percent, most) = EARLIER_SEARCH;
        let doubt: i32 =
            self.opinions.iter().filter_map(|it| it.estimate()).map(|it| it - cp).sum();
        let cp = cp + doubt.clamp(-most, most) * percent / 100;
        Some((cp, if self.is_forced { 0.0 } else { nodes.0.max(1) as f64 }))
    }
}

/// The weighted mean of the opinions on the position at `index`, if it has one of its own.
fn pooled(assessments: &[Option<Assessment>], plies: &[Ply], index: usize) -> Option<Score> {
    let at = |index: usize| assessments.get(index)?.as_ref();
    // A forced move changes nothing, so both of its positions get the later one's score.
    let forced = (index..).take_while(|&it| at(it).is_some_and(|it| it.is_forced)).count();
    let (sign, index) = (if forced.is_multiple_of(2) { 1 } else { -1 }, index + forced);
    let (own, nodes) = at(index)?.opinion()?;
    let (mut sum, mut weights) = (f64::from(own) * nodes, nodes);
    for (direction, step) in [1, -1].into_iter().enumerate() {
        let (mut near, mut link, mut view) = (index, 1.0, 1.0);
        for _ in 0..REACH {
            let far = near.wrapping_add_signed(step);
            let Some((cp, nodes)) = at(far).and_then(Assessment::opinion) else { break };
            let first = near.min(far);
            link *= strength(at(first)?, plies[first], at(first + 1)?, direction);
            view = -view;
            sum += view * f64::from(cp) * nodes * link;
            weights += nodes * link;
            (near, link) = (far, link * if nodes > 0.0 { FADING[direction] } else { 1.0 });
        }
    }
    Some(Score::Cp(sign * (sum / weights).round() as i32))
}

/// How much an opinion counts across the move `played`, in one of the two directions.
fn strength(before: &Assessment, played: Ply, after: &Assessment, direction: usize) -> f64 {
    let curves = match played {
        Ply::Pass => return 0.0,
        _ if before.is_forced => return 1.0,
        Ply::Move(m) if before.pv.first() == Some(&move_text(m)) => FIRST_CHOICE,
        Ply::Move(_) => OTHER_MOVE,
    };
    f64::from(curves[direction].at(before.score.lead_over(-after.score))) / 100.0
}
