//! Launches written `kernel << <grid, block >> > (...)`, as some editors format them.
//!
//! nvcc reads each bracket as a token. clang wants all three together.

/// `source` with the brackets of each launch joined, unless they all are already. The spaces move
/// inside the brackets, so all else keeps its line and column.
pub(crate) fn join(source: &[u8]) -> Option<Vec<u8>> {
    let code = blank_text(source);
    let (mut joined, mut is_open, mut at) = (source.to_vec(), false, 0);
    while at < code.len() {
        let bracket = if is_open { b'>' } else { b'<' };
        let found = three_at(&code, at, bracket).filter(|&end| match is_open {
            true => code[end..].trim_ascii_start().starts_with(b"("),
            false => !code[..at].trim_ascii_end().ends_with(b"operator"),
        });
        let Some(end) = found else {
            at += 1;
            continue;
        };
        let spaces = code[at..end].iter().filter(|&&byte| byte != bracket);
        let mut replacement: Vec<u8> = [bracket; 3].iter().chain(spaces).copied().collect();
        replacement.rotate_left(if is_open { 3 } else { 0 });
        joined[at..end].copy_from_slice(&replacement);
        (at, is_open) = (end, !is_open);
    }
    (joined != source).then_some(joined)
}

/// Where three of `bracket` that start at `at` end, if only spaces part them.
fn three_at(code: &[u8], at: usize, bracket: u8) -> Option<usize> {
    let after_one = |at: usize| {
        let rest = code[at..].trim_ascii_start();
        (rest.first() == Some(&bracket)).then(|| code.len() - rest.len() + 1)
    };
    Some(at + 1).filter(|_| code[at] == bracket).and_then(after_one).and_then(after_one)
}

/// `source` with spaces for its comments and for the insides of its literals.
fn blank_text(source: &[u8]) -> Vec<u8> {
    let (mut code, mut at) = (source.to_vec(), 0);
    while at < source.len() {
        let rest = &source[at..];
        let through = |end: &[u8]| {
            let found = rest[2..].windows(end.len()).position(|window| window == end);
            found.map_or(rest.len(), |before| 2 + before + end.len())
        };
        let (blank, length) = match rest {
            [b'/', b'/', ..] => (0..through(b"\n"), through(b"\n")),
            [b'/', b'*', ..] => (0..through(b"*/"), through(b"*/")),
            [b'"' | b'\'', ..] => literal(rest).map_or((0..0, 1), |length| (1..length - 1, length)),
            _ => (0..0, 1),
        };
        code[at..][blank].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        at += length;
    }
    code
}

/// The length of the literal that `text` starts with. A quote that its line leaves open starts none.
fn literal(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            byte if byte == text[0] => return Some(at + 1),
            byte => at += if byte == b'\\' { 2 } else { 1 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_brackets_of_launches_are_joined() {
        for (source, expected) in [
            ("k << <1, n >> 2 >> > (a);", Some("k <<< 1, n >> 2  >>> (a);")),
            (
                "k<T<U>> < < <1, size<V<W>>::n> >\n>()",
                Some("k<T<U>> <<<  1, size<V<W>>::n \n>>>()"),
            ),
            ("f(1'000);\nk<<<1, 1>> >('\"');", Some("f(1'000);\nk<<<1, 1 >>>('\"');")),
            ("k<<<1, 1>>>(); A<B<C<D>> >();", None),
            ("friend S& operator<< <>(S&, A<B<C<D>> >(x));", None),
            ("// << <\n/* << < */ puts(\"\\\" << < >> >(\");", None),
            ("k <<", None),
            ("/*", None),
        ] {
            assert_eq!(join(source.as_bytes()).as_deref(), expected.map(str::as_bytes), "{source}");
        }
    }
}
