//! The folders that plygrid writes, which a later run must not take for its input.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Format, Table};

/// The file that describes an output's parts, and by which a folder is known to be an output.
pub const MANIFEST: &str = "plygrid.json";
/// Added to an output's name, it names the folder of its checkpoint.
pub const CHECKPOINT_SUFFIX: &str = ".checkpoint";

/// The files in `folder` that have the very names of parts, as paths within it.
pub fn parts_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut parts = Vec::new();
    for within in ["", Table::Moves.name(), Table::Games.name(), Table::Rejects.name()] {
        if folder.join(within).is_dir() {
            for entry in fs::read_dir(folder.join(within))? {
                parts.push(Path::new(within).join(entry?.file_name()));
            }
        }
    }
    parts.retain(|path| is_part(path) && folder.join(path).is_file());
    Ok(parts)
}

fn is_part(path: &Path) -> bool {
    let number = || path.file_stem()?.to_str()?.strip_prefix("part-")?.parse().ok();
    let format = || Format::from_name(path.extension()?.to_str()?)?.check_in_parts().ok();
    number().zip(format()).is_some_and(|(number, format)| {
        format.tables().iter().any(|&table| path == Path::new(&format.part_path(table, number)))
    })
}
