//! Remembers searches, so that none is run twice and an interrupted benchmark resumes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result};
use plygrid_model::{Evaluation, Line, Nodes, Score};

/// Results by a key that names the engine, the position and all that the slot has searched.
#[derive(Debug, Default)]
pub struct Memo(Mutex<Contents>);

#[derive(Debug, Default)]
struct Contents {
    found: HashMap<String, Evaluation>,
    file: Option<File>,
}

impl Memo {
    /// A memo that is also kept in a file, a search on each line.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display();
        let file = File::options().create(true).append(true).open(path);
        let file = file.with_context(|| format!("cannot open {name}"))?;
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        let found = text.lines().zip(1..).map(|(line, number)| {
            parse(line).with_context(|| format!("{name}:{number}: this is not a saved search"))
        });
        Ok(Self(Mutex::new(Contents { found: found.collect::<Result<_>>()?, file: Some(file) })))
    }

    pub fn get(&self, key: &str) -> Option<Evaluation> {
        self.contents().found.get(key).cloned()
    }

    pub fn insert(&self, key: String, found: Evaluation) -> Result<()> {
        let mut contents = self.contents();
        if let Some(file) = &mut contents.file {
            file.write_all(render(&key, &found).as_bytes()).context("cannot write the memo")?;
        }
        contents.found.insert(key, found);
        Ok(())
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().expect("no holder panics")
    }
}

/// Of each line only the first move is kept.
fn render(key: &str, found: &Evaluation) -> String {
    let lines = found.lines.iter().map(|line| match line.score {
        Score::Cp(cp) => format!("\t{} cp {cp}", line.root_move()),
        Score::Mate(moves) => format!("\t{} mate {moves}", line.root_move()),
        Score::Mated(moves) => format!("\t{} mated {moves}", line.root_move()),
    });
    format!("{key}\t{}\t{}{}\n", found.depth, found.nodes, lines.collect::<String>())
}

fn parse(text: &str) -> Option<(String, Evaluation)> {
    let mut fields = text.split('\t');
    let key = fields.next()?.to_owned();
    let (depth, nodes) = (fields.next()?.parse().ok()?, Nodes(fields.next()?.parse().ok()?));
    let lines = fields.map(|field| {
        let (m, score) = field.split_once(' ')?;
        let score = match score.split_once(' ')? {
            ("cp", cp) => Score::Cp(cp.parse().ok()?),
            ("mate", moves) => Score::Mate(moves.parse().ok()?),
            ("mated", moves) => Score::Mated(moves.parse().ok()?),
            _ => return None,
        };
        Some(Line::new(score, vec![m.parse().ok()?]))
    });
    let lines = lines.collect::<Option<Vec<_>>>().filter(|lines| !lines.is_empty())?;
    Some((key, Evaluation { depth, nodes, lines }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_memo_resumes_from_its_file_and_refuses_any_other() {
        let line = |m: &str, score| Line::new(score, vec![m.parse().unwrap()]);
        let lines = [("e2e4", Score::Mate(2)), ("d2d4", Score::Cp(-5)), ("f2f3", Score::Mated(1))];
        let lines = lines.map(|(m, score)| line(m, score)).to_vec();
        let found = Evaluation { depth: 9, nodes: Nodes(77), lines };
        let file = tempfile::NamedTempFile::new().unwrap();
        Memo::open(file.path()).unwrap().insert("a key".to_owned(), found.clone()).unwrap();
        assert_eq!(Memo::open(file.path()).unwrap().get("a key"), Some(found));

        fs::write(file.path(), "1. e4 e5\n").unwrap();
        let error = Memo::open(file.path()).unwrap_err().to_string();
        assert!(error.ends_with(":1: this is not a saved search"), "{error}");
    }
}
