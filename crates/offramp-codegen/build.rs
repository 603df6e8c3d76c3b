//! Digests the compiler's source, so that a changed compiler never finds another's cached code.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

/// A published crate has no neighbours, and there its version stands for them.
const SOURCES: [&str; 3] = ["src", "../offramp-ptx/src", "../offramp-abi/src"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in SOURCES.map(Path::new).into_iter().filter(|folder| folder.exists()) {
        println!("cargo::rerun-if-changed={}", folder.display());
        digest(folder, &mut hasher)?;
    }
    let version = env!("CARGO_PKG_VERSION");
    println!("cargo::rustc-env=OFFRAMP_COMPILER_DIGEST={version}-{:016x}", hasher.finish());
    Ok(())
}

fn digest(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        std::fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries =
        path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| digest(entry, hasher))
}
