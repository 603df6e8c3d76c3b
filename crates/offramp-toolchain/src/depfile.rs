//! Learning which files clang and the linker read, and telling Make.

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

/// A Make rule. With `phony`, each prerequisite but the first has an empty rule too, so that Make
/// carries on when a header is deleted.
pub(crate) fn rule(targets: &[u8], prerequisites: &[&Path], phony: bool) -> Vec<u8> {
    let mut rule = [targets, b":"].concat();
    for file in prerequisites {
        rule.extend([&b" \\\n  "[..], &quote(file)].concat());
    }
    rule.push(b'\n');
    for file in prerequisites.iter().skip(1).filter(|_| phony) {
        rule.extend([&quote(file), &b":\n"[..]].concat());
    }
    rule
}

/// A name as Make must be told it.
pub(crate) fn quote(file: &Path) -> Vec<u8> {
    let mut quoted = Vec::new();
    for &byte in file.as_os_str().as_bytes() {
        match byte {
            b' ' | b'#' => quoted.extend([b'\\', byte]),
            b'$' => quoted.extend(b"$$"),
            _ => quoted.push(byte),
        }
    }
    quoted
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
