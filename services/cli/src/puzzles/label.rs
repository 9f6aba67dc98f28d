//! `plygrid puzzles --label`: works out the themes of a table of puzzles.

use std::io::{self, Write};
use std::path::PathBuf;

use plygrid_chess::{Mainline, NamedRows, parse_any_fen, puzzle};
use plygrid_input::{Source, read_packed_text};
use plygrid_output::as_text;
use plygrid_records::Text;

use crate::exit::Exit;
use crate::output::Destination;
use crate::signals;
use crate::terminal::{self, counted};

const THEMES: &str = "Themes";

pub async fn run(files: Vec<PathBuf>, output: Option<PathBuf>) -> anyhow::Result<Exit> {
    signals::on_thread(move |is_wanted| {
        let sources = Source::find(&files)?;
        let (labelled, rejected) =
            Destination::one_file(output.as_deref(), &sources)?.produce(|out| {
                let out = csv::WriterBuilder::new().flexible(true).from_writer(out);
                let mut table = Labels { out, names: None, labelled: 0, rejected: 0 };
                for source in &sources {
                    read_packed_text(source, |text| table.copy(source, text, is_wanted))?;
                }
                table.out.flush()?;
                Ok((table.labelled, table.rejected))
            })?;
        terminal::say(format_args!("Labelled {}", counted(labelled, "puzzle")));
        Ok(Exit::after(rejected))
    })
    .await
}

struct Labels<'a> {
    out: csv::Writer<&'a mut dyn Write>,
    /// Those of the first table's columns.
    names: Option<Vec<String>>,
    labelled: u64,
    rejected: u64,
}

impl Labels<'_> {
    /// A row whose moves cannot be played is reported, and keeps its themes.
    fn copy(
        &mut self,
        source: &Source,
        text: Text<'_>,
        is_wanted: &dyn Fn() -> bool,
    ) -> io::Result<()> {
        let rows = NamedRows::open(text, &["FEN", "Moves"])?;
        let rows = rows
            .ok_or_else(|| io::Error::other("expected a table with the columns FEN and Moves"))?;
        let mut names = rows.names().to_vec();
        let [fen, moves, themes] =
            ["FEN", "Moves", THEMES].map(|name| rows.column(name).unwrap_or(names.len()));
        names.extend((themes == names.len()).then(|| THEMES.to_owned()));
        match &self.names {
            None => self.write(&names)?,
            Some(first) if *first == names => {}
            Some(_) => {
                return Err(io::Error::other("its columns are not those of the first table"));
            }
        }
        let columns = self.names.insert(names).len();
        for row in rows {
            if !is_wanted() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let (line, mut cells) = row?;
            cells.resize(cells.len().max(columns), String::new());
            match themes_of(&cells[fen], &cells[moves]) {
                Ok(found) => (cells[themes], self.labelled) = (found, self.labelled + 1),
                Err(cause) => {
                    tracing::warn!("{source}:{line}: {cause}");
                    self.rejected += 1;
                }
            }
            self.write(&cells)?;
        }
        Ok(())
    }

    fn write(&mut self, cells: &[String]) -> io::Result<()> {
        // A number with a sign, such as a puzzle's popularity, is no formula.
        let cell = |text: &String| {
            if text.parse::<f64>().is_ok() { text.clone() } else { as_text(text).into() }
        };
        self.out.write_record(cells.iter().map(cell)).map_err(plygrid_output::io_error)
    }
}

fn themes_of(fen: &str, moves: &str) -> anyhow::Result<String> {
    let line = Mainline::parse(parse_any_fen(fen)?, &Vec::from_iter(moves.split_whitespace()))?;
    let moves = Vec::from_iter(line.plies().iter().map_while(|ply| ply.as_move()));
    anyhow::ensure!(moves.len() >= 2, "Moves needs the opponent's move and then the solution");
    Ok(puzzle::themes(line.start(), &moves).join(" "))
}
