//! LLVM's text as trees of terms.
//!
//! This knows brackets, commas, strings and comments, and no instruction's grammar. So it reads
//! whatever clang writes, and prints it back with the same meaning.

use std::fmt::{self, Display, Formatter, Write};

pub(super) type Word = compact_str::CompactString;

/// A word, a list in brackets, or a word that a list follows with no space: `i32`, `[4 x i8]`,
/// `addrspace(3)`, `@f(ptr %p, i32 1)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Term {
    pub word: Word,
    /// The opening one.
    pub bracket: Option<char>,
    pub operands: Vec<Operand>,
}

/// The terms between two commas, such as `ptr noundef %p`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Operand(pub Vec<Term>);

/// An instruction, or any other line: `RESULT = OPCODE OPERANDS`. The first two may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Statement {
    pub result: Word,
    pub opcode: Word,
    pub operands: Vec<Operand>,
}

/// The text that has yet to be read.
pub(super) struct Parser<'a>(pub &'a str);

impl Parser<'_> {
    /// Reads up to the end of a line that no bracket spans.
    pub fn statement(&mut self) -> Statement {
        let (mut operands, mut statement) = (self.operands(false), Statement::default());
        if let Some(Operand(terms)) = operands.first_mut() {
            if terms.get(1).is_some_and(|term| term.word == "=") {
                statement.result = terms.remove(0).word;
                terms.remove(0);
            }
            let is_opcode = |term: &Term| {
                term.bracket.is_none() && term.word.starts_with(|it: char| it.is_ascii_lowercase())
            };
            if terms.first().is_some_and(is_opcode) {
                statement.opcode = terms.remove(0).word;
            }
        }
        Statement { operands, ..statement }
    }

    fn operands(&mut self, is_nested: bool) -> Vec<Operand> {
        let (mut operands, mut terms) = (Vec::new(), Vec::new());
        while let Some(next) = self.0.bytes().next() {
            match next {
                b';' => self.0 = &self.0[self.0.find('\n').unwrap_or(self.0.len())..],
                b' ' | b',' | b'\n' | b')' | b']' | b'}' | b'>' => {
                    self.0 = &self.0[1..];
                    match next {
                        b',' => operands.push(Operand(std::mem::take(&mut terms))),
                        b' ' => {}
                        b'\n' if is_nested => {}
                        _ => break,
                    }
                }
                _ => terms.push(self.term()),
            }
        }
        operands.extend((!terms.is_empty()).then_some(Operand(terms)));
        operands
    }

    /// LLVM escapes the quotes within a string.
    fn term(&mut self) -> Term {
        let mut in_string = false;
        let end = self.0.bytes().position(|byte| {
            in_string ^= byte == b'"';
            !in_string && b" ,\n;()[]{}<>".contains(&byte)
        });
        let (word, rest) = self.0.split_at(end.unwrap_or(self.0.len()));
        let bracket = rest.chars().next().filter(|&it| closing(it).is_some());
        self.0 = &rest[usize::from(bracket.is_some())..];
        let operands = if bracket.is_some() { self.operands(true) } else { Vec::new() };
        Term { word: word.into(), bracket, operands }
    }
}

/// What stands between the quotes of a string.
pub(super) fn escape(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, &byte| {
        _ = match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => text.write_char(byte.into()),
            _ => write!(text, "\\{byte:02X}"),
        };
        text
    })
}

fn closing(bracket: char) -> Option<char> {
    "([{<".find(bracket).and_then(|index| ")]}>".chars().nth(index))
}

impl Term {
    pub fn new(word: impl Into<Word>) -> Self {
        Self { word: word.into(), ..Self::default() }
    }

    pub fn address_space(number: u32) -> Self {
        Parser(&format!("addrspace({number})")).term()
    }

    /// Whether it is a list in this bracket, with no word before it.
    pub fn is_list(&self, bracket: char) -> bool {
        self.word.is_empty() && self.bracket == Some(bracket)
    }

    /// The elements of a constant array, vector or structure, or the fields of a structure's type.
    pub fn elements(&self) -> Option<&[Operand]> {
        match &self.operands[..] {
            _ if !"[{<".chars().any(|bracket| self.is_list(bracket)) => None,
            [Operand(packed)] if self.is_list('<') && packed.len() == 1 => packed[0].elements(),
            elements => Some(elements),
        }
    }
}

impl Operand {
    pub fn parse(text: &str) -> Self {
        Parser(text).operands(true).into_iter().next().unwrap_or_default()
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|term| term.word == word)
    }

    /// The word after `keyword`, such as the number after `align`.
    pub fn after(&self, keyword: &str) -> Option<&str> {
        Some(&self.0.iter().skip_while(|term| term.word != keyword).nth(1)?.word)
    }

    /// The last word, which for a typed value is its name or number.
    pub fn last(&self) -> &str {
        self.0.last().map_or("", |term| &term.word)
    }

    /// The type that it starts with, and the rest.
    pub fn split_type(&self) -> (Self, Self) {
        let has_space = self.0.get(1).is_some_and(|term| term.word == "addrspace");
        let (ty, rest) = self.0.split_at(self.0.len().min(1 + usize::from(has_space)));
        (Self(ty.to_vec()), Self(rest.to_vec()))
    }

    /// The globals that it names at any depth, in order.
    pub fn globals(&self) -> impl Iterator<Item = &Word> {
        globals(std::slice::from_ref(self))
    }

    /// Visits it and then each operand within it.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.0.iter_mut().flat_map(|term| &mut term.operands).for_each(|inner| inner.walk(visit));
    }
}

/// The globals that `operands` name at any depth, in order.
pub(super) fn globals(operands: &[Operand]) -> impl Iterator<Item = &Word> {
    let mut pending = Vec::from_iter(operands.iter().flat_map(|operand| &operand.0).rev());
    let terms = std::iter::from_fn(move || {
        let term = pending.pop()?;
        pending.extend(term.operands.iter().flat_map(|operand| &operand.0).rev());
        Some(&term.word)
    });
    terms.filter(|word| word.starts_with('@'))
}

impl Statement {
    pub fn parse(text: &str) -> Self {
        Parser(text).statement()
    }

    /// The function that it calls, declares or defines, with the arguments or parameters.
    pub fn call(&self) -> Option<&Term> {
        self.operands.first()?.0.iter().find(|term| is_call(term))
    }

    pub fn call_mut(&mut self) -> Option<&mut Term> {
        self.operands.first_mut()?.0.iter_mut().find(|term| is_call(term))
    }

    /// The word after `keyword` in an operand that starts with it, such as `align` or `!tbaa`.
    pub fn attribute(&self, keyword: &str) -> Option<&str> {
        attribute(&self.operands, keyword)
    }
}

pub(super) fn attribute<'a>(operands: &'a [Operand], keyword: &str) -> Option<&'a str> {
    operands.iter().find(|it| it.0.first().is_some_and(|it| it.word == keyword))?.after(keyword)
}

fn is_call(term: &Term) -> bool {
    term.bracket == Some('(') && term.word.starts_with(['@', '%'])
}

fn join(out: &mut Formatter<'_>, items: &[impl Display], separator: &str) -> fmt::Result {
    items.iter().enumerate().try_for_each(|(index, item)| {
        out.write_str(if index > 0 { separator } else { "" })?;
        item.fmt(out)
    })
}

impl Display for Term {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.word)?;
        let Some(bracket) = self.bracket else { return Ok(()) };
        let padding = if self.is_list('{') && !self.operands.is_empty() { " " } else { "" };
        write!(out, "{bracket}{padding}")?;
        join(out, &self.operands, ", ")?;
        out.write_str(padding)?;
        closing(bracket).map_or(Ok(()), |it| out.write_char(it))
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        join(out, &self.0, " ")
    }
}

impl Display for Statement {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if !self.result.is_empty() {
            write!(out, "{} = ", self.result)?;
        }
        out.write_str(&self.opcode)?;
        if !self.opcode.is_empty() && self.operands.first().is_some_and(|it| !it.0.is_empty()) {
            out.write_char(' ')?;
        }
        join(out, &self.operands, ", ")
    }
}
