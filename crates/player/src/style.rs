//! Ways to choose a move: what each asks an engine, and what it makes of the answer.

use fastrand::Rng;
use plygrid_chess::Book;
use plygrid_model::{Candidate, Line, Score};
use serde::Deserialize;
use shakmaty::{Chess, Move, Position};
use utoipa::ToSchema;

/// How many of the best moves `varied` weighs.
const VARIED_CHOICES: usize = 4;
/// How many centipawns a move may give away and still be nearly equal to the best.
const NEARLY_EQUAL: i32 = 25;
/// The same in Go: points, and the share of the games that are won.
const NEARLY_EQUAL_LEAD: f64 = 1.0;
const NEARLY_EQUAL_VALUE: f64 = 0.05;
/// A move with under a tenth of the best one's visits has hardly been judged.
const VISITS_RATIO: u64 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    #[default]
    Best,
    /// Any of the moves that are nearly as good as the best.
    Varied,
    Worst,
    /// The best of the moves whose piece travels farthest in a straight line.
    Longest,
}

impl Style {
    pub const ALL: [Self; 4] = [Self::Best, Self::Varied, Self::Worst, Self::Longest];

    pub fn name(self) -> &'static str {
        match self {
            Self::Best => "best",
            Self::Varied => "varied",
            Self::Worst => "worst",
            Self::Longest => "longest",
        }
    }

    /// The moves to search.
    pub fn candidates(self, position: &Chess) -> Vec<Move> {
        let mut moves = position.legal_moves().to_vec();
        if self == Self::Longest {
            let farthest = moves.iter().map(|&m| squared_distance(m)).max();
            moves.retain(|&m| Some(squared_distance(m)) == farthest);
        }
        moves
    }

    /// How many of the best candidates to score, at most.
    pub fn lines(self) -> usize {
        match self {
            Self::Best | Self::Longest => 1,
            Self::Varied => VARIED_CHOICES,
            Self::Worst => usize::MAX,
        }
    }

    /// The line to play. The order of `lines` makes no difference.
    pub fn choose<'a>(self, lines: &'a [Line], rng: &mut Rng) -> Option<&'a Line> {
        let mut ranked: Vec<&Line> = lines.iter().collect();
        ranked.sort_by_key(|line| (-line.score, line.root_move()));
        let best = *ranked.first()?;
        match self {
            Self::Best | Self::Longest => Some(best),
            Self::Worst => ranked.pop(),
            Self::Varied => {
                let equals = ranked.into_iter().filter(|line| nearly_equal(best.score, line.score));
                draw(&equals.map(|line| (line, 1)).collect::<Vec<_>>(), rng)
            }
        }
    }

    /// The same for the moves that a tree search has tried, which are sorted best first.
    pub fn choose_tried<'a>(self, tried: &'a [Candidate], rng: &mut Rng) -> Option<&'a Candidate> {
        let best = tried.first()?;
        match self {
            Self::Best | Self::Longest => Some(best),
            Self::Worst => {
                tried.iter().min_by(|a, b| a.tally.mean_lead().total_cmp(&b.tally.mean_lead()))
            }
            Self::Varied => {
                let equals =
                    tried.iter().take(VARIED_CHOICES).filter(|Candidate { tally, .. }| {
                        tally.playouts.saturating_mul(VISITS_RATIO) >= best.tally.playouts
                            && best.tally.mean_lead() - tally.mean_lead() <= NEARLY_EQUAL_LEAD
                            && best.tally.value() - tally.value() <= NEARLY_EQUAL_VALUE
                    });
                draw(&equals.map(|equal| (equal, 1)).collect::<Vec<_>>(), rng).or(Some(best))
            }
        }
    }
}

/// One of the book's moves, as often as its weight says. `only` restricts them unless it is empty.
pub fn from_book(book: &Book, position: &Chess, only: &[Move], rng: &mut Rng) -> Option<Move> {
    let mut moves = book.moves(position);
    moves.retain(|(m, _)| only.is_empty() || only.contains(m));
    draw(&moves, rng)
}

/// Draws from a `u64`, so that a seed means the same on every platform.
fn draw<T: Copy>(weighted: &[(T, u16)], rng: &mut Rng) -> Option<T> {
    let total: u64 = weighted.iter().map(|&(_, weight)| u64::from(weight)).sum();
    let (ticket, mut sum) = ((total > 0).then(|| rng.u64(..total))?, 0);
    weighted.iter().find_map(|&(item, weight)| {
        sum += u64::from(weight);
        (ticket < sum).then_some(item)
    })
}

/// A proven win is pursued by the shortest way, or it might never end.
fn nearly_equal(best: Score, other: Score) -> bool {
    match (best, other) {
        (Score::Cp(a), Score::Cp(b)) if !best.is_tablebase() => a.saturating_sub(b) <= NEARLY_EQUAL,
        _ => best == other,
    }
}

/// In castling it is the king's way that counts.
fn squared_distance(m: Move) -> i32 {
    let from = m.from().unwrap_or(m.to());
    let file = m.castling_side().map_or(m.to().file(), |side| side.king_to_file());
    (file - from.file()).pow(2) + (m.to().rank() - from.rank()).pow(2)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use plygrid_chess::{move_text, parse_any_fen};
    use plygrid_model::Score::{Cp, Mate, Mated};

    use super::*;

    /// The files of the pawns that `style` ever moves, when pushing them scores `scores`.
    fn choices(style: Style, scores: &[Score]) -> String {
        let line =
            |(file, &score)| Line::new(score, vec![format!("{file}2{file}3").parse().unwrap()]);
        let mut lines: Vec<_> = ('a'..).zip(scores).map(line).collect();
        let mut rng = Rng::with_seed(1);
        let choose = |_| {
            rng.shuffle(&mut lines);
            style.choose(&lines, &mut rng).unwrap().root_move().as_str()[..1].to_owned()
        };
        (0..100).map(choose).collect::<BTreeSet<_>>().into_iter().collect()
    }

    #[test]
    fn varied_plays_all_the_nearly_equal_moves_and_no_other() {
        assert_eq!(choices(Style::Varied, &[Cp(30), Cp(20), Cp(5), Cp(4)]), "abc");
        assert_eq!(choices(Style::Varied, &[Mate(2), Mate(2), Mate(3), Cp(900)]), "ab");
        assert_eq!(choices(Style::Varied, &[3, 5].map(Score::tablebase_win)), "a");
    }

    #[test]
    fn worst_walks_into_the_fastest_mate_whatever_the_order_of_ties() {
        assert_eq!(choices(Style::Worst, &[Mated(1), Mated(1), Mated(2), Cp(-900)]), "b");
    }

    #[test]
    fn in_go_varied_keeps_to_well_visited_equals_and_worst_takes_the_lowest_lead() {
        let tried = [
            ("A1", 100, 0.6, 3.0),
            ("B1", 40, 0.58, 2.5),
            ("C1", 30, 0.59, 1.0),
            ("D1", 2, 0.7, 5.0),
        ]
        .map(|(point, playouts, value, lead)| {
            let (wins, lead) = (value * playouts as f64, lead * playouts as f64);
            let tally = plygrid_model::Tally { playouts, wins, draws: 0.0, lead };
            Candidate { pv: vec![point.parse().unwrap()], tally }
        });
        let mut rng = Rng::with_seed(1);
        let chosen = [Style::Best, Style::Varied, Style::Worst].map(|style| {
            let choose = |_| style.choose_tried(&tried, &mut rng).unwrap().pv[0].to_string();
            String::from_iter((0..100).map(choose).collect::<BTreeSet<_>>())
        });
        assert_eq!(chosen, ["A1", "A1B1", "C1"]);
    }

    #[test]
    fn longest_measures_with_a_ruler_and_follows_the_king_in_castling() {
        for (fen, farthest) in [
            ("k7/8/8/8/8/8/P7/KN6 w - -", "b1a3 b1c3 b1d2"),
            ("k7/8/8/8/8/8/P7/R3K3 w Q -", "a1d1"),
        ] {
            let moves = Style::Longest.candidates(&parse_any_fen(fen).unwrap());
            let mut moves: Vec<_> = moves.into_iter().map(|m| move_text(m).to_string()).collect();
            moves.sort();
            assert_eq!(moves.join(" "), farthest);
        }
    }

    #[test]
    fn a_draw_follows_the_weights() {
        let mut rng = Rng::with_seed(1);
        let heavy = (0..4000).filter(|_| draw(&[(false, 1), (true, 3)], &mut rng).unwrap());
        assert!((2900..3100).contains(&heavy.count()));
        assert_eq!(draw(&[((), 0)], &mut rng), None);
    }
}
