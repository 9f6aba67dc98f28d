//! Grows a tree in rounds of searches.
//!
//! A round is planned the moment that an earlier one joins the tree, and from nothing but the tree
//! and the rounds under way. The tree therefore depends on the settings and on what each search
//! finds, but not on when its answer comes.

use std::io::{self, Write};
use std::time::Duration;

use plygrid_chess::{move_text, resolve};
use plygrid_model::{Evaluation, Nodes};
use shakmaty::{Chess, Move, Position};

use crate::lines::LeadingLine;
use crate::log::{self, Action, DamagedLog, Entry, Found, Header};
use crate::planner::Planner;
use crate::rounds::{Rounds, Search, WrongAnswer};
use crate::settings::{Aim, Options, Seed, Settings};
use crate::tree::Tree;
use crate::{FORMAT, TreeFormat, json, pgn};

/// Rounds overlap, so that the fleet has other work while it waits for a round's last search.
pub const ROUNDS_UNDER_WAY: usize = 4;
const LEADING_LINES: usize = 5;

/// When a tree has grown enough.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    positions: u32,
    time: Option<Duration>,
}

impl From<&Options> for Goal {
    fn from(options: &Options) -> Self {
        Self { positions: options.size(), time: options.time }
    }
}

/// How far a tree has come.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub positions: u32,
    pub nodes: Nodes,
    pub elapsed: Duration,
    pub width: u32,
    /// From the position below which it grows, best first.
    pub lines: Vec<LeadingLine>,
}

#[derive(Debug)]
pub struct Exploration {
    tree: Tree,
    settings: Settings,
    aim: Aim,
    rounds: Rounds,
    elapsed: Duration,
    /// What the log has of it.
    logged: Duration,
    /// Made when it is first needed, which is never if the tree is only read.
    planner: Option<Planner>,
    /// The searches before this number have been handed out.
    handed_out: u64,
    unsaved: Vec<u8>,
}

impl Exploration {
    pub fn start(seed: Seed, aim: Aim, settings: Settings) -> Self {
        let texts = |moves: &[Move]| moves.iter().copied().map(move_text).collect();
        let header = Header { settings, line: texts(&aim.line), only: texts(&aim.only) };
        let mut unsaved = Vec::new();
        log::append(&mut unsaved, &(FORMAT, &header));
        Self { unsaved, ..Self::new(seed, aim, header.settings) }
    }

    fn new(Seed { mut tree, .. }: Seed, aim: Aim, settings: Settings) -> Self {
        if tree.is_empty() || (aim.line.is_empty() && !tree.first_moves.is_empty()) {
            tree.first_moves.retain(|m| !aim.only.contains(m));
            tree.first_moves.extend(&aim.only);
        }
        Self {
            tree,
            settings,
            aim,
            rounds: Rounds::default(),
            elapsed: Duration::ZERO,
            logged: Duration::ZERO,
            planner: None,
            handed_out: 0,
            unsaved: Vec::new(),
        }
    }

    /// Opens an exploration from the `seed` that it had, and the first piece of its log.
    pub fn open(seed: Seed, mut log: &[u8]) -> Result<Self, DamagedLog> {
        match log::next(&mut log)? {
            FORMAT => {}
            other => return Err(DamagedLog::Format(other)),
        }
        let Header { settings, line, only } = log::next(&mut log)?;
        let mut position = seed.tree.root().position().clone();
        let legal = |position: &Chess, m| resolve(position, m).map_err(DamagedLog::new);
        let play = |m| legal(&position, m).inspect(|&m| position.play_unchecked(m));
        let line = line.into_iter().map(play).collect::<Result<_, _>>()?;
        let only = only.into_iter().map(|m| legal(&position, m)).collect::<Result<_, _>>()?;
        let mut exploration = Self::new(seed, Aim { line, only }, settings);
        exploration.replay(log).map(|()| exploration)
    }

    /// Takes in the next piece of the log.
    pub fn replay(&mut self, mut log: &[u8]) -> Result<(), DamagedLog> {
        self.planner = None;
        while !log.is_empty() {
            match log::next(&mut log)? {
                Entry::Round(actions) => self.rounds.push(&actions),
                Entry::Join if self.rounds.join_oldest(&mut self.tree)? => {}
                Entry::Join => return Err(DamagedLog::new("a piece is missing")),
                Entry::Answer { action, found } => _ = self.rounds.answer(action, found),
                Entry::Elapsed { millis } => self.elapsed = Duration::from_millis(millis),
            }
        }
        self.logged = self.elapsed;
        Ok(())
    }

    /// Whether anything has happened, or a second has passed, since the last piece of the log.
    pub fn has_news(&self) -> bool {
        !self.unsaved.is_empty() || self.elapsed - self.logged >= Duration::from_secs(1)
    }

    /// What has happened since the last call. A log is all of these pieces in order, and can be
    /// opened as far as any one of them.
    pub fn take_log(&mut self) -> Vec<u8> {
        self.logged = self.elapsed;
        let millis = self.elapsed.as_millis() as u64;
        log::append(&mut self.unsaved, &Entry::Elapsed { millis });
        std::mem::take(&mut self.unsaved)
    }

    /// How many positions the tree has.
    pub fn size(&self) -> u32 {
        self.tree.len()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn aim(&self) -> &Aim {
        &self.aim
    }

    /// Counts time in which the tree was growing.
    pub fn pass(&mut self, time: Duration) {
        self.elapsed += time;
    }

    /// Forgets which searches were handed out, so that those without an answer come again.
    pub fn recall_searches(&mut self) {
        self.handed_out = 0;
    }

    /// Grows the tree as far as the answers so far allow, and returns the searches that are new.
    pub fn advance(&mut self, goal: Goal) -> Result<Vec<Search>, DamagedLog> {
        self.back_up();
        loop {
            while self.rounds.len() < ROUNDS_UNDER_WAY && self.plan_round(goal) {}
            if !self.rounds.join_oldest(&mut self.tree)? {
                break;
            }
            log::append(&mut self.unsaved, &Entry::Join);
            self.back_up();
        }
        let new = self.handed_out.max(self.rounds.first)..self.rounds.end();
        self.handed_out = new.end;
        Ok(new.filter_map(|number| self.rounds.search(&self.tree, number)).collect())
    }

    /// Takes the answer to a search. A second answer is ignored.
    pub fn record(&mut self, number: u64, answer: &Evaluation) -> Result<(), WrongAnswer> {
        let Some(search) = self.rounds.search(&self.tree, number) else { return Ok(()) };
        if !search.admits(answer) {
            return Err(WrongAnswer(number));
        }
        let (best, Evaluation { depth, nodes, .. }) = (answer.best(), answer);
        let found = Found { m: best.root_move(), score: best.score, depth: *depth, nodes: nodes.0 };
        self.rounds.answer(number, found);
        log::append(&mut self.unsaved, &Entry::Answer { action: number, found });
        Ok(())
    }

    /// After [`Self::advance`], whether the tree has its size, has had its time, or has no move left.
    pub fn is_done(&self, goal: Goal) -> bool {
        !self.tree.is_empty() && (self.is_late(goal) || self.rounds.is_empty())
    }

    pub fn is_late(&self, goal: Goal) -> bool {
        goal.time.is_some_and(|time| self.elapsed >= time)
    }

    pub fn summary(&mut self) -> Summary {
        self.back_up();
        let tree = &self.tree;
        Summary {
            positions: tree.len(),
            nodes: tree.spent,
            elapsed: self.elapsed,
            width: self.settings.width,
            lines: tree.leading_lines(&self.settings, &self.aim, LEADING_LINES),
        }
    }

    /// The tree, with its scores up to date.
    pub fn read(&mut self) -> &Tree {
        self.back_up();
        &self.tree
    }

    /// Writes a tree that has its root.
    pub fn write(&mut self, format: TreeFormat, out: &mut dyn Write) -> io::Result<()> {
        self.back_up();
        let Self { tree, settings, aim, .. } = self;
        match format {
            TreeFormat::Json => json::write(tree, settings, out),
            TreeFormat::Pgn => out.write_all(pgn::text(tree, settings, aim).as_bytes()),
        }
    }

    fn back_up(&mut self) {
        if !self.tree.changed.is_empty() {
            let changed = self.tree.back_up();
            self.planner.iter_mut().for_each(|planner| planner.update(&self.tree, &changed));
        }
    }

    /// Says whether there was anything to plan.
    fn plan_round(&mut self, goal: Goal) -> bool {
        let actions = if self.tree.is_empty() {
            Vec::from_iter(self.rounds.is_empty().then_some(Action::Start))
        } else {
            let Self { tree, settings, aim, rounds, planner, .. } = self;
            let room = goal.positions.saturating_sub(tree.len() + rounds.adding);
            if room == 0 {
                return false;
            }
            let new = || Planner::new(tree, rounds);
            planner.get_or_insert_with(new).round(tree, settings, aim, rounds, room)
        };
        if actions.is_empty() {
            return false;
        }
        self.rounds.push(&actions);
        log::append(&mut self.unsaved, &Entry::Round(actions));
        true
    }
}
