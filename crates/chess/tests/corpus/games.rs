//! Real databases keep what they had, as another reader counts it.

use std::convert::Infallible;
use std::ops::ControlFlow::{self, Continue};

use pgn_reader::{Nag, RawComment, RawTag, SanPlus, Skip, Visitor};

use crate::invent::annotated;
use crate::{games, read};

/// What pgn-reader finds in a file.
#[derive(Debug, Default, PartialEq)]
struct Contents {
    moves: Vec<pgn_reader::shakmaty::san::San>,
    comments: Vec<String>,
    variations: usize,
    nags: Vec<Nag>,
    tags: Vec<Vec<u8>>,
}

type Flow<T = ()> = ControlFlow<Option<Infallible>, T>;

impl Visitor for Contents {
    type Tags = ();
    type Movetext = ();
    type Output = Option<Infallible>;

    fn begin_tags(&mut self) -> Flow {
        Continue(())
    }

    fn tag(&mut self, (): &mut (), name: &[u8], value: RawTag<'_>) -> Flow {
        self.tags.push([name, &value.decode()].concat());
        Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> Flow {
        Continue(())
    }

    fn san(&mut self, (): &mut (), san: SanPlus) -> Flow {
        self.moves.push(san.san);
        Continue(())
    }

    fn nag(&mut self, (): &mut (), nag: Nag) -> Flow {
        self.nags.push(nag);
        Continue(())
    }

    fn comment(&mut self, (): &mut (), comment: RawComment<'_>) -> Flow {
        let text = String::from_utf8_lossy(comment.as_bytes());
        self.comments.push(text.split_whitespace().collect::<Vec<_>>().join(" "));
        Continue(())
    }

    fn begin_variation(&mut self, (): &mut ()) -> Flow<Skip> {
        self.variations += 1;
        Continue(Skip(false))
    }

    fn end_game(&mut self, (): ()) -> Self::Output {
        None
    }
}

fn contents(pgn: &[u8]) -> Contents {
    let mut contents = Contents::default();
    // Otherwise a long comment arrives in pieces.
    let reader = pgn_reader::Reader::build(pgn).set_supported_comment_length(1 << 16);
    reader.finish().visit_all_games(&mut contents).unwrap();
    contents
}

/// The file after an analysis full of verdicts and then one without any.
fn analysed_twice(file: &[u8]) -> String {
    let first: String = games(file).iter().map(|game| annotated(game, 1)).collect();
    let mut out = String::new();
    for mut game in games(first.as_bytes()) {
        game.annotate(&Default::default(), "none", "none");
        game.write(&mut out);
    }
    out
}

#[test]
fn world_championships_keep_their_comments_variations_and_nags() {
    let file = read("games/world-championships.pgn");
    let (before, mut after) = (contents(&file), contents(analysed_twice(&file).as_bytes()));
    // The file has 3,853 opening parentheses outside comments, but four of them are in tags.
    assert_eq!(before.variations, 3849);
    assert_eq!((after.comments.len(), after.variations, after.nags.len()), (6850, 3849, 8383));
    after.tags.retain(|tag| !tag.starts_with(b"Analysis"));
    assert!(after.tags == before.tags && after.nags == before.nags);
    assert_eq!(after.moves.len(), before.moves.len());
    for (after, before) in after.comments.iter().zip(&before.comments) {
        assert_eq!(after, before);
    }
}

#[test]
fn lichess_annotations_go_and_its_clocks_stay() {
    for name in ["lichess/analysed-100.pgn", "games/lichess-2025-05.pgn"] {
        let file = read(name);
        let (before, out) = (contents(&file), analysed_twice(&file));
        let after = contents(out.as_bytes());
        assert!(!before.nags.is_empty());
        assert_eq!((after.nags.len(), after.variations), (0, 0), "{name}");
        assert!(!out.contains("%eval") && !out.contains('→'), "{name}");
        let clocks = |contents: &Contents| contents.comments.concat().matches("[%clk").count();
        assert_eq!(clocks(&after), clocks(&before));
    }
}

#[test]
fn databases_read_whole_and_an_earlier_analysis_leaves_no_trace() {
    for (name, count, plies) in [
        ("games/twic1389.pgn", 3393, 295_349),
        ("games/carlsen.pgn", 2100, 189_141),
        ("games/lichess-2025-05.pgn", 438, 28_538),
        ("games/world-championships.pgn", 580, 49_364),
        ("games/chess960.pgn", 5, 319),
        ("lichess/analysed-100.pgn", 100, 7885),
    ] {
        let all = games(&read(name));
        let total = all.iter().map(|game| game.mainline().plies().len()).sum();
        assert_eq!((all.len(), total), (count, plies), "{name}");
        for game in all.iter().take(600) {
            let analysed = games(annotated(game, 1).as_bytes());
            assert_eq!(annotated(&analysed[0], 2), annotated(game, 2), "{name}");
        }
    }
}
