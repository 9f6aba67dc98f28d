//! The web page and the report, embedded in the binary.
//!
//! The files under `assets/` are served as they are written: there is no build step. A debug
//! build reads them from the source tree, so that a change shows on reloading.
//!
//! In `assets/js`, each view has a folder: `position`, `review`, `cluster`, `report` and `player`. They share
//! `board` (a board and what stands around it), `coordinator` (its API, and what a token may ask of
//! it) and `ui` (elements that know no game).

pub mod report;

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

#[derive(rust_embed::Embed)]
#[folder = "assets"]
struct Assets;

/// One of the page's files.
#[derive(Debug)]
pub struct Asset {
    pub bytes: Cow<'static, [u8]>,
    pub media_type: String,
    /// It changes when the bytes do.
    pub digest: String,
}

impl Asset {
    /// `path` is within `assets/`, such as `index.html` or `js/main.js`.
    pub fn find(path: &str) -> Option<Self> {
        let file = Assets::get(path)?;
        Some(Self {
            media_type: file.metadata.mimetype().to_owned(),
            digest: BASE64_URL_SAFE_NO_PAD.encode(file.metadata.sha256_hash()),
            bytes: file.data,
        })
    }
}
