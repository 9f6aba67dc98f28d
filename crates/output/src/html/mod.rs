//! The report: one HTML file with the games' reviews, their players and the worst mistakes.
//!
//! Each game is a compressed block of its own, which the page unpacks when it is shown. The blocks
//! are written as the games come, and the overview after them.

mod worst;

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use plygrid_records::{GameOutcome, Heading, Mistake, Provenance, Record, Rejected};
use plygrid_web::report::{Frame, write_json, write_packed};
use serde::Serialize;

use self::worst::Worst;
use crate::engines_used::EnginesUsed;
use crate::players::LONGEST_NAME;
use crate::{PlayerFigures, Players};

/// With more games, a report would be slow to open and too large to send.
const GAMES: u64 = 1000;
const PLAYERS: usize = 200;
const REJECTS: usize = 100;
/// Of a rejected game's file and cause, in bytes.
const LONGEST_TEXT: usize = 500;

pub(super) struct Report {
    output: BufWriter<Box<dyn Write + Send>>,
    /// The rest of the page, after the data.
    end: String,
    provenance: Provenance,
    engines: EnginesUsed,
    overview: Overview,
    players: Players,
    worst: Worst,
    /// The games past the limit that have one of the worst mistakes so far.
    late: BTreeMap<u64, (Record, GameOutcome)>,
}

#[derive(Default, Serialize)]
struct Overview {
    game: &'static str,
    /// Both are `None` unless a game was analysed.
    engine: Option<String>,
    effort: Option<String>,
    games: u64,
    /// How many of them kept their file's evaluations.
    kept: u64,
    rejected: u64,
    limit: u64,
    headings: Vec<Heading>,
    players: Vec<PlayerJson>,
    more_players: bool,
    /// Whether the players' figures cover all their games.
    exact: bool,
    mistakes: Vec<Mistake>,
    /// If they were searched for, the index of each game that is held and has some, and their count.
    puzzles: Option<Vec<(u64, usize)>>,
    rejects: Vec<Rejected>,
    /// How many games have warnings, and the first warning of each of the first.
    warned: u64,
    warnings: Vec<Rejected>,
}

#[derive(Serialize)]
struct PlayerJson {
    name: String,
    games: u64,
    accuracy: f64,
    mean_loss: f64,
    inaccuracy: u64,
    mistake: u64,
    blunder: u64,
    first_choice: Option<f64>,
    top_three: Option<f64>,
}

impl Report {
    pub fn new(output: Box<dyn Write + Send>, provenance: Provenance) -> io::Result<Self> {
        let Frame { start, end } = Frame::new()?;
        let mut output = BufWriter::with_capacity(64 << 10, output);
        output.write_all(start.as_bytes())?;
        let overview =
            Overview { puzzles: provenance.puzzles.then(Vec::new), ..Overview::default() };
        let (engines, players, worst, late) = Default::default();
        Ok(Self { output, end, provenance, engines, overview, players, worst, late })
    }

    pub fn write(&mut self, record: &Record, outcome: GameOutcome) -> io::Result<()> {
        let index = record.mark.index;
        let error = record.error(&outcome);
        for (flaw, count, list) in [
            (error, &mut self.overview.rejected, &mut self.overview.rejects),
            (record.flaws.warnings.first(), &mut self.overview.warned, &mut self.overview.warnings),
        ] {
            *count += u64::from(flaw.is_some());
            let listed = flaw.filter(|_| list.len() < REJECTS);
            list.extend(listed.map(|flaw| Rejected::brief(record, flaw, LONGEST_TEXT)));
        }
        let Ok(game) = outcome.game() else { return Ok(()) };
        // Before a fault, moves may already have been recorded wrongly.
        if error.is_none() {
            self.players.count(game);
            self.worst.add(game.mistakes(index));
        }
        self.overview.games += 1;
        self.engines.count(&self.provenance, record, &outcome);
        self.overview.kept += u64::from(matches!(outcome, GameOutcome::Kept(_)));
        if self.overview.games <= GAMES {
            return self.include(record, &outcome);
        }
        if self.worst.has_game(index) {
            self.late.retain(|&index, _| self.worst.has_game(index));
            self.late.insert(index, (record.clone(), outcome));
        }
        Ok(())
    }

    fn include(&mut self, record: &Record, outcome: &GameOutcome) -> io::Result<()> {
        let index = record.mark.index;
        // Cut as the players' names are, so that the page can find a player's games.
        let heading = outcome.game().map(|game| game.heading(index).shortened(LONGEST_NAME));
        self.overview.headings.extend(heading);
        let count = outcome.game().map_or(0, |game| game.puzzles().len());
        if let Some(puzzles) = self.overview.puzzles.as_mut().filter(|_| count > 0) {
            puzzles.push((index, count));
        }
        let view = outcome.view(record, &self.provenance, None)?;
        write_packed(&format!("game-{index}"), &view, &mut self.output)
    }

    pub fn finish(mut self) -> io::Result<()> {
        for (record, outcome) in std::mem::take(&mut self.late).into_values() {
            self.include(&record, &outcome)?;
        }
        let (players, exact) = self.players.most_frequent(PLAYERS);
        let any_analysed = self.overview.games > self.overview.kept;
        let overview = Overview {
            game: self.provenance.game.name(),
            engine: self.engines.text(),
            effort: any_analysed.then_some(self.provenance.effort),
            limit: GAMES,
            players: players.into_iter().map(PlayerJson::new).collect(),
            more_players: self.players.has_more_than(PLAYERS),
            exact,
            mistakes: self.worst.into_list(),
            ..self.overview
        };
        write_json("report", &serde_json::to_string(&overview)?, &mut self.output)?;
        self.output.write_all(self.end.as_bytes())?;
        self.output.flush()?;
        let left_out = overview.games - overview.headings.len() as u64;
        if left_out > 0 {
            tracing::warn!(
                "the report leaves out {left_out} of {} games: past the first {GAMES} it holds only \
                 those with the worst mistakes. Its tables count all, and other formats hold all",
                overview.games
            );
        }
        Ok(())
    }
}

impl PlayerJson {
    fn new((name, figures): (&str, PlayerFigures)) -> Self {
        let name = name.to_owned();
        let [accuracy, mean_loss] =
            [figures.mean_accuracy(), figures.mean_loss()].map(|mean| (mean * 10.0).round() / 10.0);
        let [inaccuracy, mistake, blunder] =
            [0, 1, 2].map(|verdict| figures.errors.iter().map(|phase| phase[verdict]).sum());
        Self {
            name,
            games: figures.games,
            accuracy,
            mean_loss,
            inaccuracy,
            mistake,
            blunder,
            first_choice: figures.choices.first_share(),
            top_three: figures.choices.top_three_share(),
        }
    }
}
