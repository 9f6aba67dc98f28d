//! A network's file: a line that names the format, the [`PARAMETERS`] in sixteen bits each, and
//! their CRC-32C. Numbers are little-endian.

use shakmaty::Chess;

use super::{
    BUCKETS, INPUT_ONE, INPUTS, MAX_INPUT_WEIGHT, MAX_OUTPUT_WEIGHT, Network, PARAMETERS,
    PLACEMENTS, Row, WIDTH, ZONES,
};

const FAMILY: &[u8] = b"plygrid network ";
/// The one that is written comes first.
const FORMATS: [Format; 2] = [
    Format { version: b"3\n", zones: ZONES, width: WIDTH },
    Format { version: b"2\n", zones: 1, width: 256 },
];
/// One output's weights of either sign may add up to so much, or its sum could pass 32 bits.
const MAX_OUTPUT_SUM: i32 = i32::MAX / (INPUT_ONE as i32).pow(2);
/// In centipawns. Even a network that has learnt nothing finds the start position more level.
const MAX_FIRST_MOVE: i32 = 1000;

/// A smaller network is one whose zones are alike, and whose other sums have no weights.
struct Format {
    version: &'static [u8],
    zones: usize,
    width: usize,
}

impl Format {
    fn bytes(&self) -> usize {
        let parameters = (self.zones * PLACEMENTS + 1 + 2 * BUCKETS) * self.width + BUCKETS;
        FAMILY.len() + self.version.len() + 2 * parameters + size_of::<u32>()
    }
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum InvalidNetwork {
    #[error("it is not a network of plygrid's")]
    Foreign,
    #[error("it is another release's network, or was copied as text")]
    Version,
    #[error("it has {found} bytes, and a whole network has {whole}")]
    Length { found: usize, whole: usize },
    #[error("it is damaged: its checksum does not match")]
    Checksum,
    #[error("an input weight is beyond {MAX_INPUT_WEIGHT}")]
    InputWeight,
    #[error("an output weight is beyond {MAX_OUTPUT_WEIGHT}")]
    OutputWeight,
    #[error("an output's weights add up to more than {MAX_OUTPUT_SUM}")]
    OutputSum,
    #[error("its weights are absurd: it scores the start position as {0} centipawns")]
    Absurd(i32),
}

impl Network {
    /// The file that holds these [`PARAMETERS`].
    pub fn file(parameters: &[i16]) -> Vec<u8> {
        assert_eq!(parameters.len(), PARAMETERS);
        encode(&FORMATS[0], parameters)
    }

    /// In the order of a file that is written today.
    pub fn parameters(&self) -> Vec<i16> {
        let rows = self.inputs.iter().chain([&self.biases]).chain(self.outputs.as_flattened());
        rows.flat_map(|row| row.0).chain(self.output_biases).collect()
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self, InvalidNetwork> {
        let rest = file.strip_prefix(FAMILY).ok_or(InvalidNetwork::Foreign)?;
        let known = FORMATS.iter().find_map(|it| Some((it, rest.strip_prefix(it.version)?)));
        let (format, rest) = known.ok_or(InvalidNetwork::Version)?;
        let (found, whole) = (file.len(), format.bytes());
        let parts = rest.split_last_chunk().filter(|_| found == whole);
        let (body, &checksum) = parts.ok_or(InvalidNetwork::Length { found, whole })?;
        let checksum = u32::from_le_bytes(checksum);
        if crc32c::crc32c(body) != checksum {
            return Err(InvalidNetwork::Checksum);
        }
        let network = Self::decode(format, body, checksum);
        network.check_weights()?;
        Ok(network)
    }

    fn decode(format: &Format, body: &[u8], checksum: u32) -> Self {
        let row = |index: usize| {
            let mut row = Row([0; WIDTH]);
            let weights = body[2 * index * format.width..].as_chunks().0.iter().take(format.width);
            row.0.iter_mut().zip(weights).for_each(|(to, &from)| *to = i16::from_le_bytes(from));
            row
        };
        let inputs = format.zones * PLACEMENTS;
        let output_biases = row(inputs + 1 + 2 * BUCKETS);
        Self {
            inputs: (0..INPUTS).map(|input| row(input % inputs)).collect(),
            biases: row(inputs),
            outputs: std::array::from_fn(|it| [1, 2].map(|side| row(inputs + 2 * it + side))),
            output_biases: std::array::from_fn(|bucket| output_biases.0[bucket]),
            checksum,
        }
    }

    fn check_weights(&self) -> Result<(), InvalidNetwork> {
        let is_within = |rows: &[Row], most: i16| {
            let largest = |row: &Row| row.0.iter().fold(0, |a, b| b.unsigned_abs().max(a));
            rows.iter().all(|row| largest(row) <= most.unsigned_abs())
        };
        let may_overflow = |rows: &[Row; 2]| {
            let weights = || rows.iter().flat_map(|row| row.0).map(i32::from);
            let sum = |sign: i32| weights().map(|weight| (sign * weight).max(0)).sum::<i32>();
            sum(1).max(sum(-1)) > MAX_OUTPUT_SUM
        };
        if !is_within(&self.inputs, MAX_INPUT_WEIGHT)
            || !is_within(&[self.biases], MAX_INPUT_WEIGHT)
        {
            return Err(InvalidNetwork::InputWeight);
        }
        if !is_within(self.outputs.as_flattened(), MAX_OUTPUT_WEIGHT) {
            return Err(InvalidNetwork::OutputWeight);
        }
        if self.outputs.iter().any(may_overflow) {
            return Err(InvalidNetwork::OutputSum);
        }
        let start = self.evaluate(&Chess::default());
        if start.abs() > MAX_FIRST_MOVE { Err(InvalidNetwork::Absurd(start)) } else { Ok(()) }
    }
}

fn encode(format: &Format, parameters: &[i16]) -> Vec<u8> {
    let body = Vec::from_iter(parameters.iter().flat_map(|weight| weight.to_le_bytes()));
    [FAMILY, format.version, &body, &crc32c::crc32c(&body).to_le_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use shakmaty::{CastlingMode, fen::Fen};

    use super::*;

    /// All input weights and their biases are `input`, and so on.
    fn uniform(input: i16, output: i16, output_bias: i16) -> Vec<u8> {
        let mut parameters = vec![input; (INPUTS + 1) * WIDTH];
        parameters.resize(PARAMETERS - BUCKETS, output);
        parameters.resize(PARAMETERS, output_bias);
        Network::file(&parameters)
    }

    #[test]
    fn a_foreign_cut_or_damaged_file_is_refused() {
        let file = uniform(1, 1, 1);
        assert!(Network::from_bytes(&file).is_ok() && file.len() < 4_000_000);
        let (mut holed, whole) = (file.clone(), file.len());
        holed[1000..2000].fill(0);
        for (file, cause) in [
            (&b"1. e4"[..], InvalidNetwork::Foreign),
            (b"plygrid network 3\r\n", InvalidNetwork::Version),
            (&file[..19], InvalidNetwork::Length { found: 19, whole }),
            (&file[..1001], InvalidNetwork::Length { found: 1001, whole }),
            (&holed, InvalidNetwork::Checksum),
        ] {
            assert_eq!(Network::from_bytes(file).err(), Some(cause));
        }
    }

    #[test]
    fn absurd_weights_are_refused() {
        for (file, cause) in [
            (uniform(i16::MIN, 0, 0), InvalidNetwork::InputWeight),
            (uniform(1, i16::MIN, 0), InvalidNetwork::OutputWeight),
            (uniform(0, -33, 0), InvalidNetwork::OutputSum),
            (uniform(255, 1, 0), InvalidNetwork::Absurd(1600)),
            (uniform(0, 0, -32_000), InvalidNetwork::Absurd(-50_000)),
        ] {
            assert_eq!(Network::from_bytes(&file).err(), Some(cause));
        }
    }

    /// The values are those that release 53f9d60 computes.
    #[test]
    fn a_file_of_format_2_keeps_its_values() {
        let weight = |index: usize| (index * index / 7 % 61) as i16 - 30;
        let file = encode(&FORMATS[1], &Vec::from_iter((0..785 * 256 + 8).map(weight)));
        let network = Network::from_bytes(&file).unwrap();
        let value = |fen: &str| {
            let position = fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard);
            network.evaluate(&position.unwrap())
        };
        let fens = [
            "1k1r4/pp1b1R2/3q2pp/4p3/2B5/4Q3/PPP2B2/5K2 b - -",
            "8/1K3p2/8/3k4/5P2/8/1r4R1/8 w - -",
        ];
        assert_eq!(fens.map(value), [44, 21]);
    }
}
