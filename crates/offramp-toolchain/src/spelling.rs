//! Respelling what nvcc reads and clang does not. Every line keeps its number.

/// `source` as clang wants it, unless it is so already.
pub(crate) fn mend(source: &[u8]) -> Option<Vec<u8>> {
    let (code, mut mended) = (blank_text(source), source.to_vec());
    join_brackets(&code, &mut mended);
    drop_stray_unrolls(&code, &mut mended);
    // Last, since it moves what follows.
    for &at in lone_percent_signs(&code, source).iter().rev() {
        mended.insert(at, b'%');
    }
    (mended != source).then_some(mended)
}

/// Some editors format a launch as `kernel << <grid, block >> > ()`. The spaces move inside.
fn join_brackets(code: &[u8], mended: &mut [u8]) {
    let (mut is_open, mut at) = (false, 0);
    while at < code.len() {
        let bracket = if is_open { b'>' } else { b'<' };
        let found = three_at(code, at, bracket).filter(|&end| match is_open {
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
        mended[at..end].copy_from_slice(&replacement);
        (at, is_open) = (end, !is_open);
    }
}

/// nvcc only warns of a `#pragma unroll` that no loop follows.
fn drop_stray_unrolls(code: &[u8], mended: &mut [u8]) {
    let mut start = 0;
    for line in code.split_inclusive(|&byte| byte == b'\n') {
        let end = start + line.len();
        let is_unroll = line.trim_ascii_start().starts_with(b"#")
            && words(line).map(|(_, word)| word).take(2).eq([b"pragma", b"unroll"]);
        let next = code[end..].trim_ascii_start();
        if is_unroll
            && ![&b"for"[..], b"while", b"do"].iter().any(|word| starts_with_word(next, word))
        {
            mended[start..start + line.trim_ascii_end().len()].fill(b' ');
        }
        start = end;
    }
}

/// In an `asm` with operands, clang wants the `%` of a register such as `%laneid` doubled.
fn lone_percent_signs(code: &[u8], source: &[u8]) -> Vec<usize> {
    let mut found = Vec::new();
    for (start, _) in
        words(code).filter(|(_, word)| matches!(*word, b"asm" | b"__asm" | b"__asm__"))
    {
        let length = code[start..].iter().position(|byte| b":;".contains(byte));
        let Some(end) = length.map(|length| start + length).filter(|&end| code[end] == b':') else {
            continue;
        };
        let mut at = start;
        while at < end {
            match source[at..end] {
                // Such as `%n0` is an operand with a modifier, the device's or the host's.
                [b'%', modifier, b'0'..=b'9', ..] if b"nabchklqwxzP".contains(&modifier) => {}
                [b'%', b'%', ..] => at += 1,
                [b'%', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] if code[at] == b' ' => found.push(at),
                _ => {}
            }
            at += 1;
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The identifiers and numbers in `code`, each with where it starts.
fn words(code: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let pieces = code.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    let placed =
        pieces.scan(0, |next, word| Some((std::mem::replace(next, *next + word.len() + 1), word)));
    placed.filter(|(_, word)| !word.is_empty())
}

fn starts_with_word(code: &[u8], word: &[u8]) -> bool {
    words(code).next() == Some((0, word))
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
    fn only_what_clang_refuses_is_changed() {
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
            ("#pragma unroll 2\nx = 1;", Some("                \nx = 1;")),
            ("# pragma unroll // for\n  double x;", Some("                // for\n  double x;")),
            ("#pragma unroll\n/* all */ for (;;);\n#pragma once\n", None),
            (
                r#"asm("mov %0, %smid; %%a %n1 %r1" : "=r"(a %b));"#,
                Some(r#"asm("mov %0, %%smid; %%a %n1 %%r1" : "=r"(a %b));"#),
            ),
            (r#"asm("mov %r, %smid;"); c ? printf("%d") : chasm("%d", a ? b : c);"#, None),
            ("k <<", None),
            ("/*", None),
        ] {
            assert_eq!(mend(source.as_bytes()).as_deref(), expected.map(str::as_bytes), "{source}");
        }
    }
}
