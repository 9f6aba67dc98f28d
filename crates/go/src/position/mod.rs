//! A game so far, legal by its rules.

mod record;

use plygrid_search::Rng;

pub use self::record::{Edit, SinceSetup};
use crate::state::RECENT;
use crate::{Board, Colour, GoError, Move, Point, Policy, Rules, Setup, State};

#[derive(Clone, Debug)]
pub struct Position {
    setup: Setup,
    moves: Vec<(Colour, Move)>,
    /// In the order of the game.
    edits: Vec<Edit>,
    board: Board,
    /// The stones that Black and White have taken.
    prisoners: [u32; 2],
    /// A hash of every arrangement of stones since the start or the last edit.
    history: Vec<u64>,
}

fn hash(board: &Board) -> u64 {
    let word =
        |point: Point| Some(Rng::from_words([point.0.into(), board.stone(point)? as u64]).word());
    board.points().filter_map(word).fold(0, |hash, word| hash ^ word)
}

impl Position {
    pub const MAX_MOVES: usize = 2000;

    pub fn new(setup: Setup) -> Result<Self, GoError> {
        let side = u8::try_from(setup.size).ok().filter(|_| Setup::SIZES.contains(&setup.size));
        let mut board =
            side.and_then(|side| Board::new(side, side)).ok_or(GoError::Size(setup.size))?;
        if setup.handicap > setup.size * setup.size {
            return Err(GoError::Handicap(setup.handicap));
        }
        for &(colour, point) in &setup.stones {
            check_vacant(&board, point)?;
            board.put(point, colour);
        }
        check_liberties(&board, setup.stones.iter().map(|&(_, point)| point))?;
        board.set_turn(setup.first);
        Ok(Self {
            history: vec![hash(&board)],
            setup,
            moves: Vec::new(),
            edits: Vec::new(),
            board,
            prisoners: [0; 2],
        })
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn moves(&self) -> &[(Colour, Move)] {
        &self.moves
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn turn(&self) -> Colour {
        self.board.turn()
    }

    /// Gives `colour` the move, in its turn or not.
    pub fn set_turn(&mut self, colour: Colour) {
        self.board.set_turn(colour);
    }

    /// The stones that `colour` has taken.
    pub fn prisoners(&self, colour: Colour) -> u32 {
        self.prisoners[colour as usize - 1]
    }

    /// How many passes in a row the game ends in.
    pub fn passes(&self) -> usize {
        self.latest_moves().iter().rev().take_while(|(_, m)| *m == Move::Pass).count()
    }

    /// Plays a move for `colour`, in its turn or not. After an error nothing has changed.
    pub fn play(&mut self, colour: Colour, m: Move) -> Result<(), GoError> {
        self.check(colour, m)?;
        self.replay(colour, m)
    }

    /// The same for a move that was really played, which may repeat an earlier position: players
    /// and servers let a triple ko go on, whatever their rules say.
    pub fn replay(&mut self, colour: Colour, m: Move) -> Result<(), GoError> {
        if self.moves.len() == Self::MAX_MOVES {
            return Err(GoError::TooLong);
        }
        let (board, taken) = after(&self.board, self.setup.rules, colour, m)?;
        self.history.push(hash(&board));
        self.board = board;
        self.prisoners = [0, 1].map(|side| self.prisoners[side] + u32::from(taken[side]));
        self.moves.push((colour, m));
        Ok(())
    }

    /// Plays `Q16` or `pass` for the side to move, or `B Q16` for the side named.
    pub fn play_named(&mut self, text: &str) -> Result<(), GoError> {
        let (colour, m) = self.named(text)?;
        self.play(colour, m)
    }

    fn named(&self, text: &str) -> Result<(Colour, Move), GoError> {
        let named = text
            .split_once(' ')
            .and_then(|(colour, name)| Some((Colour::from_name(colour)?, name)));
        let (colour, name) = named.unwrap_or((self.turn(), text));
        Ok((colour, parse(name)?))
    }

    /// The move that `name` names, if it is legal for the side to move.
    pub fn parse_move(&self, name: &str) -> Result<Move, GoError> {
        let m = parse(name)?;
        self.check(self.turn(), m).map(|()| m)
    }

    /// Whether `colour` may play this now.
    pub fn check(&self, colour: Colour, m: Move) -> Result<(), GoError> {
        let (board, _) = after(&self.board, self.setup.rules, colour, m)?;
        match m {
            Move::Play(point)
                if self.setup.rules.has_superko() && self.history.contains(&hash(&board)) =>
            {
                Err(GoError::Superko(point))
            }
            _ => Ok(()),
        }
    }

    /// The longest start of `line` that can be played. Only the simple ko counts, as in searches.
    pub fn legal_prefix(&self, line: impl IntoIterator<Item = Move>) -> Vec<Move> {
        let mut board = self.board.clone();
        let play = |m| play_on(&mut board, self.setup.rules, m).ok().map(|_| m);
        line.into_iter().map_while(play).collect()
    }

    /// The legal moves that fill no eye of their own, from the top left, and then the pass.
    pub fn candidates(&self) -> Vec<Move> {
        let (board, turn, now) = (&self.board, self.turn(), hash(&self.board));
        // Without a capture the hash is known unplayed, and hardly ever an earlier one.
        let may_repeat = |point: Point| {
            board.prospect(point, turn).captures > 0
                || self
                    .history
                    .contains(&(now ^ Rng::from_words([point.0.into(), turn as u64]).word()))
        };
        let is_allowed =
            |point: Point| !may_repeat(point) || self.check(turn, Move::Play(point)).is_ok();
        let points = board.points().filter(|&point| {
            board.is_empty(point) && board.is_sensible(point) && is_allowed(point)
        });
        points.map(Move::Play).chain([Move::Pass]).collect()
    }

    /// The position for a search. It depends on nothing that is not in its two keys.
    pub fn state(&self, policy: Policy) -> State {
        let mut board =
            Board::new(self.board.width(), self.board.height()).expect("the size is one");
        for point in self.board.points() {
            self.board.stone(point).into_iter().for_each(|colour| board.put(point, colour));
        }
        (board.turn, board.ko, board.last) = (self.board.turn, self.board.ko, self.board.last);
        State {
            board,
            policy,
            komi: self.komi_by_area(),
            passes: self.passes().min(1) as u8,
            by_territory: !self.setup.rules.counts_area(),
            recent: self.recent(),
        }
    }

    fn recent(&self) -> [Point; RECENT] {
        let mut latest = self.latest_moves().iter().rev();
        std::array::from_fn(|_| latest.next().map_or(Point::NONE, |(_, m)| Point(m.code())))
    }

    /// In half points, with the stones played so far where those count.
    fn komi_by_area(&self) -> i32 {
        let Setup { komi, rules, handicap, .. } = self.setup;
        if rules.counts_area() {
            return komi.0 + 2 * rules.compensation(handicap).cast_signed();
        }
        let [black, white] = self.prisoners.map(u32::cast_signed);
        komi.0 + 2 * (self.board.stone_lead + white - black)
    }

    /// What a network is told besides that which is in [`Self::cache_key`].
    pub fn network_key(&self) -> String {
        format!("{:?}", self.recent().map(|point| point.0))
    }

    /// Text that is equal for two positions only if every playout from them is.
    pub fn cache_key(&self) -> String {
        let (board, Setup { komi, rules, handicap, .. }) = (&self.board, &self.setup);
        let stones = board.to_string().replace('\n', "/");
        let allowed = self.candidates();
        let is_banned = |&point: &Point| {
            board.is_empty(point)
                && board.is_sensible(point)
                && !allowed.contains(&Move::Play(point))
        };
        let banned: Vec<_> = board.points().filter(is_banned).map(|point| point.0).collect();
        let (ko, last, passed) = (board.ko.0, board.last.0, self.passes().min(1));
        // Rules that count area differ in nothing but the compensation and suicide.
        let (counting, handicap) = if rules.counts_area() {
            (Rules::Chinese, rules.compensation(*handicap))
        } else {
            (Rules::Japanese, *handicap)
        };
        let suicide = if rules.allows_suicide() { " suicide" } else { "" };
        format!(
            "{stones} {} {} {komi} {handicap} {:?} {ko} {banned:?} {last} {passed}{suicide}",
            self.turn().letter(),
            counting.name(),
            self.prisoners
        )
    }
}

fn after(
    board: &Board,
    rules: Rules,
    colour: Colour,
    m: Move,
) -> Result<(Board, [u16; 2]), GoError> {
    let mut board = board.clone();
    board.set_turn(colour);
    play_on(&mut board, rules, m).map(|taken| (board, taken))
}

/// Plays for the side to move, and returns the stones that Black and White take by that.
fn play_on(board: &mut Board, rules: Rules, m: Move) -> Result<[u16; 2], GoError> {
    let colour = board.turn();
    if let Move::Play(point) = m {
        check_vacant(board, point)?;
        if point == board.ko {
            return Err(GoError::Ko(point));
        }
        let may_die = rules.allows_suicide() && board.touches(point, colour);
        if !may_die && !board.would_breathe(point, colour) {
            return Err(GoError::Suicide(point));
        }
    }
    let (taken, lost) = (board.play(m), board.remove_suicide());
    Ok(if colour == Colour::Black { [taken, lost] } else { [lost, taken] })
}

fn check_liberties(board: &Board, mut points: impl Iterator<Item = Point>) -> Result<(), GoError> {
    let is_smothered = |&at: &Point| !board.is_empty(at) && board.liberties_of(at).count() == 0;
    points.find(is_smothered).map_or(Ok(()), |stone| Err(GoError::NoLiberty(stone)))
}

fn parse(name: &str) -> Result<Move, GoError> {
    Move::from_name(name).ok_or_else(|| GoError::Name(name.chars().take(40).collect()))
}

fn check_vacant(board: &Board, point: Point) -> Result<(), GoError> {
    match (board.contains(point), board.is_empty(point)) {
        (false, _) => Err(GoError::OffBoard(point)),
        (true, false) => Err(GoError::Occupied(point)),
        (true, true) => Ok(()),
    }
}
