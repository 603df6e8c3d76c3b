//! PTX as it is written. The tree borrows from the text, and names inside functions are resolved.
//!
//! The parser knows the shape of an instruction but no instruction's meaning, so one that the
//! translator lacks still parses.

mod body;
mod constant;
mod data_type;
mod declaration;
mod lexer;
mod module;
mod parser;
mod scope;

use std::ops::Range;

pub use constant::Constant;
pub use data_type::{Class, DataType};
pub use lexer::{Kind, Lexer, Position, Token};
pub use parser::Parser;

use crate::error::Fault;

/// What a file says that it is written for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    /// Where its `.version` is.
    pub line: u32,
    /// Such as 78 for 7.8.
    pub version: u32,
    /// Such as 90 and `a` for `sm_90a`.
    pub target: Option<(u32, Option<char>)>,
    /// Wide if the target has offramp's own `wave64`.
    pub warp: offramp_abi::kernel::WarpSize,
}

/// Something at the top level of a file.
pub enum Item<'a> {
    Variables(Vec<Declaration<'a>>),
    Function(Box<Function<'a>>),
    Alias { line: u32, name: &'a str, target: &'a str },
}

/// Who may see a name. Of two definitions, the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    File,
    Extern,
    Weak,
    Common,
    Visible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateSpace {
    Reg,
    Param,
    Local,
    Shared,
    Const,
    Global,
}

/// A variable, a parameter, or registers.
#[derive(Clone, Debug)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub line: u32,
    pub linkage: Linkage,
    pub space: StateSpace,
    pub ty: DataType,
    /// The `n` of `.vn`, or one.
    pub width: u32,
    pub is_array: bool,
    /// Zero for an array whose length is left open.
    pub size: u64,
    pub align: u32,
    pub managed: bool,
    pub pointer: bool,
    /// The `n` of `name<n>`.
    pub count: Option<u32>,
    pub bytes: Vec<u8>,
    pub addresses: Vec<InitialAddress<'a>>,
}

impl Declaration<'_> {
    /// The size of one element of an array.
    pub fn stride(&self) -> u32 {
        self.ty.bytes() * self.width
    }

    /// How many values of the IR one register takes. A `.b128` takes two.
    pub fn components(&self) -> u32 {
        self.width * self.ty.bits().div_ceil(64)
    }

    pub fn is_aggregate(&self) -> bool {
        self.is_array || self.width > 1 || self.ty.bits() > 64
    }
}

/// Some bytes of an address, in an initial value.
#[derive(Clone, Debug)]
pub struct InitialAddress<'a> {
    pub line: u32,
    pub offset: u64,
    pub name: &'a str,
    /// Set if the name is one of the enclosing function's [`statics`](Body::statics).
    pub own_static: Option<u32>,
    pub addend: i64,
    pub bytes: Range<u8>,
}

#[derive(Debug, Default)]
pub struct Prototype<'a> {
    pub returns: Vec<Declaration<'a>>,
    pub params: Vec<Declaration<'a>>,
}

/// A kernel or a device function, defined or only declared.
#[derive(Debug)]
pub struct Function<'a> {
    pub name: &'a str,
    /// Where to start parsing it again.
    pub start: Position,
    pub linkage: Linkage,
    pub is_kernel: bool,
    pub prototype: Prototype<'a>,
    pub max_threads: Option<[u32; 3]>,
    pub required_threads: Option<[u32; 3]>,
    /// Whether it must run in clusters of several blocks.
    pub needs_clusters: bool,
    pub body: Option<Body<'a>>,
}

#[derive(Debug, Default)]
pub struct Body<'a> {
    /// The function's returns, then its parameters, then its registers, locals and call arguments.
    pub locals: Vec<Declaration<'a>>,
    /// The shared, constant and global variables declared inside it.
    pub statics: Vec<Declaration<'a>>,
    pub labels: Vec<Label<'a>>,
    pub free_names: Vec<FreeName<'a>>,
    /// Instructions are not kept, as they would take many times the room of their text.
    pub instruction_count: usize,
    /// About how many operations of the IR it takes at least.
    least_operations: usize,
    pub calls_indirectly: bool,
}

/// A use of a name that no declaration in the function explains.
#[derive(Debug)]
pub struct FreeName<'a> {
    pub name: &'a str,
    /// Set if it is one of the function's labels.
    pub label: Option<u32>,
    /// Whether this use is the target of a direct call, and so takes no address.
    pub is_callee: bool,
}

#[derive(Debug)]
pub enum Label<'a> {
    /// It stands before the instruction with this index.
    Code(usize),
    /// `.branchtargets` or `.calltargets`.
    Targets(Vec<Symbol<'a>>),
    Prototype(Box<Prototype<'a>>),
}

#[derive(Debug)]
pub struct Instruction<'a> {
    pub line: u32,
    /// A [`Operand::Symbol`] or an [`Operand::Not`].
    pub guard: Option<Operand<'a>>,
    /// With its modifiers, such as `ld.global.f32`. There may be white space between them.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

/// Is given each instruction of a function as it is parsed.
pub type Visitor<'v, 'a> = &'v mut dyn FnMut(&Instruction<'a>) -> Result<(), Fault>;

#[derive(Clone, Debug)]
pub enum Operand<'a> {
    Constant(Constant),
    Symbol(Symbol<'a>),
    /// `!p`
    Not(Symbol<'a>),
    /// `-r`
    Minus(Symbol<'a>),
    /// `name+4`
    Offset(Symbol<'a>, i64),
    /// `name[4]` or `name[r+4]`
    Element(Symbol<'a>, Option<Box<Symbol<'a>>>, i64),
    /// `[name+4]` or `[4]`
    Address(Option<Symbol<'a>>, i64),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`, in a call.
    List(Vec<Operand<'a>>),
    /// `a|b`
    Pair(Box<[Operand<'a>; 2]>),
    /// `_`
    Sink,
    /// `[a, b]`, as texture and tensor instructions have it. The first is an [`Operand::Address`].
    Coordinates(Vec<Operand<'a>>),
}

/// A use of a name.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    /// With its selector, such as `%tid.x`.
    pub text: &'a str,
    pub referent: Referent,
}

impl<'a> Symbol<'a> {
    /// What follows the dot.
    pub fn selector(&self) -> Option<&'a str> {
        self.text.split_once('.').map(|(_, selector)| selector)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// An index into [`Body::locals`], and which register of a `name<n>` it is.
    Local(u32, u32),
    /// An index into [`Body::statics`].
    Static(u32),
    /// An index into [`Body::free_names`].
    Free(u32),
}
