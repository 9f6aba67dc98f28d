//! The checksum by which an identity names a file.

use std::fs::File;
use std::io;
use std::path::Path;

use crc32c::Crc32cWriter;

/// Continues `checksum` over a file, without holding it: a network has hundreds of megabytes.
pub fn append_file(checksum: u32, path: &Path) -> io::Result<u32> {
    let mut writer = Crc32cWriter::new_with_seed(io::sink(), checksum);
    io::copy(&mut File::open(path)?, &mut writer)?;
    Ok(writer.crc32c())
}
