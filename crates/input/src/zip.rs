//! Reads a zip archive from front to back.
//!
//! Two documented behaviours need this reader: a zip may come on standard input, and one that is
//! cut off keeps its games up to the cut. The `zip` crate can do neither for a member whose size
//! follows its data, as in any archive that was written to a stream. It then needs the directory at
//! the archive's end, which a pipe cannot seek to and a cut archive has lost.

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;

use crate::bounds::Meter;
use crate::unpack::Flow;

const MEMBER: [u8; 4] = *b"PK\x03\x04";
const DIRECTORY: [u8; 4] = *b"PK\x01\x02";
const END: [u8; 4] = *b"PK\x05\x06";
const TRAILER: [u8; 4] = *b"PK\x07\x08";
const ENCRYPTED: u64 = 1;
const HAS_TRAILER: u64 = 1 << 3;
const ZIP64_FIELD: u64 = 1;

struct Header {
    name: String,
    method: u64,
    flags: u64,
    crc: u64,
    packed_size: u64,
    zip64: bool,
}

/// Gives `visit` each member's name with its content, and then its fault if it has one.
pub(crate) fn each_member(
    input: &mut dyn BufRead,
    meter: &Meter<'_>,
    visit: &mut dyn FnMut(&str, io::Result<&mut dyn Read>) -> Flow,
) -> Flow {
    while let Some(header) = Header::read(input)? {
        let size = header.packed_size;
        let is_sized = size > 0 || header.flags & HAS_TRAILER == 0 || header.is_bare_folder();
        let mut packed = input.take(if is_sized { size } else { u64::MAX });
        let mut crc = 0;
        let read = header.content(&mut packed, is_sized).and_then(|content| {
            let mut content = CrcReader::new(meter.unpacked(content));
            let flow = visit(&header.name, Ok(&mut content))?;
            if flow.is_continue() {
                io::copy(&mut content, &mut io::sink())?;
            }
            crc = u64::from(content.crc().sum());
            Ok(flow)
        });
        match read {
            Ok(ControlFlow::Break(())) => return read,
            // Without its size, nobody knows where the next member starts.
            Err(_) if !is_sized => return read,
            _ if !is_sized => {}
            _ => {
                io::copy(&mut packed, &mut io::sink())?;
                if packed.limit() > 0 {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
        }
        let matches = crc == header.expected_crc(input)?;
        let cause =
            read.err().or_else(|| (!matches).then(|| fault("it does not match its checksum")));
        if let Some(cause) = cause
            && visit(&header.name, Err(cause))?.is_break()
        {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// Passes over an archive's directory, and says whether another archive is joined on after it.
fn find_next_archive(input: &mut dyn BufRead, mut last_four: [u8; 4]) -> io::Result<bool> {
    let mut has_ended = false;
    for byte in input.bytes() {
        has_ended |= last_four == END;
        last_four.rotate_left(1);
        last_four[3] = byte?;
        if has_ended && last_four == MEMBER {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Header {
    /// `None` after the last member.
    fn read(input: &mut dyn BufRead) -> io::Result<Option<Self>> {
        let mut signature = [0; 4];
        input.read_exact(&mut signature)?;
        match signature {
            MEMBER => {}
            // The mark of an archive that might have been split over disks.
            TRAILER if bytes(input, 4)? == MEMBER => {}
            DIRECTORY | END if find_next_archive(input, signature)? => {}
            DIRECTORY | END => return Ok(None),
            _ => return Err(fault("a member's header is missing")),
        }
        let fixed = bytes(input, 26)?;
        let field = |at: usize, size: usize| number(&fixed[at..at + size]);
        let name = String::from_utf8_lossy(&bytes(input, field(22, 2))?).into_owned();
        let extra = bytes(input, field(24, 2))?;
        let zip64 = extra_field(&extra, ZIP64_FIELD);
        let long_size = zip64.and_then(|sizes| sizes.get(8..16)).map(number);
        let packed_size = long_size.filter(|_| field(14, 4) == u64::from(u32::MAX));
        Ok(Some(Self {
            name,
            flags: field(2, 2),
            method: field(4, 2),
            crc: field(10, 4),
            packed_size: packed_size.unwrap_or(field(14, 4)),
            zip64: zip64.is_some(),
        }))
    }

    fn is_bare_folder(&self) -> bool {
        self.method == 0 && self.name.ends_with('/')
    }

    fn content<'a>(
        &self,
        packed: &'a mut dyn BufRead,
        is_sized: bool,
    ) -> io::Result<Box<dyn Read + 'a>> {
        let unsupported = |what| Err(fault(format!("{} is {what}; unpack it first", self.name)));
        match self.method {
            _ if self.flags & ENCRYPTED != 0 => unsupported("encrypted"),
            0 if is_sized => Ok(Box::new(packed)),
            0 => unsupported("stored without its size"),
            8 => Ok(Box::new(DeflateDecoder::new(packed))),
            12 => Ok(Box::new(bzip2::bufread::BzDecoder::new(packed))),
            _ => unsupported("compressed by a rare method"),
        }
    }

    /// The header's checksum, or that of the trailer, which is then read.
    fn expected_crc(&self, input: &mut dyn BufRead) -> io::Result<u64> {
        if self.flags & HAS_TRAILER == 0 {
            return Ok(self.crc);
        }
        let first = bytes(input, 4)?;
        let crc = if first == TRAILER { bytes(input, 4)? } else { first };
        bytes(input, if self.zip64 { 16 } else { 8 })?;
        Ok(number(&crc))
    }
}

fn extra_field(mut extra: &[u8], id: u64) -> Option<&[u8]> {
    loop {
        let (head, rest) = extra.split_at_checked(4)?;
        let (data, rest) = rest.split_at_checked(number(&head[2..]) as usize)?;
        if number(&head[..2]) == id {
            return Some(data);
        }
        extra = rest;
    }
}

fn bytes(input: &mut dyn BufRead, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count as usize];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn number(little_endian: &[u8]) -> u64 {
    little_endian.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn fault(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.into())
}
