//! An engine that gives every move a fixed score, and a fleet that answers in any order.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZero;

use plygrid_chess::{Mainline, move_text, read_position};
use plygrid_model::{EngineId, Evaluation, Line, Nodes, Score};
use plygrid_tree::{Exploration, Fleet, Goal, Options, Search, Seed, TreeFormat};
use serde_json::Value;
use shakmaty::{Move, Position, Role};

/// White is lost but for the checks on e8 and h5.
pub const PERPETUAL: &str = "6k1/6p1/8/7Q/8/8/rq6/7K w - - 0 1";

pub fn options(positions: u32, width: u32) -> Options {
    Options { positions: NonZero::new(positions), width: NonZero::new(width), ..Options::default() }
}

pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

pub fn seed(fen: &str, moves: &str) -> Seed {
    let start = read_position(fen, false).expect("the position is legal");
    Seed::new(Mainline::new(start).followed_by(moves).expect("the moves are legal"))
}

pub fn fleet(identity: &str) -> Fleet {
    Fleet { title: "Fake".to_owned(), identity: EngineId::new(identity), slots: 256 }
}

pub fn start(seed: Seed, options: &Options) -> Exploration {
    let aim = seed.tree().aim(options).expect("the options are valid");
    let settings = seed.settings(options, &fleet("fake")).expect("the engine is the same");
    Exploration::start(seed, aim, settings)
}

/// Material, a bonus for a check, and some noise.
fn judge(search: &Search, m: Move) -> Score {
    if let Some(result) = search.root.result_after(m) {
        return result.before_move();
    }
    let mut after = search.root.position().clone();
    after.play_unchecked(m);
    let worth = |role| [100, 300, 300, 500, 900, 0][role as usize - 1];
    let material = |role: Role| {
        worth(role) * (after.their(role).count() as i32 - after.our(role).count() as i32)
    };
    let mut hasher = DefaultHasher::new();
    after.board().hash(&mut hasher);
    let extra = (hasher.finish() % 120) as i32 - 60 + 80 * i32::from(after.is_check());
    Score::Cp(Role::ALL.into_iter().map(material).sum::<i32>() + extra)
}

pub fn answer(search: &Search) -> Evaluation {
    answer_by(search, judge)
}

pub fn answer_by(search: &Search, judge: impl Fn(&Search, Move) -> Score) -> Evaluation {
    let moves = search.root.position().legal_moves().into_iter();
    let allowed = moves.filter(|&m| search.only.is_empty() || search.only.contains(&move_text(m)));
    let lines = allowed.map(|m| Line::new(judge(search, m), vec![move_text(m)]));
    let best = lines.max_by_key(|line| line.score).expect("a search has a move");
    Evaluation { depth: 9, nodes: Nodes(1000), lines: vec![best] }
}

pub fn grow(exploration: &mut Exploration, options: &Options) {
    grow_by(exploration, options, answer);
}

pub fn grow_by(
    exploration: &mut Exploration,
    options: &Options,
    mut answer: impl FnMut(&Search) -> Evaluation,
) {
    let goal = Goal::from(options);
    loop {
        let searches = exploration.advance(goal).expect("the log is whole");
        if exploration.is_done(goal) {
            return;
        }
        assert!(!searches.is_empty(), "the tree is stuck");
        for search in searches {
            exploration.record(search.number, &answer(&search)).expect("the answer fits");
        }
    }
}

pub fn grown(seed: Seed, options: &Options) -> Exploration {
    let mut exploration = start(seed, options);
    grow(&mut exploration, options);
    exploration
}

pub fn text(exploration: &mut Exploration, format: TreeFormat) -> String {
    let mut bytes = Vec::new();
    exploration.write(format, &mut bytes).expect("memory takes any bytes");
    String::from_utf8(bytes).expect("both formats are text")
}

pub fn positions(exploration: &mut Exploration) -> Vec<Value> {
    let tree: Value = serde_json::from_str(&text(exploration, TreeFormat::Json)).expect("JSON");
    list(&tree["positions"]).to_vec()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().expect("it is a list")
}

pub fn target(m: &Value) -> Option<usize> {
    m["to"].as_u64().map(|to| to as usize)
}
