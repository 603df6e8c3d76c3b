//! Builds `libofframp.so` for the command to embed, since `cargo install` installs only executables.
//!
//! It takes a cargo of its own. As an ordinary dependency the library would get the command's
//! features, and so hold the compiler.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    // The command recognises itself by this hash.
    println!("cargo::rustc-link-arg-bins=-Wl,--build-id=sha1");
    println!("cargo::rerun-if-changed=build.rs");

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is unset")?);
    let embedded = out.join("libofframp.so");
    if cfg!(clippy) {
        // Nothing will run. This script is compiled again for a real build.
        return Ok(fs::write(embedded, [])?);
    }
    // Beside the outer build, and shared by every variant of this script that it may make.
    let build_dir = out.ancestors().nth(3).ok_or("OUT_DIR is too short")?.join("libofframp");
    let library = build_library(&build_dir)?;
    watch_sources(&library.with_extension("d"))?;
    fs::copy(library, embedded)?;
    Ok(())
}

fn build_library(build_dir: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let (target, profile) = (env::var("TARGET")?, env::var("PROFILE")?);
    let mut cargo = Command::new(env::var_os("CARGO").ok_or("CARGO is unset")?);
    cargo.args(["rustc", "--package=offramp-capi", "--lib", "--crate-type=cdylib", "--target"]);
    cargo.arg(&target).args((profile == "release").then_some("--release"));
    cargo.args(packaged_sources()?);
    // Sharing either folder with the outer cargo would wait for its lock for ever.
    cargo.env("CARGO_TARGET_DIR", build_dir).env("CARGO_BUILD_BUILD_DIR", build_dir);
    // Its threads and signal handlers must outlive a `dlclose`. It has no soname, so that a link
    // which names it by its path records that path, and needs no -rpath.
    cargo.args(["--", "-Clink-arg=-Wl,-z,nodelete"]);
    if !cargo.stdout(io::stderr()).status()?.success() {
        return Err("offramp-capi did not build".into());
    }
    Ok(build_dir.join(target).join(profile).join("libofframp_capi.so"))
}

/// As a package, this crate has no workspace. The others then lie beside it, named by version.
fn packaged_sources() -> Result<Vec<String>, Box<dyn Error>> {
    let suffix = concat!("-", env!("CARGO_PKG_VERSION"));
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    let Some(all) = own.parent().filter(|_| own.ends_with(format!("offramp-cli{suffix}"))) else {
        return Ok(Vec::new());
    };
    let manifest = all.join(format!("offramp-capi{suffix}/Cargo.toml"));
    let mut arguments = vec![format!("--manifest-path={}", manifest.display())];
    for entry in all.read_dir()? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(suffix));
        if let Some(name) = name.filter(|name| name.starts_with("offramp")) {
            arguments.push(format!("--config=patch.crates-io.{name}.path={path:?}"));
        }
    }
    Ok(arguments)
}

/// Watches the files in cargo's Make rule for the library, and the manifests above them.
fn watch_sources(rule: &Path) -> io::Result<()> {
    let rule = fs::read_to_string(rule)?.replace("\\ ", "\0");
    let sources =
        rule.split_whitespace().skip(1).map(|name| PathBuf::from(name.replace('\0', " ")));
    for source in sources {
        let manifests =
            source.ancestors().flat_map(|dir| [dir.join("Cargo.toml"), dir.join("Cargo.lock")]);
        for file in manifests.filter(|file| file.is_file()).chain([source.clone()]) {
            println!("cargo::rerun-if-changed={}", file.display());
        }
    }
    Ok(())
}
