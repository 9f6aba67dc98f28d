use std::ops::ControlFlow;

use super::*;
use crate::{Bounds, Chosen, Selection, Stream};

/// The indices of the games of `text` that `filter` chooses, which threads do not change.
fn choose(filter: &Filter, text: &str) -> (Vec<u64>, Chosen) {
    let [alone, shared] = [0, 3].map(|threads| {
        let selection = Selection { filter: filter.clone(), threads, ..Selection::default() };
        let (stream, mut indices): (Stream<'_>, _) =
            (("in".to_owned(), Box::new(text.as_bytes())), Vec::new());
        let chosen = selection.read_within(Bounds::NONE, &|| true, [Ok(stream)], |record, _| {
            indices.push(record.mark.index);
            ControlFlow::Continue(())
        });
        (indices, chosen.unwrap())
    });
    assert_eq!(alone.0, shared.0);
    alone
}

/// Of games that have one of these sets of tags each.
fn by_tags(filter: Filter, tags: &[&str]) -> Vec<u64> {
    let games = tags.iter().map(|tags| format!("[Event \"?\"]\n{tags}\n\n1. e4 *\n\n"));
    choose(&filter, &games.collect::<String>()).0
}

fn parsed<T: std::str::FromStr<Err: fmt::Debug>>(texts: &[&str]) -> Vec<T> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn of_player(name: &str) -> Filter {
    Filter { players: vec![name.to_owned()], ..Filter::default() }
}

#[test]
fn a_date_that_may_lie_in_the_range_counts() {
    let [since, until] = ["2021-06-18", "2021-07"].map(|date| date.parse().ok());
    let dates =
        ["2021.06.17", "2021.06.18", "2021.07.31", "2021.08.01", "2021.??.??", "????.??.??"];
    let tags = dates.map(|date| format!("[Date \"{date}\"]"));
    let filter = Filter { since, until, ..Filter::default() };
    assert_eq!(by_tags(filter, &tags.each_ref().map(String::as_str)), [1, 2, 4]);
    assert!("18.06.2021".parse::<Date>().is_err() && "2021-13".parse::<Date>().is_err());
}

#[test]
fn either_name_may_match_and_both_ratings_must() {
    let game =
        |name, elo| format!("[White \"A\"][Black \"{name}\"][WhiteElo 2000][BlackElo {elo}]");
    let games = [("Łoś, Z", "2100"), ("Łoś, Z", "1999"), ("Łoś, Z", "?"), ("Kłoś, Z", "2100")];
    let tags = games.map(|(name, elo)| game(name, elo));
    let filter = Filter { min_rating: Some(2000), ..of_player("ŁOŚ") };
    assert_eq!(by_tags(filter, &tags.each_ref().map(String::as_str)), [0]);
}

#[test]
fn colour_win_and_loss_are_the_players_and_a_result_may_stand_only_in_the_moves() {
    let text = "[White \"Tal\"][Result \"1-0\"]\n\n1. e4 1-0\n\n[Black \"Tal\"][Result \"1:0\"]\n\n\
        1. e4 1-0\n\n[Black \"Tal\"]\n\n1. e4 0-1\n\n[Black \"Tal\"][Result \"*\"]\n\n1. e4 *\n";
    let chosen = |colour, results| {
        choose(&Filter { colour, results: parsed(results), ..of_player("tal") }, text).0
    };
    assert_eq!(chosen(None, &["win"]), [0, 2]);
    assert_eq!(chosen(Some(Side::Black), &["loss", "*"]), [1, 3]);
    assert_eq!(chosen(None, &["1-0"]), [0, 1]);
    assert!(Filter { results: parsed(&["win"]), ..Filter::default() }.check().is_err());
}

#[test]
fn speeds_are_lichess_s_and_a_time_control_may_leave_its_increment_out() {
    let controls =
        ["15+0", "120+1", "120+2", "300", "600+5", "40/7200:900+30", "-", "1/86400", "?"];
    let tags = controls.map(|control| format!("[TimeControl \"{control}\"]"));
    let tags = tags.each_ref().map(String::as_str);
    let by_speed =
        Speed::ALL.map(|it| by_tags(Filter { speeds: vec![it], ..Filter::default() }, &tags));
    assert_eq!(by_speed, [&[0][..], &[1], &[2, 3], &[4], &[5], &[6, 7]]);
    let time_controls = vec!["300+0".to_owned(), "120 2".to_owned()];
    assert_eq!(by_tags(Filter { time_controls, ..Filter::default() }, &tags), [2, 3]);
}

#[test]
fn an_eco_range_may_be_cut_short() {
    let tags = ["[ECO \"B19\"]", "[ECO \"B20a\"]", "[ECO \"b99\"]", "[ECO \"C00\"]", "[ECO \"B\"]"];
    let chosen = |text| by_tags(Filter { ecos: parsed(&[text]), ..Filter::default() }, &tags);
    assert_eq!(["b", "B2", "B20-99", "B9-C"].map(chosen), [&[0, 1, 2][..], &[1], &[1, 2], &[2, 3]]);
    assert!(["F00", "B200", "C00-B00", ""].iter().all(|it| it.parse::<EcoRange>().is_err()));
}

#[test]
fn values_of_one_tag_are_alternatives_and_a_missing_tag_is_unlike_any() {
    let tags =
        ["[Site \"Köln GER\"][Round \"1\"]", "[Site \"Linares\"][Round \"2\"]", "[Round \"1\"]"];
    let chosen = |texts| by_tags(Filter { tags: parsed(texts), ..Filter::default() }, &tags);
    assert_eq!(chosen(&["site~KÖLN", "Site=linares"]), [0, 1]);
    assert_eq!(chosen(&["Site~", "Round=1"]), [0]);
    assert_eq!(chosen(&["Site!~ger"]), [1, 2]);
    assert!("WhiteElo>=2000".parse::<TagCondition>().is_err());
}

#[test]
fn a_position_is_reached_in_any_order_of_moves_and_reads_back_from_its_text() {
    let text = "1. d4 Nf6 2. c4 e6 *\n\n1. c4 Nf6 2. d4 *\n\n1. d4 d5 *\n";
    let positions: Vec<Reached> = parsed(&["1. d4 Nf6 2. c4"]);
    assert_eq!(parsed::<Reached>(&[&positions[0].to_string()]), positions);
    let filter = Filter { positions, ..Filter::default() };
    assert_eq!(choose(&filter, text).0, [0, 1]);
    assert_eq!(choose(&Filter { max_plies: Some(3), ..filter }, text).0, [1]);
}

#[test]
fn a_game_that_its_tags_rule_out_is_not_read_and_one_with_a_broken_tag_is_kept() {
    let text = "[White \"A\"]\n\n1. e5 *\n\n[White \"B\"]\n[Black\n\n1. e4 *\n";
    assert_eq!(choose(&of_player("Tal"), text).0, [1]);
}

#[test]
fn a_player_who_is_not_there_gets_the_nearest_names() {
    let names =
        ["Karpov, Anatoly", "Kasparov, Garry", "Tal, Mihail", "Short, N", "Kasparov, Garry"];
    let text: String = names.map(|name| format!("[White \"{name}\"]\n\n1. e4 *\n\n")).concat();
    let notice = choose(&of_player("Gary Kasparow"), &text).1.notice.unwrap();
    let expected =
        "the input has 5. The nearest names are \"Kasparov, Garry\", \"Karpov, Anatoly\"";
    assert!(notice.contains(expected), "{notice}");
}

#[test]
fn a_sample_is_even_in_order_the_same_for_a_seed_and_counted_before_the_limit() {
    let text = "[Event \"?\"]\n\n1. e4 *\n\n".repeat(2000);
    let sample = |games, seed| Filter { sample: Some(games), seed, ..Filter::default() };
    let drawn = choose(&sample(400, 1), &text).0;
    assert!(drawn.len() == 400 && drawn.is_sorted());
    assert!((160..240).contains(&drawn.partition_point(|&index| index < 1000)));
    assert_eq!(choose(&Filter { limit: Some(3), ..sample(400, 1) }, &text).0, drawn[..3]);
    assert_ne!(choose(&sample(400, 2), &text).0, drawn);
    assert_eq!(choose(&sample(3, 7), &text).0, [111, 1033, 1397]);
    assert_eq!(choose(&sample(5000, 1), &text).0.len(), 2000);
}

#[test]
fn a_double_may_spell_its_tags_otherwise_but_another_game_may_have_the_same_moves() {
    let kept = |plies: usize, games: &[[&str; 4]]| {
        let moves = "Nf3 Nf6 Ng1 Ng8 ".repeat(plies / 4);
        let game = |[white, black, date, round]: &[&str; 4]| {
            format!(
                "[White {white:?}][Black {black:?}][Date {date:?}][Round {round:?}]\n\n{moves}*\n\n"
            )
        };
        let text: String = games.iter().map(game).collect();
        choose(&Filter { dedupe: true, ..Filter::default() }, &text).0
    };
    let games = [
        ["Korchnoi, Viktor", "Tal, Mihail", "1968.07.01", "3"],
        ["V. Kortschnoj", "TAL,M", "1968.??.??", "3.1"],
        ["Korchnoi, Viktor", "Tal, Mihail", "1968.07.01", "4"],
        ["Korchnoi, Viktor", "Spassky, Boris", "1968.07.01", "3"],
        ["Korchnoi, Viktor", "Petrosian, Tigran", "1971.07.01", "3"],
    ];
    assert_eq!(kept(20, &games), [0, 2, 3, 4]);
    assert_eq!(kept(48, &games), [0, 4]);
    assert_eq!(kept(80, &games), [0]);
}

#[test]
fn short_games_of_like_names_are_no_doubles() {
    let game = |[white, black, tags]: [&str; 3], moves| {
        format!("[White {white:?}][Black {black:?}]{tags}\n\n{moves} *\n\n")
    };
    let links = ["[Link \"https://a.example/1\"]", "[Link \"https://a.example/2\"]"];
    for (one, other, moves) in [
        (["Smith, John", "Brown", ""], ["Jones, John", "Brown", ""], "e4"),
        (["Student1", "Student2", ""], ["Student3", "Student4", ""], "e4"),
        (["Peter", "Brown", ""], ["Petrov", "Brown", ""], ""),
        (["Ann", "Bob", links[0]], ["Ann", "Bob", links[1]], "e4"),
        (["Ann", "Bob", "[Result \"1-0\"]"], ["Ann", "Bob", "[Result \"0-1\"]"], "e4"),
    ] {
        let text = [one, other, one].map(|tags| game(tags, moves)).concat();
        assert_eq!(
            choose(&Filter { dedupe: true, ..Filter::default() }, &text).0,
            [0, 1],
            "{text}"
        );
    }
}

#[test]
fn threads_find_the_same_games_in_the_same_places_whatever_stands_between_them() {
    const PARTS: [&str; 8] = [
        "[Event \"A\"]\n[White \"B\"]\n\n1. e4 e5\n2. Nf3 1-0\n\n",
        "[Event \"A\"]\r\n\r\n1. e4 e4 *\r\n\r\n",
        "[Event \"A\"]\n\n1. d4 { as in 1-0\n\n[Event \"Quoted\"] } d5 *\n\n",
        "[Event \"A\"]\n\n1. d4 { never closed 0-1\n\n",
        "[Event \"A\"]\n\n1. d4 (1. c4 *\n\n",
        "[Event \"No moves\"]\n\n",
        "Some prose.\n\n",
        "1. c4 1/2-1/2\n\n",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let part = |at| PARTS[if at == 0 { 0 } else { rng.usize(..PARTS.len()) }];
    let text: String = (0..40_000).map(part).collect();
    let [alone, shared] = [0, 2].map(|threads| {
        let streams = [(); 2].map(|()| Ok(("in".to_owned(), Box::new(text.as_bytes()) as _)));
        let mut games = Vec::new();
        let selection = Selection { threads, max_games: Some(50_000), ..Selection::default() };
        let read = selection.read_within(Bounds::NONE, &|| true, streams, |record, game| {
            games.push((
                record.mark.index,
                record.number,
                record.line,
                record.text,
                record.flaws,
                game.err(),
            ));
            ControlFlow::Continue(())
        });
        read.map(|_| games).unwrap()
    });
    assert_eq!((alone.len(), shared.len()), (50_000, 50_000));
    assert_eq!(alone.iter().zip(&shared).find(|(alone, shared)| alone != shared), None);
}
