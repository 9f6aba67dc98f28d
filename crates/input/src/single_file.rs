//! Reads a single file, for commands that take one game or one table.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow::Continue;
use std::path::Path;

use plygrid_model::GameKind;
use plygrid_records::Text;

use crate::bounds::Meter;
use crate::unpack::{self, Content, Layer};
use crate::{Bounds, ReadError, Source, charset, foreign};

/// The text of the file called `name`, decoded as such a `game`'s files are. A format that plygrid
/// cannot read is an error that names it.
pub fn read_text<'a>(name: &str, input: impl Read + 'a, game: GameKind) -> io::Result<Text<'a>> {
    let (head, whole) = unpack::peek(input, unpack::HEAD_BYTES);
    if let Some(advice) = foreign::advice(name, &head) {
        return Err(io::Error::other(advice));
    }
    // These commands have no `--encoding`, to which a doubt would point.
    let mut name = Some(name.to_owned());
    let warn = move |line, _| {
        if let Some(name) = name.take() {
            tracing::warn!("{name}:{line}: not UTF-8, so it may be misread; save it as UTF-8");
        }
    };
    charset::decode(whole, game, None, warn).map_err(io::Error::other)
}

/// Hands the text of `source` to `take`, or of each file in it if it is packed.
pub fn read_packed_text(
    source: &Source,
    mut take: impl FnMut(Text<'_>) -> io::Result<()>,
) -> Result<(), ReadError> {
    let meter = Meter::new(Bounds::NONE, &|| true);
    let mut visit = |name: &str, content: Content<'_>| match content {
        Content::Text(bytes) => take(read_text(name, bytes, GameKind::Chess)?).map(Continue),
        Content::Unusable(advice) => Err(io::Error::other(advice)),
    };
    let read =
        unpack::unpack(&source.to_string(), &mut source.open()?, Layer::top(&meter), &mut visit);
    read.map(drop).map_err(|cause| source.error(cause))
}

/// All of [`read_text`], for the file at `path`.
pub fn read_to_string(path: impl AsRef<Path>, game: GameKind) -> io::Result<String> {
    read_text(&path.as_ref().to_string_lossy(), File::open(&path)?, game)?.collect()
}
