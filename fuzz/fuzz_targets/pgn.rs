//! No input panics the reader, and whatever it accepts is written so that it reads back the same.

#![no_main]

use plygrid_chess::pgn::Reader;

libfuzzer_sys::fuzz_target!(|input: &str| {
    for game in Reader::new(input).flatten().filter_map(|raw| raw.parse().ok()) {
        let mut text = String::new();
        game.write(&mut text);
        let again = Reader::new(&text).flatten().next().expect("a game was written");
        let again = again.parse().unwrap_or_else(|error| panic!("{error} in {text:?}"));
        assert_eq!(again.mainline().plies(), game.mainline().plies(), "{text:?}");
    }
});
