//! Finds the start position that a game's tags describe.

use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Position};

use super::Leniency;
use super::tags::Tag;
use crate::{parse_fen, pasted};

/// The index of a tag, and what is wrong with it.
type TagProblem = (usize, String);

fn letters(name: &str) -> String {
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// How castling works in the variant called `name`, if it is chess.
pub(crate) fn variant(name: &str) -> Option<CastlingMode> {
    let name = letters(name);
    match name.strip_suffix("chess").unwrap_or(&name) {
        "" | "standard" | "normal" | "regular" | "classical" | "orthodox" | "fromposition"
        | "odds" => Some(CastlingMode::Standard),
        "chess960" | "960" | "fischerandom" | "fischerrandom" | "frc" | "dfrc" | "freestyle"
        | "wildfr" => Some(CastlingMode::Chess960),
        _ => None,
    }
}

/// Whether it is a name of FICS or XBoard for chess from another start, which is never Chess960.
fn is_wild(name: &str) -> bool {
    let name = letters(name);
    let number = name.strip_prefix("wild");
    matches!(number, Some("0" | "1" | "2" | "3" | "4" | "5" | "8" | "8a" | "castle"))
        || matches!(name.as_str(), "nocastle" | "shuffle")
}

/// FICS names the kind of a standard game by its speed.
fn is_speed(name: &str) -> bool {
    matches!(letters(name).as_str(), "lightning" | "bullet" | "blitz" | "rapid" | "untimed")
}

/// The position that a game starts from, with a warning if there is one. A FEN tag that other
/// programs would not understand is respelled.
pub(super) fn position(
    tags: &mut Vec<Tag>,
    leniency: Leniency,
) -> Result<(Chess, Option<TagProblem>), TagProblem> {
    let is_lenient = leniency == Leniency::Lenient;
    let (mut mode, mut wild) = (CastlingMode::Standard, None);
    for (index, Tag { value, .. }) in named(tags, "Variant") {
        match variant(value) {
            Some(named) => mode = named,
            None if is_lenient && is_wild(value) => wild = Some(index),
            None if is_lenient && is_speed(value) => {}
            None => return Err((index, format!("the variant {value:.40} is not supported"))),
        }
    }
    let Some(index) = fen_tag(tags)? else {
        return match wild {
            Some(index) => Err((index, format!("{:.40} needs a FEN tag", tags[index].value))),
            None if mode.is_standard() => Ok((Chess::default(), None)),
            None => Ok((Fen::default().into_position(mode).expect("it is legal"), None)),
        };
    };
    if is_lenient && parse_fen(&tags[index].value, mode).is_err() {
        respell(tags, index);
    }
    let fen = &tags[index].value;
    let shows_chess960 = is_chess960(fen);
    if shows_chess960 && wild.is_none() {
        mode = CastlingMode::Chess960;
    }
    let start = parse_fen(fen, mode).map_err(|error| (index, format!("FEN tag: {error}")))?;
    let is_doubtful = shows_chess960 && !start.castles().mode().is_chess960();
    let doubt =
        "castling from other squares than the usual ones is not supported, and is ruled out";
    Ok((start, is_doubtful.then(|| (index, doubt.to_owned()))))
}

fn named<'a>(tags: &'a [Tag], name: &'a str) -> impl Iterator<Item = (usize, &'a Tag)> {
    tags.iter().enumerate().filter(move |(_, tag)| tag.name == name)
}

fn fen_tag(tags: &[Tag]) -> Result<Option<usize>, TagProblem> {
    let mut fens = named(tags, "FEN").filter(|(_, tag)| !matches!(tag.value.trim(), "" | "?"));
    let Some((index, first)) = fens.next() else { return Ok(None) };
    match fens.find(|(_, other)| other.value != first.value) {
        Some((index, _)) => Err((index, "the game has two different FEN tags".to_owned())),
        None => Ok(Some(index)),
    }
}

/// Turns an address or an EPD line into a FEN, and its operations into the tag `EPD`.
fn respell(tags: &mut Vec<Tag>, index: usize) {
    if let Ok(found) = pasted::find(&tags[index].value)
        && found.has_only_operations()
    {
        tags[index].value = found.fen;
        if !found.rest.is_empty() {
            tags.push(Tag { name: "EPD".to_owned(), value: found.rest });
        }
    }
}

/// Whether `fen` shows Chess960 by itself. Editors write `KQkq` for any position, so it takes
/// rights that name files, or a shuffled start position.
fn is_chess960(fen: &str) -> bool {
    let names_files = fen.split_whitespace().nth(2).is_some_and(|rights| {
        rights.contains(|c: char| matches!(c.to_ascii_lowercase(), 'a'..='h'))
    });
    let deliberate = names_files || fen.contains("/pppppppp/8/8/8/8/PPPPPPPP/");
    let valid = |mode| fen.parse::<Fen>().is_ok_and(|f| f.into_position::<Chess>(mode).is_ok());
    deliberate && valid(CastlingMode::Chess960) && !valid(CastlingMode::Standard)
}
