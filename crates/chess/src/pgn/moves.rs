//! Finds the legal move that a word names, in standard, long, loose or foreign notation.

use shakmaty::san::San;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingSide, Chess, File, Move, Position, Rank, Role, Square};

use super::lexer::is_dash;
use crate::Ply;
use crate::mainline::after_pass;

/// A way to name the pieces. A game keeps to one, since `R` is a rook or a king by language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Language {
    pub name: &'static str,
    /// The letters for [`ROLES`], as far as the language has them.
    letters: &'static [&'static str],
}

const ROLES: [Role; 6] =
    [Role::King, Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn];

const PASSES: [&str; 7] = ["--", "Z0", "0000", "@@@@", "null", "pass", "<>"];

const fn language(name: &'static str, letters: &'static [&'static str]) -> Language {
    Language { name, letters }
}

pub(super) const ENGLISH: Language = language("English", &["K", "Q", "R", "B", "N"]);
const CASELESS: Language = language("English in any case", &["k", "q", "r", "b", "n"]);
pub(super) const OTHER_LANGUAGES: [Language; 12] = [
    CASELESS,
    language("English with P for pawns", &["K", "Q", "R", "B", "N", "P"]),
    language("German", &["K", "D", "T", "L", "S"]),
    language("Dutch", &["K", "D", "T", "L", "P"]),
    language("French", &["R", "D", "T", "F", "C"]),
    language("Spanish or Italian", &["R", "D", "T", "A", "C"]),
    language("Portuguese", &["R", "D", "T", "B", "C"]),
    language("Romanian", &["R", "D", "T", "N", "C"]),
    language("Polish", &["K", "H", "W", "G", "S"]),
    language("Czech", &["K", "D", "V", "S", "J"]),
    language("Hungarian", &["K", "V", "B", "F", "H"]),
    language("Russian", &["Кр", "Ф", "Л", "С", "К"]),
];

impl Language {
    /// The piece that `text` starts with, and the rest.
    #[inline]
    fn piece(self, text: &str) -> Option<(Role, &str)> {
        let mut chars = text.chars();
        let first = chars.next()?;
        if let '♔'..='♟' = first {
            return Some((ROLES[(first as usize - '♔' as usize) % 6], chars.as_str()));
        }
        let letters = ROLES.into_iter().zip(self.letters);
        let mut candidates =
            letters.filter(|(_, letter)| letter.bytes().next() == text.bytes().next());
        candidates.find_map(|(role, letter)| Some((role, text.strip_prefix(letter)?)))
    }

    /// Whether `word` is a move that only makes sense in this language, and not in English.
    pub fn shows_in(self, word: &str) -> bool {
        let unread = |word, language| Pattern::parse(word, language).map(|found| found.1.len());
        let english = unread(word, ENGLISH).unwrap_or(usize::MAX);
        if self != CASELESS {
            return unread(word, self).is_some_and(|rest| rest < english);
        }
        // `bxc4` is a pawn's move in any case, and must not turn into a bishop's to fit.
        let bishop = word.starts_with('b') && !word.contains('x') && word.len() > 2;
        unread(&word.to_ascii_lowercase(), self).is_some_and(|rest| bishop || rest < english)
    }
}

/// Whether `word` has the form of a move in some language.
pub(super) fn is_move(word: &str) -> bool {
    let reads = |word, language| {
        let rest = Pattern::parse(word, language).map(|found| found.1);
        rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    reads(word, ENGLISH)
        || castling(word).is_some()
        || OTHER_LANGUAGES.into_iter().any(|language| reads(word, language))
        || reads(&word.to_ascii_lowercase(), CASELESS)
}

/// Whether `word` has the form of a move or of a pass.
pub(super) fn is_ply(word: &str) -> bool {
    is_move(word) || PASSES.contains(&word.trim_end_matches(['!', '?']))
}

#[derive(Debug)]
pub(super) enum Failure {
    NoMove,
    Illegal,
    Ambiguous(Vec<Move>),
}

/// What a word says about a move.
#[derive(Clone, Copy, Debug)]
struct Pattern {
    role: Option<Role>,
    file: Option<File>,
    rank: Option<Rank>,
    to: Square,
    promotion: Option<Role>,
}

impl Pattern {
    #[inline]
    fn parse(word: &str, language: Language) -> Option<(Self, &str)> {
        // `b` is a file before it is a bishop.
        let is_file = word.starts_with(|c| matches!(c, 'a'..='h'));
        match if is_file { None } else { language.piece(word) } {
            Some((role, rest)) => Self::squares(Some(role), rest, language),
            None => Self::squares(None, word, language),
        }
    }

    #[inline]
    fn squares(role: Option<Role>, text: &str, language: Language) -> Option<(Self, &str)> {
        let (first_file, rest) = take_file(text);
        let (first_rank, after_first) = take_rank(rest);
        let joins = |c| matches!(c, 'x' | 'X' | ':' | '×' | 'х') || is_dash(c);
        let (second_file, rest) = take_file(after_first.strip_prefix(joins).unwrap_or(after_first));
        let (file, rank, to, rest) = match (second_file, take_rank(rest)) {
            (Some(file), (Some(rank), rest)) => {
                (first_file, first_rank, Square::from_coords(file, rank), rest)
            }
            _ => (None, None, Square::from_coords(first_file?, first_rank?), after_first),
        };
        if role.is_none() && file.is_none() && first_file != Some(to.file()) {
            return None;
        }
        let promotes = role.is_none_or(|role| role == Role::Pawn)
            && matches!(to.rank(), Rank::First | Rank::Eighth);
        let promoted = if promotes { promotion(rest, language) } else { None };
        let rest = promoted.map_or(rest, |found| found.1);
        Some((Self { role, file, rank, to, promotion: promoted.map(|found| found.0) }, rest))
    }

    /// Offers each legal move that fits. A list of moves is too large to pass around cheaply.
    #[inline]
    fn search(self, position: &Chess, found: &mut Result<Move, Failure>) {
        let from = self.file.zip(self.rank).map(|(file, rank)| Square::from_coords(file, rank));
        let standing = from.and_then(|from| position.board().role_at(from));
        let role = self.role.or(standing).unwrap_or(Role::Pawn);
        let file = self.file.or((role == Role::Pawn).then_some(self.to.file()));
        for &m in &position.san_candidates(role, self.to) {
            let starts_right = m.from().is_some_and(|from| {
                file.is_none_or(|file| file == from.file())
                    && self.rank.is_none_or(|rank| rank == from.rank())
            });
            if starts_right && (self.promotion.is_none() || self.promotion == m.promotion()) {
                offer(m, found);
            }
        }
        if let (Role::King, Some(from)) = (role, from) {
            let uci = UciMove::Normal { from, to: self.to, promotion: self.promotion };
            if let Some(castling) = uci.to_move(position).ok().filter(|m| m.is_castle()) {
                offer(castling, found);
            }
        }
    }
}

#[inline]
fn offer(m: Move, found: &mut Result<Move, Failure>) {
    match found {
        Ok(first) => *found = Err(Failure::Ambiguous(vec![*first, m])),
        Err(Failure::Ambiguous(moves)) => moves.push(m),
        Err(_) => *found = Ok(m),
    }
}

#[inline]
fn take_file(text: &str) -> (Option<File>, &str) {
    let mut chars = text.chars();
    // Russian texts use the Cyrillic letters that look the same.
    let file = chars.next().and_then(|c| match c {
        'а' => Some(File::A),
        'с' => Some(File::C),
        'е' => Some(File::E),
        _ => File::from_char(c),
    });
    (file, if file.is_some() { chars.as_str() } else { text })
}

#[inline]
fn take_rank(text: &str) -> (Option<Rank>, &str) {
    let rank = text.bytes().next().and_then(|byte| Rank::from_char(char::from(byte)));
    (rank, if rank.is_some() { &text[1..] } else { text })
}

/// `=Q`, `Q`, `q`, `/Q` or `(Q)`.
fn promotion(text: &str, language: Language) -> Option<(Role, &str)> {
    let text = text.strip_prefix(['=', '/', '(']).unwrap_or(text);
    let (role, rest) = language.piece(text).or_else(|| CASELESS.piece(text))?;
    Some((role, rest.strip_prefix(')').unwrap_or(rest)))
}

fn castling(word: &str) -> Option<(CastlingSide, &str)> {
    const RINGS: [char; 5] = ['O', '0', 'o', 'О', 'о'];
    fn another(text: &str) -> Option<&str> {
        text.strip_prefix(is_dash).unwrap_or(text).strip_prefix(RINGS)
    }
    let rest = another(word.strip_prefix(RINGS)?)?;
    let long = another(rest);
    let rest = long.unwrap_or(rest);
    let side = CastlingSide::from_queen_side(long.is_some());
    (!rest.starts_with(char::is_alphanumeric)).then_some((side, rest))
}

/// The ply that `word` starts with, and the rest of the word.
pub(super) fn read<'a>(
    position: &Chess,
    word: &'a str,
    language: Language,
) -> Result<(Ply, &'a str), Failure> {
    let mut found = Err(Failure::Illegal);
    if language.name == CASELESS.name {
        if let Some(rest) = search_caseless(position, word, &mut found) {
            return found.map(|m| (Ply::Move(m), rest));
        }
    } else if let Some((pattern, rest)) = Pattern::parse(word, language) {
        pattern.search(position, &mut found);
        return found.map(|m| (Ply::Move(m), rest));
    }
    let bare = word.trim_end_matches(['!', '?']);
    if PASSES.contains(&bare) {
        return after_pass(position)
            .map(|_| (Ply::Pass, &word[bare.len()..]))
            .ok_or(Failure::Illegal);
    }
    let (side, rest) = castling(word).ok_or(Failure::NoMove)?;
    let m = San::Castle(side).to_move(position).map_err(|_| Failure::Illegal)?;
    Ok((Ply::Move(m), rest))
}

/// Where case says nothing, a leading `b` may be the file or the bishop.
fn search_caseless<'a>(
    position: &Chess,
    word: &'a str,
    found: &mut Result<Move, Failure>,
) -> Option<&'a str> {
    let lower = word.to_ascii_lowercase();
    let surely_bishop = word.starts_with('B') && word.contains(|c: char| c.is_ascii_lowercase());
    let plain = Pattern::parse(&lower, CASELESS).filter(|_| !surely_bishop);
    let bishop = (lower.strip_prefix('b'))
        .and_then(|rest| Pattern::squares(Some(Role::Bishop), rest, CASELESS))
        .filter(|(pattern, _)| pattern.file.is_some() || pattern.rank.is_none() || surely_bishop);
    let rest = plain.or(bishop)?.1;
    plain.iter().chain(&bishop).for_each(|(pattern, _)| pattern.search(position, found));
    Some(&word[word.len() - rest.len()..])
}
