//! Sorts the games into their groups.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io;

use plygrid_chess::Phase;
use plygrid_chess::tactics::Theme;
use plygrid_model::Side;
use plygrid_records::{Date, Speed};

use super::facts::{CLOCKS, Facts, Stretch, scope};
use super::groups::{Group, Row};
use super::noise::Mean;
use super::{
    Games, Groupings, LISTED_GAMES, Name, Place, RepeatedMistake, Report, ThemeRow, Themes, Trees,
    Turnout, findings,
};
use crate::openings::{Branch, Counts, Edge, OpeningTree};
use crate::{Counted, DatabaseError, to_one_decimal};

pub(super) const SIDES: [Side; 2] = [Side::White, Side::Black];
/// The opponents, each with the lead in rating below which they lie.
pub(super) const OPPONENTS: [(&str, f64); 5] = [
    ("over 200 weaker", -200.0),
    ("50 to 200 weaker", -49.5),
    ("within 50", 50.0),
    ("50 to 200 stronger", 200.5),
    ("over 200 stronger", f64::INFINITY),
];
/// The first so many of [`CLOCKS`] are time trouble.
pub(super) const SHORT_OF_TIME: usize = 2;
/// A stretch of a game needs so many moves of a side to be compared with another.
const FEWEST_MOVES: f64 = 3.0;
/// Beyond these, openings count as one, and mistakes that were made once are forgotten.
const MOST_OPENINGS: usize = 5000;
const MOST_MISTAKES: usize = 400_000;
const MISTAKES_SHOWN: usize = 100;

#[derive(Debug)]
pub(super) struct Tally {
    pub sums: Sums,
    mistakes: HashMap<Edge, RepeatedMistake>,
    /// As White and as Black.
    trees: [Counts; 2],
    /// Where the listed games have each move of those.
    places: [HashMap<Edge, Vec<Place>>; 2],
    listed: usize,
}

#[derive(Debug, Default)]
pub(super) struct Sums {
    pub overall: Group,
    pub colours: [Group; 2],
    pub openings: [BTreeMap<String, Group>; 2],
    pub phases: [Group; 3],
    pub clocks: [Group; CLOCKS.len()],
    pub opponents: [Group; OPPONENTS.len()],
    unrated: Group,
    pub speeds: BTreeMap<Speed, Group>,
    months: BTreeMap<Date, Group>,
    years: BTreeMap<u16, Group>,
    /// For each game, how the player's lead in accuracy in a phase exceeds that in the other phases.
    pub phase_leads: [Mean; 3],
    /// For each game, how the player's accuracy in time trouble exceeds that with more time.
    pub in_time_trouble: Mean,
    pub short_of_time: Games,
    pub advantages: Turnout,
    pub bad_positions: Turnout,
    /// Allowed and missed, each with what its moves lost.
    themes: [BTreeMap<Theme, (Games, f64)>; 2],
}

impl Tally {
    pub fn new() -> io::Result<Self> {
        let (sums, mistakes, places) = Default::default();
        Ok(Self { sums, mistakes, trees: [Counts::new()?, Counts::new()?], places, listed: 0 })
    }

    /// Returns whether the figures lead to this game.
    pub fn add(&mut self, facts: &Facts) -> io::Result<bool> {
        let is_listed = self.listed < LISTED_GAMES;
        self.listed += usize::from(is_listed);
        let place = |ply| is_listed.then_some((facts.index, ply));
        self.sums.add_game(facts, place(0));
        self.sums.add_moves(facts, is_listed);
        for (edge, ply, mistake) in &facts.errors {
            let unmade = || RepeatedMistake { loss: 0.0, ..mistake.clone() };
            let sum = self.mistakes.entry(*edge).or_insert_with(unmade);
            sum.games.add(place(*ply));
            sum.loss += mistake.loss;
        }
        let mut rarest = 1;
        if self.mistakes.len() > MOST_MISTAKES {
            while self.mistakes.len() > MOST_MISTAKES / 2 {
                self.mistakes.retain(|_, mistake| mistake.games.games > rarest);
                rarest += 1;
            }
        }
        for &(edge, ply, _) in facts.walk.0.iter().filter(|_| is_listed) {
            self.places[facts.side as usize].entry(edge).or_default().push((facts.index, ply));
        }
        self.trees[facts.side as usize].add(&facts.walk).map(|()| is_listed)
    }

    pub fn finish(mut self, counted: &Counted) -> Result<Report, DatabaseError> {
        let overall = self.sums.overall.row("", None);
        if overall.analysed == 0 {
            return Err(DatabaseError::NoEvaluations);
        }
        let [white, black] = SIDES.map(|side| self.tree(side, counted.rejected));
        let tree = Trees { white: white?, black: black? };
        let Self { sums, mistakes, .. } = self;
        let mut repeated = Vec::from_iter(mistakes.into_values().filter(|it| it.games.games > 1));
        repeated.sort_by(|a, b| {
            b.loss.total_cmp(&a.loss).then_with(|| (&a.fen, &a.uci).cmp(&(&b.fen, &b.uci)))
        });
        repeated.truncate(MISTAKES_SHOWN);
        repeated
            .iter_mut()
            .for_each(|it| it.loss = to_one_decimal(it.loss / it.games.games as f64));
        let themes = Themes { allowed: sums.theme_rows(false), missed: sums.theme_rows(true) };
        let name = |(name, &games): (&String, _)| Name { name: name.clone(), games };
        let mut names = Vec::from_iter(counted.names.iter().map(name));
        names.sort_by_key(|name| Reverse(name.games));
        Ok(Report {
            player: names.first().map(|first| first.name.clone()).unwrap_or_default(),
            names,
            overall,
            rejected: counted.rejected,
            findings: findings::most_important(&sums, &themes, &repeated),
            by: sums.groupings(),
            advantages: sums.advantages,
            bad_positions: sums.bad_positions,
            themes,
            repeated_mistakes: repeated,
            tree,
        })
    }

    fn tree(&mut self, side: Side, rejected: u64) -> io::Result<OpeningTree> {
        let mut tree = OpeningTree::new(&mut self.trees[side as usize], &scope(side), rejected)?;
        let mut open: Vec<&mut Branch> = tree.moves.iter_mut().collect();
        while let Some(branch) = open.pop() {
            branch.places = self.places[side as usize].remove(&branch.edge).unwrap_or_default();
            open.extend(&mut branch.moves);
        }
        Ok(tree)
    }
}

impl Sums {
    fn add_game(&mut self, facts: &Facts, place: Option<Place>) {
        let openings = &mut self.openings[facts.side as usize];
        let has_room = openings.len() < MOST_OPENINGS || openings.contains_key(&facts.opening);
        let opening = if has_room { facts.opening.as_str() } else { "Other openings" };
        let strength = facts.rating_gap.and_then(|gap| OPPONENTS.iter().position(|it| gap < it.1));
        let groups = [
            Some(&mut self.overall),
            Some(&mut self.colours[facts.side as usize]),
            Some(openings.entry(opening.to_owned()).or_default()),
            Some(strength.map_or(&mut self.unrated, |strength| &mut self.opponents[strength])),
            facts.speed.map(|speed| self.speeds.entry(speed).or_default()),
            facts.date.and_then(Date::month).map(|month| self.months.entry(month).or_default()),
            facts.date.map(|date| self.years.entry(date.year()).or_default()),
        ];
        groups.into_iter().flatten().for_each(|group| group.add_game(facts, place));
    }

    fn add_moves(&mut self, facts: &Facts, is_listed: bool) {
        let place = |ply| is_listed.then_some((facts.index, ply));
        let phases = self.phases.iter_mut().zip(facts.phases);
        for (group, stretch) in phases.chain(self.clocks.iter_mut().zip(facts.clocks)) {
            group.add_stretch(facts, stretch, is_listed);
        }
        let mean = |moves: Mean| moves.get().filter(|_| moves.count >= FEWEST_MOVES);
        let sum = |stretches: &[Stretch], of: fn(&Stretch) -> Mean| {
            stretches.iter().map(of).fold(Mean::default(), |sum, moves| sum + moves)
        };
        let (own, theirs) = (sum(&facts.phases, |it| it.own), sum(&facts.phases, |it| it.theirs));
        let lead = |own, theirs| Some(mean(own)? - mean(theirs)?);
        for (leads, phase) in self.phase_leads.iter_mut().zip(facts.phases) {
            let both =
                lead(phase.own, phase.theirs).zip(lead(own - phase.own, theirs - phase.theirs));
            both.into_iter().for_each(|(within, without)| leads.note(within - without));
        }
        let (short, ample) = facts.clocks.split_at(SHORT_OF_TIME);
        if let Some(gain) = lead(sum(short, |it| it.own), sum(ample, |it| it.own)) {
            self.in_time_trouble.note(gain);
            self.short_of_time
                .add(short.iter().filter_map(|it| it.first_ply).min().and_then(place));
        }
        self.advantages.add(facts, facts.ahead_at.map(place));
        self.bad_positions.add(facts, facts.behind_at.map(place));
        for (at, lapse) in facts.lapses.iter().enumerate() {
            let (games, loss) =
                self.themes[usize::from(lapse.is_missed)].entry(lapse.theme).or_default();
            *loss += lapse.loss;
            let kind = (lapse.is_missed, lapse.theme);
            if facts.lapses[..at].iter().all(|earlier| (earlier.is_missed, earlier.theme) != kind) {
                games.add(place(lapse.ply));
            }
        }
    }

    fn theme_rows(&self, is_missed: bool) -> Vec<ThemeRow> {
        let row = |(theme, (games, loss)): (&Theme, &(Games, f64))| {
            Some(ThemeRow {
                name: theme.name(),
                phrase: phrase(*theme)?,
                games: games.clone(),
                loss: *loss,
            })
        };
        let mut rows = Vec::from_iter(self.themes[usize::from(is_missed)].iter().filter_map(row));
        rows.sort_by_key(|row| Reverse(row.games.games));
        rows
    }

    fn groupings(&self) -> Groupings {
        fn rows<'a>(groups: impl IntoIterator<Item = (impl ToString, &'a Group)>) -> Vec<Row> {
            let rows = groups.into_iter().map(|(name, group)| group.row(name, None));
            rows.filter(|row| row.games > 0).collect()
        }
        let openings = SIDES.into_iter().zip(&self.openings).flat_map(|(side, openings)| {
            openings.iter().map(move |(name, group)| group.row(name, Some(side)))
        });
        let mut opening = Vec::from_iter(openings);
        opening.sort_by_key(|row| Reverse(row.games));
        let opponents = OPPONENTS.iter().map(|it| it.0).zip(&self.opponents);
        Groupings {
            colour: rows(SIDES.map(Side::name).into_iter().zip(&self.colours)),
            opening,
            phase: rows(Phase::ALL.map(Phase::name).into_iter().zip(&self.phases)),
            clock: rows(CLOCKS.iter().map(|it| it.0).zip(&self.clocks)),
            opponent: rows(opponents.chain([("unrated", &self.unrated)])),
            speed: rows(self.speeds.iter().map(|(speed, group)| (speed.name(), group))),
            month: rows(&self.months),
            year: rows(&self.years),
        }
    }
}

impl Turnout {
    /// `came_to_it` has the place of a game that did, if that is listed.
    fn add(&mut self, facts: &Facts, came_to_it: Option<Option<Place>>) {
        let Some((place, points)) = came_to_it.zip(facts.points) else { return };
        self.games += 1;
        [&mut self.lost, &mut self.drawn, &mut self.won][(2.0 * points) as usize].add(place);
    }
}

/// What a player misses or allows. Mates are not told apart by their length.
fn phrase(theme: Theme) -> Option<&'static str> {
    Some(match theme {
        Theme::Attraction => "a decoy",
        Theme::BackRankMate => "a back-rank mate",
        Theme::Deflection => "a deflection",
        Theme::DiscoveredAttack => "a discovered attack",
        Theme::DoubleCheck => "a double check",
        Theme::Fork => "a fork",
        Theme::HangingPiece => "the capture of a hanging piece",
        Theme::Mate => "a forced mate",
        Theme::Pin => "a pin",
        Theme::Promotion => "a promotion",
        Theme::Sacrifice => "a sacrifice",
        Theme::Skewer => "a skewer",
        Theme::SmotheredMate => "a smothered mate",
        Theme::TrappedPiece => "the trapping of a piece",
        Theme::MateIn1 | Theme::MateIn2 | Theme::MateIn3 | Theme::MateIn4 | Theme::MateIn5 => {
            return None;
        }
    })
}
