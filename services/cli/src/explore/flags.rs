//! Turns the flags of `plygrid explore` into what a tree starts from, and how it is to grow.

use std::fs::File;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use crc32c::Crc32cReader;
use plygrid_api::parse_time;
use plygrid_chess::{Mainline, to_fen};
use plygrid_model::Side;
use plygrid_tree::{Aim, InvalidSetting, Options, Seed, Shape};

use crate::exit::usage;
use crate::flags::{LimitFlags, one_of};
use crate::position::query::{chess_game, words};
use crate::position::recorded;

#[derive(Debug, clap::Args)]
pub struct TreeFlags {
    /// A FEN or an address with one, or a PGN file [default: the start]
    position: Vec<String>,
    /// Moves to play first, such as "e4 c5 Nf3". With --from, the line below which to grow
    #[arg(long, env = "PLYGRID_MOVES", value_name = "MOVES", default_value = "")]
    #[arg(hide_default_value = true)]
    moves: String,
    /// Use the file's position after so many moves, counting both sides'
    #[arg(long = "move", env = "PLYGRID_MOVE", value_name = "N")]
    move_number: Option<usize>,
    /// Read and write castling as in Chess960
    #[arg(long, env = "PLYGRID_CHESS960")]
    chess960: bool,
    /// Grow this earlier tree, in JSON
    #[arg(long, env = "PLYGRID_FROM", value_name = "TREE.json")]
    #[arg(conflicts_with_all = ["position", "move_number", "chess960"])]
    pub from: Option<PathBuf>,
    /// The size to reach. With neither this nor --time, the tree grows until Ctrl-C
    #[arg(long, env = "PLYGRID_POSITIONS", value_name = "N")]
    positions: Option<NonZero<u32>>,
    /// How long to grow, such as 90s or 8h
    #[arg(long, env = "PLYGRID_TIME", value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// Follow these first moves and no others
    #[arg(long, env = "PLYGRID_ONLY", value_name = "MOVES")]
    only: Option<String>,
    /// More moves in each position, or longer lines [default: balanced]
    #[arg(long, env = "PLYGRID_SHAPE", value_parser = one_of::<Shape>(Shape::ALL.map(Shape::name)))]
    shape: Option<Shape>,
    /// Make a repertoire: one move for this side, and every sensible reply for the other
    #[arg(long, env = "PLYGRID_SIDE", value_parser = one_of::<Side>(["white", "black"]))]
    side: Option<Side>,
    /// The searches in a round. With --nodes and --positions, it makes the tree the same on any
    /// fleet [default: as many as there are slots]
    #[arg(long, env = "PLYGRID_WIDTH", value_name = "N")]
    width: Option<NonZero<u32>>,
    #[command(flatten)]
    limit: LimitFlags,
}

/// The flags, checked.
#[derive(Debug)]
pub struct Start {
    pub seed: Seed,
    pub aim: Aim,
    pub options: Options,
    /// The game up to the root, unless there is an earlier tree.
    pub game: Option<Mainline>,
    /// Text that differs for another seed.
    pub origin: String,
}

pub fn in_flags(InvalidSetting { name, cause }: InvalidSetting) -> anyhow::Error {
    usage(if name == "fen" { format!("POSITION: {cause}") } else { format!("--{name}: {cause}") })
}

impl TreeFlags {
    pub fn read(&self) -> anyhow::Result<Start> {
        let only = self.only.as_deref().map(words);
        if only.as_ref().is_some_and(Vec::is_empty) {
            return Err(usage("--only names no move"));
        }
        let Self { shape, side, width, positions, time, .. } = *self;
        let options = Options {
            line: Vec::from_iter(self.from.as_ref().map(|_| self.moves.clone())),
            only: only.into_iter().flatten().map(String::from).collect(),
            limit: self.limit.limit(),
            shape,
            side,
            width,
            positions,
            time,
        };
        options.check().map_err(in_flags)?;
        let (seed, origin, game) = match &self.from {
            Some(file) => read_tree(file).map(|(seed, origin)| (seed, origin, None))?,
            None => {
                let game = self.game()?;
                let moves = game.plies().iter().map(|ply| ply.uci(game.mode()));
                let origin = format!("{} {:?}", to_fen(game.start()), Vec::from_iter(moves));
                (Seed::new(game.clone()), origin, Some(game))
            }
        };
        let aim = seed.tree().aim(&options).map_err(in_flags)?;
        Ok(Start { seed, aim, options, game, origin })
    }

    fn game(&self) -> anyhow::Result<Mainline> {
        // A FEN without quotes arrives as several words.
        let text = self.position.join(" ");
        if text.to_lowercase().ends_with(".json") {
            return Err(usage("POSITION: give an earlier tree with --from"));
        }
        let file = recorded::open(&text)?.map(|(source, _)| source);
        chess_game(&text, file, self.move_number, self.chess960, &self.moves)
    }
}

fn read_tree(path: &Path) -> anyhow::Result<(Seed, String)> {
    let name = path.display();
    let mut file =
        Crc32cReader::new(File::open(path).with_context(|| format!("cannot read {name}"))?);
    let seed = Seed::from_json(&mut file).map_err(|cause| anyhow::anyhow!("{name}: {cause}"))?;
    Ok((seed, format!("{:08x}", file.crc32c())))
}
