//! The CUDA headers, embedded from the `include` folder.

use std::path::PathBuf;

use offramp_cache::Key;

use crate::{Error, data};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// What CUDA source includes first. clang finds it by search, which makes it a system header and
/// allows any folder name; and under this name no installed toolkit can be found in its place.
pub(crate) const IMPLICIT: &str = "__offramp_implicit.h";

/// What a file includes next, if it was written for CUDA 11's `texture<>` or `surface<>`.
pub(crate) const TEXTURE_REFERENCES: &str = "offramp/texture_references.h";

/// What the output of `-E` names, for the sake of compiler caches.
pub(crate) const FOR_CACHES: &str = "offramp/for_caches.h";

/// The headers that a program for the device finds before the host's.
pub(crate) const ON_DEVICE: &str = "offramp/on_device";
/// What it includes first.
pub(crate) const VA_ARG: &str = "offramp/on_device/va_arg.h";
/// The sources of its C library, from the `libc` folder.
pub(crate) const LIBC: &str = "offramp/libc";

/// NVIDIA's internal headers that clang's wrapper includes; see `offramp/clang_wrapper.h`.
const FOR_CLANGS_WRAPPER: [&str; 14] = [
    "crt/device_double_functions.hpp",
    "crt/device_functions.hpp",
    "crt/host_runtime.h",
    "crt/math_functions.hpp",
    "device_atomic_functions.hpp",
    "host_config.h",
    "sm_20_atomic_functions.hpp",
    "sm_20_intrinsics.hpp",
    "sm_32_atomic_functions.hpp",
    "sm_60_atomic_functions.hpp",
    "sm_61_intrinsics.hpp",
    "surface_indirect_functions.h",
    "texture_fetch_functions.h",
    "texture_indirect_functions.h",
];

/// The names by which source includes them.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(name, _)| *name)
}

/// The name of their data folder.
pub fn folder_name() -> String {
    let key = FILES.iter().fold(Key::of("headers"), |key, (name, text)| key.with(name).with(text));
    data::name(data::HEADERS_PREFIX, &key)
}

/// Puts the headers where clang can read them.
pub fn unpack() -> Result<PathBuf, Error> {
    let unpacked = data::unpack(&folder_name(), |dir| {
        data::ensure(&dir.join(IMPLICIT), b"#include \"cuda_runtime.h\"\n")?;
        FOR_CLANGS_WRAPPER.iter().try_for_each(|name| data::ensure(&dir.join(name), b""))?;
        FILES.iter().try_for_each(|(name, text)| data::ensure(&dir.join(name), text))
    })?;
    Ok(unpacked.path)
}
