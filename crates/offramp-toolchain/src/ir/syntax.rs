//! Just enough of LLVM's syntax to take a line apart.

/// The position of the first `wanted` byte outside strings and outside brackets opened in `text`.
pub(super) fn find_outer(text: &str, wanted: u8) -> Option<usize> {
    let (mut depth, mut in_string) = (0, false);
    text.bytes().position(|byte| {
        let found = byte == wanted && depth == 0 && !in_string;
        match byte {
            b'"' => in_string = !in_string,
            b'(' | b'[' | b'{' | b'<' if !in_string => depth += 1,
            b')' | b']' | b'}' | b'>' if !in_string => depth -= 1,
            _ => {}
        }
        found
    })
}

/// What precedes and follows the first outer `separator`. Without one, everything precedes it.
pub(super) fn split_outer(text: &str, separator: u8) -> (&str, &str) {
    find_outer(text, separator).map_or((text, ""), |at| (&text[..at], text[at + 1..].trim_start()))
}

/// The typed elements of a constant array, vector or structure.
pub(super) fn elements(value: &str) -> Option<impl Iterator<Item = &str>> {
    let brackets = [("<{", "}>"), ("{", "}"), ("[", "]"), ("<", ">")];
    let inside = |(open, close)| value.strip_prefix(open)?.strip_suffix(close);
    let mut rest = brackets.into_iter().find_map(inside)?.trim();
    Some(std::iter::from_fn(move || {
        let element;
        (element, rest) = split_outer(rest, b',');
        (!element.is_empty()).then_some(element)
    }))
}

/// The first token of `text`: a string, a global's name with its `@`, or else one character.
pub(super) fn token(text: &str) -> &str {
    let string_end = |start: usize| text[start..].find('"').map(|length| start + length + 1);
    let in_name = |c: char| c.is_ascii_alphanumeric() || "-$._".contains(c);
    let end = match text.as_bytes() {
        [b'"', ..] => string_end(1),
        [b'@', b'"', ..] => string_end(2),
        [b'@', ..] => text[1..].find(|c| !in_name(c)).map(|length| 1 + length),
        _ => text.chars().next().map(char::len_utf8),
    };
    &text[..end.unwrap_or(text.len())]
}

/// All the tokens of `text`, which together make it up.
pub(super) fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let token = token(text);
        text = &text[token.len()..];
        (!token.is_empty()).then_some(token)
    })
}

/// The globals that `text` names, in order.
pub(super) fn globals(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| token.starts_with('@'))
}

const ARITHMETIC: [&str; 3] = ["add", "sub", "xor"];

/// Given what precedes a parenthesis, where the operator of a constant expression starts in it.
pub(super) fn constant_operator(before: &str) -> Option<usize> {
    const FLAGS: [&str; 4] = ["inbounds", "nusw", "nuw", "nsw"];
    const OTHERS: [&str; 5] = ["getelementptr", "ptrtoint", "inttoptr", "bitcast", "trunc"];
    let mut before = before.strip_suffix(' ')?;
    loop {
        let (rest, word) = before.rsplit_once(' ')?;
        if !FLAGS.contains(&word) {
            return (ARITHMETIC.contains(&word) || OTHERS.contains(&word))
                .then_some(rest.len() + 1);
        }
        before = rest;
    }
}

/// The instruction that computes a constant expression. Arithmetic names its type only once.
pub(super) fn as_instruction(operator: &str, operands: &str) -> String {
    if ARITHMETIC.iter().any(|name| operator.starts_with(name)) {
        let (left, right) = split_outer(operands, b',');
        format!("{operator}{left}, {}", split_outer(right, b' ').1)
    } else {
        format!("{operator}{operands}")
    }
}
