//! Games that a client brings back.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::*;
use crate::CarriedGame;
use crate::frame::{self, Frames};

const CHESS: &str = "1. e4 { [%clk 0:01:00] } e5 2. Ba6 (2. d4) *";
const FOUND: [(i32, &str); 4] = [(20, "e2e4"), (-20, "c7c5"), (25, "g1f3 b8c6"), (400, "b7a6")];

/// The unpacked frame of a game with this `text`, and with a review of `game`.
fn frame_of(text: &str, game: crate::Game, review: GameReview) -> Vec<u8> {
    let mut outcome = GameOutcome::analysed(game, review, Cost::default()).unwrap();
    let text = CarriedGame::text(&record(text), &mut outcome).unwrap();
    Frames::new(&BASE64_STANDARD.decode(text).unwrap()[..]).next().unwrap().unwrap()
}

fn chess_frame(text: &str) -> Vec<u8> {
    frame_of(text, pgn(CHESS).into(), GameReview::Chess(judged(&pgn(CHESS), 0, &FOUND)))
}

fn go_frame(text: &str) -> Vec<u8> {
    let (game, review) = go_game(HANDICAP);
    frame_of(text, game.into(), GameReview::Go(review))
}

fn restore(frame: &[u8], kind: GameKind) -> Result<(Record, GameOutcome), String> {
    let game = CarriedGame::try_from(BASE64_STANDARD.encode(frame::pack(frame).unwrap()))?;
    game.restore(kind).map_err(|cause| cause.to_string())
}

#[test]
fn a_game_that_is_not_what_it_should_be_is_refused() {
    assert!(restore(&chess_frame(CHESS), GameKind::Chess).is_ok());
    let empty_games = [0x0a, 0].repeat(1 << 20);
    for (frame, kind, cause) in [
        (chess_frame("1. d4 d5 2. c4 *"), GameKind::Chess, "a review is not its game's"),
        (go_frame(&HANDICAP.replace("W[aa]", "W[ii]")), GameKind::Go, "a review is not its"),
        (chess_frame(CHESS), GameKind::Go, "it is a game of chess, and not of Go"),
        (chess_frame(CHESS).repeat(2), GameKind::Chess, "expected exactly one game"),
        (empty_games, GameKind::Chess, "the game's review has more than"),
        (vec![0; 17 << 20], GameKind::Chess, "the game unpacks to over 16 MiB"),
    ] {
        let found = restore(&frame, kind).unwrap_err();
        assert!(found.starts_with(cause), "{found}");
    }
}

#[test]
fn whatever_is_changed_in_a_game_it_is_refused_or_can_be_written() {
    for (frame, game) in [(chess_frame(CHESS), GameKind::Chess), (go_frame(HANDICAP), GameKind::Go)]
    {
        let provenance = Provenance { game, engine: "E".into(), effort: "e".into(), puzzles: true };
        let mut accepted = 0;
        for (at, flipped) in (0..frame.len()).flat_map(|at| [1, 8, 0x80].map(|bit| (at, bit))) {
            let mut changed = frame.clone();
            changed[at] ^= flipped;
            let Ok((record, mut outcome)) = restore(&changed, game) else { continue };
            outcome.json(&record, &provenance).unwrap();
            outcome.rows(&record, &provenance, &mut |_, _| Ok(())).unwrap();
            // Go's view is slow, as it counts the board.
            if game == GameKind::Chess || at % 16 == 0 {
                outcome.view(&record, &provenance, None).unwrap();
            }
            if let Some(game) = outcome.game_mut() {
                let _ = (game.mistakes(0), game.performances(), game.annotate(&provenance, false));
            }
            accepted += 1;
        }
        assert!(accepted > 100, "{accepted}");
    }
}
