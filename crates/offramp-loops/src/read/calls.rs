//! Which functions a kernel can call.

use clang_sys::*;

use super::containers::Container;
use super::expressions::constant;
use super::inline::Returned;
use super::{Reader, refuse, scalar_type, without_parentheses};
use crate::native::clang::Cursor;
use crate::refusal::Result;
use crate::syntax::{Callee, Expr, ExprKind, Type};

/// Expanding a call repeats its arguments.
const MAX_EXPANDED_NODES: usize = 100;

/// The C library's functions that take and return only `double`, or with an `f` only `float`.
/// These have one right result.
#[rustfmt::skip]
const EXACT: &[&str] = &[
    "ceil", "copysign", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod", "nearbyint", "remainder",
    "rint", "round", "sqrt", "trunc",
];
/// Those of them that can set `errno`.
const SETS_ERRNO: &[&str] = &["fdim", "fmod", "remainder", "sqrt"];
/// Each library rounds these in its own way.
#[rustfmt::skip]
const INEXACT: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp",
    "exp2", "expm1", "hypot", "log", "log10", "log1p", "log2", "pow", "sin", "sinh", "tan", "tanh",
];

/// A library function's name without its `f`, and the type of its result and all its parameters.
fn library_function(name: &str) -> Option<(&str, Type)> {
    let is_math = |name: &&str| EXACT.contains(name) || INEXACT.contains(name);
    match name {
        "abs" => Some((name, Type::INT)),
        "labs" | "llabs" => Some((name, Type::LONG)),
        _ if is_math(&name) => Some((name, Type::Double)),
        _ => Some((name.strip_suffix('f').filter(is_math)?, Type::Float)),
    }
}

pub(super) fn unknown<T>(call: Cursor<'_>, name: &str) -> Result<T> {
    let remedy = "move the call out of the loop, or define the function in this file";
    refuse(call, format!("it calls `{name}`, which may have side effects"), remedy)
}

/// Whether it is evident that a value is not a NaN.
fn is_number(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Cast(inner) | ExprKind::Unary("+" | "-", inner) => is_number(inner),
        kind => matches!(kind, ExprKind::Float(_)) || expr.ty.range().is_some(),
    }
}

impl Reader {
    pub(super) fn call(&mut self, cursor: Cursor<'_>) -> Result<Returned> {
        let (function, mut arguments) = (cursor.referenced(), cursor.arguments());
        let name = function.name();
        if !function.is_function() || function.virtual_method() != 0 {
            return refuse(cursor, "it calls through a pointer", "call the function by its name");
        }
        if matches!(function.kind, CXCursor_Constructor | CXCursor_Destructor) {
            return unknown(cursor, &name);
        }
        if function.kind != CXCursor_FunctionDecl && function.static_method() == 0 {
            // An operator has its object among its arguments.
            let access = cursor.children().into_iter().next().map(without_parentheses);
            let whole = match access.filter(|it| {
                it.kind == CXCursor_MemberRefExpr
                    && it.referenced().identity() == function.identity()
            }) {
                Some(access) => access.children().first().copied(),
                None if arguments.is_empty() => return unknown(cursor, &name),
                None => Some(arguments.remove(0)),
            };
            if let (true, Some(to), &[from]) =
                (function.copies() && function.defaulted() != 0, whole, &arguments[..])
            {
                return self.assign_record(to, from).map(Returned::Object);
            }
            let this = self.owner(whole, function, cursor)?;
            return match Container::of(function.parent().ty()) {
                Some(container) => self.call_container(cursor, container, this, &arguments),
                None => self.inline(cursor, function, Some(this), &arguments),
            };
        }
        let is_in_std =
            function.is_in_system_header() && function.parent().kind == CXCursor_Namespace;
        match scalar_type(cursor.ty()) {
            Some(_)
                if is_in_std
                    && matches!((&*name, arguments.len()), ("min" | "max", 2) | ("clamp", 3)) =>
            {
                self.extreme(cursor, &name, &arguments)
            }
            Some(ty) if !function.definition().is_function() => {
                self.call_library(cursor, function, ty).map(Returned::Value)
            }
            Some(ty) if let Some(index) = self.scalar_function(cursor, function.definition()) => {
                let parameters = self.program.functions[index].parameters.iter();
                let parameters: Vec<_> = parameters.map(|&it| self.program[it].ty).collect();
                let Some(arguments) = self.scalar_arguments(&arguments, &parameters)? else {
                    return unknown(cursor, &name);
                };
                let call = Expr { ty, kind: ExprKind::Call(Callee::Defined(index), arguments) };
                // The model can then follow a subscript through `at(i, j, n)`.
                let is_index = |it: &Expr| {
                    !ty.is_float() && it.has_loads() && it.node_count() <= MAX_EXPANDED_NODES
                };
                Ok(Returned::Value(self.program.expanded(&call).filter(is_index).unwrap_or(call)))
            }
            _ => self.inline(cursor, function, None, &arguments),
        }
    }

    /// Without a prototype they need not match the parameters.
    fn scalar_arguments(
        &mut self,
        all: &[Cursor<'_>],
        parameters: &[Type],
    ) -> Result<Option<Vec<Expr>>> {
        let all = all.iter().map(|&it| self.expression(it)).collect::<Result<Vec<_>>>()?;
        Ok(all.iter().map(|it| &it.ty).eq(parameters).then_some(all))
    }

    /// `std::min`, `std::max` or `std::clamp`, as a value.
    fn extreme(
        &mut self,
        call: Cursor<'_>,
        name: &str,
        arguments: &[Cursor<'_>],
    ) -> Result<Returned> {
        let mut values = Vec::new();
        for &argument in arguments {
            let mut value = self.expression(argument)?;
            if !value.is_pure() || value.node_count() > MAX_EXPANDED_NODES {
                let variable = self.temporary(call, name, value);
                value = self.program.load(variable);
            }
            values.push(value);
        }
        let choose = |a: &Expr, b: &Expr, [then, otherwise]: [&Expr; 2]| {
            Expr::select(a.clone().compared("<", b.clone()), then.clone(), otherwise.clone())
        };
        Ok(Returned::Value(match &values[..] {
            [a, b] if name == "min" => choose(b, a, [b, a]),
            [a, b] => choose(a, b, [b, a]),
            [value, low, high] => choose(value, low, [low, &choose(high, value, [high, value])]),
            _ => return unknown(call, name),
        }))
    }

    fn call_library(&mut self, cursor: Cursor<'_>, function: Cursor<'_>, ty: Type) -> Result<Expr> {
        let whole_name = function.name();
        let name = whole_name.trim_start_matches("__builtin_");
        if whole_name.starts_with("__builtin_inf") || whole_name.starts_with("__builtin_huge_val") {
            return constant(cursor, ty).map_or_else(|| unknown(cursor, name), Ok);
        }
        let is_of_c = !self.semantics.is_cxx
            || function.canonical().is_in_system_header()
            || name != whole_name;
        match library_function(name) {
            Some((stem, own)) if own == ty && is_of_c => {
                self.check_library_call(cursor, name, stem)?
            }
            _ => return unknown(cursor, name),
        }
        let arguments = cursor.arguments();
        let Some(mut arguments) = self.scalar_arguments(&arguments, &vec![ty; arguments.len()])?
        else {
            return unknown(cursor, name);
        };
        // Of two zeros, clang's own code gives the first, unless the second cannot be a NaN.
        if matches!((name.trim_end_matches('f'), &arguments[..]), ("fmin" | "fmax", [_, second]) if is_number(second))
        {
            arguments.swap(0, 1);
        }
        Ok(Expr { ty, kind: ExprKind::Call(Callee::Library(name.into()), arguments) })
    }

    /// Refuses a call of the C library whose effect the device's function would not have.
    fn check_library_call(&self, call: Cursor<'_>, name: &str, stem: &str) -> Result<()> {
        let (why, remedy) = if INEXACT.contains(&stem) && !self.semantics.may_approximate {
            (
                "whose last bits differ on the device",
                "-Xcompiler -fapprox-func or -ffast-math allows that",
            )
        } else if self.semantics.observes_errno
            && (INEXACT.contains(&stem) || SETS_ERRNO.contains(&stem))
        {
            ("which does not set `errno` on the device", "-Xcompiler -fno-math-errno allows that")
        } else {
            return Ok(());
        };
        refuse(call, format!("it calls `{name}`, {why}"), remedy)
    }
}
