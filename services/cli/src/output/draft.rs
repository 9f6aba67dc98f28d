//! A file that is written beside its place, and appears there only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::publish::replace_file;

/// Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct Draft {
    file: File,
    staged: PathBuf,
    place: PathBuf,
}

impl Draft {
    pub fn new(place: &Path) -> io::Result<Self> {
        let staged = place.with_added_extension(format!("partial-{:08x}", fastrand::u32(..)));
        Ok(Self { file: File::create_new(&staged)?, staged, place: place.to_owned() })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    pub fn publish(self) -> io::Result<()> {
        replace_file(&self.staged, &self.place)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // After `publish` there is nothing to remove.
        let _ = fs::remove_file(&self.staged);
    }
}
