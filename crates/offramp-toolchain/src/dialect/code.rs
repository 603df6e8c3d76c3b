//! Preprocessed C++ as tokens, and the little of its grammar that brackets give away.

use std::borrow::Cow;
use std::ops::Range;

use super::Edit;

/// A token is named by its index. Punctuation is one byte long, except for `::` and `->`. A whole
/// `#pragma` is one token, and a line marker is none.
pub(super) struct Code<'a> {
    text: &'a [u8],
    tokens: Vec<Range<usize>>,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of the token that `rest` starts with.
fn token_length(rest: &[u8]) -> usize {
    let run = |belongs: fn(u8) -> bool| rest.iter().take_while(|&&byte| belongs(byte)).count();
    match rest {
        [b':', b':', ..] | [b'-', b'>', ..] => 2,
        [b'0'..=b'9', ..] => run(|byte| is_in_word(byte) || b".'".contains(&byte)),
        [b'"' | b'\'', ..] => literal_length(rest).unwrap_or(1),
        _ => match rest.split_at(run(is_in_word)) {
            (prefix @ [.., b'R'], raw @ [b'"', ..]) => prefix.len() + raw_length(raw).unwrap_or(0),
            (word, _) => word.len().max(1),
        },
    }
}

fn literal_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            byte if byte == text[0] => return Some(at + 1),
            byte => at += if byte == b'\\' { 2 } else { 1 },
        }
    }
}

fn raw_length(text: &[u8]) -> Option<usize> {
    let open = text.iter().take(18).position(|&byte| byte == b'(')?;
    let end = [b")", &text[1..open], b"\""].concat();
    Some(text.windows(end.len()).position(|window| window == end)? + end.len())
}

impl<'a> Code<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some(first) = text.get(at) {
            let rest = &text[at..];
            let is_directive = *first == b'#' && (at == 0 || text[at - 1] == b'\n');
            let length = match is_directive {
                true => rest.iter().take_while(|&&byte| byte != b'\n').count(),
                false => token_length(rest),
            };
            if !first.is_ascii_whitespace() && (!is_directive || rest.starts_with(b"#pragma")) {
                tokens.push(at..at + length);
            }
            at += length;
        }
        Self { text, tokens }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// Empty beyond either end.
    pub fn word(&self, token: usize) -> &'a [u8] {
        self.tokens.get(token).map_or(&[], |range| &self.text[range.clone()])
    }

    pub fn before(&self, token: usize) -> &'a [u8] {
        self.word(token.wrapping_sub(1))
    }

    pub fn name(&self, token: usize) -> Cow<'a, str> {
        String::from_utf8_lossy(self.word(token))
    }

    pub fn is_identifier(&self, token: usize) -> bool {
        self.word(token).first().is_some_and(|&byte| is_in_word(byte) && !byte.is_ascii_digit())
    }

    /// Whether the tokens from `start` on are these.
    pub fn spells(&self, start: usize, words: &[&str]) -> bool {
        words.iter().zip(start..).all(|(word, token)| self.word(token) == word.as_bytes())
    }

    pub fn span(&self, token: usize) -> Range<usize> {
        self.tokens.get(token).cloned().unwrap_or(self.text.len()..self.text.len())
    }

    /// The token that holds this byte.
    pub fn token_at(&self, offset: usize) -> Option<usize> {
        let token = self.tokens.partition_point(|range| range.end <= offset);
        self.span(token).contains(&offset).then_some(token)
    }

    pub fn starts_line(&self, token: usize) -> bool {
        self.text[self.span(token - 1).end..self.span(token).start].contains(&b'\n')
    }

    pub fn insert(&self, token: usize, text: impl Into<String>) -> Edit {
        let start = self.span(token).start;
        (start..start, text.into())
    }

    pub fn replace(&self, token: usize, text: impl Into<String>) -> Edit {
        (self.span(token), text.into())
    }

    /// The token after this one, or after the bracket that closes it.
    pub fn skip(&self, token: usize) -> usize {
        let mut depth = 0;
        let last = (token..self.tokens.len()).find(|&at| {
            depth += self.nesting(at);
            depth <= 0
        });
        last.map_or(self.tokens.len().max(token + 1), |last| last + 1)
    }

    /// As [`skip`](Self::skip), but a `<` starts a template's arguments.
    pub fn skip_arguments(&self, token: usize) -> usize {
        let mut depth = 0;
        let last = self.outermost(token).find(|&at| {
            depth += i32::from(self.word(at) == b"<") - i32::from(self.word(at) == b">");
            depth <= 0
        });
        self.skip(last.unwrap_or(token))
    }

    /// The tokens from `start` on that are in no further bracket, up to the end of the statement.
    pub fn outermost(&self, start: usize) -> impl Iterator<Item = usize> {
        let tokens = std::iter::successors(Some(start), |&at| Some(self.skip(at)));
        tokens.take_while(|&at| !matches!(self.word(at), b"" | b";") && self.nesting(at) >= 0)
    }

    fn nesting(&self, token: usize) -> i32 {
        match self.word(token) {
            b"(" | b"[" | b"{" => 1,
            b")" | b"]" | b"}" => -1,
            _ => 0,
        }
    }

    /// The braces that are open at `token`, innermost first.
    pub fn enclosing(&self, token: usize) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        (0..token).rev().filter(move |&at| {
            depth -= self.nesting(at);
            let is_open = depth < 0;
            depth = depth.max(0);
            is_open && self.word(at) == b"{"
        })
    }

    /// The first token of the declaration or statement that `token` is in.
    pub fn declaration_start(&self, token: usize) -> usize {
        let mut depth = 0;
        let ends_another = |&at: &usize| {
            let is_end = match self.word(at) {
                b";" | b"{" | [b'#', b'p', ..] => true,
                // Unless it ends a member's initialiser, or a template's argument.
                b"}" => !matches!(self.word(at + 1), b"," | b"{" | b">"),
                b":" => matches!(self.before(at), b"public" | b"protected" | b"private"),
                _ => false,
            };
            let is_outermost = depth == 0;
            depth = (depth - self.nesting(at)).max(0);
            is_end && is_outermost
        };
        (0..token).rev().find(ends_another).map_or(0, |end| end + 1)
    }

    pub fn is_in_template(&self, token: usize) -> bool {
        self.enclosing(token).any(|brace| self.word(self.declaration_start(brace)) == b"template")
    }

    /// Where a specifier can be added to that declaration.
    pub fn specifiers(&self, token: usize) -> usize {
        let mut at = self.declaration_start(token);
        loop {
            at = match (self.word(at), self.word(at + 1)) {
                (b"template", b"<") => self.skip_arguments(at + 1),
                (b"requires", b"(") => self.skip(at + 1),
                (b"template", _) | (b"extern", b"template") => at + 1,
                (b"extern", [b'"', ..]) => at + 2,
                (b"[", b"[") => self.skip(at),
                _ => return at,
            }
        }
    }

    /// Where one of CUDA's qualifiers is among `tokens`: the token of its name.
    pub fn qualifier(&self, mut tokens: Range<usize>, name: &str) -> Option<usize> {
        tokens.find(|&at| self.spells(at, &["__attribute__", "(", "(", name])).map(|at| at + 3)
    }

    /// Whether the token is in one of offramp's headers or the system's.
    pub fn is_in_library(&self, token: usize) -> bool {
        super::messages::origin(self.text, self.span(token).start).is_some_and(|it| it.is_system)
    }
}
