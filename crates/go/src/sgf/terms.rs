//! Settles a game's handicap, rules and komi, and says what it had to assume.

use std::fmt;

use super::record::Record;
use super::tree::{Property, Tree};
use super::{Flaw, Overrides, dialect, excerpt};
use crate::{Colour, GoError, Komi, Rules, Setup};

/// From here on, a komi is that of an even game.
const FULL_KOMI: f64 = 4.5;
/// From here on, a komi is more likely to be in some other unit than meant.
const HUGE_KOMI: f64 = 25.0;

pub(super) struct Terms {
    pub setup: Setup,
    /// How many moves were taken for handicap stones.
    pub handicap_moves: usize,
    pub warnings: Vec<Flaw>,
}

/// Without `overrides` the file is taken at its word: see [`super::RawGame::parse_literally`].
pub(super) fn settle(
    tree: &Tree,
    record: &mut Record,
    size: u32,
    overrides: Option<Overrides>,
) -> Result<Terms, Flaw> {
    let declared = tree.find("HA").and_then(|count| dialect::handicap(&count.text())).unwrap_or(0);
    let is_literal = overrides.is_none();
    let root_line = tree.nodes[0].properties.first().map_or(1, |property| property.line);
    let mut header = Header { tree, root_line, declared, is_literal, warnings: Vec::new() };
    let handicap_moves = if is_literal { 0 } else { record.lift_handicap(declared) };
    let mut setup = header.stones(record, size, handicap_moves)?;
    let Overrides { komi, rules } = overrides.unwrap_or_default();
    let named = tree.find("RU").and_then(|name| dialect::rules(&name.text(), setup.handicap > 0));
    let written = if komi.is_none() { header.written_komi(named)? } else { None };
    setup.rules = rules.or(named).unwrap_or_else(|| header.unnamed_rules(written));
    setup.komi = match komi {
        Some(komi) => komi,
        None if is_literal => written.map(|written| written.komi).unwrap_or_default(),
        None => header.meant_komi(written, &setup),
    };
    if is_literal && setup.rules.counts_area() {
        // The stored reviews were searched under Chinese rules, with a handicap that counts alike.
        setup.handicap = setup.rules.compensation(setup.handicap);
        setup.rules = Rules::Chinese;
    }
    Ok(Terms { setup, handicap_moves, warnings: header.warnings })
}

/// A komi as the file has it.
#[derive(Clone, Copy)]
struct Written {
    komi: Komi,
    /// In the file's unit.
    number: f64,
    is_in_stones: bool,
}

struct Header<'a> {
    tree: &'a Tree,
    root_line: u64,
    /// The handicap in `HA`.
    declared: u32,
    is_literal: bool,
    warnings: Vec<Flaw>,
}

impl Header<'_> {
    fn line_of(&self, name: &str) -> u64 {
        self.tree.find(name).map_or(self.root_line, |property| property.line)
    }

    fn warn(&mut self, name: &str, message: impl fmt::Display) {
        self.warnings.push(Flaw::new(self.line_of(name), message));
    }

    /// An editor that saves one of Fox's files may replace `AP`, but keeps Fox's own properties.
    fn is_fox(&self) -> bool {
        let root = &self.tree.nodes[0].properties;
        let names_fox = |Property { name, values, .. }: &Property| {
            name == "AP" && values.iter().any(|value| value.trim().starts_with("foxwq"))
        };
        let has = |name: &&str| root.iter().any(|property| property.name == *name);
        root.iter().any(names_fox) || (!self.is_literal && ["TC", "TT", "RL"].iter().all(has))
    }

    /// The stones, the handicap and who begins.
    fn stones(&mut self, record: &Record, size: u32, lifted: usize) -> Result<Setup, Flaw> {
        let (declared, first) = (self.declared, record.first());
        let mut setup = Setup { stones: record.stones(), ..Setup::new(size, Rules::Japanese) };
        if declared >= 2 && setup.stones.is_empty() && first != Some(Colour::Black) {
            let placed = setup.with_fixed_handicap(declared);
            setup = placed.map_err(|cause| Flaw::new(self.line_of("HA"), cause))?;
            let points: Vec<_> = setup.stones.iter().map(|stone| stone.1.to_string()).collect();
            let points = points.join(" ");
            self.warn("HA", format!("HA[{declared}] has no stones; they are assumed at {points}"));
            return Ok(setup);
        }
        let count = record.handicap(declared);
        if lifted > 0 {
            let message = format!("the first {lifted} moves are read as a handicap of {count}");
            self.warn("B", message);
        } else if declared >= 2 && count != declared {
            let message =
                format!("HA[{declared}] does not fit the stones; the handicap is {count}");
            self.warn("HA", message);
        }
        let white_begins = count > 0 && !setup.stones.is_empty();
        setup.first = first.unwrap_or(if white_begins { Colour::White } else { Colour::Black });
        Ok(Setup { handicap: count, ..setup })
    }

    /// Fox writes hundredths, and Chinese records count in stones, each worth two points: 375, 750
    /// and 3.75 all mean 7.5. The Nihon Ki-in puts its komi in words into `KO`.
    fn written_komi(&self, rules: Option<Rules>) -> Result<Option<Written>, Flaw> {
        let text_of = |name| self.tree.find(name).map(Property::text);
        let given = text_of("KM").filter(|text| !["", "?"].contains(&text.as_str()));
        let in_words = || text_of("KO").filter(|text| text.contains('目'));
        let Some(text) = given.clone().or_else(in_words) else { return Ok(None) };
        let written = dialect::number(&text).and_then(|number| {
            let in_hundredths = number % 25.0 == 0.0 && (self.is_fox() || number.abs() > 200.0);
            let count = if in_hundredths { number / 100.0 } else { number };
            let is_in_stones = text.contains('子')
                || (count.abs() % 0.5 == 0.25 && count.abs() < 5.0)
                || (in_hundredths && rules.is_some_and(Rules::counts_area) && count == 3.5);
            let komi = Komi::from_points(if is_in_stones { 2.0 * count } else { count }).ok()?;
            Some(Written { komi, number, is_in_stones })
        });
        if written.is_none() && given.is_some() {
            let cause = GoError::Komi(excerpt(&text));
            return Err(Flaw::new(self.line_of("KM"), format!("{cause}; --komi replaces it")));
        }
        Ok(written)
    }

    /// Most files name no rules and mean Japanese ones, so that alone is worth no warning.
    fn unnamed_rules(&mut self, written: Option<Written>) -> Rules {
        let name = self.tree.find("RU").map(Property::text).unwrap_or_default();
        let is_in_stones = !self.is_literal && written.is_some_and(|written| written.is_in_stones);
        let rules = if is_in_stones { Rules::Chinese } else { Rules::Japanese };
        let doubt = if !name.is_empty() {
            format!("the rules {:?} are not known", excerpt(&name))
        } else if is_in_stones || written.is_some_and(|written| written.komi.points() == 7.5) {
            "no rules are named, and the komi is one for counting area".to_owned()
        } else {
            return rules;
        };
        self.warn("RU", format!("{doubt}; {rules} rules are assumed (--rules overrides that)"));
        rules
    }

    fn meant_komi(&mut self, written: Option<Written>, setup: &Setup) -> Komi {
        let is_even = setup.stones.is_empty() && setup.handicap == 0 && self.declared == 0;
        // Fox leaves an even game's komi in a game whose `HA` has not caught up with its stones.
        let is_stale = self.declared == 1 || (self.declared == 0 && setup.handicap > 0);
        let Written { komi, number, .. } =
            written.unwrap_or(Written { komi: Komi::default(), number: 0.0, is_in_stones: false });
        let (points, is_fox) = (komi.points(), self.is_fox());
        let (meant, reason) = if is_fox && is_even && points == 0.0 {
            (setup.rules.usual_komi(), "Fox writes KM[0] for an even game".to_owned())
        } else if is_fox && is_stale && points >= FULL_KOMI {
            (Komi::default(), format!("Fox leaves KM[{number}] in a handicap game"))
        } else if is_even && written.is_none() {
            (komi, "no komi is given".to_owned())
        } else if is_even && [45.0, 55.0, 65.0, 75.0].contains(&points) {
            (Komi(komi.0 / 10), format!("KM[{number}] seems to be in tenths of a point"))
        } else if points != number {
            (komi, format!("KM[{number}] is not in points"))
        } else if is_stale && points >= FULL_KOMI && setup.handicap > 0 {
            (komi, format!("KM[{number}] is unusual in a handicap game"))
        } else if points.abs() >= HUGE_KOMI {
            (komi, format!("KM[{number}] is unusually large"))
        } else {
            return komi;
        };
        self.warn("KM", format!("{reason}; komi {meant} is assumed (--komi overrides that)"));
        meant
    }
}
