//! Makes up legal moves and analyses from a seed.

use fastrand::Rng;
use plygrid_chess::move_text;
use plygrid_chess::pgn::Game;
use plygrid_chess::review::{Assessment, Review};
use plygrid_model::Score;
use shakmaty::{Chess, Move, Position};

pub fn play(rng: &mut Rng, position: &mut Chess) -> Option<Move> {
    let m = rng.choice(position.legal_moves())?;
    position.play_unchecked(m);
    Some(m)
}

/// `game` with a made-up analysis that is full of verdicts, as PGN.
pub fn annotated(game: &Game, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let assess = |mut position| {
        let score = match rng.u8(..40) {
            0 => Score::Mate(rng.u16(1..9)),
            1 => Score::Mated(rng.u16(1..9)),
            _ => Score::Cp(rng.i32(-150..120)),
        };
        let plies = 0..rng.usize(1..15);
        let pv = plies.map_while(|_| play(&mut rng, &mut position)).map(move_text).collect();
        Assessment::new(score, pv)
    };
    let mainline = game.mainline();
    let assessments: Vec<_> = mainline.positions().map(assess).collect();
    let (mut game, mut out) = (game.clone(), String::new());
    game.annotate(&Review::new(&mainline, &assessments), &format!("Engine {seed}"), "1 node");
    game.write(&mut out);
    out
}
