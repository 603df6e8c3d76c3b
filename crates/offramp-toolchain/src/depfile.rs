//! Learning which files clang and the linker read.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The prerequisites of the one Make rule that clang wrote.
pub(crate) fn prerequisites(rule: &[u8]) -> Vec<PathBuf> {
    let mut words = vec![Vec::new()];
    let mut rest = rule;
    loop {
        let byte;
        (byte, rest) = match rest {
            [] => break,
            [b'\\', byte @ (b' ' | b'#'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => {
                (Some(*byte), rest)
            }
            [b'\\', b'\n', rest @ ..] | [b' ' | b'\n', rest @ ..] => (None, rest),
            [byte, rest @ ..] => (Some(*byte), rest),
        };
        match (byte, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).skip(1).map(restore_backslashes).collect()
}

fn path(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes).as_ref()
}

/// clang writes a backslash in a name as a slash. A slash that follows no folder was one.
fn restore_backslashes(mut name: Vec<u8>) -> PathBuf {
    if !path(&name).exists() {
        for index in 1..name.len() {
            if name[index] == b'/' && !path(&name[..index]).is_dir() {
                name[index] = b'\\';
            }
        }
    }
    path(&name).to_owned()
}

/// The files in the output of the linker's `--trace`: one a line, perhaps as `archive(member)`.
pub(crate) fn linker_inputs(trace: &[u8]) -> Vec<PathBuf> {
    let file = |line: &[u8]| {
        let archive = line.iter().rposition(|&byte| byte == b'(').map(|end| &line[..end]);
        [line].into_iter().chain(archive).map(path).find(|path| path.is_file()).map(PathBuf::from)
    };
    trace.split(|&byte| byte == b'\n').filter_map(file).collect()
}
