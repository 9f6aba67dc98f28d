//! Checks every kernel against the definition, with the trained weights and with wild ones.

use shakmaty::{CastlingMode, Position};

use super::*;
use crate::board::tests::random_positions;

/// From nothing, in wide integers that wrap only where the kernels' do.
fn by_definition(network: &Network, position: &Chess) -> i32 {
    let (board, us) = (position.board(), position.turn());
    let (bucket, mut squares) = (bucket(board.occupied().count()), 0_i64);
    for (viewer, weights) in [us, !us].into_iter().zip(&network.outputs[bucket]) {
        let king = board.king_of(viewer).unwrap();
        let rows: Vec<_> = board
            .iter()
            .map(|(at, piece)| &network.inputs[input(viewer, king, piece, at)])
            .collect();
        for (lane, &weight) in weights.0.iter().enumerate() {
            let sum: i64 = rows
                .iter()
                .copied()
                .chain([&network.biases])
                .map(|row| i64::from(row.0[lane]))
                .sum();
            squares += i64::from((sum as i16).clamp(0, 255)).pow(2) * i64::from(weight);
        }
    }
    let bias = i64::from(network.output_biases[bucket]) * 255 * 255;
    ((i64::from(squares as i32) + bias) * 200 / (255 * 255 * 128)) as i32
}

fn wild_network(rng: &mut fastrand::Rng) -> Network {
    let weight = |index: usize| match index {
        _ if index >= (INPUTS + 1) * WIDTH => rng.i16(-MAX_OUTPUT_WEIGHT..=MAX_OUTPUT_WEIGHT),
        _ => rng.i16(..) >> (index % 16),
    };
    let weights = Vec::from_iter((0..PARAMETERS).map(weight));
    let rows = Vec::from_iter(weights.as_chunks().0.iter().copied().map(Row));
    // No file may have such weights.
    Network {
        inputs: rows[..INPUTS].into(),
        biases: rows[INPUTS],
        outputs: std::array::from_fn(|it| [1, 2].map(|side| rows[INPUTS + 2 * it + side])),
        output_biases: *weights.last_chunk().unwrap(),
        checksum: 0,
    }
}

#[test]
fn every_kernel_follows_any_line_to_the_defined_values() {
    let mut rng = fastrand::Rng::with_seed(1);
    for network in [&*Network::embedded(), &wild_network(&mut rng)] {
        for start in random_positions().into_iter().step_by(23) {
            // Some plies are null moves, and most are never evaluated.
            let (mut position, mut board) = (start.clone(), Board::new(&start));
            let mut stacks: Vec<_> =
                Kernel::available().map(|kernel| (kernel, Stack::new(12))).collect();
            for ply in 1..=12 {
                let moves = position.legal_moves();
                let special =
                    moves.iter().find(|m| m.is_castle() || m.is_en_passant() || m.is_promotion());
                let Some(&m) = special.filter(|_| rng.bool()).or(rng.choice(&moves)) else { break };
                let passed = position.clone().swap_turn().ok().filter(|_| rng.u8(..8) == 0);
                let ours = crate::board::Move::from_shakmaty(m).filter(|_| passed.is_none());
                stacks.iter_mut().for_each(|(_, stack)| stack.record(ply, &board, ours));
                position = passed.unwrap_or_else(|| position.play(m).unwrap());
                board = Board::new(&position);
                if rng.bool() {
                    let expected = by_definition(network, &position);
                    for (kernel, stack) in &mut stacks {
                        assert_eq!(
                            kernel.evaluate(network, stack, &board, ply),
                            expected,
                            "{kernel:?}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn neither_the_colours_nor_the_wings_matter() {
    let value = |position: &Chess| Network::embedded().evaluate(position);
    for position in random_positions().into_iter().step_by(97) {
        let mut setup = position.to_setup(shakmaty::EnPassantMode::Legal).into_mirrored();
        setup.board.flip_horizontal();
        (setup.castling_rights, setup.ep_square) = (shakmaty::Bitboard::EMPTY, None);
        if let Ok(turned) = setup.position(CastlingMode::Chess960) {
            assert_eq!(value(&turned), value(&position));
        }
    }
}

#[test]
fn a_walk_gives_each_positions_own_value_every_time() {
    let (network, mut position) = (Network::embedded(), Chess::default());
    let (mut moves, mut expected) = (Vec::new(), vec![network.evaluate(&position)]);
    for _ in 0..9 {
        moves.push(position.legal_moves()[0]);
        position.play_unchecked(moves[moves.len() - 1]);
        expected.push(network.evaluate(&position));
    }
    let mut walk = Walk::new(&Chess::default(), &moves);
    for kernel in Kernel::available() {
        assert_eq!(Vec::from_iter(walk.values(&network, kernel)), expected);
    }
}
