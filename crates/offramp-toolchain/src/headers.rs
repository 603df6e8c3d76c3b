//! The CUDA headers, embedded from the `include` folder.

use std::path::PathBuf;

use offramp_cache::Key;

use crate::{Error, data};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// Puts the headers where clang can read them.
pub(crate) fn unpack() -> Result<PathBuf, Error> {
    let key = FILES.iter().fold(Key::of("headers"), |key, (name, text)| key.with(name).with(text));
    data::unpack(&format!("include-{}", &key.to_string()[..16]), |dir| {
        FILES.iter().try_for_each(|(name, text)| data::ensure(&dir.join(name), text))
    })
}
