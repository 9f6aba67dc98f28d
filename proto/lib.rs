//! The protobuf definitions of the plygrid API. Programs want `plygrid-api`, which is generated
//! from them.
//!
//! This folder is a crate because a package can hold only the files below its own manifest.

/// The definitions and their comments, as an encoded `FileDescriptorSet`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
