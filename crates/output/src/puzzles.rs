//! Writes the puzzles of games, in the games' place.

use std::collections::HashSet;
use std::io::{self, Write};

use plygrid_chess::pgn::Writer;
use plygrid_chess::puzzle::Puzzle;
use plygrid_chess::{Mainline, Ply, numbered, parse_any_fen, side_to_move, to_fen};
use plygrid_model::{MoveText, Side};
use plygrid_records::{Game, PuzzleFormat, Record, repeated};
use serde::Serialize;

use crate::table::io_error;

const COLUMNS: [&str; 6] = ["PuzzleId", "FEN", "Moves", "Themes", "GameUrl", "Game"];
/// A puzzle is known again among about so many.
const REMEMBERED: usize = 1 << 20;

pub(crate) struct Puzzles {
    format: PuzzleFormat,
    output: Box<dyn Write + Send>,
    written: HashSet<String>,
}

#[derive(Serialize)]
struct PuzzleJson<'a> {
    id: &'a str,
    game: u64,
    ply: usize,
    fen: &'a str,
    moves: &'a [MoveText],
    themes: &'a [String],
    found: bool,
    url: Option<String>,
}

impl Puzzles {
    pub fn new(format: PuzzleFormat, mut output: Box<dyn Write + Send>) -> io::Result<Self> {
        if format == PuzzleFormat::Csv {
            writeln!(output, "{}", COLUMNS.join(","))?;
        }
        Ok(Self { format, output, written: HashSet::new() })
    }

    /// Leaves out a puzzle that an earlier game has had.
    pub fn write(&mut self, record: &Record, game: &Game) -> io::Result<()> {
        for puzzle in game.puzzles() {
            let (id, index) = (puzzle.id(), record.mark.index);
            if self.written.contains(&id) {
                continue;
            }
            let Puzzle { ply, fen, moves, themes, was_found } = puzzle;
            let url = game.url().map(|url| at_ply(url, puzzle));
            let text = match self.format {
                PuzzleFormat::Pgn => chapter(&id, puzzle, game, url)?.into_bytes(),
                PuzzleFormat::Jsonl => {
                    let (ply, found) = (*ply, *was_found);
                    let json =
                        PuzzleJson { id: &id, game: index, ply, fen, moves, themes, found, url };
                    (serde_json::to_string(&json)? + "\n").into_bytes()
                }
                PuzzleFormat::Csv => {
                    let moves = Vec::from_iter(moves.iter().map(MoveText::as_str)).join(" ");
                    let url = url.unwrap_or_default();
                    let mut row = csv::Writer::from_writer(Vec::new());
                    let cells = [&id, fen, &moves, &themes.join(" "), &url, &index.to_string()];
                    row.write_record(cells).map_err(io_error)?;
                    row.into_inner().map_err(|cause| cause.into_error())?
                }
            };
            self.output.write_all(&text)?;
            if self.written.len() < REMEMBERED {
                self.written.insert(id);
            }
        }
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// On Lichess, the address of the position after the opponent's move.
fn at_ply(url: String, puzzle: &Puzzle) -> String {
    match url.strip_prefix("https://lichess.org/") {
        Some(id) if id.len() == 8 => format!("{url}#{}", puzzle.ply),
        _ => url,
    }
}

/// A game that starts with the solver to move, and has the solution as its moves.
fn chapter(id: &str, puzzle: &Puzzle, game: &Game, url: Option<String>) -> io::Result<String> {
    let start = parse_any_fen(&puzzle.fen).map_err(io::Error::other)?;
    let moves = Vec::from_iter(puzzle.moves.iter().map(MoveText::as_str));
    let line = Mainline::parse(start, &moves).map_err(io::Error::other)?;
    let solution = line.slice(1..usize::MAX);
    let solver = side_to_move(solution.start());
    let colour = if solver == Side::White { "White" } else { "Black" };
    let known = |name| game.tag(name).map(|value| repeated(&value).to_owned());
    let tag = |name| known(name).unwrap_or_else(|| "?".to_owned());
    let mut tags = vec![
        ("Event", format!("Puzzle {id}")),
        ("Site", url.unwrap_or_else(|| tag("Site"))),
        ("Date", known("Date").unwrap_or_else(|| "????.??.??".to_owned())),
        ("Round", tag("Round")),
        ("White", tag("White")),
        ("Black", tag("Black")),
        ("Result", "*".to_owned()),
        ("SetUp", "1".to_owned()),
        ("FEN", to_fen(solution.start())),
        ("Orientation", solver.name().to_owned()),
        ("ChapterMode", "gamebook".to_owned()),
        ("Themes", puzzle.themes.join(" ")),
    ];
    if line.mode().is_chess960() {
        tags.push(("Variant", "Chess960".to_owned()));
    }
    let quoted = |ply: Option<&Ply>, before| Some(numbered(before, &[ply?.as_move()?]));
    let invitation = quoted(line.plies().first(), line.start()).unwrap_or_default();
    let whole = game.pgn().map(|pgn| pgn.mainline());
    let played = quoted(whole.as_ref().and_then(|it| it.plies().get(puzzle.ply)), solution.start());

    let mut text = String::new();
    let mut writer = Writer::new(&tags, &mut text);
    writer.comment(&format!("After {invitation}. {colour} to move."));
    for (position, &ply) in solution.positions().zip(solution.plies()) {
        writer.ply(&position, ply);
    }
    writer.comment(&match played {
        Some(_) if puzzle.was_found => format!("In the game, {colour} found the first move."),
        Some(played) => format!("In the game, {colour} missed this and played {played}."),
        None => "The game ended before this.".to_owned(),
    });
    writer.finish();
    Ok(text)
}
