//! Finding the *quiet* loops: those that leave all arrays to the regions in them.
//!
//! A time loop mostly swaps pointers, tests a scalar and prints. While one that does no more runs, a
//! GPU keeps its copies of the arrays from one region to the next.

use std::collections::HashMap;
use std::ops::Range;

use clang_sys::*;

use crate::native::clang::Cursor;
use crate::read::Reader;
use crate::search::is_loop;

/// What goes before a quiet loop, and after it. Every way out runs the clean-up.
pub const AROUND: [&str; 2] = [
    "{ __attribute__((cleanup(__offramp_leave_quiet_loop))) const int __offramp_outer = __offramp_quiet_loops++; ",
    " }",
];

/// Those of the C library that use no memory of the program's but what their arguments point to.
#[rustfmt::skip]
const LIBRARY: &[&str] = &[
    "abs", "ceil", "clock", "cos", "exp", "fabs", "fflush", "floor", "fmax", "fmin", "fprintf", "fputs", "log",
    "log10", "pow", "printf", "putchar", "puts", "sin", "sqrt",
];

pub struct Search<'a> {
    reader: &'a Reader,
    regions: Vec<Range<usize>>,
    /// For each function that is quiet: whether it has regions.
    functions: HashMap<usize, Option<bool>>,
    depth: usize,
}

/// It recurses over statements and calls.
const MAX_DEPTH: usize = 200;

impl<'a> Search<'a> {
    pub fn new(reader: &'a Reader, mut regions: Vec<Range<usize>>) -> Self {
        regions.sort_by_key(|it| it.start);
        Self { reader, regions, functions: HashMap::new(), depth: 0 }
    }

    /// The outermost quiet loops of a function that have regions in them.
    pub fn loops(&mut self, body: Cursor<'_>) -> Vec<Range<usize>> {
        let (mut found, mut pending) = (Vec::new(), vec![body]);
        while let Some(cursor) = pending.pop() {
            if is_loop(cursor)
                && !self.is_in_region(cursor)
                && self.has_regions(cursor) == Some(true)
            {
                found.push(cursor.span());
            // Nothing may come between a pragma and its loop.
            } else if !cursor.is_expression()
                && cursor.kind != CXCursor_UnexposedStmt
                && cursor.kind != CXCursor_DeclStmt
            {
                pending.extend(cursor.children());
            }
        }
        found
    }

    fn is_in_region(&self, cursor: Cursor<'_>) -> bool {
        let span = cursor.span();
        let before = self.regions.partition_point(|it| it.start <= span.start);
        self.regions[..before].last().is_some_and(|it| span.end <= it.end)
    }

    /// `None` unless it is quiet.
    fn has_regions(&mut self, cursor: Cursor<'_>) -> Option<bool> {
        if self.is_in_region(cursor) {
            return Some(true);
        }
        self.depth += 1;
        let result = (self.depth < MAX_DEPTH).then(|| self.inspect(cursor)).flatten();
        self.depth -= 1;
        result
    }

    fn all(&mut self, parts: Vec<Cursor<'_>>) -> Option<bool> {
        parts.into_iter().try_fold(false, |any, part| Some(self.has_regions(part)? | any))
    }

    /// No device keeps a scalar that has a name, and kernels neither write a pointer nor read a copy of one.
    fn inspect(&mut self, cursor: Cursor<'_>) -> Option<bool> {
        let ty = cursor.ty();
        let is_scalar = ty.is_pointer()
            || ty.kind == CXType_Enum
            || (CXType_Bool..=CXType_Double).contains(&ty.kind);
        let is_quiet = match cursor.kind {
            CXCursor_CallExpr => return self.call(cursor),
            CXCursor_DeclRefExpr => {
                !is_scalar || ty.is_pointer() || !cursor.referenced().ty().is_reference()
            }
            CXCursor_MemberRefExpr | CXCursor_ArraySubscriptExpr => !is_scalar || ty.is_pointer(),
            CXCursor_UnaryOperator if cursor.unary_operator() == CXUnaryOperator_Deref => {
                !is_scalar || ty.is_pointer()
            }
            // Each of these would copy a structure. C++ adds `const` in the same way, for a reference.
            CXCursor_UnexposedExpr => {
                !ty.is_record() || ty.constant() != 0 && self.reader.semantics.is_cxx
            }
            CXCursor_VarDecl
            | CXCursor_BinaryOperator
            | CXCursor_CompoundAssignOperator
            | CXCursor_ConditionalOperator => is_scalar && cursor.attributes() == 0,
            CXCursor_CStyleCastExpr
            | CXCursor_CXXStaticCastExpr
            | CXCursor_CXXFunctionalCastExpr => {
                is_scalar && !self.reader.casts_to_reference(cursor)
            }
            CXCursor_IntegerLiteral..=CXCursor_UnaryOperator
            | CXCursor_CXXBoolLiteralExpr
            | CXCursor_TypeRef
            | CXCursor_NamespaceRef
            | CXCursor_CompoundStmt
            | CXCursor_IfStmt
            | CXCursor_WhileStmt
            | CXCursor_DoStmt
            | CXCursor_ForStmt
            | CXCursor_ContinueStmt
            | CXCursor_BreakStmt
            | CXCursor_ReturnStmt
            | CXCursor_NullStmt
            | CXCursor_DeclStmt => true,
            _ => false,
        };
        // A directive that is hidden from libclang starts other threads.
        let is_directed = self.reader.directives.contains_key(&cursor.span().start);
        // `long double` and complex numbers are neither scalars here nor wholes.
        let is_known = is_scalar
            || !cursor.is_expression()
            || ty.is_record()
            || ty.is_array()
            || ty.kind == CXType_FunctionProto;
        (is_quiet && is_known && !is_directed).then(|| self.all(cursor.children()))?
    }

    fn call(&mut self, call: Cursor<'_>) -> Option<bool> {
        let (function, arguments) = (call.referenced(), call.arguments());
        let (name, is_of_library) = (function.name(), function.canonical().is_in_system_header());
        if is_of_library && function.kind == CXCursor_FunctionDecl {
            let is_harmless = |argument: &Cursor<'_>| {
                let innermost = argument.descendants().pop().unwrap_or(*argument);
                let is_named = |it: Cursor<'_>| {
                    it.kind == CXCursor_DeclRefExpr && !it.referenced().ty().is_reference()
                };
                match &*name {
                    "swap" => {
                        argument.ty().is_pointer()
                            || argument.ty().name().starts_with("std::vector<")
                                && is_named(*argument)
                    }
                    _ => {
                        !argument.ty().is_pointer()
                            || innermost.kind == CXCursor_StringLiteral
                                && argument.descendants().len() <= 3
                            || ["stdout", "stderr"].contains(&&*innermost.name())
                    }
                }
            };
            let is_known = name == "swap"
                || LIBRARY.contains(&&*name)
                || name.strip_suffix('f').is_some_and(|it| LIBRARY.contains(&it));
            return (is_known && arguments.iter().all(is_harmless)).then(|| self.all(arguments))?;
        }
        let definition =
            Some(function.definition()).filter(|it| it.kind == CXCursor_FunctionDecl)?;
        let (key, body) = (definition.identity(), self.reader.body(definition)?);
        if !self.functions.contains_key(&key) {
            // One that calls itself finds this.
            self.functions.insert(key, None);
            let result = self.has_regions(body);
            self.functions.insert(key, result);
        }
        Some(self.functions[&key]? | self.all(arguments)?)
    }
}
