//! Reads the table of moves in CSV or Parquet, with the table of games if that lies beside it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::iter::{self, Peekable};
use std::path::{Path, PathBuf};

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use plygrid_chess::{Mainline, NamedRows};
use plygrid_model::{GameKind, MoveText, Score, Side, Verdict, WhiteScore};
use plygrid_records::{Date, Table, Text, repeated};

use super::{AnalysedMove, Analysis, Games};
use crate::Filter;
use crate::bounds::Meter;

const OF_MOVES: [&str; 3] = ["game", "ply", "uci"];
/// Only the tables of games and of rejects have these.
const OF_OTHERS: [&str; 3] = ["game", "file", "line"];
/// These tell whether two rows of the two tables are of the same game.
const IN_BOTH: [&str; 3] = ["white", "black", "result"];
const TAGS: [(&str, &str); 10] = [
    ("event", "Event"),
    ("site", "Site"),
    ("white", "White"),
    ("black", "Black"),
    ("result", "Result"),
    ("white_elo", "WhiteElo"),
    ("black_elo", "BlackElo"),
    ("eco", "ECO"),
    ("opening", "Opening"),
    ("time_control", "TimeControl"),
];
/// The other columns that are read.
const COLUMNS: &str = "game ply uci year date fen_before eval_cp eval_mate eval_before_cp \
    eval_before_mate clock verdict uncertain pv reason_refutation engine effort error \
    white_accuracy black_accuracy";

/// A row's line or number, and its cells.
type Cells = (u64, Vec<String>);

struct Rows<'a> {
    columns: HashMap<&'static str, usize>,
    rows: Peekable<Box<dyn Iterator<Item = io::Result<Cells>> + 'a>>,
}

fn columns() -> impl Iterator<Item = &'static str> {
    TAGS.iter().map(|tag| tag.0).chain(COLUMNS.split_whitespace())
}

impl<'a> Rows<'a> {
    fn new(names: &[String], rows: Box<dyn Iterator<Item = io::Result<Cells>> + 'a>) -> Self {
        let place = |name| Some((name, names.iter().position(|it| it.eq_ignore_ascii_case(name))?));
        Self { columns: columns().filter_map(place).collect(), rows: rows.peekable() }
    }

    fn from_csv(text: Text<'a>, wanted: &[&str]) -> io::Result<Self> {
        let rows = NamedRows::open(text, wanted)?;
        let rows = rows.ok_or_else(|| io::Error::other("a table lacks its columns' names"))?;
        let names = rows.names().to_vec();
        Ok(Self::new(&names, Box::new(rows)))
    }

    fn from_parquet(file: File) -> io::Result<Self> {
        let file = SerializedFileReader::new(file)?;
        let schema = file.metadata().file_metadata().schema();
        let mut fields = schema.get_fields().to_vec();
        fields.retain(|field| columns().any(|name| name == field.name()));
        let names: Vec<_> = fields.iter().map(|field| field.name().to_owned()).collect();
        let wanted = Type::group_type_builder(schema.name()).with_fields(fields).build()?;
        let rows = RowIter::from_file_into(Box::new(file)).project(Some(wanted))?;
        let text = |(_, field)| match field {
            Field::Null => String::new(),
            Field::Str(text) => text,
            Field::Double(number) => number.to_string(),
            other => other.to_string(),
        };
        let cells = move |(number, row): (u64, parquet::errors::Result<parquet::record::Row>)| {
            Ok((number, row?.into_columns().into_iter().map(text).collect()))
        };
        Ok(Self::new(&names, Box::new((1..).zip(rows).map(cells))))
    }

    /// The next row, if the number of its game `fits`.
    fn next_if(&mut self, fits: impl Fn(Option<f64>) -> bool) -> io::Result<Option<Cells>> {
        let columns = &self.columns;
        let fits = |cells: &Cells| fits(Row { columns, cells }.game());
        self.rows.next_if(|row| row.as_ref().map_or(true, fits)).transpose()
    }

    /// The rows that follow for as long as they are of one game.
    fn take_game(&mut self) -> io::Result<Vec<Cells>> {
        let mut rows = Vec::from_iter(self.next_if(|_| true)?);
        let game = rows.first().and_then(|cells| self.row(cells).game());
        while rows.len() <= Mainline::MAX_PLIES
            && let Some(row) = self.next_if(|next| next == game)?
        {
            rows.push(row);
        }
        Ok(rows)
    }

    /// Goes on to the row of `game`, in a table that has the games in their order.
    fn find(&mut self, game: Option<f64>) -> io::Result<Option<Cells>> {
        while self.next_if(|next| next < game)?.is_some() {}
        self.next_if(|next| next == game)
    }

    fn row<'r>(&'r self, cells: &'r Cells) -> Row<'r> {
        Row { columns: &self.columns, cells }
    }
}

#[derive(Clone, Copy)]
struct Row<'a> {
    columns: &'a HashMap<&'static str, usize>,
    cells: &'a Cells,
}

impl<'a> Row<'a> {
    fn text(self, column: &str) -> Option<&'a str> {
        let text = self.cells.1.get(*self.columns.get(column)?)?;
        // CSV guards what a spreadsheet would take for a formula.
        let guarded = text.strip_prefix('\'').filter(|it| it.starts_with(['=', '+', '-', '@']));
        Some(guarded.unwrap_or(text)).filter(|text| !text.is_empty())
    }

    fn read<T>(self, column: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        let error = |text: &str| format!("row {}: {column} cannot be {text:.40?}", self.cells.0);
        self.text(column).map(|text| parse(text).ok_or_else(|| error(text))).transpose()
    }

    /// Spreadsheets write decimal commas, and pandas writes whole numbers beside gaps as `3.0`.
    fn number(self, column: &str) -> Result<Option<f64>, String> {
        self.read(column, |text| {
            text.replace(',', ".").parse().ok().filter(|n: &f64| n.is_finite())
        })
    }

    /// The same, where `1,250` may be a thousand and more.
    fn whole(self, column: &str) -> Result<Option<i32>, String> {
        self.read(column, |text| text.strip_suffix(".0").unwrap_or(text).parse().ok())
    }

    fn game(self) -> Option<f64> {
        self.number("game").ok().flatten()
    }

    fn score(self, [cp, mate]: [&str; 2]) -> Result<Option<WhiteScore>, String> {
        let score = self.whole(mate)?.and_then(Score::mate_in).or(self.whole(cp)?.map(Score::Cp));
        Ok(score.map(|score| score.of(Side::White)))
    }

    fn line(self, column: &str) -> Result<Vec<MoveText>, String> {
        let moves = |text: &str| text.split(' ').map(|word| word.parse().ok()).collect();
        Ok(self.read(column, moves)?.unwrap_or_default())
    }

    fn played(self) -> Result<AnalysedMove, String> {
        let named = |name: &str| Verdict::ALL.into_iter().find(|it| it.name() == name);
        let verdict = self.read("verdict", named)?;
        let line = |column| if verdict.is_some() { self.line(column) } else { Ok(Vec::new()) };
        let uci = self.read("uci", |text| text.parse().ok())?;
        Ok(AnalysedMove {
            uci: uci.ok_or_else(|| format!("row {}: uci is empty", self.cells.0))?,
            before: self.score(["eval_before_cp", "eval_before_mate"])?,
            eval: self.score(["eval_cp", "eval_mate"])?,
            clock: self.number("clock")?,
            verdict,
            uncertain: self.text("uncertain").is_some_and(|it| it.eq_ignore_ascii_case("true")),
            pv: line("pv")?,
            refutation: line("reason_refutation")?,
        })
    }
}

/// A rating is a whole number, so any other sign in it only marks the thousands.
fn rating(text: &str) -> String {
    let is_mark = |c: char| c.is_whitespace() || ",.'".contains(c);
    text.strip_suffix(".0").unwrap_or(text).replace(is_mark, "")
}

fn pgn(moves: &[Row<'_>], game: Option<Row<'_>>) -> Result<String, String> {
    let first = moves[0];
    let text =
        |column: &str| game.and_then(|game| game.text(column)).or_else(|| first.text(column));
    if let Some(fault) = text("error") {
        return Err(fault.to_owned());
    }
    let start = first.whole("ply")?.unwrap_or(0);
    let date = first.read("date", |date| date.parse::<Date>().ok())?.map(|date| date.to_string());
    let date = date.map(|date| date.replace('-', "."));
    let date = date.or(first.whole("year")?.map(|year| format!("{year:04}.??.??")));
    let tag = |&(column, name): &(&str, &str)| {
        let value = text(column).map(if name.ends_with("Elo") { rating } else { str::to_owned })?;
        Some((name.to_owned(), value))
    };
    let accuracy = |column| game.map_or(Ok(None), |game| game.number(column));
    let mut analysis = Analysis {
        tags: TAGS.iter().filter_map(tag).chain(date.map(|date| ("Date".into(), date))).collect(),
        // Without the table of games, a best line shows that the evaluations are ours.
        engine: text("engine").or(first.text("pv").map(|_| "plygrid")).map(str::to_owned),
        effort: text("effort").map(str::to_owned),
        accuracy: [accuracy("white_accuracy")?, accuracy("black_accuracy")?],
        fen: first.text("fen_before").map(str::to_owned),
        moves: Vec::new(),
    };
    // Ply 0 is a position on its own.
    for (ply, row) in (start..).zip(moves).filter(|(ply, _)| *ply > 0) {
        if row.whole("ply")? != Some(ply) {
            return Err(format!(
                "row {}: ply {ply} is missing; keep the rows as they were",
                row.cells.0
            ));
        }
        analysis.moves.push(row.played()?);
    }
    analysis.into_pgn()
}

fn joined<'a>(
    name: &str,
    mut moves: Rows<'a>,
    mut games: Option<Rows<'a>>,
    filter: &Filter,
) -> Games<'a> {
    if let Some(cause) = filter.tags.iter().find_map(|tag| lacks(tag.name())) {
        return Box::new(iter::once(Ok((1, Err(cause)))));
    }
    let (mut name, mut highest) = (Some(name.to_owned()), None);
    let next = move || {
        let rows = moves.take_game()?;
        let rows = Vec::from_iter(rows.iter().map(|cells| moves.row(cells)));
        let Some(&first) = rows.first() else { return Ok(None) };
        let (line, game) = (first.cells.0, first.game());
        if game > highest {
            highest = game;
        } else if first.whole("ply").is_ok_and(|ply| ply > Some(1)) {
            let cause = "this is the middle of a game; sort the rows by game and ply";
            return Ok(Some((line, Err(format!("row {line}: {cause}")))));
        }
        let own = games.as_mut().map(|games| games.find(game)).transpose()?.flatten();
        let own = games.as_ref().zip(own.as_ref()).map(|(games, cells)| games.row(cells));
        let agrees =
            |own: &Row<'_>, name| own.text(name).map(repeated) == first.text(name).map(repeated);
        let own = own.filter(|own| IN_BOTH.into_iter().all(|name| agrees(own, name)));
        if let Some(name) = name.take_if(|_| games.is_some() && own.is_none()) {
            tracing::warn!(
                "{name}:{line}: the table of games beside it has other games or another order, so \
                 some lack their opening"
            );
        }
        Ok(Some((line, pgn(&rows, own))))
    };
    Box::new(iter::repeat_with(next).map_while(Result::transpose))
}

/// Why a condition on the tag `name` cannot be held against a table, if it cannot.
fn lacks(name: &str) -> Option<String> {
    let kept = Vec::from_iter(TAGS.iter().map(|tag| tag.1).chain(["Date"]));
    let cause = format!("tables have no tag {name} to choose by, only {}", kept.join(", "));
    (!kept.iter().any(|tag| tag.eq_ignore_ascii_case(name))).then_some(cause)
}

/// `out.games.csv` for `out.csv`, or `games/part-000000.csv` for `moves/part-000000.csv`.
fn games_beside(name: &str, meter: &Meter<'_>) -> Option<PathBuf> {
    // The name of somebody else's file must not lead to ours.
    if !meter.bounds.is_none() {
        return None;
    }
    let (path, games) = (Path::new(name), Table::Games.name());
    let beside = path.with_extension(format!("{games}.{}", path.extension()?.to_str()?));
    let folder = path.parent().filter(|folder| folder.ends_with(Table::Moves.name()));
    let part = folder.and_then(|it| Some(it.with_file_name(games).join(path.file_name()?)));
    iter::once(beside).chain(part).find(|path| path.is_file())
}

fn not_moves<'a>(name: &str) -> Games<'a> {
    tracing::warn!("leaving out {name}, which is no table of chess moves");
    Box::new(iter::empty())
}

/// `head` is the start of `text`.
pub(super) fn csv<'a>(
    name: &str,
    head: String,
    text: Text<'a>,
    filter: &Filter,
    meter: &Meter<'_>,
) -> io::Result<Result<Games<'a>, Text<'a>>> {
    let has =
        |names| Ok::<_, io::Error>(NamedRows::open(iter::once(Ok(head.clone())), names)?.is_some());
    if !has(&OF_MOVES)? {
        return Ok(if has(&OF_OTHERS)? { Ok(not_moves(name)) } else { Err(text) });
    }
    let open = |path: PathBuf| {
        let text = crate::read_text(&path.to_string_lossy(), File::open(&path)?, GameKind::Chess)?;
        Rows::from_csv(text, &OF_OTHERS)
    };
    let games = games_beside(name, meter).map(open).transpose()?;
    Ok(Ok(joined(name, Rows::from_csv(text, &OF_MOVES)?, games, filter)))
}

/// Parquet is read from its end, so a pipe's is put in a temporary file.
pub(crate) fn parquet(
    name: &str,
    input: &mut dyn Read,
    filter: &Filter,
    meter: &Meter<'_>,
) -> io::Result<Games<'static>> {
    // Nothing can tell what its pages unpack to before they have.
    if !meter.bounds.is_none() {
        let advice = "Parquet is read only by the command; send PGN, JSON Lines, CSV or a report";
        return Ok(Box::new(iter::once(Ok((1, Err(advice.to_owned()))))));
    }
    let mut file = tempfile::tempfile()?;
    io::copy(input, &mut file)?;
    let moves = Rows::from_parquet(file)?;
    if !OF_MOVES.iter().all(|name| moves.columns.contains_key(name)) {
        return Ok(not_moves(name));
    }
    let games =
        games_beside(name, meter).map(|path| Rows::from_parquet(File::open(path)?)).transpose()?;
    Ok(joined(name, moves, games, filter))
}
