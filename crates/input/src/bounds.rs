//! Bounds what reading somebody else's input can cost.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::ControlFlow;

use crate::unpack;

/// What an input may unpack to. Every layer of packing counts, and so do files that are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// For the whole input.
    pub bytes: u64,
    /// At any point, this many bytes and `ratio` times the bytes that have been read.
    pub slack_bytes: u64,
    pub ratio: u64,
    /// A zstd frame may ask for a window of two to this power.
    pub window_log: u32,
}

/// The bound that an input is beyond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Excess {
    #[error("it is over {} MiB when unpacked", .0 >> 20)]
    Size(u64),
    #[error("it unpacks to over {0} times its size; send it unpacked")]
    Ratio(u64),
    #[error("its zstd needs a window of over {} MiB; pack it once, and without --long", .0 >> 20)]
    Window(u64),
}

impl Bounds {
    /// For the user's own files on the user's own machine.
    pub const NONE: Self = Self {
        bytes: u64::MAX,
        slack_bytes: u64::MAX,
        ratio: 0,
        window_log: if usize::BITS > 32 { 31 } else { 30 },
    };

    pub(crate) fn is_none(self) -> bool {
        self == Self::NONE
    }

    /// The unpacked size of `input`, which may be only the start of a file. Unpacking alone is far
    /// quicker than reading games. It ends early once the result is no longer wanted.
    pub fn measure(self, input: &[u8], is_wanted: &dyn Fn() -> bool) -> Result<u64, Excess> {
        let meter = Meter::new(self, is_wanted);
        unpack::preview("", &mut meter.packed(input), &meter, |_, text| {
            io::copy(text, &mut io::sink()).map(|_| ControlFlow::Continue(()))
        });
        meter.excess().map_or(Ok(meter.size()), Err)
    }
}

/// Counts the bytes of an input before and after unpacking, and stops them at its bounds.
pub(crate) struct Meter<'a> {
    pub bounds: Bounds,
    is_wanted: &'a dyn Fn() -> bool,
    packed: Cell<u64>,
    unpacked: Cell<u64>,
    excess: Cell<Option<Excess>>,
    /// Reading has ended by the system's fault or at a bound, and not at damage in the file.
    pub failed: Cell<bool>,
}

impl<'a> Meter<'a> {
    pub fn new(bounds: Bounds, is_wanted: &'a dyn Fn() -> bool) -> Self {
        let (packed, unpacked, excess, failed) = Default::default();
        Self { bounds, is_wanted, packed, unpacked, excess, failed }
    }

    /// A file as it comes.
    pub fn packed<R: Read>(&self, input: R) -> Metered<'_, R> {
        Metered { input, meter: self, is_packed: true }
    }

    /// What an unpacker gives.
    pub fn unpacked<R: Read>(&self, input: R) -> Metered<'_, R> {
        Metered { input, meter: self, is_packed: false }
    }

    /// How much of the files has been read.
    pub fn consumed(&self) -> u64 {
        self.packed.get()
    }

    pub fn excess(&self) -> Option<Excess> {
        self.excess.get()
    }

    /// The first excess stands: the layers around it only pass its error on.
    pub fn refuse(&self, excess: Excess) {
        self.excess.set(self.excess().or(Some(excess)));
        self.failed.set(true);
    }

    fn size(&self) -> u64 {
        self.packed.get().max(self.unpacked.get())
    }

    fn check(&self) -> io::Result<()> {
        let Bounds { bytes, slack_bytes, ratio, .. } = self.bounds;
        if self.size() > bytes {
            self.refuse(Excess::Size(bytes));
        } else if self.size() > slack_bytes.saturating_add(ratio.saturating_mul(self.consumed())) {
            self.refuse(Excess::Ratio(ratio));
        } else if !(self.is_wanted)() {
            self.failed.set(true);
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        self.excess().map_or(Ok(()), |excess| Err(io::Error::other(excess)))
    }
}

pub(crate) struct Metered<'a, R> {
    input: R,
    meter: &'a Meter<'a>,
    is_packed: bool,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let meter = self.meter;
        let count = self.input.read(buffer).inspect_err(|error| {
            if self.is_packed && error.kind() != io::ErrorKind::Interrupted {
                meter.failed.set(true);
            }
        })?;
        let sum = if self.is_packed { &meter.packed } else { &meter.unpacked };
        sum.update(|sum| sum + count as u64);
        meter.check().map(|()| count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::{ReadError, Selection, Stream};

    const BOUNDS: Bounds = Bounds { bytes: 1 << 20, window_log: 24, ..Bounds::NONE };

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(bytes).and_then(|()| packer.finish()).unwrap()
    }

    fn bzip2(bytes: &[u8]) -> Vec<u8> {
        let mut packer = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        packer.write_all(bytes).and_then(|()| packer.finish()).unwrap()
    }

    fn zstd(bytes: &[u8], window_log: u32) -> Vec<u8> {
        let mut packer = zstd::Encoder::new(Vec::new(), 1).unwrap();
        packer.window_log(window_log).unwrap();
        packer.write_all(bytes).and_then(|()| packer.finish()).unwrap()
    }

    /// An archive of one deflated member, which is what gzip has between its header and trailer.
    fn zip(name: &str, bytes: &[u8]) -> Vec<u8> {
        let gzip = gzip(bytes);
        let (data, trailer) = gzip[10..].split_at(gzip.len() - 18);
        let (size, length) = ((data.len() as u32).to_le_bytes(), [name.len() as u8, 0, 0, 0]);
        let start = b"PK\x03\x04\x14\0\0\0\x08\0\0\0\0\0";
        let (crc, unpacked_size) = trailer.split_at(4);
        [start, crc, &size, unpacked_size, &length, name.as_bytes(), data, b"PK\x05\x06"].concat()
    }

    /// The number of games, or the excess, on which measuring and reading must agree.
    fn read(bounds: Bounds, file: &[u8]) -> Result<usize, Excess> {
        let (stream, mut games): (Stream<'_>, _) = (("in".to_owned(), Box::new(file)), 0);
        let read = Selection::default().read_within(bounds, &|| true, [Ok(stream)], |_, game| {
            games += usize::from(game.is_ok());
            ControlFlow::Continue(())
        });
        let excess = read.err().map(|error| match error {
            ReadError::Excess { excess, .. } => excess,
            other => panic!("{other}"),
        });
        assert_eq!(excess, bounds.measure(file, &|| true).err());
        excess.map_or(Ok(games), Err)
    }

    #[test]
    fn every_packing_stops_at_the_bound_on_size() {
        for (blank, expected) in [(1 << 19, Ok(1)), (1 << 20, Err(Excess::Size(1 << 20)))] {
            let text = &format!("1. e4 *{}", "\n".repeat(blank)).into_bytes();
            let nested = gzip(&zip("a.pgn.zst", &zstd(text, 20)));
            for file in [text, &gzip(text), &bzip2(text), &zip("a.pgn", text), &nested] {
                assert_eq!(read(BOUNDS, file), expected);
            }
            assert_eq!(read(BOUNDS, &zip("left-out.txt", text)), expected.map(|_| 0));
        }
    }

    #[test]
    fn an_input_may_not_grow_faster_than_the_ratio() {
        let bounds = Bounds { slack_bytes: 1000, ratio: 10, ..BOUNDS };
        let text = format!("1. e4 *{}", "\n".repeat(100_000));
        assert_eq!(read(bounds, text.as_bytes()), Ok(1));
        assert_eq!(read(bounds, &gzip(text.as_bytes())), Err(Excess::Ratio(10)));
    }

    #[test]
    fn a_large_window_is_refused_in_any_frame_and_at_any_depth() {
        let (fine, wide) = (zstd(b"1. e4 *\n\n", 24), zstd(b"1. d4 *\n\n", 25));
        assert_eq!((read(BOUNDS, &fine), read(Bounds::NONE, &wide)), (Ok(1), Ok(1)));
        for file in [&wide, &[&fine[..], &wide].concat(), &zip("a.zst", &wide)] {
            assert_eq!(read(BOUNDS, file), Err(Excess::Window(1 << 24)));
        }
        assert_eq!(read(BOUNDS, &zstd(&fine, 24)), Err(Excess::Window(1 << 23)));
    }

    #[test]
    fn unpacking_ends_when_it_is_no_longer_wanted() {
        let (file, asked) = (zstd(&vec![b'\n'; 1 << 20], 20), Cell::new(0));
        let size = Bounds::NONE.measure(&file, &|| asked.replace(asked.get() + 1) < 20);
        assert!(size.unwrap() < 1 << 19);
    }
}
