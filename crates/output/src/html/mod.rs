//! The report: one HTML file with the games' reviews, their players and the worst mistakes.
//!
//! Each game is a compressed block of its own, which the page unpacks when it is shown. The blocks
//! are written as the games come, and the overview after them.

mod worst;

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use plygrid_records::{Flaw, GameOutcome, Heading, Mistake, PlacedFlaw, Provenance, Record};
use plygrid_web::report::{Frame, write_json, write_packed};
use serde::Serialize;

use self::worst::Worst;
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
    games: u64,
    rejected: u64,
    headings: Vec<Heading>,
    players: Players,
    worst: Worst,
    /// The games past the limit that have one of the worst mistakes so far.
    late: BTreeMap<u64, (Record, GameOutcome)>,
    rejects: Vec<Listed>,
    warned: u64,
    warnings: Vec<Listed>,
}

#[derive(Serialize)]
struct Overview<'a> {
    game: &'static str,
    engine: &'a str,
    effort: &'a str,
    games: u64,
    rejected: u64,
    limit: u64,
    headings: &'a [Heading],
    players: Vec<PlayerJson<'a>>,
    more_players: bool,
    /// Whether the players' figures cover all their games.
    exact: bool,
    mistakes: Vec<Mistake>,
    rejects: &'a [Listed],
    /// How many games have warnings, and the first warning of each of the first.
    warned: u64,
    warnings: &'a [Listed],
}

/// A line of the list of rejected games, or of warnings.
#[derive(Serialize)]
struct Listed {
    index: u64,
    error: PlacedFlaw,
}

#[derive(Serialize)]
struct PlayerJson<'a> {
    name: &'a str,
    games: u64,
    accuracy: f64,
    mean_loss: f64,
    inaccuracy: u64,
    mistake: u64,
    blunder: u64,
}

impl Report {
    pub fn new(output: Box<dyn Write + Send>) -> io::Result<Self> {
        let Frame { start, end } = Frame::new()?;
        let mut output = BufWriter::with_capacity(64 << 10, output);
        output.write_all(start.as_bytes())?;
        Ok(Self {
            output,
            end,
            games: 0,
            rejected: 0,
            headings: Vec::new(),
            players: Players::default(),
            worst: Worst::default(),
            late: BTreeMap::new(),
            rejects: Vec::new(),
            warned: 0,
            warnings: Vec::new(),
        })
    }

    pub fn write(
        &mut self,
        record: &Record,
        outcome: GameOutcome,
        provenance: &Provenance,
    ) -> io::Result<()> {
        let index = record.mark.index;
        let error = record.error(&outcome);
        for (flaw, count, list) in [
            (error.as_ref(), &mut self.rejected, &mut self.rejects),
            (record.flaws.warnings.first(), &mut self.warned, &mut self.warnings),
        ] {
            *count += u64::from(flaw.is_some());
            let listed = flaw.filter(|_| list.len() < REJECTS);
            list.extend(listed.map(|flaw| Listed::new(record, flaw)));
        }
        match &outcome {
            // Before a fault, moves may already have been recorded wrongly.
            GameOutcome::Analysed(game, _) if error.is_none() => {
                self.players.count(game);
                self.worst.add(game.mistakes(index));
            }
            GameOutcome::Analysed(..) | GameOutcome::Kept(_) => {}
            GameOutcome::Rejected(_) => return Ok(()),
        }
        self.games += 1;
        if self.games <= GAMES {
            return self.include(record, &outcome, provenance);
        }
        if self.worst.has_game(index) {
            self.late.retain(|&index, _| self.worst.has_game(index));
            self.late.insert(index, (record.clone(), outcome));
        }
        Ok(())
    }

    fn include(
        &mut self,
        record: &Record,
        outcome: &GameOutcome,
        provenance: &Provenance,
    ) -> io::Result<()> {
        let index = record.mark.index;
        // Cut as the players' names are, so that the page can find a player's games.
        self.headings
            .extend(outcome.game().map(|game| game.heading(index).shortened(LONGEST_NAME)));
        write_packed(&format!("game-{index}"), &outcome.view(record, provenance)?, &mut self.output)
    }

    pub fn finish(mut self, provenance: &Provenance) -> io::Result<()> {
        for (record, outcome) in std::mem::take(&mut self.late).into_values() {
            self.include(&record, &outcome, provenance)?;
        }
        let (players, exact) = self.players.most_frequent(PLAYERS);
        let overview = Overview {
            game: provenance.game.name(),
            engine: &provenance.engine,
            effort: &provenance.effort,
            games: self.games,
            rejected: self.rejected,
            limit: GAMES,
            headings: &self.headings,
            players: players.into_iter().map(PlayerJson::new).collect(),
            more_players: self.players.has_more_than(PLAYERS),
            exact,
            mistakes: self.worst.into_list(),
            rejects: &self.rejects,
            warned: self.warned,
            warnings: &self.warnings,
        };
        write_json("report", &serde_json::to_string(&overview)?, &mut self.output)?;
        self.output.write_all(self.end.as_bytes())?;
        self.output.flush()?;
        let left_out = self.games - self.headings.len() as u64;
        if left_out > 0 {
            tracing::warn!(
                "the report leaves out {left_out} of {} games: past the first {GAMES} it holds only \
                 those with the worst mistakes. Its tables count all, and other formats hold all",
                self.games
            );
        }
        Ok(())
    }
}

impl Listed {
    fn new(record: &Record, flaw: &Flaw) -> Self {
        let mut error = PlacedFlaw::new(record, flaw);
        for text in [&mut error.file, &mut error.message] {
            *text = text[..text.floor_char_boundary(LONGEST_TEXT)].to_owned();
        }
        Self { index: record.mark.index, error }
    }
}

impl<'a> PlayerJson<'a> {
    fn new((name, figures): (&'a str, PlayerFigures)) -> Self {
        let [accuracy, mean_loss] =
            [figures.mean_accuracy(), figures.mean_loss()].map(|mean| (mean * 10.0).round() / 10.0);
        let [inaccuracy, mistake, blunder] =
            [0, 1, 2].map(|verdict| figures.errors.iter().map(|phase| phase[verdict]).sum());
        Self { name, games: figures.games, accuracy, mean_loss, inaccuracy, mistake, blunder }
    }
}
