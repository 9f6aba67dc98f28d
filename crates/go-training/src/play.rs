//! The games whose positions are labelled: real ones, and self-play with deliberately bad moves.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use fastrand::Rng;
use plygrid_go::{Komi, Move, Policy, Position, Rules, Setup, sgf};
use walkdir::WalkDir;

use crate::labels::{Label, LabelledGame};
use crate::teacher::Teacher;

/// The board sizes of consecutive parts. 0 stands for any other.
const SIZES: [u32; 12] = [19, 9, 19, 13, 19, 0, 19, 19, 9, 19, 0, 19];
/// A part takes about fifteen seconds to label, whatever its size of board.
const POINTS_IN_A_PART: u32 = 700_000;
/// Neighbouring positions teach much the same, so a real game gives only one in so many.
const STRIDE: usize = 3;
/// Games with so many first moves in common are taken for the same game.
const SAME_GAME: usize = 12;

/// The games in the SGF files under `folders`, as far as they consist of moves alone.
pub fn read_games(folders: &[PathBuf]) -> Result<Vec<Position>> {
    let mut games = Vec::new();
    for entry in folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sgf")) {
            let bytes = fs::read(&path).with_context(|| path.display().to_string())?;
            let game = sgf::read_first(&String::from_utf8_lossy(&bytes));
            games.extend(game.ok().map(|game| game.position().clone()));
        }
    }
    games
        .retain(|game| game.moves().len() >= SAME_GAME && game.steps().len() == game.moves().len());
    Ok(games)
}

pub fn is_same_game(one: &Position, other: &Position) -> bool {
    one.moves()[..SAME_GAME] == other.moves()[..SAME_GAME]
}

/// The games of the part with this number.
pub fn part(number: u64, real: &[Position], teacher: &mut Teacher) -> Result<Vec<LabelledGame>> {
    let mut rng = Rng::with_seed(number);
    let size = match SIZES[number as usize % SIZES.len()] {
        0 => 5 + (number / 5 % 14) as u32,
        size => size,
    };
    let real: Vec<_> = real.iter().filter(|game| game.setup().size == size).collect();
    let (mut games, mut wanted) = (Vec::new(), (POINTS_IN_A_PART / (size * size + 50)) as usize);
    while wanted > 0 {
        let record = rng.choice(&real).filter(|_| real.len() > 100 && rng.f32() < 0.6);
        let game = match record {
            Some(record) => follow(record, teacher, &mut rng)?,
            None => {
                let mut game = Game::begin(Position::new(any_setup(size, &mut rng))?, teacher)?;
                game.play_on(usize::MAX, &mut rng)?;
                game.finish()
            }
        };
        wanted = wanted.saturating_sub(game.labels.len());
        games.push(game);
    }
    Ok(games)
}

/// Labels some positions of a real game, and a branch of self-play from it.
fn follow(record: &Position, teacher: &mut Teacher, rng: &mut Rng) -> Result<LabelledGame> {
    let rules = if rng.bool() { Rules::Japanese } else { Rules::Chinese };
    let komi = varied(record.setup().komi.points().clamp(-20.0, 20.0), record.setup().size, rng);
    let mut game =
        Game::begin(Position::new(Setup { rules, komi, ..record.setup().clone() })?, teacher)?;
    let (length, offset) = (record.moves().len(), rng.usize(..STRIDE));
    let is_whole = rng.f32() < 0.6;
    let end = if is_whole { length } else { rng.usize(..=length) };
    for (ply, &(colour, m)) in record.moves()[..end].iter().enumerate() {
        if is_whole && ply % STRIDE == offset && colour == game.position.turn() {
            game.label()?;
        }
        if game.position.passes() == 2 || game.position.play(colour, m).is_err() {
            break;
        }
    }
    game.play_on(if is_whole { 10 } else { 30 }, rng)?;
    Ok(game.finish())
}

fn any_setup(size: u32, rng: &mut Rng) -> Setup {
    let rules = if rng.bool() { Rules::Japanese } else { Rules::Chinese };
    let stones = if rng.f32() < 0.2 { rng.u32(2..=(size / 2).max(2)) } else { 0 };
    let setup =
        Setup::handicap_game(size, rules, stones).unwrap_or_else(|_| Setup::new(size, rules));
    Setup { komi: varied(setup.komi.points(), size, rng), ..setup }
}

/// Mostly close to `komi`, and now and then far from it.
fn varied(komi: f64, size: u32, rng: &mut Rng) -> Komi {
    let halves = [0, 0, 0, 2, 2, 4, 14, 3 * size.cast_signed()][rng.usize(..8)];
    let points = komi + f64::from(rng.i32(-halves..=halves)) / 2.0;
    Komi::from_points(points).expect("it is a small number of half points")
}

struct Game<'a> {
    position: Position,
    teacher: &'a mut Teacher,
    labels: Vec<(usize, Label)>,
}

impl<'a> Game<'a> {
    fn begin(position: Position, teacher: &'a mut Teacher) -> Result<Self> {
        teacher.begin(&position)?;
        Ok(Self { position, teacher, labels: Vec::new() })
    }

    fn label(&mut self) -> Result<Option<Label>> {
        if self.position.passes() >= 2 {
            return Ok(None);
        }
        let label = self.teacher.label(&self.position)?;
        self.labels.extend(label.clone().map(|label| (self.position.moves().len(), label)));
        Ok(label)
    }

    /// Adds up to `count` labels by self-play.
    fn play_on(&mut self, count: usize, rng: &mut Rng) -> Result<()> {
        let size = self.position.setup().size as usize;
        let temperature = 0.6 + 0.7 * rng.f32();
        let carelessness = [0.0, 0.03, 0.1, 0.25][rng.usize(..4)];
        for _ in 0..count.min(size * size * 5 / 4) {
            let Some(label) = self.label()? else { break };
            // The side that leads errs more, which keeps most games open.
            let slips = |lead: f32, rng: &mut Rng| {
                rng.f32() < carelessness * (1.0 + lead / size as f32).clamp(0.2, 2.0)
            };
            let is_early = self.position.moves().len() < size / 2;
            let heat =
                if slips(label.lead, rng) { 3.0 } else { temperature + 0.3 * f32::from(is_early) };
            self.play(self.draw(&label, heat, rng))?;
            // These two replies cost no label: a playout's, or a move that ignores the last one.
            if self.position.passes() == 0 && slips(-label.lead, rng) {
                let reply = self.playout_move(rng).filter(|_| rng.bool());
                self.play(reply.unwrap_or_else(|| self.draw(&label, 1.0, rng)))?;
            }
        }
        Ok(())
    }

    fn play(&mut self, m: Move) -> Result<()> {
        Ok(self.position.play(self.position.turn(), m)?)
    }

    /// A legal move, drawn by the label's policy at this temperature.
    fn draw(&self, label: &Label, temperature: f32, rng: &mut Rng) -> Move {
        let moves = self.position.board().points().map(Move::Play).chain([Move::Pass]);
        // The largest of these keys falls on each move as often as its weight says.
        let key = |(index, m)| (label.policy(index).powf(temperature.recip()) / -rng.f32().ln(), m);
        let mut ranked: Vec<_> = moves.enumerate().map(key).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        ranked.into_iter().map(|(_, m)| m).find(|&m| self.is_legal(m)).unwrap_or(Move::Pass)
    }

    fn playout_move(&self, rng: &mut Rng) -> Option<Move> {
        let (mut board, mut first) = (self.position.board().clone(), None);
        let mut chance = plygrid_search::Rng::from_words([rng.u64(..)]);
        board.play_out(Policy::Shapes, &mut chance, |m| _ = first.get_or_insert(m));
        first.filter(|&m| self.is_legal(m))
    }

    fn is_legal(&self, m: Move) -> bool {
        self.position.parse_move(m.text().as_str()).is_ok()
    }

    fn finish(self) -> LabelledGame {
        LabelledGame::new(&self.position, self.labels)
    }
}
