//! The network's arithmetic, with weights that no training changes.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use plygrid_go::features::Features;
use plygrid_go::{Policy, Position, Rules, Setup};
use plygrid_go_engine::network::row::{CHANNELS, Row};
use plygrid_go_engine::network::weights::Weights;
use plygrid_go_engine::network::winograd::{Filter, Tiling};
use plygrid_go_engine::network::{Network, Workspace};
use plygrid_search::Rng;

fn random_rows(count: usize, seed: u64) -> Vec<Row> {
    let mut rng = Rng::from_words([seed]);
    (0..count).map(|_| Row::from_fn(|_| (rng.below(2001) as f32 - 1000.0) / 12_000.0)).collect()
}

fn random_network() -> Network {
    Network::new(Weights(random_rows(Weights::zero(3).0.len(), 0)))
}

fn board(size: u32) -> Features {
    let mut position = Position::new(Setup::new(size, Rules::Japanese)).unwrap();
    position.replay_steps(&["C3", "C4", "D4", "D3", "B4", "C2"]).unwrap();
    position.state(Policy::Shapes).features()
}

#[test]
fn winograds_convolution_is_the_plain_one_on_every_size() {
    let taps = random_rows(9 * CHANNELS, 1);
    let (filter, mut tiling) = (Filter::new(&taps), Tiling::default());
    for size in Setup::SIZES.map(|size| size as usize) {
        let (input, mut output) = (random_rows(size * size, 2), vec![Row::ZERO; size * size]);
        tiling.cover([size].into_iter());
        tiling.convolve(&input, &filter, &mut output);
        for (point, found) in output.into_iter().enumerate() {
            let mut plain = Row::ZERO;
            for (tap, matrix) in taps.chunks(CHANNELS).enumerate() {
                let [y, x] = [point / size + tap / 3, point % size + tap % 3];
                if (1..=size).contains(&y) && (1..=size).contains(&x) {
                    let values = input[(y - 1) * size + x - 1].values();
                    matrix.iter().zip(values).for_each(|(&row, value)| plain += row * value);
                }
            }
            assert!((found - plain).values().all(|off| off.abs() < 1e-5), "{size}: {point}");
        }
    }
}

#[test]
fn a_board_is_judged_alike_in_any_batch() {
    let (network, mut space) = (random_network(), Workspace::default());
    let boards = [9, 19, 5, 13].map(board);
    let together = network.judge(&boards, &mut space);
    for (board, expected) in boards.chunks(1).zip(together) {
        assert_eq!(network.judge(board, &mut space), [expected]);
    }
}

/// `scripts/test-arm` runs this on other instructions.
#[test]
fn every_processor_computes_these_bits() {
    let judged = random_network().judge(&[board(19)], &mut Workspace::default()).remove(0);
    let numbers = [&judged.policy[..], &judged.ownership, &[judged.lead, judged.win]].concat();
    let digest = Rng::from_words(numbers.iter().map(|number| number.to_bits().into())).word();
    assert_eq!(digest, 10_099_052_346_245_777_854);
}

#[test]
fn weights_survive_their_file_and_a_cut_file_is_refused() {
    let weights = random_network().weights().clone();
    let file = weights.to_bytes();
    assert_eq!(Weights::from_bytes(&file), Some(weights));
    assert_eq!(Weights::from_bytes(&file[4..]), None);
    assert!(Network::builtin().weights().to_bytes().len() < 2_000_000);
}
