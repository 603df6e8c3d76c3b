//! Launches, `#pragma unroll`, inline PTX, and words that nvcc does without.

use super::{Code, Edit, Message};

/// What needs no word from clang to be found.
pub(super) fn edits(code: &Code<'_>) -> Vec<Edit> {
    let edits = code.all().filter_map(|at| match code.word(at) {
        b"<" if code.spells(at, &["<"; 3]) && code.before(at) != b"operator" => launch(code, at),
        b"#" if code.spells(at, &["#", "pragma"]) => Some(pragma_from_macro(code, at)),
        b"asm" | b"__asm" | b"__asm__" => lone_percent_signs(code, at),
        // nvcc only warns of one that no loop follows.
        word if word.starts_with(b"#pragma unroll") && !starts_loop(code, at + 1) => {
            Some(vec![code.replace(at, "")])
        }
        _ => None,
    });
    edits.flatten().collect()
}

fn starts_loop(code: &Code<'_>, token: usize) -> bool {
    matches!(code.word(token), b"for" | b"while" | b"do")
}

/// Some editors format a launch as `kernel << <grid, block >> > ()`. And nvcc takes the grid and the
/// block in bare braces.
fn launch(code: &Code<'_>, open: usize) -> Option<Vec<Edit>> {
    let close = code.outermost(open + 3).find(|&at| code.spells(at, &[">", ">", ">", "("]))?;
    let mut edits = Vec::new();
    for (first, joined) in [(open, ["<<<", "", ""]), (close, ["", "", " >>>"])] {
        if code.span(first + 2).end - code.span(first).start > 3 {
            edits.extend((first..).zip(joined).map(|(at, text)| code.replace(at, text)));
        }
    }
    let braces = code
        .outermost(open + 3)
        .take_while(|&at| at < close)
        .filter(|&at| code.word(at) == b"{" && (at == open + 3 || code.before(at) == b","));
    edits.extend(braces.map(|at| code.insert(at, " dim3")));
    Some(edits)
}

/// nvcc reads its preprocessor's output again, so a macro can expand to a `#pragma`.
fn pragma_from_macro(code: &Code<'_>, hash: usize) -> Vec<Edit> {
    let is_beyond = |&at: &usize| code.starts_line(at) || starts_loop(code, at);
    let end = (hash + 2..code.all().end).find(is_beyond).unwrap_or(code.all().end);
    let words = Vec::from_iter((hash + 2..end).map(|at| code.name(at)));
    let is_stray = code.word(hash + 2) == b"unroll" && !starts_loop(code, end);
    let pragma = if is_stray { String::new() } else { format!("_Pragma({:?})", words.join(" ")) };
    (hash + 1..end).map(|at| code.replace(at, "")).chain([code.replace(hash, pragma)]).collect()
}

/// nvcc ignores a `#pragma unroll` that it cannot read, such as one whose count is a macro.
pub(super) fn drop_unroll(code: &Code<'_>, at: usize, _: &Message) -> Option<Vec<Edit>> {
    let is_unroll = code.word(at).starts_with(b"#pragma") && code.name(at).contains(" unroll");
    is_unroll.then(|| vec![code.replace(at, "")])
}

/// In an `asm` with operands, clang wants the `%` of a register such as `%laneid` doubled.
fn lone_percent_signs(code: &Code<'_>, asm: usize) -> Option<Vec<Edit>> {
    let first = (asm + 1..asm + 4).find(|&at| code.word(at) == b"(")? + 1;
    let end = (first..).find(|&at| !code.word(at).ends_with(b"\""))?;
    let mut edits = Vec::new();
    for string in (first..end).filter(|_| code.word(end).starts_with(b":")) {
        let (text, start, mut at) = (code.word(string), code.span(string).start, 0);
        while at < text.len() {
            match text[at..] {
                // Such as `%n0` is an operand with a modifier, the device's or the host's.
                [b'%', modifier, b'0'..=b'9', ..] if b"nabchklqwxzP".contains(&modifier) => {}
                [b'%', b'%', ..] | [b'%', _, b'[', ..] => at += 1,
                [b'%', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                    edits.push((start + at..start + at, "%".into()));
                }
                _ => {}
            }
            at += 1;
        }
    }
    Some(edits)
}

/// nvcc looks a member up when the template is used, and so needs no `template` before its name.
pub(super) fn add_template(code: &Code<'_>, at: usize, message: &Message) -> Option<Vec<Edit>> {
    let name = message.text.split("name '").nth(1).or(message.text.split("treat '").nth(1));
    let name = name.and_then(|rest| rest.split('\'').next()?.rsplit("::").next());
    let is_member = |&at: &usize| {
        matches!(code.before(at), b"." | b"->" | b"::")
            && code.word(at + 1) == b"<"
            && name.is_none_or(|name| code.name(at) == name)
    };
    let member = code
        .outermost(at)
        .find(is_member)
        .filter(|&at| name.is_some() || code.is_in_template(at))?;
    Some(vec![code.insert(member, "template ")])
}

pub(super) fn add_typename(code: &Code<'_>, at: usize, _: &Message) -> Option<Vec<Edit>> {
    (code.before(at) != b"typename").then(|| vec![code.insert(at, "typename ")])
}

/// CUDA only declares `warpSize`, so a program may define it. Ours is a constant, and gives way.
pub(super) fn yield_warp_size(code: &Code<'_>, _: usize, message: &Message) -> Option<Vec<Edit>> {
    let mut places = message.notes.iter().filter_map(|(at, _)| code.token_at(*at));
    let ours = places.find(|&at| code.word(at) == b"warpSize" && code.is_in_library(at))?;
    Some(vec![code.replace(ours, "__offramp_warp_size")])
}
