//! The variables that a debugger can print.
//!
//! PTX that was built with `-G` tells of them in comments, as JSON. A `prefetch` of each variable's
//! address ends in [`VARIABLE`] and a [`Variable`], and one line has [`TYPES`] and all the file's [`Type`]s.

use serde::{Deserialize, Serialize};

/// Starts the comment that describes a variable.
pub const VARIABLE: &str = "// offramp.variable ";
/// Starts the comment that lists the types.
pub const TYPES: &str = "// offramp.types ";

/// The variables of a kernel and of all that it calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declarations {
    /// Each with the line of its `prefetch`, in rising order.
    pub variables: Vec<(u32, Variable)>,
    /// What they and these refer to, by index.
    pub types: Vec<Type>,
}

/// A variable or an argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variable {
    /// As the source has it.
    pub name: String,
    /// Its type.
    pub ty: usize,
    /// An argument's position, from one.
    pub argument: Option<u32>,
    /// The first and the last line of source on which it exists, unless that is its whole function.
    pub scope: Option<[u32; 2]>,
}

/// A type of C++. Sizes are in bits, and tags and encodings are DWARF's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are DWARF's attributes")]
pub enum Type {
    /// Also whatever cannot be shown.
    Void,
    /// A number, a character or a `bool`.
    Base { name: String, bits: u64, encoding: u32 },
    /// `T*`
    Pointer(usize),
    /// `T&` or `T&&`
    Reference(usize),
    /// `const T` or `volatile T`
    Qualified { tag: u32, of: usize },
    /// A `typedef`.
    Alias { name: String, of: usize },
    /// An unknown count is -1.
    Array { of: usize, bits: u64, counts: Vec<i64> },
    /// An `enum`.
    Enumeration { name: String, of: usize, bits: u64, values: Vec<(String, i64)> },
    /// A `struct`, a `class`, a `union` or a lambda.
    Record { name: String, bits: u64, members: Vec<Member> },
}

/// A field of a record. A base class has no name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// As the source has it.
    pub name: String,
    /// Its type.
    pub ty: usize,
    /// In bits.
    pub offset: u64,
    /// A bit-field's.
    pub width: Option<u64>,
}

impl Declarations {
    /// The variable whose address a line's `prefetch` gives.
    pub fn at(&self, line: u32) -> Option<&Variable> {
        let index = self.variables.binary_search_by_key(&line, |it| it.0).ok()?;
        Some(&self.variables[index].1)
    }
}

impl Type {
    /// The types that it refers to.
    pub fn references(&mut self) -> Vec<&mut usize> {
        match self {
            Self::Void | Self::Base { .. } => Vec::new(),
            Self::Pointer(of)
            | Self::Reference(of)
            | Self::Qualified { of, .. }
            | Self::Alias { of, .. }
            | Self::Array { of, .. }
            | Self::Enumeration { of, .. } => vec![of],
            Self::Record { members, .. } => members.iter_mut().map(|it| &mut it.ty).collect(),
        }
    }
}
