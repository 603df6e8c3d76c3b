//! From libclang's cursors to the typed form. Whatever that form cannot say is refused here.
//!
//! Pointers, references and structures are resolved while reading, and helpers that use memory are
//! inlined. So an expression may *hoist* statements, which run before it.

mod calls;
mod containers;
mod expressions;
mod inline;
mod objects;
pub mod openmp;
mod places;
mod pointers;
mod records;
mod statements;
pub mod survey;

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use clang_sys::*;
pub use objects::Global;
use objects::Object;
use openmp::Directive;
use pointers::Pointers;
use survey::Survey;

use crate::native::clang::{CType, Cursor};
use crate::refusal::{Refusal, Result, remedy};
use crate::semantics::Semantics;
use crate::syntax::{Expr, Position, Program, Stmt, StmtKind, Type, VariableId};

/// Later stages recurse over what is read.
const MAX_NESTING: usize = 400;

const STEPS: RangeInclusive<i32> = CXUnaryOperator_PostInc..=CXUnaryOperator_PreDec;
const ASSIGNMENTS: RangeInclusive<i32> = CXBinaryOperator_Assign..=CXBinaryOperator_OrAssign;

/// Reads the statements of one file. Declarations go by their offsets.
#[derive(Default)]
pub struct Reader {
    pub program: Program,
    pub source: Vec<u8>,
    pub semantics: Semantics,
    pub survey: Survey,
    /// For the offset of each loop that has one.
    pub directives: HashMap<usize, Directive>,
    /// The variables of file scope that have been named.
    pub globals: HashMap<usize, Global>,
    variables: HashMap<(usize, String), VariableId>,
    /// Each function that has been called, and its position in the program if it is not inlined.
    functions: HashMap<usize, Option<usize>>,
    /// How many objects have been made that the host lacks.
    fresh_objects: usize,
    nesting: usize,
    current: Current,
}

/// What is known of the outermost statement that is being read.
#[derive(Default)]
struct Current {
    span: Range<usize>,
    /// The statements that are to run before the expression that is being read.
    hoisted: Vec<Stmt>,
    /// What the variables and references that it declares are.
    bound: HashMap<usize, Object>,
    pointers: Pointers,
    /// The temporaries that are assigned once.
    fixed: HashSet<VariableId>,
    /// `*this`, and its class.
    this: Option<(Object, usize)>,
    /// The functions that are being read, the outermost first.
    callees: Vec<inline::Frame>,
    inlined_calls: usize,
}

pub fn position(cursor: Cursor<'_>) -> Position {
    let (file, line) = cursor.file_and_line();
    Position { offset: cursor.span().start, file: file.into(), line }
}

fn refuse<T>(cursor: Cursor<'_>, why: impl Into<String>, remedy: &'static str) -> Result<T> {
    Err(Refusal::at(&position(cursor), why, remedy))
}

fn scalar_type(ty: CType<'_>) -> Option<Type> {
    let ty = ty.underlying();
    let integer = |signed| Some(Type::Integer { bits: ty.bytes() as u32 * 8, signed });
    match ty.kind {
        CXType_Bool => Some(Type::Bool),
        CXType_Char_U | CXType_UChar | CXType_UShort..=CXType_ULongLong => integer(false),
        CXType_Char_S | CXType_SChar | CXType_Short..=CXType_LongLong => integer(true),
        CXType_Float => Some(Type::Float),
        CXType_Double => Some(Type::Double),
        _ => None,
    }
}

fn without_parentheses(cursor: Cursor<'_>) -> Cursor<'_> {
    match cursor.children()[..] {
        [inner] if cursor.kind == CXCursor_ParenExpr => without_parentheses(inner),
        _ => cursor,
    }
}

/// The operand of a conversion that is not written.
pub fn converted(cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    match cursor.children()[..] {
        [inner] if cursor.kind == CXCursor_UnexposedExpr && inner.span() == cursor.span() => {
            Some(inner)
        }
        _ => None,
    }
}

/// The operand of parentheses, or of any conversion but one that reinterprets.
fn wrapped(cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    match cursor.kind {
        CXCursor_ParenExpr
        | CXCursor_CStyleCastExpr
        | CXCursor_CXXStaticCastExpr
        | CXCursor_CXXConstCastExpr
        | CXCursor_CXXFunctionalCastExpr => cursor.children().pop(),
        _ => converted(cursor),
    }
}

pub fn declaration_of(name: Cursor<'_>) -> usize {
    name.referenced().canonical().offset()
}

impl Reader {
    /// Reads a statement of `function`, which has been surveyed.
    pub fn outermost(&mut self, cursor: Cursor<'_>, function: Cursor<'_>) -> Result<Stmt> {
        let this = Some((Object::this(function), function.parent().identity()));
        self.current = Current { span: cursor.span(), this, ..Current::default() };
        self.statement(cursor)
    }

    fn nested<T>(
        &mut self,
        at: Cursor<'_>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.nesting += 1;
        let result = if self.nesting > MAX_NESTING {
            refuse(at, "the code is nested too deeply", remedy::SIMPLER)
        } else {
            read(self)
        };
        self.nesting -= 1;
        result
    }

    /// Keeps what `read` hoists apart from what was hoisted before.
    fn apart<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Vec<Stmt>, T)> {
        let before = std::mem::take(&mut self.current.hoisted);
        let result = read(self);
        let hoisted = std::mem::replace(&mut self.current.hoisted, before);
        Ok((hoisted, result?))
    }

    /// Where a statement is taken to be: one that is inlined is at the outermost call.
    fn at(&self, cursor: Cursor<'_>) -> Position {
        self.current.callees.first().map_or_else(|| position(cursor), |it| it.call.clone())
    }

    fn hoist(&mut self, cursor: Cursor<'_>, kind: StmtKind) {
        let at = self.at(cursor);
        self.current.hoisted.push(Stmt { at, kind });
    }

    fn declare_temporary(&mut self, cursor: Cursor<'_>, text: &str, ty: Type) -> VariableId {
        let variable = self.program.add_scalar(text, ty, None);
        self.hoist(cursor, StmtKind::Declare(variable));
        variable
    }

    /// A new variable that has `value` from here on.
    fn temporary(&mut self, cursor: Cursor<'_>, text: &str, value: Expr) -> VariableId {
        let variable = self.declare_temporary(cursor, text, value.ty);
        let assignment = self.program.assign(&self.at(cursor), variable, value);
        self.current.hoisted.push(assignment);
        variable
    }

    fn text(&self, span: Range<usize>) -> &[u8] {
        self.source.get(span).unwrap_or_default()
    }

    /// How many semicolons there are in a gap between cursors.
    fn semicolons(&self, gap: Range<usize>) -> usize {
        let lines = self.text(gap).split(|&byte| byte == b'\n');
        lines.filter(|line| !line.starts_with(b"#")).flatten().filter(|&&it| it == b';').count()
    }
}
