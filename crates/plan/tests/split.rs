//! How a split behaves in each case that has a rule of its own.

use std::time::Duration;

use plygrid_model::Score::{self, Cp, Mate, Mated};
use plygrid_model::{ChessPosition, Evaluation, Found, Limit, Line, MoveText, Nodes, Share, Work};
use plygrid_plan::{Planner, SlotKey, Split, SplitSpec};

const LEAD: SlotKey = SlotKey(0);

fn name(index: usize) -> MoveText {
    format!("m{index}").parse().expect("it is short")
}

fn spec(moves: usize, lines: usize, limit: Limit) -> SplitSpec {
    let moves = (0..moves).map(name).collect();
    let position = ChessPosition { fen: String::new(), moves: Vec::new() };
    SplitSpec {
        position,
        moves,
        lines,
        limit,
        slots: 8,
        width: usize::MAX,
        searchmoves: true,
        multipv: true,
    }
}

fn found(depth: u32, nodes: u64, lines: &[(usize, Score)]) -> Evaluation {
    let lines = lines.iter().map(|&(m, score)| Line::new(score, vec![name(m)])).collect();
    Evaluation { depth, nodes: Nodes(nodes), lines }
}

fn task(split: &mut Split, slot: u64) -> Share {
    match split.next_task(SlotKey(slot), 1, Duration::ZERO) {
        Some(Work::Share(_, share)) => share,
        other => panic!("no share is waiting, but {other:?}"),
    }
}

fn finish(split: &mut Split, slot: SlotKey, found: Evaluation) {
    assert!(split.finish(slot, Found::Evaluations(vec![found]), Duration::ZERO));
}

fn seated(spec: SplitSpec, slots: u64) -> Split {
    let mut split = Split::new(spec);
    (0..slots).for_each(|slot| drop(task(&mut split, slot)));
    split
}

/// The winner when the lead and then the voters choose these of 21 moves. The first voter leaves
/// out moves 0, 7 and 14, the second 1, 8 and 15, and so on.
fn elect(votes: &[(usize, Score)]) -> (MoveText, Score) {
    let mut split = seated(spec(21, 1, Limit::nodes(1000)), votes.len() as u64);
    for (slot, &vote) in (0..).zip(votes) {
        assert!(!split.is_done());
        finish(&mut split, SlotKey(slot), found(10, 1000, &[vote]));
    }
    assert!(split.is_done());
    let answer = split.evaluation().expect("all have voted");
    (answer.best().root_move(), answer.best().score)
}

#[test]
fn one_slot_gets_the_plain_search_and_nothing_after_it() {
    for lines in [1, 3] {
        let asked = SplitSpec { slots: 1, ..spec(20, lines, Limit::nodes(1000)) };
        let mut split = Split::new(asked.clone());
        let plain = Share { only: asked.moves, lines, limit: asked.limit, fresh: true };
        assert_eq!(task(&mut split, 0), plain);
        let result = found(9, 1000, &[(4, Cp(9)), (2, Cp(5)), (7, Cp(1))][..lines]);
        finish(&mut split, LEAD, result.clone());
        assert_eq!((split.is_done(), split.nodes_each()), (true, Nodes(1000)));
        assert_eq!(split.evaluation(), Some(result));
    }
}

#[test]
fn a_majority_beats_a_slightly_higher_score_but_not_a_much_higher_one() {
    let votes = |cp| [(5, Cp(cp)), (6, Cp(20)), (6, Cp(20)), (6, Cp(20))];
    assert_eq!(elect(&votes(25)).0, name(6));
    assert_eq!(elect(&votes(200)).0, name(5));
}

#[test]
fn a_voter_that_lacks_the_only_move_does_not_drown_a_discovery() {
    for hopeless in [Cp(-900), -Score::tablebase_win(9), Mated(4)] {
        let votes = [(0, Cp(20)), (3, hopeless), (7, Cp(300)), (0, Cp(20)), (0, Cp(20))];
        assert_eq!(elect(&votes).0, name(7));
    }
}

#[test]
fn the_shortest_mate_outranks_tablebase_wins_and_any_vote() {
    let win = Score::tablebase_win(30);
    assert_eq!(elect(&[(5, Cp(900)), (5, Cp(900)), (6, win)]), (name(6), win));
    assert_eq!(elect(&[(5, win), (4, Mate(7)), (4, Mate(7)), (6, Mate(3))]), (name(6), Mate(3)));
}

#[test]
fn being_mated_is_proven_only_over_all_moves() {
    assert_eq!(elect(&[(0, Cp(-50)), (3, Mated(2))]), (name(0), Cp(-50)));
    assert_eq!(elect(&[(0, Mated(9)), (3, Cp(-700))]), (name(0), Mated(9)));
    assert_eq!(elect(&[(0, Cp(-700)), (3, Mated(2)), (0, Mated(6))]), (name(0), Mated(6)));
}

#[test]
fn a_mate_in_one_ends_the_search_and_leaves_an_unlimited_one_waiting() {
    for limit in [Limit::depth(30), Limit::NONE] {
        let mut split = seated(spec(21, 1, limit), 4);
        split.progress(LEAD, &found(1, 30, &[(3, Mate(1))]));
        assert_eq!((split.wanted(), split.is_done()), (0, !limit.is_none()));
    }
}

#[test]
fn a_late_voter_ends_with_the_lead_and_is_not_waited_for() {
    let mut split = seated(spec(21, 1, Limit::nodes(1000)), 1);
    split.progress(LEAD, &found(8, 700, &[(3, Cp(0))]));
    assert_eq!(task(&mut split, 1).limit, Limit::nodes(300));
    finish(&mut split, LEAD, found(9, 1000, &[(3, Cp(0))]));
    assert!(split.is_done());
}

#[test]
fn voters_never_run_one_after_another() {
    let mut split = seated(spec(21, 1, Limit::nodes(1000)), 2);
    finish(&mut split, SlotKey(1), found(9, 1000, &[(3, Cp(0))]));
    assert_eq!((split.wanted(), split.next_task(SlotKey(1), 2, Duration::ZERO)), (1, None));
}

#[test]
fn a_voter_replaces_the_lost_lead_of_an_unlimited_search() {
    let mut split = seated(spec(21, 1, Limit::NONE), 1);
    assert!(task(&mut split, 1).limit.movetime.is_some());
    split.lose(LEAD);
    finish(&mut split, SlotKey(1), found(20, 1000, &[(3, Cp(0))]));
    let share = task(&mut split, 1);
    assert_eq!((share.only.len(), share.limit, share.fresh), (21, Limit::NONE, false));
}

#[test]
fn no_more_slots_are_wanted_than_help() {
    let wanted = |spec| Split::new(spec).wanted();
    assert_eq!(wanted(spec(40, 1, Limit::NONE)), 256);
    assert_eq!(wanted(spec(3, 1, Limit::NONE)), 7);
    assert_eq!(wanted(spec(1, 1, Limit::NONE)), 1);
    assert_eq!(wanted(SplitSpec { width: 3, ..spec(40, 40, Limit::NONE) }), 3);
    for lines in [1, 3] {
        assert_eq!(wanted(SplitSpec { searchmoves: false, ..spec(40, lines, Limit::NONE) }), 1);
    }
}

#[test]
fn a_move_that_overtakes_the_leaders_has_the_rest_searched_again() {
    let mut split = seated(spec(5, 2, Limit::depth(6)), 1);
    finish(&mut split, LEAD, found(4, 10, &[(0, Cp(20)), (1, Cp(10))]));
    let shares = [0, 1, 2].map(|slot| task(&mut split, slot).only);
    assert_eq!(shares, [vec![name(0)], vec![name(1)], vec![name(2), name(3), name(4)]]);
    for (slot, line) in (0..).zip([(0, Cp(20)), (1, Cp(10)), (2, Cp(90))]) {
        finish(&mut split, SlotKey(slot), found(6, 10, &[line]));
    }
    assert_eq!(task(&mut split, 2).only, [name(3), name(4)]);
    finish(&mut split, SlotKey(2), found(6, 10, &[(4, Cp(80))]));
    assert!(split.is_done());
    assert_eq!(split.evaluation(), Some(found(6, 50, &[(2, Cp(90)), (4, Cp(80))])));
}

#[test]
fn an_answer_with_other_moves_or_lines_than_were_asked_for_is_refused() {
    let mut split = seated(spec(21, 1, Limit::nodes(1000)), 2);
    for lines in [&[(0, Cp(9))][..], &[(1, Cp(9)), (2, Cp(5))]] {
        let found = Found::Evaluations(vec![found(9, 1000, lines)]);
        assert!(!split.finish(SlotKey(1), found, Duration::ZERO));
    }
    assert_eq!(split.spent(), Nodes(0));
}

#[test]
fn slots_that_have_passed_a_move_over_count_against_it() {
    // Only the first voter lacks move 0, and all have the moves 5 and 6.
    assert_eq!(elect(&[(6, Cp(20)), (5, Cp(30))]).0, name(5));
    assert_eq!(elect(&[(0, Cp(30)), (5, Cp(29)), (6, Cp(20)), (6, Cp(-80))]).0, name(5));
}

#[test]
fn a_larger_fleet_adds_smaller_groups_and_no_two_are_the_same() {
    let mut split = Split::new(spec(32, 1, Limit::NONE));
    let groups = Vec::from_iter((0..256).map(|slot| task(&mut split, slot).only));
    let smallest = |slots: usize| groups[..slots].iter().map(Vec::len).min();
    assert_eq!([4, 8, 16, 32, 64].map(smallest), [27, 16, 8, 4, 2].map(Some));
    assert_eq!(std::collections::BTreeSet::from_iter(&groups).len(), 256);
}

#[test]
fn a_few_lines_are_voted_on_where_there_are_slots_for_it_and_no_depth_to_reach() {
    let asked = |slots, limit| SplitSpec { slots, ..spec(21, 2, limit) };
    assert_eq!(Split::new(asked(7, Limit::nodes(1000))).wanted(), 1);
    assert_eq!(Split::new(asked(8, Limit::depth(20))).wanted(), 1);
    let mut split = seated(asked(8, Limit::nodes(1000)), 3);
    finish(&mut split, LEAD, found(10, 1000, &[(0, Cp(20)), (2, Cp(10))]));
    finish(&mut split, SlotKey(1), found(10, 1000, &[(5, Cp(90))]));
    finish(&mut split, SlotKey(2), found(10, 1000, &[(0, Cp(20))]));
    assert_eq!(split.evaluation(), Some(found(10, 3000, &[(5, Cp(90)), (0, Cp(20))])));
}

#[test]
fn a_move_that_a_voter_has_proved_lost_never_comes_first() {
    for lost in [Mated(4), -Score::tablebase_win(9)] {
        let mut split = seated(spec(21, 2, Limit::nodes(1000)), 2);
        finish(&mut split, LEAD, found(10, 1000, &[(1, Cp(100)), (0, Cp(-50))]));
        finish(&mut split, SlotKey(1), found(10, 1000, &[(2, lost)]));
        assert_eq!(split.evaluation(), Some(found(10, 2000, &[(0, Cp(-50)), (1, lost)])));
    }
}
