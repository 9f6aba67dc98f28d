//! Seeded searches on fleets of up to 1,000 slots that join, die and finish in any order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;
use plygrid_model::{
    ChessPosition, Evaluation, Found, Limit, Line, MoveText, Nodes, Score, Share, Work,
};
use plygrid_plan::{Planner, SlotKey, Split, SplitSpec};

const SEEDS: u64 = 1500;
/// Slots die during this many events, and then the search must come to its end.
const STORM: usize = 300;
const MOST_EVENTS: usize = 100_000;
/// An unlimited search is watched until it is this deep.
const DEEP: u32 = 16;

/// An engine that knows each move's score, and takes a millisecond for each depth.
struct Engine {
    scores: BTreeMap<MoveText, Score>,
    /// The depth at which it returns, whatever it was asked.
    last_depth: u32,
}

impl Engine {
    /// The result at `depth`, and whether the search ends there.
    fn search(&self, share: &Share, depth: u32) -> (Evaluation, bool) {
        let line = |&m| Line::new(self.scores[&m], vec![m]);
        let mut lines: Vec<_> = share.only.iter().map(line).collect();
        lines.sort_by_key(|line| Reverse(line.score));
        lines.truncate(share.lines);
        let Limit { nodes: most_nodes, depth: most_depth, movetime, .. } = share.limit;
        let nodes = Nodes(u64::from(depth).pow(3)).min(most_nodes.unwrap_or(Nodes(u64::MAX)));
        let ends = depth == self.last_depth
            || most_depth == Some(depth)
            || most_nodes == Some(nodes)
            || movetime.is_some_and(|time| time.as_millis() <= depth.into());
        (Evaluation { depth, nodes, lines }, ends)
    }
}

fn invent(rng: &mut Rng) -> (SplitSpec, Engine) {
    let count = [1, 2, rng.usize(3..12), rng.usize(12..45)][rng.usize(..4)];
    let moves: Vec<MoveText> =
        (0..count).map(|i| format!("m{i}").parse().expect("it is short")).collect();
    let kinds = [3, 40, u8::MAX][rng.usize(..3)];
    let mut score = || match rng.u8(..kinds) {
        0 => Score::Mated(rng.u16(1..9)),
        1 => -Score::tablebase_win(rng.u32(1..90)),
        3 => Score::Mate(rng.u16(1..9)),
        4 => Score::tablebase_win(rng.u32(1..90)),
        _ => Score::Cp(rng.i32(-9..9) * 200),
    };
    let scores = moves.iter().map(|&m| (m, score())).collect();
    let limit = Limit {
        playouts: None,
        nodes: rng.bool().then(|| Nodes([1, rng.u64(1..5000)][rng.usize(..2)])),
        depth: rng.bool().then(|| rng.u32(1..16)),
        movetime: (rng.u8(..3) == 0).then(|| Duration::from_millis(rng.u64(1..60))),
    };
    let spec = SplitSpec {
        position: ChessPosition { fen: String::new(), moves: Vec::new() },
        moves,
        lines: [1, count, rng.usize(1..=count)][rng.usize(..3)],
        limit,
        slots: [0, 1, 8, 1000][rng.usize(..4)],
        width: [1, 3, usize::MAX, usize::MAX][rng.usize(..4)],
        searchmoves: rng.u8(..5) > 0,
        multipv: rng.u8(..5) > 0,
    };
    (spec, Engine { scores, last_depth: [1, 7, 100, 100][rng.usize(..4)] })
}

/// A coordinator that checks all that the split tells it.
struct Run {
    spec: SplitSpec,
    engine: Engine,
    split: Split,
    /// Each task, and the depth that it has reached.
    busy: BTreeMap<SlotKey, (Share, u32)>,
    keys: u64,
    now: Duration,
    /// The deepest line that any slot has reported for each move.
    depths: BTreeMap<MoveText, u32>,
    nodes: Nodes,
    answers: Vec<Evaluation>,
}

impl Run {
    fn assign(&mut self, slot: SlotKey, is_new: bool) {
        let is_wanted = self.split.wanted() > self.busy.len();
        let work = self.split.next_task(slot, self.busy.len() + 1, self.now);
        assert_eq!(work.is_some(), is_wanted);
        let Some(work) = work else { return self.split.lose(slot) };
        let Work::Share(_, share) = work else { panic!("{work:?}") };
        assert_eq!(share.fresh, is_new);
        assert!((1..=share.only.len()).contains(&share.lines));
        let asked = self.spec.limit;
        assert!(asked.depth.is_none_or(|most| share.limit.depth.is_some_and(|d| d <= most)));
        assert!(asked.nodes.is_none() || share.limit.nodes > Some(Nodes(0)));
        assert!(share.lines > 1 || asked.nodes.is_none() || share.limit.nodes <= asked.nodes);
        if let Some(time) = asked.movetime {
            let left = time.saturating_sub(self.now).max(Duration::from_millis(1));
            assert!(share.limit.movetime.is_some_and(|given| given <= left));
        }
        self.busy.insert(slot, (share, 0));
        assert!(self.busy.len() <= self.spec.width);
    }

    fn advance(&mut self, slot: SlotKey) {
        self.now += Duration::from_millis(1) / self.busy.len() as u32;
        let (share, depth) = self.busy.remove(&slot).expect("it is busy");
        let (found, ends) = self.engine.search(&share, depth + 1);
        self.nodes += Nodes(found.nodes.0 - u64::from(depth).pow(3));
        for line in &found.lines {
            let deepest = self.depths.entry(line.root_move()).or_default();
            *deepest = found.depth.max(*deepest);
        }
        if ends {
            assert!(self.split.finish(slot, Found::Evaluations(vec![found]), Duration::ZERO));
            self.assign(slot, false);
        } else {
            self.split.progress(slot, &found);
            self.busy.insert(slot, (share, depth + 1));
        }
    }

    fn check_answer(&mut self) {
        let Some(answer) = self.split.evaluation() else { return assert!(self.answers.is_empty()) };
        let moves: BTreeSet<_> = answer.lines.iter().map(Line::root_move).collect();
        assert_eq!([moves.len(), answer.lines.len()], [self.spec.lines; 2]);
        assert!(answer.lines.is_sorted_by_key(|line| Reverse(line.score)));
        assert!(self.answers.last().is_none_or(|last| last.depth <= answer.depth));
        assert_eq!(answer.nodes, self.nodes);
        assert!(self.split.nodes_each() <= self.nodes);
        for line in &answer.lines {
            let is_proven = line.score.is_mate() || line.score.is_tablebase();
            assert!(is_proven || self.depths[&line.root_move()] >= answer.depth);
        }
        self.answers.push(answer);
    }

    fn check_end(&self) {
        let (answer, limit) = (self.answers.last().expect("there is an answer"), self.spec.limit);
        let mut best: Vec<_> = self.engine.scores.values().copied().collect();
        best.sort_by_key(|&score| Reverse(score));
        best.truncate(self.spec.lines);
        let scores: Vec<_> = answer.lines.iter().map(|line| line.score).collect();
        if limit.nodes.is_none() && limit.movetime.is_none() {
            assert_eq!(scores, best);
            let depth = limit.depth.unwrap_or(DEEP).min(self.engine.last_depth);
            assert!(answer.depth >= depth || best == [Score::Mate(1)], "depth {}", answer.depth);
        }
        assert_eq!(self.split.is_done(), !limit.is_none());
    }
}

/// Every answer of one search.
fn simulate(seed: u64) -> Vec<Evaluation> {
    let rng = &mut Rng::with_seed(seed);
    let (spec, engine) = invent(rng);
    println!("seed {seed}: {spec:?}");
    let mut run = Run {
        split: Split::new(spec.clone()),
        spec,
        engine,
        busy: BTreeMap::new(),
        keys: 0,
        now: Duration::ZERO,
        depths: BTreeMap::new(),
        nodes: Nodes(0),
        answers: Vec::new(),
    };
    let mut fleet = 1;
    for event in 0..MOST_EVENTS {
        if event < STORM && rng.u8(..40) == 0 || event == 0 {
            fleet = [1, 2, 8, 1000][rng.usize(..4)];
        }
        while run.busy.len() < fleet.min(run.split.wanted()) {
            run.keys += 1;
            run.assign(SlotKey(run.keys), true);
        }
        let is_deep = run.answers.last().is_some_and(|answer| answer.depth >= DEEP);
        if run.split.wanted() == 0 || (run.spec.limit.is_none() && is_deep) {
            run.check_end();
            return run.answers;
        }
        let slots: Vec<_> = run.busy.keys().copied().collect();
        let slot = slots[rng.usize(..slots.len())];
        let lost = match rng.u8(..100) {
            0 if event < STORM => &slots[..],
            1..5 if event < STORM => &[slot],
            _ => &[],
        };
        for slot in lost {
            run.busy.remove(slot);
            run.split.lose(*slot);
        }
        if lost.is_empty() {
            run.advance(slot);
        }
        run.check_answer();
    }
    panic!("the search never ends");
}

#[test]
fn every_search_keeps_its_promises_and_ends_whatever_the_fleet_does() {
    for seed in 0..SEEDS {
        assert!(!simulate(seed).is_empty());
    }
}

#[test]
fn the_same_events_give_the_same_answers() {
    for seed in 0..SEEDS / 20 {
        assert_eq!(simulate(seed), simulate(seed));
    }
}
