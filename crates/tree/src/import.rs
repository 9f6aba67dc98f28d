//! Reads a tree from its JSON, and checks every position and move in it.

use std::fmt::{self, Display};
use std::io::{BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use plygrid_chess::{Mainline, parse_fen, read_position, resolve, side_to_move};
use plygrid_model::{MoveText, Nodes, Side, WhiteScore};
use serde::de::{self, IgnoredAny, SeqAccess};
use serde::{Deserialize, Deserializer};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position};

use crate::json::Start;
use crate::settings::{Seed, Settings, Shape, StoredLimit};
use crate::tree::{Edge, Id, MAX_PLIES, Target, Tree, played};
use crate::{FORMAT, MAX_POSITIONS};

/// Room for the largest tree, even if a tool has indented it.
const MAX_BYTES: u64 = 1000 * MAX_POSITIONS as u64;
/// No position has more.
const MAX_MOVES: usize = 218;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("this is not a tree in JSON, or it is damaged: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("{place}: {cause}")]
    Content { place: String, cause: String },
}

fn fault(place: impl Display, cause: impl Display) -> ImportError {
    ImportError::Content { place: place.to_string(), cause: cause.to_string() }
}

// The fields of `Settings` are repeated because serde would hold the whole file to flatten them.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with positions")]
struct File {
    #[serde(deserialize_with = "known_format")]
    format: (),
    engine: String,
    identity: String,
    limit: StoredLimit,
    width: u32,
    shape: Shape,
    side: Option<Side>,
    start: Option<Start>,
    #[serde(deserialize_with = "at_most::<_, _, MAX_MOVES>")]
    only: Box<[MoveText]>,
    nodes: u64,
    #[serde(deserialize_with = "at_most::<_, _, { MAX_POSITIONS as usize }>")]
    positions: Box<[FilePosition]>,
}

#[derive(Deserialize)]
struct FilePosition {
    fen: Box<str>,
    parent: Option<Id>,
    own: WhiteScore,
    #[serde(default)]
    depth: u32,
    #[serde(deserialize_with = "at_most::<_, _, MAX_MOVES>")]
    moves: Box<[FileMove]>,
}

#[derive(Deserialize)]
struct FileMove {
    r#move: MoveText,
    eval: WhiteScore,
    to: Option<Id>,
    ending: Option<IgnoredAny>,
}

fn known_format<'de, D: Deserializer<'de>>(input: D) -> Result<(), D::Error> {
    match u32::deserialize(input)? {
        FORMAT => Ok(()),
        other => Err(de::Error::custom(format!(
            "it has format {other}, and this plygrid knows {FORMAT}"
        ))),
    }
}

/// Reads a list, and gives up as soon as it is too long.
pub(crate) fn at_most<'de, D: Deserializer<'de>, T: Deserialize<'de>, const MOST: usize>(
    input: D,
) -> Result<Box<[T]>, D::Error> {
    struct Items<T, const MOST: usize>(Vec<T>);

    impl<'de, T: Deserialize<'de>, const MOST: usize> de::Visitor<'de> for Items<T, MOST> {
        type Value = Box<[T]>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Box<[T]>, A::Error> {
            while let Some(item) = items.next_element()? {
                if self.0.len() == MOST {
                    return Err(de::Error::custom(format!("a list has over {MOST} items")));
                }
                self.0.push(item);
            }
            Ok(self.0.into())
        }
    }

    input.deserialize_seq(Items::<T, MOST>(Vec::new()))
}

impl Seed {
    pub fn from_json(json: impl Read) -> Result<Self, ImportError> {
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(json.take(MAX_BYTES));
        let file: File = serde_json::from_reader(BufReader::new(text))?;
        let File { engine, identity, limit, width, shape, side, .. } = file;
        let root = file.positions.first().ok_or_else(|| fault("positions", "there are none"))?;
        let Start { fen, moves, chess960 } = file.start.unwrap_or_else(|| Start {
            fen: root.fen.to_string(),
            moves: Box::default(),
            chess960: false,
        });
        let start = read_position(&fen, chess960).map_err(|cause| fault("start.fen", cause))?;
        let moves = Vec::from_iter(moves.iter().map(MoveText::as_str));
        let game = Mainline::parse(start, &moves).map_err(|cause| fault("start", cause))?;
        let end = game.end();
        let only = file.only.iter().map(|&m| resolve(end.position(), m));
        let only = only.collect::<Result<_, _>>().map_err(|cause| fault("only", cause))?;

        let mut tree = build(Tree::new(game, only), file.positions.into_vec())?;
        tree.spent = Nodes(file.nodes);
        tree.back_up();
        Ok(Self { tree, settings: Settings { engine, identity, limit, width, shape, side } })
    }
}

fn board(position: &Chess) -> Zobrist64 {
    position.zobrist_hash(EnPassantMode::Legal)
}

fn build(mut tree: Tree, positions: Vec<FilePosition>) -> Result<Tree, ImportError> {
    let sketch = |(position, index): (&FilePosition, Id)| {
        let parsed = parse_fen(&position.fen, CastlingMode::Chess960);
        let parsed =
            parsed.map_err(|cause| fault(format_args!("positions[{index}].fen"), cause))?;
        Ok((board(&parsed), position.parent))
    };
    let sketches: Vec<_> =
        positions.iter().zip(0..).map(sketch).collect::<Result<_, ImportError>>()?;
    if sketches[0].0 != board(tree.root().position()) {
        return Err(fault("positions[0]", "it is not the position that start leads to"));
    }
    let mut origins = vec![None; positions.len()];
    let mut links = Vec::new();
    for (FilePosition { own, depth, moves, .. }, id) in positions.into_iter().zip(0..) {
        let origin = origins[id as usize];
        if (id > 0 && origin.is_none()) || moves.is_empty() {
            let cause = if moves.is_empty() {
                "it has no moves"
            } else {
                "no earlier one leads to it as its parent"
            };
            return Err(fault(format_args!("positions[{id}]"), cause));
        }
        let position = match origin {
            Some((from, m)) => played(&tree.position(from), &[m]),
            None => tree.root().position().clone(),
        };
        tree.push(origin, own.seen_by(side_to_move(&position)), depth);
        if tree.node(id).plies > MAX_PLIES {
            return Err(fault(format_args!("positions[{id}]"), "its line is too long"));
        }
        for (index, listed) in moves.iter().enumerate() {
            let at = |cause: String| fault(format_args!("positions[{id}].moves[{index}]"), cause);
            let edge = read_move(&tree, id, &position, listed).map_err(at)?;
            tree.put(id, edge);
            let Some(to) = listed.to else { continue };
            let reached = board(&played(&position, &[edge.m]));
            let Some((_, parent)) = sketches.get(to as usize).filter(|it| it.0 == reached) else {
                return Err(at(format!("{} does not lead to position {to}", listed.r#move)));
            };
            links.push((id, edge.m, to));
            if to > id && parent.is_none_or(|parent| parent == id) {
                origins[to as usize].get_or_insert((id, edge.m));
            }
        }
    }
    links.into_iter().for_each(|(from, m, to)| tree.link(from, m, to));
    Ok(tree)
}

fn read_move(tree: &Tree, id: Id, position: &Chess, listed: &FileMove) -> Result<Edge, String> {
    let m = resolve(position, listed.r#move).map_err(|cause| cause.to_string())?;
    if tree.node(id).edge(m).is_some() {
        return Err(format!("{} is listed twice", listed.r#move));
    }
    if listed.ending.is_none() {
        let found = listed.eval.seen_by(side_to_move(position));
        return Ok(Edge { m, found, target: Target::Open });
    }
    let result = tree.root_at(id).result_after(m);
    let result = result.ok_or_else(|| format!("{} does not end the game", listed.r#move))?;
    Ok(Edge { m, found: result.before_move(), target: Target::End })
}
