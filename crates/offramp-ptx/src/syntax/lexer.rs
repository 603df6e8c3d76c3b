//! Splits PTX into tokens.

/// A place in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub offset: usize,
    pub line: u32,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier with any modifiers that touch it, such as `ld.global.f32` or `%tid.x`.
    Word,
    /// A dot and one word, such as `.reg`.
    Directive,
    Number,
    String,
    /// One byte of punctuation.
    Mark(u8),
    /// An operator of two bytes.
    Operator,
    /// A stray character, or a string or comment that never ends.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: Position,
}

pub struct Lexer<'a> {
    text: &'a str,
    at: Position,
}

static IS_NAME_BYTE: [bool; 256] = {
    let (mut table, mut index) = ([false; 256], 0);
    while index < 256 {
        table[index] = (index as u8).is_ascii_alphanumeric() || matches!(index as u8, b'_' | b'$');
        index += 1;
    }
    table
};

fn is_name_byte(byte: u8) -> bool {
    IS_NAME_BYTE[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, mut at: Position) -> Self {
        const BYTE_ORDER_MARK: char = '\u{feff}';
        if at.offset == 0 && text.starts_with(BYTE_ORDER_MARK) {
            at.offset = BYTE_ORDER_MARK.len_utf8();
        }
        Self { text, at }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn next(&mut self) -> Token<'a> {
        self.skip_blanks();
        let start = self.at;
        let (kind, end) = self.scan(start.offset);
        self.at.offset = end;
        Token { kind, text: &self.text[start.offset..end], start }
    }

    /// Zero beyond the end.
    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    fn skip_blanks(&mut self) {
        loop {
            let offset = self.at.offset;
            self.at.offset = match self.byte(offset) {
                b' ' | b'\t' | b'\r' | 0x0b | 0x0c => offset + 1,
                b'\n' => {
                    self.at.line += 1;
                    offset + 1
                }
                // `@@DWARF` lines hold debug information, which is as good as a comment.
                first @ (b'/' | b'@') if self.byte(offset + 1) == first => {
                    self.text[offset..].find('\n').map_or(self.text.len(), |length| offset + length)
                }
                b'/' if self.byte(offset + 1) == b'*' => {
                    let Some((comment, _)) = self.text[offset + 2..].split_once("*/") else {
                        return;
                    };
                    self.at.line += comment.bytes().filter(|&byte| byte == b'\n').count() as u32;
                    offset + comment.len() + 4
                }
                _ => return,
            };
        }
    }

    fn scan(&self, start: usize) -> (Kind, usize) {
        match (self.byte(start), self.byte(start + 1)) {
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => (Kind::Number, self.number_end(start)),
            (first, second) if is_name_byte(first) || (first == b'%' && is_name_byte(second)) => {
                let mut end = self.name_end(start + 1);
                while self.byte(end) == b'.' && is_name_byte(self.byte(end + 1)) {
                    end = self.modifier_end(end);
                }
                (Kind::Word, end)
            }
            (b'.', second) if is_name_byte(second) => (Kind::Directive, self.modifier_end(start)),
            (b'"', _) => self.string(start),
            (b'/', b'*') => (Kind::Invalid, start + 2),
            (b'<', b'<' | b'=')
            | (b'>', b'>' | b'=')
            | (b'=' | b'!', b'=')
            | (b'&', b'&')
            | (b'|', b'|') => (Kind::Operator, start + 2),
            (mark, _) if mark.is_ascii_punctuation() => (Kind::Mark(mark), start + 1),
            _ if self.text[start..].bytes().all(|byte| byte == 0) => (Kind::End, self.text.len()),
            _ => (Kind::Invalid, self.text.ceil_char_boundary(start + 1)),
        }
    }

    fn name_end(&self, mut offset: usize) -> usize {
        while is_name_byte(self.byte(offset)) {
            offset += 1;
        }
        offset
    }

    /// The end of a modifier such as `.L2::128B`, given its dot.
    fn modifier_end(&self, dot: usize) -> usize {
        let mut end = self.name_end(dot + 1);
        while self.byte(end) == b':' && self.byte(end + 1) == b':' {
            end = self.name_end(end + 2);
        }
        end
    }

    fn number_end(&self, start: usize) -> usize {
        let mut end = self.name_end(start);
        if self.byte(start) == b'0' && b"xXfFdD".contains(&self.byte(start + 1)) {
            return end;
        }
        if self.byte(end) == b'.' {
            end = self.name_end(end + 1);
        }
        if matches!((self.byte(end - 1), self.byte(end)), (b'e' | b'E', b'+' | b'-')) {
            end = self.name_end(end + 1);
        }
        end
    }

    fn string(&self, start: usize) -> (Kind, usize) {
        let mut offset = start + 1;
        loop {
            offset += match (self.byte(offset), self.byte(offset + 1)) {
                (b'"', _) => return (Kind::String, offset + 1),
                (b'\n' | 0, _) => return (Kind::Invalid, start + 1),
                (b'\\', b'"' | b'\\') => 2,
                _ => 1,
            };
        }
    }
}
