//! A network's file: a line that names the format, the [`PARAMETERS`] in sixteen bits each, and
//! their CRC-32C. Numbers are little-endian.

use super::{INPUTS, MAX_OUTPUT_WEIGHT, Network, PARAMETERS, Row, WIDTH};

const FAMILY: &[u8] = b"plygrid network ";
const VERSION: &[u8] = b"2\n";
const BYTES: usize = FAMILY.len() + VERSION.len() + 2 * PARAMETERS + size_of::<u32>();

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum InvalidNetwork {
    #[error("it is not a network of plygrid's")]
    Foreign,
    #[error("it is another release's network, or was copied as text")]
    Version,
    #[error("it has {0} bytes, and a whole network has {BYTES}")]
    Length(usize),
    #[error("it is damaged: its checksum does not match")]
    Checksum,
    #[error("an output weight is beyond {MAX_OUTPUT_WEIGHT}")]
    Weight,
}

impl Network {
    /// The file that holds these [`PARAMETERS`].
    pub fn file(parameters: &[i16]) -> Vec<u8> {
        let body = Vec::from_iter(parameters.iter().flat_map(|weight| weight.to_le_bytes()));
        [FAMILY, VERSION, &body, &crc32c::crc32c(&body).to_le_bytes()].concat()
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self, InvalidNetwork> {
        let rest = file.strip_prefix(FAMILY).ok_or(InvalidNetwork::Foreign)?;
        let rest = rest.strip_prefix(VERSION).ok_or(InvalidNetwork::Version)?;
        let whole = rest.split_last_chunk().filter(|_| file.len() == BYTES);
        let (body, &checksum) = whole.ok_or(InvalidNetwork::Length(file.len()))?;
        let checksum = u32::from_le_bytes(checksum);
        if crc32c::crc32c(body) != checksum {
            return Err(InvalidNetwork::Checksum);
        }
        let weights = Vec::from_iter(body.as_chunks().0.iter().copied().map(i16::from_le_bytes));
        let (rows, output_biases) = weights.as_chunks::<WIDTH>();
        let (outputs, allowed) = (&rows[INPUTS + 1..], -MAX_OUTPUT_WEIGHT..=MAX_OUTPUT_WEIGHT);
        if !outputs.as_flattened().iter().all(|weight| allowed.contains(weight)) {
            return Err(InvalidNetwork::Weight);
        }
        Ok(Self {
            inputs: rows[..INPUTS].iter().copied().map(Row).collect(),
            biases: Row(rows[INPUTS]),
            outputs: std::array::from_fn(|bucket| {
                [0, 1].map(|side| Row(outputs[2 * bucket + side]))
            }),
            output_biases: std::array::from_fn(|bucket| output_biases[bucket]),
            checksum,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_foreign_cut_or_damaged_file_is_refused() {
        let whole = Network::file(&vec![1; PARAMETERS]);
        assert!(Network::from_bytes(&whole).is_ok());
        let mut holed = whole.clone();
        holed[1000..2000].fill(0);
        for (file, cause) in [
            (&b"1. e4"[..], InvalidNetwork::Foreign),
            (b"plygrid network 2\r\n", InvalidNetwork::Version),
            (&whole[..19], InvalidNetwork::Length(19)),
            (&whole[..1001], InvalidNetwork::Length(1001)),
            (&holed, InvalidNetwork::Checksum),
            (&Network::file(&vec![i16::MIN; PARAMETERS]), InvalidNetwork::Weight),
        ] {
            assert_eq!(Network::from_bytes(file).err(), Some(cause));
        }
    }
}
