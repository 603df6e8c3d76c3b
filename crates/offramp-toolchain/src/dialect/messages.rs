//! What clang says of preprocessed source, when it is told to ignore the line markers.

use anstream::adapter::strip_str;

/// An error or a warning. Places are offsets in the text.
pub(crate) struct Message {
    pub is_error: bool,
    pub at: usize,
    pub text: String,
    pub notes: Vec<(usize, String)>,
}

/// The messages in `output` about the file `name`, which holds `text`.
pub(crate) fn parse(output: &str, name: &str, text: &[u8]) -> Vec<Message> {
    let (starts, mut messages) = (line_starts(text), Vec::<Message>::new());
    for line in strip_str(output).to_string().lines() {
        let Some((start, rest)) = place(line, name, &starts) else { continue };
        let Some((column, rest)) = rest.split_once(": ") else { continue };
        let at = start + column.parse::<usize>().unwrap_or(1).saturating_sub(1);
        match (rest.split_once(": "), messages.last_mut()) {
            (Some(("note", text)), Some(last)) => last.notes.push((at, text.into())),
            (Some((kind, text)), _) => {
                let is_error = kind.ends_with("error");
                messages.push(Message { is_error, at, text: text.into(), notes: Vec::new() });
            }
            (None, _) => {}
        }
    }
    messages
}

/// `output`, with the files and lines that the text came from.
pub(crate) fn with_source_lines(output: &str, name: &str, text: &[u8]) -> String {
    let starts = line_starts(text);
    let translate = |line: &str| {
        let (colour, line) = line.split_at(line.find(name)?);
        let (start, rest) = place(line, name, &starts)?;
        let Origin { file, line, .. } = origin(text, start)?;
        Some(format!("{colour}{file}:{line}:{rest}"))
    };
    output.lines().map(|line| translate(line).unwrap_or_else(|| line.into()) + "\n").collect()
}

fn line_starts(text: &[u8]) -> Vec<usize> {
    let ends = text.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
    [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect()
}

/// Where the line starts that a message names, and the rest of the message.
fn place<'a>(message: &'a str, name: &str, starts: &[usize]) -> Option<(usize, &'a str)> {
    let (number, rest) = message.strip_prefix(name)?.strip_prefix(':')?.split_once(':')?;
    Some((*starts.get(number.parse::<usize>().ok()?.checked_sub(1)?)?, rest))
}

/// Where some preprocessed text came from.
pub(super) struct Origin {
    file: String,
    line: usize,
    pub is_system: bool,
}

/// A marker spells its file as a C string, with octal for what is not ASCII.
fn unescape(name: &str) -> String {
    let (mut rest, mut bytes) = (name.as_bytes(), Vec::new());
    loop {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b, c, ..] => ((a & 3) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// Reads the last line marker before `offset`, such as `# 12 "a.h" 2 3`.
pub(super) fn origin(text: &[u8], offset: usize) -> Option<Origin> {
    let lines = text[..offset].rsplit(|&byte| byte == b'\n').skip(1);
    lines.enumerate().find_map(|(between, line)| {
        let marker = String::from_utf8_lossy(line.strip_prefix(b"# ")?);
        let (number, rest) = marker.split_once(" \"")?;
        let (file, flags) = rest.rsplit_once('"')?;
        let line = number.parse::<usize>().ok()? + between;
        Some(Origin { file: unescape(file), line, is_system: flags.contains('3') })
    })
}
