//! Reads a single file that is not packed, for commands that take one game or one table.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use plygrid_model::GameKind;
use plygrid_records::Text;

use crate::{charset, foreign, unpack};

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

/// All of [`read_text`], for the file at `path`.
pub fn read_to_string(path: impl AsRef<Path>, game: GameKind) -> io::Result<String> {
    read_text(&path.as_ref().to_string_lossy(), File::open(&path)?, game)?.collect()
}
