//! One game of a match: the clocks, the rules, and the end of games that both engines call decided.

use std::fmt::{self, Write};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use plygrid_chess::{Mainline, Ply, Root, parse_move, resolve, to_fen};
use plygrid_model::Line;
use shakmaty::{ByColor, Color, Position};

use super::player::Player;

/// A game is won once both engines have said so much for so many plies.
const WON: (i32, usize) = (700, 6);
/// It is drawn once they have said so little for so many, if it is long enough.
const DRAWN: (i32, usize) = (8, 16);
const EARLIEST_DRAW: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Control {
    Clock { base: Duration, increment: Duration },
    Nodes(u64),
}

impl FromStr for Control {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        let clock = |(base, increment)| {
            Some(Self::Clock { base: seconds(base)?, increment: seconds(increment)? })
        };
        let nodes = || text.strip_suffix('n')?.parse().ok().map(Self::Nodes);
        text.split_once('+')
            .and_then(clock)
            .or_else(nodes)
            .ok_or("expected the likes of 2+0.02 or 20000n")
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clock { base, increment } => {
                write!(f, "{}+{}", base.as_secs_f64(), increment.as_secs_f64())
            }
            Self::Nodes(nodes) => write!(f, "{nodes} nodes"),
        }
    }
}

pub struct Game {
    names: [String; 2],
    start: String,
    root: Root,
    /// The moves so far, each after a space.
    uci: String,
    san: String,
    /// What the engines said at each of their turns, for White.
    scores: Vec<Option<i32>>,
    winner: Option<Color>,
    pub forfeit: Option<(Color, String)>,
}

impl Game {
    fn new(names: [&str; 2], opening: &Mainline) -> Self {
        let mut game = Self {
            names: names.map(|name| name.replace(['"', '\\'], "'")),
            start: to_fen(opening.start()),
            root: Root::new(opening.start().clone()),
            uci: String::new(),
            san: String::new(),
            scores: Vec::new(),
            winner: None,
            forfeit: None,
        };
        opening.plies().iter().for_each(|&ply| game.record(ply));
        game
    }

    /// A game without clocks, in which `think` finds the moves of both sides.
    pub fn play_by(
        opening: &Mainline,
        mut think: impl FnMut(&Root) -> Result<Line>,
    ) -> Result<Self> {
        let mut game = Self::new(["", ""], opening);
        game.winner = loop {
            if let Some(winner) = game.result_by_rule().or_else(|| game.agreed()) {
                break winner;
            }
            let (line, position) = (think(&game.root)?, game.root.position());
            let (score, m) = (line.score.clamped(), resolve(position, line.root_move())?);
            game.scores.push(Some(position.turn().fold_wb(score, -score)));
            game.record(Ply::Move(m));
        };
        Ok(game)
    }

    /// White's player comes first.
    pub fn play(
        [white, black]: [&mut Player; 2],
        opening: &Mainline,
        control: Control,
        adjudicate: bool,
    ) -> Self {
        let mut game = Self::new([&white.name, &black.name], opening);
        let mut seats = ByColor { white, black };
        let base = if let Control::Clock { base, .. } = control { base } else { Duration::ZERO };
        let mut clocks = ByColor::new_with(|_| base);
        game.winner = loop {
            let turn = game.root.position().turn();
            if let Some(winner) =
                game.result_by_rule().or_else(|| game.agreed().filter(|_| adjudicate))
            {
                break winner;
            }
            if let Err(cause) = game.turn(seats[turn], control, &mut clocks) {
                game.forfeit =
                    Some((turn, format!("{cause:#} in {}", to_fen(game.root.position()))));
                break Some(!turn);
            }
        };
        game
    }

    fn turn(
        &mut self,
        player: &mut Player,
        control: Control,
        clocks: &mut ByColor<Duration>,
    ) -> Result<()> {
        if self.scores.len() < 2 {
            player.new_game()?;
        }
        let turn = self.root.position().turn();
        let moves = if self.uci.is_empty() { "" } else { " moves" };
        let go = format!("position fen {}{moves}{}\ngo", self.start, self.uci);
        let reply = match control {
            Control::Nodes(nodes) => player.think(&format!("{go} nodes {nodes}"), None)?,
            Control::Clock { increment, .. } => {
                let [white, black, gain] =
                    [clocks.white, clocks.black, increment].map(|time| time.as_millis());
                let order = format!("{go} wtime {white} btime {black} winc {gain} binc {gain}");
                let reply = player.think(&order, Some(clocks[turn]))?;
                ensure!(
                    reply.time <= clocks[turn],
                    "it took {:.1?} of {:.1?}",
                    reply.time,
                    clocks[turn]
                );
                clocks[turn] = clocks[turn] - reply.time + increment;
                reply
            }
        };
        self.record(Ply::Move(parse_move(self.root.position(), &reply.best)?));
        self.scores.push(reply.score.map(|score| turn.fold_wb(score, -score)));
        Ok(())
    }

    fn record(&mut self, ply: Ply) {
        let position = self.root.position();
        if position.turn().is_white() || self.san.is_empty() {
            let _ = write!(
                self.san,
                "\n{}{}",
                position.fullmoves(),
                position.turn().fold_wb(".", "...")
            );
        }
        let _ = write!(self.san, " {}", ply.san(position));
        let _ = write!(self.uci, " {}", ply.uci(position.castles().mode()));
        self.root.play(ply);
    }

    /// The winner or `None`, if the game is over.
    fn result_by_rule(&self) -> Option<Option<Color>> {
        let position = self.root.position();
        let is_over = self.root.result_by_rule().is_some();
        is_over.then(|| position.is_checkmate().then_some(!position.turn()))
    }

    fn agreed(&self) -> Option<Option<Color>> {
        let all_of_last = |plies: usize, holds: &dyn Fn(i32) -> bool| {
            self.scores.len() >= plies
                && self.scores.iter().rev().take(plies).all(|score| score.is_some_and(holds))
        };
        let wins = |side: &Color| all_of_last(WON.1, &|score| side.fold_wb(score, -score) >= WON.0);
        let is_dead = self.scores.len() >= EARLIEST_DRAW
            && all_of_last(DRAWN.1, &|score| score.abs() <= DRAWN.0);
        Color::ALL.into_iter().find(wins).map(Some).or(is_dead.then_some(None))
    }

    pub fn half_points(&self, side: Color) -> usize {
        self.winner.map_or(1, |winner| 2 * usize::from(winner == side))
    }

    pub fn to_pgn(&self) -> String {
        let Self { names: [white, black], start, san, .. } = self;
        let result = ["0-1", "1/2-1/2", "1-0"][self.half_points(Color::White)];
        let tags = [
            ("White", &**white),
            ("Black", black),
            ("Result", result),
            ("SetUp", "1"),
            ("FEN", start),
        ];
        let tags = tags.map(|(name, value)| format!("[{name} \"{value}\"]\n")).concat();
        let cause =
            self.forfeit.as_ref().map(|(_, cause)| format!(" {{ {} }}", cause.replace('}', ")")));
        format!("{tags}{san}{} {result}\n\n", cause.unwrap_or_default())
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use plygrid_testkit::program;
    use shakmaty::Chess;

    use super::*;

    fn play(white: &str, black: &str, opening: &[&str], control: &str) -> Game {
        let [mut white, mut black] = [white, black].map(|command| Player::start(command).unwrap());
        let opening = Mainline::parse(Chess::default(), opening).unwrap();
        Game::play([&mut white, &mut black], &opening, control.parse().unwrap(), true)
    }

    /// An engine that answers `go` by running `action`.
    fn scripted(action: &str) -> String {
        format!(
            "sh -c 'while read -r word _; do case $word in uci) echo uciok;; isready) echo readyok;; go) {action};; esac; done'"
        )
    }

    #[test]
    fn a_game_between_real_engines_ends_by_the_rules_or_by_agreement() {
        let stockfish = program("stockfish").display().to_string();
        let mate = play(&stockfish, &stockfish, &["f3", "e5", "g4"], "1000n");
        assert!(mate.to_pgn().ends_with("\n2. g4 Qh4# 0-1\n\n"), "{}", mate.to_pgn());
        let queen_up = play(
            &stockfish,
            &stockfish,
            &["e4", "e5", "d4", "Qg5", "Bxg5", "Ba3", "Nxa3"],
            "1000n",
        );
        assert_eq!((queen_up.winner, queen_up.scores.len()), (Some(Color::White), WON.1));
    }

    #[test]
    fn a_remark_before_the_move_does_not_hide_its_score() {
        let action = "echo info score cp 12; echo info string hm; echo bestmove e2e4";
        let reply = Player::start(&scripted(action)).unwrap().think("go", None).unwrap();
        assert_eq!(reply.score, Some(12));
    }

    #[test]
    fn no_game_is_played_without_an_option_that_was_asked_for() {
        let refusing = "sh -c 'while read -r word _; do case $word in uci) echo option name A type string; echo uciok;; isready) echo readyok;; setoption) echo info string setoption ignored: no;; esac; done'";
        for (option, cause) in [("A=1", "setoption ignored: no"), ("B=1", "it has no option B")] {
            let refusal = Player::start(&format!("{refusing} {option}")).err().unwrap();
            assert_eq!(refusal.root_cause().to_string(), cause);
        }
    }

    #[test]
    fn an_illegal_move_a_crash_and_a_late_move_lose() {
        for (action, control, cause) in [
            ("echo bestmove e2e5", "1n", "e2e5 is illegal"),
            ("exit", "1n", "it has crashed"),
            ("sleep 0.1; echo bestmove e2e4", "0.01+9", "it took"),
        ] {
            let game = play(&scripted(action), &scripted(""), &[], control);
            assert!(
                game.forfeit.as_ref().is_some_and(|forfeit| forfeit.1.starts_with(cause)),
                "{:?}",
                game.forfeit
            );
            assert_eq!(game.half_points(Color::Black), 2);
        }
    }
}
