use std::time::Duration;

use plygrid_model::Effort::{Adaptive, Even};
use plygrid_model::{Line, Score};

use super::*;

fn entry(asked: Limit, effort: Effort, nodes: u64, depth: u32, lines: usize) -> Entry {
    let line = Line::new(Score::DRAW, vec!["e2e4".parse().unwrap()]);
    let evaluation = Evaluation { depth, nodes: Nodes(nodes), lines: vec![line; lines] };
    Entry { asked, effort, evaluation, runner_up: None }
}

fn need(limit: Limit) -> Need {
    Need { limit, effort: Even, lines: 1 }
}

fn offered(entries: &[&Entry]) -> Entries {
    let mut held = Entries::default();
    for entry in entries {
        held.offer(entry);
    }
    held
}

#[test]
fn an_entry_answers_for_the_nodes_or_depth_that_it_reached() {
    let interrupted = entry(Limit::NONE, Even, 1000, 8, 1);
    assert!(interrupted.answers(&need(Limit::nodes(1000))));
    assert!(interrupted.answers(&need(Limit { depth: Some(8), ..Limit::nodes(9000) })));
    assert!(!interrupted.answers(&need(Limit::nodes(1001))));
    assert!(!interrupted.answers(&need(Limit::depth(9))));
    assert!(!interrupted.answers(&need(Limit::movetime(Duration::from_millis(1)))));
    assert!(!interrupted.answers(&need(Limit::NONE)));
}

#[test]
fn a_search_that_ended_early_answers_for_what_it_was_asked() {
    let mate = entry(Limit::nodes(1000), Even, 40, 3, 1);
    assert!(mate.answers(&need(Limit::nodes(1000))));
    assert!(mate.answers(&need(Limit { depth: Some(30), ..Limit::nodes(999) })));
    assert!(!mate.answers(&need(Limit::nodes(1001))));
    assert!(!mate.answers(&need(Limit::NONE)));
}

#[test]
fn a_search_cut_short_by_time_does_not_answer_for_its_nodes_alone() {
    let limit = Limit { nodes: Some(Nodes(1000)), ..Limit::movetime(Duration::from_millis(5)) };
    let hurried = entry(limit, Even, 300, 5, 1);
    assert!(hurried.answers(&need(limit)));
    assert!(!hurried.answers(&need(Limit::nodes(1000))));
}

#[test]
fn an_adaptive_mean_counts_only_for_adaptive_needs() {
    let adaptive = Need { effort: Adaptive, ..need(Limit::nodes(1000)) };
    let spared = entry(Limit::nodes(1000), Adaptive, 300, 5, 1);
    assert!(spared.answers(&adaptive));
    assert!(!spared.answers(&need(Limit::nodes(1000))));
    assert!(spared.answers(&need(Limit::nodes(300))));
    assert!(entry(Limit::nodes(1000), Even, 300, 5, 1).answers(&adaptive));
}

#[test]
fn a_deep_line_and_shallow_lines_are_both_kept_and_each_answers_for_itself() {
    let (deep, wide) =
        (entry(Limit::depth(20), Even, 900, 20, 1), entry(Limit::depth(9), Even, 90, 9, 3));
    let held = offered(&[&deep, &wide]);
    assert_eq!(held.answering(&need(Limit::depth(5))), Some(&deep));
    assert_eq!(held.answering(&Need { lines: 2, ..need(Limit::depth(9)) }), Some(&wide));
    assert_eq!(held.answering(&Need { lines: 2, ..need(Limit::depth(10)) }), None);
    assert_eq!([1, 3, 4].map(|lines| held.best(lines)), [Some(&deep), Some(&wide), None]);
}

#[test]
fn nodes_and_time_that_many_lines_shared_do_not_answer_for_one() {
    let second = Limit::movetime(Duration::from_secs(1));
    for (limit, twentieth) in [
        (Limit::nodes(1000), Limit::nodes(50)),
        (second, Limit::movetime(Duration::from_millis(50))),
    ] {
        let wide = entry(limit, Even, 1000, 8, 20);
        assert!(!wide.answers(&need(limit)));
        assert!(wide.answers(&Need { lines: 20, ..need(limit) }));
        assert!(wide.answers(&need(twentieth)) && wide.answers(&need(Limit::depth(8))));
    }
}

#[test]
fn an_entry_of_version_1_answers_only_by_what_it_reached() {
    let second = Limit::movetime(Duration::from_secs(1));
    let held = Entries::default().with_v1(offered(&[&entry(second, Even, 818, 6, 1)]));
    assert_eq!(held.answering(&need(second)), None);
    assert!(held.answering(&need(Limit::nodes(818))).is_some());
}

#[test]
fn the_first_answer_to_a_need_stays_until_more_is_asked() {
    let first = entry(Limit::nodes(1000), Even, 1000, 8, 1);
    let luckier = entry(Limit::nodes(1000), Even, 1010, 9, 1);
    let deeper = entry(Limit::nodes(5000), Even, 5000, 11, 1);
    assert_eq!(offered(&[&first, &luckier]), offered(&[&first]));
    assert_eq!(offered(&[&first, &deeper]), offered(&[&deeper]));
}

#[test]
fn an_entry_without_a_move_is_not_kept() {
    let mut moveless = entry(Limit::nodes(1), Even, 1, 1, 1);
    moveless.evaluation.lines[0].pv.clear();
    assert!(offered(&[&moveless, &entry(Limit::nodes(1), Even, 1, 1, 0)]).is_empty());
}

#[test]
fn offers_keep_few_entries_answer_their_need_and_lose_no_answer() {
    fn limit(rng: &mut fastrand::Rng) -> Limit {
        Limit {
            playouts: None,
            nodes: rng.bool().then(|| Nodes(rng.u64(1..9))),
            depth: rng.bool().then(|| rng.u32(1..9)),
            movetime: rng.bool().then(|| Duration::from_millis(rng.u64(1..4))),
        }
    }
    let rng = &mut fastrand::Rng::with_seed(1);
    let effort = |rng: &mut fastrand::Rng| if rng.bool() { Even } else { Adaptive };
    for _ in 0..200 {
        let mut held = Entries::default();
        for _ in 0..40 {
            let before = held.clone();
            let new = entry(limit(rng), effort(rng), rng.u64(1..6), rng.u32(1..6), rng.usize(1..4));
            assert_eq!(held.offer(&new), held != before);
            assert!(held.0.len() <= MAX_ENTRIES);
            assert!(new.asked.is_none() || held.answering(&new.searched_for()).is_some());
            assert!(held.iter().all(|a| held.iter().all(|b| a == b || !a.beats(b))));

            let need = Need { limit: limit(rng), effort: effort(rng), lines: rng.usize(1..4) };
            if before.0.len() < MAX_ENTRIES && before.answering(&need).is_some() {
                assert!(held.answering(&need).is_some(), "{before:?} + {new:?} lost {need:?}");
            }
        }
    }
}
