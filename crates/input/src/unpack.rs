//! Knows compressed files and archives by their content, and streams the texts inside them.

use std::io::{self, BufReader, Cursor, Read};
use std::ops::ControlFlow;
use std::path::Path;

use crate::bounds::{Bounds, Excess, Meter};
use crate::source::has_game_extension;
use crate::{foreign, zip};

/// Enough for a compressed file in a zip in a zip. An archive can also be made to hold itself.
const MAX_DEPTH: u32 = 4;
/// For zstd within zstd, since the windows add up. It is enough for every level up to 19.
const INNER_WINDOW_LOG: u32 = 23;
/// Up to the mark of a tar file.
pub(super) const HEAD_BYTES: u64 = 262;

/// What a file turns out to be.
pub(crate) enum Content<'a> {
    Text(&'a mut dyn Read),
    /// Not for us, with advice on what to do.
    Unusable(String),
}

pub(crate) type Flow = io::Result<ControlFlow<()>>;

/// How far inside an input a file lies.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    meter: &'a Meter<'a>,
    depth: u32,
    is_within_zstd: bool,
}

impl<'a> Layer<'a> {
    pub fn top(meter: &'a Meter<'a>) -> Self {
        Self { meter, depth: 0, is_within_zstd: false }
    }
}

enum Packing {
    Gzip,
    Bzip2,
    Zstd,
    Zip,
}

impl Packing {
    fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Self::Bzip2,
            // The second is a frame to skip, with which pzstd starts, and so Lichess's files do.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, ..] => Self::Zip,
            _ => return None,
        })
    }
}

/// Whether a file that starts with `head` is compressed, or an archive.
pub fn is_packed(head: &[u8]) -> bool {
    Packing::of(head).is_some()
}

/// Calls `visit` with the name and content of each text in `input`.
pub(crate) fn unpack(
    name: &str,
    input: &mut dyn Read,
    layer: Layer<'_>,
    visit: &mut dyn FnMut(&str, Content<'_>) -> Flow,
) -> Flow {
    let (head, mut whole) = peek(input, HEAD_BYTES);
    if let Some(advice) = advice(name, &head, layer.depth) {
        return visit(name, Content::Unusable(advice));
    }
    let (meter, inner) = (layer.meter, Layer { depth: layer.depth + 1, ..layer });
    let mut within =
        |input: &mut dyn Read, inner| unpack(name, &mut meter.unpacked(input), inner, visit);
    match Packing::of(&head) {
        Some(Packing::Gzip) => within(&mut flate2::read::MultiGzDecoder::new(whole), inner),
        Some(Packing::Bzip2) => within(&mut bzip2::read::MultiBzDecoder::new(whole), inner),
        Some(Packing::Zstd) => {
            within(&mut Zstd::new(whole, layer)?, Layer { is_within_zstd: true, ..inner })
        }
        Some(Packing::Zip) => {
            zip::each_member(&mut BufReader::new(whole), meter, &mut |member, content| {
                unpack_member(name, member, content, inner, visit)
            })
        }
        None => visit(name, Content::Text(&mut whole)),
    }
}

/// Shows `visit` each text in `input`, ahead of the real reading. That comes to any fault again and
/// reports it in its place, so nothing is reported here.
pub(crate) fn preview(
    name: &str,
    input: &mut dyn Read,
    meter: &Meter<'_>,
    mut visit: impl FnMut(&str, &mut dyn Read) -> Flow,
) {
    let _quiet = tracing::dispatcher::set_default(&tracing::Dispatch::none());
    _ = unpack(name, input, Layer::top(meter), &mut |name, content| match content {
        Content::Text(text) => visit(name, text),
        Content::Unusable(_) => Ok(ControlFlow::Continue(())),
    });
}

/// A decoder that tells the meter of a frame whose window is beyond the bounds.
struct Zstd<'a, R> {
    decoder: zstd::Decoder<'static, BufReader<R>>,
    meter: &'a Meter<'a>,
    window_log: u32,
}

impl<'a, R: Read> Zstd<'a, R> {
    fn new(input: R, Layer { meter, is_within_zstd, .. }: Layer<'a>) -> io::Result<Self> {
        let mut window_log = meter.bounds.window_log;
        if is_within_zstd && meter.bounds != Bounds::NONE {
            window_log = window_log.min(INNER_WINDOW_LOG);
        }
        let mut decoder = zstd::Decoder::new(input)?;
        decoder.window_log_max(window_log)?;
        Ok(Self { decoder, meter, window_log })
    }
}

impl<R: Read> Read for Zstd<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).inspect_err(|error| {
            // The crate passes on only the text of zstd's errors.
            if self.meter.bounds != Bounds::NONE && error.to_string().contains("too much memory") {
                self.meter.refuse(Excess::Window(1 << self.window_log));
            }
        })
    }
}

fn unpack_member(
    archive: &str,
    member: &str,
    content: io::Result<&mut dyn Read>,
    layer: Layer<'_>,
    visit: &mut dyn FnMut(&str, Content<'_>) -> Flow,
) -> Flow {
    let name = format!("{archive}/{member}");
    // macOS adds a file of attributes for each of the user's.
    if member.ends_with('/') || member.split('/').any(|name| name.starts_with("._")) {
        Ok(ControlFlow::Continue(()))
    } else if has_game_extension(Path::new(member)) || member == "-" {
        // `zip` calls what it has read from a pipe "-".
        match content {
            Ok(content) => unpack(&name, content, layer, visit),
            Err(cause) => {
                visit(&name, Content::Unusable(format!("this file is not whole: {cause}")))
            }
        }
    } else {
        tracing::warn!("leaving out {name} by its extension");
        Ok(ControlFlow::Continue(()))
    }
}

fn advice(name: &str, head: &[u8], depth: u32) -> Option<String> {
    if let Some(advice) = foreign::advice(name, head) {
        return Some(advice);
    }
    let kind = match head {
        _ if depth > MAX_DEPTH => "an archive nested too deeply",
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => "an xz file",
        [b'7', b'z', 0xbc, 0xaf, ..] => "a 7z archive",
        [b'R', b'a', b'r', b'!', 0x1a, ..] => "a RAR archive",
        _ if head.contains(&0) && head.get(257..) == Some(b"ustar") => "a tar archive",
        _ => return None,
    };
    Some(format!(
        "this is {kind}; unpack it first (gzip, zstd, bzip2 and zip are read as they are)"
    ))
}

/// The first `count` bytes of `input`, and all of it again. What was read before a fault is still
/// worth having, so the fault comes after it.
pub(crate) fn peek<R: Read>(mut input: R, count: u64) -> (Vec<u8>, impl Read) {
    let mut head = Vec::new();
    let fault = input.by_ref().take(count).read_to_end(&mut head).err();
    (head.clone(), Cursor::new(head).chain(Resumed { fault, input }))
}

/// `input`, or the fault that it has already had.
struct Resumed<R> {
    fault: Option<io::Error>,
    input: R,
}

impl<R: Read> Read for Resumed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fault.take().map_or_else(|| self.input.read(buffer), Err)
    }
}
