//! Links an object into the shared library that AMD's loader wants.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

const LINKERS: [&str; 2] = ["ld.lld-22", "ld.lld"];

pub fn link(object: &[u8]) -> Result<Vec<u8>, String> {
    for linker in LINKERS {
        let mut command = Command::new(linker);
        command.args(["-shared", "--no-undefined", "--threads=1", "/dev/stdin", "-o", "-"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let output = command.spawn().and_then(|mut child| {
            // It reads all before it writes. If it stops reading, its status says why.
            let _ = child.stdin.take().map(|mut input| input.write_all(object));
            child.wait_with_output()
        });
        return match output {
            Ok(output) if output.status.success() => Ok(output.stdout),
            Ok(output) => {
                Err(format!("{linker} failed: {}", String::from_utf8_lossy(&output.stderr).trim()))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => Err(format!("cannot run {linker}: {error}")),
        };
    }
    Err("code for an AMD GPU needs ld.lld 22 on PATH. On Debian, run `sudo apt install lld-22`"
        .into())
}
