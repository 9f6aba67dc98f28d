//! Plays a tree's main line by its rules, as far as it can be played.

use super::parser::Parsed;
use super::record::{Break, Played, Record};
use super::terms::{self, Terms};
use super::tree::Tree;
use super::{Flaw, Game, Overrides, dialect, excerpt};
use crate::{GoError, Position, Setup};

pub(super) fn replay(parsed: Parsed, overrides: Option<Overrides>) -> Result<Game, Flaw> {
    let Parsed { tree, unread, stray, mark } = parsed;
    // A literal reader may have cut the game short at a smiley that was meant to be in a comment.
    if let (None, Some(cause)) = (overrides, mark.or_else(|| stray.clone())) {
        return Err(cause);
    }
    let size = size(&tree)?;
    let mut record = Record::of(&tree, size);
    if let (Some(Break::Stones(cause)), []) = (&record.broken, &record.moves[..]) {
        return Err(cause.clone());
    }
    let Terms { setup, handicap_moves, warnings } =
        terms::settle(&tree, &mut record, size, overrides)?;
    let has_other_terms =
        overrides.is_some_and(|given| given != Overrides::default() || !warnings.is_empty());
    let line = record.start.line.or(tree.find("HA").map(|handicap| handicap.line)).unwrap_or(1);
    let position = Position::new(setup).map_err(|cause| Flaw::new(line, cause))?;

    let mut replay = Replay { position, warnings, has_repeated: false, has_skipped: false };
    if let Some(line) = record.keep_dead_stones() {
        let message = "AE removes stones after the last move; they stay, for the count to judge";
        replay.warnings.push(Flaw::new(line, message));
    }
    let fault = replay.follow(record, &unread).err();
    let Replay { position, mut warnings, .. } = replay;
    if let (None, Some((_, cause))) = (&fault, unread.first()) {
        let message = format!("outside the main line, {cause}; the text is kept");
        warnings.push(Flaw::new(cause.line, message));
    }
    warnings.extend(stray);
    warnings.retain(|_| overrides.is_some());
    warnings.sort_by_key(|warning| warning.line);
    let position = Box::new(position);
    let overrides = overrides.unwrap_or_default();
    Ok(Game { tree, position, fault, warnings, overrides, handicap_moves, has_other_terms })
}

fn size(tree: &Tree) -> Result<u32, Flaw> {
    if let Some(game) = tree.find("GM").filter(|game| !["", "1"].contains(&game.text().as_str())) {
        let message = format!("GM[{}] is another game than Go", excerpt(&game.text()));
        return Err(Flaw::new(game.line, message));
    }
    let Some(size) = tree.find("SZ") else { return Ok(Setup::USUAL_SIZE) };
    dialect::size(&size.text()).map_err(|cause| Flaw::new(size.line, cause))
}

struct Replay {
    position: Position,
    warnings: Vec<Flaw>,
    /// Each of these is told once.
    has_repeated: bool,
    has_skipped: bool,
}

impl Replay {
    /// `unread` has the parser's reasons for the text that it could not read.
    fn follow(&mut self, record: Record, unread: &[(usize, Flaw)]) -> Result<(), Flaw> {
        let Record { mut moves, turn, broken, .. } = record;
        if let (Some(Break::Stones(_)), Some(last)) = (&broken, moves.last_mut()) {
            last.then.stones.clear();
        }
        for played in moves {
            self.play(&played)?;
            let line = played.then.line.unwrap_or(played.line);
            let edited = self.position.edit(played.then.stones);
            edited.map_err(|cause| self.after_move(Flaw::new(line, cause)))?;
        }
        turn.into_iter().for_each(|colour| self.position.set_turn(colour));
        Err(match broken {
            None => return Ok(()),
            Some(Break::Move(cause)) => {
                let number = self.position.moves().len() + 1;
                Flaw::new(cause.line, format!("move {number}: {cause}"))
            }
            Some(Break::Stones(cause)) => self.after_move(cause),
            Some(Break::Unread(id, cause)) => {
                let reason = unread.iter().find(|(node, _)| *node == id);
                self.after_move(reason.map_or(cause, |(_, reason)| reason.clone()))
            }
        })
    }

    fn after_move(&self, cause: Flaw) -> Flaw {
        Flaw::new(cause.line, format!("after move {}: {cause}", self.position.moves().len()))
    }

    fn play(&mut self, &Played { colour, m, line, .. }: &Played) -> Result<(), Flaw> {
        let position = &mut self.position;
        let (count, rules) = (position.moves().len(), position.setup().rules);
        let told = |text| Flaw::new(line, format!("move {} ({colour:?}): {text}", count + 1));
        let skips = colour != position.turn() && position.edits_after(count).is_empty();
        position.set_turn(colour);
        match position.play(colour, m) {
            Ok(()) => {}
            Err(cause @ GoError::Superko(_)) => {
                position.replay(colour, m).map_err(|cause| told(cause.to_string()))?;
                if !std::mem::replace(&mut self.has_repeated, true) {
                    self.warnings.push(told(format!("{cause}; it is taken as played")));
                }
            }
            Err(cause @ GoError::Suicide(point))
                if !rules.allows_suicide() && position.board().touches(point, colour) =>
            {
                let advice = "--rules can name some that allow it";
                return Err(told(format!("{cause}, which {rules} rules forbid; {advice}")));
            }
            Err(cause) => return Err(told(cause.to_string())),
        }
        if skips && !std::mem::replace(&mut self.has_skipped, true) {
            self.warnings.push(told("the same side moves again; is a move missing?".to_owned()));
        }
        Ok(())
    }
}
