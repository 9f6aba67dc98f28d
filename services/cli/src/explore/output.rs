//! Where and how a tree is written.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use plygrid_cache::Location;
use plygrid_tree::TreeFormat;

use crate::backend::BackendFlags;
use crate::exit::usage;
use crate::flags::{first_typed, one_of};
use crate::output::{Destination, Target, check_distinct};

#[derive(Debug, clap::Args)]
pub struct TreeOutputFlags {
    /// Write the tree to this file, and keep a checkpoint beside it meanwhile
    #[arg(short, long, env = "PLYGRID_OUTPUT", value_name = "TREE.json|TREE.pgn")]
    output: Option<PathBuf>,
    /// [default: by the file's extension, else pgn]
    #[arg(long, value_parser = one_of::<TreeFormat>(TreeFormat::ALL.map(TreeFormat::name)))]
    format: Option<TreeFormat>,
}

impl TreeOutputFlags {
    /// The first of these flags that the user typed.
    pub fn given(&self) -> Option<&'static str> {
        first_typed([("--output", self.output.is_some()), ("--format", self.format.is_some())])
    }

    pub fn open(&self, backend: &BackendFlags) -> anyhow::Result<TreeOutput> {
        if let (Some(output), Location::File(cache)) =
            (&self.output, backend.cache.store.location()?)
        {
            check_distinct(&[], &[("the output", output), ("the cache", &cache)])?;
        }
        TreeOutput::open(self.output.as_deref(), self.format)
    }
}

#[derive(Debug)]
pub struct TreeOutput {
    destination: Destination,
    pub format: TreeFormat,
}

impl TreeOutput {
    /// Makes sure, before any work, that the tree can be written.
    pub fn open(path: Option<&Path>, format: Option<TreeFormat>) -> anyhow::Result<Self> {
        let path = path.unwrap_or(Path::new("-"));
        let destination = Destination::open(path)?;
        if let Destination::Target(Target::Folder(_)) = destination {
            bail!("{} is a folder, and a tree is one file", path.display());
        }
        let format =
            match (format, &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase())
            {
                (Some(format), _) => format,
                (None, "" | "txt") => TreeFormat::Pgn,
                (None, name) => TreeFormat::from_name(name).ok_or_else(|| {
                    usage(format_args!("a tree is written as .json or .pgn, and not as .{name}"))
                })?,
            };
        Ok(Self { destination, format })
    }

    /// `None` for a stream.
    pub fn file(&self) -> Option<&Path> {
        if let Destination::Target(target) = &self.destination { Some(target.path()) } else { None }
    }

    pub fn write(
        self,
        write: impl FnOnce(TreeFormat, &mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        self.destination.write_with(|out| write(self.format, out))
    }
}
