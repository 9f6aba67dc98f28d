use plygrid_go::{Move, Position, Rules, Setup};
use plygrid_search::Rng;

use crate::{game, read, warnings};

const SIGNS: [&str; 14] =
    ["(", ")", ";", "[", "\\]", "\\\\", "\n", "\r\n", " ", ":", "B", "aa", "é", "碁"];

fn below(rng: &mut Rng, count: usize) -> usize {
    (rng.word() % count as u64) as usize
}

fn comment(rng: &mut Rng) -> String {
    (0..below(rng, 8)).map(|_| SIGNS[below(rng, SIGNS.len())]).collect()
}

/// A legal game with comments, unknown properties and variations, as it would be written.
fn invent(rng: &mut Rng) -> (String, Position) {
    let size = 5 + below(rng, 15) as u8;
    let mut position = Position::new(Setup::new(size.into(), Rules::Chinese)).unwrap();
    let (mut text, mut ends) =
        (format!("(;CA[UTF-8]SZ[{size}]RU[Chinese]"), vec![")\n".to_owned()]);
    for _ in 0..below(rng, 60) {
        let (colour, candidates) = (position.turn(), position.candidates());
        let m = candidates[below(rng, candidates.len())];
        position.play(colour, m).unwrap();
        let point = match m {
            Move::Play(point) => vec![b'a' + point.column(), b'a' + size - 1 - point.row()],
            Move::Pass => Vec::new(),
        };
        let forks = below(rng, 6) == 0;
        ends.extend(forks.then(|| format!(")\n(;N[{}]\n;W[zz])", comment(rng))));
        let (open, point) = (if forks { "(" } else { "" }, String::from_utf8(point).unwrap());
        text += &format!("\n{open};{}[{point}]", colour.letter());
        if below(rng, 3) == 0 {
            text += &format!("C[{}]XYZ[{}][{}]", comment(rng), comment(rng), comment(rng));
        }
    }
    text.extend(ends.into_iter().rev());
    (text, position)
}

#[test]
fn a_collection_is_written_back_as_it_was() {
    let mut rng = Rng::from_words([1]);
    let invented: Vec<_> = (0..500).map(|_| invent(&mut rng)).collect();
    let games = read(invented.iter().map(|(text, _)| text.as_str()).collect::<String>());
    assert_eq!(games.len(), invented.len());
    for (game, (text, position)) in games.into_iter().map(Result::unwrap).zip(&invented) {
        assert_eq!((&game.to_string(), game.position().moves()), (text, position.moves()));
    }
}

#[test]
fn a_game_cut_anywhere_never_passes_for_whole_and_the_next_is_whole() {
    let mut rng = Rng::from_words([2]);
    for _ in 0..2000 {
        let [(first, played), (second, _)] = [(); 2].map(|()| invent(&mut rng));
        let cut = &first.as_bytes()[..6 + below(&mut rng, first.len() - 7)];
        let games = read([cut, b"\n", second.as_bytes()].concat());
        let shown = String::from_utf8_lossy(cut);
        let [start, Ok(whole)] = &games[..] else { panic!("{shown}") };
        if let Ok(start) = start {
            let moves = start.position().moves();
            let is_whole = moves == played.moves() && warnings(start).contains("the text is kept");
            assert!(played.moves().starts_with(moves), "{shown}");
            assert!(start.fault().is_some() || is_whole, "{shown}");
        }
        assert_eq!(whole.to_string(), second);
    }
}

#[test]
fn damage_never_panics_and_what_is_accepted_is_stable() {
    let (mut rng, mut accepted) = (Rng::from_words([3]), 0);
    for _ in 0..5000 {
        let mut bytes = invent(&mut rng).0.into_bytes();
        for _ in 0..=below(&mut rng, 3) {
            let at = below(&mut rng, bytes.len());
            match below(&mut rng, 3) {
                0 => drop(bytes.remove(at)),
                1 => bytes[at] = rng.word() as u8,
                _ => bytes.insert(at, b"();[]\\\x1b"[below(&mut rng, 7)]),
            }
        }
        for read in read(&bytes).into_iter().flatten() {
            let again = game(read.to_string());
            assert_eq!(again.to_string(), read.to_string());
            assert_eq!(again.position().moves(), read.position().moves());
            assert_eq!(again.fault().is_some(), read.fault().is_some());
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}
