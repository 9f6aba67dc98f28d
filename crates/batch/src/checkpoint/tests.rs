use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use plygrid_api::{BatchSettings, GameReview};
use plygrid_input::{Bounds, Input, Selection, Source};
use plygrid_model::{EngineId, Limit};
use plygrid_output::Sink;
use plygrid_records::part::{PartReader, StoredGame};
use plygrid_records::{ExistingEvals, Flaw, GameOutcome, Mark, Record};
use tempfile::TempDir;

use super::{Checkpoint, part_path};
use crate::BatchRequest;

fn request() -> BatchRequest {
    let input = Input::new(vec![Source::Stdin], Default::default());
    BatchRequest {
        input,
        settings: BatchSettings::default(),
        existing_evals: ExistingEvals::Replace,
    }
}

/// Goes on from whatever is there up to `games` games, and returns how many were there.
fn fill(output: &Path, games: u64) -> (Checkpoint, u64) {
    let mut checkpoint = Checkpoint::open(output).unwrap();
    let mut request = request();
    let found = checkpoint.begin(&mut request, &EngineId::new("engine"), false).unwrap();
    assert_eq!(request.input.selection.after.map_or(0, |mark| mark.index + 1), found);
    for index in found..games {
        let (mark, text) = (Mark { index, digest: 0 }, format!("game {index}"));
        let record =
            Record { mark, file: "f".into(), number: 1, line: 1, text, ..Record::default() };
        checkpoint
            .put(&record, GameOutcome::Rejected(Flaw { line: 1, message: "bad".into() }))
            .unwrap();
    }
    checkpoint.append_all_but(0).unwrap();
    (checkpoint, found)
}

#[test]
fn whatever_is_torn_or_damaged_is_done_again_and_nothing_twice() {
    let (folder, mut rng) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(1));
    let output = folder.path().join("out");
    drop(fill(&output, 2100));
    for round in 0..12 {
        let part = part_path(&folder.path().join("out.checkpoint"), rng.u64(..3));
        let mut bytes = fs::read(&part).unwrap();
        let at = rng.usize(..bytes.len());
        match round % 3 {
            0 => bytes.truncate(at),
            1 => bytes[at..].fill(0),
            _ => bytes[at] ^= 0x55,
        }
        fs::write(&part, bytes).unwrap();
        let ((mut checkpoint, found), mut indices) = (fill(&output, 2100), Vec::new());
        checkpoint
            .replay(|record, _| {
                indices.push(record.mark.index);
                Ok(())
            })
            .unwrap();
        assert!(found < 2100 && indices.into_iter().eq(0..2100), "round {round}");
    }
}

#[test]
fn other_settings_are_refused_by_name_unless_the_run_starts_afresh() {
    let folder = TempDir::new().unwrap();
    let output = folder.path().join("out");
    drop(fill(&output, 3));
    let mut other = request();
    other.settings.limit = Limit::depth(5);
    let mut checkpoint = Checkpoint::open(&output).unwrap();
    let refusal =
        checkpoint.begin(&mut other, &EngineId::new("engine"), false).unwrap_err().to_string();
    assert!(
        refusal.ends_with("the limit was \"100000 nodes\" and is now \"depth 5\""),
        "{refusal}"
    );
    assert_eq!(checkpoint.begin(&mut other, &EngineId::new("engine"), true).unwrap(), 0);
    drop(checkpoint);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_second_run_for_the_same_output_is_refused() {
    let folder = TempDir::new().unwrap();
    let _first = fill(&folder.path().join("out"), 1);
    assert!(Checkpoint::open(&folder.path().join("out")).is_err());
}

#[test]
fn format_1_stays_readable() {
    let message = b"\x0a\x2f\x08\x07\x15\x01\x02\x03\x04\x1a\x01f\x20\x02\x28\x09\x32\x071. e4 *\
                    \x3a\x16\x12\x14\x0a\x02e4\x12\x04e2e4\x22\x02\x08\x1e\x2a\x02\x08\x3c\x1a\x00";
    let packed = zstd::bulk::compress(message, 1).unwrap();
    let part = [&(packed.len() as u32).to_le_bytes(), packed.as_slice()].concat();
    let (record, outcome) =
        PartReader::new(part.as_slice()).next().unwrap().unwrap().restore().unwrap();
    assert_eq!(record.mark, Mark { index: 7, digest: 0x0403_0201 });
    assert_eq!(record.place(record.line).to_string(), "f:9: game 2");
    let GameOutcome::Analysed(mut game, _) = outcome else { panic!("{outcome:?}") };
    let Some(GameReview::Chess(review)) = game.take_review() else { panic!("{game:?}") };
    assert_eq!(review.moves[0].eval.unwrap().to_string(), "0.30");
}

#[test]
fn a_checkpoint_without_a_reader_version_goes_on_reading_and_choosing_as_it_did() {
    let folder = TempDir::new().unwrap();
    let (output, manifest) =
        (folder.path().join("out"), folder.path().join("out.checkpoint/manifest.json"));
    drop(fill(&output, 1));
    let chosen = || {
        let mut request = request();
        Checkpoint::open(&output)
            .unwrap()
            .begin(&mut request, &EngineId::new("engine"), false)
            .unwrap();
        let mut selection = Selection { after: None, ..request.input.selection };
        selection.filter.players.push("tal".to_owned());
        let text = "[White \"Rozentalis\"] 1. e4 *\n\n[White \"Other\"] 1. e4 e4 *\n\n\
            [White \"Tal\"]\n[Result \"0-0\"] 1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 0-0";
        let mut plies = Vec::new();
        let read = selection.read_within(
            Bounds::NONE,
            &|| true,
            [Ok(("in".to_owned(), Box::new(text.as_bytes()) as _))],
            |record, game| {
                let restored =
                    game.map(|game| StoredGame::waiting(&record, game).restore().unwrap().1);
                plies.push(if let Ok(GameOutcome::Kept(game)) = restored {
                    Some(game.ply_count())
                } else {
                    None
                });
                ControlFlow::Continue(())
            },
        );
        read.map(|_| plies).unwrap()
    };
    assert_eq!(chosen(), [Some(6)]);
    let mut json: serde_json::Value =
        serde_json::from_slice(&fs::read(&manifest).unwrap()).unwrap();
    json.as_object_mut().unwrap().remove("reader_version").unwrap();
    fs::write(&manifest, json.to_string()).unwrap();
    assert_eq!(chosen(), [Some(1), None, Some(7)]);
}
