//! Finds the best moves: a lead searches all moves as a plain engine would, and voters search
//! overlapping groups of them, so that their searches diverge.

use std::time::Duration;

use plygrid_model::{Evaluation, Limit, Line, MoveText, Nodes, Score, Share};

use super::ballot::{self, Ballot};
use super::groups::groups;
use super::{SlotKey, SplitSpec, Strategy};

/// With the lead.
const MOST_SLOTS: usize = 256;
/// A voter more plies than this behind the lead has no vote.
const MOST_LAG: u32 = 3;
/// A voter is waited for if it starts within the first of this many parts of the lead's nodes.
const TIMELY_PART: u64 = 4;
const FIRST_ROUND: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Waiting,
    Running { awaited: bool, last_round: bool },
    Finished,
}

#[derive(Debug)]
struct Seat {
    among: Vec<MoveText>,
    state: State,
    /// The slot that runs it, or ran it last.
    slot: Option<SlotKey>,
    found: Option<Evaluation>,
    /// The nodes of its last whole round.
    round_nodes: Nodes,
    rounds: u32,
}

impl Seat {
    fn new(among: Vec<MoveText>) -> Self {
        let (state, round_nodes) = (State::Waiting, Nodes(0));
        Self { among, state, slot: None, found: None, round_nodes, rounds: 0 }
    }

    fn is_running(&self) -> bool {
        matches!(self.state, State::Running { .. })
    }

    fn ballot(&self) -> Option<Ballot<'_>> {
        let found = self.found.as_ref()?;
        Some(Ballot { among: &self.among, line: found.best(), depth: found.depth })
    }
}

#[derive(Debug)]
pub struct Vote {
    limit: Limit,
    /// How many the lead finds. A voter finds one.
    lines: usize,
    /// The lead, then the voters.
    seats: Vec<Seat>,
    /// How far the lead's present search has come.
    lead_nodes: Nodes,
    most_lead_nodes: Nodes,
    /// Whether a search has used up the limit, so that another voter would only follow it.
    is_closed: bool,
}

impl Vote {
    pub fn new(spec: SplitSpec) -> Self {
        let SplitSpec { moves, lines, limit, width, searchmoves, .. } = spec;
        // Without `searchmoves`, a voter would have to score each of its moves exactly.
        let voters = groups(&moves, if searchmoves { width.clamp(1, MOST_SLOTS) - 1 } else { 0 });
        let seats = [moves].into_iter().chain(voters).map(Seat::new).collect();
        let (lead_nodes, most_lead_nodes) = Default::default();
        Self { limit, lines, seats, lead_nodes, most_lead_nodes, is_closed: false }
    }

    fn lead(&self) -> &Seat {
        &self.seats[0]
    }

    fn running(&self, slot: SlotKey) -> Option<usize> {
        self.seats.iter().position(|seat| seat.is_running() && seat.slot == Some(slot))
    }

    /// Whether the lead ended on a depth or a proof, which says nothing of when the voters will.
    fn lead_ended_early(&self) -> bool {
        self.lead().found.as_ref().is_some_and(|found| {
            let on_nodes = self.limit.nodes.is_some_and(|nodes| self.lead_nodes >= nodes);
            let on_depth = found.depth >= self.limit.depth.unwrap_or(Limit::MAX_DEPTH);
            let is_proven = found.lines.iter().all(|line| line.score.is_proven());
            self.limit.is_none() || on_depth || (is_proven && !on_nodes)
        })
    }

    /// A voter's limit and state. It ends with the lead, however late it starts.
    fn voter_terms(&self, seat: &Seat, limit: Limit, elapsed: Duration) -> (Limit, State) {
        let head_start = self.lead_nodes.0;
        let awaited = limit.nodes.is_none_or(|nodes| head_start <= nodes.0 / TIMELY_PART);
        let nodes = limit.nodes.map(|nodes| Nodes(nodes.0.saturating_sub(head_start).max(1)));
        // Where nothing else ends it, it works in rounds, so that it can replace a lost lead.
        let round = elapsed.max(FIRST_ROUND * 2_u32.saturating_pow(seat.rounds));
        let last_round = limit.nodes.is_some()
            || limit.depth.is_some()
            || limit.movetime.is_some_and(|left| left / 2 <= round);
        let movetime = if last_round { limit.movetime } else { Some(round) };
        (Limit { nodes, movetime, ..limit }, State::Running { awaited, last_round })
    }
}

impl Strategy for Vote {
    fn waiting(&self) -> usize {
        let open = if self.is_closed { &self.seats[..1] } else { &self.seats };
        open.iter().filter(|seat| seat.state == State::Waiting).count()
    }

    fn start(&mut self, slot: SlotKey, limit: Limit, elapsed: Duration) -> Option<Share> {
        let waiting = self.seats.iter().enumerate().filter(|seat| seat.1.state == State::Waiting);
        let (index, seat) = waiting.min_by_key(|&(i, seat)| (i > 0, seat.slot != Some(slot)))?;
        let (limit, state) = match index {
            0 => (limit, State::Running { awaited: true, last_round: true }),
            _ => self.voter_terms(seat, limit, elapsed),
        };
        let seat = &mut self.seats[index];
        (seat.state, seat.slot) = (state, Some(slot));
        let lines = if index == 0 { self.lines } else { 1 };
        Some(Share { only: seat.among.clone(), lines, limit, fresh: false })
    }

    fn progress(&mut self, slot: SlotKey, found: &Evaluation) {
        let Some(index) = self.running(slot) else { return };
        if index == 0 {
            self.lead_nodes = found.nodes;
            self.most_lead_nodes = self.most_lead_nodes.max(found.nodes);
        }
        let held = &mut self.seats[index].found;
        if held.as_ref().is_none_or(|held| supersedes(found, held)) {
            *held = Some(found.clone());
        }
    }

    fn finish(&mut self, slot: SlotKey, found: &Evaluation) {
        let Some(index) = self.running(slot) else { return };
        let seat = &mut self.seats[index];
        let was_last = matches!(seat.state, State::Running { last_round: true, .. });
        self.is_closed |= was_last;
        // Rounds grow, so one that searched no more than the last has come to an end by itself.
        let goes_on = !was_last
            && found.nodes > seat.round_nodes
            && found.depth < Limit::MAX_DEPTH
            && !found.best().score.is_proven();
        seat.state = if goes_on { State::Waiting } else { State::Finished };
        (seat.round_nodes, seat.rounds) = (found.nodes, seat.rounds + 1);
    }

    fn abandon(&mut self, slot: SlotKey) {
        let Some(index) = self.running(slot) else { return };
        self.seats[index].state = State::Waiting;
        if index == 0 {
            self.lead_nodes = Nodes(0);
        }
    }

    fn lines(&self, published: u32) -> Option<(u32, Vec<Line>)> {
        let lead = self.lead().found.as_ref()?;
        let voters: Vec<_> = self.seats[1..].iter().filter_map(Seat::ballot).collect();
        let least = match self.limit.depth {
            Some(depth) if lead.depth >= depth => depth,
            _ => lead.depth.saturating_sub(MOST_LAG).max(1).min(lead.depth),
        };
        let least = least.max(published);
        let winners = ballot::count(lead, &self.lead().among, &voters, least);
        let depth = if self.is_over() {
            let estimates = winners.iter().filter(|(line, _)| !line.score.is_proven());
            estimates.map(|&(_, depth)| depth).fold(lead.depth, u32::min)
        } else {
            // Any voter may yet win, so the depth claimed is one that all of them have reached.
            let seated = self.seats.iter().filter(|seat| seat.is_running() || seat.found.is_some());
            seated.map(|seat| seat.ballot().map_or(0, |ballot| ballot.depth)).min().unwrap_or(0)
        };
        Some((depth.max(least), winners.into_iter().map(|(line, _)| line).collect()))
    }

    fn nodes_each(&self) -> Nodes {
        self.most_lead_nodes
    }

    fn is_over(&self) -> bool {
        let mates_at_once = |ballot: Ballot| ballot.line.score == Score::Mate(1);
        let is_awaited = |seat: &Seat| matches!(seat.state, State::Running { awaited: true, .. });
        (self.lines == 1 && self.seats.iter().filter_map(Seat::ballot).any(mates_at_once))
            || (self.lead().state == State::Finished
                && (self.lead_ended_early() || !self.seats.iter().any(is_awaited)))
    }
}

/// A search that starts again must catch up before it counts, and cannot take back a proven win.
fn supersedes(new: &Evaluation, held: &Evaluation) -> bool {
    let (score, held_score) = (new.best().score, held.best().score);
    if (score.is_proven_win() || held_score.is_proven_win()) && score != held_score {
        return score > held_score;
    }
    new.depth >= held.depth
}
