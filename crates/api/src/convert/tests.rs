use plygrid_chess::Mainline;
use plygrid_model::{Evaluation, GameKind, Limit, Line, Nodes, Score};
use shakmaty::CastlingMode;

use crate::{BatchOptions, BatchSettings, v1};

fn game(fen: &str, moves: &[&str]) -> Result<Mainline, String> {
    let moves = moves.iter().map(ToString::to_string).collect();
    let chess = v1::Chess { fen: fen.to_owned(), moves, chess960: false };
    Mainline::try_from(&chess).map_err(|error| error.to_string())
}

#[test]
fn an_error_names_the_field_and_the_cause() {
    assert_eq!(game("", &["e4", "e4"]).unwrap_err(), "chess.moves[1]: e4 is illegal");
    assert_eq!(
        game("8/8/8/8/8/8/8/K7 w - -", &[]).unwrap_err(),
        "chess.fen: impossible position: a king is missing"
    );
    let limit = Some(v1::Limit { depth: Some(0), ..Default::default() });
    let error = BatchSettings::try_from(v1::BatchSettings { limit, ..Default::default() });
    assert_eq!(error.unwrap_err().to_string(), "settings.limit.depth: 0 is not in 1 to 100");
}

#[test]
fn empty_settings_mean_the_defaults() {
    let settings = BatchSettings::try_from(v1::BatchSettings::default()).unwrap();
    assert_eq!((settings.engine.as_str(), settings.limit), ("auto", Limit::nodes(100_000)));
}

#[test]
fn plies_past_the_end_of_any_game_are_still_a_range_on_the_wire() {
    let settings = BatchSettings { plies: 1 << 20..1 << 21, ..BatchSettings::default() };
    let plies = BatchSettings::try_from(v1::BatchSettings::from(&settings)).unwrap().plies;
    assert!(plies.start >= Mainline::MAX_PLIES, "{plies:?}");
}

#[test]
fn a_game_without_reviews_is_refused() {
    let error = BatchOptions::default().resolve(GameKind::TicTacToe).unwrap_err();
    assert_eq!(error.to_string(), "game: expected chess or go");
}

#[test]
fn chess960_is_implied_by_castling_rights_that_need_it() {
    let mode = |fen| game(fen, &[]).unwrap().mode();
    assert_eq!(
        mode("nrkbqnbr/pppppppp/8/8/8/8/PPPPPPPP/NRKBQNBR w KQkq -"),
        CastlingMode::Chess960
    );
    assert_eq!(mode("r3k3/8/8/8/8/8/8/R3K3 w KQkq -"), CastlingMode::Standard);
}

#[test]
fn an_evaluation_survives_the_wire() {
    let line =
        |score, pv: &[&str]| Line::new(score, pv.iter().map(|m| m.parse().unwrap()).collect());
    let lines = vec![line(Score::Mate(2), &["e1h1", "a7a8q"]), line(Score::Mated(3), &["a2a3"])];
    let evaluation = Evaluation { depth: 9, nodes: Nodes(1234), lines };
    assert_eq!(Evaluation::try_from(v1::Evaluation::from(&evaluation)), Ok(evaluation));
}

#[test]
fn an_evaluation_without_a_line_or_a_score_is_refused() {
    let no_score = vec![v1::EngineLine { wdl: Vec::new(), score: None, pv: "e2e4".to_owned() }];
    for lines in [Vec::new(), no_score] {
        assert!(Evaluation::try_from(v1::Evaluation { depth: 1, nodes: 1, lines }).is_err());
    }
}
