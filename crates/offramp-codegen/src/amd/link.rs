//! Links an object into the shared library that AMD's loader wants.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const LINKERS: [&str; 2] = ["ld.lld-22", "ld.lld"];

/// Its usual name, and its file. A bundle has it beside the compiler.
pub fn find_linker() -> Option<(&'static str, PathBuf)> {
    let beside = std::env::current_exe().ok().map(|own| own.with_file_name(LINKERS[1]));
    let on_path = || LINKERS.iter().find_map(|name| which::which(name).ok());
    Some((LINKERS[1], beside.filter(|file| file.is_file()).or_else(on_path)?))
}

pub fn link(object: &[u8]) -> Result<Vec<u8>, String> {
    let (name, linker) = find_linker().ok_or(
        "code for an AMD GPU needs ld.lld 22 on PATH. On Debian, run `sudo apt install lld-22`",
    )?;
    let mut command = Command::new(linker);
    command.args(["-shared", "--no-undefined", "--threads=1", "/dev/stdin", "-o", "-"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = command.spawn().and_then(|mut child| {
        // It reads all before it writes. If it stops reading, its status says why.
        let _ = child.stdin.take().map(|mut input| input.write_all(object));
        child.wait_with_output()
    });
    match output.map_err(|error| format!("cannot run {name}: {error}"))? {
        output if output.status.success() => Ok(output.stdout),
        output => Err(format!("{name} failed: {}", String::from_utf8_lossy(&output.stderr).trim())),
    }
}
