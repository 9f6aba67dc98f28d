//! The options that an engine declares, what they are set to, and the identity that follows.

use std::collections::BTreeMap;
use std::env;
use std::ops::RangeInclusive;

use crate::Settings;

pub const MULTIPV: &[&str] = &["multipv"];
pub const CHESS960: &[&str] = &["uci_chess960"];
pub const THREADS: &[&str] = &["threads", "number of threads", "cores", "max cpus"];
const HASH: &[&str] = &["hash"];
const SYZYGY: &str = "syzygypath";
pub const SHOW_WDL: &str = "uci_showwdl";
const SWITCHED_OFF: &[&str] = &["ownbook", "ponder"];

/// The options that the driver sets, and what to tell an operator who tries to.
const MANAGED: [(&[&str], &str); 5] = [
    (HASH, "use --hash"),
    (THREADS, "each search sets it"),
    (MULTIPV, "each search sets it"),
    (CHESS960, "each position sets it"),
    (SWITCHED_OFF, "it is always off"),
];

#[derive(Debug)]
enum Kind {
    Check,
    Spin(RangeInclusive<i64>),
    Combo(Vec<String>),
    Text,
    Button,
}

#[derive(Debug)]
struct Declared {
    name: String,
    kind: Kind,
    value: String,
}

impl Declared {
    /// Reads `option name Hash type spin default 16 min 1 max 1024`.
    fn parse(line: &str) -> Option<Self> {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, rest) = line.strip_prefix("option name ")?.split_once(" type ")?;
        let (kind, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        let word_after = |key| rest.split(' ').skip_while(|&word| word != key).nth(1);
        let bound = |key, or| word_after(key).and_then(|word| word.parse().ok()).unwrap_or(or);
        let text = rest.strip_prefix("default").unwrap_or_default().trim();
        let (kind, value) = match kind {
            "check" => (Kind::Check, word_after("default")),
            "spin" => {
                (Kind::Spin(bound("min", i64::MIN)..=bound("max", i64::MAX)), word_after("default"))
            }
            "combo" => {
                let mut parts = text.split(" var ");
                let default = parts.next();
                (Kind::Combo(parts.map(str::to_owned).collect()), default)
            }
            "button" => (Kind::Button, None),
            _ => (Kind::Text, Some(text)),
        };
        Some(Self { name: name.to_owned(), kind, value: value.unwrap_or_default().to_owned() })
    }

    /// `value` as the engine spells it. Engines ignore a bad value without a word.
    fn validate(&self, value: &str) -> Result<String, String> {
        let (valid, expected) = match &self.kind {
            Kind::Check => (
                value.to_lowercase().parse().ok().map(|on: bool| on.to_string()),
                "true or false".to_owned(),
            ),
            Kind::Spin(range) => (
                value.parse().ok().filter(|n| range.contains(n)).map(|n: i64| n.to_string()),
                format!("from {} to {}", range.start(), range.end()),
            ),
            Kind::Combo(choices) => (
                choices.iter().find(|choice| choice.eq_ignore_ascii_case(value)).cloned(),
                format!("one of {}", choices.join(", ")),
            ),
            Kind::Text => (
                (!value.contains(char::is_control)).then(|| value.to_owned()),
                "one line of text".to_owned(),
            ),
            Kind::Button => return Err(format!("{} is a button, not a setting", self.name)),
        };
        valid.ok_or_else(|| format!("{} must be {expected}, not {value:?}", self.name))
    }

    /// Adds a `setoption` to `commands` unless the engine already has `value`.
    fn set(&mut self, value: &str, commands: &mut String) -> bool {
        let changed = self.value != value;
        if changed {
            value.clone_into(&mut self.value);
            commands.extend(["setoption name ", &self.name, " value ", value, "\n"]);
        }
        changed
    }
}

/// An engine's options and their present values, by lower-case name.
#[derive(Debug, Default)]
pub struct Options(BTreeMap<String, Declared>);

impl Options {
    /// Notes the option that `line` declares, if it does.
    pub fn declare(&mut self, line: &str) {
        self.0.extend(Declared::parse(line).map(|option| (option.name.to_lowercase(), option)));
    }

    pub fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|&name| self.0.contains_key(name))
    }

    /// The most that a count such as [`THREADS`] may be; 1 if the engine has no such option.
    pub fn most(&self, names: &[&str]) -> usize {
        match names.iter().find_map(|&name| self.0.get(name)).map(|option| &option.kind) {
            Some(Kind::Spin(range)) => usize::try_from(*range.end()).unwrap_or(1).max(1),
            _ => 1,
        }
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|option| option.value.as_str())
    }

    pub fn allows(&self, name: &str, value: &str) -> bool {
        self.0.get(name).is_some_and(|option| option.validate(value).is_ok())
    }

    /// Sets whichever of `names` the engine has.
    pub fn set(&mut self, names: &[&str], value: &str, commands: &mut String) {
        for &name in names {
            if let Some(option) = self.0.get_mut(name) {
                option.set(value, commands);
            }
        }
    }

    /// Applies `settings` to a new process. Returns what belongs in the engine's identity.
    pub fn configure(
        &mut self,
        settings: &Settings,
        commands: &mut String,
    ) -> Result<Vec<String>, String> {
        let mut identity = Vec::new();
        self.set(SWITCHED_OFF, "false", commands);
        self.set(THREADS, "1", commands);
        if let Some(hash) = self.0.get_mut(HASH[0]) {
            hash.set(&hash.validate(&settings.hash_mb.to_string())?, commands);
            identity.push(format!("hash {} MB", settings.hash_mb));
        }
        let mut chosen = BTreeMap::new();
        for (name, value) in &settings.options {
            let key = name.trim().to_lowercase();
            if let Some(advice) = advice_if_managed(&key) {
                return Err(format!("plygrid manages the option {name:?}: {advice}"));
            }
            let option = self.0.get(&key).ok_or_else(|| self.unknown(name))?;
            chosen.insert(key, option.validate(value.trim())?);
        }
        if let Some(option) = self.0.get_mut(SYZYGY).filter(|_| !settings.syzygy.is_empty()) {
            if chosen.contains_key(SYZYGY) {
                return Err(format!("--syzygy sets the option {}; give only one", option.name));
            }
            // Engines separate folders as PATH does. The identity has the tables, not their place.
            let path = env::join_paths(&settings.syzygy)
                .map_err(|error| format!("cannot give it the Syzygy folders: {error}"))?;
            option.set(&option.validate(&path.to_string_lossy())?, commands);
        }
        for (key, option) in &mut self.0 {
            if chosen.get(key).is_some_and(|value| option.set(value, commands)) {
                identity.push(format!("{}={}", option.name, option.value));
            } else if key.starts_with("evalfile") {
                // A default's folder is where this machine's package put it.
                let file = option.value.rsplit(['/', '\\']).next();
                let file = file.filter(|&file| !file.is_empty() && file != "<empty>");
                identity.extend(file.map(|file| format!("network {file}")));
            }
        }
        // It changes no result, so it is no part of the identity.
        if !chosen.contains_key(SHOW_WDL) {
            self.set(&[SHOW_WDL], "true", commands);
        }
        Ok(identity)
    }

    fn unknown(&self, name: &str) -> String {
        let settable = self.0.iter().filter(|(key, option)| {
            advice_if_managed(key).is_none() && !matches!(option.kind, Kind::Button)
        });
        let names: Vec<_> = settable.map(|(_, option)| option.name.as_str()).collect();
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        format!("it has no option {name:?}; it has {names}")
    }
}

fn advice_if_managed(key: &str) -> Option<&'static str> {
    MANAGED.iter().find(|(names, _)| names.contains(&key)).map(|&(_, advice)| advice)
}
