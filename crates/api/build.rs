//! Generates the gRPC code.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use plygrid_proto::DESCRIPTORS;
use prost::Message;
use tonic_prost_build::FileDescriptorSet;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), DESCRIPTORS)?;
    Ok(tonic_prost_build::configure().compile_fds(FileDescriptorSet::decode(DESCRIPTORS)?)?)
}
