//! Frames, which let a stored file grow by appending: a little-endian `u32` length, then that much
//! zstd with a checksum. A frame that a crash has torn is therefore known as such.

use std::fmt;
use std::io::{self, Read};

use zstd::bulk::Decompressor;

/// The largest game and its analysis come nowhere near this.
const MAX_FRAME_BYTES: u64 = 64 << 20;

pub fn pack(content: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(3)?;
    compressor.include_checksum(true)?;
    let packed = compressor.compress(content)?;
    let length = u32::try_from(packed.len()).map_err(io::Error::other)?;
    Ok([&length.to_le_bytes()[..], &packed].concat())
}

/// What a frame says that it unpacks to, given its bytes after the length.
pub(crate) fn content_size(packed: &[u8]) -> Option<u64> {
    zstd::zstd_safe::get_frame_content_size(packed).ok().flatten()
}

/// The contents of frames. One that is not whole is an error of the kind `InvalidData`.
pub struct Frames<R> {
    file: R,
    /// Making one takes longer than a small frame does.
    unpacker: Decompressor<'static>,
    whole_bytes: u64,
}

impl<R> fmt::Debug for Frames<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frames").field("whole_bytes", &self.whole_bytes).finish_non_exhaustive()
    }
}

pub(crate) fn torn() -> io::Error {
    crate::part::damaged("a stored part is damaged")
}

impl<R: Read> Frames<R> {
    pub fn new(file: R) -> Self {
        Self { file, unpacker: Decompressor::default(), whole_bytes: 0 }
    }

    /// The length of the frames that have been read without an error.
    pub fn whole_bytes(&self) -> u64 {
        self.whole_bytes
    }

    fn next_frame(&mut self) -> io::Result<Option<Vec<u8>>> {
        let length = self.read_up_to(4)?;
        if length.is_empty() {
            return Ok(None);
        }
        let length = u32::from_le_bytes(length.try_into().map_err(|_| torn())?);
        let packed = self.read_up_to(u64::from(length).min(MAX_FRAME_BYTES))?;
        let size =
            content_size(&packed).filter(|&size| size <= MAX_FRAME_BYTES).ok_or_else(torn)?;
        let content = self.unpacker.decompress(&packed, size as usize).map_err(|_| torn())?;
        self.whole_bytes += 4 + u64::from(length);
        Ok(Some(content))
    }

    fn read_up_to(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.by_ref().take(count).read_to_end(&mut bytes).map(|_| bytes)
    }
}

impl<R: Read> Iterator for Frames<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_frame().transpose()
    }
}
