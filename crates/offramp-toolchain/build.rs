//! Lists the headers and the C library's sources, so that a new one is embedded without being named anywhere.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    for dir in ["include", "libc"] {
        println!("cargo::rerun-if-changed={dir}");
        list(Path::new(dir), &mut files)?;
    }
    files.sort();
    let rows = files.iter().map(|path| {
        let name = path.strip_prefix("include").map_or(Path::new("offramp").join(path), Into::into);
        format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), '/', {path:?}))),")
    });
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("headers.rs"), format!("&[{}]", rows.collect::<String>()))
}

fn list(dir: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            list(&entry.path(), files)?;
        } else if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            files.push(entry.path());
        }
    }
    Ok(())
}
