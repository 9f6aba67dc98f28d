//! The search, through the crate's public interface.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use plygrid_chess_engine::{Engine, REVISION, Request, perft};
use plygrid_model::Score::{self, Cp, Mate, Mated};
use plygrid_model::{Evaluation, Limit, Nodes};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move, Position};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";
const LADDER: &str = "7k/8/8/8/8/8/R7/KR6 w - -";
static NEVER: AtomicBool = AtomicBool::new(false);

fn position(fen: &str) -> Chess {
    fen.parse::<Fen>()
        .expect("a FEN")
        .into_position(CastlingMode::Chess960)
        .expect("a legal position")
}

/// Panics unless `moves` are legal one after another.
fn play<'a>(start: &Chess, moves: impl IntoIterator<Item = &'a str>) -> (Vec<Move>, Chess) {
    let mut position = start.clone();
    let play = |text: &str| {
        let m = text.parse::<UciMove>().expect("UCI").to_move(&position).expect("a legal move");
        position.play_unchecked(m);
        m
    };
    (moves.into_iter().map(play).collect(), position)
}

fn answer(engine: &mut Engine, request: Request) -> Evaluation {
    engine.answer(&request).expect("the game goes on")
}

fn search(fen: &str, limit: Limit) -> Evaluation {
    answer(&mut Engine::new(1), Request::new(&position(fen), limit))
}

fn best(fen: &str) -> (String, Score) {
    let evaluation = search(fen, Limit::nodes(100_000));
    (evaluation.best().root_move().to_string(), evaluation.best().score)
}

#[test]
fn a_changed_search_has_a_new_revision() {
    let nodes: Nodes =
        [START, KIWIPETE].map(|fen| search(fen, Limit::depth(11)).nodes).into_iter().sum();
    assert_eq!((REVISION, nodes), (5, Nodes(50_874)), "bump REVISION, then pin the new count");
}

#[test]
fn perft_gives_the_published_counts() {
    assert_eq!(perft(&position(START), 4), 197_281);
    assert_eq!(perft(&position(KIWIPETE), 3), 97_862);
}

#[test]
fn a_cleared_engine_repeats_a_new_ones_results() {
    let positions = [START, KIWIPETE, LADDER, KIWIPETE].map(position);
    let mut engine = Engine::new(1);
    let mut run = || {
        let results = positions
            .each_ref()
            .map(|p| answer(&mut engine, Request::new(p, Limit::nodes(60_000))));
        engine.clear();
        results
    };
    assert_eq!(run(), run());
}

#[test]
fn only_a_finished_game_has_no_evaluation() {
    for fen in ["7k/5Q2/8/8/8/8/8/K7 b - -", "R6k/8/6K1/8/8/8/8/8 b - -"] {
        let result = Engine::new(1).answer(&Request::new(&position(fen), Limit::NONE));
        assert_eq!(result, None);
    }
    for drawn in ["7k/8/8/8/8/8/8/KB6 w - -", "7k/8/8/8/8/8/8/KR6 w - - 300 400"] {
        assert_eq!(best(drawn).1, Score::DRAW);
    }
}

#[test]
fn depth_one_is_finished_whatever_the_limit() {
    let queens = position("1k6/qqq1q1q1/1q1q1q1q/8/8/Q1Q1Q1Q1/1QQQ1Q1Q/1K6 w - -");
    for (limit, stop) in [
        (Limit::nodes(1), false),
        (Limit::depth(0), false),
        (Limit::movetime(Duration::ZERO), false),
        (Limit::NONE, true),
    ] {
        let evaluation =
            Engine::new(1).search(&Request::new(&queens, limit), &stop.into(), &mut |_| ());
        assert_eq!(evaluation.unwrap().depth, 1);
    }
}

#[test]
fn each_iteration_is_reported_until_the_stop() {
    let (stop, mut depths) = (AtomicBool::new(false), Vec::new());
    let last =
        Engine::new(1).search(&Request::new(&position(START), Limit::NONE), &stop, &mut |update| {
            depths.push(update.depth);
            stop.store(update.depth == 5, Ordering::Relaxed);
        });
    assert_eq!((depths, last.unwrap().depth), (vec![1, 2, 3, 4, 5], 5));
}

#[test]
fn a_node_limit_is_met_exactly_and_the_unfinished_iteration_counts() {
    let (start, mut improved) = (position(START), 0);
    for nodes in (500..8_000).step_by(47) {
        let mut whole = Vec::new();
        let mut report = |update: &Evaluation| whole.clone_from(&update.lines);
        let last = Engine::new(1)
            .search(&Request::new(&start, Limit::nodes(nodes)), &NEVER, &mut report)
            .unwrap();
        assert_eq!(last.nodes, Nodes(nodes));
        play(&start, last.best().pv.iter().map(|m| m.as_str()));
        improved += usize::from(last.lines != whole);
    }
    assert!(improved > 10, "{improved}");
}

#[test]
fn lines_are_sorted_distinct_legal_and_long_even_from_a_full_hash() {
    let (start, mut engine) = (position(START), Engine::new(1));
    for _ in 0..2 {
        let all =
            answer(&mut engine, Request { lines: 99, ..Request::new(&start, Limit::depth(7)) });
        let mut moves: Vec<_> = all.lines.iter().map(|line| line.root_move()).collect();
        moves.sort();
        moves.dedup();
        assert_eq!(moves.len(), 20);
        assert!(all.lines.is_sorted_by(|a, b| a.score >= b.score));
        for line in &all.lines {
            assert!(play(&start, line.pv.iter().map(|m| m.as_str())).0.len() >= 6, "{line:?}");
        }
    }
}

/// The score of the last of `moves`, searched alone after the others.
fn score_of_last(fen: &str, moves: &str) -> Score {
    let anchor = position(fen);
    let (played, _) = play(&anchor, moves.split(' '));
    let (moves, only) = played.split_at(played.len() - 1);
    let request = Request { moves, only, lines: 3, ..Request::new(&anchor, Limit::depth(5)) };
    let evaluation = answer(&mut Engine::new(1), request);
    assert_eq!(evaluation.lines.len(), 1);
    evaluation.best().score
}

#[test]
fn a_position_of_the_game_is_drawn_only_on_its_third_occurrence() {
    let (fen, shuffle) = ("6k1/5ppp/8/8/8/8/Q7/K7 w - -", "a1b1 g8f8 b1a1 f8g8");
    assert!(score_of_last(fen, shuffle) < Cp(-500));
    assert_eq!(score_of_last(fen, &[shuffle; 2].join(" ")), Score::DRAW);
    assert_eq!(score_of_last(fen, &[shuffle; 60].join(" ")), Score::DRAW);
}

#[test]
fn perpetual_check_is_a_draw_as_soon_as_it_repeats() {
    let evaluation = search("6k1/6p1/8/7Q/8/rr6/q5PP/7K w - -", Limit::depth(7));
    assert_eq!((evaluation.best().score, evaluation.best().pv.len()), (Score::DRAW, 5));
}

#[test]
fn mate_on_the_hundredth_ply_counts_and_a_later_one_does_not() {
    let mut engine = Engine::new(1);
    for (clock, score) in [(0, Mate(2)), (98, Score::DRAW), (97, Mate(2)), (0, Mate(2))] {
        let position = position(&format!("{LADDER} {clock} 90"));
        assert_eq!(
            answer(&mut engine, Request::new(&position, Limit::depth(8))).best().score,
            score
        );
    }
}

#[test]
fn stalemate_is_seen_at_the_horizon() {
    let position = position("7k/5r2/8/8/8/8/8/K4Q2 w - -");
    let all = answer(
        &mut Engine::new(1),
        Request { lines: 99, ..Request::new(&position, Limit::depth(1)) },
    );
    let capture = all.lines.iter().find(|line| line.root_move().as_str() == "f1f7").unwrap();
    assert_eq!(capture.score, Score::DRAW);
}

#[test]
fn mates_by_zugzwang_underpromotion_castling_and_en_passant_are_found() {
    for (fen, key, score) in [
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - -", "a1a6", Mate(2)),
        ("6nb/5Ppk/6pp/8/8/8/8/K7 w - -", "f7f8n", Mate(1)),
        ("4rkr1/4p1p1/8/8/8/8/8/6KR w H -", "g1h1", Mate(1)),
        ("5K2/8/2qk4/2nPp3/3r4/6B1/B7/3R4 w - e6", "d5e6", Mate(1)),
        ("7k/R7/8/8/8/8/8/KR6 b - -", "h8g8", Mated(1)),
    ] {
        assert_eq!(best(fen), (key.to_owned(), score), "{fen}");
    }
}

#[test]
fn a_mates_distance_counts_down_as_the_game_goes_on() {
    let (mut position, mut engine) = (position("4k3/8/8/4K3/8/8/8/7R w - -"), Engine::new(1));
    let mut previous = None;
    while let Some(evaluation) = engine.answer(&Request::new(&position, Limit::nodes(2_000_000))) {
        let line = evaluation.best();
        assert!(play(&position, line.pv.iter().map(|m| m.as_str())).1.is_checkmate(), "{line:?}");
        assert!(previous.is_none_or(|previous| previous == line.score.before_move()));
        previous = Some(line.score);
        position = play(&position, [line.root_move().as_str()]).1;
    }
    assert_eq!(previous, Some(Mate(1)));
}

#[test]
fn a_longer_search_allocates_nothing_but_its_reports() {
    let position = position(KIWIPETE);
    // Both limits end in the same iteration, with the same reports and many nodes between them.
    let allocations = |nodes| {
        let mut engine = Engine::new(1);
        let request = Request { lines: 2, ..Request::new(&position, Limit::nodes(nodes)) };
        allocation_counter::measure(|| drop(answer(&mut engine, request))).count_total
    };
    let [from, to] = [11, 12].map(|depth| {
        let request = Request { lines: 2, ..Request::new(&position, Limit::depth(depth)) };
        answer(&mut Engine::new(1), request).nodes.0
    });
    assert!(to - from > 20_000);
    assert_eq!(allocations(from), allocations(to - 1));
}

#[test]
fn threads_share_the_node_limit_and_leave_no_trace_after_a_clear() {
    let (position, mut engine) = (position(KIWIPETE), Engine::new(1));
    let request = Request::new(&position, Limit::nodes(100_000));
    let alone = answer(&mut engine, request);
    for threads in [2, 5] {
        engine.set_threads(threads);
        let nodes = answer(&mut engine, request).nodes.0;
        assert!((97_000..=100_000).contains(&nodes), "{nodes}");
        engine.set_threads(1);
        engine.clear();
        assert_eq!(answer(&mut engine, request), alone);
    }
}

#[test]
fn a_search_without_a_limit_ends_once_every_line_is_a_proven_mate() {
    for (fen, threads, expected) in [
        (LADDER, 1, &[Mate(2), Mate(2)][..]),
        (LADDER, 3, &[Mate(2)]),
        ("4k3/8/8/4K3/8/8/8/7R w - -", 1, &[Mate(3)]),
        ("7k/R7/8/8/8/8/8/KR6 b - -", 2, &[Mated(1)]),
    ] {
        let (position, mut engine) = (position(fen), Engine::new(1));
        engine.set_threads(threads);
        let request = Request { lines: expected.len(), ..Request::new(&position, Limit::NONE) };
        let found = answer(&mut engine, request);
        assert_eq!(Vec::from_iter(found.lines.iter().map(|line| line.score)), expected, "{fen}");
        assert!(found.depth < 20, "{fen}");
    }
}

#[test]
fn no_estimate_passes_for_a_tablebase_win() {
    let evaluation = search("6bk/6pp/8/8/8/QQQQ4/QQQQQ3/KRRBBNN1 b - -", Limit::depth(1));
    assert!(!evaluation.best().score.is_tablebase(), "{evaluation:?}");
}
