//! The worst mistakes of any number of games.

use plygrid_records::Mistake;

const LISTED: usize = 50;
/// One wild game is not to fill the list.
const FROM_ONE_GAME: usize = 3;

#[derive(Default)]
pub(super) struct Worst {
    /// The worst of each game's worst few.
    leading: Vec<Mistake>,
    /// The worst of the others, for the places that `leading` leaves free.
    spare: Vec<Mistake>,
}

impl Worst {
    pub fn add(&mut self, mut of_game: Vec<Mistake>) {
        sort(&mut of_game);
        let others = of_game.split_off(of_game.len().min(FROM_ONE_GAME));
        for (list, more) in [(&mut self.leading, of_game), (&mut self.spare, others)] {
            list.extend(more);
            sort(list);
            list.truncate(LISTED);
        }
    }

    /// Whether the list, as it is now, has a mistake of this game. A spare one gets a place only
    /// while no leading one has lost its own.
    pub fn has_game(&self, index: u64) -> bool {
        self.leading.iter().any(|mistake| mistake.index == index)
    }

    /// Worst first.
    pub fn into_list(self) -> Vec<Mistake> {
        let mut list: Vec<_> = self.leading.into_iter().chain(self.spare).take(LISTED).collect();
        sort(&mut list);
        list
    }
}

fn sort(mistakes: &mut [Mistake]) {
    let place = |mistake: &Mistake| (mistake.index, mistake.ply);
    mistakes.sort_by(|one, other| {
        other.severity.total_cmp(&one.severity).then(place(one).cmp(&place(other)))
    });
}

#[cfg(test)]
mod tests {
    use plygrid_model::{Side, Verdict};

    use super::*;

    /// The game and the loss of each listed mistake.
    fn listed(games: &[&[f64]]) -> Vec<(u64, f64)> {
        let mut worst = Worst::default();
        for (index, losses) in (0..).zip(games) {
            let blunder = |(ply, &loss)| Mistake {
                index,
                ply,
                number: 1,
                side: Side::Black,
                played: "pass".to_owned(),
                best: None,
                loss,
                lead_loss: None,
                severity: loss,
                verdict: Verdict::Blunder,
            };
            worst.add((1..).zip(*losses).map(blunder).collect());
        }
        worst.into_list().iter().map(|mistake| (mistake.index, mistake.loss)).collect()
    }

    #[test]
    fn a_wild_game_gets_only_the_places_that_others_leave() {
        let wild: &[f64] = &[60.0, 90.0, 70.0, 80.0, 50.0];
        let with = |others| listed(&[vec![wild], vec![&[20.0][..]; others]].concat());
        let top = [(0, 90.0), (0, 80.0), (0, 70.0), (0, 60.0), (0, 50.0)];
        assert_eq!(with(0), top);
        assert_eq!(with(46)[3..5], [(0, 60.0), (1, 20.0)]);
        let full = with(99);
        assert_eq!((&full[..3], full[3], &full[49..]), (&top[..3], (1, 20.0), &[(47, 20.0)][..]));
    }
}
