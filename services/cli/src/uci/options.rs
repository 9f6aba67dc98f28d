//! The options that a GUI can set.

use std::env;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use plygrid_api::PositionQuery;
use plygrid_chess::Book;
use plygrid_drivers::{EVAL_FILE, EVALUATION, EVALUATIONS, Settings};
use plygrid_player::SkillLevel;

use super::Args;
use super::engines::Builtin;

pub const MAX_THREADS: u32 = 1024;
pub const MAX_HASH_MB: u32 = 65_536;

const THREADS: RangeInclusive<u32> = 1..=MAX_THREADS;
const HASH: RangeInclusive<u32> = 1..=MAX_HASH_MB;
const MULTIPV: RangeInclusive<u32> = 1..=PositionQuery::ALL_LINES as u32;
const SKILL: RangeInclusive<u32> = 0..=SkillLevel::FULL.level() as u32;
const OVERHEAD_MS: RangeInclusive<u32> = 0..=10_000;
/// How the protocol writes an empty string.
const EMPTY: &str = "<empty>";

/// Cheap to clone, so that a search keeps the options that it started with.
#[derive(Clone)]
pub struct Options {
    pub threads: u32,
    pub multipv: u32,
    pub skill: SkillLevel,
    pub overhead: Duration,
    pub chess960: bool,
    pub builtin: Builtin,
    settings: Settings,
    own_book: bool,
    book: Option<(PathBuf, Arc<Book>)>,
}

impl Options {
    pub fn new(args: &Args) -> anyhow::Result<Self> {
        let (hash_mb, syzygy) = (args.hash, args.syzygy.clone());
        let settings = Settings { hash_mb, syzygy, ..Settings::default() };
        Ok(Self {
            threads: args.threads,
            multipv: 1,
            skill: SkillLevel::FULL,
            overhead: Duration::from_millis(10),
            chess960: false,
            builtin: Builtin::new(&settings)?,
            settings,
            own_book: args.book.is_some(),
            book: args.book.as_deref().map(open_book).transpose()?,
        })
    }

    /// The book to play from.
    pub fn book(&self) -> Option<&Book> {
        self.book.as_ref().filter(|_| self.own_book).map(|(_, book)| &**book)
    }

    /// The defaults are the present values, or a GUI that sends them back would undo the flags.
    pub fn declarations(&self) -> [String; 12] {
        let spin = |name, value: u32, range: RangeInclusive<u32>| {
            let (min, max) = range.into_inner();
            format!("option name {name} type spin default {value} min {min} max {max}")
        };
        let check = |name, value: bool| format!("option name {name} type check default {value}");
        let string = |name, value: Option<&Path>| {
            let value = value.filter(|path| !path.as_os_str().is_empty());
            let value = value.unwrap_or(Path::new(EMPTY)).display();
            format!("option name {name} type string default {value}")
        };
        let syzygy = env::join_paths(&self.settings.syzygy).ok();
        [
            spin("Threads", self.threads, THREADS),
            spin("Hash", self.settings.hash_mb, HASH),
            spin("MultiPV", self.multipv, MULTIPV),
            spin("Skill Level", self.skill.level().into(), SKILL),
            spin("Move Overhead", self.overhead.as_millis() as u32, OVERHEAD_MS),
            check("Ponder", false),
            check("UCI_Chess960", self.chess960),
            check("OwnBook", self.own_book),
            string("BookFile", self.book.as_ref().map(|(path, _)| path.as_path())),
            string("SyzygyPath", syzygy.as_deref().map(Path::new)),
            format!(
                "option name {EVALUATION} type combo default {} var {}",
                self.engine_option(EVALUATION).unwrap_or(EVALUATIONS[0]),
                EVALUATIONS.join(" var ")
            ),
            string(EVAL_FILE, self.engine_option(EVAL_FILE).map(Path::new)),
        ]
    }

    /// Follows `name NAME value VALUE`. After an error the option is as it was.
    pub fn set(&mut self, text: &str) -> anyhow::Result<()> {
        let text = text.trim().strip_prefix("name").context("expected `name NAME value VALUE`")?;
        let (name, value) = text.split_once(" value").unwrap_or((text, ""));
        let (name, value) = (name.split_whitespace().collect::<Vec<_>>().join(" "), value.trim());
        let value = if value == EMPTY { "" } else { value };
        let spin = |range: RangeInclusive<u32>| {
            let number = value.parse().ok().filter(|number| range.contains(number));
            let (min, max) = range.into_inner();
            number.with_context(|| format!("{name} must be from {min} to {max}, not {value:?}"))
        };
        let check = || {
            let truth = value.to_ascii_lowercase().parse::<bool>().ok();
            truth.with_context(|| format!("{name} must be true or false, not {value:?}"))
        };
        match name.to_ascii_lowercase().as_str() {
            "threads" => self.threads = spin(THREADS)?,
            "hash" => self.restart(Settings { hash_mb: spin(HASH)?, ..self.settings.clone() })?,
            "multipv" => self.multipv = spin(MULTIPV)?,
            "skill level" => self.skill = SkillLevel::new(spin(SKILL)? as u8),
            "move overhead" => self.overhead = Duration::from_millis(spin(OVERHEAD_MS)?.into()),
            // It is declared so that GUIs send `go ponder`, which needs no preparation.
            "ponder" => _ = check()?,
            "uci_chess960" => self.chess960 = check()?,
            "ownbook" => self.own_book = check()?,
            "bookfile" if value.is_empty() => self.book = None,
            "bookfile" => self.book = Some(open_book(Path::new(value))?),
            "syzygypath" => {
                let syzygy = env::split_paths(value).filter(|dir| !dir.as_os_str().is_empty());
                self.restart(Settings { syzygy: syzygy.collect(), ..self.settings.clone() })?;
            }
            "evaluation" => self.set_engine_option(EVALUATION, value)?,
            "evalfile" => self.set_engine_option(EVAL_FILE, value)?,
            _ => bail!("there is no option {name:?}"),
        }
        Ok(())
    }

    fn engine_option(&self, name: &str) -> Option<&str> {
        self.settings.options.iter().find(|option| option.0 == name).map(|option| &*option.1)
    }

    fn set_engine_option(&mut self, name: &str, value: &str) -> anyhow::Result<()> {
        let mut settings = self.settings.clone();
        settings.options.retain(|option| option.0 != name);
        settings.options.push((name.to_owned(), value.to_owned()));
        settings.options.sort();
        // The file may have been trained anew since it was last read.
        if name == EVAL_FILE && !value.is_empty() && settings == self.settings {
            self.builtin = Builtin::new(&settings)?;
        }
        self.restart(settings)
    }

    fn restart(&mut self, settings: Settings) -> anyhow::Result<()> {
        if settings != self.settings {
            self.builtin = Builtin::new(&settings)?;
            self.settings = settings;
        }
        Ok(())
    }
}

fn open_book(path: &Path) -> anyhow::Result<(PathBuf, Arc<Book>)> {
    Ok((path.to_owned(), Arc::new(Book::open(path)?)))
}
