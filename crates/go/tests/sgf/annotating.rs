use plygrid_go::Move;
use plygrid_go::review::{Assessment, Eval, Review};
use plygrid_model::Basis;

use crate::game;

const OWN: &str = "(;SZ[9]KM[0]C[]\n;B[aa]C[mine \\]]V[3]TE[1]\n(;W[ii]XX[y])\n(;W[cc]))";

/// With Black's win rates at the start and after each move.
fn annotated(text: &str, wins: [f64; 3], evals_only: bool) -> String {
    let pv = ["E5", "pass"].map(|name| Move::from_name(name).unwrap()).to_vec();
    let assessments = wins.map(|win| Assessment {
        eval: Eval { win, lead: 10.0 * win - 5.0 },
        pv: pv.clone(),
        noise: 0.01,
        ..Assessment::default()
    });
    let mut game = game(text);
    game.annotate(
        &Review::new(game.position(), 0, &assessments, Basis::Playouts),
        "E [1]",
        evals_only,
    );
    game.to_string()
}

#[test]
fn a_review_joins_all_that_the_game_had() {
    let expected = "(;CA[UTF-8]SZ[9]KM[0]C[\n\nplygrid: Analysed with E [1\\].]
(;B[aa]C[mine \\]\n\nplygrid: Black wins 20.0%, W+3.0. Loses 30.0%: blunder. Best: E5 pass]V[3]TE[1]SBKV[20.00]PLYGRID[SBKV]
(;W[ii]XX[y]SBKV[35.00]V[-1.5]C[plygrid: Black wins 35.0%, W+1.5. Loses 15.0%: mistake. Best: E5 pass]BM[1]PLYGRID[SBKV V BM])
(;W[cc])
(;W[ee]PLYGRID[line 2]
;B[]))
(;B[ee]PLYGRID[line 2]
;W[]))
";
    let text = annotated(OWN, [0.5, 0.2, 0.35], false);
    assert_eq!(text, expected);
    assert_eq!(game(text).evals(), [(Some(0.2), Some(3.0)), (Some(0.35), Some(-1.5))]);
}

#[test]
fn a_second_review_replaces_the_first() {
    let first = annotated(OWN, [0.5, 0.2, 0.35], false);
    for (wins, evals_only) in
        [([0.5; 3], false), ([0.5, 0.2, 0.35], false), ([0.9, 0.1, 0.9], true)]
    {
        assert_eq!(annotated(&first, wins, evals_only), annotated(OWN, wins, evals_only));
    }
}

#[test]
fn a_review_passes_over_handicap_moves_and_ends_at_a_fault() {
    let text = "(;SZ[9]HA[2];B[cc]C[one];B[gg];W[aa]C[two];B[ii];W[aa]C[three];B[bb])";
    let written = annotated(text, [0.5, 0.5, 0.51], true);
    for part in [
        "Japanese rules, komi 0, handicap 2. The record cannot be followed beyond move 2.]",
        ";B[gg]\n;W[aa]C[two]SBKV[50.00]",
        ";B[ii]SBKV[51.00]V[0.1]PLYGRID[SBKV V]\n;W[aa]C[three]\n;B[bb])",
    ] {
        assert!(written.contains(part), "{part}: {written}");
    }
    let again = game(written);
    assert_eq!(again.evals(), [(Some(0.5), Some(0.0)), (Some(0.51), Some(0.1))]);
    let notes = again.commentary(|_, _, _| Some(()));
    let comments = [&notes.start].into_iter().chain(&notes.moves).map(|it| it.comment.as_deref());
    assert_eq!(comments.collect::<Vec<_>>(), [Some("one"), Some("two"), None]);
}

#[test]
fn a_line_that_the_user_has_worked_on_stays() {
    let edited = annotated(OWN, [0.5, 0.2, 0.35], false).replace(";B[]", ";B[]C[I see]");
    let again = annotated(&edited, [0.5; 3], false);
    assert!(again.contains("C[I see]") && !again.contains("B[ee]"), "{again}");
}
