//! Judges a game's moves and players from the searches of its positions.

mod groups;
mod scale;

pub use plygrid_model::Verdict;
use plygrid_model::{Basis, Candidate, Ownership, Reused, Statistics, Tally};

pub use self::groups::{GroupChange, Outlook};
pub use self::scale::{is_equally_good, severity};
use crate::{Board, Colour, Move, Position};

/// How many of the moves that a search weighed are kept.
const CANDIDATES: usize = 5;
/// A candidate's figures count once it has so many visits, and a tenth of the best move's.
const FEWEST_VISITS: u64 = 10;

/// From Black's view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Eval {
    /// From 0 to 1, with a draw as half a win.
    pub win: f64,
    /// In points, after komi.
    pub lead: f64,
}

impl Eval {
    /// What `mover` loses if it becomes `after`: points of win percentage, and points on the board.
    pub fn losses(self, after: Self, mover: Colour) -> [f64; 2] {
        let drop = |before: f64, after: f64| {
            round((f64::from(mover.sign()) * (before - after)).max(0.0), 10.0)
        };
        [drop(100.0 * self.win, 100.0 * after.win), drop(self.lead, after.lead)]
    }
}

impl From<Tally> for Eval {
    fn from(for_black: Tally) -> Self {
        let lead = for_black.mean_lead();
        Self { win: round(for_black.value(), 1e4), lead: round(lead, 10.0) }
    }
}

/// A move that a search weighed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub play: Move,
    /// After it.
    pub eval: Eval,
    pub playouts: u64,
}

/// What a search says about a position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    pub eval: Eval,
    /// The best line.
    pub pv: Vec<Move>,
    /// How far `eval.win` may be off.
    pub noise: f64,
    /// The best few moves, best first.
    pub candidates: Vec<Choice>,
    pub ownership: Ownership,
}

impl Assessment {
    /// By the most visited move. `None` if there is none, or its line does not consist of moves.
    pub fn of(found: &Statistics, turn: Colour, basis: Basis) -> Option<Self> {
        let mut ranked: Vec<_> = found.candidates.iter().collect();
        ranked.sort_by(|one, other| one.by_merit(other));
        let for_black = |tally: Tally| if turn == Colour::Black { tally } else { -tally };
        let choice = |Candidate { pv, tally }: &Candidate| {
            let play = Move::from_name(pv.first()?.as_str())?;
            Some(Choice { play, eval: for_black(*tally).into(), playouts: tally.playouts })
        };
        let Candidate { pv, tally } = *ranked.first()?;
        let tally = for_black(*tally);
        Some(Self {
            eval: tally.into(),
            pv: pv.iter().map(|text| Move::from_name(text.as_str())).collect::<Option<_>>()?,
            noise: scale::noise(basis, tally.value(), tally.playouts),
            candidates: ranked.into_iter().filter_map(choice).take(CANDIDATES).collect(),
            ownership: found.ownership.clone(),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct MoveReview {
    pub colour: Colour,
    pub played: Move,
    pub before: Eval,
    /// After the move.
    pub eval: Eval,
    /// The best line before the move.
    pub pv: Vec<Move>,
    /// What the move cost its player, in points of win percentage. The best move costs nothing.
    pub loss: f64,
    /// The same in points on the board.
    pub lead_loss: f64,
    /// For as much of either loss as the search's noise cannot explain.
    pub verdict: Option<Verdict>,
    /// Whether more playouts could well give a harsher verdict.
    pub uncertain: bool,
    /// The best few moves in its place, best first. Older stored reviews have none.
    pub candidates: Vec<Choice>,
    /// After the move. Only a network gives it.
    pub ownership: Ownership,
    /// For a verdict, the groups that fare otherwise than after the best move.
    pub groups: Vec<GroupChange>,
}

impl MoveReview {
    /// Of a move by the side to move on `board`.
    pub(crate) fn new(
        board: &Board,
        played: Move,
        [from, to]: [&Assessment; 2],
        basis: Basis,
    ) -> Self {
        let colour = board.turn();
        let is_judged = from.pv.first() != Some(&played);
        let [loss, lead_loss] =
            if is_judged { from.eval.losses(to.eval, colour) } else { [0.0; 2] };
        let noise = 100.0 * from.noise.hypot(to.noise);
        let (verdict, uncertain) =
            scale::verdict(basis, [loss, lead_loss], [noise, scale::points_noise(&to.ownership)]);
        let groups = verdict.map(|_| groups::changes(board, &from.ownership, &to.ownership));
        Self {
            colour,
            played,
            before: from.eval,
            eval: to.eval,
            pv: from.pv.clone(),
            loss,
            lead_loss,
            verdict,
            uncertain,
            candidates: from.candidates.clone(),
            ownership: to.ownership.clone(),
            groups: groups.unwrap_or_default(),
        }
    }

    /// The engine's choice, and then the other candidates that are as good.
    pub fn best_moves(&self, basis: Basis) -> impl Iterator<Item = Move> {
        let is_equal = move |other: &&Choice| {
            let best = &self.candidates[0];
            other.playouts >= FEWEST_VISITS.max(best.playouts / 10)
                && is_equally_good(basis, best.eval.losses(other.eval, self.colour))
        };
        let equal = self.candidates.iter().skip(1).filter(is_equal).map(|choice| choice.play);
        self.pv.first().copied().into_iter().chain(equal)
    }

    /// What became of its groups, in sentences.
    pub fn reason(&self) -> Option<String> {
        let sentences: Vec<_> = self.groups.iter().map(ToString::to_string).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

/// One player's figures. The means are `None` without a reviewed move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerReview {
    /// In percent.
    pub accuracy: Option<f64>,
    pub mean_lead_loss: Option<f64>,
    pub inaccuracy: u32,
    pub mistake: u32,
    pub blunder: u32,
}

/// The analysis of a game's main line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// How many moves at the start of the game come before `moves`.
    pub skipped: usize,
    pub moves: Vec<MoveReview>,
    /// Of a game without moves, its start and the best line from there.
    pub position: Option<(Eval, Vec<Move>)>,
    pub reused: Reused,
    /// What the verdicts and the accuracy rest on.
    pub basis: Basis,
}

impl Review {
    /// `assessments` are of [`Position::reviewed`], from the move after `skipped` on.
    pub fn new(game: &Position, skipped: usize, assessments: &[Assessment], basis: Basis) -> Self {
        let mut pairs = game.reviewed(skipped..usize::MAX).zip(assessments.windows(2));
        let judge = |(ply, &(_, played))| {
            let (before, pair) = pairs.next()?;
            // What set stones change is no move's doing.
            if !game.edits_after(ply + 1).is_empty() {
                pairs.next();
            }
            Some(MoveReview::new(before.board(), played, [&pair[0], &pair[1]], basis))
        };
        let moves = game.moves().iter().enumerate().skip(skipped).map_while(judge).collect();
        let alone = assessments.first().filter(|_| game.moves().is_empty());
        let position = alone.map(|start| (start.eval, start.pv.clone()));
        Self { skipped, moves, position, reused: Reused::default(), basis }
    }

    /// Whether it has the moves and the board of `game`.
    pub fn is_of(&self, game: &Position) -> bool {
        let Some(played) = game.moves().get(self.skipped..) else { return false };
        let points = game.board().points().count();
        let fits = |(reviewed, &played): (&MoveReview, _)| {
            (reviewed.colour, reviewed.played) == played
                && [0, points].contains(&reviewed.ownership.shares().len())
        };
        self.moves.len() <= played.len() && self.moves.iter().zip(played).all(fits)
    }

    pub fn player(&self, colour: Colour) -> PlayerReview {
        let own: Vec<_> = self.moves.iter().filter(|m| m.colour == colour).collect();
        let mean = |of: &dyn Fn(&MoveReview) -> f64| {
            let sum: f64 = own.iter().map(|m| of(m)).sum();
            (!own.is_empty()).then(|| round(sum / own.len() as f64, 10.0))
        };
        let count = |verdict| own.iter().filter(|m| m.verdict == Some(verdict)).count() as u32;
        PlayerReview {
            accuracy: mean(&|m| scale::accuracy(self.basis, m.loss, m.lead_loss)),
            mean_lead_loss: mean(&|m| m.lead_loss),
            inaccuracy: count(Verdict::Inaccuracy),
            mistake: count(Verdict::Mistake),
            blunder: count(Verdict::Blunder),
        }
    }
}

/// Adding zero turns -0 into 0.
fn round(value: f64, steps: f64) -> f64 {
    (value * steps).round() / steps + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(colour: Colour, played: &str, wins: [f64; 2], playouts: u64) -> MoveReview {
        let pv = vec![Move::from_name("E5").unwrap()];
        let [from, to] = wins.map(|win| Assessment {
            eval: Eval { win, lead: 20.0 * win },
            pv: pv.clone(),
            noise: scale::noise(Basis::Playouts, win, playouts),
            ..Assessment::default()
        });
        let mut board = Board::new(9, 9).unwrap();
        board.set_turn(colour);
        MoveReview::new(&board, Move::from_name(played).unwrap(), [&from, &to], Basis::Playouts)
    }

    #[test]
    fn a_loss_is_the_movers_and_the_best_move_has_none() {
        let bad = judged(Colour::White, "A1", [0.4, 0.7], 5000);
        assert_eq!((bad.loss, bad.lead_loss, bad.verdict), (30.0, 6.0, Some(Verdict::Blunder)));
        for good in [(Colour::Black, "A1"), (Colour::White, "E5")] {
            let good = judged(good.0, good.1, [0.4, 0.7], 5000);
            assert_eq!((good.loss, good.verdict, good.uncertain), (0.0, None, false));
        }
    }

    #[test]
    fn a_verdict_needs_more_than_noise() {
        let verdicts = [400, 4000, 50_000].map(|playouts| {
            let judged = judged(Colour::Black, "A1", [0.56, 0.44], playouts);
            (judged.verdict, judged.uncertain)
        });
        let expected =
            [(None, true), (Some(Verdict::Inaccuracy), true), (Some(Verdict::Mistake), false)];
        assert_eq!(verdicts, expected);
    }

    #[test]
    fn the_most_visited_move_speaks_for_a_position_from_blacks_view() {
        let candidate = |name: &str, playouts, wins, lead| Candidate {
            pv: vec![name.parse().unwrap()],
            tally: Tally { playouts, wins, draws: 0.0, lead },
        };
        let candidates = vec![candidate("A1", 2, 2.0, 9.0), candidate("C3", 100, 75.0, 250.0)];
        let found = Statistics::new(candidates);
        let Assessment { eval, pv, candidates, .. } =
            Assessment::of(&found, Colour::White, Basis::Playouts).unwrap();
        assert_eq!((eval, pv[0].to_string()), (Eval { win: 0.25, lead: -2.5 }, "C3".to_owned()));
        let told = candidates.iter().map(|c| format!("{} {} {}", c.play, c.eval.lead, c.playouts));
        assert_eq!(told.collect::<Vec<_>>(), ["C3 -2.5 100", "A1 -4.5 2"]);
    }
}
