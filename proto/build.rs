//! Compiles the definitions, with protox so that nobody has to install protoc.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=plygrid");
    let files = ["analysis", "cluster", "jobs", "peer", "trees", "worker"]
        .map(|name| format!("plygrid/v1/{name}.proto"));
    let descriptors = protox::Compiler::new(["."])?
        .include_source_info(true)
        .include_imports(true)
        .open_files(files)?
        .encode_file_descriptor_set();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), descriptors)?)
}
