//! The nodes of debug information, and their fields.

use std::collections::HashMap;

use super::super::module::Module;
use super::super::syntax::{Statement, Term};

pub struct Metadata<'a>(HashMap<&'a str, &'a Term>);

/// Such as `!DIBasicType(name: "int", size: 32)`, or a list.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    all: &'a Metadata<'a>,
    /// Such as `!7`.
    pub id: &'a str,
    term: &'a Term,
}

impl<'a> Metadata<'a> {
    pub fn new(tail: &'a [Statement]) -> Self {
        let node = |it: &'a Statement| Some((it.result.as_str(), it.operands.first()?.0.last()?));
        Self(tail.iter().filter_map(node).collect())
    }

    pub fn get(&'a self, id: &'a str) -> Option<Node<'a>> {
        self.0.get(id).map(|term| Node { all: self, id, term })
    }
}

impl<'a> Node<'a> {
    pub fn kind(self) -> &'a str {
        &self.term.word
    }

    fn terms(self, key: &str) -> &'a [Term] {
        let mut fields = self.term.operands.iter().filter_map(|it| it.0.split_first());
        fields.find(|(name, _)| name.word.strip_suffix(':') == Some(key)).map_or(&[], |it| it.1)
    }

    pub fn word(self, key: &str) -> &'a str {
        self.terms(key).last().map_or("", |it| &it.word)
    }

    pub fn number<T: std::str::FromStr>(self, key: &str) -> Option<T> {
        self.word(key).parse().ok()
    }

    pub fn node(self, key: &str) -> Option<Self> {
        self.all.get(self.word(key))
    }

    pub fn has_flag(self, flag: &str) -> bool {
        self.terms("flags").iter().any(|it| it.word == flag)
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        let list = self.node("elements").map_or(&[][..], |it| &it.term.operands);
        list.iter().filter_map(move |it| self.all.get(it.last()))
    }

    /// LLVM writes each unusual byte as two hexadecimal digits.
    pub fn name(self) -> String {
        let mut pieces = self.word("name").trim_matches('"').split('\\');
        let mut bytes = Vec::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (digits, rest) = piece.split_at_checked(2).unwrap_or_default();
            bytes.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
        }
        String::from_utf8_lossy(&bytes).into()
    }
}

/// Leaves only what gives lines, and tells whether there was more.
pub fn keep_only_lines(module: &mut Module) -> bool {
    let terms = module.tail.iter_mut().flat_map(|it| &mut it.operands).flat_map(|it| &mut it.0);
    let mut units = terms.filter(|it| it.word == "!DICompileUnit");
    let Some(unit) = units.find(|unit| unit.operands.iter().any(|it| it.has("FullDebug"))) else {
        return false;
    };
    let lists = ["enums:", "globals:", "imports:", "retainedTypes:"];
    unit.operands.retain(|field| !lists.iter().any(|it| field.has(it)));
    let words = unit.operands.iter_mut().flat_map(|it| &mut it.0);
    words.filter(|it| it.word == "FullDebug").for_each(|it| it.word = "LineTablesOnly".into());
    true
}
